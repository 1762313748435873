"""The headline of a split that leaks, such as "117 of 118 test pictures leak (99%)"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices
from inspector.base.words import counted, shown
from inspector.data.media import is_picture_name
from inspector.data.names import Rank, rank_of
from inspector.split.format.metadata import Metadata

_KINDS_OF_PARTITION = {Rank.TEST: "test", Rank.VALIDATION: "validation", Rank.BENCHMARK: "benchmark"}


@dataclass(frozen=True)
class LeakedShare:
    """How much leaks of the partitions that matter most."""

    partitions: tuple[int, ...]
    name: str  # of those partitions; empty where they are all, as with folds
    noun: str
    leaked: int
    size: int
    by_benchmark: str = ""  # each one's own share, in place of the usual sentence

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        sizes: Sequence[int],
        leaked: Sequence[int],
        noun: str,
        benchmarks: Sequence[str] = (),
    ) -> "LeakedShare":
        """It is about the test set or, if only a validation set leaks, about that."""
        ranks = {code: rank_of(name, benchmarks) for code, name in enumerate(names) if sizes[code]}
        leaking = [rank for code, rank in ranks.items() if leaked[code]]
        top = max(leaking or ranks.values(), default=Rank.TRAINING)
        codes = tuple(code for code, rank in ranks.items() if rank == top)
        name = ""
        if len(codes) < len(ranks) or benchmarks:
            is_one = len(codes) == 1 and top != Rank.TRAINING
            name = shown(names[codes[0]], 30) if is_one else _KINDS_OF_PARTITION.get(top, "training")
        return cls(codes, name, noun, sum(leaked[code] for code in codes), sum(sizes[code] for code in codes))

    @property
    def subject(self) -> str:
        """Such as `test picture`."""
        return f"{self.name} {self.noun}".strip()

    def __str__(self) -> str:
        if self.by_benchmark:
            return self.by_benchmark
        verb = "leaks" if self.leaked == 1 else "leak"
        share = percent(self.leaked, self.size)
        return f"{self.leaked:,} of {counted(self.size, self.subject)} {verb} ({share})"


def leaked_share(
    names: Sequence[str],
    partition: Indices,
    lead: Indices,
    is_leaked: Flags,
    paths: pl.Series | None,
    metadata: Metadata,
) -> LeakedShare:
    """From each case's partition, which is -1 if it is excluded, its component and whether that is mixed."""
    sizes, leaked = (
        np.bincount(each + 1, minlength=len(names) + 1)[1:].tolist()
        for each in (partition, partition[is_leaked])
    )
    noun = "item" if metadata.is_corpus else case_noun(paths, metadata)
    share = LeakedShare.of(names, sizes, leaked, noun, metadata.benchmarks)
    codes = [code for code, name in enumerate(names) if name in metadata.benchmarks]
    if not any(leaked[code] for code in codes):
        return share
    is_own = is_leaked & ~np.isin(partition, codes)

    def of_benchmark(code: int) -> str:
        own = replace(share, name=shown(names[code], 30), leaked=leaked[code], size=sizes[code])
        if not (metadata.is_corpus and own.leaked):
            return str(own)
        documents = int(np.isin(lead[is_own], lead[partition == code]).sum())
        part = f"{own.leaked:,} of {counted(own.size, own.subject)} ({percent(own.leaked, own.size)})"
        return f"{part} {'is' if own.leaked == 1 else 'are'} in {counted(documents, 'document')}"

    return replace(share, by_benchmark="; ".join(map(of_benchmark, codes)))


def percent(part: int, whole: int) -> str:
    """A share that is not quite nothing, or not quite all, is never rounded to that."""
    rounded = round(100 * part / max(whole, 1))
    if rounded == 0 and part:
        return "under 1%"
    return "over 99%" if rounded == 100 and part < whole else f"{rounded}%"


def case_noun(paths: pl.Series | None, metadata: Metadata) -> str:
    """What a reviewer calls the cases: a `picture`, a `text` or just a `case`."""
    if paths is not None:
        names = paths.gather_every(len(paths) // 20 + 1).drop_nulls()
        return "picture" if len(names) and all(map(is_picture_name, names)) else "case"
    return "text" if metadata.scan and any(each.columns for each in metadata.scan.finders) else "case"
