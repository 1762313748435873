"""Opening, cancelling, faults, help, and what the window remembers."""

import os
import threading
import time
import weakref

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QSplitter,
    QToolButton,
    QWidget,
)

from inspector.base import VERSION
from inspector.base.folders import RESOURCES
from inspector.gui.canvas import Canvas
from inspector.gui.theme import theme
from inspector.gui.worker import Worker
from tests.gui.words import readable
from tests.split.oracle import document_of, state_of
from tests.support import write_json

KINDS = ["split", "chains", "degree"]
SPLIT = RESOURCES / "examples" / "split" / "split.json"
CONTROLS = QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QSlider, Canvas


def never_ends(progress):
    progress(str(os.getpid()))
    time.sleep(600)


def unnamed(top):
    def is_named(widget):
        is_part = isinstance(widget, QHeaderView) or isinstance(widget.parent(), CONTROLS)
        is_arrow = widget.objectName().startswith(("Scroll", "qt_"))
        return (
            is_part
            or is_arrow
            or widget.accessibleName()
            or (isinstance(widget, QAbstractButton) and widget.text())
        )

    controls = [each for each in top.findChildren(QWidget) if isinstance(each, (QAbstractButton, *CONTROLS))]
    return [each for each in controls if each.isVisible() and not is_named(each)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_each_example_opens_as_its_kind_with_every_control_named(user, kind):
    assert not unnamed(user.window)
    user.click(f"example-{kind}")
    assert user.page.session.review.kind.name == kind
    assert not unnamed(user.window)
    user.press("J", "H")
    assert not unnamed(user.window)
    assert user.window.size().toTuple() == (1280, 720)


@pytest.mark.slow
@pytest.mark.parametrize("is_replaced", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_review_that_is_left_gives_its_memory_back(user, qtbot, tmp_path, kind, is_replaced):
    user.click(f"example-{kind}")
    user.press("J")
    state = weakref.ref(user.page.session.state)
    if is_replaced:
        user.drop(write_json(tmp_path / "next.json", [["A", "true"]]))
    else:
        user.press("Ctrl+W")
    qtbot.waitUntil(lambda: state() is None, timeout=20_000)


@pytest.mark.slow
@pytest.mark.parametrize("keys", ["Ctrl+R", "T", "D", "M", "Ctrl+E", "Ctrl+I", "Ctrl+G", "F1", "?"])
def test_each_dialog_opens_by_key_fits_a_small_screen_and_closes_by_key(user, keys):
    user.drop(SPLIT)
    user.press(keys)
    assert user.dialog.width() <= 1280
    assert user.dialog.height() <= 700
    assert not unnamed(user.dialog)
    user.press("Esc")
    assert user.dialog is None


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_tab_reaches_every_control(user, kind):
    user.click(f"example-{kind}")
    user.press("J")
    reached = set()
    for _ in range(80):
        user.press("Tab", wait=False)
        reached.add(QApplication.focusWidget())
    wanted = [
        each
        for each in user.page.findChildren(QWidget)
        if isinstance(each, (QAbstractItemView, QLineEdit, Canvas)) and not isinstance(each, QHeaderView)
    ]
    assert {each for each in wanted if each.isVisible()} <= reached


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ([["A", "true"]], "chains"),
        ({"notes": ["first"], "links": [["A", "true"]]}, "chains"),
        (document_of({"x": "A", "y": "B"}), "split"),
        ({"notes": ["long" * 100_000]} | document_of({"x": "A", "y": "B"}), "split"),
    ],
    ids=range(4),
)
def test_a_dropped_file_opens_as_the_kind_that_check_takes_it_for(user, tmp_path, content, kind):
    assert user.drop(write_json(tmp_path / "file.json", content)).session.review.kind.name == kind


@pytest.mark.slow
def test_a_file_opens_from_the_menu_and_again_from_the_recent_list(user):
    user.menu("File", "Open a file…")
    user.choose_path(SPLIT)
    user.press("J", "1", "Ctrl+W")
    assert user.page is None
    assert user.window.welcome.recent.text(0, 2) == "1 decision, first reviewer"
    user.click_row(user.window.welcome.recent, 0)
    assert user.page.session.state.components.mixed_count == 8


@pytest.mark.slow
def test_a_bad_file_lists_its_faults_and_harms_no_review(user, tmp_path):
    page = user.drop(SPLIT)
    user.press("J", "1")
    bad = write_json(tmp_path / "bad.json", document_of({"x": "A", "y": "B"}, ["A b", "A B A"]))
    user.drop(bad)
    shown = [label.text() for label in user.window.faults.findChildren(QLabel)]
    assert {"links[0][1]", "links[1]", '"b" is not the id of a case.'} <= set(shown)
    user.press("1")
    user.click("Back to split.json")
    user.press("1")
    assert (user.page, len(page.session.review.trail.standing)) == (page, 2)


def test_an_open_that_is_overtaken_is_never_shown(user, tmp_path):
    shown = []
    user.window.windowTitleChanged.connect(shown.append)
    user.window.open(write_json(tmp_path / "first.json", document_of({"x": "A", "y": "B"})))
    user.window.open(write_json(tmp_path / "second.json", [["A", "true"]]))
    user.settle()
    assert shown == ["second.json – Graph Inspector"]


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_reaches_a_page_that_has_gone(user, qtbot, kind):
    user.click(f"example-{kind}")
    user.press("J")
    session, gone, late = user.page.session, threading.Event(), []
    user.page.destroyed.connect(gone.set)

    def ask_once_more():
        session.viewer.run(lambda job: gone.wait(60), late.append, topic="late")
        session.consult(lambda job: gone.wait(60), late.append, "Planning", "late")

    user.window.stack.widgetRemoved.connect(lambda: QTimer.singleShot(0, ask_once_more))
    user.press("Ctrl+W")
    qtbot.waitUntil(gone.is_set)
    user.settle()
    assert late == []


@pytest.mark.slow
@pytest.mark.parametrize("keys", ["Ctrl+E", "Ctrl+R", "M"])
def test_a_dialog_goes_with_the_review_that_it_is_about(user, keys):
    user.drop(SPLIT)
    slow = threading.Event()
    user.window.writer.run(lambda job: slow.wait(60), lambda _: None)
    user.window.open(RESOURCES / "examples" / "chains.json")
    user.press(keys, wait=False)
    assert user.dialog is not None
    slow.set()
    user.settle()
    assert (user.dialog, user.page.session.review.kind.name) == (None, "chains")


@pytest.mark.slow
def test_cancel_ends_the_process_that_does_the_work(user, qtbot):
    results = []
    with qtbot.waitSignal(user.window.writer.progressed, timeout=120_000) as started:
        user.window.writer.run(lambda job: job.in_child(never_ends), results.append, title="Working")
    user.click("Cancel")
    user.drop(SPLIT)  # waits behind the job, and would for ten minutes
    assert (results, user.notice, user.window.busy.isVisible()) == ([], "", False)
    if os.name == "posix":
        with pytest.raises(ProcessLookupError):
            os.kill(int(started.args[0]), 0)


class Meddler:
    """Asks for a cached property just while its state is being sent, as the window's thread can."""

    def __reduce__(self):
        return bool, (self.state.valid,)


def components_of(state, progress):
    return len(state.leaks)


@pytest.mark.slow
def test_a_state_reaches_the_child_process_while_the_window_reads_it(user):
    state, meddler, results = state_of(document_of({"x": "A", "y": "B"}, ["A B"])), Meddler(), []
    meddler.state, vars(state)["meddler"] = state, meddler
    vars(state)["last"] = None
    user.window.writer.run(lambda job: job.in_child(components_of, state), results.append)
    user.settle()
    assert results == [1]


def test_a_slow_edit_shows_that_it_is_being_saved(user, qtbot):
    disk, busy = threading.Event(), user.window.busy
    user.window.writer.run(lambda job: disk.wait(), lambda _: None)
    try:
        qtbot.waitUntil(busy.isVisible)
        assert not busy.cancel.isVisible()
    finally:
        disk.set()
    user.settle()
    assert not busy.isVisible()


def test_a_result_that_is_overtaken_while_on_its_way_is_dropped(qtbot):
    worker, results, made = Worker(), [], threading.Event()
    worker.run(lambda job: made.set() or "old", results.append, topic="drawing")
    made.wait()
    worker.run(lambda job: "new", results.append, topic="drawing")
    qtbot.waitUntil(lambda: worker.is_idle)
    worker.close()
    assert results == ["new"]


def test_the_arrows_of_the_file_dialog_can_be_seen_in_the_dark(user):
    user.menu("View", "Dark theme")
    user.press("Ctrl+O")
    tools = [each for each in user.dialog.findChildren(QToolButton) if each.isVisible()]
    assert len(tools) == 6
    for tool in tools:
        image = tool.icon().pixmap(32).toImage()
        pixels = [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]
        assert min(each.lightness() for each in pixels if each.alpha() > 200) > 100, tool.objectName()


@pytest.mark.slow
def test_the_theme_the_size_and_the_layout_are_remembered(user):
    page = user.drop(SPLIT)
    user.menu("View", "Dark theme")
    user.press("H", "V")
    (parts,) = [each for each in page.findChildren(QSplitter) if each.count() == 3]
    first, handle = parts.sizes(), parts.handle(1)
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=QPoint(3, 50))
    QTest.mouseMove(handle, QPoint(43, 50))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=QPoint(3, 50))
    dragged = parts.sizes()
    assert dragged != first
    theme().use("light")
    user.restart()
    user.window.resize(1280, 720)  # the offscreen platform's screen is smaller
    page = user.drop(SPLIT)
    user.press("V")
    assert [each.sizes() for each in page.findChildren(QSplitter) if each.count() == 3] == [dragged]
    assert page.history.is_open()
    assert theme().palette.is_dark


@pytest.mark.slow
def test_the_shortcut_sheet_and_the_context_menu_come_from_the_actions(user):
    page = user.drop(SPLIT)
    user.press("J", "?")
    table = user.dialog.table
    assert ("Assign to validation", "2") in [
        (table.text(row, 1), table.text(row, 2)) for row in range(table.count)
    ]
    user.press("Esc")
    page.stage.canvas.menu_requested.emit(QPoint(400, 300))
    menu = QApplication.activePopupWidget()
    (action,) = [action for action in menu.actions() if action.text() == "Assign to validation"]
    user.click(menu, menu.actionGeometry(action).center())
    assert page.session.review.trail.last.summary == "Moved 2 cases to validation"


@pytest.mark.slow
def test_help_shows_every_page_of_the_manual(user):
    user.press("F1")
    manual = user.dialog
    assert manual.pages.count == len(list((RESOURCES / "manual").glob("*.md")))
    for row in range(manual.pages.count):
        assert manual.browser.toPlainText().startswith(manual.pages.text(row))
        user.press("Down")


@pytest.mark.slow
def test_the_manual_is_searched_and_return_goes_from_match_to_match(user):
    user.press("F1", "Ctrl+F")
    manual, everything = user.dialog, user.dialog.pages.count
    user.type("Keep-Sizes")
    assert 1 < manual.pages.count < everything
    places = set()
    for _ in range(int(manual.pages.text(0, 1)) + 1):
        cursor = manual.browser.textCursor()
        assert cursor.selectedText().casefold() == "keep-sizes"
        places.add((manual.pages.currentIndex().row(), cursor.position()))
        user.press("Return")
    assert (len(places), max(places)[0]) == (int(manual.pages.text(0, 1)) + 1, 1)
    user.type("no page says this")
    assert manual.pages.count == 0


def test_about_is_a_dialog_with_the_version(user):
    user.menu("Help", "About")
    assert f"Graph Inspector {VERSION}" in readable(user.dialog)


def test_a_single_picture_is_named_as_one_and_leads_to_its_data_set(user):
    user.drop(RESOURCES / "manual" / "window.png")
    assert "picture" in user.window.faults.error.faults[0].cause
    user.click("Check a data set…")
    assert user.dialog.fileMode() is QFileDialog.FileMode.Directory


def test_return_presses_the_button_that_has_the_keyboard(user):
    page = user.drop(SPLIT)
    user.press("M")
    user.type("A note that is not wanted")
    user.press("Tab", "Return")  # Cancel
    assert (user.dialog, page.session.review.trail.events) == (None, ())
