"""The best repairs of a small split, by trying everything."""

from collections import Counter
from itertools import combinations, product

import networkx as nx

from tests.split.oracle import PlainReview


class Brute:
    def __init__(self, document, options, review=None, locked=()):
        self.review = review or PlainReview(document)
        self.names, self.options = document["partitions"], options
        self.now = {i: name for i, name in self.review.partition.items() if name is not None}
        self.original = {
            case["id"]: case["partition"] for case in document["cases"] if case["id"] in self.now
        }
        self.label = {case["id"]: case.get("label") for case in document["cases"]}
        self.graph = nx.Graph(self.review.graph())
        held = {*options.protect, *options.freeze}
        self.pinned = {i for i, name in self.now.items() if name in held or i in (*options.locked, *locked)}

    def allows(self, after):
        """Whether an assignment, None for excluded, is valid and respects every protection."""
        changed = self.changed(after)
        return (
            all(None in (after[a], after[b]) or after[a] == after[b] for a, b in self.graph.edges)
            and not changed & self.pinned
            and not any(after[i] in self.options.freeze for i in changed)
        )

    def changed(self, after):
        return {i for i in self.now if after[i] != self.now[i]}

    def assignments(self, only_mixed=False):
        components = list(nx.connected_components(self.graph))
        present = [{self.now[i] for i in members} for members in components]
        for targets in product(
            *(names if only_mixed and len(names) == 1 else self.names for names in present)
        ):
            after = {i: name for members, name in zip(components, targets, strict=True) for i in members}
            if self.allows(after):
                yield after

    def exclusions(self):
        for count in range(len(self.now) + 1):
            for dropped in combinations(self.now, count):
                if self.allows(after := self.now | dict.fromkeys(dropped)):
                    yield after

    def drifts(self, after, labels=False):
        counts = Counter()
        for i in self.now:
            for name, step in ((after[i], 1), (self.original[i], -1)):
                counts[name] += step
                if labels and self.label[i] is not None:
                    counts[name, self.label[i]] += step
        return [abs(count) for count in counts.values()] or [0]

    def fewest_moves(self):
        """The moves, then the distance from the original's sizes."""
        scores = ((len(self.changed(after)), sum(self.drifts(after))) for after in self.assignments(True))
        return min(scores, default=None)

    def keep_sizes(self):
        """The tolerance nearest to the one asked for that can be kept, then the moves."""
        scores = (
            (max(self.options.tolerance, *self.drifts(after, self.options.balance)), len(self.changed(after)))
            for after in self.assignments()
        )
        return min(scores, default=None)

    def fewest_drops(self):
        crossing = [(a, b) for a, b in self.graph.edges if self.now[a] != self.now[b]]
        free = sorted({i for pair in crossing for i in pair} - self.pinned)
        for count in range(len(free) + 1):
            for dropped in map(set, combinations(free, count)):
                if all(a in dropped or b in dropped for a, b in crossing):
                    return count
        return None


def assignment(state, plan):
    names = dict(enumerate(state.split.partitions))
    return {i: names.get(code) for i, code in zip(state.split.ids, plan.partition.tolist(), strict=True)}
