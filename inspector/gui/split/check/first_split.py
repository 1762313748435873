"""Drawing a new split: its sizes, what they come to, and the dialog that writes it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSpinBox

from inspector.base.errors import InputError
from inspector.base.words import counted, shown
from inspector.data.cases import Cases
from inspector.data.names import Rank, rank_of
from inspector.drawing.palette import Ink
from inspector.gui import settings
from inspector.gui.bars import Offer
from inspector.gui.destinations import Destination, overlap_problem
from inspector.gui.recent import NEW_SPLIT_NOTE
from inspector.gui.session import AnySession
from inspector.gui.spelling import COMMANDS, CONTROLS
from inspector.gui.surface import series_icon
from inspector.gui.table import Cell, Column, Table
from inspector.gui.widgets import GOOD, WARN, WRONG, Segments, column, label, panel, row, set_look
from inspector.gui.worker import Job, Worker
from inspector.gui.writing import WritingDialog
from inspector.review.export import REPORT_FILE, ExportRequest
from inspector.review.kind import ApplyRequest
from inspector.split.applying import reviewed_cases
from inspector.split.check_step.scanning import Checked
from inspector.split.dealing.draw import Draw, OpenSuspectError, plan_draw
from inspector.split.dealing.options import USUAL_NAMES, DrawOptions, names_like
from inspector.split.dealing.writing import DrawOutput, WrittenDraw, write_draw
from inspector.split.state import SplitState

_SHARES, _FOLDS = range(2)
_ROW, _MAX_ROWS = 26, 5
_COUNTS = "Cases", "Share", "Unrelated groups"
_USUAL_VALIDATION = 10  # per cent


class NewSplitCard(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setProperty("tone", "primary")
        self.draw: Draw | None = None
        self._names = USUAL_NAMES
        self._worker = Worker(self)
        self._source: tuple[Checked, SplitState] | None = None
        self._read: tuple[Checked, Cases] | None = None  # belongs to the worker's thread
        self.way = Segments("How to divide", [CONTROLS["sizes"], CONTROLS["folds"]])
        self.test, self.validation = _number("Test", 1, 80, 20, " %"), _number("Validation", 0, 80, 0, " %")
        self.folds, self.seed = _number(CONTROLS["folds"], 2, 100, 5), _number(CONTROLS["seed"], 0, 99_999, 0)
        self._shares = panel(row(label("Test"), self.test, label("Validation"), self.validation))
        self.table = Table(
            "The new partitions", [Column("Partition"), *(Column(each, 110, True) for each in _COUNTS)]
        )
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.remark = label("Working out the sizes…", role="muted", wrap=True)
        about = "Copies, and cases that belong together, go to one partition. Labels are spread evenly."
        form = row(self.way, self._shares, self.folds, None, label(CONTROLS["seed"]), self.seed)
        heading = label(COMMANDS["split"], "heading")
        self.setLayout(column(heading, label(about, wrap=True), form, self.table, self.remark, margin=14))
        self.way.chosen.connect(self._plan)
        for box in (self.test, self.validation, self.folds, self.seed):
            box.valueChanged.connect(self._plan)
        self.folds.hide()
        self.table.hide()

    @property
    def options(self) -> DrawOptions:
        if self.way.current == _FOLDS:
            return DrawOptions(folds=self.folds.value(), seed=self.seed.value())
        test, validation = self.test.value(), self.validation.value()
        shares = dict(zip(self._names, (100 - test - validation, validation, test), strict=True))
        return DrawOptions(
            ",".join(f"{name}={share}" for name, share in shares.items() if share), seed=self.seed.value()
        )

    def show_state(self, checked: Checked, state: SplitState) -> None:
        """`state` has the answers so far."""
        self._names = names_like(state.split.partitions)
        if self._source is None and Rank.VALIDATION in map(rank_of, state.split.partitions):
            self.validation.setValue(_USUAL_VALIDATION)
        if self._source is None or self._source[0] is not checked or self._source[1] is not state:
            self._source = checked, state
            self._plan()

    def _plan(self) -> None:
        self._shares.setVisible(self.way.current == _SHARES)
        self.folds.setVisible(self.way.current == _FOLDS)
        self.validation.setMaximum(min(80, 99 - self.test.value()))
        self.draw = None
        if self._source is not None:
            work = partial(self._work, *self._source, self.options)
            self._worker.run(work, self._show, topic="draw", failed=self._refuse)
        self.changed.emit()

    def _work(self, checked: Checked, state: SplitState, options: DrawOptions, job: Job) -> Draw:
        if self._read is None or self._read[0] is not checked:
            self._read = (
                checked,
                reviewed_cases(checked.outcome, ApplyRequest(checked.path, Path()), job.progress),
            )
        return plan_draw(state, self._read[1], options)

    def _show(self, draw: Draw) -> None:
        self.draw, total, groups = draw, sum(draw.sizes), draw.group_counts

        def cells(at: int) -> list[Cell | str]:
            size = draw.sizes[at]
            return [
                Cell(draw.names[at], icon=series_icon(at)),
                f"{size:,}",
                Cell(f"{size / total:.1%}", Ink.MUTED),
                f"{groups[at]:,}",
            ]

        self.table.set_rows(len(draw.names), cells)
        self.table.setFixedHeight(32 + _ROW * min(len(draw.names), _MAX_ROWS))
        self.table.show()
        warnings = _own_warnings(draw)
        self.remark.setText(" ".join(warnings or [draw.headline]))
        set_look(self.remark, tone=WARN if warnings else "")
        self.changed.emit()

    def _refuse(self, error: InputError) -> None:
        is_asked = isinstance(error, OpenSuspectError)
        self.table.hide()
        self.remark.setText(
            "Answer the question above first, since it decides what stays together."
            if is_asked
            else str(error.faults[0])
        )
        set_look(self.remark, tone=WARN if is_asked else WRONG)
        self.changed.emit()


class NewSplitDialog(WritingDialog):
    def __init__(
        self, session: AnySession, draw: Draw, reviewer: str, check: Callable[[Path], object]
    ) -> None:
        """`check` opens the Check step on the folder that was written."""
        review = session.review
        super().__init__(
            session.page.window(), f"Write the split of {shown(review.name, 60)}", session.writer
        )
        self._review, self._draw, self._reviewer = review, draw, reviewer
        self._session, self._check_written = session, check
        about = "A copy in its own layout, with the new partitions. Your files are only read."
        self.data = Destination("Split data set", about, review.name, "split")
        about = "A report to read and pass on, and the record of how the split was drawn."
        self.trail = Destination(CONTROLS["export"], about, review.name, "split-trail")
        self.data.wanted.setEnabled(False)
        questions = len(draw.warnings) - len(_own_warnings(draw))
        asks = [f"Check has {counted(questions, 'open question')}, so the split may leak."] * bool(questions)
        sizes = "  ·  ".join(f"{size:,} in {name}" for name, size in zip(draw.names, draw.sizes, strict=True))
        lines = [
            label(sizes, "strong", wrap=True),
            *(label(text, "small", wrap=True) for text in (draw.headline, *_own_warnings(draw), *asks)),
        ]
        banner = panel(column(*lines, margin=10, spacing=2), "notice")
        set_look(banner, tone=WARN if draw.warnings else "")
        self.lay_out(banner, self.data, self.trail)
        for each in (self.data, self.trail):
            each.edited.connect(self._check)
        self._check()
        self.confirm.setFocus()

    def write(self) -> None:
        folder, trail = self.data.target, self.trail.target
        assert folder is not None
        output = DrawOutput(folder, None if trail is None else ExportRequest(trail, self._reviewer))

        def work(job: Job) -> None:
            draw = plan_draw(self._review.state, self._draw.cases, self._draw.options)
            self.worker.post(
                partial(self._show_written, write_draw(draw, output, self._review, job.progress), trail)
            )

        settings.remember("export_folder", str(folder.parent))
        self.start(work, lambda error: self.failure.say(error.message, WRONG))

    def _check(self) -> None:
        inputs = [each for each in (self._review.path, self._draw.cases.listing.location) if each]
        problems = [each.problem(lambda _: inputs) for each in (self.data, self.trail)]
        self.show_problem(
            overlap_problem(self.data.target, self.trail.target) or next(filter(None, problems), "")
        )

    def _show_written(self, written: WrittenDraw, trail: Path | None) -> None:
        def check() -> None:
            self.accept()
            self._check_written(written.folder)

        if not self.is_open:
            return
        text = " ".join(
            [f"Wrote {counted(sum(self._draw.sizes), 'case')} to {written.folder}.", *written.notes]
        )
        offers: list[Offer] = [("Open folder", partial(self.show_path, written.folder)), ("Check it", check)]
        if trail is not None:
            report = [("Open report", partial(self.show_path, trail / REPORT_FILE))]
            self.add_result("The trail and the report are written", f"Exported to {trail}.", report)
        self.add_result("The split data set is written", text[:800], offers)
        stays = "This page still shows the data set as it was."
        again: Offer = "Check the new split", partial(self._check_written, written.folder)
        self._session.note(NEW_SPLIT_NOTE, "")
        self._session.notice.say(f"The new split is written to {written.folder}. {stays}", GOOD, [again])


def _own_warnings(draw: Draw) -> list[str]:
    """Its warnings without the holes, which have cards of their own."""
    return [text for text in draw.warnings if text not in draw.state.assessment.hole_texts]


def _number(name: str, low: int, high: int, value: int, unit: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, value=value, suffix=unit)
    box.setAccessibleName(name)
    box.setFixedWidth(76)
    return box
