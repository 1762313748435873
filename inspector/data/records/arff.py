"""Weka's ARFF: a header that declares attributes, and under `@data` an instance on each line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inspector.base import limits
from inspector.base.errors import InputError, refusal
from inspector.base.words import counted, free_name
from inspector.data.records.record_format import RecordFormat, lines_of, span_table, with_spans
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.rewrite import TakenRows
from inspector.data.tables.text_table import MAX_COLUMNS, TextTable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"[ ]*({_QUOTED}|[^,\t]*)[ ]*[,\t]")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,\s}}]+)")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str

    @property
    def default(self) -> str | None:
        """The value that a sparse instance leaves out: 0, or the first of a list of values."""
        return _values(self.type[1:].rpartition("}")[0])[0] if self.type.startswith("{") else "0"


def _fault(file: InputFile, cause: str, at: int | None = None) -> InputError:
    place = "" if at is None else f"line {at + 1}"
    return refusal(file.path, f"The file is not valid ARFF: {cause}.", "Correct it there.", place)


def _unquoted(text: str) -> str | None:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: "\n" if found[1] in "nr" else found[1], text[1:-1])
    return None if text == "?" else text


def _values(line: str) -> list[str | None]:
    return [_unquoted(value.strip()) for value in _VALUE.findall(line + ",")]


def _header(file: InputFile, lines: Sequence[str]) -> tuple[list[_Attribute], list[range]]:
    """The attributes, and the line of each instance."""
    attributes, depth = list[_Attribute](), 0
    for at, line in enumerate(map(str.strip, lines)):
        if line.lower().startswith("@data"):
            filled = (row for row in range(at + 1, len(lines)) if lines[row].strip()[:1] not in ("", "%"))
            return attributes, [range(row, row + 1) for row in filled]
        if found := _ATTRIBUTE.match(line):
            # A relational attribute is one value, whose own attributes are declared up to its @end.
            attributes += [] if depth else [_Attribute(_unquoted(found[1]) or "?", found[2])]
            depth += found[2].lower().startswith("relational")
        depth -= line.lower().startswith("@end")
    raise _fault(file, "it has no line @data")


def _read(file: InputFile) -> TextTable:
    lines = lines_of(file.text)
    attributes, spans = _header(file, lines)
    if not attributes:
        raise _fault(file, "it declares no attribute")
    limits.check_count(file.path, len(attributes), MAX_COLUMNS, "columns")
    limits.check_count(file.path, len(attributes) * len(spans), _MAX_CELLS, "cells")
    defaults, rows = [attribute.default for attribute in attributes], []
    for at in (span.start for span in spans):
        line = _WEIGHT.sub("", lines[at].strip())
        if line.startswith("{"):
            row = list(defaults)
            for index, value in _SPARSE_VALUE.findall(line):
                if int(index) >= len(row):
                    raise _fault(file, f"there is no attribute {index}", at)
                row[int(index)] = _unquoted(value)
        elif len(row := _values(line.removesuffix(","))) != len(attributes):
            cause = f"the line has {counted(len(row), 'value')} for {counted(len(attributes), 'attribute')}"
            raise _fault(file, cause, at)
        rows.append(row)
    cells: dict[str, Sequence[str | None]] = {}
    for index, attribute in enumerate(attributes):
        cells[free_name(attribute.name, cells)] = [row[index] for row in rows]
    return span_table(file, spans, cells)


def _write(kept: TakenRows, added: Iterable[TakenRows]) -> str:
    def declared(file: InputFile | None) -> list[tuple[str, str]]:
        assert file is not None
        attributes, _ = _header(file, lines_of(file.text))
        return [(each.name.casefold(), "".join(each.type.split())) for each in attributes]

    added = [taken for taken in added if taken.rows]
    if any(declared(taken.file) != declared(kept.file) for taken in added):
        cause = "An instance cannot move here from a file that declares other attributes."
        raise refusal(kept.table.file, cause, "Give the files the same header, or repair by excluding cases.")
    return with_spans(lambda file: _header(file, lines_of(file.text))[1], kept, added)


FORMAT = RecordFormat(
    "ARFF", (".arff",), lambda file: file.starts_like(r"(%[^\r\n]*+\s++)*+(?i:@relation)\s"), _read, _write
)
