import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from inspector.gui.split.why.panel import WhyPanel
from inspector.gui.split.why.threshold_dialog import ThresholdDialog
from tests.gui.driver import LEFT, PLAIN
from tests.split.oracle import document_of
from tests.support import write_json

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


class Host:
    """Stands in for the page: it chooses cases, and remembers what is pointed at."""

    def __init__(self, user, session):
        self.user, self.session, self.pointed, self._last = user, session, [], ((), None)
        self.panel = WhyPanel(session)
        self.panel.pointed.connect(
            lambda cases: self.pointed.append("".join(map(session.state.split.id, cases)))
        )
        user.page.layout().addWidget(self.panel)
        session.changed.connect(lambda: self._tell(*self._last))
        self.choose()

    def choose(self, *ids, within=None):
        self._last = ids, within or next(iter(ids), None)
        self._tell(*self._last)
        self.user.settle()

    def _tell(self, ids, within):
        state = self.session.state
        case = int(state.split.cases_of([within])[0]) if within else None
        self.panel.show_for(state, np.sort(state.split.cases_of(ids)), case)


@pytest.fixture
def host(user, opened):
    return Host(user, opened())


def rows(table):
    return [(table.text(row, 0), table.text(row, 1)) for row in range(table.count)]


def last_event(session):
    return session.review.trail.events[-1]


@pytest.mark.parametrize("in_child", [False, True])
def test_two_cases_give_their_path_from_the_one_chosen_first(host, monkeypatch, in_child):
    monkeypatch.setattr("inspector.gui.split.why.panel._MOST_IN_THREAD", 0 if in_child else 100)
    host.choose("E")
    assert host.panel.path.heading.text() == "Nearest in another partition: 2 links away"
    host.choose("E", "A")
    assert host.panel.path.heading.text() == "A path of 3 links, 1 crossing"
    assert rows(host.panel.path.table)[:5] == [
        ("E", "test"),
        ("score 0.7; from finder", ""),
        ("D", "test"),
        ("score 0.3; from finder", "crossing"),
        ("C", "train"),
    ]
    host.choose(within="A")
    assert rows(host.panel.weak.table)[0] == ("C – D", "3")
    assert host.pointed == ["EDC", "EDCA", ""]


def test_no_path_is_no_proof(host):
    host.choose("A", "P")
    assert host.panel.path.table.empty_text == (
        'No declared links lead from "A" to "P". That is no proof of independence.'
    )
    host.choose("<b>Z")
    assert 'from "<b>Z" to another partition' in host.panel.path.table.empty_text
    assert not host.pointed


def test_ends_can_be_typed_and_stay_while_the_page_follows(user, host):
    panel = host.panel
    user.click(panel.start)
    user.answer("a")
    assert 'Did you mean "A"?' in panel.path.table.empty_text
    user.type("A")
    user.press("Tab")
    user.type("F")
    assert host.pointed[-1] == "ACDF"
    host.choose(within="A")
    assert (panel.end.text(), panel.path.table.count) == ("F", 7)
    host.choose(within="P")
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
    user.click_row(weak.table, 0)
    host.choose(within="C")  # as the page follows
    assert (host.pointed, weak.table.count) == (["CD"], 4)
    assert weak.about.text() == "The only link between 3 cases and 3 more; score 0.3; from finder."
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

    host.choose(within="G")
    assert weak.table.empty_text == "No single link or case holds a leak of this component together."
    assert weak.table.count == 0


def test_a_hidden_panel_does_nothing_and_catches_up(user, host):
    host.choose("P")
    host.panel.hide()
    host.choose("A", "B")
    assert (host.pointed, host.panel.path.table.text(0)) == (["PQ", ""], "P")
    host.panel.show()
    user.settle()
    assert host.pointed[-1] == "AB"


def threshold_dialog(user, session, direction):
    dialog = ThresholdDialog(session)
    dialog.open()
    user.settle()
    assert (dialog.high.isChecked(), dialog.low.isChecked(), dialog.threshold) == (False, False, None)
    user.click(getattr(dialog, direction), QPoint(8, 8))
    return dialog


def test_a_threshold_is_dragged_and_revokes_as_one_reasoned_event(user, opened):
    session = opened()
    dialog = threshold_dialog(user, session, "high")
    start, end = (QPoint(round(dialog.plot.x_of(score)), 80) for score in (0.3, 0.72))
    QTest.mousePress(dialog.plot, LEFT, PLAIN, start)
    QTest.mouseMove(dialog.plot, end)
    QTest.mouseRelease(dialog.plot, LEFT, PLAIN, end)
    assert dialog.outlook.text() == (
        "Revokes 2 of 8 scored links. Mixed components: 3 → 1. Largest component: 6 → 3 cases."
    )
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
    dialog = threshold_dialog(user, opened(), "low")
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
    session = opened(document_of(ends, links, link_evidence=[{"score": score} for score in scores]))
    dialog = threshold_dialog(user, session, "low")
    for score in scores[:8]:
        user.click(dialog.plot, QPoint(round(dialog.plot.x_of(score)), 80))
        assert dialog.threshold.score == score
