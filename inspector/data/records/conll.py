"""CoNLL and CoNLL-U: a token on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from inspector.data.records.record_format import (
    HEAD_SIZE,
    RecordFormat,
    block_spans,
    lines_of,
    span_table,
    with_spans,
)
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.rewrite import TakenRows
from inspector.data.tables.text_table import TextTable

_SUFFIXES = (".conll", ".conllu", ".conllx", ".conllup", ".cupt", ".iob", ".iob2", ".bio", ".bmes")
# `#` and `#monday` are tokens too, so a comment has a key with a value, or one of the usual keys.
_COMMENT = re.compile(r"#\s*[\w.:\[\]-]+ *=|# (id|newdoc|newpar)\b|#(begin|end) document")
_SENTENCE_ID = re.compile(r"#\s*(?:sent_id *= *|id[ =]+)(\S+)")
_DOCUMENT_ID = re.compile(r"#\s*newdoc(?: id *= *(\S+))?")
# These lines stand above a sentence but describe what follows it too, so they stay when it leaves.
_HEADING = re.compile(r"#\s*(newdoc|global\.)|#begin document|-DOCSTART-")
_EMPTY_DOCUMENT = re.compile(r"(?m)^#\s*newdoc[^\r\n]*[\r\n]+(?=#\s*newdoc|\Z)")
_POSITION = re.compile(r"\d+([-.]\d+)?")
_MAX_TOKEN_SIZE = 20  # on average; longer fields are sentences or paths


@dataclass(frozen=True)
class _Sentence:
    span: range
    comments: list[str]
    rows: list[list[str]]  # the fields of each token


def _fields(line: str) -> list[str]:
    line = line.strip(" \r\n")
    return line.rstrip("\t").split("\t") if "\t" in line.rstrip("\t") else line.split()


def _sentences(lines: Sequence[str]) -> Iterator[_Sentence]:
    comments: list[str] = []
    for span in block_spans(lines):
        start, rows = span.start, []
        while start < span.stop and _HEADING.match(lines[start]):
            comments.append(lines[start])
            start += 1
        for line in lines[start : span.stop]:
            if line.startswith("#") and _COMMENT.match(line):
                comments.append(line)
            elif line.strip():
                rows.append(_fields(line))
        # Where tokens are numbered, any other line above them is a comment.
        unmarked = [row for row in rows if not row[0].startswith("#")]
        if rows := unmarked if _is_numbered(unmarked) and len(unmarked[0]) > 3 else rows:
            yield _Sentence(range(start, span.stop), comments, rows)
            comments = []


def _is_numbered(rows: Sequence[list[str]]) -> bool:
    return bool(rows) and all(len(row) > 2 and _POSITION.fullmatch(row[0]) for row in rows)


def _fits(file: InputFile) -> bool:
    """Whether most lines have as many short fields, in runs between empty lines, with tags that repeat."""
    if file.suffix == ".csv" or file.is_json:
        return False
    sentences = list(_sentences(lines_of(file.text[:HEAD_SIZE])))
    rows = [row for sentence in sentences for row in sentence.rows]
    if len(sentences) < 3 or not 2 * len(sentences) <= len(rows) <= 200 * len(sentences):
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    rows = [row for row in rows if len(row) == width]
    is_even = width > 1 and count >= 0.9 * sum(len(sentence.rows) for sentence in sentences)
    starts_with_tokens = (
        sum(len(row[0]) for row in rows) <= _MAX_TOKEN_SIZE * count or width > 10
    ) and 2 * sum(bool(re.search(r"\w[/ ]\w|\w\.[A-Za-z]{3,4}$", row[0])) for row in rows) < count
    has_tags = any(2 * len({row[at] for row in rows}) <= count for at in range(width))
    return is_even and starts_with_tokens and has_tags


def _token_field(sentences: Sequence[_Sentence]) -> int:
    """Tokens come first, unless a position does. CoNLL-2012 has a document and a part before that."""
    sample = [row for sentence in sentences[:100] for row in sentence.rows]
    for at in (0, 2):
        if sum(_is_numbered([row[at:]]) for row in sample) > 0.9 * len(sample):
            return at + 1
    # Some corpora put the tag before the token.
    rows = [row for row in sample if len(row) == 2]
    return int(bool(rows) and all(re.fullmatch(r"O|[BIESLU]-\S+", row[0]) for row in rows))


def _read(file: InputFile) -> TextTable:
    sentences = list(_sentences(lines_of(file.text)))
    field, document = _token_field(sentences), None
    cells: dict[str, list[str | None]] = {"id": [], "document": [], "text": []}
    for sentence in sentences:
        for found in filter(None, map(_DOCUMENT_ID.match, sentence.comments)):
            document = found[1]
        # CoNLL-U numbers a contraction 1-2 above its words, and an elided word 1.1.
        rows = (row for row in sentence.rows if field != 1 or not re.fullmatch(r"\d+[-.]\d+", row[0]))
        cells["id"].append(
            next((each[1] for each in map(_SENTENCE_ID.match, sentence.comments) if each), None)
        )
        cells["document"].append(document)
        cells["text"].append(" ".join(row[min(field, len(row) - 1)].strip() for row in rows))
    filled = {name: values for name, values in cells.items() if name == "text" or any(values)}
    return span_table(file, [sentence.span for sentence in sentences], filled)


def _write(kept: TakenRows, added: Iterable[TakenRows]) -> str:
    text = with_spans(
        lambda file: [each.span for each in _sentences(lines_of(file.text))], kept, added, has_gaps=True
    )
    return _EMPTY_DOCUMENT.sub("", text)


FORMAT = RecordFormat("CoNLL", _SUFFIXES, _fits, _read, _write, compared=("text",))
