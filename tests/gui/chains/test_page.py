import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from inspector.base.folders import RESOURCES
from inspector.chains.scenes.scene import FOLD, NAME, ROW
from inspector.drawing.scene import Item, Labels
from inspector.review.verify import read_export
from tests.chains.oracle import rows_of, shape
from tests.gui.driver import LEFT, PLAIN
from tests.support import write_json

pytestmark = pytest.mark.slow

EXAMPLE = RESOURCES / "examples" / "chains.json"
ROWS = [["E10", "E2"], ["E2", "true"], ["E1", "false"], ["<b>x</b>", "E1"]]


def show(user, path):
    user.window.open(path)
    user.settle()
    return user.page


@pytest.fixture
def opened(user, tmp_path):
    return lambda rows, name="rows.json": show(user, write_json(tmp_path / name, rows))


def cells(table, column):
    return [table.text(row, column) for row in range(table.count)]


def drawn(page):
    return {layer.texts[0] for layer in page.picture.canvas.scene.layers if isinstance(layer, Labels)}


def test_the_example_is_fixed_by_keyboard_survives_a_restart_and_is_exported(user, tmp_path):
    page = show(user, EXAMPLE)
    assert page.headline.text() == "11 of 48 evaluations blocked"
    assert cells(page.causes.table, 0) == ["Cycle", "Duplicate", "Undefined"]

    user.press("J")
    assert cells(page.values.table, 3) == ["cycle"] * 3 + ["blocked"] * 2
    assert "regionalLaunch" in drawn(page)
    user.press("1")
    user.type("fairnessReport")
    assert user.dialog.consequence.text() == '"fairnessReport" is blocked by the cycle at labelQuality.'
    user.answer(" splitAudit ")
    assert page.causes.title.text().startswith("Duplicate")
    user.press("2", "Ctrl+Z")
    assert cells(page.causes.table, 0) == ["Duplicate", "Undefined"]
    user.press("K", "1")
    assert 'Did you mean "toxicityScan"?' in page.causes.text.text()
    user.click("fix-1")
    assert page.headline.text() == "48 evaluations resolved"

    user.restart()
    assert show(user, EXAMPLE).headline.text() == "48 evaluations resolved"
    folder = user.export(tmp_path / "out")
    assert read_export(folder).state.valid
    targets = dict(json.loads((folder / "chains.json").read_bytes())["links"])
    assert [targets[name] for name in ("labelQuality", "privacyScan", "redTeamSignOff")] == [
        *("splitAudit", "licenceCheck", "toxicityScan")
    ]


def test_values_are_searched_filtered_and_sorted(user, opened):
    values = opened(ROWS).values
    assert cells(values.table, 3) == ["true", "true", "false", "false"]
    header = values.table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 8))
    assert cells(values.table, 1) == ["<b>x</b>", "E1", "E10", "E2"]
    user.click("False")
    assert cells(values.table, 1) == ["<b>x</b>", "E1"]
    user.click("All")
    user.press("Ctrl+F")
    user.answer("e2")
    assert cells(values.table, 1) == ["E10", "E2"]
    user.press("Del")
    assert cells(values.table, 1) == ["E2"]


def test_rows_are_added_retargeted_and_removed_with_undo(user, opened):
    page = opened(ROWS)
    user.click("add")
    user.type("TRUE")
    assert "is a literal" in user.dialog.consequence.text()
    assert not user.dialog.confirm.isEnabled()
    user.type("A")
    user.press("Tab")
    user.type("e1")
    assert cells(user.dialog.offers, 0) == ["E1", "E10"]
    user.click_row(user.dialog.offers, 1)
    assert user.dialog.consequence.text() == "The value will be true."
    user.click("Add")
    assert page.values.table.selected_rows().tolist() == [4]

    user.click_row(page.values.table, 1, Qt.KeyboardModifier.ControlModifier)
    user.press("R")
    user.type("E10")
    assert user.dialog.consequence.text() == '"E10" leads back here, so this makes a cycle.'
    user.type("False")
    user.press("Tab", "Tab")
    user.answer("switched off")
    assert set(cells(page.values.table, 3)) == {"false"}
    assert page.session.review.trail.last.reason == "switched off"
    user.click("remove")
    assert cells(page.causes.table, 1) == ["E2"]
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert rows_of(page.session.state) == ROWS


def test_the_last_row_cannot_be_removed(user, opened):
    page = opened(ROWS)
    user.press("Ctrl+A", "Del")
    assert user.notice.startswith("Chains need at least one row.")
    assert rows_of(page.session.state) == ROWS


def test_the_drawing_and_the_table_share_a_selection_and_a_fold_opens(user, opened):
    page = opened(shape("chain", 100_000))
    canvas, table = page.picture.canvas, page.values.table
    user.click_item(canvas, Item(ROW, 99_999))
    assert table.selected_rows().tolist() == [99_999]
    user.click_row(table, 500)
    assert canvas.selection == [Item(ROW, 500)]
    assert {"E499", "E500", "E501"} < drawn(page)
    user.press("O")
    user.click_item(canvas, Item(FOLD, 0))
    assert table.count == 99_998
    QTest.mouseDClick(canvas, LEFT, PLAIN, canvas.point_of(Item(FOLD, 0)).toPoint())
    user.settle()
    assert {"E99998", "E99997"} < drawn(page)


def test_a_cycle_of_100000_rows_is_drawn_and_broken(user, opened):
    page = opened(shape("cycle", 100_000))
    assert "Cycle of 100,000 · blocks 100,000" in drawn(page)
    user.press("J", "1")
    user.answer("true")
    assert page.headline.text() == "100,000 evaluations resolved"


def test_an_undefined_name_is_explained_and_defined(user, opened):
    page = opened([["a", "A"], ["b", "a"]])
    node = page.session.state.chains.nodes_of(["A"])["A"]
    user.click_item(page.picture.canvas, Item(NAME, node))
    assert page.causes.text.text() == 'Row 1. Did you mean "a"? It differs in letter case.'
    user.press("1")  # not the near miss, which would make a cycle
    assert user.dialog.name.text() == "A"
    user.answer("false")
    assert cells(page.values.table, 3) == ["false"] * 3


def test_after_a_carry_only_the_new_causes_are_listed(user, opened, tmp_path):
    rows = [["A", "A"], ["B", "gone"]]
    opened(rows)
    user.press("J", "1")
    user.answer("true")
    user.export(tmp_path / "out")
    page = opened([["C", "C"], *rows], "grown.json")
    user.menu("Review", "Carry decisions from an export…")
    user.choose_path(tmp_path / "out")
    user.click("Apply")
    assert cells(page.causes.table, 1) == ["C"]
    user.click(page.causes.which.buttons[0])
    assert cells(page.causes.table, 1) == ["C", "gone"]
