"""The Check step: from a dropped data set to its review, or to its first split."""

import csv
import json
import shutil

import pytest
from PySide6.QtWidgets import QApplication

from inspector.base.folders import RESOURCES, imports_folder
from inspector.gui import settings
from inspector.gui.split.importing.dialog import ImportDialog
from inspector.gui.strip import Step
from inspector.review.verify import read_export
from tests.gui.test_window import unnamed
from tests.gui.words import COMMAND_LINE, HASH_NAME, matching
from tests.support import run

pytestmark = pytest.mark.slow

QUESTIONS = RESOURCES / "examples" / "questions"


def check_of(user, source):
    user.drop(source)
    return user.window.check


def visits(path, is_split=True):
    """Four visits of each of 20 patients. The last of each is in the test set."""
    rows = [
        f"v{n},p{n // 4},{'ab'[n // 4 % 2]},{n * 37 % 101 / 7:.2f}"
        + f",{'test' if n % 4 == 3 else 'train'}" * is_split
        for n in range(80)
    ]
    path.write_text("\n".join(["id,patient,label,value" + ",split" * is_split, *rows]))
    return path


def actions(user):
    return [event.action for event in user.page.session.review.trail.events]


def test_the_slider_changes_the_verdict_and_shows_the_pairs_at_its_edge(user):
    check = check_of(user, QUESTIONS)
    assert (check.headline.text()[:4], check.reading.samples.count > 1) == ("4 of", True)
    assert not unnamed(user.window)
    weakest = [side.content for side in check.finders.pairs.sides]
    user.click(check.finders.pairs.next)
    assert [side.content for side in check.finders.pairs.sides] != weakest
    check.finders.rows["text"].slider.setFocus()
    user.press("End", wait=False)
    assert not check.go_on.isEnabled()  # the verdict on show is that of another threshold
    user.settle()
    assert (check.headline.text()[:4], check.finders.rows["text"].slider.hasFocus()) == ("2 of", True)
    user.click("go-on")
    assert (user.page.headline.text()[:4], user.window.strip.current) == ("2 of", Step.REVIEW)
    assert user.page.session.state.split.metadata.scan.finders[1].threshold == 1


def test_the_same_data_offers_its_review_and_no_hash_is_a_name(user, tmp_path):
    check_of(user, QUESTIONS)
    user.press("Return", "A", "A")
    report = (user.export(tmp_path / "out") / "report.html").read_text("utf-8")
    assert (user.window.windowTitle(), HASH_NAME.search(report)) == ("questions – Graph Inspector", None)
    user.press("Ctrl+W")
    recent = user.window.welcome.recent
    assert [recent.text(0, column)[:13] for column in range(3)] == [
        "questions",
        "No leak found",
        "Finished, fir",
    ]
    assert (recent.text(0, 4), matching(HASH_NAME, user.window)) == (str(QUESTIONS.parent), [])
    assert check_of(user, QUESTIONS).headline.text() == "No leak found"
    user.click("Resume it")
    assert (user.page.isVisible(), len(user.page.session.review.trail.standing)) == (True, 1)


def test_stop_and_close_leave_nothing(user):
    user.drop(QUESTIONS, wait=False)
    user.qtbot.waitUntil(lambda: user.window.check is not None)
    user.click("Stop")
    assert not user.window.strip.buttons[Step.REVIEW].isEnabled()
    user.press("Ctrl+W")
    assert (user.window.check, user.page, imports_folder().exists()) == (None, None, False)


def test_an_answer_about_a_suspect_is_an_event_before_the_review_and_in_it(user, tmp_path):
    check = check_of(user, visits(tmp_path / "visits.csv"))
    assert (check.headline.text(), check.open_questions) == ("Inconclusive", 2)
    assert "patient: p" in check.cards[0].findChild(type(check.finders.pairs)).sides[1].text.toPlainText()
    user.click("More options")  # so that the side is long enough to scroll
    user.qtbot.waitUntil(lambda: check.cards[0].buttons[0].visibleRegion().isEmpty())
    user.click("They may be apart")
    assert not check.cards[0].buttons[0].visibleRegion().isEmpty()
    user.click("Undo")
    user.press("Return")  # the first answer of the first question has the keyboard
    assert (check.headline.text()[:8], check.open_questions) == ("20 of 20", 0)
    user.press("Return")
    assert (actions(user), user.page.headline.text()[:8]) == (["open", "answer"], "20 of 20")
    user.press("Ctrl+Z")
    user.restart()
    user.click_row(user.window.welcome.recent, 0)
    user.click("Answer…")
    user.click("They may be apart")
    assert actions(user) == ["open", "answer", "undo", "answer"]
    user.click("Equality is enough")  # a new scan, which keeps the answer
    assert user.window.check.headline.text() == "No leak found"


def test_a_hole_is_closed_by_its_button_and_opened_again_by_undo(user, tmp_path):
    source = shutil.copytree(QUESTIONS, tmp_path / "set")
    (source / "more").mkdir()
    (source / "more" / "other.csv").write_text("text\nSomething else entirely\n")
    check = check_of(user, source)
    assert ([hole.kind for hole in check.checking.holes], matching(COMMAND_LINE, user.window)) == (
        ["unexplained-files"],
        [],
    )
    user.click(next(each for each in check.cards[0].buttons if "ignored" in each.text()))
    assert (check.open_questions, bool(check.options.controls["ignore"].text())) == (0, True)
    user.click("Undo")
    assert check.open_questions == 1


def test_a_fault_offers_its_answers_and_leads_to_the_controls(user, tmp_path):
    for fold in range(2):
        (tmp_path / f"fold{fold}.csv").write_text(f"id,split,site\na,train,x\nb,test,{'xy'[fold]}\n")
    check = check_of(user, tmp_path)
    assert not check.go_on.isEnabled()
    user.click("Fold: 1")
    user.click("Group by…")
    assert QApplication.focusWidget() is check.options.controls["group"]
    user.click(check.options.links)
    assert (type(user.dialog), user.dialog.cases.fold.value) == (ImportDialog, "1")
    user.dialog.scan.setFocus()
    user.press("Return")  # presses the button that has the keyboard, and not Import
    assert (user.dialog, user.window.check.checking.scans.request.reading.options.fold) == (None, 1)


def test_tab_reaches_the_options_and_a_typed_one_scans_again_or_is_refused(user, tmp_path):
    check = check_of(user, visits(tmp_path / "visits.csv"))
    user.click("More options")
    reached = []
    for _ in range(70):
        user.press("Tab", wait=False)
        reached.append(QApplication.focusWidget())
    wanted = [*check.cards[0].buttons, check.against.file, *check.options.controls.values(), check.go_on]
    assert [each for each in wanted if each.isVisible() and each not in reached] == []
    check.options.controls["map"].setFocus()
    user.answer("test")
    assert (check.go_on.isEnabled(), matching(COMMAND_LINE, user.window)) == (False, [])
    user.answer("test=holdout")
    assert "20 in holdout" in check.reading.sizes.text()


def test_a_benchmark_is_compared_with(user, tmp_path):
    source = shutil.copytree(QUESTIONS, tmp_path / "set")
    with (source / "train.csv").open(encoding="utf-8") as stream:
        rows = list(csv.reader(stream))
    with (tmp_path / "quiz.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows[:2])
    check = check_of(user, source)
    user.click(check.against.file)
    user.choose_path(tmp_path / "quiz.csv")
    assert check.headline.text().startswith("1 of 1 quiz")


def test_changed_files_keep_the_decisions_of_a_review_that_was_never_exported(user, tmp_path):
    source = tmp_path / "set"
    texts = {name: f"The {name} is a long story about {name * 3}, told once more." for name in ("cat", "dog")}
    for part in ("train", "test"):
        (source / part).mkdir(parents=True)
        for name, text in (texts | {part: f"Only {part * 5} has these words."}).items():
            (source / part / f"{name}.txt").write_text(text)
    check_of(user, source)
    user.click("go-on")
    user.press("A", "A")
    (source / "train" / "dog.txt").write_text("Now it tells of something quite different.")
    user.press("Ctrl+E")
    user.aim_export(tmp_path / "refused")
    user.press("Return")
    assert "train/dog.txt" in user.dialog.failure.message.text()
    user.click("Check the data set again")
    user.click("Carry its decisions…")
    assert (user.dialog.stale.count, "train/dog.txt" in user.dialog.stale.text(0)) == (1, True)
    user.click("Apply")
    folder = user.export(tmp_path / "out")
    assert run("verify", folder, "--require-valid").exit_code == 0
    kept = {case["id"] for case in json.loads((folder / "split.json").read_bytes())["cases"]}
    assert ("train/cat.txt" in kept, "train/dog.txt" in kept) == (False, True)


def test_an_unsplit_table_opens_on_its_first_split(user, tmp_path):
    (tmp_path / "data").mkdir()
    check = check_of(user, visits(tmp_path / "data" / "visits.csv", is_split=False))
    assert (check.new_split.isVisible(), check.go_on.isEnabled()) == (True, False)
    user.click("Keep them together")
    check.new_split.test.setFocus()
    user.type("25")
    assert [check.new_split.table.text(row, 1) for row in range(2)] == ["60", "20"]
    user.click("step-finish")
    for each, name in ((user.dialog.trail, "trail"), (user.dialog.data, "split")):
        user.click(each.folder)
        user.type(tmp_path / name)
    user.press("Return")
    with (tmp_path / "split" / "visits.csv").open() as stream:
        places = {(row["patient"], row["split"]) for row in csv.DictReader(stream)}
    assert (len(places), sum(part == "test" for _, part in places)) == (20, 5)
    assert [event.action for event in read_export(tmp_path / "trail").trail.events][1:3] == ["answer", "draw"]
    user.click("Check it")
    assert "20 in test" in user.window.check.reading.sizes.text()


def test_the_question_that_has_the_keyboard_is_wholly_in_view(user, tmp_path):
    rows = [f"v{n},{n % 7},{n % 9},{n % 11},{n % 13},{'train' if n % 4 else 'test'}" for n in range(80)]
    (tmp_path / "t.csv").write_text("\n".join(["id,patient,speaker,video,lesion,split", *rows]))
    check = check_of(user, tmp_path / "t.csv")

    def asked():
        return [each for each in check.cards if each.isAncestorOf(QApplication.focusWidget())]

    def is_in_view():
        return all(each.visibleRegion().boundingRect().height() >= each.height() - 1 for each in asked())

    user.press("Return")
    assert asked() == check.cards[:1]
    user.qtbot.waitUntil(is_in_view)
    assert check.cards[-1].visibleRegion().isEmpty()
    reached = set()
    for key in ["Tab"] * 16 + ["Shift+Tab"] * 16:
        user.press(key)
        reached.update(asked())
        assert is_in_view()
    assert reached == set(check.cards)


def test_an_answer_stays_answered_while_the_reviewers_name_is_asked_for(user, tmp_path):
    settings.remember("reviewer", "")
    check = check_of(user, visits(tmp_path / "visits.csv"))
    asked = check.open_questions
    user.click("Keep them together")
    left, step = check.open_questions, user.window.strip.buttons[Step.CHECK]
    text = step.text()
    user.click("go-on")
    assert (user.dialog.windowTitle(), left < asked, step.text()) == ("Who is reviewing?", True, text)


def test_repair_leads_to_a_new_split(user):
    check = check_of(user, QUESTIONS)
    user.press("Return", "Ctrl+R")
    user.click("Draw a new split…")
    assert (user.dialog, check.new_split.isVisible(), check.go_on.text()) == (None, True, "Write the split…")


def test_a_new_split_keeps_the_names_of_the_partitions_and_counts_their_groups(user, tmp_path):
    path = visits(tmp_path / "visits.csv")
    path.write_text(path.read_text().replace(",train", ",val", 9).replace(",test", ",holdout"))
    check = check_of(user, path)
    user.click("Keep them together")
    user.click("Draw a new split…")
    table = check.new_split.table
    rows = [[table.text(row, column) for column in (0, 1, 3)] for row in range(table.count)]
    assert rows == [["train", "56", "14"], ["val", "8", "2"], ["holdout", "16", "4"]]
    assert "only 4 groups" in check.new_split.remark.text()
    settings.remember("export_folder", str(tmp_path))
    user.click("go-on")
    user.press("Return", "Return")
    assert str(tmp_path / "visits-split") in user.notice
    user.click("Check the new split")
    assert user.window.check.name == "visits-split"
    user.press("Ctrl+1")
    assert user.window.welcome.recent.text(0, 2).startswith("Split anew")
