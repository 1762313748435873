"""The page's actions for repairing and for getting about. Those that edit are in decisions.py."""

from functools import partial
from typing import TYPE_CHECKING

from inspector.gui.actions import FILE, GO, REVIEW, VIEW, Action
from inspector.gui.dialogs import ask_folder
from inspector.gui.split.details import CASES, LINKS, WHY
from inspector.gui.split.drawing_pane import LABELS, LEAKS
from inspector.gui.split.judging.dialog import QueueDialog
from inspector.gui.split.repair.dialog import RepairDialog
from inspector.gui.split.score_dialog import ScoreDialog
from inspector.gui.split.why.threshold_dialog import ThresholdDialog
from inspector.split.explain.threshold import has_scores
from inspector.split.judging.queue import PairScope

if TYPE_CHECKING:
    from inspector.gui.split.page import SplitPage


def _compare_repairs(page: "SplitPage") -> None:
    page.bar.discard()
    dialog = RepairDialog(page.session)
    dialog.chosen.connect(page.bar.show_plan)
    dialog.open()


def repair_actions(page: "SplitPage") -> list[Action]:
    session, bar = page.session, page.bar
    is_scored = has_scores(session.state.split)
    planning = partial(Action, enabled=lambda: not session.state.valid and not page.is_previewing)
    previewing = partial(Action, enabled=lambda: page.is_previewing)
    return [
        Action(
            "repair",
            "Compare repairs…",
            REVIEW,
            partial(_compare_repairs, page),
            ["Ctrl+R"],
            "auto-fix",
            lambda: not page.is_previewing,  # with no leak left, there may still be duplicates to exclude
            starts_group=True,
        ),
        planning(
            "default-repair",
            "Preview the default repair",
            REVIEW,
            bar.plan_by_default,
            ["A"],
            "swap-horizontal",
        ),
        previewing(
            "apply",
            "Apply the plan",
            REVIEW,
            lambda: bar.apply(page.reason),
            ["Ctrl+Return", "A"],
            "check",
        ),
        previewing("discard", "Discard the plan", REVIEW, bar.discard),
        Action(
            "threshold",
            "Try a threshold on the scores…",
            REVIEW,
            lambda: ThresholdDialog(session).open(),
            ["T"],
            "tune-vertical",
            lambda: is_scored and not page.is_previewing,
        ),
        Action(
            "locate",
            "Locate the cases' files…",
            FILE,
            lambda: ask_folder(page, "The folder that paths start from", session.locate),
            enabled=lambda: session.state.split.paths is not None,
        ),
    ]


def judging_actions(page: "SplitPage") -> list[Action]:
    session, split = page.session, page.session.state.split

    def judge(scope: PairScope) -> None:
        dialog = QueueDialog(session, scope)
        page.pause(until=dialog.finished)
        dialog.open()

    def ask(scope: PairScope) -> None:
        session.with_reviewer(lambda _: judge(scope))

    return [
        Action(
            "judge",
            "Judge pairs…",
            REVIEW,
            partial(ask, PairScope.CROSSING),
            ["Q"],
            "compare",
            lambda: not page.is_previewing,
            starts_group=True,
        ),
        Action(
            "conflicts",
            "Label conflicts…",
            REVIEW,
            partial(ask, PairScope.CONFLICTS),
            ["Shift+Q"],
            "tag-multiple-outline",
            lambda: split.labels is not None and not page.is_previewing,
        ),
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
    in_detail = partial(Action, enabled=lambda: page.case is not None)
    has_labels = page.session.state.split.labels is not None
    return [
        Action("next", "Next component", GO, page.go_on, ["J", "N"], "arrow-down"),
        Action(
            "previous", "Previous component", GO, lambda: page.components.step(-1), ["K", "P"], "arrow-up"
        ),
        Action("overview", "Overview", GO, lambda: page.go_to(None), ["O"], "view-grid-outline"),
        Action("back", "Clear the selection, or go back", GO, page.go_back, ["Esc"]),
        Action("search", "Search", GO, page.components.start_search, ["Ctrl+F", "/"], "magnify"),
        in_detail(
            "cases",
            "The component's cases",
            GO,
            lambda: page.details.go_to(CASES),
            ["C"],
            starts_group=True,
        ),
        in_detail("links", "The component's links", GO, lambda: page.details.go_to(LINKS), ["E"]),
        Action("why", "Why is it mixed?", GO, lambda: page.details.go_to(WHY), ["W"], in_context_menu=True),
        Action("leaks", "Leaks between partitions", VIEW, lambda: page.stage.show_view(LEAKS), ["G"]),
        Action(
            "labels",
            "Labels before and after",
            VIEW,
            lambda: page.stage.show_view(LABELS),
            ["B"],
            enabled=lambda: has_labels,
        ),
    ]
