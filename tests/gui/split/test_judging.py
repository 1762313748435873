"""The pair queue and the score's chart, by keys and clicks."""

import json
import re
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from inspector.base.errors import refusal
from inspector.base.pictures import NoPicture
from inspector.gui.split.judging.loader import LOADING
from inspector.split.judging import viewing
from tests.split.judging.questions import document
from tests.support import run, write_json

pytestmark = pytest.mark.slow


def open_queue(user, path, made=None, key="Q"):
    user.drop(write_json(path / "split.json", made or document()))
    user.press(key)
    return user.dialog


def on_show(queue):
    return [heading.name.text() for heading in queue.stage.headings]


def test_keys_judge_skip_and_undo_and_the_progress_survives_a_restart(user, tmp_path):
    queue = open_queue(user, tmp_path)
    assert [piece for piece, differs in queue.stage.texts[1].pieces if differs] == ["<b>old</b> "]
    user.press("N", "Space", wait=False)
    user.press("Y")
    assert (on_show(queue), queue.progress.text()) == (["a1", "a3"], "2 of 3 judged: 1 confirmed, 1 rejected")
    user.press("Ctrl+Z")
    assert (on_show(queue), queue.status.text()) == (["c1", "c2"], "Not judged")
    user.restart()
    queue = open_queue(user, tmp_path)
    assert (on_show(queue), queue.progress.text()) == (["a1", "a3"], "1 of 3 judged: 0 confirmed, 1 rejected")
    user.press("A", "Return")
    assert queue.message.isVisible()
    assert re.findall(r"\d+", queue.progress.text()) == ["3", "3", "2", "1"]
    user.press("Esc")
    assert user.page.session.state.components.mixed_count == 3


def test_a_conflict_is_settled_by_one_key_or_from_the_list_of_labels(user, tmp_path):
    user.drop(write_json(tmp_path / "split.json", document()))
    user.click("3 crossing label conflicts")
    queue = user.dialog
    user.press("2")
    assert on_show(queue) == ["a1", "a3"]
    user.press("Ctrl+2", "Up", "Return")
    assert queue.progress.text() == "2 of 2 conflicts settled"
    user.press("Esc")
    cases = json.loads((user.export(tmp_path / "out") / "split.json").read_bytes())["cases"]
    assert [case["label"] for case in cases[:5]] == [1, 1, 1, 3, 3]


def test_the_filters_narrow_the_queue(user, tmp_path):
    queue = open_queue(user, tmp_path)
    user.click("All")
    assert queue.position.text() == "Pair 1 of 4"
    user.click(queue.filters.min_score)
    user.answer("0,86")
    user.press("Y")
    assert (queue.position.text(), on_show(queue)) == ("Pair 2 of 2", ["a1", "a2"])


def test_a_verdict_that_cannot_be_stored_brings_its_pair_back(user, tmp_path, monkeypatch):
    def refuse(review):
        raise refusal("", "The disk is full.")

    queue = open_queue(user, tmp_path)
    monkeypatch.setattr(user.page.session.journal_writer, "commit", refuse)
    user.press("Y")
    assert (on_show(queue), queue.status.text()) == (["b1", "b2"], "Not judged")
    assert "The disk is full." in queue.notice.message.text()


def test_the_page_shows_the_texts_and_whole_labels_of_a_scanned_table(user, tmp_path):
    long, text = "balance_not_updated_after_transfer", "why did my top up fail today"
    (tmp_path / "cases.csv").write_text(f"split,label,text\ntrain,{long},{text}\ntest,other,{text} then\n")
    run("scan", tmp_path / "cases.csv", "-o", tmp_path / "split.json")
    user.drop(tmp_path / "split.json")
    user.press("V")
    test, train = user.page.stage.compare.sides
    assert (train.label.text(), test.label.text()) == (long, "other")
    assert [piece for piece, differs in test.content if differs] == ["then"]


def test_a_conflict_that_was_only_confirmed_is_not_called_done(user, tmp_path):
    queue = open_queue(user, tmp_path, key="Shift+Q")
    user.press("N", "Y")
    assert (on_show(queue), queue.status.text()) == (["a1", "a3"], "Confirmed as duplicates")


def with_pictures(folder):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 255, (6, 8, 3), np.uint8)).resize(
        (320, 240)
    )
    made = document()
    for case in made["cases"]:
        case["path"] = f"{case['id']}.png"
        picture.save(folder / case["path"])
    picture.transpose(Image.Transpose.ROTATE_90).save(folder / "b2.png")
    return made


def test_a_turned_copy_is_aligned_and_both_zoom_together(user, tmp_path):
    queue = open_queue(user, tmp_path, with_pictures(tmp_path))
    first, second = queue.stage.pictures
    assert first.picture == second.picture
    assert "turned a quarter to the right" in queue.evidence.text()
    width = second.place.width()
    user.press("+")
    assert second.place.width() == 1.5 * width
    user.press("D")
    assert (second.isVisible(), first.picture.pixelColor(99, 99).name()) == (False, "#000000")
    user.press("F")
    user.qtbot.waitUntil(lambda: first.picture is queue.stage.loaded.sides[1])


def test_a_slow_or_broken_picture_and_a_long_text_hold_nothing_up(user, tmp_path, monkeypatch):
    made, read, released = with_pictures(tmp_path), viewing.small_picture, threading.Event()
    (tmp_path / "a3.png").write_bytes(b"no picture")
    for row in (5, 6):
        made["cases"][row] |= {"path": None, "text": f"{row} " + "many words " * 100_000}
    user.drop(write_json(tmp_path / "split.json", made))
    monkeypatch.setattr(
        viewing,
        "small_picture",
        lambda path, side: (path.stem != "b1" or released.wait(60)) and read(path, side),
    )
    user.press("Q", wait=False)
    queue = user.dialog
    user.qtbot.waitUntil(lambda: queue.walk.row == 0 and queue.isActiveWindow())
    assert queue.stage.loaded is LOADING
    user.press("Space", wait=False)
    user.qtbot.waitUntil(lambda: queue.stage.pictures[1].picture is NoPicture.BROKEN)
    released.set()
    user.press("Space")
    assert "6,000" in queue.evidence.text()


def test_predictions_give_a_chart_that_stays_with_the_review(user, tmp_path):
    (tmp_path / "model.csv").write_text("id,prediction\na3,2\nb2,3\nc2,3\np2,1\n")
    open_queue(user, tmp_path, key="S")
    user.click("Predictions…")
    user.choose_path(tmp_path / "model.csv")
    assert '1 case has no usable prediction, and the score leaves that out: "z"' in user.dialog.remarks.text()
    user.click("Add to the review")
    user.restart()
    dialog = open_queue(user, tmp_path, key="S")
    assert (dialog.title.text(), dialog.chart.count) == ('Accuracy on "test", from "model.csv"', 3)
    user.press("Esc")
    assert json.loads((user.export(tmp_path / "out") / "score.json").read_bytes())["all"]["score"] == 0.75


def test_the_repair_dialog_excludes_duplicates_within_a_partition(user, tmp_path):
    made = document()
    made["links"], made["link_evidence"] = made["links"][:1], made["link_evidence"][:1]
    dialog = open_queue(user, tmp_path, made, "Ctrl+R")
    user.click(dialog.form.dedupe, QPoint(8, 8))
    assert (dialog.selected.plan.duplicates, dialog.selected.options.strategy) == (1, "keep-test")
