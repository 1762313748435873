"""Exports that travel between reviewers, each of whom has a store of their own."""

import json
import shutil

import pytest

from inspector.gui import settings
from inspector.review import store
from inspector.review.opening import read_review
from inspector.review.verify import read_export
from tests.review import pets
from tests.review.forgery import events_of
from tests.review.pets import FIRST, SECOND
from tests.support import SAMPLES, export, run, write_json

pytestmark = pytest.mark.slow


def trail(user):
    return user.page.session.review.trail


def stored_lengths():
    return sorted(heading.events for heading in store.recent_reviews())


@pytest.fixture
def sent(user, tmp_path):
    """The first reviewer has made one edit, and exported: three events."""
    user.drop(pets.write(tmp_path))
    user.press("J", "1")
    return user.export(tmp_path / "sent")


def returned(sent):
    """The same, after two more events made elsewhere."""
    export(read_review(sent).noted(SECOND, "Looked at it."), sent.with_name("returned"), SECOND)
    return sent.with_name("returned")


def test_a_second_reviewer_goes_on_and_approves_and_the_first_gets_it_back(
    user, sent, tmp_path, home, monkeypatch
):
    user.close()
    monkeypatch.setenv("INSPECTOR_HOME", str(tmp_path / "second home"))
    user.__init__(user.qtbot)
    user.drop(sent)
    assert "The export verifies. Not approved." in user.notice
    user.press("Ctrl+Z")
    user.answer(SECOND)
    assert not trail(user).standing
    user.press("Ctrl+Shift+Z", "Ctrl+R", "Down", "Return", "A")
    user.menu("Review", "Approve…")
    assert (user.dialog, "made edits, and so cannot approve" in user.notice) == (None, True)
    user.menu("Review", "Change the reviewer's name…")
    user.answer("lead")
    user.menu("Review", "Approve…")
    user.answer("Checked.")
    back = user.export(tmp_path / "back")
    assert (back / "audit.jsonl").read_bytes().startswith((sent / "audit.jsonl").read_bytes())
    assert [event["reviewer"] for event in events_of(back)] == [FIRST] * 3 + [SECOND] * 3 + ["lead"] * 2
    result = run("verify", back, "--require-valid", "--require-approval")
    assert (result.exit_code, "Approved by lead" in result.stdout) == (0, True)
    assert run("verify", sent).exit_code == 0

    user.close()
    monkeypatch.setenv("INSPECTOR_HOME", str(home))
    user.__init__(user.qtbot)
    user.drop(back)
    user.press("Ctrl+Z")
    assert stored_lengths() == [9]
    assert run("verify", user.export(tmp_path / "edited"), "--require-approval").exit_code == 1


def test_an_export_that_extends_the_stored_review_moves_it_forward(user, sent, tmp_path):
    user.drop(returned(sent))
    assert stored_lengths() == [5]
    user.restart()
    user.drop(tmp_path / "pets.json")
    assert trail(user).reviewers == [FIRST, SECOND]


def test_an_export_that_trails_the_stored_review_takes_nothing_back(user, sent):
    user.press("J", "1")
    user.drop(sent)
    assert "has gone on since this export" in user.notice
    assert (len(trail(user).events), stored_lengths()) == (4, [4])


def test_when_the_two_have_diverged_both_are_kept(user, sent):
    user.press("J", "1")
    ours, folder = trail(user), returned(sent)
    user.drop(folder)
    assert "diverged. Both are kept" in user.notice
    assert trail(user) == read_export(folder).trail
    user.restart()
    user.drop(folder)
    assert stored_lengths() == [4, 5]
    user.menu("Review", "Other reviews of this original…")
    table = user.dialog.findChild(type(user.window.welcome.recent))
    user.click_row(table, 1)
    user.press("Return")
    assert trail(user) == ours


def test_a_changed_export_is_not_opened_and_the_open_review_is_unharmed(user, sent):
    before, folder = trail(user), returned(sent)
    (folder / "split.csv").write_text("id\n")
    user.drop(folder)
    assert user.window.faults is not None
    assert (trail(user), stored_lengths()) == (before, [3])


def test_carrying_in_the_window_is_one_event_and_lists_only_what_is_new(user, tmp_path):
    earlier = export(
        pets.revoked(read_review(pets.write(tmp_path)), "cat-3", "cat-4"), tmp_path / "earlier", FIRST
    )
    grown = pets.document()
    grown["cases"] += [{"id": "fox-1", "partition": "train"}, {"id": "fox-2", "partition": "test"}]
    grown["links"].append(["fox-1", "fox-2"])
    grown["link_evidence"].append(None)
    page = user.drop(write_json(tmp_path / "grown.json", grown))
    user.press("V")
    assert page.components.table.model().rowCount() == 5
    user.menu("Review", "Carry decisions from an export…")
    user.choose_path(tmp_path / "earlier")
    assert (user.dialog.stale.model().rowCount(), user.dialog.news.model().rowCount()) == (0, 1)
    user.click("Apply")
    assert page.session.state.split.ids_of(page.components.listing.rows) == ["fox-1"]
    out = user.export(tmp_path / "out")
    assert [event.get("options") for event in events_of(out)] == [None, {"earlier_head": earlier.head}, None]
    assert ["cat-3", "cat-4"] not in json.loads((out / "split.json").read_bytes())["links"]
    user.press("Ctrl+Z")
    assert page.session.state.components.mixed.sum() == 5


def test_the_export_dialog_warns_of_the_state_that_will_be_exported(user, tmp_path):
    user.drop(shutil.copytree(SAMPLES / "split-export", tmp_path / "export"))
    user.press("Ctrl+Z", "Ctrl+E", wait=False)
    user.settle()
    assert (user.dialog.confirm.text(), "Leaks" in user.dialog.verdict.text()) == ("Write anyway", True)
    for target in (tmp_path / "export" / "inside", tmp_path, ""):
        user.aim_export(target)
        assert (user.dialog.confirm.isEnabled(), bool(user.dialog.problem.text())) == (False, True)


def test_the_sample_store_opens_whole_in_the_window(user, home, tmp_path):
    user.close()
    shutil.copytree(SAMPLES / "store", home, dirs_exist_ok=True)
    user.__init__(user.qtbot)
    assert (settings.text("reviewer"), settings.text("theme")) == (SECOND, "dark")
    assert [path.as_posix() for path in settings.recent_paths()] == ["/data/pets/pets.json"]
    user.click_row(user.window.welcome.recent, 0)
    user.press("Return")
    assert trail(user) == read_export(SAMPLES / "split-export").trail
    user.press("Ctrl+Shift+Z")
    assert pets.partitions(read_export(user.export(tmp_path / "out"))) == pets.REVIEWED | {"cat-4": "test"}
