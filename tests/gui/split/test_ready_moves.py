"""An assignment that was worked out ahead is used only where it is exactly what the key asks for."""

import threading

import pytest

from inspector.gui.split import ready_moves
from tests.gui.split.test_page import LEAKY, case, history
from tests.support import run, write_json


@pytest.fixture
def page(user, qtbot, tmp_path, monkeypatch):
    """On the component a1 to a4, which counts as large."""
    monkeypatch.setattr(ready_moves, "_LARGE", 4)
    page = user.drop(write_json(tmp_path / "leaky.json", LEAKY))
    user.press("J")
    qtbot.waitUntil(lambda: len(page.ready.moves) == 2)
    return page


def summaries(page):
    return [summary for summary, _ in history(page)]


@pytest.mark.parametrize(("code", "summary"), [(0, "Moved a4 to train"), (1, "Moved 3 cases to test")])
def test_it_is_recorded_only_when_asked_for_and_replays(user, page, tmp_path, code, summary):
    assert not page.session.review.trail.events
    solved = page.ready.moves[0, code]
    user.press(str(code + 1))
    assert page.session.state is solved.after
    assert (summaries(page), page.headline.text()) == ([summary], "2 of 6 components mixed")
    assert not page.ready.moves
    assert run("verify", user.export(tmp_path / "export")).exit_code == 0


def test_a_selection_moves_alone(user, page):
    user.click_item(page.stage.canvas, case(page, "a2"))
    user.press("2")
    assert summaries(page) == ["Moved a2 to test"]


def test_the_next_component_gets_its_own(user, page):
    user.press("J", "2", wait=False)
    user.settle()
    assert summaries(page) == ["Moved 2 cases to test"]


def test_it_does_not_get_round_a_lock_that_is_still_on_its_way_to_the_disk(user, page):
    disk = threading.Event()
    user.window.writer.run(lambda job: disk.wait(), lambda _: None)
    user.press("L", "2", wait=False)
    disk.set()
    user.settle()
    assert summaries(page) == ["Locked 4 cases"]
    assert "Locked cases cannot be moved" in user.notice


def test_a_lock_raises_no_message_until_a_move_is_asked_for(user, page, qtbot):
    user.click_item(page.stage.canvas, case(page, "a2"))
    user.press("L")
    qtbot.waitUntil(lambda: list(page.ready.moves) == [(0, 0)])
    assert user.notice == ""
