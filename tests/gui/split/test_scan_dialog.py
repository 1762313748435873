"""Opening a data set's folder in the window."""

import pytest

from inspector.base.folders import RESOURCES, reviews_folder
from inspector.gui.split.importing.dialog import ImportDialog
from inspector.gui.split.scan_dialog import ScanDialog

pytestmark = pytest.mark.slow

QUESTIONS = RESOURCES / "examples" / "questions"


def scanned_again(user):
    user.qtbot.waitUntil(lambda: user.dialog.preview is not None, timeout=60_000)


def test_a_folder_is_scanned_and_the_threshold_chosen_by_the_pairs_at_its_edge(user):
    user.drop(QUESTIONS)
    dialog, view = user.dialog, user.dialog.views["text"]
    assert dialog.headline.text().startswith("4 of")
    weakest = view.sides[0].text.toPlainText()
    assert "same order" in weakest
    user.click(view.stronger)
    assert "returned shoes" in view.sides[0].text.toPlainText()
    view.slider.setFocus()
    user.press("End")
    assert not dialog.confirm.isEnabled()  # the verdict on show is that of another threshold
    scanned_again(user)
    assert dialog.headline.text().startswith("2 of")
    assert "no pair reaches" in view.place.text()
    user.click("Review")
    assert user.page.headline.text().startswith("2 of")
    assert "text at 1" in user.page.basis.text()


def test_the_same_folder_resumes_its_review(user):
    user.drop(QUESTIONS)
    user.click("Review")
    user.press("A", "A", "Ctrl+W")
    user.drop(QUESTIONS)
    user.click("Review")
    assert user.page.headline.text() == "No leak found"


def test_cancel_leaves_nothing(user):
    user.drop(QUESTIONS, wait=False)
    user.qtbot.waitUntil(lambda: isinstance(user.dialog, ScanDialog))
    user.dialog.cancel.click()
    user.settle()
    assert (user.dialog, user.page) == (None, None)
    assert not reviews_folder().with_name("imports").exists()


def test_a_folder_that_needs_choices_says_why_and_leads_to_them(user, tmp_path):
    for fold in range(2):
        (tmp_path / f"fold{fold}.csv").write_text("id,split\na,train\nb,test\n")
    user.drop(tmp_path)
    assert "2 folds" in user.dialog.account.toPlainText()
    assert not user.dialog.confirm.isEnabled()
    user.click("Columns and link files…")
    assert isinstance(user.dialog, ImportDialog)


def test_a_table_is_scanned_from_the_import_dialog(user, tmp_path):
    (tmp_path / "cases.csv").write_text(
        "id,split,text\na,train,Where is my parcel\nb,test,where is my parcel?\n"
    )
    user.drop(tmp_path / "cases.csv")
    user.click("Scan for duplicates…")
    user.click("Review")
    assert (user.dialog, user.page.headline.text()) == (None, "1 of 1 test text leaks (100%)")
