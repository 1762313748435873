"""Any text whose records lie between empty lines. Only the user can say that a file divides this way."""

from functools import partial

from inspector.data.records.record_format import (
    HEAD_SIZE,
    RecordFormat,
    block_spans,
    lines_of,
    span_table,
    with_spans,
)
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import TextTable


def may_be_blocks(file: InputFile) -> bool:
    """Whether empty lines keep parting runs of several lines of words, so that a line may be half a case."""
    lines = lines_of(file.text[:HEAD_SIZE])
    spans = block_spans(lines)
    sizes = [sum(len(lines[at].split()) > 1 for at in span) for span in spans]
    return len(spans) > 2 and 2 * sum(size > 1 for size in sizes) >= len(spans)


def _spans(file: InputFile) -> list[range]:
    return block_spans(lines_of(file.text))


def _read(file: InputFile) -> TextTable:
    lines = lines_of(file.text)
    spans = block_spans(lines)
    texts = ["\n".join(lines[at].rstrip() for at in span).strip() for span in spans]
    return span_table(file, spans, {"text": texts})


FORMAT = RecordFormat("blocks", (), lambda file: False, _read, partial(with_spans, _spans, has_gaps=True))
