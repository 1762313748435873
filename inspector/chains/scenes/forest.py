"""Chains as trees that hang from the literals, the undefined names and the cycles.

A cycle is cut at the row that closes it. A duplicate appears once for each of its rows, so no
line of a drawing has to cross another.
"""

from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Indices, adjacency, stable_order
from inspector.chains.model import NONE
from inspector.chains.resolve import Resolution


@dataclass(frozen=True, eq=False)
class Forest:
    """A place is an index in depth-first order, so the tree behind `place` is `place : place + size`.

    Place 0 is the parent of all roots. Siblings are ordered largest first, after any step of a cycle.
    """

    resolution: Resolution
    node: Indices
    row: Indices  # NONE for a literal or an undefined name
    parent: Indices
    depth: Indices
    size: Indices
    place_of_node: Indices
    place_of_row: Indices
    forks: Indices  # the places with no child or several, ascending

    def stop(self, place: int) -> int:
        return place + int(self.size[place])

    def children(self, place: int, most: int) -> list[int]:
        found: list[int] = []
        child = place + 1
        while child < self.stop(place) and len(found) < most:
            found.append(child)
            child = self.stop(child)
        return found

    def run_end(self, place: int) -> int:
        """Going back from here, the first place that has not exactly one child."""
        return int(self.forks[np.searchsorted(self.forks, place)])

    def common_ancestor(self, first: int, second: int) -> int:
        """The place where the chains of two places join. `first` must be the smaller."""
        return int(self.parent[first + 1 + self.depth[first + 1 : second + 1].argmin()])

    def branch(self, ancestor: int, place: int) -> int:
        """The child of `ancestor` that has `place` behind it."""
        return place - int(self.depth[place:ancestor:-1].argmin())

    def root(self, place: int) -> int:
        return self.branch(0, place)

    def passes_through(self, node: int, others: Indices) -> bool:
        """Whether the way from a name to its root passes through one of the others, or starts at it."""
        place, starts = self.place_of_node[node], self.place_of_node[others]
        return bool(((starts <= place) & (place < starts + self.size[starts])).any())


def build_forest(resolution: Resolution) -> Forest:
    from scipy.sparse.csgraph import breadth_first_order

    node, row, parent = _items(resolution)
    count = len(node)
    order = breadth_first_order(
        adjacency(count, np.column_stack([parent[1:], np.arange(1, count)])), 0, return_predecessors=False
    )
    # In breadth-first order parents lie near their children, which makes the jumps below cheap.
    rank = _inverse(order)
    node, row, parent = node[order], row[order], rank[parent[order]]
    size = _sizes(parent)

    priority = np.where(np.isin(row, resolution.cycles.rows, kind="table"), 0, count + 1 - size)
    siblings = stable_order(priority[1:]) + 1
    siblings = siblings[stable_order(parent[siblings])]
    before = np.cumsum(size[siblings]) - size[siblings]
    is_first = np.diff(parent[siblings], prepend=NONE) != 0
    offset = np.zeros(count, np.int32)
    offset[siblings] = 1 + before - np.maximum.accumulate(np.where(is_first, before, 0))
    place = _sums_to_root(parent, offset)
    depth = _sums_to_root(parent, (offset > 0).astype(np.int32))

    at = _inverse(place)
    place_of_row = np.empty(len(resolution.chains), np.int32)
    place_of_row[row[row != NONE]] = place[row != NONE]
    place_of_node = place[rank[1 : len(resolution.end) + 1]]
    forks = np.flatnonzero(np.bincount(parent[1:], minlength=count)[at] != 1)
    return Forest(
        resolution,
        node=node[at],
        row=row[at],
        parent=place[parent[at]],
        depth=depth[at],
        size=size[at],
        place_of_node=place_of_node,
        place_of_row=place_of_row,
        forks=forks,
    )


def _items(resolution: Resolution) -> tuple[Indices, Indices, Indices]:
    """The node, row and parent of each item: the top, then each name, then each extra row of a duplicate."""
    from scipy.sparse.csgraph import breadth_first_order

    chains, cycles, count = resolution.chains, resolution.cycles, len(resolution.end)
    source, target = chains.source, chains.target
    row = np.full(count, len(chains), np.int64)
    row[source[cycles.rows]] = cycles.rows
    usable = row[source] == len(chains)
    usable[cycles.rows] = True
    closing = cycles.rows[np.isin(target[cycles.rows], cycles.heads)]
    usable[closing] = False

    roots = np.concatenate([np.flatnonzero(resolution.definitions == 0), source[closing]])
    back = np.column_stack(
        [np.append(target[usable], np.full(len(roots), count)), np.append(source[usable], roots)]
    )
    _, onward = breadth_first_order(adjacency(count + 1, back), count)
    taken = np.flatnonzero(usable & (onward[source] == target))
    np.minimum.at(row, source[taken], taken)

    further = np.flatnonzero(row[source] != np.arange(len(chains)))
    return (
        np.concatenate([[NONE], np.arange(count), source[further]]),
        np.concatenate([[NONE], np.where(row == len(chains), NONE, row), further]),
        np.concatenate([[0], (onward[:count] + 1) % (count + 1), target[further] + 1]),
    )


def _inverse(permutation: Indices) -> Indices:
    inverse = np.empty(len(permutation), np.int32)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


def _sizes(parent: Indices) -> Indices:
    """The size of each subtree. The jumps double on each pass, so a chain of a million takes twenty."""
    size, jump = np.ones(len(parent)), parent
    while jump.any():
        size += np.bincount(jump, size, len(parent))
        jump = jump.take(jump)
    size[0] = len(parent)
    return size.astype(np.int32)


def _sums_to_root(parent: Indices, values: Indices) -> Indices:
    jump = parent
    while jump.any():
        values, jump = values + values.take(jump), jump.take(jump)
    return values
