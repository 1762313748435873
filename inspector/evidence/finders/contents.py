"""What the cases hold: as the caller gives it, and as the finders get it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.arrays import Indices
from inspector.evidence.finders.fingerprint import Fingerprint, Source
from inspector.evidence.finders.reading import FileReader
from inspector.evidence.finders.texts.fields import Fields


@dataclass(frozen=True, eq=False)
class CaseContents:
    """Each part has one entry for each case, in the order of `ids`."""

    ids: pl.Series
    files: Sequence[Path | str | bytes | None] | None = None  # a path, or a picture's bytes
    columns: pl.DataFrame | None = None  # without the id, the partition, the label and the file
    vectors: Path | pl.DataFrame | NDArray[Any] | None = None  # a .npy, a table with ids first, or rows
    more_files: Sequence[tuple[int, Path | bytes]] = ()  # further files to compare, each with its case
    partitions: Indices | None = None  # rows are compared in the columns that both their partitions have
    encoding: str | None = None  # of text files that are not Unicode
    has_transcripts: bool = False  # the columns are content too, although the cases have files


@dataclass(frozen=True, eq=False)
class FinderInput:
    """What is to be compared. A part that the cases lack is empty or None."""

    count: int
    reader: FileReader
    sources: Sequence[Source | None] = ()
    fingerprints: Sequence[Fingerprint] = ()
    texts: pl.Series | None = None  # all of each case's text; null for an empty one
    fields: Fields | None = None  # the same texts, field by field
    rows: pl.DataFrame | None = None  # only where most cases hold nothing else
    partitions: Indices | None = None
    # Where some cases have several files: all files as if each were a case, and the case that each is of.
    every_file: "tuple[FinderInput, Indices] | None" = None
    vectors: NDArray[np.float32] | None = None  # of length 1
    # Pictures that failed only when they were decoded fully. The exact finder adds to it.
    late_faults: dict[int, str] = field(default_factory=dict)

    @cached_property
    def pictures(self) -> list[int]:
        return [case for case, each in enumerate(self.fingerprints) if each.thumbnail]
