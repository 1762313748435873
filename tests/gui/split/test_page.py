"""The page of a split, through real clicks and keys."""

import json
import shutil
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.base.errors import refusal
from inspector.base.folders import RESOURCES
from inspector.base.pictures import NoPicture
from inspector.drawing.scene import Item, Pictures
from inspector.gui import settings
from tests.split.oracle import document_of
from tests.support import real_data, run, write_json

pytestmark = pytest.mark.slow

ADDING = Qt.KeyboardModifier.ShiftModifier
LEAKY = document_of(
    {"train": "a1 a2 a3 b1 b2 c1 d1 d2 e1", "test": "a4 b3 c2 f1"},
    ["a1 a4", "a2 a4", "a3 a4", "b1 b2", "b2 b3", "c1 c2", "d1 d2"],
    link_evidence=[{"score": 0.9, "source": "finder"}] * 7,
)


@pytest.fixture
def page(user, tmp_path):
    return user.drop(write_json(tmp_path / "leaky.json", LEAKY))


def listed(page):
    return [page.components.table.text(row) for row in range(page.components.table.count)]


def case(page, name):
    return Item("case", int(page.session.state.split.cases_of([name])[0]))


def history(page):
    return [(event.summary, event.reason) for event in page.session.review.trail.events[1:]]


def test_the_verdict_and_the_worst_components_come_first(page):
    assert page.headline.text() == "3 of 4 test cases leak (75%)"
    assert page.basis.text().count("7 links") == 1
    assert listed(page) == ["a1", "b1", "c1"]
    assert page.stage.title.text() == "Overview"
    assert page.tiles.accessibleDescription() == "train: 9, 6 leaked; test: 4, 3 leaked"


def test_a_review_by_keyboard_ends_in_an_export_that_verifies(user, page, tmp_path):
    user.press("J", "1")
    assert (page.stage.title.text(), page.history.progress.text()) == ("b1 and 2 more", "1 fixed, 2 to go")
    assert page.tiles.accessibleDescription() == "train: 10 +1, 3 leaked; test: 3 −1, 2 leaked"
    user.press("2", "R")
    assert not user.dialog.confirm.isEnabled()
    user.answer("Different animals")
    assert page.headline.text() == "No leak found"
    assert listed(page) == ["a1", "b1", "c1"]
    folder = user.export(tmp_path / "export")
    assert run("check", folder / "split.json").exit_code == 0
    assert "No leak found after 3 moves, 1 revoked link." in run("verify", folder).stdout


def test_keys_that_outrun_the_disk_each_get_their_own_component(user, page):
    user.press("J")
    user.press("1", "2", "1", wait=False)
    user.settle()
    moves = ["Moved a4 to train", "Moved 2 cases to test", "Moved c2 to train"]
    assert [summary for summary, _ in history(page)] == moves
    assert page.session.state.valid


def test_undo_shows_what_it_changed_and_survives_a_restart(user, page, tmp_path):
    user.press("J", "1", "1", "Ctrl+Z")
    assert (page.stage.title.text(), listed(page)) == ("b1 and 2 more", ["b1", "c1"])
    user.restart()
    page = user.drop(tmp_path / "leaky.json")
    assert "Resumed" in user.notice
    user.press("Ctrl+Y")
    assert listed(page) == ["c1"]
    user.press("Ctrl+Z", "Ctrl+Z")
    assert listed(page) == ["a1", "b1", "c1"]


def test_after_an_undo_no_leak_is_skipped_in_the_list_of_all(user, page):
    user.click("All")
    page.take_focus()
    user.press("J", "1", "Ctrl+Z", "1")
    assert page.stage.title.text() == "b1 and 2 more"


def test_a_lock_that_is_still_on_its_way_to_the_disk_holds(user, page):
    user.press("J")
    disk = threading.Event()
    user.window.writer.run(lambda job: disk.wait(), lambda _: None)
    user.press("L", "2", wait=False)
    disk.set()
    user.settle()
    assert (history(page), page.stage.title.text()) == ([("Locked 4 cases", "")], "a1 and 3 more")


def test_after_the_last_component_comes_the_overview_unless_its_edit_is_refused(user, page):
    user.press("J", "J", "J", "L", "1")
    assert page.stage.title.text() == "c1 and 1 more"
    user.press("L", "1")
    assert (page.focus, page.stage.title.text()) == (None, "Overview")
    assert len(page.stage.canvas.scene.layers[0].rects) == 2


def test_a_slow_edit_shows_that_it_is_being_saved(user, page, qtbot):
    disk = threading.Event()
    user.window.writer.run(lambda job: disk.wait(), lambda _: None)
    qtbot.waitUntil(user.window.busy.isVisible)
    disk.set()
    user.settle()
    assert not user.window.busy.isVisible()


def test_the_name_is_asked_once(user, page):
    settings.remember("reviewer", "")
    user.press("J", "1")
    user.answer("second reviewer")
    user.press("1")
    assert page.session.review.trail.reviewers == ["second reviewer"]
    assert listed(page) == ["c1"]


def test_cases_picked_on_the_canvas_are_moved_and_excluded(user, page):
    canvas = page.stage.canvas
    user.click_item(canvas, Item("component", case(page, "a1").number))
    user.click_item(canvas, case(page, "a1"))
    user.click_item(canvas, case(page, "a2"), ADDING)
    assert page.details.cases.selected_rows().tolist() == [0, 1]
    user.click(page.details.reason)
    user.answer("Same shoot")
    user.click("assign-2")
    shares = page.components.table.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    assert "1 train\n3 test" in shares
    assert page.stage.title.text() == "a1 and 3 more"
    user.click_row(page.details.cases, 2)
    assert canvas.selection == [case(page, "a3")]
    user.click("exclude")
    assert history(page) == [("Moved 2 cases to test", "Same shoot"), ("Excluded a3", "Same shoot")]
    assert page.details.cases.text(2, 1) == "excluded"
    assert listed(page) == ["b1", "c1"]
    user.press("1")
    assert page.details.cases.text(2, 1) == "train"


def test_a_link_is_revoked_and_declared_again_with_its_evidence(user, page):
    user.press("J", "J", "E")
    assert [page.details.links.text(0, column) for column in (0, 1)] == ["b2 – b3", "0.9 · finder"]
    user.press("R")
    user.answer("Not alike")
    assert listed(page) == ["a1", "c1"]
    user.press("/")
    user.answer("b2")
    user.click_row(page.details.links, 1)
    assert page.details.links.text(1, 1) == "revoked"
    user.press("D")
    assert user.dialog.reason.text() == "Not alike"
    user.answer("Alike after all")
    assert page.details.links.text(0, 1) == "0.9 · finder"
    assert history(page)[1] == ("Declared the link b2 – b3", "Alike after all")


def test_revoking_goes_on_to_the_next_crossing_link_and_then_to_the_next_component(user, page):
    user.press("J", "E", "Down")
    offered = []
    for _ in range(5):
        user.press("R")
        offered.append(user.dialog.windowTitle().removeprefix("Revoke "))
        user.answer("Not alike")
    assert offered == ["a2 – a4", "a3 – a4", "a1 – a4", "b2 – b3", "c1 – c2"]
    assert (page.headline.text(), page.stage.title.text()) == ("No leak found", "Overview")


def test_a_component_that_sinks_in_the_list_makes_none_be_skipped(user, page):
    user.press("J", "C", "X", "Down", "X", "Esc")
    assert listed(page) == ["b1", "a3", "c1"]
    user.press("1")
    assert page.stage.title.text() == "b1 and 2 more"


def test_an_edit_that_the_store_refuses_comes_back_to_its_component(user, page, monkeypatch):
    def full_disk(review):
        raise refusal("", "The disk is full.")

    monkeypatch.setattr(page.session.journal_writer, "commit", full_disk)
    user.press("J", "J", "1")
    assert (user.notice, page.stage.title.text()) == ("The disk is full.", "b1 and 2 more")
    user.click_row(page.components.table, 2)
    assert user.notice == ""


def test_an_inconclusive_split_says_so_in_the_header_and_at_the_export(user, tmp_path):
    record = {"version": 2, "imports": [{}], "coverage": {"linked": ["train"]}}
    document = document_of({"train": "A B", "test": "C"}, ["A B"], inspector=record)
    page = user.drop(write_json(tmp_path / "hole.json", document))
    assert (page.headline.text(), 'No link touches "test"' in page.basis.text()) == ("Inconclusive", True)
    user.press("Ctrl+E")
    assert (user.dialog.verdict.text()[:13], user.dialog.confirm.text()) == ("Inconclusive.", "Write anyway")


def test_a_carry_leaves_the_test_set_alone_until_asked(user, page, tmp_path):
    user.press("J", "1", "2")
    earlier = user.export(tmp_path / "earlier")
    page = user.drop(write_json(tmp_path / "again.json", LEAKY | {"name": "again"}))
    user.menu("Review", "Carry decisions from an export…")
    user.choose_path(earlier)
    assert user.dialog.stale.count == 2
    user.click("Also carry the 3 decisions on the test set")
    assert (user.dialog.stale.count, user.dialog.unfreeze.isVisible()) == (0, False)
    user.click("Apply")
    assert page.session.state.components.mixed_count == 1
    assert "First by " in page.history.table.text(0, 4)


def test_a_declared_link_joins_two_components(user, page):
    user.press("D")
    user.type("d1")
    user.press("Tab")
    user.type("F1")
    assert user.dialog.problem.text() == 'No case has the id "F1".'
    user.type("f1 ")
    user.press("Tab")
    user.answer("The same picture")
    assert page.headline.text() == "4 of 4 test cases leak (100%)"


def test_a_membership_is_revoked_and_the_group_stays_joined(user, tmp_path):
    evidence = [{"group": "patient 7"}] * 2
    document = document_of({"x": "B C", "y": "A"}, ["A B", "A C"], link_evidence=evidence)
    page = user.drop(write_json(tmp_path / "groups.json", document))
    user.press("J", "E")
    assert page.details.links.text(0) == "A in patient 7"
    user.press("R")
    user.answer("A typing error")
    assert page.headline.text() == "No leak found"


def test_a_refused_edit_keeps_its_component_and_its_error_goes_with_the_next_action(user, page):
    user.press("J", "L", "1")
    assert ("Locked cases cannot be moved" in user.notice, page.stage.title.text()) == (True, "a1 and 3 more")
    user.press("L")
    assert user.notice == ""
    user.press("1")
    assert [summary for summary, _ in history(page)] == [
        "Locked 4 cases",
        "Unlocked 4 cases",
        "Moved a4 to train",
    ]


def test_the_default_repair_is_previewed_then_applied_and_undone_as_one(user, page):
    user.press("A")
    assert (page.bar.preview.plan.options.strategy, page.bar.preview.plan.excluded) == ("keep-test", 5)
    assert page.headline.text().startswith("After the plan")
    user.press("J", "1")
    assert not history(page)
    user.press("Esc", "Esc")
    assert (page.bar.isVisible(), page.headline.text()) == (False, "3 of 4 test cases leak (75%)")
    user.press("A")
    user.click("apply")
    assert (len(history(page)), page.headline.text()) == (1, "No leak found")
    assert (page.components.filter.buttons[1].isChecked(), listed(page)) == (True, ["a1", "b1", "c1"])
    assert all(cell.plot is None for cell in page.components.listing.cells(0))  # a bar would look mixed
    user.press("Ctrl+Z")
    assert listed(page) == ["a1", "b1", "c1"]


def test_the_list_is_searched_and_sorted(user, page):
    header = page.components.table.horizontalHeader()
    user.click("All")
    user.click(header.viewport(), QPoint(20, 10))
    assert listed(page) == ["a1", "b1", "c1", "d1", "e1", "f1"]
    user.click(header.viewport(), QPoint(20, 10))
    assert listed(page)[0] == "f1"
    user.click(page.components.filter.buttons[0])
    user.press("Ctrl+F")
    user.type("B3")
    assert listed(page) == ["b1"]
    user.type("(")
    assert listed(page) == []
    user.answer("d2")
    assert (listed(page), page.stage.canvas.selection) == (["d1"], [case(page, "d2")])


def test_the_canvas_pans_zooms_fits_and_describes(user, page):
    user.press("J")
    canvas = page.stage.canvas
    fitted, point = canvas.camera, canvas.point_of(case(page, "a1"))
    wheel = QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(canvas, QWheelEvent(point, point, *wheel, Qt.ScrollPhase.NoScrollPhase, False))
    assert canvas.camera.scale > fitted.scale
    assert (canvas.point_of(case(page, "a1")) - point).manhattanLength() < 1
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
    QTest.mouseMove(canvas, QPoint(45, 5))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=QPoint(45, 5))
    assert canvas.point_of(case(page, "a1")).x() == pytest.approx(point.x() + 40)
    user.press("F")
    assert canvas.camera == fitted
    assert canvas.describe(Item("edge", 0)) == "a1 – a4\ncrossing; score 0.9; from finder"


def test_a_note_names_its_case(user, page):
    user.press("J", "M")
    user.answer("Ask the photographer")
    assert history(page) == [("Note on a1", "Ask the photographer")]


def test_every_crossing_link_of_a_large_component_can_be_reached(user, tmp_path):
    ids = [f"c{number:04}" for number in range(3000)]
    links = [f"{ids[number - 1]} {ids[number]}" for number in range(1, 3000)]
    document = document_of({"x": " ".join(ids[:1000] + ids[2500:]), "y": " ".join(ids[1000:2500])}, links)
    page = user.drop(write_json(tmp_path / "long.json", document))
    user.press("J")
    assert page.stage.canvas.point_of(case(page, "c2500")) is None
    user.press("E", "Down")
    assert page.details.links.text(1) == "c2499 – c2500"
    assert page.stage.canvas.point_of(case(page, "c2500")) is not None


def test_twelve_folds_have_keys_a_matrix_and_label_counts(user, tmp_path):
    document = document_of({f"fold {n}": f"a{n} b{n}" for n in range(1, 13)}, ["a1 a10", "b1 b2", "b2 a2"])
    for each in document["cases"]:
        each["label"] = each["id"][0]
    page = user.drop(write_json(tmp_path / "folds.json", document))
    user.press("G")
    matrix = page.stage.plots[1].table
    assert [matrix.text(0, 2), matrix.text(1, 1), matrix.text(0, 10), matrix.text(2, 1)] == [
        "1",
        "2",
        "1",
        "0",
    ]
    user.press("J", "0", ".", "End", "Return")
    assert [summary for summary, _ in history(page)] == [
        "Moved 3 cases to fold 10",
        "Moved 2 cases to fold 12",
    ]
    user.press("B")
    assert page.stage.plots[2].table.text(1, 10) == "+2   3"
    assert user.window.size().toTuple() == (1280, 720)


def test_pictures_are_shown_and_can_be_located_when_they_have_moved(user, tmp_path):
    data = shutil.copytree(RESOURCES / "examples" / "split", tmp_path / "data")
    page = user.drop(shutil.move(data / "split.json", tmp_path / "split.json"))
    user.press("V")
    assert [side.content for side in page.stage.compare.sides] == [NoPicture.MISSING] * 2
    user.click("locate")
    user.choose_path(data)
    assert not page.lost_bar.isVisible()
    assert all(isinstance(side.content, QImage) for side in page.stage.compare.sides)
    (pictures,) = [layer for layer in page.stage.canvas.scene.layers if isinstance(layer, Pictures)]
    assert all(path.is_file() for path in pictures.sources)


def test_texts_are_compared_and_a_broken_picture_gets_a_placeholder(user, tmp_path):
    files = {
        "A.txt": "<b>The cat</b> sat down.",
        "B.txt": "<b>The dog</b> sat down.",
        "C.png": "no picture",
        "D": "\0",
    }
    document = document_of({"x": "A C", "y": "B D"}, ["A B", "C D"])
    for (name, text), each in zip(files.items(), sorted(document["cases"], key=str), strict=True):
        (tmp_path / name).write_text(text)
        each["path"] = name
    page = user.drop(write_json(tmp_path / "texts.json", document))
    user.press("V")
    first, second = page.stage.compare.sides
    assert first.text.toPlainText() == files["A.txt"]
    assert [[piece for piece, differs in side.content if differs] for side in (first, second)] == [
        ["cat"],
        ["dog"],
    ]
    user.press("J")
    assert [first.content, second.content] == [NoPicture.BROKEN] * 2


def test_a_split_without_links_is_no_quiet_pass(user, tmp_path):
    page = user.drop(write_json(tmp_path / "one.json", document_of({"x": "A", "y": ""})))
    assert "Nothing was compared" in page.basis.text()
    user.press("J", "C", "X")
    assert page.headline.text() == "No leak found"


@pytest.mark.parametrize(
    ("name", "headline"),
    [
        ("cifar10", "289 of 10,000 reserved cases leak (3%)"),
        ("pdbbind", "87 of 285 reserved cases leak (31%)"),
    ],
)
def test_the_main_job_on_real_data(user, tmp_path, name, headline):
    path = real_data(f"{name}/split.json")
    before = path.read_bytes(), path.stat().st_mtime_ns
    assert user.drop(path).headline.text() == headline
    user.press("J", "1", "1", "Ctrl+Z", "E", "R")
    user.answer("Not alike")
    user.restart()
    assert len(user.drop(path).session.review.trail.standing) == 2
    user.press("A", "A")
    folder = user.export(tmp_path / "export")
    assert json.loads(run("check", folder / "split.json", "--json").stdout)["valid"]
    assert run("verify", folder, "--require-valid").exit_code == 0
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
