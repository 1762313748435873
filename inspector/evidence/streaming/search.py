"""One shard against the benchmarks' texts. This is the work that is given to a process or a Dask worker."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec
import polars as pl

from inspector.base.files import file_digest
from inspector.data.corpus.shards import READ_ERRORS, BrokenDocument, ShardReader, has_lines
from inspector.evidence.finders.texts.columns import texts_in
from inspector.evidence.finders.texts.containment import Hit, ShortTextIndex
from inspector.evidence.finders.texts.wording import wording

VERSION = 1  # raise it when a shard would give another result, so that kept results are left unused
_CHARACTERS_AT_ONCE = 1_000_000
_SURROUNDINGS = 200  # characters that are kept on each side of a match
_GAP = " … "
_MAX_NAMED = 20  # broken documents of one shard


class Match(msgspec.Struct, frozen=True, array_like=True):
    """A benchmark's text, by its number, from `start` to `end` in a document's excerpt."""

    text: int
    score: float
    start: int
    end: int


class Document(msgspec.Struct, frozen=True, array_like=True):
    """A document with a hit. Its excerpt is enough to judge it without the corpus."""

    row: int
    excerpt: str
    matches: list[Match]


class ShardResult(msgspec.Struct):
    sha256: str = ""
    documents: int = 0
    without_text: int = 0
    hits: list[Document] = []
    broken: int = 0
    first_broken: list[tuple[str, str]] = []  # the place and the cause
    fault: str = ""  # why the shard could not be read to its end


class BenchmarkTexts:
    """What is looked for: long texts anywhere in a document, and short ones as a whole field of it.

    Without a `threshold`, every text is looked for as a whole field. `columns` limit the search in documents
    that have any of them.
    """

    def __init__(self, wordings: Sequence[str], threshold: float | None, columns: Sequence[str]) -> None:
        self._threshold, self._columns = threshold, tuple(columns)
        self._index = ShortTextIndex(wordings if threshold else [])
        self.is_indexed = self._index.is_indexed.tolist() if threshold else [False] * len(wordings)
        self._whole = {text: at for at, text in enumerate(wordings) if text and not self.is_indexed[at]}
        self._longest_whole = 2 * max(map(len, self._whole), default=0)  # with room for punctuation
        self.digest = hashlib.sha256(ascii((VERSION, wordings, threshold, columns)).encode()).hexdigest()

    def search_shard(self, path: Path, report: Callable[[int], None] = lambda position: None) -> ShardResult:
        """Whatever is wrong with the shard is in the result. `report` gets the bytes read so far."""
        reader, result = ShardReader(path), ShardResult()
        for rows, texts in self._batches(reader, result):
            hits = self._index.search(texts, self._threshold) if self._threshold else []
            hits = sorted([*hits, *self._whole_fields(texts)], key=lambda hit: (hit.long, hit.start))
            by_row: dict[int, list[Hit]] = {}
            for hit in hits:
                by_row.setdefault(rows[hit.long], []).append(hit)
            result.hits += (_document(row, own, texts) for row, own in by_row.items())
            report(reader.position)
        return result

    def _batches(self, reader: ShardReader, result: ShardResult) -> Iterator[tuple[list[int], list[str]]]:
        """The texts of whole documents, each with its row. It fills in the result's counts and faults."""
        rows: list[int] = []
        texts: list[str] = []
        size = 0
        try:
            for row, document in reader.documents():
                result.documents += 1
                if isinstance(document, BrokenDocument):
                    _note_broken(result, f"{'line' if has_lines(reader.path) else 'row'} {row + 1}", document)
                    continue
                own = self._texts_of(document)
                result.without_text += not own
                rows += [row] * len(own)
                texts += own
                if (size := size + sum(map(len, own))) >= _CHARACTERS_AT_ONCE:
                    yield rows, texts
                    rows, texts, size = [], [], 0
        except READ_ERRORS as error:
            result.fault = (getattr(error, "strerror", None) or str(error)).rstrip(".")
        result.sha256 = reader.sha256 or _digest_if_readable(reader.path)
        yield rows, texts

    def _texts_of(self, document: object) -> list[str]:
        if self._columns and isinstance(document, dict):
            document = [document[name] for name in self._columns if name in document] or document
        return [text for text, _ in texts_in(document) if text]

    def _whole_fields(self, texts: list[str]) -> Iterator[Hit]:
        if short := [at for at, text in enumerate(texts) if len(text) <= self._longest_whole]:
            wordings = wording(pl.Series([_storable(texts[at]) for at in short], dtype=pl.String))
            for at, text in zip(short, wordings.to_list(), strict=True):
                if text in self._whole:
                    yield Hit(self._whole[text], at, 1.0, 0, len(texts[at]))


def _note_broken(result: ShardResult, place: str, document: BrokenDocument) -> None:
    result.broken += 1
    if result.broken <= _MAX_NAMED:
        result.first_broken.append((place, document.cause))


def _digest_if_readable(path: Path) -> str:
    try:
        return file_digest(path)
    except OSError:
        return ""


def _document(row: int, hits: list[Hit], texts: list[str]) -> Document:
    """The hits are in the order of their fields and places. Those close together share surroundings."""
    excerpt, matches, field, stop = "", [], -1, 0
    for hit in hits:
        text, start = texts[hit.long], max(0, hit.start - _SURROUNDINGS)
        if hit.long != field or start > stop:
            excerpt += _GAP if excerpt or start else ""
            field, stop = hit.long, start
        shift = len(excerpt) - stop
        excerpt += text[stop : hit.end + _SURROUNDINGS]
        stop = len(excerpt) - shift
        matches.append(Match(hit.short, hit.score, hit.start + shift, hit.end + shift))
    return Document(row, _storable(excerpt) + _GAP * (stop < len(texts[field])), matches)


def _storable(text: str) -> str:
    """Of the same length, with no carriage return and no half of a character."""
    return text.encode(errors="replace").decode().replace("\r", " ")
