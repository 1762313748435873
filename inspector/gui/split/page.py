"""The page of a split: the verdict above the gallery, or above the graph with its list and details."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtWidgets import QStackedWidget

from inspector.base.words import counted, shown
from inspector.data.names import UNSPLIT
from inspector.drawing.palette import Ink
from inspector.gui.actions import canvas_actions
from inspector.gui.check_step import CheckStep
from inspector.gui.page import Page
from inspector.gui.session import Session
from inspector.gui.split.components import ComponentList
from inspector.gui.split.details import WHY, ComponentDetails
from inspector.gui.split.drawing_pane import DRAWING, DrawingPane
from inspector.gui.split.edit_actions import EditActions
from inspector.gui.split.focus import Focus, Picked
from inspector.gui.split.gallery.pane import NEAR_MISSES, Gallery
from inspector.gui.split.menus import go_actions, judging_actions, repair_actions
from inspector.gui.split.preview import PreviewBar
from inspector.gui.split.tiles import Tiles
from inspector.gui.split.why.panel import WhyPanel
from inspector.gui.theme import icon
from inspector.gui.widgets import GOOD, WARN, WRONG, Line, Segments, column, panel, row, set_look, splitter
from inspector.split.case_files import files_are_in
from inspector.split.component_list import Show
from inspector.split.duplicates import label_conflicts
from inspector.split.edits.change import SplitChange
from inspector.split.judging.viewing import CaseReader, has_contents
from inspector.split.scenes.overview import draw_overview
from inspector.split.state import SplitState
from inspector.split.summary import SplitSummary, summarise, whole_sizes

GALLERY, GRAPH = range(2)
_BEFORE_THE_FIRST = -1
_LONG_EVENT = 500_000  # bytes; reading more would stall the window


class SplitPage(Page[SplitState, SplitChange]):
    def __init__(self, session: Session[SplitState, SplitChange]) -> None:
        super().__init__(session)
        split = session.state.split
        self.case: int | None = None
        self.focus: Focus | None = None
        self.picked = Picked()
        self._pointed: Sequence[int] = ()
        self._last_link: int | None = None  # after the next drawing, pick the crossing link after this one
        self._state: SplitState | None = None  # the state that is shown
        self._was_previewing = False  # applying a plan changes the headline, but not the state
        self._is_paused = False
        self._reader: CaseReader | None = None
        self._trail = session.review.trail
        self._original_sizes = tuple(whole_sizes(split, split.partition).tolist())

        self.bar, self.why = PreviewBar(session), WhyPanel(session)
        self._switches = [Segments("View", ["Gallery", "Graph"]) for _ in (GALLERY, GRAPH)]
        self.views, button = QStackedWidget(), self.commands.button
        self.gallery = Gallery(session, self._switches[GALLERY])
        self.components = ComponentList(session.viewer, self._switches[GRAPH])
        self.commands.add(self.gallery.commands(lambda: not self.shows_graph))
        self.commands.add(
            [*EditActions(self).actions(), *judging_actions(self), *repair_actions(self), *go_actions(self)]
        )
        self.stage = DrawingPane(split, session.viewer, self.commands.icon_button("overview"))
        self._lost = Line()
        self.lost_bar = panel(row((self._lost, 1), button("locate", "quiet", "Locate…")), "notice")
        self.lost_bar.setContentsMargins(10, 0, 2, 0)
        set_look(self.lost_bar, tone=WARN)
        self.lost_bar.hide()
        self.details, self.tiles = ComponentDetails(split, self.commands, self.why), Tiles(split.partitions)
        self.commands.add(canvas_actions(self.stage.canvas))
        self.bar.lay_out(self.commands)
        self._repair = button("repair", text="Repair…")
        parts = splitter("split", [(self.components, 290), (self.stage, 608), (self.details, 350)])
        self.gallery.lay_out(self.commands)
        for view in (self.gallery, parts):
            self.views.addWidget(view)
        self._choose_view(GALLERY if has_contents(split) else GRAPH)
        self.lay_out(panel(column(self.bar, self.lost_bar, (self.views, 1))), [self.tiles, self._repair])
        self.show_verdict("Counting…", "", "")
        self._connect()

    @property
    def is_previewing(self) -> bool:
        return self.bar.preview is not None

    @property
    def shows_graph(self) -> bool:
        return self.views.currentIndex() == GRAPH

    @property
    def shows_near_misses(self) -> bool:
        return not self.shows_graph and self.gallery.lists.current == NEAR_MISSES

    @property
    def current_case(self) -> int | None:
        """A case of the component that is shown, or that of the gallery's row if just one is selected."""
        if self.shows_graph:
            return self.case
        return self.gallery.view.case if len(self.gallery.view.selected) == 1 else None

    @property
    def reason(self) -> str:
        return self.details.reason.text()

    def pause(self, until: SignalInstance) -> None:
        """While a dialog covers the page, drawing it after each edit would only slow that dialog."""
        self._is_paused = True
        until.connect(self._resume)

    def _resume(self) -> None:
        self._is_paused = False
        self.refresh()

    def refresh(self) -> None:
        if self._is_paused:
            return
        if self.bar.preview is not None and self.bar.preview.before is not self.session.state:
            self.bar.discard()
        state = self.session.state if self.bar.preview is None else self.bar.preview.after
        base, viewer = self.session.review.outcome.assets, self.session.viewer
        if self._reader is None or base != self._reader.assets:
            self._reader = CaseReader(self.session.review.outcome)
            lost = self._show_lost
            viewer.run(lambda job: None if files_are_in(state.split, base) else base, lost, topic="files")
        elif state is self._state and self._was_previewing == self.is_previewing:
            return
        last = self.session.review.trail.last
        if (
            self.shows_graph
            and self._state
            and last is not None
            and self.session.review.trail is not self._trail
        ):
            self._revisit(self._case_of_edit(last.target))
        self._state, self._trail = state, self.session.review.trail
        self._was_previewing = self.is_previewing
        viewer.run(lambda job: summarise(state), self._show_summary, topic="summary")
        self._show_in_view()

    def take_focus(self) -> None:
        (self.components.table if self.shows_graph else self.gallery.view).setFocus()

    def show_view(self, view: int) -> None:
        """The graph points at the gallery's current row. It selects nothing, since X would exclude that."""
        if view != self.views.currentIndex():
            self._choose_view(view)
            self.focus = None
            self._show_in_view()
            pair = self.gallery.pair if view == GRAPH else []
            self.go_to(pair[0] if pair else None, pointed=pair)
            self.take_focus()

    def show_graph(self) -> None:
        self.show_view(GRAPH)

    def switch_view(self) -> None:
        self.show_view(GALLERY if self.shows_graph else GRAPH)

    def step(self, by: int) -> None:
        (self.components if self.shows_graph else self.gallery.view).step(by)

    def start_search(self) -> None:
        (self.components if self.shows_graph else self.gallery).start_search()

    def _choose_view(self, view: int) -> None:
        self.views.setCurrentIndex(view)
        self.history.progress.clear()
        for switch in self._switches:
            switch.current = view

    def _show_in_view(self) -> None:
        """The view that is hidden catches up when it is shown."""
        if (state := self._state) is None:
            return
        if self.shows_graph:
            self._draw_focus()
            self.components.show_state(state)
            self.stage.show_state(state)
        else:
            self.gallery.show_state(state, self.is_previewing)

    def _show_lost(self, base: Path | None) -> None:
        self._lost.setText(f"The cases' files are not in {base}")
        self.lost_bar.setVisible(base is not None)

    @property
    def starts_at_check(self) -> bool:
        review = self.session.review
        return review.state.split.partitions == (UNSPLIT,) and review.kind.has_dataset(review.outcome)

    def finish(self) -> None:
        """A plan on show looks done, and would not be written."""
        if self.is_previewing:
            self.session.notice.say(
                "This plan is only a preview. Apply or discard it, and then finish.", WARN
            )
            self.bar.changed.connect(self.session.notice.hide, Qt.ConnectionType.SingleShotConnection)
        else:
            super().finish()

    def check_step(self) -> CheckStep:
        from inspector.gui.split.check.page import CheckPage  # it loads every layout and finder

        return CheckPage.of_review(self)

    def subject(self) -> str:
        case = self.picked.cases[0] if len(self.picked.cases) == 1 else self.current_case
        return "" if case is None else self.session.state.split.id(case)

    def show_new(self, items: Sequence[int]) -> None:
        if len(items):
            self.show_graph()
            self.components.narrow(np.array(items), "Only what is new", Show.MIXED)
        self.go_to(None)

    def go_on(self) -> None:
        if self.shows_graph:
            self.go_to(self.components.case_at(1))
        else:
            self.gallery.view.step(1)

    def return_to(self, case: int | None) -> None:
        (self.go_to if self.shows_graph else self.gallery.view.return_to)(case)

    def go_to_next_link(self, after: int) -> None:
        """Pick this component's next crossing link. If it has none left, go to the next component."""
        self._last_link = after
        self._draw_focus()

    def go_to(self, case: int | None, picked: Picked | None = None, pointed: Sequence[int] = ()) -> None:
        self._choose(case, picked, pointed)
        self._draw_overview()

    def _choose(self, case: int | None, picked: Picked | None = None, pointed: Sequence[int] = ()) -> None:
        self.case, self.picked, self._pointed = case, picked or Picked(), pointed
        self._last_link = None
        self.components.arrive_at(case)
        if self.stage.views.current != DRAWING:
            self.stage.show_view(DRAWING)
        self._draw_focus(pointed or self.picked.cases[:1].tolist())
        self.commands.refresh()

    def _connect(self) -> None:
        for switch in self._switches:
            switch.chosen.connect(self.show_view)
        self.gallery.selection_changed.connect(self.commands.refresh)
        self.components.chosen.connect(self.go_to)
        self.components.sought.connect(lambda case: self.go_to(case, Picked(np.array([case]))))
        self.components.listed.connect(self._listed)
        self.stage.chosen.connect(self.go_to)
        self.stage.picked.connect(self._pick)
        self.stage.centred.connect(self._draw_focus)
        self.stage.canvas.menu_requested.connect(self.commands.show_context_menu)
        self.details.picked.connect(self._pick)
        self.details.reason.returnPressed.connect(self.take_focus)
        self.clear_errors_on(
            self.components.chosen, self.stage.chosen, self.stage.picked, self.details.picked
        )
        self.why.pointed.connect(self._point)
        self.bar.changed.connect(self._preview_changed)
        self.bar.stepped.connect(self._browse_preview)

    def _show_summary(self, summary: SplitSummary) -> None:
        state = self.session.state
        cases = counted(sum(summary.sizes), summary.share.noun)
        facts = [shown(self.session.review.name, 50), cases + summary.decisions]
        doubts = [*summary.assessment.hole_texts, *state.split.metadata.warnings]
        headline, tone = summary.headline, WRONG if summary.mixed else WARN if doubts else GOOD
        if self.is_previewing:
            headline, tone = f"After the plan: {headline[0].lower()}{headline[1:]}", ""
        self.show_verdict(headline, "  ·  ".join(facts), tone)
        # It leads the line, whose end may be cut.
        caveat = "" if summary.mixed else "A pass is no proof of independence. "
        self.show_basis(caveat + summary.assessment.basis, doubts)
        self.show_questions(len(summary.assessment.holes))
        is_next = bool(summary.mixed)
        if (self._repair.property("role") == "primary") != is_next:
            set_look(self._repair, role="primary" if is_next else "")
            self._repair.setIcon(icon("auto-fix", Ink.ON_PRIMARY if is_next else Ink.MUTED))
        self.tiles.show_sizes(self._original_sizes, summary.sizes, summary.affected)
        self.details.show_summary(self._original_sizes, summary)

    def _listed(self) -> None:
        if (made := self.components.listing) is not None and not self.is_previewing:
            self.history.progress.setText(f"{made.fixed:,} fixed, {made.mixed:,} to go" if made.fixed else "")
        self._draw_overview()

    def _draw_overview(self) -> None:
        if not self.shows_graph or self.case is not None or (made := self.components.listing) is None:
            return
        self.focus = None
        self.details.show_focus(None)
        self.why.show_for(made.state, self.picked.cases, None)
        noun = "mixed component" if made.query.show is Show.MIXED else "component"
        self.session.viewer.run(
            lambda job: draw_overview(made.state, made.rows, noun, check=job.check),
            self.stage.show_overview,
            topic="drawing",
        )
        self.session.viewer.run(
            lambda job: label_conflicts(made.state), self.details.show_conflicts, topic="conflicts"
        )

    def _draw_focus(self, around: Sequence[int] = ()) -> None:
        state, case, reader, last = self._state, self.case, self._reader, self.focus
        if state is not None and case is not None and reader is not None:
            self.session.viewer.run(
                lambda job: Focus.of(state, case, around, reader, last), self._show_focus, topic="drawing"
            )

    def _show_focus(self, focus: Focus) -> None:
        if self.focus is not None and self.focus.graph is not focus.graph:
            is_there = np.isin(self.picked.cases, focus.graph.cases, kind="table")
            self.picked = Picked(self.picked.cases[is_there])
        if self.case != focus.case:
            self.components.mark(focus.case)
        self.focus, self.case = focus, focus.case
        self.stage.show_focus(focus)
        self.details.show_focus(focus)
        self._show_picked()
        if self._last_link is not None:
            self._pick_next_link(focus, self._last_link)

    def _pick_next_link(self, focus: Focus, after: int) -> None:
        self._last_link, crossing = None, np.flatnonzero(focus.standing.crossing)
        if len(crossing):
            following = np.searchsorted(crossing, after, "right") % len(crossing)
            self._pick(Picked(edges=crossing[following : following + 1]))
        elif focus.state.valid:
            self.go_to(None)
        elif after != _BEFORE_THE_FIRST:
            self.go_to(self.components.case_at(1))
            self._last_link = None if self.case is None else _BEFORE_THE_FIRST

    def _pick(self, picked: Picked) -> None:
        if (focus := self.focus) is None or focus.case != self.case:
            return
        self.picked, self._pointed = picked, ()
        self._show_picked()
        if len(picked.cases) + len(picked.edges) == 1:
            self._bring_into_view(picked.cases.tolist() or focus.ends(picked.edges[0]))

    def _point(self, cases: Sequence[int]) -> None:
        if self.focus is not None and (not cases or self.focus.graph.still_holds(self.focus.state, cases[0])):
            self._pointed = cases
            self.stage.show_picked(self.picked, cases, self.session.review.outcome)
            self._bring_into_view(cases)
        elif cases:
            self.details.keep_tab(WHY)
            self.go_to(cases[0], pointed=cases)

    def _bring_into_view(self, cases: Sequence[int]) -> None:
        if self.focus is not None and not np.isin(cases[:100], self.focus.excerpt.cases).all():
            self._draw_focus(cases)

    def _show_picked(self) -> None:
        if self.focus is not None:
            self.stage.show_picked(self.picked, self._pointed, self.session.review.outcome)
            self.details.show_picked(self.picked)
            self.why.show_for(self.focus.state, self.picked.cases, self.focus.case)
        self.commands.refresh()

    def _case_of_edit(self, seq: int | None) -> int | None:
        """One of the cases that the event changed. None if its edit is large or spans components."""
        review = self.session.review
        if seq is None or len(review.trail.events[seq].line) > _LONG_EVENT:
            return None
        cases = review.state.split.cases_of(
            [name for ids in review.change_of(seq).id_lists() for name in ids]
        )
        roots = review.state.index.lead[cases]
        return int(cases[0]) if len(cases) and (len(cases) == 2 or (roots == roots[0]).all()) else None

    def _revisit(self, case: int | None) -> None:
        """Undo and redo show what they have changed."""
        if case is not None and not (self.focus and self.focus.graph.still_holds(self.session.state, case)):
            self.case = int(self.session.state.components.lead[case])
            self.picked, self._pointed = Picked(), ()
            self.components.return_to(self.case)

    def _preview_changed(self) -> None:
        preview = self.bar.preview
        self.case, self.picked = None, Picked()
        self.components.mark(None)
        self.components.narrow(*((None,) if preview is None else (preview.changed, "", Show.ORIGINAL)))
        self.refresh()
        self.commands.refresh()
        if preview is not None:
            self.bar.apply_button.setFocus()
        elif self.session.state.valid:
            self.finish_button.setFocus()
        else:
            self.take_focus()

    def _browse_preview(self, by: int) -> None:
        self.take_focus()
        self.step(by)

    def go_back(self) -> None:
        if self.bar.apply_button.hasFocus():
            self.bar.discard()
        elif not self.shows_graph:
            if not self.gallery.go_back():
                self.bar.discard()
        elif self.picked or self._pointed:
            self._pick(Picked())
        elif self.case is None and self.stage.views.current == DRAWING:
            self.bar.discard()
        else:
            self.go_to(None)
        self.take_focus()


PAGE = SplitPage
