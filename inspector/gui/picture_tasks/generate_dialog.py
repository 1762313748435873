"""Choosing a data set of degree tasks, with a preview of its instances, and making it."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from inspector.base.errors import InputError
from inspector.base.output import check_free_folder, staged_folder
from inspector.base.words import quoted
from inspector.gui import settings
from inspector.gui.bars import Busy
from inspector.gui.destinations import free_path, typed_path
from inspector.gui.dialogs import Dialog, ask_folder
from inspector.gui.widgets import WRONG, Line, button, column, field, icon_button, label, panel, row
from inspector.gui.worker import Job, Worker
from inspector.picture_tasks.contract import (
    DEGREES,
    LABEL_FORMATS,
    LAYOUTS,
    NODE_COUNTS,
    QUERIES,
    QUERY_OF_MODE,
)
from inspector.picture_tasks.generate.plan import MAX_INSTANCES, GenerateRequest

_PREVIEW_WIDTH, _PREVIEW_HEIGHT = 594, 440
_LARGEST_SEED = 2**31 - 1  # the most that a spin box can hold
_FOLDER_SETTING = "generate_folder"


class GenerateDialog(Dialog):
    created = Signal(object)  # the Path of the finished data set

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Generate degree tasks", "Generate")
        self._worker, self._previews = Worker(self), Worker(self)
        self._index, self._is_running = 0, False
        self.count, self.seed = _number(1, MAX_INSTANCES, 200), _number(0, _LARGEST_SEED, 1)
        self.query = _choice({query.title.capitalize(): query.id for query in QUERIES.values()})
        self.layouts = _choice({name.replace("_", " ").capitalize(): name for name in LAYOUTS})
        self.labels = _choice({name.capitalize(): name for name in LABEL_FORMATS})
        self.degree = _choice({str(degree): degree for degree in DEGREES})
        self.nodes = _choice({str(nodes): nodes for nodes in NODE_COUNTS})
        self.picture, self.caption, self.place = label(), Line(role="strong"), label(role="muted")
        self.previous = icon_button("chevron-left", "Previous instance", lambda: self._preview(-1))
        self.next = icon_button("chevron-right", "Next instance", lambda: self._preview(1))
        self.folder, self.problem = field("Folder"), Line()
        self.problem.setProperty("tone", WRONG)
        self.busy = Busy(self._worker)
        self._form = self._build_form()
        self.set_body(self._form, footer=(row((self.problem, 1), (self.busy, 1)), 1))

        for number in (self.count, self.seed):
            number.valueChanged.connect(lambda: self._preview())
        for choice in (self.query, self.layouts, self.labels, self.degree, self.nodes):
            choice.currentIndexChanged.connect(lambda: self._preview())
        self.folder.textChanged.connect(self._check_folder)
        for worker in (self._worker, self._previews):
            worker.failed.connect(lambda error: self.problem.setText(error.message))
            self.finished.connect(lambda _, worker=worker: worker.close())
        self._worker.busy_changed.connect(lambda title: self._set_running(bool(title)))
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self._propose(Path(settings.text(_FOLDER_SETTING, documents)))
        self._preview()
        self.count.setFocus()
        self.count.selectAll()

    @property
    def request(self) -> GenerateRequest:
        choices = self.query, self.layouts, self.labels, self.degree, self.nodes
        return GenerateRequest(
            self.count.value(), self.seed.value(), *(choice.currentData() for choice in choices)
        )

    @property
    def target(self) -> Path:
        return typed_path(self.folder)

    def accept(self) -> None:
        """Start the run. The dialog closes once the folder is there."""
        request, folder = self.request, self.target
        settings.remember(_FOLDER_SETTING, str(folder.parent))
        self._worker.run(
            lambda job: _generate(job, request, folder), lambda _: self._finish(folder), title="Generating"
        )

    @property
    def is_writing(self) -> bool:
        return self._is_running

    def reject(self) -> None:
        """During a run, Cancel stops it and keeps the choices."""
        if self._is_running:
            self._worker.cancel_all()
        else:
            super().reject()

    def _finish(self, folder: Path) -> None:
        super().accept()
        self.created.emit(folder)

    def _build_form(self) -> QWidget:
        options = QFormLayout()
        options.setSpacing(8)
        for name, widget in {
            "Instances": self.count,
            "Seed": self.seed,
            "Query": self.query,
            "Layout": self.layouts,
            "Labels": self.labels,
            "Answer": self.degree,
            "Nodes": self.nodes,
        }.items():
            widget.setAccessibleName(name)
            widget.setMinimumWidth(190)
            options.addRow(name, widget)
        note = (
            "Every instance passes all checks. A seed always gives the same graphs: give a test set its own."
        )
        self.picture.setFixedSize(_PREVIEW_WIDTH, _PREVIEW_HEIGHT)
        self.picture.setAccessibleName("Preview")
        preview = column(self.picture, row((self.caption, 1), self.place, self.previous, self.next))
        browse = button("Browse…", lambda: ask_folder(self, "Generate into", self._propose))
        return panel(
            column(
                row((column(options, label(note, "small", wrap=True), None), 1), preview, spacing=18),
                row(label("New folder"), (self.folder, 1), browse),
            )
        )

    def _preview(self, step: int = 0) -> None:
        request = self.request
        index = self._index = (min(self._index, request.count - 1) + step) % request.count
        self.place.setText(f"{index + 1:,} of {request.count:,}")
        scale = self.devicePixelRatioF()
        self._previews.run(lambda job: _draw(request, index, scale), self._show_preview, topic="preview")

    def _show_preview(self, preview: tuple[QImage, str]) -> None:
        picture, caption = preview
        self.picture.setPixmap(QPixmap.fromImage(picture))
        self.caption.setText(caption)

    def _propose(self, parent: Path) -> None:
        self.folder.setText(str(free_path(parent, "degree-tasks")))

    def _check_folder(self) -> None:
        problem = "" if self.folder.text().strip() else "Name a folder."
        try:
            check_free_folder(self.target)
        except InputError as error:
            problem = problem or str(error.faults[0])
        self.problem.setText(problem)
        self.confirm.setEnabled(not problem)

    def _set_running(self, running: bool) -> None:
        self._is_running = running
        self._form.setEnabled(not running)
        self.confirm.setEnabled(not running)
        self.problem.setText("")
        self.problem.setVisible(not running)
        self.cancel.setVisible(not running)  # the bar has its own
        (self.busy.cancel if running else self.confirm).setFocus()


def _number(least: int, most: int, start: int) -> QSpinBox:
    box = QSpinBox()
    box.setRange(least, most)
    box.setValue(start)
    box.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
    return box


def _choice(values: Mapping[str, object]) -> QComboBox:
    box = QComboBox()
    for text, value in {"All": None, **values}.items():
        box.addItem(text, value)
    return box


# The generator is imported in the worker's thread, so that opening the dialog does not wait for it.
def _draw(request: GenerateRequest, index: int, scale: float) -> tuple[QImage, str]:
    from inspector.picture_tasks.generate.make import make_instance

    made = make_instance(request, index)
    width, smooth = round(_PREVIEW_WIDTH * scale), Qt.TransformationMode.SmoothTransformation
    picture, graph = QImage.fromData(made.png).scaledToWidth(width, smooth), made.graph
    picture.setDevicePixelRatio(scale)
    node = quoted(graph.nodes[graph.queried].label)
    return picture, f"The {QUERY_OF_MODE[graph.mode].title} of node {node} is {graph.answer}."


def _generate(job: Job, request: GenerateRequest, folder: Path) -> None:
    from inspector.picture_tasks.generate.make import fill_dataset

    # The folder is staged in this process, because Cancel kills the child before it could clean up.
    with staged_folder(folder) as staging:
        job.in_child(fill_dataset, request, staging, None)
        job.check()
