import shlex
import socket
import sys
import time
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from inspector.drawing.palette import Ink
from inspector.gui.split.repair import wording
from inspector.gui.split.repair.form import FREEZE, PROTECT
from inspector.review.kind import Edit
from inspector.split.edits import actions
from inspector.split.repair.solver import best_by
from tests.split.oracle import document_of
from tests.split.repair.test_advice import pairs, patients, photos
from tests.support import real_data, run, write_json

pytestmark = pytest.mark.slow

LEAKY = document_of({"train": "A B C F G H", "test": "D E I"}, ["A D", "A B", "E F", "E I"])
MOVED, EXCLUDED, LOSS, SIZES, LABELS, PROOF, WARNINGS = range(1, 8)


@pytest.fixture
def opened(user, tmp_path):
    def open_dialog(source=LEAKY, wait=True):
        path = write_json(tmp_path / "split.json", source) if isinstance(source, dict) else source
        user.window.open(path)
        user.settle()
        user.press("Ctrl+R", wait=wait)
        return user.dialog

    return open_dialog


def cells(dialog, column):
    return [dialog.table.text(row, column) for row in range(dialog.table.count)]


def tick(user, dialog, partition, column):
    table = dialog.form.partitions
    box = table.visualRect(table.model().index(partition, column))
    user.click(table.viewport(), QPoint(box.left() + 12, box.center().y()))


def chosen_by(dialog):
    plans = []
    dialog.chosen.connect(plans.append)
    return plans


def test_plans_fill_in_and_the_chosen_one_is_previewed_applied_and_undone_as_one(user, opened, tmp_path):
    dialog = opened(wait=False)
    plans = chosen_by(dialog)
    assert cells(dialog, LOSS) == ["Planning…"] * 5
    assert not dialog.confirm.isEnabled()
    user.settle()
    assert cells(dialog, 0) == [
        "Keep the test set",
        "Fewest moves",
        "Keep sizes",
        "Fewest drops",
        "Into train",
    ]
    assert dialog.selected.options.flags() == ["--strategy", "keep-test"]
    assert (cells(dialog, MOVED)[1:4], cells(dialog, EXCLUDED)[1:4]) == (["2", "2", "0"], ["0", "0", "2"])
    assert cells(dialog, SIZES)[1:4] == ["unchanged", "unchanged", "4 / 3"]
    assert cells(dialog, PROOF)[:4] == ["optimal"] * 4
    assert dialog.table.isColumnHidden(LABELS)
    assert not dialog.form.balance.isEnabled()

    user.click_row(dialog.table, 4)
    assert ('would leave "test" empty' in dialog.text.text(), dialog.confirm.isEnabled()) == (True, False)
    user.click(dialog.chart, dialog.chart.row_rect(3).center().toPoint())
    assert dialog.selected.options.flags() == ["--strategy", "fewest-drops"]
    user.press("Return")
    assert [plan.headline for plan in plans] == ["excludes 2 cases"]
    assert user.dialog is None
    session = user.page.session
    assert (user.page.is_previewing, session.state.valid) == (True, False)
    user.click("Apply")
    assert (session.review.trail.events[-1].action, session.state.valid) == ("repair", True)
    assert run("verify", user.export(tmp_path / "export"), "--require-valid").exit_code == 0
    user.menu("Edit", "Undo")
    assert (session.state.partition == session.state.split.partition).all()


def test_the_flags_give_the_same_plan_on_the_command_line(user, opened, tmp_path):
    dialog = opened(document_of({"it's <b>": "A B C", "a & b": "D E"}, ["A D", "A B"]))
    dialog.form.partitions.setFocus()
    user.press("Down", "Space", "Tab", "Tab")
    user.type(2)
    dialog.form.time_limit.setFocus()
    user.type(5)
    user.click_row(dialog.table, 2)
    user.click("Copy as command-line options")
    flags = QApplication.clipboard().text()
    assert flags == "--strategy keep-sizes --tolerance 2 --protect 'a & b' --time-limit 5"
    printed = run("repair", tmp_path / "split.json", "--dry-run", *shlex.split(flags)).stdout
    assert printed.startswith("\n".join(dialog.selected.plan.lines()))
    assert dialog.selected.plan.moved == 2


def test_without_a_plan_the_reason_is_told_and_the_nearest_can_be_chosen(user, opened):
    dialog = opened(document_of({"train": "A B C", "test": "D E F"}, ["A B", "B C", "C D", "D E"]))
    plans = chosen_by(dialog)
    user.press("Down", "Down", "Return")
    assert cells(dialog, LOSS)[2] == "No plan exists. Nearest: sizes within 2."
    assert 'The component of "A" has 5 cases' in dialog.text.text()
    assert not dialog.confirm.isEnabled()
    assert not plans
    assert len(set(cells(dialog, 0))) == dialog.table.count
    user.click("Select the nearest plan")
    assert dialog.table.selected_rows().tolist() == [3]
    user.click("Preview")
    assert plans[0].options.flags() == ["--strategy", "keep-sizes", "--tolerance", "2"]


def test_a_swap_is_no_loss_and_the_advice_tells_how_few_groups_are_left(opened):
    dialog = opened(photos(8, 4))
    assert ("swaps 6 of" in dialog.heading.text(), cells(dialog, LOSS)[2]) == (True, "swaps 6 of 8 in test")
    assert wording.cells(dialog.selected, False)[LOSS].colour is None
    assert all("only 2 groups" in each.text() for each in (dialog.second_thought, dialog.warnings))
    assert not dialog.redraw.isVisible()  # Bare ids have no data set to divide.


def test_the_plan_that_loses_nothing_is_one_click_from_a_costly_recommendation(user, opened):
    dialog = opened(pairs(4))
    assert dialog.selected.plan.excluded == 4
    user.click(dialog.other_plan)
    assert (dialog.selected.plan.excluded, dialog.selected.plan.sizes) == (0, (20, 20))


def test_return_leads_from_the_advice_to_finish_and_the_report_which_repeat_the_warning(
    user, opened, tmp_path
):
    (warning,) = opened(photos(8, 4)).selected.plan.warnings
    user.press("Return")
    assert (user.page.is_previewing, user.page.session.state.valid) == (True, False)
    user.press("Return", "Return")
    assert (user.dialog.cautions.isVisible(), warning in user.dialog.cautions.text()) == (True, True)
    user.press("Esc")
    assert warning in (user.export(tmp_path / "out") / "report.html").read_text("utf-8")
    user.press("Ctrl+Z", "Ctrl+E")
    assert not user.dialog.cautions.isVisible()


def test_arrows_browse_a_preview_and_esc_discards_it(user, opened):
    opened(pairs(4))
    user.press("Return", "Down")
    assert (user.page.components.table.hasFocus(), user.page.current_case is None) == (True, False)
    user.press("Esc", "Esc", "A", "Esc")
    assert (user.page.is_previewing, user.page.session.state.valid) == (False, False)


def test_a_large_loss_has_one_colour_whether_its_plan_is_recommended_or_not(opened):
    dialog = opened(patients(12, 4))
    assert [wording.cells(dialog.selected, each)[LOSS].colour for each in (True, False)] == [Ink.WARN] * 2


def test_a_nearest_plan_that_is_another_strategys_is_listed_once(user, opened):
    dialog = opened()
    tick(user, dialog, 1, FREEZE)
    assert cells(dialog, LOSS).count("No plan exists. Nearest: fewest drops.") == dialog.table.count - 2 == 3
    user.click_row(dialog.table, 1)
    user.click("Select the nearest plan")
    assert dialog.selected.options.flags() == ["--strategy", "fewest-drops", "--freeze", "test"]


def test_an_option_replaces_the_plans_that_it_concerns_at_once(user, opened):
    labels = dict(zip("ABCFDE", "rccrrc", strict=True))
    document = document_of({"train": "A B C F", "test": "D E"}, ["A D", "A B"])
    dialog = opened(
        document | {"cases": [case | {"label": labels[case["id"]]} for case in document["cases"]]}
    )
    assert cells(dialog, LABELS)[1] == "50.0 pts"
    dialog.form.balance.setFocus()
    user.press("Space", wait=False)
    assert [text == "Planning…" for text in cells(dialog, LOSS)] == [False, False, True, False, False]
    user.press("Tab", "Down", wait=False)
    user.settle()
    assert (cells(dialog, LABELS)[2], cells(dialog, 0)[4]) == ("none", "Into test")


def test_locking_is_an_event_and_the_plans_then_respect_it(user, opened):
    dialog = opened(document_of({"p": "A B C D X", "q": "E Y"}, ["A B", "B C", "C D", "D E"]))
    session = user.page.session
    assert not dialog.form.lock.isEnabled()
    user.click_row(dialog.table, cells(dialog, 0).index("Fewest moves"))
    session.edit(lambda state: Edit("assign", actions.assign(state, np.array([0]), 1)))
    user.settle()
    assert dialog.selected.plan.change.describe() == "Moved 2 cases to p"
    user.click("Lock the 1 case moved so far")
    assert session.review.trail.events[-1].action == "lock"
    assert dialog.selected.plan.change.describe() == "Moved 3 cases to q"
    assert not dialog.form.lock.isEnabled()


def test_ten_partitions_and_every_nearest_plan_fit_a_small_screen(user, opened):
    folds = {f"fold-{n}": f"a{n} b{n} c{n}" for n in range(10)}
    dialog = opened(document_of(folds, [f"a{n} b{(n + 1) % 10}" for n in range(10)]))
    for partition in 8, 9:
        tick(user, dialog, partition, PROTECT)
    assert dialog.table.count > 5
    assert (dialog.width() <= 1280, dialog.height() <= 690) == (True, True)
    assert not dialog.table.horizontalScrollBar().isVisible()
    assert all(f"fold-{n} loses" in dialog.chart.accessibleDescription() for n in range(10))


def test_pdbbind_shows_what_the_smallest_repair_costs_and_the_way_to_spare_the_test_set(user, opened):
    dialog = opened(real_data("pdbbind/split.json"))
    assert 'It froze "reserved", which is named as a test set.' in dialog.text.text()
    assert (cells(dialog, EXCLUDED)[0], cells(dialog, SIZES)[0]) == ("388", "18,682 / 285")
    user.press("Down")
    assert dialog.heading.text().endswith('replaces 53 of the 285 cases of "reserved" with 34 others')
    assert cells(dialog, LOSS)[1] == "53 of 285 in reserved"
    tick(user, dialog, 1, FREEZE)
    assert (cells(dialog, EXCLUDED)[3], cells(dialog, SIZES)[3]) == ("388", "18,682 / 285")


def endless_search(address, until):
    """Holds a connection for as long as its process lives, and the GIL, as a solver can."""
    with socket.create_connection(address) as connection:
        connection.sendall(b"!")
        yield sum(range(4 * 10**9)) if sys.platform == "linux" else time.sleep(60)


def endless_plan(address, state, options, progress):
    return best_by(time.monotonic() + 600, partial(endless_search, address), 10**9)


def test_cancel_ends_the_solvers_process_too(user, opened, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        planner = partial(endless_plan, server.getsockname())
        monkeypatch.setattr("inspector.gui.split.repair.comparison.plan_repair", planner)
        dialog = opened(wait=False)
        server.settimeout(60)
        with server.accept()[0] as solver:
            solver.settimeout(10)
            assert solver.recv(1) == b"!"
            user.click(dialog.cancel)
            assert solver.recv(1) == b""
