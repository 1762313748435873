"""A data set's folder in the import dialog."""

import pytest

from inspector.gui.widgets import WRONG
from tests.split.applying.examples import FOLDER

pytestmark = pytest.mark.slow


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
