"""Pairs of cases side by side, one pair at a time."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from inspector.base.words import shown
from inspector.gui.split.compare import CaseSide, as_content
from inspector.gui.widgets import Line, column, icon_button, panel, row
from inspector.split.check_step.facts import ShownPair
from inspector.split.judging.viewing import Shown

_MAX_HEIGHT, _FRAME, _LINE, _LETTERS_IN_A_LINE = 170, 44, 17, 42


class PairBrowser(QWidget):
    def __init__(self, caption: Callable[[ShownPair, int, int], str]) -> None:
        """`caption` gets a pair, its number from 1, and the number of pairs."""
        super().__init__()
        self._caption, self._at = caption, 0
        self._pairs: Sequence[ShownPair] = ()
        self._partitions: Sequence[str] = ()
        self.sides, self.place = (CaseSide("First case"), CaseSide("Second case")), Line(role="small")
        self.previous = icon_button("chevron-left", "Previous pair", lambda: self._turn(-1))
        self.next = icon_button("chevron-right", "Next pair", lambda: self._turn(1))
        self._both = panel(row(*((side, 1) for side in self.sides), spacing=10))
        self.setLayout(
            column(self._both, row((self.place, 1), self.previous, self.next, spacing=0), spacing=0)
        )

    def show_pairs(self, pairs: Sequence[ShownPair], partitions: Sequence[str]) -> None:
        """It hides itself if there is none."""
        self._pairs, self._partitions, self._at = pairs, partitions, 0
        self.setHidden(not pairs)
        for arrow in (self.previous, self.next):
            arrow.setVisible(len(pairs) > 1)
        if pairs:
            self._both.setFixedHeight(max(_height(side) for pair in pairs for side in pair.contents.sides))
            self._turn(0)

    def _turn(self, by: int) -> None:
        self._at = (self._at + by) % len(self._pairs)
        pair = self._pairs[self._at]
        self.place.setText(self._caption(pair, self._at + 1, len(self._pairs)))
        for side, name, code, content in zip(
            self.sides, pair.ids, pair.partitions, pair.contents.sides, strict=True
        ):
            side.show_name(name, shown(self._partitions[code], 40), code)
            side.show_content(as_content(content))


def _height(side: Shown) -> int:
    if not isinstance(side, list):
        return _MAX_HEIGHT
    lines = "".join(piece for piece, _ in side).splitlines()
    return min(_FRAME + _LINE * sum(len(line) // _LETTERS_IN_A_LINE + 1 for line in lines), _MAX_HEIGHT)
