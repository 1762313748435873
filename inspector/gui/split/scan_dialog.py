"""Scanning a data set: its progress, the verdict, and each finder's threshold with the pairs at its edge."""

from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QSlider, QTabWidget, QWidget

from inspector.base.errors import InputError
from inspector.base.folders import reviews_folder
from inspector.base.verdict import Status
from inspector.base.words import counted, shown
from inspector.gui.dialogs import Dialog
from inspector.gui.split.compare import CaseSide
from inspector.gui.thumbnails import as_qimage
from inspector.gui.widgets import (
    GOOD,
    WARN,
    WRONG,
    Line,
    button,
    column,
    icon_button,
    label,
    panel,
    row,
    set_look,
)
from inspector.gui.worker import Worker
from inspector.split.building.request import ImportRequest, ScanRequest
from inspector.split.building.scan_preview import FinderEdge, ScanPreview, preview_scan

_TONES = {Status.CLEAN: GOOD, Status.INCONCLUSIVE: WARN, Status.FINDINGS: WRONG}
_LOWEST, _STEPS = 50, 100  # the slider runs from 0.5 to 1


class EdgeView(QWidget):
    """One finder's threshold, and the weakest pairs that it links, one at a time."""

    moved = Signal()

    def __init__(self, edge: FinderEdge) -> None:
        super().__init__()
        self.edge, self._at = edge, 0
        self._partitions: tuple[str, ...] = ()
        self.slider, self._value = QSlider(Qt.Orientation.Horizontal), label(role="strong")
        self.slider.setAccessibleName(f"Threshold of the {edge.finder} finder")
        self.slider.setRange(_LOWEST, _STEPS)
        self.slider.setPageStep(5)
        self.slider.setValue(round(edge.threshold * _STEPS))
        self._value.setFixedWidth(36)
        self.sides, self.place = (CaseSide("First case"), CaseSide("Second case")), Line(role="muted")
        self.weaker = icon_button("chevron-left", "A weaker pair", lambda: self._show_pair(self._at - 1))
        self.stronger = icon_button("chevron-right", "A stronger pair", lambda: self._show_pair(self._at + 1))
        self._pair = panel(row(*((side, 1) for side in self.sides), spacing=12))
        scale = row(
            label("Threshold"),
            self._value,
            label("more links", "small"),
            (self.slider, 1),
            label("fewer", "small"),
        )
        self.setLayout(
            column(scale, row((self.place, 1), self.weaker, self.stronger), (self._pair, 100), None, margin=8)
        )
        self.slider.valueChanged.connect(self._show_value)
        self.slider.valueChanged.connect(self.moved)
        self._show_value()

    @property
    def threshold(self) -> float:
        return self.slider.value() / _STEPS

    def show_edge(self, edge: FinderEdge, partitions: tuple[str, ...]) -> None:
        self.edge, self._partitions = edge, partitions
        self._show_pair(0)

    def _show_value(self) -> None:
        self._value.setText(f"{self.threshold:.2f}")

    def _show_pair(self, at: int) -> None:
        pairs, self._at = self.edge.pairs, at
        self.weaker.setEnabled(at > 0)
        self.stronger.setEnabled(at + 1 < len(pairs))
        self._pair.setVisible(bool(pairs))
        if not pairs:
            self.place.setText("Apart from identical cases, no pair reaches this threshold.")
            return
        pair = pairs[at]
        among = f"{at + 1} of the {counted(len(pairs), 'weakest pair')}"
        self.place.setText(f"Score {pair.score:.3f}: {among}. {pair.contents.remark}")
        for side, name, code, content in zip(
            self.sides, pair.ids, pair.partitions, pair.contents.sides, strict=True
        ):
            side.show_name(name, shown(self._partitions[code], 40), code)
            side.show_content(as_qimage(content) if isinstance(content, Image.Image) else content)


class ScanDialog(Dialog):
    created = Signal(object)  # the Path of the split that was written
    options_wanted = Signal()

    def __init__(self, parent: QWidget, reading: ImportRequest[Path]) -> None:
        super().__init__(parent, f"Scan of {shown(reading.cases.absolute().name, 60)}", "Review")
        self._request, self._worker = ScanRequest(reading), Worker(self)
        self.preview: ScanPreview | None = None
        self.views: dict[str, EdgeView] = {}
        self.headline, self.detail = Line(role="title"), label(role="muted", wrap=True)
        self.account, self._tabs = QPlainTextEdit(readOnly=True), QTabWidget()
        self.account.setAccessibleName("What was read and found")
        self.account.setTabChangesFocus(True)
        self._tabs.tabBar().setAccessibleName("Finders")
        self._tabs.hide()
        self._bar, self._stage = QProgressBar(), Line(role="muted")
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(180)
        self.options = button("Columns and link files…", self._ask_options, icon_name="table-arrow-right")
        footer = row(self.options, self._bar, (self._stage, 1), spacing=12)
        body = row((self.account, 1), (self._tabs, 2), spacing=12)
        self.set_body(column(self.headline, self.detail, spacing=2), (body, 1), footer=(footer, 1))
        self.resize(1100, 620)
        # A drag passes many values, and only the one that it rests on is worth a scan.
        self._pause = QTimer(self, singleShot=True, interval=350)
        self._pause.timeout.connect(self._scan)
        self._worker.progressed.connect(self._show_progress)
        self.finished.connect(self._pause.stop)
        self.finished.connect(lambda: self._worker.close())
        self.headline.setText("Scanning…")
        self._scan()

    def accept(self) -> None:
        if (preview := self.preview) is not None:
            self._show_waiting("Saving")
            self._worker.run(lambda job: preview.save(), self._finish, failed=self._show_failure)

    def _finish(self, path: Path) -> None:
        super().accept()
        self.created.emit(path)

    def _ask_options(self) -> None:
        self.reject()
        self.options_wanted.emit()

    def _scan(self) -> None:
        thresholds = {name: view.threshold for name, view in self.views.items()}
        request = replace(self._request, finding=replace(self._request.finding, thresholds=thresholds))
        folder = reviews_folder().with_name("imports")
        self._show_waiting("Starting")
        self._worker.run(
            lambda job: job.in_child(preview_scan, request, folder),
            self._show_preview,
            topic="scan",
            failed=self._show_failure,
        )

    def _threshold_moved(self) -> None:
        self._worker.cancel_topic("scan")
        self._show_waiting("Waiting for the threshold")
        self._pause.start()

    def _show_waiting(self, stage: str) -> None:
        self.preview = None
        self.confirm.setEnabled(False)
        self._bar.show()
        self._show_progress(stage, None)

    def _show_progress(self, stage: str, fraction: float | None) -> None:
        self._stage.setText(stage)
        self._bar.setRange(0, 0 if fraction is None else 1000)
        self._bar.setValue(round((fraction or 0) * 1000))

    def _show_outcome(self, headline: str, tone: str, detail: str, lines: list[str]) -> None:
        self._bar.hide()
        self._stage.setText("")
        self.headline.setText(headline)
        set_look(self.headline, tone=tone)
        self.detail.setText(detail)
        self.account.setPlainText("\n".join(lines))

    def _show_failure(self, error: InputError) -> None:
        advice = "Nothing was changed. Columns, the layout and the fold can be chosen by hand."
        self._show_outcome("It cannot be scanned as it is", WRONG, advice, [str(error)])

    def _show_preview(self, preview: ScanPreview) -> None:
        self.preview, verdict = preview, preview.verdict
        detail = shown(" ".join([f"{preview.detail}.", *verdict.explanation]), 600)
        self._show_outcome(preview.headline, _TONES[verdict.status], detail, preview.lines)
        self.confirm.setEnabled(True)
        if not self.views:
            self.confirm.setFocus()
        for edge in preview.edges:
            if edge.finder not in self.views:
                self.views[edge.finder] = view = EdgeView(edge)
                view.moved.connect(self._threshold_moved)
                self._tabs.addTab(view, edge.finder.capitalize())
                self._tabs.show()
            self.views[edge.finder].show_edge(edge, preview.partitions)
