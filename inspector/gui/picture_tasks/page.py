"""The page of picture tasks: a gallery, the instance in view, and the actions that judge it."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QStackedWidget

from inspector.base.pictures import NoPicture
from inspector.base.verdict import Status
from inspector.base.words import counted, sentence, shown
from inspector.drawing.palette import Ink
from inspector.drawing.scene import Camera
from inspector.gui import settings
from inspector.gui.actions import FILE, GO, REVIEW, VIEW, Action
from inspector.gui.dialogs import ask_files, ask_folder
from inspector.gui.page import Page
from inspector.gui.picture_tasks.details import ViewedInstance
from inspector.gui.picture_tasks.filters import Filters
from inspector.gui.picture_tasks.gallery import Gallery, Tile
from inspector.gui.picture_tasks.plots import ScoreSheet, Spread
from inspector.gui.picture_tasks.viewer import Viewer
from inspector.gui.session import EditCallbacks, Session
from inspector.gui.surface import scene_image
from inspector.gui.theme import theme
from inspector.gui.thumbnails import thumbnails
from inspector.gui.widgets import GOOD, WARN, WRONG, Line, Segments, card, label, panel, row, splitter
from inspector.picture_tasks.findings import TITLES, UnusableError
from inspector.picture_tasks.kind import STRATEGY_REASONS, decision_edit, judgement_reason, strategy_edit
from inspector.picture_tasks.questions import QUESTIONS
from inspector.picture_tasks.records.instance import answer_text
from inspector.picture_tasks.records.pictures import path_inside
from inspector.picture_tasks.records.summary import rejection_reason
from inspector.picture_tasks.review.balance import skew_warnings
from inspector.picture_tasks.review.blind import BlindAnswer, agreement, blind_answers, blind_subject
from inspector.picture_tasks.review.catalogue import Catalogue
from inspector.picture_tasks.review.scenes import SEVERITY_INKS, instance_scene
from inspector.picture_tasks.review.state import DegreeChange, DegreeState, Judgement
from inspector.picture_tasks.score import Scores, score_file
from inspector.review.events import REDO, UNDO

_PICTURE, _SPREAD, _SCORES = range(3)
_TONES = {Status.CLEAN: GOOD, Status.INCONCLUSIVE: WARN, Status.FINDINGS: WRONG}


class DegreePage(Page[DegreeState, DegreeChange]):
    def __init__(self, session: Session[DegreeState, DegreeChange]) -> None:
        super().__init__(session)
        self.is_blind = False
        self._answers: dict[tuple[str, int], BlindAnswer] = {}
        self._catalogue: Catalogue | None = None
        self._names = [f"Instance {each.index}" for each in session.state.instances]
        self._scores: Scores | None = None
        self._shown = session.review.outcome
        self._thumbnail = lru_cache(maxsize=200)(self._find_thumbnail)
        self.gallery, self.filters, self.listed = Gallery(self._tile), Filters(), Line(role="small")
        self.commands.add([*self._judgement_actions(), *self._view_actions()])
        self.viewer = Viewer(self.session, self.commands, self)
        self.views, self._stack = Segments("View", ["Picture", "Spread", "Scores"]), QStackedWidget()
        self.spread, self.sheet = Spread(), ScoreSheet(self.commands.button("predictions"))
        self.skew = label(role="small", tone=WARN, wrap=True)
        self._build()
        self.views.chosen.connect(self._show_view)
        self.filters.changed.connect(self._filter_anew)
        self.filters.search.returnPressed.connect(self.take_focus)
        self.gallery.selection_edited.connect(self._show_current)
        self.clear_errors_on(self.gallery.selection_edited)
        self.gallery.activated.connect(self._open_current)
        self.viewer.details.typed.returnPressed.connect(
            lambda: self._answer(self.viewer.details.typed.text())
        )
        self.gallery.customContextMenuRequested.connect(
            lambda point: self.commands.show_context_menu(self.gallery.viewport().mapToGlobal(point))
        )

    def refresh(self) -> None:
        review, before = self.session.review, self._shown
        self._shown = review.outcome
        self._answers = blind_answers(review.state, review.trail.events, review.attachments)
        self._show_verdict()
        if self._answers:
            differing = [index for (_, index), answer in self._answers.items() if not answer.agrees]
            members = np.isin([each.index for each in review.state.instances], differing)
            self.filters.add("finding", "blind", "A blind answer differs", members)
        if self._catalogue is None:
            self._make_catalogue()
        self._list()
        changed = np.flatnonzero(before.state.judgements != review.state.judgements)
        if len(changed) == 1 and review.trail.last and review.trail.last.action in (UNDO, REDO):
            self.gallery.go_to(int(changed[0]))
        if moved := before.assets != review.outcome.assets:
            thumbnails().forget()
            self._thumbnail.cache_clear()
        self._show_current(reload=moved)

    def take_focus(self) -> None:
        self.gallery.setFocus()

    def subject(self) -> str:
        return "" if self.gallery.current is None else self._names[self.gallery.current].lower()

    def show_new(self, items: Sequence[int]) -> None:
        members = np.zeros(len(self.session.state.instances), bool)
        members[list(items)] = True
        self.filters.add("finding", "new", "New since the earlier review", members)
        self.filters.choose("finding", "new")

    def is_long_job(self) -> bool:
        return len(self.session.state.instances) > 20

    def _show_verdict(self) -> None:
        state, verdict = self.session.state, self.session.review.verdict
        needs_work = state.warnings_open.any() or state.keeps_nothing
        tone = WARN if verdict.passes and needs_work else _TONES[verdict.status]
        counts = ", ".join(f"{state.count(each):,} {each}" for each in ("accepted", "rejected", "unreviewed"))
        detail = [f"{counts}.", *agreement(self._answers)[:1], *verdict.explanation]
        if state.keeps_nothing:
            detail.append("There is nothing left to export.")
        self.show_verdict(sentence(verdict.text).removesuffix("."), " ".join(detail), tone)

    def _build(self) -> None:
        commands = self.commands
        self.skew.hide()
        count = row((self.listed, 1), commands.icon_button("gallery"))
        left = card(self.filters, (self.gallery, 1), self.skew, count, margin=8, spacing=4)
        for view in self.viewer.canvas, self.spread, self.sheet:
            self._stack.addWidget(view)
        self._tools = panel(row(self.viewer.canvas.tools()))
        self._middle = card(
            row(self.views, None, self._tools), (self._stack, 1), self.viewer.switches, margin=8, spacing=4
        )
        self.viewer.details.setMinimumWidth(300)
        self.viewer.details.setMaximumWidth(480)
        body = splitter("degree", [(left, 372), (self._middle, 560), (self.viewer.details, 316)])
        self.lay_out(body, [commands.button("blind"), commands.button("reject-flagged")])

    def _make_catalogue(self) -> None:
        instances = self.session.state.instances
        self.session.viewer.run(
            lambda job: Catalogue.of(instances, job.check), self._take_catalogue, topic="catalogue"
        )

    def _take_catalogue(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.filters.offer(catalogue)
        self._filter_anew()

    def _filter_anew(self) -> None:
        self._list()
        self.gallery.go_to_row(0)
        self._show_current()

    def _list(self) -> None:
        if self._catalogue is None:
            return
        state = self.session.state
        positions = self._catalogue.listed(self.filters.chosen(state))
        if not np.array_equal(positions, self.gallery.positions):
            self.gallery.show_positions(positions, [self._names[at] for at in positions.tolist()])
        self.gallery.redraw()
        kept = ~state.having("rejected")
        skews = skew_warnings(self._catalogue, kept)
        self.spread.show_counts(self._catalogue, kept, skews)
        self.skew.setText(f"{skews[0]} The Spread view has the rest." if skews[1:] else "".join(skews))
        self.skew.setVisible(bool(skews))

    def _show_current(self, reload: bool = False) -> None:
        review, position, selected = self.session.review, self.gallery.current, len(self.gallery.selected)
        state = review.state
        listed = f"{len(self.gallery.positions):,} of {len(state.instances):,}, worst first"
        self.listed.setText(f"{listed}; {selected:,} selected" if selected > 1 else listed)
        if position is None:
            self.viewer.show(None)
            self.viewer.details.show_judgement(None, "")
        else:
            summary, judgement = state.instances[position], state.judgement(position)
            mark = self._scores.marks[position] if self._scores else None
            instance = state.snapshot.instance(summary.index)
            prompts, hidden = state.snapshot.prompts(summary.index), self._is_hidden(position)
            self.viewer.show(
                ViewedInstance(summary, instance, prompts, hidden, self._own_answer(position), mark), reload
            )
            reason = "" if hidden or judgement == "unreviewed" else judgement_reason(review, summary.index)
            self.viewer.details.show_judgement(judgement, reason)
        self.commands.refresh()

    def _is_hidden(self, position: int) -> bool:
        has_answer = self.session.state.instances[position].answer is not None
        return self.is_blind and has_answer and self._own_answer(position) is None

    def _own_answer(self, position: int) -> BlindAnswer | None:
        return self._answers.get((settings.text("reviewer"), self.session.state.instances[position].index))

    def _tile(self, position: int) -> Tile:
        state = self.session.state
        summary = state.instances[position]
        question = QUESTIONS[summary.query].title if summary.query else ""
        remark, ink = "No finding", Ink.MUTED
        if self._is_hidden(position):
            remark = "Not answered yet"
        else:
            question += "" if summary.answer is None else f": {answer_text(summary.answer)}"
            if summary.findings:
                worst = summary.findings[0]
                remark, ink = TITLES.get(worst.code, worst.code), SEVERITY_INKS[worst.severity]
        picture = self._thumbnail(position, theme().palette.is_dark)
        title, judgement = str(summary.index), state.judgement(position)
        return Tile(picture, title, question=question, remark=remark, ink=ink, judgement=judgement)

    def _find_thumbnail(self, position: int, is_dark: bool) -> Path | QImage | NoPicture:
        """`is_dark` only keys the cache: an instance with no picture is drawn in the theme's colours."""
        outcome = self.session.review.outcome
        summary = outcome.state.instances[position]
        if summary.picture:
            try:
                return path_inside(outcome.assets, summary.picture)
            except UnusableError:
                return NoPicture.MISSING
        if instance := outcome.state.snapshot.instance(summary.index):
            scene = instance_scene(instance, None, overlays=())
            return scene_image(scene, Camera.fitting(scene, 400, 296, 0), 1)
        return NoPicture.MISSING

    def _step(self, forward: bool = True) -> None:
        self.gallery.step(forward)
        self._show_current()

    def _select(self, positions: list[int]) -> None:
        self.gallery.select(positions)
        self._show_current()

    def _decide(self, judgement: Judgement) -> None:
        positions = self.gallery.selected.tolist()
        then = EditCallbacks(queued=self._step, refused=lambda: self._select(positions))

        def decide(reason: str = "") -> None:
            self.session.edit(lambda state: decision_edit(state, positions, judgement, reason), then)

        if judgement == "rejected":
            count = len(positions)
            what = self._names[positions[0]].lower() if count == 1 else counted(count, "instance")
            # A hidden finding would give the answer away.
            instances = [self.session.state.instances[at] for at in positions]
            found = "" if any(map(self._is_hidden, positions)) else rejection_reason(instances)
            self.session.ask_reason(f"Reject {what}", "Reject", decide, found)
        else:
            decide()

    def _reject_by(self, strategy: str) -> None:
        def reject(reason: str) -> None:
            self.session.edit(lambda state: strategy_edit(state, strategy, reason))

        what = "errors" if strategy == "reject-errors" else "errors or unreviewed warnings"
        count = counted(len(self.session.state.rejected_by(strategy)), "instance")
        self.session.ask_reason(f"Reject {count} with {what}", "Reject", reject, STRATEGY_REASONS[strategy])

    def _open_current(self) -> None:
        self._show_view(_PICTURE)
        if self.viewer.details.typed.isVisible():
            self.viewer.details.typed.setFocus()

    def _press_digit(self, digit: int) -> None:
        if self.viewer.viewed is not None and self.viewer.viewed.takes_one_digit:
            self._answer(str(digit))
        else:
            self.viewer.details.typed.setFocus()
            self.viewer.details.typed.insert(str(digit))

    def _answer(self, text: str) -> None:
        """The truth is shown only once the answer is in the trail."""
        if self.gallery.current is not None and text.strip():
            self.take_focus()
            self.session.note(text, blind_subject(self.session.state.instances[self.gallery.current].index))

    def _toggle_blind(self) -> None:
        self.is_blind = not self.is_blind
        # Filtering by answer would tell the answer.
        self.filters.choose("degree", None)
        self.filters.choices["degree"].setEnabled(not self.is_blind)
        self.gallery.redraw()
        self._show_current()

    def _show_view(self, view: int) -> None:
        self.views.current = view
        self._stack.setCurrentIndex(view)
        self._tools.setVisible(view == _PICTURE)
        self.viewer.switches.setVisible(view == _PICTURE)
        self._middle.show()
        self.commands.refresh()

    def _open_predictions(self, paths: Sequence[Path]) -> None:
        audit = self.session.state.snapshot.audit

        def show(scores: Scores) -> None:
            self._scores = scores
            self.sheet.show_scores(shown(paths[0].name), scores)
            wrong = np.array([mark is not None and not mark.correct for mark in scores.marks], bool)
            self.filters.add("finding", "model-wrong", "The model is wrong", wrong)
            self._show_view(_SCORES)
            self.refresh()

        self.session.consult(
            lambda job: job.call(score_file, audit, paths[0], long=self.is_long_job()),
            show,
            title="Scoring the predictions",
            topic="scores",
        )

    def _judgement_actions(self) -> list[Action]:
        def has_current() -> bool:
            return self.gallery.current is not None

        def is_asking() -> bool:
            return self.viewer.viewed is not None and self.viewer.viewed.hidden

        def deciding(name: str, text: str, judgement: Judgement, key: str, icon: str) -> Action:
            run = partial(self._decide, judgement)
            return Action(name, text, REVIEW, run, [key], icon, has_current, in_context_menu=True)

        def rejecting(name: str, text: str, strategy: str, key: str) -> Action:
            def has_work() -> bool:
                return bool(self.session.state.rejected_by(strategy))

            return Action(name, text, REVIEW, partial(self._reject_by, strategy), [key], "auto-fix", has_work)

        blind = partial(Action, checked=lambda: self.is_blind, starts_group=True)
        guessing = partial(Action, enabled=is_asking)
        return [
            deciding("accept", "Accept", "accepted", "A", "check"),
            deciding("reject", "Reject…", "rejected", "R", "close"),
            deciding("reopen", "Mark as unreviewed", "unreviewed", "Backspace", "restore"),
            rejecting("reject-errors", "Reject all errors…", "reject-errors", "Ctrl+Shift+R"),
            rejecting("reject-flagged", "Reject flagged…", "reject-warnings", "Ctrl+R"),
            blind("blind", "Blind mode", REVIEW, self._toggle_blind, ["B"], "eye-off-outline"),
            *(
                guessing(f"guess-{n}", f"Answer {n}", REVIEW, partial(self._press_digit, n), [str(n)])
                for n in range(10)
            ),
        ]

    def _view_actions(self) -> list[Action]:
        open_predictions = partial(ask_files, self, "Open predictions", self._open_predictions)
        locate = partial(ask_folder, self, "The data set's folder", self.session.locate)
        find = self.filters.search.setFocus

        def is_wide() -> bool:
            return self._middle.isHidden()

        def widen() -> None:
            self._middle.setVisible(is_wide())

        def viewing(view: int, text: str) -> Action:
            return Action(f"view-{view}", text, GO, partial(self._show_view, view), [f"Ctrl+{view + 1}"])

        return [
            Action("predictions", "Open predictions…", FILE, open_predictions, ["Ctrl+P"], "robot-outline"),
            Action("locate", "Locate the pictures…", FILE, locate, icon="folder-image"),
            Action("next", "Next instance", GO, self._step, ["J"], "arrow-right"),
            Action("previous", "Previous instance", GO, partial(self._step, False), ["K"], "arrow-left"),
            Action("search", "Find an instance", GO, find, ["Ctrl+F", "/"], "magnify"),
            Action("leave", "Back to the gallery", GO, self.take_focus, ["Esc"]),
            *(viewing(*view) for view in enumerate(("Picture", "Spread", "Scores"))),
            Action("gallery", "Wide gallery", VIEW, widen, ["G"], "view-grid-outline", checked=is_wide),
        ]


PAGE = DegreePage
