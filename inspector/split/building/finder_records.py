"""What a split stores of each finder besides its links: its method, its near misses and its spans."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, leads
from inspector.data.cases import Cases
from inspector.data.names import Rank, rank_of
from inspector.evidence.finders.near_misses import nearest_unlinked
from inspector.evidence.finders.result import FinderResult
from inspector.split.audit import mixed_leads
from inspector.split.format.against import AgainstRecord
from inspector.split.format.metadata import FinderRecord, SpanRecord

MAX_SPANS = 200_000  # those between partitions come first


class FinderRecords:
    """Makes the records of one scan, whose finders gave these `links` together."""

    def __init__(self, cases: Cases, links: pl.DataFrame, against: AgainstRecord | None) -> None:
        self._ids, self._codes = cases.ids, cases.partitions.codes
        is_training = np.array([rank_of(name) == Rank.TRAINING for name in cases.partitions.names])
        # The documents of a corpus that have no hit were compared too, though they are no cases.
        self._unlisted = 0
        if against:
            is_training = ~np.isin(cases.partitions.names, against.partitions)
            self._unlisted = sum(map(against.unlisted, cases.partitions.names))
        elif is_training.all() or not is_training.any():  # the names do not tell, so the largest is taken
            is_training = np.arange(len(is_training)) == np.argmax(cases.partitions.sizes)
        self._is_training: Flags = is_training[self._codes]
        lead = leads(len(cases), links.select("first", "second").to_numpy())
        self._is_asked = ~self._is_training & ~mixed_leads(lead, self._codes)[lead]

    def compared(self, result: FinderResult) -> int:
        return int(result.matches.covered.sum()) + self._unlisted

    def of(self, result: FinderResult, source: str, links: int) -> FinderRecord:
        method = result.matches.method
        return FinderRecord(
            name=result.name,
            version=result.version,
            threshold=result.threshold,
            cases=self.compared(result),
            links=links,
            source=source,
            method=method.description,
            columns=result.columns,
            expected_recall=method.expected_recall,
            measured_recall=method.measured_recall,
            seeks=result.seeks,
            near_misses=tuple(self._near_misses(result)),
            spans=tuple(self._spans(result)),
        )

    def _near_misses(self, result: FinderResult) -> Iterator[tuple[str, str, float]]:
        if len(result.scored.pairs) > len(result.matches.pairs):
            misses = nearest_unlinked(result, self._is_asked, self._is_training)
            ends = (self._ids.gather(misses[end]) for end in ("case", "nearest"))
            yield from zip(*ends, (misses["score"] * 10_000).round(6).floor() / 10_000, strict=True)

    def _spans(self, result: FinderResult) -> Iterator[SpanRecord]:
        if (spans := result.matches.spans) is not None:
            pairs = result.matches.pairs
            order = np.argsort(np.equal(*self._codes[pairs.T]), kind="stable")[:MAX_SPANS]
            ends = (self._ids.gather(end) for end in pairs[order].T)
            columns = spans[order].select("short", "long", "start", "end")
            yield from (SpanRecord(*row) for row in zip(*ends, *columns, strict=True))
