import json
import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from inspector.split.building import import_preview
from tests.gui.driver import LEFT

pytestmark = pytest.mark.slow

SCORED = "from,to,score\na,b,1\na,c,0.5\nc,d,0\n"


def test_plain_columns_are_chosen_and_a_group_column_gives_links(importer):
    dialog = importer.open(importer.cases)
    assert [choice.value for choice in dialog.cases.columns.values()] == ["id", "split", None, None]
    assert dialog.cases.contents.rows.text(1, 2) == "NA"
    assert QApplication.focusWidget() is dialog.cases.groups[0]
    cancel, aim = dialog.cancel.geometry(), dialog.confirm.geometry()
    importer.choose(dialog.cases.groups[0], "patient")
    assert importer.figures == (1, 1, 2)
    assert (dialog.confirm.text(), dialog.cancel.geometry(), dialog.confirm.geometry()) == (
        "Import",
        cancel,
        aim,
    )
    assert "2 blank or missing values joined nothing" in importer.said("")
    importer.choose(dialog.cases.groups[0], "None")
    assert importer.figures == (0, 0, 1)


def test_column_that_is_not_plain_is_asked_for(importer):
    dialog = importer.open(
        importer.save("t.csv", "id,part\na,x\nb,y\n"), importer.save("l.csv", "from,to\na,b\n")
    )
    assert QApplication.focusWidget() is dialog.cases.columns["partition"]
    assert not dialog.confirm.isEnabled()
    importer.choose(dialog.cases.columns["partition"], "part")
    assert importer.finish() == (2, 1, 1)


def test_threshold_needs_a_side_and_then_follows_pointer_keys_and_typing(importer):
    user, threshold = (
        importer.user,
        importer.open(importer.cases, importer.save("l.csv", SCORED)).links.threshold,
    )
    plot = threshold.plot

    def at(score):
        return QPoint(round(plot.x_of(score)), 80)

    user.click(plot, at(0.7))
    assert (importer.figures, threshold.value.text()) == ((3, 1, 4), "")
    user.click("At least")
    QTest.mousePress(plot, LEFT, pos=at(0.2))
    user.settle()
    assert importer.figures == (2, 1, 3)
    QTest.mouseMove(plot, at(0.51))
    user.settle()
    assert (importer.figures, threshold.value.text()) == ((1, 0, 2), "0.51")
    QTest.mouseRelease(plot, LEFT, pos=at(0.51))
    user.press("Left")
    assert (importer.figures, threshold.value.text()) == ((2, 1, 3), "0.5")
    importer.keep("At most", "0,25")
    user.press("Return")
    assert (importer.figures, importer.created) == ((1, 0, 2), [])
    assert "--max-score 0.25" in importer.dialog.destination.command.toPlainText()
    user.click("Any score")
    assert importer.figures == (3, 1, 4)


@pytest.mark.parametrize(
    ("typed", "cause"), [("30", "from 0 to 1"), ("high", "finite number"), ("", "finite")]
)
def test_threshold_that_cannot_be_meant_blocks_the_import(importer, typed, cause):
    dialog = importer.open(importer.cases, importer.save("l.csv", SCORED))
    importer.keep("At least", typed)
    assert cause in importer.said("wrong")
    assert (dialog.confirm.isEnabled(), dialog.result_card.headline.text()) == (False, "Not ready to import")


@pytest.mark.parametrize(
    ("links", "match"),
    [
        ("from,to\n./a.jpg,x/c.jpg\n", "stem"),
        ("from,to\n0,2\n", "row"),
        (",near_duplicate_sets\n0,[2]\n", "row"),
    ],
)
def test_one_click_applies_the_match_that_fits(importer, links, match):
    dialog = importer.open(importer.cases, importer.save("l.csv", links))
    assert not dialog.confirm.isEnabled()
    assert not dialog.links.leave_out.isVisible()
    importer.user.click(f"Match by {match}")
    assert importer.finish() == (4, 3, 1)


def test_pass_with_a_warning_must_be_accepted_and_keeps_the_warning(importer):
    dialog = importer.open(importer.cases, importer.save("l.csv", "from,to\na,b\nc,d\na,gone\n"))
    assert importer.faults == ['"gone" is not a case.']
    importer.user.click("Drop their links")
    assert dialog.result_card.headline.text() == "No leak found"
    assert not dialog.confirm.isEnabled()
    importer.tick(dialog.result_card.accepted)
    assert dialog.confirm.isEnabled()
    importer.drop(importer.save("more.csv", "from,to\nb,a\n"))
    assert (dialog.confirm.isEnabled(), dialog.confirm.text()) == (False, "Import with 1 warning")
    importer.tick(dialog.result_card.accepted)
    assert importer.finish() == (4, 2, 0)
    assert len(json.loads(importer.created[0].read_bytes())["inspector"]["imports"][0]["warnings"]) == 1


def test_table_without_links_is_no_pass(importer):
    dialog = importer.open(importer.cases)
    assert dialog.result_card.headline.text() == "Inconclusive"
    assert not dialog.confirm.isEnabled()


def test_statement_of_the_search_closes_the_hole_and_is_in_the_command(importer, monkeypatch):
    dialog = importer.open(importer.cases, importer.save("l.csv", "from,to\na,b\n"))
    assert (dialog.result_card.headline.text(), dialog.confirm.isEnabled()) == ("Inconclusive", False)
    assert 'No link touches "test"' in importer.said("warn")
    importer.user.click_row(dialog.sources, 0)
    importer.choose(dialog.cases.searched[0], "test")
    assert (dialog.result_card.headline.text(), importer.said("warn")) == ("No leak found", "")
    _, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert json.loads(by_dialog)["inspector"]["coverage"]["searched"] == ["test"]
    assert by_dialog == by_command


def test_missing_values_and_header_are_fields_and_in_the_command(importer, monkeypatch):
    dialog = importer.open(importer.save("t.csv", "a,train,-1\nb,test,-1\nc,val,x\nd,other,x\n"))
    importer.choose(dialog.cases.header, "First row is data")
    importer.choose(dialog.cases.columns["id"], "column_1")
    importer.choose(dialog.cases.columns["partition"], "column_2")
    importer.choose(dialog.cases.groups[0], "column_3")
    importer.enter(dialog.cases.missing, "x, y")
    _, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert json.loads(by_dialog)["links"] == [["a", "b"]]
    assert by_dialog == by_command


def test_threshold_against_the_scores_name_needs_its_meaning(importer, monkeypatch):
    dialog = importer.open(importer.cases, importer.save("l.csv", SCORED.replace("score", "distance")))
    importer.keep("At least", "0.5")
    assert "--score-means" in importer.said("wrong")
    importer.choose(dialog.links.threshold.means, "Score means: similarity")
    counts, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert (counts, by_dialog) == ((4, 2, 1), by_command)


def test_two_spellings_of_a_partition_are_listed_so_that_they_can_be_joined(importer):
    dialog = importer.open(importer.save("t.csv", "id,split\na,train\nb,val\nc,valid\n"))
    assert "--map valid=val" in importer.said("wrong")
    assert dialog.cases.partitions.count == 3


def test_split_is_not_saved_within_the_data_set(importer):
    for name in ("train/1.png", "test/2.png"):
        importer.save(f"set/{name}", "")
    dialog = importer.open(
        importer.folder / "set", importer.save("l.csv", "from,to\ntrain/1.png,test/2.png\n")
    )
    importer.enter(dialog.destination.path, importer.folder / "set" / "split.json")
    importer.user.click("Import")
    assert (importer.created, "input" in dialog.problem.text()) == ([], True)


def test_id_in_two_partitions_is_a_leak_unless_the_user_says_otherwise(importer):
    dialog = importer.open(importer.save("t.csv", "id,split\na,train\na,test\n"))
    assert importer.figures == (1, 1, 2)
    importer.choose(dialog.cases.ids, "Are unrelated")
    assert importer.figures == (0, 0, 1)


def test_command_writes_the_same_bytes(importer, monkeypatch):
    cases = importer.save("it's $here.csv", "id,split,g\né,train,1\nb,val,1\nc,test,2\n".encode("cp1252"))
    dialog = importer.open(cases)
    importer.choose(dialog.cases.encoding, "Western (")
    importer.choose(dialog.cases.groups[0], "g")
    tabs = dialog.cases.contents.tabBar()
    importer.user.click(tabs, tabs.tabRect(2).center())
    importer.user.click_row(dialog.cases.partitions, 1)
    importer.user.click("Rename…")
    importer.user.answer("test")
    assert "are merged" in importer.said("warn")
    counts, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert (counts, json.loads(by_dialog)["partitions"]) == ((3, 2, 1), ["train", "test"])
    assert by_dialog == by_command


def test_dropped_files_have_options_of_their_own(importer, monkeypatch):
    dialog = importer.open()
    importer.drop(importer.save("l.csv", SCORED))
    importer.drop(importer.cases)  # the cases may come second
    importer.keep("At least", "0.9")
    importer.drop(importer.save("-odd.csv", "one,other\n./b.png,./d.png\n"), importer.save("x.csv", SCORED))
    importer.choose(dialog.links.columns["from"], "one")
    importer.choose(dialog.links.columns["to"], "other")
    importer.user.click("Match by stem")
    importer.user.click_row(dialog.sources, 3)
    importer.user.click("Remove")
    importer.user.click_row(dialog.sources, 1)
    assert (dialog.links.match.value, dialog.links.threshold.value.text()) == ("exact", "0.9")
    counts, by_dialog, by_command = importer.finish_both_ways(monkeypatch)
    assert counts == (4, 2, 1)
    assert json.loads(by_dialog) | {"inspector": None} == json.loads(by_command) | {"inspector": None}


def test_file_that_was_taken_for_links_can_be_made_the_cases(importer):
    importer.open(
        importer.save("l.json", '{"a": ["c"], "b": ["d"]}'),
        importer.save("t.json", '{"X": ["a", "b"], "Y": ["c", "d"]}'),
    )
    importer.user.click("Use as the cases")
    assert importer.finish() == (4, 2, 2)


def test_nothing_is_put_beside_the_files_or_replaced(importer, home):
    links = importer.save("l.json", '{"a": ["c"]}')
    for _ in range(2):
        importer.open(importer.cases, links)
        importer.user.press("Return")
    assert importer.created == [
        home / "imports" / name for name in ("cases-split.json", "cases-split-2.json")
    ]
    assert sorted(importer.folder.iterdir()) == [importer.cases, links]
    dialog = importer.open(importer.cases, links)
    importer.enter(dialog.destination.path, links)
    assert (dialog.confirm.isEnabled(), "exists" in dialog.problem.text()) == (False, True)
    importer.user.answer(importer.save("plain file", "") / "out.json")
    assert "cannot be written" in dialog.problem.text()
    importer.enter(dialog.destination.path, importer.folder / "mine.json")
    importer.user.press("Return")
    assert importer.created[2] == importer.folder / "mine.json"


def test_file_that_changed_unseen_is_not_imported(importer):
    dialog = importer.open(importer.cases, importer.save("l.csv", SCORED))
    importer.save("l.csv", "from,to\na,b\nc,d\n")
    importer.user.click("Import")
    assert (importer.created, importer.figures) == ([], (2, 0, 2))
    assert "has changed" in dialog.problem.text()
    importer.save("l.csv", SCORED)
    importer.user.click("Read again")
    assert (importer.figures, dialog.problem.text()) == ((3, 1, 4), "")


def test_overtaken_figures_are_never_shown(importer):
    dialog = importer.open(importer.cases, importer.save("l.csv", SCORED))
    importer.keep("At least", "0")
    seen = set()
    dialog.setup.changed.connect(lambda: seen.add(dialog.result_card.links.text()))
    QTest.keyClicks(dialog.links.threshold.value, ".5")
    QTest.keyClicks(dialog.links.threshold.value, "1")
    assert not dialog.confirm.isEnabled()
    importer.user.settle()
    assert seen - {"–"} == {"3", "1"}


def test_cancel_while_writing_leaves_nothing_and_keeps_the_choices(importer, monkeypatch, home):
    dialog = importer.open(importer.cases, importer.save("l.csv", SCORED))
    started, go, write = threading.Event(), threading.Event(), import_preview.write_split
    monkeypatch.setattr(
        import_preview, "write_split", lambda *details: (write(*details), started.set(), go.wait(60))
    )
    QTest.mouseClick(dialog.confirm, LEFT)
    assert started.wait(60)
    QTest.mouseClick(dialog.cancel, LEFT)
    go.set()
    importer.user.click("Read again")
    assert (importer.created, list((home / "imports").iterdir())) == ([], [])
    assert importer.finish() == (4, 1, 1)


def test_folder_is_imported_by_the_child_process(importer):
    for name in ("train/cat/1.png", "test/cat/2.png", "test/dog/3.png"):
        importer.save(f"set/{name}", "")
    dialog = importer.open()
    importer.user.click("Choose a folder…")
    importer.user.choose_path(importer.folder / "set")
    importer.drop(importer.save("l.csv", "from,to\n/data/train/cat/1.png,/data/test/cat/2.png\n"))
    assert dialog.result_card.headline.text().startswith("Leaks: ")
    assert importer.finish() == (3, 2, 1)


def test_every_control_is_named_and_reached_by_tab_and_text_stays_text(importer):
    dialog = importer.open(importer.cases, importer.save("&amp;l.csv", SCORED + "a,<img src=x>,1\n"))
    reached = []
    for _ in range(80):
        importer.user.press("Tab", wait=False)
        reached.append(QApplication.focusWidget())
    links = dialog.links
    assert {dialog.sources, links.match, links.leave_out, links.threshold.plot, dialog.destination.copy} <= {
        *reached
    }
    order = [dialog.sources, links.format, links.threshold.plot, dialog.destination.copy, dialog.cancel]
    start = reached.index(dialog.sources)
    assert sorted(order, key=lambda widget: reached.index(widget, start)) == order
    assert all(w.accessibleName() or (isinstance(w, QAbstractButton) and w.text()) for w in reached)
    with_text = [w for w in dialog.findChildren(QLabel) if "&amp;" in w.text()]
    assert {w.textFormat() for w in with_text} == {Qt.TextFormat.PlainText}
    assert dialog.minimumSizeHint().boundedTo(dialog.size()) == dialog.minimumSizeHint()
    assert dialog.height() <= 680


def test_doubtful_pass_shows_its_warning_beside_the_verdict(importer):
    user = importer.user
    user.drop(importer.save("l.csv", "from,to\na,b\nc,d\na,gone\n"), importer.cases)
    user.click("Drop their links")
    importer.tick(user.dialog.result_card.accepted)
    user.click("Import with 1 warning")
    assert user.dialog is None
    assert any(w.isVisible() and "1 unknown endpoint" in w.text() for w in user.window.findChildren(QLabel))


def test_files_dropped_on_the_window_end_in_a_verdict(importer):
    user = importer.user
    user.drop(importer.save("l.csv", SCORED), importer.cases)
    user.press("Return")
    assert user.dialog is None
    assert any(label.isVisible() and "(100%)" in label.text() for label in user.page.findChildren(QLabel))
