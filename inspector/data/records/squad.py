"""SQuAD-style JSON: articles under `data`, passages under `paragraphs`, and questions under `qas`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.jsonfile import syntax_error
from inspector.data.records.record_format import HEAD_SIZE, RecordFormat, as_json_of
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.records import as_text, decode, is_json_object
from inspector.data.tables.rewrite import TakenRows
from inspector.data.tables.text_table import TextTable

_Object = dict[str, Any]


class _Question(msgspec.Struct):
    question: str


class _Passage(msgspec.Struct):
    context: str
    qas: list[_Question]


class _Article(msgspec.Struct):
    paragraphs: list[_Passage]


class _Contents(msgspec.Struct):
    """The part of a file that is checked."""

    data: list[_Article]


def _fits(file: InputFile) -> bool:
    head = file.text[:HEAD_SIZE]
    return all(re.search(rf'"{key}"\s*:\s*\[', head) for key in ("data", "paragraphs", "qas")) and (
        is_json_object(file)
    )


def _document(file: InputFile) -> _Object:
    try:
        msgspec.json.decode(file.json, type=_Contents)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).replace("`", "").partition(" - at $.")
        hint = "Correct the entry, or remove it."
        raise refusal(file.path, f"The file is not in SQuAD's format: {cause}.", hint, place) from error
    except msgspec.DecodeError as error:
        raise syntax_error(file.json, file.path, error) from error
    document = decode(file.json, str(file.path))
    assert isinstance(document, dict)
    return document


def _questions(document: _Object) -> Iterator[tuple[str, _Object, _Object, _Object]]:
    """The place, the article, the passage and the entry of each question."""
    for first, article in enumerate(document["data"]):
        for second, passage in enumerate(article["paragraphs"]):
            for third, question in enumerate(passage["qas"]):
                yield f"data[{first}].paragraphs[{second}].qas[{third}]", article, passage, question


def _read(file: InputFile) -> TextTable:
    questions = list(_questions(_document(file)))
    limits.check_count(file.path, len(questions), limits.MAX_CASES, "questions")
    values = {
        "id": [question.get("id") for *_, question in questions],
        "title": [article.get("title") for _, article, *_ in questions],
        "context": [passage["context"] for *_, passage, _ in questions],
        "question": [question["question"] for *_, question in questions],
        "answers": [question.get("answers") for *_, question in questions],
    }
    cells = pl.DataFrame({name: as_text(column) for name, column in values.items()})
    return TextTable(str(file.path), cells, pl.Series([place for place, *_ in questions], dtype=pl.String))


def _write(kept: TakenRows, added: Iterable[TakenRows]) -> str:
    """A passage or an article that loses its last question goes too. A moved question brings its own."""
    assert kept.file is not None
    document, staying = _document(kept.file), set(kept.rows)
    gone = {id(each) for row, (*_, each) in enumerate(_questions(document)) if row not in staying}
    for article in document["data"]:
        for passage in article["paragraphs"]:
            _remove(passage, "qas", gone)
        _remove(article, "paragraphs", gone)
    document["data"] = [article for article in document["data"] if id(article) not in gone]
    articles = {str(article.get("title")): article for article in document["data"]}
    for taken in added:
        assert taken.file is not None
        questions = list(_questions(_document(taken.file)))
        for _, article, passage, question in (questions[row] for row in taken.rows):
            if (title := str(article.get("title"))) not in articles:
                articles[title] = article | {"paragraphs": []}
                document["data"].append(articles[title])
            passages = articles[title]["paragraphs"]
            if (
                home := next((each for each in passages if each["context"] == passage["context"]), None)
            ) is None:
                passages.append(home := passage | {"qas": []})
            home["qas"].append(question)
    return as_json_of(kept.file, document)


def _remove(holder: _Object, key: str, gone: set[int]) -> None:
    """Take the entries that are gone out of a list. If that empties it, its holder is gone too."""
    entries = [entry for entry in holder[key] if id(entry) not in gone]
    if holder[key] and not entries:
        gone.add(id(holder))
    holder[key] = entries


FORMAT = RecordFormat("SQuAD", (), _fits, _read, _write, compared=("question", "context"))
