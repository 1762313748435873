"""What a format of records declares, and the writer for those whose records are runs of lines."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import msgspec
import polars as pl

from inspector.base import limits
from inspector.base.jsonfile import unmasked
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.rewrite import TakenRows
from inspector.data.tables.text_table import TextTable, numbered

HEAD_SIZE = 100_000  # the characters of a file that decide which format it is in


@dataclass(frozen=True)
class RecordFormat:
    """`read` gives a row for each record. `write` gives a file's text with some records kept and added."""

    name: str
    suffixes: Collection[str]
    fits: Callable[[InputFile], bool]
    read: Callable[[InputFile], TextTable]
    write: Callable[[TakenRows, Iterable[TakenRows]], str]
    compared: tuple[str, ...] | None = None  # the columns that hold a record's content; None for all
    has_own_columns: bool = False  # they are the user's, as in a table, and `write` can edit their cells


def lines_of(text: str) -> list[str]:
    """The lines with their ends. Unlike `splitlines`, this does not break at a form feed or U+2028."""
    return io.StringIO(text.removesuffix("\x1a"), newline="").readlines()


def block_spans(lines: Sequence[str]) -> list[range]:
    """The runs of lines between empty ones, each with the empty lines that follow it."""
    starts = [at for at, line in enumerate(lines) if line.strip() and not (at and lines[at - 1].strip())]
    return spans_from(starts, len(lines))


def spans_from(starts: Sequence[int], end: int) -> list[range]:
    return [range(start, stop) for start, stop in zip(starts, [*starts[1:], end], strict=False)]


def span_table(
    file: InputFile, spans: Sequence[range], cells: Mapping[str, Sequence[str | None]]
) -> TextTable:
    """A table with a row for each span, whose place is the span's first line."""
    limits.check_count(file.path, len(spans), limits.MAX_CASES, "records")
    places = numbered("line ", pl.Series([span.start + 1 for span in spans], dtype=pl.Int64))
    return TextTable(str(file.path), pl.DataFrame(cells, dict.fromkeys(cells, pl.String)), places)


def as_json_of(file: InputFile, value: object) -> str:
    """A value as JSON, on one line or indented as the file is."""
    indent = re.search(r"\n( +)\S", file.text[:HEAD_SIZE])
    text = msgspec.json.format(msgspec.json.encode(value), indent=len(indent[1]) if indent else 0)
    return unmasked(text).decode() + "\n"


def with_spans(
    spans_in: Callable[[InputFile], Sequence[range]],
    kept: TakenRows,
    added: Iterable[TakenRows],
    *,
    has_gaps: bool = False,
) -> str:
    """The text of the kept file without the records that left, and then the added ones.

    Lines outside any record stay. With `has_gaps`, an empty line ends each record.
    """
    assert kept.file is not None
    lines, staying = lines_of(kept.file.text), set(kept.rows)
    gone = {at for row, span in enumerate(spans_in(kept.file)) if row not in staying for at in span}
    ending = found[0] if (found := re.search(r"\r\n|\r|\n", kept.file.text)) else "\n"
    result = [line for at, line in enumerate(lines) if at not in gone]

    def end_record() -> None:
        if result and not result[-1].endswith(("\n", "\r")):
            result[-1] += ending
        if result and has_gaps and result[-1].strip():
            result.append(ending)

    for taken in added:
        assert taken.file is not None
        lines, spans = lines_of(taken.file.text), spans_in(taken.file)
        for row in taken.rows:
            end_record()
            result += [lines[at].rstrip("\r\n") + ending for at in spans[row]]
            end_record()
    return "".join(result)
