"""From a dropped folder to the corrected one."""

import shutil

import pytest

from inspector.gui.widgets import WRONG
from tests.split.applying.examples import FOLDER, tree

pytestmark = pytest.mark.slow


def reviewed_folder(importer):
    """Drop a folder, group it by a pattern, repair it and export it."""
    user = importer.user
    source = shutil.copytree(FOLDER / "group-in-the-name" / "set", importer.folder / "data" / "set")
    user.drop(source)
    user.click("Columns and link files…")
    importer.dialog = user.dialog
    importer.enter(importer.dialog.cases.pattern, "cat/(v[a-z0-9]+)_")
    user.click(importer.dialog.confirm)
    user.press("A", "A")
    user.export(importer.folder / "export")
    user.click("Write the data set…")
    return source


def test_pattern_shows_its_groups_as_it_is_typed(importer):
    page = importer.open(FOLDER / "group-in-the-name" / "set").cases
    assert page.layout_choice.value == "folders"
    importer.enter(page.pattern, "cat/(v")
    assert "cannot be used" in importer.said(WRONG)
    assert not importer.dialog.confirm.isEnabled()
    importer.enter(page.pattern, "cat/(v[a-z0-9]+)_")
    assert [page.contents.rows.text(0, column) for column in range(2)] == ["v0", "test/cat/v0_img_te0.jpg"]
    assert importer.figures == (3, 1, 3)


def test_fold_is_chosen_in_the_dialog_as_by_its_command(importer, monkeypatch):
    page = importer.open(FOLDER / "folds-second" / "set" / "splits_final.json").cases
    assert page.fold.hasFocus()
    importer.choose(page.fold, "1: train (4), val (3)")
    counts, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert (counts, by_dialog) == ((7, 6, 1), by_command)


def test_dropped_folder_is_written_back_after_the_export(importer):
    source, user = reviewed_folder(importer), importer.user
    assert user.dialog.source.text() == str(source)
    user.type(source / "inside")
    assert not user.dialog.confirm.isEnabled()
    user.answer(importer.folder / "fixed")
    assert "0 moved, 1 excluded" in user.notice
    assert tree(source).keys() - tree(importer.folder / "fixed").keys() == {"train/cat/v0_img_tr0.jpg"}


def test_cancel_and_a_changed_source_leave_nothing(importer):
    source, user = reviewed_folder(importer), importer.user
    user.press("Return", wait=False)
    user.click(user.window.busy.cancel)
    (source / "test/cat/new.jpg").touch()
    user.click("Write the data set…")
    user.press("Return")
    assert '"test/cat/new.jpg": The case was added' in user.notice
    assert sorted(path.name for path in importer.folder.iterdir()) == ["cases.csv", "data", "export"]
