"""The resolver: each evaluation's value, or the causes that keep it from one."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl

from inspector.base.arrays import Buckets, Flags, Indices, adjacency, leads
from inspector.chains.model import LITERALS, NONE, Chains, name_keys, with_surrogates

if TYPE_CHECKING:
    from scipy.sparse import csr_array

INVALID = b'["INVALID"]'
# Counting what a cause blocks through duplicates takes one search for each cause. The cap keeps it linear.
_MAX_SEARCH_STEPS = 10_000_000
_STEPS_TO_START_A_SEARCH = 5_000


@dataclass(frozen=True, eq=False)
class Cycles:
    """A cycle is identified by its head, which is the first of its nodes.

    Duplicates can tie several loops together, and those count as one cycle. There may be
    exponentially many such loops, so only the shortest one through the head is listed.
    """

    heads: Indices  # ascending
    cycle: Indices  # for each node: which cycle it lies on, or NONE
    size: Indices  # for each cycle: how many evaluations it has, on the listed loop or not
    rows: Indices  # one for each step of each loop; those of one loop are in order, from its head


def find_cycles(count: int, pairs: Indices) -> Cycles:
    """Finds the strong components, then searches breadth first from all heads at once, in linear time."""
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

    # Following `before` from a head now goes round its shortest loop and reaches no other node.
    back = adjacency(count + 1, np.vstack([np.column_stack([members, before[members]]), entries]))
    on_loop = np.zeros(count + 1, bool)
    on_loop[breadth_first_order(back, count, return_predecessors=False)] = True
    steps = on_loop[target] & (before[target] == source)
    row = np.full(count, len(pairs), np.int64)
    np.minimum.at(row, source[steps], inner[steps])
    size = np.bincount(cycle[members], minlength=len(heads))
    return Cycles(heads, cycle, size, row[members[on_loop[members]]])


class CauseKind(IntEnum):
    CYCLE = 0
    DUPLICATE = 1
    UNDEFINED = 2


@dataclass(frozen=True, eq=False)
class BlockedCounts:
    count: Indices  # for each cause
    exact: Flags  # false where `count` is only a lower bound
    direct: Indices  # the part of `count` for which this cause is the first on the chain


@dataclass(frozen=True, eq=False)
class Resolution:
    """A cause is an index in `kind` and `cause_node`. Cycles come first, then duplicates, then undefined.

    A cause blocks every evaluation from which rows lead to it, its own included.
    """

    chains: Chains
    definitions: Indices  # for each node: how many rows define it
    end: Indices  # for each node: the literal, or the first node at fault, that its chain comes to
    cycles: Cycles
    kind: Indices
    cause_node: Indices  # for each cause: the name at fault, or the cycle's head
    cause: Indices  # for each node: the first cause on its chain, or NONE

    @property
    def valid(self) -> bool:
        return not len(self.kind)

    @property
    def is_defined(self) -> Flags:
        """For each node: whether it is a literal or has a row."""
        defined = self.definitions > 0
        defined[: len(LITERALS)] = True
        return defined

    @property
    def in_use(self) -> Flags:
        """For each node: whether a row names it. After an edit, the table can hold names that no row uses."""
        used = self.definitions > 0
        used[self.chains.target] = True
        return used

    @cached_property
    def evaluations(self) -> Indices:
        """In the order of their names."""
        nodes = np.flatnonzero(self.definitions)
        keys = name_keys(self.chains.names.gather(nodes))
        return nodes if keys.is_sorted() else nodes[keys.arg_sort().to_numpy()]

    def to_json(self) -> bytes:
        """What `check --json` prints."""
        if not self.valid:
            return INVALID
        names = self.chains.names.gather(self.evaluations)
        values = pl.Series([f":{literal}" for literal in LITERALS]).gather(self.end[self.evaluations])
        return with_surrogates(msgspec.json.encode((names + values).to_list()))

    def rows_defining(self, nodes: Indices) -> Indices:
        return self._rows_by_source.take(nodes)

    def blocked_by(self, cause: int) -> Indices:
        """The evaluations that a cause blocks."""
        return np.sort(self.stopped_by(self.causes_reaching(cause)))

    def stopped_by(self, causes: Indices) -> Indices:
        """For each cause in turn, the evaluations on whose chain it is the first cause."""
        nodes = self._nodes_by_cause.take(causes + 1)
        return np.compress(self.definitions[nodes] > 0, nodes)

    def rows_at_fault(self, causes: Indices) -> Indices:
        """For each cause in turn: the rows of the cycle, of the duplicate, or that point at the name."""
        rows, _, by_cause = self._faults
        return rows[by_cause.take(causes)]

    @cached_property
    def fault_row_counts(self) -> Indices:
        return np.bincount(self._faults[1], minlength=len(self.kind))

    @cached_property
    def blocked_counts(self) -> BlockedCounts:
        count = np.bincount(self.cause[self.definitions > 0] + 1, minlength=len(self.kind) + 1)[1:]
        exact = np.diff(self._upstream_causes.indptr) == 0
        total = count.copy()
        searches = _MAX_SEARCH_STEPS // (_STEPS_TO_START_A_SEARCH + len(count) + self._upstream_causes.nnz)
        for cause in np.flatnonzero(~exact)[:searches].tolist():
            total[cause], exact[cause] = count[self.causes_reaching(cause)].sum(), True
        return BlockedCounts(total, exact, count)

    @cached_property
    def worst_first(self) -> Indices:
        """The causes, those that block most first."""
        return np.argsort(-self.blocked_counts.count, kind="stable")

    def causes_reaching(self, cause: int) -> Indices:
        """The cause itself, followed by the causes whose rows lead to it."""
        from scipy.sparse.csgraph import breadth_first_order

        if self._upstream_causes.indptr[cause] == self._upstream_causes.indptr[cause + 1]:
            return np.array([cause])
        return breadth_first_order(self._upstream_causes, cause, return_predecessors=False)

    @cached_property
    def _upstream_causes(self) -> "csr_array[np.float64]":
        """Edges from each cause to the causes whose rows lead straight to it. Only duplicates make any."""
        source, target = self.chains.source, self.chains.target
        duplicates_on_cycles = np.flatnonzero((self.cycles.cycle != NONE) & (self.definitions > 1))
        later = np.concatenate([self.cause[target], self.cycles.cycle[duplicates_on_cycles]])
        earlier = np.concatenate([self.cause[source], self.cause[duplicates_on_cycles]])
        wanted = (later != earlier) & (later != NONE)
        return adjacency(len(self.kind), np.column_stack([later[wanted], earlier[wanted]]))

    @cached_property
    def _faults(self) -> tuple[Indices, Indices, Buckets]:
        """The rows at fault, the cause of each, and an index by cause. One row can belong to two causes."""
        source, target = self.chains.source, self.chains.target
        repeated = np.flatnonzero(self.definitions[source] > 1)
        dangling = np.flatnonzero((self.definitions[target] == 0) & (target >= len(LITERALS)))
        cycle = self.cycles.cycle[source[self.cycles.rows]]
        cause = np.concatenate([cycle, self.cause[source[repeated]], self.cause[target[dangling]]])
        return np.concatenate([self.cycles.rows, repeated, dangling]), cause, Buckets(cause, len(self.kind))

    @cached_property
    def _nodes_by_cause(self) -> Buckets:
        return Buckets(self.cause + 1, len(self.kind) + 1)

    @cached_property
    def _rows_by_source(self) -> Buckets:
        return Buckets(self.chains.source, len(self.end))


def resolve(chains: Chains) -> Resolution:
    """Linear in the rows, with no recursion."""
    count = len(chains.names)
    pairs = np.column_stack([chains.source, chains.target])
    definitions = np.bincount(chains.source, minlength=count).astype(np.int32)
    cycles = find_cycles(count, pairs)
    duplicates = np.flatnonzero(definitions > 1)
    dangling = (np.bincount(chains.target, minlength=count) > 0) & (definitions == 0)
    undefined = np.flatnonzero(dangling[len(LITERALS) :]) + len(LITERALS)

    # Leaving out the rows of the nodes at fault leaves trees, each rooted at such a node or at a literal.
    passes_on = (definitions == 1) & (cycles.cycle == NONE)
    tree = leads(count, pairs[passes_on[chains.source]])
    root = np.empty(count, np.int32)
    root[tree[~passes_on]] = np.flatnonzero(~passes_on)
    end = root[tree]

    at = np.concatenate([cycles.heads, duplicates, undefined])
    kind = np.repeat(np.array(list(CauseKind), np.int8), [len(cycles.heads), len(duplicates), len(undefined)])
    cause_at = cycles.cycle.copy()
    cause_at[at[len(cycles.heads) :]] = np.arange(len(cycles.heads), len(at))
    return Resolution(chains, definitions, end, cycles, kind=kind, cause_node=at, cause=cause_at[end])
