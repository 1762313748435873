"""The Finish step, and the strip that leads to it."""

import shutil
import threading

import pytest
from PySide6.QtGui import QDesktopServices, QGuiApplication

from inspector.base.folders import RESOURCES
from inspector.gui import settings
from inspector.gui.strip import Step
from tests.split.applying.examples import FOLDER
from tests.support import run

pytestmark = pytest.mark.slow


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def source(user, tmp_path):
    """A folder that is checked, grouped by a pattern and repaired."""
    folder = shutil.copytree(FOLDER / "group-in-the-name" / "set", tmp_path / "data" / "set")
    settings.remember("export_folder", str(tmp_path))
    user.drop(folder)
    user.click("More options")
    user.window.check.options.controls["group-from"].setFocus()
    user.answer("cat/(v[a-z0-9]+)_")
    user.press("Ctrl+3", "A", "A")
    return folder


def test_one_dialog_says_what_will_change_and_writes_everything(user, source, tmp_path):
    user.click("step-finish")
    dialog = user.dialog
    assert user.window.strip.current is Step.FINISH
    assert ["train", "−1"] in [[dialog.sizes.text(row, column) for column in (0, 2)] for row in range(2)]
    user.click(dialog.data.folder)
    for refused in (source / "inside", dialog.trail.target, ""):
        user.type(refused)
        assert not dialog.confirm.isEnabled()
    user.answer(tmp_path / "fixed")
    assert files_in(source) - files_in(tmp_path / "fixed") == {"train/cat/v0_img_tr0.jpg"}
    assert run("verify", tmp_path / "set-reviewed", "--data", source).exit_code == 0


def test_neither_a_preview_nor_a_leak_is_written_by_a_stray_return(user):
    user.click("example-split")
    user.press("A", "Ctrl+E")
    assert (user.dialog, bool(user.notice)) == (None, True)
    user.press("Esc", "Ctrl+E", "Return")
    assert (user.dialog, user.notice, user.page.session.export) == (None, "", None)


def test_an_export_that_is_opened_again_writes_its_data_set_from_the_file_menu(user, source, tmp_path):
    export = user.export(tmp_path / "export")
    user.restart()
    user.drop(export)
    user.menu("File", "Finish…")
    assert (user.dialog.trail.target, user.dialog.source.text()) == (None, str(source))
    (source / "test/cat/new.jpg").touch()
    user.press("Return")
    assert "test/cat/new.jpg" in user.dialog.failure.message.text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "export"]
    (source / "test/cat/new.jpg").unlink()
    user.click(user.dialog.confirm)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "export", "set-corrected"]


@pytest.mark.parametrize(("keys", "stop"), [("Ctrl+Q", "Stop and quit"), ("Esc", "Stop writing")])
def test_leaving_during_a_write_asks_first(user, qtbot, tmp_path, keys, stop):
    user.drop(RESOURCES / "examples" / "chains.json")
    user.press("Ctrl+E")
    dialog, disk = user.dialog, threading.Event()
    user.aim_export(tmp_path / "out")
    user.window.writer.run(lambda job: disk.wait(60), lambda _: None)  # the write waits behind this
    try:
        user.press("Return", keys, wait=False)
        user.dialog.cancel.click()
        assert (dialog.is_writing, user.window.isVisible(), user.dialog) == (True, True, dialog)
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        user.press(keys, wait=False)
        assert user.dialog.confirm.text() == stop
        threading.Timer(0.2, disk.set).start()
        user.dialog.confirm.click()
        disk.wait()
    finally:
        disk.set()
    assert (user.window.isVisible(), list(tmp_path.iterdir())) == (keys == "Esc", [])


def test_with_no_browser_the_report_says_where_it_is(user, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: False)
    user.drop(RESOURCES / "examples" / "chains.json")
    report = user.export(tmp_path / "out") / "report.html"
    user.click("Open report")
    assert (str(report) in user.notice, QGuiApplication.clipboard().text()) == (True, str(report))


@pytest.mark.parametrize("kind", ["split", "chains", "degree"])
def test_every_kind_has_every_step(user, kind):
    strip = user.window.strip
    assert [each.isEnabled() for each in strip.buttons.values()] == [True, True, False, False]
    user.click(f"example-{kind}")
    for step, front in ((Step.OPEN, "welcome"), (Step.CHECK, "check"), (Step.REVIEW, "page")):
        user.click(strip.buttons[step])
        assert (strip.current, user.window.stack.currentWidget()) == (step, getattr(user.window, front))
    user.press("Ctrl+1", "Ctrl+4")
    assert (user.page.isVisible(), user.dialog.data.isVisible()) == (True, kind == "degree")
    user.press("Esc")
    assert (strip.current, user.window.size().toTuple()) == (Step.REVIEW, (1280, 720))


def test_the_choices_stand_still_during_the_write(user, source):
    user.click("step-finish")
    dialog, changes = user.dialog, []
    dialog.trail.edited.connect(lambda: changes.append(dialog.is_writing))
    user.click(dialog.confirm)
    assert (dialog.is_done, any(changes)) == (True, False)
    user.click("Copy checksum")
    assert QGuiApplication.clipboard().text() == user.page.session.review.trail.last.hash


def test_after_half_a_write_only_the_data_set_is_left(user, source, tmp_path):
    user.click("step-finish")
    (source / "test/cat/new.jpg").touch()
    user.click(user.dialog.confirm)
    assert ((tmp_path / "set-reviewed").is_dir(), user.dialog.trail.target) == (True, None)
    (source / "test/cat/new.jpg").unlink()
    user.click(user.dialog.confirm)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "set-corrected", "set-reviewed"]
