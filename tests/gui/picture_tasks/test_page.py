import json
import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit

from inspector.base.words import sentence
from inspector.drawing.scene import Pictures
from inspector.gui.picture_tasks.details import TEXT_MARGINS
from inspector.picture_tasks.check import check_dataset
from inspector.picture_tasks.contract import ROWS_FILE
from inspector.picture_tasks.records.dataset import open_dataset
from inspector.review.verify import read_export
from tests.picture_tasks.tasks import make_task, mixed_tasks, write_dataset
from tests.picture_tasks.test_questions import posed
from tests.picture_tasks.trace_exports import read_rows, write_export
from tests.support import run, write_json

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "set", mixed_tasks())


@pytest.fixture
def page(user, folder):
    return opened(user, folder / ROWS_FILE)


def opened(user, path):
    user.window.open(path)
    user.settle()
    return user.page


def judgements(page):
    return "".join(page.session.state.judgement(position)[0] for position in range(5))


def legend(page):
    return [key.text for key in page.viewer.canvas.scene.legend]


def choose(user, facet, text):
    user.page.filters.choices[facet].setFocus()
    user.press("Home")
    for _ in range(30):
        if user.page.filters.choices[facet].currentText().startswith(text):
            return user.page.gallery.positions.tolist()
        user.press("Down")
    raise AssertionError(text)


def test_the_worst_instance_is_shown_first_with_both_answers(page):
    details = page.viewer.details
    assert page.headline.text() == sentence(page.session.review.verdict.text)[:-1]
    assert page.headline.text().startswith("Not valid")
    assert page.gallery.positions.tolist() == [1, 2, 3, 0, 4]
    assert details.question.text() == "How many arrows point into node A?"
    assert (details.stored.text(), details.recomputed.text()) == ("Stored 3", "Recomputed 1")
    assert legend(page) == ["queried node", "counted edge", "error"]
    assert isinstance(page.viewer.canvas.scene.layers[0], Pictures)
    assert details.prompts.toPlainText().count("How many arrows point into node A?") == 2


def test_a_review_by_keyboard_survives_a_restart_and_exports_a_clean_set(user, page, folder, tmp_path):
    user.press("R")
    user.answer("The answer is wrong.")
    user.press("R", "Return", "A", "A", "Ctrl+Z")
    assert (judgements(page), page.gallery.current) == ("urrau", 0)
    user.restart()
    page = opened(user, folder)
    assert judgements(page) == "urrau"
    assert page.viewer.details.reason.text() == "first reviewer: The answer is wrong."
    assert page.headline.text() == "Valid after 2 rejections, 1 acceptance; 3 instances kept"
    out = user.export(tmp_path / "out")
    assert read_export(out).state.rejected_indices == {1, 2}
    assert not check_dataset(open_dataset(out / "dataset")).has_findings


def test_a_rejection_without_a_reason_is_not_made(user, page):
    user.press("R", "Ctrl+A", "Backspace", "Return", "Escape")
    assert (judgements(page), page.gallery.current) == ("uuuuu", 1)


def test_the_reason_for_a_rejection_is_filled_in_from_the_findings(user, page):
    user.press("R")
    assert user.dialog.text.text() == page.session.state.instances[1].findings[0].message
    user.press("Escape", "Shift+Right", "R")
    assert user.dialog.text.text() == "Answer is wrong. Edges merge."
    user.press("Escape", "B", "R")  # in blind mode, the finding would tell the answer
    assert user.dialog.text.text() == ""


def test_escape_leaves_the_search_box(user, page):
    user.press("Ctrl+F", "Escape", "A")
    assert (page.filters.search.text(), judgements(page)) == ("", "uauuu")


def test_the_misreading_of_a_warning_is_drawn_and_can_be_switched_off(user, page):
    user.press("J")
    assert "missed" in legend(page)
    user.click("Misreading")
    assert "missed" not in legend(page)
    user.press("M", "B")
    assert legend(page) == []


def test_a_long_finding_is_shown_whole_at_any_width(user, page):
    user.press("J")
    findings = page.viewer.details.findings
    for width in range(300, 480, 30):
        page.viewer.details.setFixedWidth(width)
        user.qtbot.wait(150)  # a list lays its rows out again only after a delay
        room, item = findings.visualItemRect(findings.item(0)).marginsRemoved(TEXT_MARGINS), findings.item(0)
        needed = findings.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, item.text())
        assert findings.fontMetrics().lineSpacing() < needed.height() <= room.height()
        assert room.right() < findings.viewport().width()


def test_rejections_that_skew_the_set_are_warned_of(user, tmp_path):
    tasks = [make_task(seed=n, mode="in_degree" if n < 3 else "out_degree") for n in range(5)]
    for task in tasks[:3]:
        task.run["target_degree"] = 4
    page = opened(user, write_dataset(tmp_path / "set", tasks))
    assert not page.skew.isVisible()
    user.press("Ctrl+R", "Return")
    assert page.skew.isVisible()
    assert "answer 1 keeps 0 of 3" in page.skew.text()
    user.press("Ctrl+E")
    assert "answer 1 keeps 0 of 3" in user.dialog.cautions.text()


def test_a_selection_is_decided_as_one_event(user, page):
    user.click_row(page.gallery, 1)
    user.click_row(page.gallery, 3, Qt.KeyboardModifier.ControlModifier)
    user.press("A")
    assert judgements(page) == "auauu"
    user.press("Ctrl+A", "R")
    user.answer("All of them.")
    assert judgements(page) == "rrrrr"
    user.press("Ctrl+Z")
    assert judgements(page) == "auauu"
    user.press("Ctrl+A", "Backspace")
    assert judgements(page) == "uuuuu"


def test_one_button_rejects_all_that_is_flagged(user, page):
    page.session.last_reason = "True of one instance only."
    user.click("reject-flagged")
    assert user.dialog.text.text() == "The checks found an error or a warning."
    user.answer("Flagged by the checks.")
    assert judgements(page) == "urruu"
    assert not page.commands["reject-flagged"].isEnabled()


def test_rejecting_everything_is_not_shown_as_a_clean_set(user, page):
    user.press("Ctrl+A", "R")
    user.answer("wrong generator")
    assert "nothing left to export" in page.detail.text()


def test_filters_narrow_the_gallery_together(user, page):
    assert choose(user, "layout", "Circular") == [1, 2, 3, 0, 4]
    assert choose(user, "finding", "Edges merge") == [2]
    assert choose(user, "finding", "Errors and warnings") == [1, 2]
    assert choose(user, "degree", "3") == [1]
    assert choose(user, "finding", "No finding") == [4]
    assert choose(user, "degree", "Any") == [0, 4]
    assert choose(user, "query", "Out-degree") == [0]
    assert choose(user, "decision", "Rejected") == []
    assert not page.commands["accept"].isEnabled()


def test_deciding_under_the_unreviewed_filter_skips_no_instance(user, page):
    choose(user, "decision", "Unreviewed")
    page.take_focus()
    user.press("A", "A", "A", wait=False)
    user.settle()
    assert (judgements(page), page.gallery.positions.tolist(), page.gallery.current) == ("uaaau", [0, 4], 0)


def test_an_instance_is_found_by_its_index_or_id(user, page):
    for text in ("3", page.session.state.instances[3].id[7:20]):
        user.press("Ctrl+F")
        user.answer(text)
        assert page.viewer.details.title.text() == "Instance 3"
    assert judgements(page) == "uuuuu"


def test_overlays_switch_off_and_the_zoom_stays(user, page):
    user.press("+")
    scale, layers = page.viewer.canvas.camera.scale, len(page.viewer.canvas.scene.layers)
    user.press("C", "X")
    assert len(page.viewer.canvas.scene.layers) == layers + 3
    user.click("counted")
    assert legend(page) == ["queried node", "error"]
    user.press("O")
    assert (len(page.viewer.canvas.scene.layers), page.viewer.canvas.camera.scale) == (1, scale)


def test_the_close_up_shows_the_queried_node_or_the_chosen_finding(user, page):
    user.press("J")
    assert (page.viewer.magnifier.camera.x, page.viewer.magnifier.camera.y) == (470, 240)
    user.click_row(page.viewer.details.findings, 0)
    left, _, right, _ = page.session.state.instances[2].findings[0].place
    assert page.viewer.magnifier.camera.x == (left + right) / 2


def test_blind_mode_gives_nothing_away_until_an_answer_is_typed(user, page):
    details = page.viewer.details
    user.click(details.tabs.tabBar(), details.tabs.tabBar().tabRect(2).center())
    assert '"target_degree": 1' in details.trace.toPlainText()
    user.press("B")
    tile = page.gallery.tile_of(1)
    assert (tile.question, tile.remark, legend(page)) == ("in-degree", "Not answered yet", [])
    assert (len(page.viewer.canvas.scene.layers), len(page.viewer.magnifier.scene.layers)) == (1, 0)
    user.press("Q", "E", "W")
    assert len(page.viewer.canvas.scene.layers) == 1
    assert not details.stored.isVisible()
    assert not page.filters.choices["degree"].isEnabled()
    assert (
        details.trace.toPlainText()
        == details.findings.item(0).text()
        == "Hidden until you have given your answer."
    )
    user.press("1")
    assert (details.guess.text(), details.stored.isVisible()) == ("Yours 1", True)
    assert "counted edge" in legend(page)
    user.press("J")
    assert not details.stored.isVisible()


def test_blind_answers_are_kept_in_the_trail_and_their_agreement_is_reported(user, page, folder, tmp_path):
    user.press("B", "1", "J")  # the stored answers are 3 and 2
    user.click("2")
    user.press("K", "3", "Ctrl+Z")  # neither changes an answer once the truth is out
    user.restart()
    page = opened(user, folder)
    user.press("B")
    assert page.viewer.details.guess.text() == "Yours 1"
    agreement = "Blind answers that agree with the stored one: 1 of 2 (50%)."
    assert agreement in page.detail.text()
    assert choose(user, "finding", "A blind answer differs") == [1]
    out = user.export(tmp_path / "out")
    notes = [(each.about, each.reason) for each in read_export(out).trail.events if each.action == "note"]
    assert notes == [("blind answer to 1", "1"), ("blind answer to 2", "2")]
    assert agreement in run("verify", out).stdout
    assert agreement in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("name", "start"), [("unique_neighbor_label", "Return"), ("mst_weight", None)])
def test_a_label_or_a_long_number_is_typed_blind_without_setting_off_a_shortcut(user, tmp_path, name, start):
    task = posed(name)
    page, answer = (
        opened(user, write_json(tmp_path / "one.json", {**task.row, **task.trace})),
        str(task.row["answer_gt"]["value"]),
    )
    details = page.viewer.details
    user.press("B")
    assert details.question.text() == task.row["prompt"].splitlines()[0]
    if start:
        user.press(start, "A", "R", "B", *["Backspace"] * 3)
    user.press(*answer)
    assert (details.stored.isVisible(), page.session.review.trail.events) == (False, ())
    user.press("Return")
    assert details.guess.text().lower() == f"yours {answer.lower()}"
    assert "1 of 1 (100%)" in page.detail.text()
    assert (page.session.state.judgement(0), page.gallery.hasFocus()) == ("unreviewed", True)


def test_an_unknown_task_is_shown_and_keeps_the_verdict_open(user, tmp_path):
    tasks = [make_task(), make_task(seed=2, fill="#903050")]
    tasks[1].row["task"] = "task_charts__bar"
    page = opened(user, write_dataset(tmp_path / "set", tasks))
    assert page.headline.text().startswith("Inconclusive")
    assert "is not a node-link task" in page.viewer.details.findings.item(0).text()
    assert isinstance(page.viewer.canvas.scene.layers[0], Pictures)
    user.press("Ctrl+R", "Return")
    assert page.headline.text().startswith("Valid")


def test_an_export_of_trace_is_reviewed_and_written_back(user, folder, tmp_path):
    source = write_export(folder, tmp_path / "train.parquet", "embedded")
    page = user.drop(source)
    assert isinstance(page.viewer.canvas.scene.layers[0], Pictures)
    user.press("Ctrl+R", "Return")
    user.export(tmp_path / "review")
    user.menu("File", "Finish…")
    assert (user.dialog.data.target, user.dialog.trail.target) == (tmp_path / "train-corrected", None)
    user.click(user.dialog.data.folder)
    user.type(folder)
    assert not user.dialog.confirm.isEnabled()
    user.answer(tmp_path / "kept")
    user.click("Done")
    assert user.notice.endswith("train.parquet: 3 instances kept, 2 rejected.")
    assert read_rows(tmp_path / "kept/train.parquet") == [read_rows(source)[n] for n in (0, 3, 4)]


def test_plots_show_requested_against_used_and_what_is_kept(user, page):
    user.press("R")
    user.answer("Wrong.")
    user.click("Spread")
    assert page.spread.isVisible()
    assert (page.spread.layouts.rows["Circular"], page.spread.layouts.rows["Spring"]) == ([4, 5], [1, 0])
    assert (page.spread.degrees.rows["3"], page.spread.degrees.rows["4"]) == ((2, 1), (0, 0))


def test_the_views_keep_their_keys_and_the_steps_have_others(user, page):
    for key, view in ("Ctrl+2", page.spread), ("Ctrl+3", page.sheet), ("Ctrl+1", page.viewer.canvas):
        user.press(key)
        assert view.isVisible()
    user.press("Alt+1")
    assert user.window.welcome.isVisible()
    user.press("Ctrl+3")
    assert page.isVisible()


def test_predictions_are_scored_and_drawn(user, page, tmp_path):
    lines = [
        {
            "instance_id": each.id,
            "answer": 0 if each.index == 1 else each.answer,
            "annotation": np.reshape(each.annotation, (-1, 2, 2)).tolist(),
        }
        for each in page.session.state.instances
    ]
    (tmp_path / "model.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-8")
    user.press("Ctrl+P")
    user.choose_path(tmp_path / "model.jsonl")
    assert page.sheet.isVisible()
    assert page.sheet.bars.rows == {
        "All (5)": (0.8, 1, 0.8),
        "Clean (3)": (1, 1, 1),
        "Flagged (2)": (0.5, 1, 0.5),
    }
    assert {"true segment", "predicted segment"} <= set(legend(page))
    assert choose(user, "finding", "The model is wrong") == [1]
    user.press("Ctrl+P")
    user.choose_path(write_json(tmp_path / "other.json", [1]))
    assert "No line is a prediction" in user.notice


def test_a_lone_record_is_drawn_from_its_geometry(user, tmp_path):
    page = opened(user, write_json(tmp_path / "one.json", make_task().trace))
    assert page.viewer.canvas.scene.caption.startswith("Drawn from the record")
    assert page.gallery.tile_of(0).picture.width() > 0


def test_broken_records_and_hostile_text_are_shown_as_text(user, tmp_path):
    task = make_task()
    task.nodes["A"]["label"] = "<b>x</b>\u202e" + "y" * 10_000
    task.run["layout_variant_used"] = "<i>z</i>"
    folder = write_dataset(tmp_path / "set", [task, make_task(seed=2)])
    rows = (folder / ROWS_FILE).read_text("utf-8").replace("images/000001", "../000001")
    (folder / ROWS_FILE).write_text(rows + "{broken\n", "utf-8")
    page, messages = opened(user, folder / ROWS_FILE), []
    for _ in range(3):
        messages.append(page.viewer.details.findings.item(0).text())
        user.press("J")
    assert sorted(message[:14] for message in messages) == [
        "An edge ends a",
        "The instance c",
        'The path "../0',
    ]
    assert user.window.width() == 1280


def test_pictures_that_have_moved_can_be_located(user, page, folder, tmp_path):
    moved = shutil.move(folder, tmp_path / "moved")
    user.press("J")
    assert not isinstance(page.viewer.canvas.scene.layers[0], Pictures)
    user.menu("File", "Locate the pictures…")
    user.choose_path(moved)
    assert isinstance(page.viewer.canvas.scene.layers[0], Pictures)


def test_every_control_has_a_name(page):
    for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit):
        for widget in filter(lambda widget: widget.isVisible(), page.findChildren(kind)):
            assert widget.accessibleName() or (kind is QAbstractButton and widget.text()), widget
