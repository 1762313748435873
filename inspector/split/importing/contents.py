"""What the cases of an import hold, for a search among them: files, bytes in a column, or text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import polars as pl

from inspector.split.importing.cases import Cases
from inspector.split.tables.frame import bytes_in

_SAMPLE = 1000
_OWN_COLUMNS = ("classes", "annotation_digest")  # that a layout makes of a picture's labels


@dataclass(frozen=True, eq=False)
class HeldContent:
    """Everything is in the order of the cases. The cells of a text column are `cases.table.column(name)`."""

    paths: pl.Series | None  # each case's file, from `base`
    base: Path
    binary_columns: tuple[str, ...]  # read with `binary_cells`
    text_columns: tuple[str, ...]  # those that hold sentences, the longest first


def held_content(cases: Cases) -> HeldContent:
    table, roles = cases.table, cases.columns
    others = {roles.partition, roles.label, roles.path, *roles.groups, *table.binary, *table.types}
    if not cases.listing.has_row_order or cases.listing.layout in ("coco", "voc"):
        others.update(_OWN_COLUMNS)
    lengths = {}
    for name in (name for name in table.cells.columns if name not in others):
        cells = table.column(name).gather_every(len(cases) // _SAMPLE + 1).drop_nulls().str.strip_chars()
        cells = cells.filter(cells != "")
        # Chinese, Japanese and Thai have no spaces between their words.
        is_prose = cells.str.contains(r"\p{L}\S*\s+\S*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}")
        if 2 * is_prose.sum() > len(cells):
            lengths[name] = cells.str.len_chars().sum()
    texts = tuple(sorted(lengths, key=lambda name: -lengths[name]))
    return HeldContent(cases.paths, cases.listing.base, table.binary, texts)


def binary_cells(cases: Cases, column: str) -> Iterator[bytes | None]:
    """Each case's bytes. They are read from the source again, a shard at a time."""
    for frame in cases.listing.frames():
        yield from bytes_in(frame[column]) if column in frame.columns else repeat(None, frame.height)
