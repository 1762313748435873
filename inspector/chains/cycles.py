"""Every cycle of a set of rows, with its evaluations in order."""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices, adjacency
from inspector.chains.model import NONE


@dataclass(frozen=True, eq=False)
class Cycles:
    """A cycle is known by its head, the first of its names.

    Duplicates can tie several loops into one knot, which counts as one cycle: its loops may be
    exponentially many, so only the shortest through its head is spelled out.
    """

    heads: Indices  # ascending
    cycle: Indices  # for each node: which cycle it lies on, or NONE
    size: Indices  # for each cycle: its evaluations, on the loop or not
    rows: Indices  # one for each step of each loop; those of one loop are in order, from its head


def find_cycles(count: int, pairs: Indices) -> Cycles:
    """Strong components, then one breadth-first search from all their heads. Linear."""
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    found, label = connected_components(adjacency(count, pairs), connection="strong")
    inner = np.flatnonzero(label[pairs[:, 0]] == label[pairs[:, 1]])
    source, target = pairs[inner].T
    head = np.full(found, count, np.int32)
    np.minimum.at(head, label[source], source)
    heads = np.sort(head[head < count])
    by_label = np.full(found, NONE, np.int32)
    by_label[label[heads]] = np.arange(len(heads))
    cycle = by_label[label]

    entries = np.column_stack([np.full(len(heads), count, np.int32), heads])
    reached, before = breadth_first_order(adjacency(count + 1, np.vstack([pairs[inner], entries])), count)
    members = reached[1:]
    place = np.empty(count, np.int32)
    place[members] = np.arange(len(members))
    closing = source[target == head[label[target]]]
    nearest = np.full(len(heads), count, np.int32)
    np.minimum.at(nearest, cycle[closing], place[closing])
    before[heads] = members[nearest]

    # Going back from a head now leads round its loop, and never to the rest of a knot.
    back = adjacency(count + 1, np.vstack([np.column_stack([members, before[members]]), entries]))
    on_loop = np.zeros(count + 1, bool)
    on_loop[breadth_first_order(back, count, return_predecessors=False)] = True
    steps = on_loop[target] & (before[target] == source)
    row = np.full(count, len(pairs), np.int64)
    np.minimum.at(row, source[steps], inner[steps])
    size = np.bincount(cycle[members], minlength=len(heads))
    return Cycles(heads, cycle, size, row[members[on_loop[members]]])
