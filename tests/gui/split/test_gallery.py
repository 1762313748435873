"""The gallery, through real clicks and keys."""

import shutil

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPushButton

from inspector.base.folders import RESOURCES
from inspector.base.pictures import NoPicture
from inspector.drawing.palette import Ink
from inspector.gui.recent import RecentTable
from inspector.gui.split.gallery.painting import Thumbnail, more_place, tick_place
from inspector.gui.split.gallery.rows_view import OWN
from inspector.gui.theme import colour
from tests.split.judging.questions import document
from tests.split.oracle import document_of
from tests.support import run, write_json

pytestmark = pytest.mark.slow


@pytest.fixture
def gallery(user, tmp_path):
    made = document()
    made["cases"].append({"id": "clean", "partition": "train"})
    made["inspector"]["columns"] = [{"name": "text", "key": "text"}]
    made["inspector"]["scan"]["finders"][1]["near_misses"] = [["z", "p1", 0.75]]
    return user.drop(write_json(tmp_path / "questions.json", made)).gallery


def listed(user):
    return user.page.session.state.split.ids_of(user.page.gallery.view.cases)


def events(user):
    return [event.action for event in user.page.session.review.trail.events[1:]]


def excluded(user):
    state = user.page.session.state
    return state.split.ids_of((state.partition < 0).nonzero()[0])


def strip(view, number):
    return view.visualRect(view.model().index(number, 0))


def test_texts_open_on_the_gallery_with_their_differences_marked(user, gallery, qtbot):
    assert (user.page.shows_graph, listed(user)) == (False, ["c2", "a3", "b2", "p2"])
    qtbot.waitUntil(lambda: gallery.view.content(gallery.view.row(2), OWN) is not None)
    pieces = gallery.view.content(gallery.view.row(2), OWN).pieces
    assert "".join(piece for piece, differs in pieces if differs).strip() == "<b>old</b>"
    assert all(name in gallery.sidebar.hint.text().lower() for name in ("yellow", "pink"))


def test_bare_ids_open_on_the_graph(user, tmp_path):
    page = user.drop(write_json(tmp_path / "ids.json", document_of({"train": "a", "test": "b"}, ["a b"])))
    assert page.shows_graph
    user.press("V")
    assert listed(user) == ["b"]


def test_a_review_by_keyboard_is_a_trail_that_verifies(user, gallery, tmp_path):
    assert not user.page.commands["undo"].isEnabled()
    user.press("X", "X", "R", wait=False)
    user.settle()
    assert (events(user), excluded(user)) == (["exclude", "exclude", "revoke"], ["a1", "a2", "c1"])
    user.press("Ctrl+Z")
    assert (listed(user), gallery.view.case) == (["b2", "p2"], gallery.view.cases[0])
    user.press("Ctrl+A", "X")
    assert (user.page.session.state.valid, listed(user)) == (True, [])
    assert not user.page.commands["redo"].isEnabled()
    assert run("verify", user.export(tmp_path / "export")).exit_code == 0


def test_rows_are_ticked_and_decided_by_mouse_as_one_event(user, gallery):
    view = gallery.view
    for number in 0, 2:
        user.click(view.viewport(), tick_place(strip(view, number)).center())
    user.click("not-duplicate")
    assert "Mark as not duplicates" in [each.text() for each in user.dialog.findChildren(QPushButton)]
    user.answer("Other questions")
    assert (events(user), listed(user)) == (["revoke"], ["a3", "p2"])
    user.click("select-all")
    user.click("exclude-copies")
    assert excluded(user) == ["a1", "a2", "p1"]
    user.click(gallery.sidebar.progress.buttons[1])
    assert len(listed(user)) == 4
    assert not user.page.commands["exclude-copies"].isEnabled()


def test_the_row_with_the_cursor_is_not_ticked_and_gives_way_to_a_tick(user, gallery):
    view = gallery.view

    def after_ticking(*numbers):
        for number in numbers:
            user.click(view.viewport(), tick_place(strip(view, number)).center())
        return [
            number for number in range(view.count) if view.is_ticked(number)
        ], view.selected_rows().tolist()

    assert after_ticking() == ([], [0])
    assert after_ticking(1) == ([1], [1])
    assert after_ticking(2, 1) == ([2], [2])
    assert after_ticking(2) == ([], [2])
    assert after_ticking(1) == ([1], [1])
    user.press("Esc")
    assert after_ticking() == ([], [1])
    after_ticking(2)
    user.click("not-duplicate")
    assert listed(user) == ["c2", "a3", "p2"]


def test_one_match_of_many_is_reached_picked_and_decided(user, tmp_path):
    names = [f"m{number}" for number in range(9)]
    made = document_of({"train": " ".join(names), "test": "t"}, [f"{name} t" for name in names])
    view = user.drop(write_json(tmp_path / "many.json", made)).gallery.view
    user.press("V")
    assert view.tile_place(0, 2).isEmpty()
    user.click(view.viewport(), more_place(strip(view, 0)).center())
    user.click(view.viewport(), view.tile_place(0, 2).center())
    user.click("exclude-copies")
    assert view.picked == 2
    user.press(*["Right"] * 5)
    assert not view.tile_place(0, 7).isEmpty()
    user.press("Return", "Left")
    assert user.dialog.stage.headings[1].name.text() == "m7"
    user.press("Esc", "R")
    assert (excluded(user), view.row(0).copies) == (["m2"], 7)


def test_the_search_and_the_filters_narrow_the_rows_and_esc_clears_them(user, gallery):
    user.press("/")
    user.type("new CARD")
    assert listed(user) == ["b2"]
    user.press("Esc", "Esc")
    user.click(gallery.sidebar.min_score)
    user.type("0,85")
    assert listed(user) == ["c2", "a3"]
    user.click_row(gallery.sidebar.labels, 1)
    assert (gallery.sidebar.labels.text(1, 1), listed(user)) == ("2/2", ["a3"])
    user.press("Esc", "Esc")
    gallery.sidebar.source.setFocus()
    user.press("Down")
    assert listed(user) == ["p2"]
    gallery.sidebar.partition.setFocus()
    user.press("Up")
    assert listed(user) == ["p1"]


def test_one_key_turns_a_near_miss_into_a_leak(user, gallery):
    user.press("I")
    assert listed(user) == ["z"]
    user.press("D")
    assert (events(user), listed(user)) == (["declare"], [])
    user.press("I")
    assert "z" in listed(user)


def test_the_graph_shows_the_row_and_says_why_it_is_mixed(user, gallery):
    page = user.page
    user.press("End", "W")
    assert page.why.answer.isVisible()
    assert "share customer 7" in page.why.answer.text()
    user.press("X")
    assert (page.focus.title, events(user)) == ("p1 and 1 more", [])
    user.press("V", "1")
    assert (events(user), listed(user)) == (["assign"], ["c2", "a3", "b2"])


def test_a_previewed_plan_shows_what_it_would_exclude_and_takes_no_decision(user, gallery):
    user.press("A", "X")
    assert (len(listed(user)), events(user)) == (4, [])
    assert gallery.view.row(0).tiles[0].standing.value == "excluded"


def test_a_picture_that_cannot_be_read_says_why_in_its_tile(user, tmp_path):
    data = shutil.copytree(RESOURCES / "examples" / "split", tmp_path / "data")
    view = user.drop(data / "split.json").gallery.view
    first, second = view.row(0), view.row(1)
    assert isinstance(view.content(first, OWN), Thumbnail)
    paths = user.page.session.state.split.paths
    (data / paths[first.case]).write_bytes(b"no picture")
    (data / paths[second.case]).unlink()
    user.restart()
    view = user.drop(data / "split.json").gallery.view
    assert [view.content(view.row(at), OWN) for at in (0, 1)] == [NoPicture.BROKEN, NoPicture.MISSING]
    user.click(view.viewport(), view.tile_place(0, 0).center() + QPoint(1, 1))
    assert view.picked == 0


def test_a_threshold_on_the_finders_own_scores_asks_no_question(user, gallery):
    user.press("T")
    assert (user.dialog.high.isVisible(), user.dialog.threshold.keep_high) == (False, True)


def test_pairs_are_not_offered_where_all_links_are_groups(user, tmp_path):
    made = document_of({"train": "a c", "test": "b"}, ["a b"], link_evidence=[{"group": "patient 7"}])
    page = user.drop(write_json(tmp_path / "groups.json", made))
    assert not page.commands["judge"].isEnabled()
    assert not page.details.findChild(QPushButton, "judge")


def test_the_header_paints_the_leaked_share_of_each_partition(user, tmp_path):
    many = " ".join(f"m{number}" for number in range(99))
    tiles = user.drop(
        write_json(tmp_path / "a.json", document_of({"train": f"a {many}", "test": "b"}, ["a b"]))
    ).tiles
    image, half = tiles.grab().toImage(), tiles.width() // 2
    is_red = [image.pixelColor(x, 43) == colour(Ink.WRONG) for x in range(2 * half)]
    assert sum(is_red[:half]) < 0.05 * half < 0.8 * half < sum(is_red[half:])


def test_repair_selects_the_recommended_plan(user, tmp_path):
    made = document_of({"train": "a b c d", "test": "s t u v"}, ["a t", "b t", "c t"])
    user.drop(write_json(tmp_path / "costly.json", made))
    user.press("Ctrl+R")
    assert user.dialog.selected is user.dialog.recommended
    assert user.dialog.selected.plan.excluded == 0
    user.click_row(user.dialog.table, 0)
    assert user.dialog.selected.plan.excluded == 3


def test_repair_has_one_name_on_its_button_and_in_the_menu(user, gallery):
    assert user.page.commands["repair"].text() in [
        each.text() for each in user.page.findChildren(QPushButton)
    ]


def test_the_list_of_recent_reviews_has_room_for_a_verdict_after_several_decisions(user, gallery):
    user.press("R")
    user.press("Ctrl+A", "X")
    user.click("step-open")
    table = next(each for each in user.window.findChildren(RecentTable) if each.isVisible())
    assert "revoked" in table.text(0, 1)
    assert table.fontMetrics().horizontalAdvance(table.text(0, 1)) + 40 < table.columnWidth(1)


def test_space_ticks_rows_and_the_reason_for_several_is_filled_in(user, gallery):
    user.press("Space", "Down", "Down", "Space", "R")
    user.click("Mark as not duplicates")
    assert (events(user), listed(user)) == (["revoke"], ["a3", "p2"])


def test_filters_are_cleared_by_a_button_and_by_a_preview(user, gallery):
    for clear in lambda: user.click("Clear filters"), lambda: user.press("I", "A"):
        user.press("Ctrl+F")
        user.answer("no such words")
        assert listed(user) == []
        clear()
        assert (len(listed(user)), gallery.widen.isVisible()) == (4, False)


def test_a_rejected_row_that_still_leaks_says_through_which_case(user, tmp_path):
    made = document_of({"train": "a", "test": "b c"}, ["a b", "a c", "b c"])
    view = user.drop(write_json(tmp_path / "ids.json", made)).gallery.view
    user.press("V", "R")
    user.qtbot.waitUntil(lambda: view.row(0) is not None)
    rows = dict(zip(listed(user), map(view.row, range(2)), strict=True))
    assert (rows["b"].is_indirect, rows["b"].tiles[0].evidence, rows["c"].is_indirect) == (
        True,
        "indirect",
        False,
    )
    assert '"c"' in user.notice
    user.press("R")
    assert (user.page.session.state.valid, user.notice) == (True, "")
    user.press("Ctrl+Z")
    assert user.page.session.review.trail.events[2].summary in user.page.history.latest.text()


def test_rejecting_identical_cases_says_so_and_counts_the_twins_that_it_covers(user, tmp_path):
    for name in "train/a/1", "test/a/2", "test/a/3":
        (path := tmp_path / "set" / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text("The very same words in each of three files.")
    run("scan", tmp_path / "set", "--layout", "folders", "--by", "exact", "-o", tmp_path / "s.json")
    user.drop(tmp_path / "s.json")
    user.press("R")
    assert ("1 match was identical" in user.notice, "1 identical case" in user.notice) == (True, True)
