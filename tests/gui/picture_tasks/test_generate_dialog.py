import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector.picture_tasks.generate.make import generate_dataset
from inspector.picture_tasks.generate.plan import GenerateRequest
from tests.gui.driver import PATIENCE
from tests.picture_tasks.generate.stored import files


def open_dialog(user, count, folder):
    user.press("Ctrl+G")
    dialog = user.dialog
    user.type(count)
    user.click(dialog.folder)
    user.type(folder)
    return dialog


def pick(user, box, keys):
    QTest.keyClicks(box, keys)
    user.settle()


@pytest.mark.slow
def test_the_preview_follows_the_choices(user, tmp_path):
    dialog = open_dialog(user, 3, tmp_path)
    first = dialog.picture.pixmap().toImage()
    user.click(dialog.previous)
    assert dialog.place.text() == "3 of 3"
    assert dialog.picture.pixmap().toImage() != first
    user.click(dialog.next)
    assert dialog.picture.pixmap().toImage() == first
    pick(user, dialog.query, "Out")
    for degree in "04":
        QTest.keyClick(dialog.degree, Qt.Key.Key_End if degree == "4" else Qt.Key.Key_Down)
        user.settle()
        assert dialog.caption.text().startswith("The out-degree of node")
        assert dialog.caption.text().endswith(f" is {degree}.")
    user.press("Esc")
    assert user.dialog is None
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_it_writes_what_the_command_writes_and_opens_it(user, tmp_path):
    dialog = open_dialog(user, 3, tmp_path / "made")
    pick(user, dialog.layouts, "Shell")
    pick(user, dialog.nodes, "7")
    user.press("Return")
    assert user.dialog is None
    assert user.page.session.review.path.is_relative_to(tmp_path / "made")
    generate_dataset(GenerateRequest(3, 1, layout="shell", nodes=7), tmp_path / "expected")
    assert files(tmp_path / "made") == files(tmp_path / "expected")


@pytest.mark.slow
def test_cancel_stops_the_run_leaves_nothing_and_keeps_the_choices(user, qtbot, tmp_path):
    dialog = open_dialog(user, 100_000, tmp_path / "made")
    user.press("Return", wait=False)
    qtbot.waitUntil(lambda: any(tmp_path.rglob("*.png")), timeout=PATIENCE)
    assert dialog.busy.isVisible()
    assert not dialog.confirm.isEnabled()
    user.click("Cancel")
    qtbot.waitUntil(lambda: not any(tmp_path.iterdir()), timeout=PATIENCE)
    assert (user.dialog, user.page, dialog.count.value()) == (dialog, None, 100_000)
    assert dialog.confirm.isEnabled()


@pytest.mark.slow
def test_a_folder_with_something_in_it_is_refused(user, tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    dialog = open_dialog(user, 1, tmp_path)
    assert "not an empty folder" in dialog.problem.text()
    assert not dialog.confirm.isEnabled()


@pytest.mark.slow
def test_a_failed_run_says_why_and_can_be_tried_again(user, tmp_path):
    dialog = open_dialog(user, 1, tmp_path / "made")
    (tmp_path / "made").write_bytes(b"came meanwhile")
    user.click("Generate")
    assert dialog.problem.isVisible()
    assert "not an empty folder" in dialog.problem.text()
    assert dialog.folder.isEnabled()
