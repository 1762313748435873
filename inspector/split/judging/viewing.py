"""What the two cases of a pair hold, ready to be shown: aligned pictures, or marked texts."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image, ImageChops

from inspector.base.arrays import Indices
from inspector.base.jsonfile import parse_json, top_level, utf8_json
from inspector.base.pictures import NoPicture
from inspector.data.media import is_picture_name
from inspector.data.media.preview import small_picture
from inspector.data.tables.typed_cells import bytes_in_cell, holds_binary
from inspector.review.kind import Outcome
from inspector.review.source import ORIGINAL_FILE
from inspector.split.case_files import MAX_CHARACTERS, Marked, file_of, is_picture, marked, read_text
from inspector.split.judging.spans import Span, SpanFinder, shortened
from inspector.split.model import Split
from inspector.split.state import SplitState

Shown = Image.Image | NoPicture | Marked
_NO_CONTENT = ("id", "partition", "label", "path", "annotation_digest")
_TURNS = {
    Image.Transpose.FLIP_LEFT_RIGHT: "mirrored left to right",
    Image.Transpose.FLIP_TOP_BOTTOM: "mirrored top to bottom",
    Image.Transpose.ROTATE_90: "turned a quarter to the left",
    Image.Transpose.ROTATE_180: "turned upside down",
    Image.Transpose.ROTATE_270: "turned a quarter to the right",
    Image.Transpose.TRANSPOSE: "mirrored and turned",
    Image.Transpose.TRANSVERSE: "mirrored and turned",
}


@dataclass(frozen=True, eq=False)
class PairContents:
    sides: tuple[Shown, Shown]
    remark: str = ""  # says how they were aligned or cut

    def difference(self) -> Image.Image | None:
        """Black where the pictures agree once they are aligned, and where the second shows nothing."""
        first, second = self.sides
        if not isinstance(first, Image.Image) or not isinstance(second, Image.Image):
            return None
        from inspector.evidence.finders.altered.overlaying import aligned  # is slow to import

        laid_over = Image.alpha_composite(first, aligned(first, second) or second.resize(first.size))
        return ImageChops.difference(first.convert("RGB"), laid_over.convert("RGB")).convert("RGBA")


def has_contents(split: Split) -> bool:
    """Whether its cases name files, or were imported with columns to look at."""
    return split.paths is not None or any(each.key not in _NO_CONTENT for each in split.metadata.columns)


class CaseReader:
    """Reads a case's file or, where it names none, its columns."""

    def __init__(self, outcome: Outcome[SplitState], text_suffixes: tuple[str, ...] | None = None) -> None:
        """With `text_suffixes`, no other file is read as a text."""
        self._outcome, self._split, self._text_suffixes = outcome, outcome.first.split, text_suffixes
        columns = self._split.metadata.columns
        self.assets = outcome.assets
        self._names = {column.key: column.name for column in columns}
        finders = self._split.metadata.scan.finders if self._split.metadata.scan else ()
        self._compared = {name for finder in finders for name in finder.columns}
        self._binary = {column.key for column in columns if column.type and holds_binary(column.type)}

    def caption(self, case: int) -> str:
        """The other columns of a case that is shown by its file, such as the classes of its boxes."""
        has_file = self._binary or file_of(self._split, case, self.assets)
        return self._as_text(self.cells(case)).replace("\n", "  ·  ") if has_file else ""

    def is_picture(self, case: int) -> bool:
        """Whether the case is shown as a picture, as far as that can be told without decoding it."""
        if any(bytes_in_cell(self.cells(case).get(key)) for key in self._binary):
            return True
        path = file_of(self._split, case, self.assets)
        return path is not None and is_picture(path)

    def text(self, case: int) -> str:
        """The text of its file or, where it has none, of its columns."""
        path = file_of(self._split, case, self.assets)
        return (path and self._file_text(path)) or self._as_text(self.cells(case))

    def texts(self, cases: Indices) -> list[str]:
        """What `text` gives for each, but quicker for many."""
        paths = self._split.paths
        names = [None] * len(cases) if paths is None else paths.gather(cases).to_list()
        return [
            self.text(case) if name and not is_picture_name(name) else self._as_text(self.cells(case))
            for case, name in zip(cases.tolist(), names, strict=True)
        ]

    def single(self, case: int, side: int) -> Shown:
        return _unmarked(self.content(case, side))

    def pair(self, first: int, second: int, side: int, *, aligned: bool = True) -> PairContents:
        """Pictures are at most `side` pixels wide and high."""
        one, other = self.content(first, side), self.content(second, side)
        if isinstance(one, str) and isinstance(other, str):
            if (span := self.span(first, second)) and span.has_surroundings:
                short, excerpt = [(shortened(span.short), False)], span.excerpt()
                sides = (short, excerpt) if span.case == first else (excerpt, short)
                return PairContents(sides, "The marked passage matches the shorter text.")
            remark = "The texts are equal." if one == other else ""
            if max(len(one), len(other)) > MAX_CHARACTERS:
                remark = f"Only the first {MAX_CHARACTERS:,} characters of a text are compared."
            return PairContents(marked(one, other), remark)
        if aligned and isinstance(one, Image.Image) and isinstance(other, Image.Image):
            from inspector.evidence.finders.altered.overlaying import aligning_turn  # is slow to import

            turn = aligning_turn(one, other)
            if turn is not None:
                remark = f"The second picture is shown {_TURNS[turn]}, to match the first."
                return PairContents((one, other.transpose(turn)), remark)
        return PairContents((_unmarked(one), _unmarked(other)))

    def span(self, first: int, second: int) -> Span | None:
        """Where a field of one case lies within a field of the other, if the scan found that."""
        return self._spans.between(first, second)

    @cached_property
    def _spans(self) -> SpanFinder:
        return SpanFinder(self._split, self._whole_cells)

    def _whole_cells(self, case: int) -> list[object]:
        path = file_of(self._split, case, self.assets)
        return [*self.cells(case).values(), path and self._file_text(path, None)]

    @cached_property
    def _cases(self) -> list[msgspec.Raw]:
        members = top_level(
            utf8_json(self._outcome.original.files[ORIGINAL_FILE], ORIGINAL_FILE), ORIGINAL_FILE
        )
        return msgspec.json.decode(members["cases"], type=list[msgspec.Raw])

    def cells(self, case: int) -> dict[str, Any]:
        """By the key that the split has for each column."""
        cells: dict[str, Any] = parse_json(bytes(self._cases[self._split.rows[case]]), "")
        return cells

    def content(self, case: int, side: int) -> Image.Image | NoPicture | str:
        """Its text, or its picture at most `side` pixels wide and high."""
        for key in sorted(self._binary):
            if data := bytes_in_cell(self.cells(case).get(key)):
                return small_picture(data, side)
        if (path := file_of(self._split, case, self.assets)) is None:
            return self._as_text(self.cells(case)) or NoPicture.NO_PATH
        return self._file_text(path) or small_picture(path, side)

    def _file_text(self, path: Path, most: int | None = MAX_CHARACTERS) -> str | None:
        is_allowed = self._text_suffixes is None or path.suffix.lower() in self._text_suffixes
        is_text = is_allowed and not is_picture(path) and os.path.isfile(path)  # noqa: PTH113 (never raises)
        return read_text(path, most) if is_text else None

    def _as_text(self, cells: dict[str, Any]) -> str:
        """The columns that were compared come first. Each is cut by itself, so that none hides the next."""
        cells = {key: cell for key, cell in cells.items() if key not in (*_NO_CONTENT, *self._binary)}
        is_named, lines = len(cells) > 1 or self._split.paths is not None, []
        for key in sorted(cells, key=lambda key: self._names.get(key, key) not in self._compared):
            if (cell := cells[key]) not in (None, ""):
                text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False, default=str)
                cut = text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}…"
                lines.append(f"{self._names.get(key, key)}: {cut}" if is_named else cut)
        # Half a character, which JSON can hold, cannot be shown.
        return "\n".join(lines)[: 3 * MAX_CHARACTERS].encode(errors="replace").decode()


def _unmarked(content: Image.Image | NoPicture | str) -> Shown:
    return [(content, False)] if isinstance(content, str) else content
