"""The groups of a suspect that the review has accepted show as leaks, in a split that had no link."""

import pytest

from inspector.split.suspects import answer
from tests.split.test_suspects import patients
from tests.support import run

pytestmark = pytest.mark.slow


def test_they_are_listed_drawn_and_repaired_and_undo_takes_them_away(user, tmp_path):
    patients(count=40).write_csv(tmp_path / "table.csv")
    run("scan", tmp_path / "table.csv", "-o", tmp_path / "s.json")
    page = user.drop(tmp_path / "s.json")
    page.session.edit(lambda state: answer(state, "unit", accept=True))
    user.settle()
    leaks = page.session.state.components.mixed_count
    assert len(page.gallery.view.cases) >= leaks > 0
    user.press("V", "J")
    user.press("1")
    assert page.session.state.components.mixed_count == leaks - 1
    user.press("Ctrl+Z", "Ctrl+Z", "V")
    assert (page.session.state.valid, len(page.gallery.view.cases)) == (True, 0)
