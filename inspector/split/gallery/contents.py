"""What the gallery shows of a case: a picture with its boxes, or a text. And the search in those texts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
import polars as pl
from PIL import Image

from inspector.base.arrays import Flags, Indices
from inspector.base.pictures import NoPicture
from inspector.data.layouts.boxes import Box, BoxReader
from inspector.review.kind import Outcome
from inspector.split.case_files import Marked, marked
from inspector.split.component_list import search
from inspector.split.judging.viewing import CaseReader
from inspector.split.state import SplitState

EXCERPT_LETTERS = 700  # more than a tile can show
_LEAD_IN = 40  # letters that are kept before the first marked word of a long text
_SHORT_TEXT = 120  # letters; a tile shows all of it, so its differences are easy to read
_PROBES, _BATCH = 20, 2000
_MIN_SHARED_WORDS = 3


@dataclass(frozen=True, eq=False)
class BoxedPicture:
    image: Image.Image
    boxes: list[Box]


@dataclass(frozen=True)
class Excerpt:
    """The start of a text, or the part around its first mark."""

    pieces: Marked
    marks_shared: bool = False  # the marked words are those that the other text has, not those that it lacks


class Contents:
    """The cases' contents. It reads files, so the window calls it in a worker's thread."""

    def __init__(self, outcome: Outcome[SplitState]) -> None:
        self._split, self.reader = outcome.first.split, CaseReader(outcome)
        layouts = [each.dataset.layout for each in self._split.metadata.imports if each.dataset]
        self._boxes = BoxReader(outcome.assets, layouts[0] if layouts else "")
        self._texts: list[tuple[Indices, pl.Series]] = []  # the batches that a search has read
        self._is_read = np.zeros(len(self._split), bool)

    def of(self, case: int, other: int | None, side: int) -> BoxedPicture | NoPicture | Excerpt:
        """A text is marked against that of `other`. A picture is at most `side` pixels wide and high."""
        content = self.reader.content(case, side)
        if isinstance(content, Image.Image):
            path = None if self._split.paths is None else self._split.paths[case]
            return BoxedPicture(content, self._boxes.boxes(path) if path else [])
        if isinstance(content, NoPicture):
            return content
        if other is None or other == case:
            return excerpt(content, "")
        if (span := self.reader.span(case, other)) and span.has_surroundings:
            pieces = [(span.short, False)] if span.case == case else span.excerpt(EXCERPT_LETTERS)
            return Excerpt(
                _from_first_mark([(re.sub(r"\s+", " ", text), mark) for text, mark in pieces]),
                marks_shared=True,
            )
        return excerpt(content, self.reader.text(other))

    def usual_length(self, cases: Indices) -> int:
        """A length that four in five of these cases' texts stay within, judged from a few."""
        return int(np.percentile([len(self.reader.text(case)) for case in _few(cases)] or [0], 80))

    def has_pictures(self, cases: Indices) -> bool:
        """Whether any of a few of these cases is shown as a picture."""
        return any(map(self.reader.is_picture, _few(cases)))

    def holding(self, text: str, among: Indices, check: Callable[[], object] = lambda: None) -> Flags:
        """For each case: whether the text is in its id, label, group or, for those `among` these, contents.

        Letter case does not matter. `check` may cancel the search.
        """
        unread = among[~self._is_read[among]]
        for start in range(0, len(unread), _BATCH):
            check()
            cases = unread[start : start + _BATCH]
            self._texts.append((cases, pl.Series(self.reader.texts(cases), dtype=pl.String)))
            self._is_read[cases] = True
        pattern = r"\s+".join(map(pl.escape_regex, text[:300].split()))
        found = np.zeros(len(self._split), bool)
        for cases, texts in self._texts:
            found[cases] = texts.str.contains(f"(?i){pattern}").to_numpy()
        found[search(self._split, text)] = True
        return found


def excerpt(text: str, other: str) -> Excerpt:
    """Marks the differences of texts that are short or mostly agree, and else the passages they share."""
    text, other = _one_line(text), _one_line(other)
    if not other:
        return Excerpt([(text[:EXCERPT_LETTERS], False)])
    pieces = marked(text, other)[0]
    same = sum(len(piece) for piece, differs in pieces if not differs)
    longer = max(len(text), len(other))
    if 2 * same >= longer or longer <= _SHORT_TEXT:
        return Excerpt(_from_first_mark(pieces))
    shared = _shared_passages(text, other)
    if any(is_marked for _, is_marked in shared):
        return Excerpt(_from_first_mark(shared), marks_shared=True)
    return Excerpt(_from_first_mark(pieces))


def _few(cases: Indices) -> list[int]:
    return [int(case) for case in cases[:: len(cases) // _PROBES + 1]]


def _one_line(text: str) -> str:
    return " ".join(" · ".join(filter(str.strip, text.splitlines())).split())


def _shared_passages(text: str, other: str) -> Marked:
    """Runs of words that both have, whatever their letter case and punctuation."""
    words = list(re.finditer(r"\w+", text))
    matcher = SequenceMatcher(
        None, [word[0].casefold() for word in words], re.findall(r"\w+", other.casefold()), autojunk=False
    )
    pieces, done = [], 0
    for first, _, length in matcher.get_matching_blocks():
        if length >= _MIN_SHARED_WORDS:
            start, end = words[first].start(), words[first + length - 1].end()
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]


def _from_first_mark(pieces: Marked) -> Marked:
    pieces = [(piece, is_marked) for piece, is_marked in pieces if piece]
    if len(pieces) > 1 and not pieces[0][1] and len(pieces[0][0]) > 2 * _LEAD_IN:
        lead_in = pieces[0][0][-_LEAD_IN:]
        pieces[0] = f"…{lead_in.partition(' ')[2] or lead_in}", False
    kept, room = [], EXCERPT_LETTERS
    for piece, is_marked in pieces:
        if room > 0:
            kept.append((piece[:room], is_marked))
        room -= len(piece)
    return kept
