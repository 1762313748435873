"""An edit of many cases is shown as soon as its draft is on disk."""

import threading

import pytest

from inspector.gui.session import Session
from inspector.review.opening import open_path
from inspector.split import packing
from tests.gui.split.test_page import LEAKY, history
from tests.support import run, write_json


@pytest.fixture
def page(user, tmp_path, monkeypatch):
    """On the component a1 to a4. Three cases count as many."""
    monkeypatch.setattr(packing, "LEAST_CASES", 3)
    page = user.drop(write_json(tmp_path / "leaky.json", LEAKY))
    user.press("J")
    return page


def summaries(page):
    return [summary for summary, _ in history(page)]


def test_it_is_on_disk_when_shown_and_gets_its_hash_afterwards(user, page, tmp_path):
    session, seen = page.session, []

    def look():
        stored = open_path(tmp_path / "leaky.json", session.keeper.journal).review
        seen.append((session.review.trail.last.hash, stored.trail.last.hash))

    session.changed.connect(look)
    user.press("2")
    digest = session.review.trail.last.hash
    assert seen == [("", digest), (digest, digest)]
    assert (summaries(page), page.headline.text()) == (
        ["Moved 3 cases to test"],
        "Leaks: 2 of 6 components mixed",
    )


def test_whatever_follows_seals_it_if_that_was_cancelled(user, page, tmp_path, monkeypatch):
    monkeypatch.setattr(Session, "_seal", lambda self, job: None)
    user.press("2", "Ctrl+Z", "O", "J", "2")
    assert page.session.review.trail.last.is_draft
    assert run("verify", user.export(tmp_path / "export")).exit_code == 0
    user.press("Ctrl+W")
    page = user.drop(tmp_path / "leaky.json")
    actions = [event.action for event in page.session.review.trail.events]
    assert actions == ["open", "assign", "undo", "assign", "export"]


def test_it_does_not_get_round_a_lock_that_is_still_on_its_way_to_the_disk(user, page):
    disk = threading.Event()
    user.window.writer.run(lambda job: disk.wait(), lambda _: None)
    user.press("L", "2", wait=False)
    disk.set()
    user.settle()
    assert summaries(page) == ["Locked 4 cases"]
    assert "Locked cases cannot be moved" in user.notice


def test_after_reopening_its_undo_is_worked_out_ahead(user, page, tmp_path, qtbot):
    user.press("J", "1", "O", "J", "2", "Ctrl+W")
    page = user.drop(tmp_path / "leaky.json")
    ahead = page.session.review._nearby
    qtbot.waitUntil(lambda: 1 in ahead)
    user.press("Ctrl+Z")
    assert page.session.state is ahead[1]
    assert page.headline.text() == "Leaks: 2 of 6 components mixed"


def test_after_the_last_component_comes_the_overview(user, page):
    user.press("J", "J", "1")
    assert (page.focus, page.stage.title.text()) == (None, "Overview")
    assert len(page.stage.canvas.scene.layers[0].rects) == 2


def test_the_last_component_stays_on_show_if_its_edit_is_refused(user, page):
    user.press("J", "J", "L", "1")
    assert page.stage.title.text() == "c1 and 1 more"
