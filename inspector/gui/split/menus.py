"""The page's actions for repairing and for getting about. Those that edit are in decisions.py."""

from functools import partial
from typing import TYPE_CHECKING

from inspector.gui.actions import FILE, GO, REVIEW, VIEW, Action
from inspector.gui.dialogs import ask_folder
from inspector.gui.split.details import CASES, LINKS, WHY
from inspector.gui.split.drawing_pane import LABELS, LEAKS
from inspector.gui.split.repair.dialog import RepairDialog
from inspector.gui.split.why.threshold_dialog import ThresholdDialog
from inspector.split.explain.threshold import has_scores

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
        planning(
            "repair",
            "Compare repairs…",
            REVIEW,
            partial(_compare_repairs, page),
            ["Ctrl+R"],
            "auto-fix",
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
