"""The groups of a suspect that the review has accepted show as leaks, in a split that had no link."""

import pytest

from inspector.split.suspects import answer
from tests.gui.cut_text import cut_without_tooltip
from tests.split.test_suspects import frames, patients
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


@pytest.mark.parametrize("accept", [True, False])
def test_an_answer_is_told_by_what_the_cases_share_and_not_by_the_suspects_name(user, tmp_path, accept):
    folder = frames(tmp_path / "set", lambda clip, frame: f"a/take{clip}_{frame}.png")
    run("scan", folder, "--by", "exact", "-o", tmp_path / "s.json")
    page = user.drop(tmp_path / "s.json")
    (suspect,) = page.session.state.suspects
    page.session.edit(lambda state: answer(state, suspect.name, accept))
    user.settle()
    assert page.basis.text().startswith("A pass is no proof") != accept
    user.press("Ctrl+E")
    history = page.history
    for text in (
        history.latest.text(),
        history.table.text(0, 3),
        page.basis.text(),
        user.dialog.decisions.text(),
    ):
        assert (suspect.name in text, 'file names (such as "take' in text) == (False, True)
    assert not cut_without_tooltip(user.dialog)
