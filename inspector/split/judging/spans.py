"""Where one case's text lies within another's, as the `contained` finder recorded it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import polars as pl

from inspector.evidence.finders.texts.columns import plain_texts, texts_in
from inspector.evidence.finders.texts.fields import field_digest
from inspector.split.case_files import Marked
from inspector.split.format.metadata import SpanRecord
from inspector.split.model import Split

_SURROUNDINGS = 150  # characters on each side
_MIN_SURROUNDINGS = 20
_MAX_SHOWN = 3000  # characters of a match


@dataclass(frozen=True)
class Span:
    """The field `short` of `case` is found from `start` to `end` in the field `long` of `within`."""

    case: int
    within: int
    short: str
    long: str
    start: int
    end: int

    @property
    def has_surroundings(self) -> bool:
        """Without any, the two fields are better shown by their differences."""
        return len(self.long) - (self.end - self.start) >= _MIN_SURROUNDINGS

    def excerpt(self, surroundings: int = _SURROUNDINGS) -> Marked:
        """The text before the match, the match, which is marked, and the text after it."""
        first, stop = max(0, self.start - surroundings), self.end + surroundings
        before = ("…" if first else "") + self.long[first : self.start]
        after = self.long[self.end : stop] + ("…" if stop < len(self.long) else "")
        return [(before, False), (shortened(self.long[self.start : self.end]), True), (after, False)]


def shortened(text: str) -> str:
    """With the middle of a very long text left out."""
    return text if len(text) <= _MAX_SHOWN else f"{text[: _MAX_SHOWN // 2]} … {text[-_MAX_SHOWN // 2 :]}"


class SpanFinder:
    """Looks up a split's spans. `cells_of` gives a case's cells and the whole text of its file.

    Fields are recognised by their digests, so a span holds for all the cases that have those fields, and for
    none whose text has changed.
    """

    def __init__(self, split: Split, cells_of: Callable[[int], Iterable[object]]) -> None:
        self._cells_of = cells_of
        self._by_long: dict[str, list[SpanRecord]] = defaultdict(list)
        for finder in split.metadata.scan.finders if split.metadata.scan else ():
            for record in finder.spans:
                self._by_long[record.long].append(record)

    def between(self, first: int, second: int) -> Span | None:
        """The longest span of either case within the other."""
        if not self._by_long:
            return None
        fields = {case: self._fields(case) for case in (first, second)}
        spans = [
            Span(case, within, fields[case][record.short], text, record.start, record.end)
            for case, within in ((first, second), (second, first))
            for digest, text in fields[within].items()
            for record in self._by_long.get(digest, ())
            if record.short in fields[case] and 0 <= record.start < record.end <= len(text)
        ]
        return max(spans, key=lambda span: span.end - span.start, default=None)

    def _fields(self, case: int) -> dict[str, str]:
        cells = list(self._cells_of(case))
        # A text file is one field, even if it holds JSON.
        texts = [
            *(each for each in cells if isinstance(each, str)),
            *(text for cell in cells for text, _ in texts_in(cell)),
        ]
        storable = [text.encode(errors="replace").decode() for text in texts]
        return {
            field_digest(text): text
            for text in plain_texts(pl.Series(storable, dtype=pl.String)).drop_nulls()
        }
