"""The drawing of the chains, with the bar above it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton

from inspector.base.arrays import NO_INDICES, Indices
from inspector.base.words import counted, shown
from inspector.chains.model import LITERALS
from inspector.chains.scenes.scene import FOLD, NAME, ROW, ChainDrawing, draw_chains
from inspector.drawing.scene import Item
from inspector.gui.canvas import Canvas
from inspector.gui.chains.view import ChainsView, RowScope
from inspector.gui.widgets import Line, column, row
from inspector.gui.worker import Worker

_MAX_MARKED = 500


class ChainsPicture(QFrame):
    rows_picked = Signal(object)  # their numbers
    cause_picked = Signal(int)
    fold_picked = Signal(object)  # the Scope of its rows

    def __init__(self, viewer: Worker, overview: QPushButton) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.canvas, self.title = Canvas("Drawing of the chains", viewer), Line(role="heading")
        self._viewer, self._overview = viewer, overview
        self._shown: tuple[ChainsView, ChainDrawing] | None = None
        self._view: ChainsView | None = None  # the latest; `_shown` may lag behind it
        self._around: int | None = None
        self._marked = NO_INDICES
        bar = row((self.title, 1), overview, self.canvas.tools())
        bar.setContentsMargins(8, 2, 0, 0)
        self.setLayout(column(bar, (self.canvas, 1), margin=4, spacing=0))
        self.canvas.describe = self._describe
        self.canvas.selection_edited.connect(self._picked)
        self.canvas.activated.connect(self._open)

    def draw(self, view: ChainsView, node: int | None, keep_view: bool = False) -> None:
        """Draws the surroundings of a node, or the overview if it is None."""

        def show(drawing: ChainDrawing) -> None:
            self._shown = view, drawing
            self.title.setText("Overview" if node is None else shown(view.state.chains.name(node)))
            self._overview.setVisible(node is not None)
            self.canvas.show_scene(drawing.scene, keep_view)
            self.mark(self._marked)

        self._view, self._around = view, node
        self._viewer.run(lambda job: draw_chains(view.forest, node), show, topic="drawing")

    def redraw(self, view: ChainsView) -> None:
        """After an edit, draws around the same name again, or the overview if no row names it any more."""
        node, in_use = self._around, view.resolution.in_use
        stays = node is None or (node < len(in_use) and bool(in_use[node]))
        self.draw(view, node if stays else None, keep_view=stays)

    def draw_around(self, numbers: Indices) -> None:
        if self._view is not None:
            chains = self._view.state.chains
            for at in chains.rows_numbered(numbers[:1]):
                self.draw(self._view, int(chains.source[at]))

    def mark(self, numbers: Indices, seek: bool = False) -> None:
        """Highlights these rows. With `seek`, the drawing moves to a single row that is out of view."""
        self._marked = numbers[:_MAX_MARKED]
        if self._shown is None:
            return
        items = [Item(ROW, at) for at in self._shown[0].state.chains.rows_numbered(self._marked).tolist()]
        self.canvas.select(items)
        if seek and len(items) == 1:
            if self.canvas.point_of(items[0]) is None:
                self.draw_around(numbers)
            else:
                self.canvas.reveal(items[0])

    def _picked(self) -> None:
        if self._shown is None:
            return
        (view, drawing), items = self._shown, self.canvas.selection
        self._marked = view.state.chains.number[[item.number for item in items if item.kind == ROW]]
        self.rows_picked.emit(self._marked)
        if len(items) != 1 or view is not self._view:
            return
        if items[0].kind == NAME and items[0].number >= len(LITERALS):
            self.cause_picked.emit(int(view.resolution.cause[items[0].number]))
        elif items[0].kind == FOLD:
            rows = drawing.folds[items[0].number].folded_rows(view.forest)
            self.fold_picked.emit(RowScope(f"A fold of {counted(len(rows), 'row')}", rows, NO_INDICES))

    def _open(self, item: Item) -> None:
        if self._shown is not None and self._shown[0] is self._view:
            self.draw(self._shown[0], _node(*self._shown, item))

    def _describe(self, item: Item) -> str:
        if self._shown is None:
            return ""
        view, drawing = self._shown
        chains, node = view.state.chains, _node(view, drawing, item)
        if item.kind == FOLD:
            rows = counted(drawing.folds[item.number].folded, "row")
            return f"{rows}, folded\nClick to list them, double-click to go there."
        name = shown(chains.name(node), 200)
        if item.kind == ROW:
            target = shown(chains.name(chains.target[item.number]), 200)
            return f"{name} → {target}\nRow {chains.number[item.number]:,}: {view.outcome_of(node)}"
        return f"The literal {name}" if node < len(LITERALS) else f"No row defines {name}\nClick to fix it."


def _node(view: ChainsView, drawing: ChainDrawing, item: Item) -> int:
    if item.kind == NAME:
        return item.number
    if item.kind == ROW:
        return int(view.state.chains.source[item.number])
    return int(view.forest.node[drawing.folds[item.number].place])
