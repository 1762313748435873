"""FASTA: a line that starts with `>` names a sequence, and the lines below it spell the sequence."""

import re
from collections.abc import Sequence
from functools import partial

from inspector.base.errors import refusal
from inspector.data.records.record_format import RecordFormat, lines_of, span_table, spans_from, with_spans
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import TextTable

_COMMENT = (";", "#")
_NO_RESIDUE = re.compile(r"[\s*.-]+")  # spaces, stops, and the gaps of an alignment


def _fits(file: InputFile) -> bool:
    return file.starts_like(r">[^\r\n]*[\r\n]+[A-Za-z*.-]+[ \t]*([\r\n]|$)")


def _record_spans(lines: Sequence[str]) -> list[range]:
    return spans_from([at for at, line in enumerate(lines) if line.lstrip().startswith(">")], len(lines))


def _read(file: InputFile) -> TextTable:
    lines = lines_of(file.text)
    spans = _record_spans(lines)
    for at, line in enumerate(lines[: spans[0].start if spans else None]):
        if line.strip() and not line.startswith(_COMMENT):
            cause = "The file is not valid FASTA: this line belongs to no record."
            raise refusal(
                file.path, cause, 'Start each record with a line such as ">name".', f"line {at + 1}"
            )
    headers = [[*lines[span.start].strip()[1:].split(maxsplit=1), None, None] for span in spans]
    bodies = (
        "".join(line for line in lines[span.start + 1 : span.stop] if not line.startswith(_COMMENT))
        for span in spans
    )
    cells: dict[str, list[str | None]] = {
        "id": [header[0] for header in headers],
        "description": [header[1] for header in headers],
        # Lower case only marks repeats, and means the same residues.
        "sequence": [_NO_RESIDUE.sub("", body).upper() for body in bodies],
    }
    return span_table(file, spans, cells)


FORMAT = RecordFormat(
    "FASTA",
    (".fasta", ".fa", ".faa", ".fna", ".fas", ".ffn", ".fsa"),
    _fits,
    _read,
    partial(with_spans, lambda file: _record_spans(lines_of(file.text))),
    compared=("sequence",),
)
