"""The page's actions for repairing, judging and navigating. The edits are in edit_actions.py."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from inspector.gui.actions import FILE, GO, REVIEW, VIEW, Action
from inspector.gui.dialogs import ask_folder
from inspector.gui.spelling import COMMANDS
from inspector.gui.split.details import CASES, LINKS, WHY
from inspector.gui.split.drawing_pane import LABELS, LEAKS
from inspector.gui.split.judging.dialog import QueueDialog
from inspector.gui.split.repair.dialog import RepairDialog
from inspector.gui.split.score_dialog import ScoreDialog
from inspector.gui.split.why.threshold_dialog import ThresholdDialog
from inspector.split.duplicates import has_duplicates
from inspector.split.explain.threshold import has_scores
from inspector.split.judging.queue import PairScope

if TYPE_CHECKING:
    from inspector.gui.split.page import SplitPage


def repair_actions(page: "SplitPage") -> list[Action]:
    session, bar = page.session, page.bar
    is_scored = has_scores(session.state.split)
    has_dataset = session.review.kind.has_dataset(session.review.outcome)
    can_redraw = has_dataset and not session.state.split.metadata.against
    redraw = partial(page.check_wanted.emit, lambda check: check.want_new_split())

    def compare() -> None:
        bar.discard()
        dialog = RepairDialog(session, can_redraw)
        dialog.chosen.connect(bar.show_plan)
        dialog.redraw_wanted.connect(redraw)
        dialog.open()

    def try_threshold() -> None:
        ThresholdDialog(session).open()

    plan = bar.plan_by_default
    locate = partial(ask_folder, page, "The folder that paths start from", session.locate)
    planning = partial(Action, enabled=lambda: not session.state.valid and not page.is_previewing)
    at_rest = partial(Action, enabled=lambda: not page.is_previewing)
    previewing = partial(Action, enabled=lambda: page.is_previewing)
    with_scores = partial(Action, enabled=lambda: is_scored and not page.is_previewing)
    with_dataset = partial(Action, enabled=lambda: can_redraw)
    with_files = partial(Action, enabled=lambda: session.state.split.paths is not None)
    return [
        # With no leak left, there may still be duplicates to exclude.
        at_rest("repair", "Repair…", REVIEW, compare, ["Ctrl+R"], "auto-fix", starts_group=True),
        planning("default-repair", "Preview the default repair", REVIEW, plan, ["A"], "swap-horizontal"),
        previewing(
            "apply", "Apply the plan", REVIEW, lambda: bar.apply(page.reason), ["Ctrl+Return", "A"], "check"
        ),
        previewing("discard", "Discard the plan", REVIEW, bar.discard),
        with_scores(
            "threshold", "Try a threshold on the scores…", REVIEW, try_threshold, ["T"], "tune-vertical"
        ),
        with_dataset("redraw", f"{COMMANDS['split']}…", REVIEW, redraw, icon="call-split"),
        with_files("locate", "Locate the cases' files…", FILE, locate),
    ]


def judging_actions(page: "SplitPage") -> list[Action]:
    session, split = page.session, page.session.state.split

    def judge(scope: PairScope) -> None:
        dialog = QueueDialog(session, scope)
        page.pause(until=dialog.finished)
        dialog.open()

    def queue(scope: PairScope) -> Callable[[], None]:
        return lambda: session.with_reviewer(lambda _: judge(scope))

    # Cases that only share a group, such as a patient, give no pair to judge.
    is_paired = has_duplicates(split)

    def has_pairs() -> bool:
        return (is_paired or len(session.state.decisions.declared) > 0) and not page.is_previewing

    with_pairs = partial(Action, enabled=has_pairs)
    with_labels = partial(Action, enabled=lambda: split.labels is not None and has_pairs())
    return [
        with_pairs("judge", "Judge pairs…", REVIEW, queue(PairScope.CROSSING), ["Q"], "compare"),
        with_labels("conflicts", "Label conflicts…", REVIEW, queue(PairScope.CONFLICTS), ["Shift+Q"], "tag"),
        Action(
            "score",
            "Score with and without leaks…",
            REVIEW,
            lambda: ScoreDialog(session).open(),
            ["S"],
            "chart-bar",
        ),
    ]


def go_actions(page: "SplitPage") -> list[Action]:
    def in_graph(run: Callable[..., object], *arguments: object) -> Callable[[], None]:
        def show() -> None:
            page.show_graph()
            run(*arguments)

        return show

    def tab(number: int) -> Callable[[], None]:
        return in_graph(lambda: page.details.go_to(number))

    def plot(view: int) -> Callable[[], None]:
        return in_graph(lambda: page.stage.show_view(view))

    in_detail = partial(Action, enabled=lambda: page.current_case is not None)
    with_labels = partial(Action, enabled=lambda: page.session.state.split.labels is not None)
    return [
        Action("switch", "Switch between gallery and graph", GO, page.switch_view, ["V"], "graph-outline"),
        Action("next", "Next row or component", GO, partial(page.step, 1), ["J", "N"], "arrow-down"),
        Action("previous", "Previous row or component", GO, partial(page.step, -1), ["K", "P"], "arrow-up"),
        Action("overview", "Overview", GO, in_graph(page.go_to, None), ["O"], "view-grid-outline"),
        Action("back", "Clear the selection, or go back", GO, page.go_back, ["Esc"]),
        Action("search", "Search", GO, page.start_search, ["Ctrl+F", "/"], "magnify"),
        in_detail("cases", "The component's cases", GO, tab(CASES), ["C"], starts_group=True),
        in_detail("links", "The component's links", GO, tab(LINKS), ["E"]),
        Action("why", "Why is it mixed?", GO, tab(WHY), ["W"], in_context_menu=True),
        Action("leaks", "Leaks between partitions", VIEW, plot(LEAKS), ["G"]),
        with_labels("labels", "Labels before and after", VIEW, plot(LABELS), ["B"]),
    ]
