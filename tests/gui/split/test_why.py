import json
import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from inspector.drawing.scene import Item
from inspector.split.scenes.builder import CASE
from tests.gui.driver import LEFT, PLAIN
from tests.split.oracle import document_of
from tests.support import write_json

pytestmark = pytest.mark.slow

# Two triangles and the bridge between them, a group, a leak of one link, and a case on its own.
SCORES = {"A B": 0.9, "B C": 0.8, "A C": 0.9, "C D": 0.3, "D E": 0.7, "E F": 0.9, "D F": 0.9, "P Q": 0.5}
SPLIT = document_of(
    {"train": "A B C G H P <b>Z", "test": "D E F I Q"},
    [*SCORES, "G H", "G I"],
    link_evidence=[{"score": score, "source": "finder"} for score in SCORES.values()] + [{"group": "g"}] * 2,
)


@pytest.fixture
def opened(user, tmp_path):
    def open_split(document=SPLIT):
        user.window.open(write_json(tmp_path / "split.json", document))
        user.settle()
        return user.page.session

    return open_split


class Reviewer:
    """Works the page with its Why tab open, and remembers what the panel points at."""

    def __init__(self, user, session):
        self.user, self.session, self.panel, self.pointed = user, session, user.page.why, []
        name = session.state.split.id
        self.panel.pointed.connect(lambda cases: self.pointed.append("".join(map(name, cases))))

    def visit(self, name):
        self.user.page.go_to(self._case(name))
        self.user.settle()
        self.user.page.take_focus()
        self.user.press("W")

    def choose(self, first, *more):
        self.visit(first)
        for name in first, *more:
            modifiers = PLAIN if name == first else Qt.KeyboardModifier.ControlModifier
            self.user.click_item(self.user.page.stage.canvas, Item(CASE, self._case(name)), modifiers)

    def highlighted(self):
        chosen = self.user.page.stage.canvas.traced
        return "".join(sorted(self.session.state.split.id(at) for kind, at in chosen if kind == CASE))

    def _case(self, name):
        return int(self.session.state.split.cases_of([name])[0])


@pytest.fixture
def host(user, opened):
    return Reviewer(user, opened())


def rows(table):
    return [(table.text(row, 0), table.text(row, 1)) for row in range(table.count)]


def last_event(session):
    return session.review.trail.events[-1]


@pytest.mark.parametrize("in_child", [False, True])
def test_two_cases_give_their_path_from_the_one_chosen_first(host, monkeypatch, in_child):
    monkeypatch.setattr("inspector.gui.split.why.panel._MAX_IN_THREAD", 0 if in_child else 100)
    host.choose("E")
    assert "2 links" in host.panel.path.heading.text()
    host.choose("E", "A")
    assert re.findall(r"\d+", host.panel.path.heading.text()) == ["3", "1"]
    assert host.highlighted() == "ACDE"
    assert rows(host.panel.path.table)[:5] == [
        ("E", "test"),
        ("score 0.7; from finder", ""),
        ("D", "test"),
        ("score 0.3; from finder", "crossing"),
        ("C", "train"),
    ]
    host.visit("A")
    assert rows(host.panel.weak.table)[0] == ("C – D", "3")
    assert host.pointed[-2:] == ["EDCA", ""]


def test_no_path_is_no_proof(user, host):
    for box, name in (host.panel.start, "A"), (host.panel.end, "P"):
        user.click(box)
        user.type(name)
    assert host.panel.path.table.empty_text == (
        'No declared links lead from "A" to "P". That is no proof of independence.'
    )
    host.choose("<b>Z")
    assert 'from "<b>Z" to another partition' in host.panel.path.table.empty_text


def test_ends_can_be_typed_and_stay_while_the_page_follows(user, host):
    panel = host.panel
    user.click(panel.start)
    user.answer("a")
    assert 'Did you mean "A"?' in panel.path.table.empty_text
    user.type("A")
    user.press("Tab")
    user.type("F")
    assert (host.highlighted(), panel.end.hasFocus()) == ("ACDF", True)
    assert (panel.end.text(), panel.path.table.count) == ("F", 7)
    host.visit("P")
    assert (panel.start.text(), panel.weak.isVisible(), host.pointed[-1]) == ("", True, "")


def test_a_link_of_a_path_can_be_revoked_but_not_a_groups(user, host):
    path = host.panel.path
    host.choose("H", "I")
    user.click_row(path.table, 1)
    assert (path.about.text(), path.revoke.isEnabled()) == ('This link: both in group "g".', False)
    host.choose("A", "F")
    user.click_row(path.table, 3)
    assert host.pointed[-1] == "CD"
    user.click(path.revoke)
    user.answer("not alike")
    assert (path.heading.text(), host.pointed[-1]) == ("No path", "")


def test_weak_points_are_ranked_and_removed_with_a_reason(user, host):
    weak = host.panel.weak
    assert rows(weak.table) == [("C – D", "3"), ("C", "3"), ("D", "3"), ("P – Q", "1")]
    user.press("W", "Down", "Down", "Down", "Down")
    assert host.highlighted() == "PQ"
    user.press("Up", "Up", "Up")
    assert (host.highlighted(), weak.table.count) == ("CD", 4)
    assert all(fact in weak.about.text() for fact in ("3 cases", "0.3", "finder"))
    user.press("Return")
    user.answer("a chance match")
    event = last_event(host.session)
    assert (event.action, event.reason) == ("revoke", "a chance match")
    assert rows(weak.table) == [("P – Q", "1")]

    user.press("Ctrl+Z")
    user.click_row(weak.table, 2)
    user.click(weak.remove)
    user.answer("a collage")
    assert host.session.review.change_of(last_event(host.session).seq).describe() == "Excluded D"
    assert last_event(host.session).action == "exclude"

    host.visit("G")
    assert (weak.table.count, host.panel.answer.isVisible()) == (0, True)
    assert weak.table.count == 0


def test_a_hidden_panel_does_nothing_and_catches_up(user, host):
    host.choose("P")
    user.press("C")
    user.click_row(user.page.details.cases, 1)
    assert (host.pointed[-2:], host.panel.path.table.text(0)) == (["PQ", ""], "P")
    user.press("W")
    assert host.pointed[-1] == "QP"


def threshold_dialog(user, direction):
    user.press("T")
    dialog = user.dialog
    assert (dialog.high.isChecked(), dialog.low.isChecked(), dialog.threshold) == (False, False, None)
    user.click(getattr(dialog, direction), QPoint(8, 8))
    return dialog


def test_a_threshold_is_dragged_and_revokes_as_one_reasoned_event(user, opened):
    session = opened()
    dialog = threshold_dialog(user, "high")
    start, end = (QPoint(round(dialog.plot.x_of(score)), 80) for score in (0.3, 0.72))
    QTest.mousePress(dialog.plot, LEFT, PLAIN, start)
    QTest.mouseMove(dialog.plot, end)
    QTest.mouseRelease(dialog.plot, LEFT, PLAIN, end)
    assert re.findall(r"\d+", dialog.outlook.text()) == ["2", "8", "3", "1", "6", "3"]
    user.press("Return")
    assert user.dialog is dialog  # there is no reason yet
    user.click(dialog.reason)
    user.answer("too weak")
    event = last_event(session)
    assert (event.action, event.reason) == ("revoke", "too weak")
    assert json.loads(event.line)["options"] == {"min_score": "0.7"}
    assert session.review.change_of(event.seq).revoked == [("C", "D"), ("P", "Q")]
    user.press("Ctrl+Z")
    assert session.state.components.mixed.sum() == 3


def test_a_threshold_on_distances_by_keyboard(user, opened):
    opened()
    dialog = threshold_dialog(user, "low")
    user.press("Tab")
    for key, score, revoked in (
        ("Left", "0.8", 4),
        ("Home", "0.3", 7),
        ("Left", "0.3", 7),
        ("Right", "0.5", 6),
    ):
        user.press(key)
        assert (dialog.score.text(), dialog.confirm.text()) == (score, f"Revoke {revoked} links")
    user.press("Tab", "Tab")
    user.type("too far")
    user.press("Shift+Backtab")
    for text, enabled in ("0,5", False), ("nan", False), ("", False), (" 1e-9 ", True), ("2", False):
        user.type(text)
        assert dialog.confirm.isEnabled() == enabled
        assert not dialog.grab().isNull()


@pytest.mark.parametrize("scores", [[0.5], [-1e308, 1e308], [10.0**-n for n in range(0, 200, 5)]])
def test_any_spread_of_scores_can_be_reached_by_pointer(user, opened, scores):
    ends = {side: " ".join(f"{side}{n}" for n in range(len(scores))) for side in "pq"}
    links = [f"p{n} q{n}" for n in range(len(scores))]
    opened(document_of(ends, links, link_evidence=[{"score": score} for score in scores]))
    dialog = threshold_dialog(user, "low")
    for score in scores[:8]:
        user.click(dialog.plot, QPoint(round(dialog.plot.x_of(score)), 80))
        assert dialog.threshold.score == score
