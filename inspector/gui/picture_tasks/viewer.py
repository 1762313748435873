"""The instance in view: its picture under overlays, a close-up, and its details."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QToolButton

from inspector.drawing.scene import Scene
from inspector.gui.actions import VIEW, Action, Actions, canvas_actions
from inspector.gui.canvas import Canvas
from inspector.gui.picture_tasks.details import InstanceDetails, ViewedInstance
from inspector.gui.session import Session
from inspector.gui.theme import font
from inspector.gui.widgets import panel, row
from inspector.gui.worker import Job, Worker
from inspector.picture_tasks.findings import Finding, UnusableError
from inspector.picture_tasks.records.annotations import scaled
from inspector.picture_tasks.records.pictures import viewable
from inspector.picture_tasks.review.scenes import (
    USUAL_OVERLAYS,
    Overlay,
    close_up,
    instance_scene,
    picture_scene,
)
from inspector.picture_tasks.review.state import DegreeChange, DegreeState

_LONGEST_SIDE = 2000  # a larger picture would be slow to decode in the window's thread
_MAX_MARKS = 200  # a model that repeats itself can give thousands
# Each overlay's key, icon, and the short name on its button.
_SWITCHES = {
    Overlay.QUERIED: ("Q", "circle-double", "Queried"),
    Overlay.COUNTED: ("E", "vector-line", "Witness"),
    Overlay.FINDINGS: ("W", "alert-box-outline", "Findings"),
    Overlay.MISREADING: ("M", "eye-remove-outline", "Misreading"),
    Overlay.CENTRES: ("C", "crosshairs", "Centres"),
    Overlay.BOXES: ("X", "vector-square", "Boxes"),
    Overlay.PREDICTED: ("S", "robot-outline", "Model"),
}
_SHOWN_WHEN_BLIND = {Overlay.CENTRES, Overlay.BOXES}
_NOTHING = Scene((0, 0, 1, 1))


class Viewer(QObject):
    def __init__(
        self, session: Session[DegreeState, DegreeChange], commands: Actions, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.viewed: ViewedInstance | None = None
        self.overlays, self.is_bare = {*USUAL_OVERLAYS, Overlay.PREDICTED}, False
        self.canvas = Canvas("The instance's picture", session.viewer)
        self.magnifier = Canvas("Close-up of the queried node, or of the chosen finding", session.viewer)
        # Finding a trace record takes a pass over its shard, which must not hold up the pictures.
        self.traces = Worker(self)
        self._session, self._picture, self._is_loaded = session, b"", False
        commands.add([*canvas_actions(self.canvas), *self._actions()])
        names = {overlay.name.lower(): name for overlay, (_, _, name) in _SWITCHES.items()} | {"bare": "None"}
        self.switches = panel(
            row(None, *(_switch(commands, *each) for each in names.items()), None, spacing=2)
        )
        self.details = InstanceDetails(commands, self.magnifier)
        self.details.tabs.currentChanged.connect(self._load_trace)
        self.details.findings.currentRowChanged.connect(self._show_finding)
        self.canvas.menu_requested.connect(commands.show_context_menu)

    def show(self, viewed: ViewedInstance | None, reload: bool = False) -> None:
        before, self.viewed = self.viewed, viewed
        if viewed == before and not reload:
            return
        is_same = bool(viewed and before and viewed.summary.index == before.summary.index) and not reload
        self._is_loaded &= is_same
        self.details.show_instance(viewed)
        self._load_trace()
        if self._is_loaded:
            self._show_finding()
            return
        folder, name = self._session.review.outcome.assets, viewed.summary.picture if viewed else None

        def load(job: Job) -> bytes:
            with suppress(UnusableError):  # its findings say why
                return viewable(folder, name, _LONGEST_SIDE) if name else b""
            return b""

        self._session.viewer.run(load, self._show_picture, topic="picture")

    def _show_picture(self, picture: bytes) -> None:
        self._picture, self._is_loaded = picture, True
        self._draw()
        self._magnify()

    def _draw(self, keep_view: bool = False) -> None:
        viewed = self.viewed
        if not self._is_loaded:
            return
        if viewed is None or viewed.instance is None:
            self.canvas.show_scene(picture_scene(self._picture))
            return
        overlays = (
            set() if self.is_bare else self.overlays & _SHOWN_WHEN_BLIND if viewed.hidden else self.overlays
        )
        predicted = None
        if viewed.mark and viewed.mark.is_predicted:  # an export may have shrunk the model's picture
            sides = zip(viewed.instance.graph.size, viewed.summary.size, strict=True)
            marks = (viewed.mark.annotation or ())[:_MAX_MARKS]
            predicted = scaled(marks, *(drawn / given for drawn, given in sides))
        chosen = self._chosen_finding()
        findings = [chosen] if chosen else viewed.summary.findings_to_mark
        scene = instance_scene(viewed.instance, self._picture, findings, overlays, predicted)
        self.canvas.show_scene(scene, keep_view)

    def _show_finding(self) -> None:
        self._draw(keep_view=True)
        self._magnify()

    def _chosen_finding(self) -> Finding | None:
        findings = self.viewed.summary.findings if self.viewed and not self.viewed.hidden else ()
        row = self.details.findings.currentRow()
        return findings[row] if 0 <= row < len(findings) else None

    def _magnify(self) -> None:
        viewed, chosen = self.viewed, self._chosen_finding()
        if viewed is None or viewed.instance is None or viewed.hidden:  # finding the node is part of the task
            self.magnifier.show_scene(_NOTHING)
        elif self._is_loaded:
            worst = viewed.summary.findings[0].place if viewed.summary.flagged else None
            place = chosen.place if chosen else viewed.instance.place or worst
            self.magnifier.show_scene(close_up(viewed.instance, self._picture, place))

    def _load_trace(self) -> None:
        self.traces.cancel_all()
        viewed, snapshot = self.viewed, self._session.state.snapshot
        if viewed and not viewed.hidden and self.details.tabs.currentWidget() is self.details.trace:
            index = viewed.summary.index
            self.details.show_trace("Reading…")
            self.traces.run(lambda job: snapshot.trace_text(index), self.details.show_trace, topic="trace")

    def _toggle(self, overlay: Overlay) -> None:
        self.overlays = self.overlays | {overlay} if self.is_bare else self.overlays ^ {overlay}
        self.is_bare = False
        self._draw(keep_view=True)

    def _toggle_bare(self) -> None:
        self.is_bare = not self.is_bare
        self._draw(keep_view=True)

    def _is_on(self, overlay: Overlay) -> bool:
        return self._is_offered(overlay) and overlay in self.overlays and not self.is_bare

    def _is_offered(self, overlay: Overlay) -> bool:
        viewed = self.viewed
        if viewed is None or (overlay is Overlay.PREDICTED and viewed.mark is None):
            return False
        return overlay in _SHOWN_WHEN_BLIND or not viewed.hidden

    def _actions(self) -> list[Action]:
        switch = partial(Action, checked=lambda: self.is_bare, starts_group=True)
        actions = [switch("bare", "No overlays", VIEW, self._toggle_bare, ["O"], "layers-off-outline")]
        for overlay, (key, icon, _) in _SWITCHES.items():
            run, is_on = partial(self._toggle, overlay), partial(self._is_on, overlay)
            can = partial(self._is_offered, overlay)
            actions.append(Action(overlay.name.lower(), overlay.value, VIEW, run, [key], icon, can, is_on))
        return actions


def _switch(commands: Actions, action: str, name: str) -> QToolButton:
    button = commands.icon_button(action)
    button.setText(name)
    button.setFont(font(11))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    return button
