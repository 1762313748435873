import json
import random

import numpy as np
import pytest

from inspector.base.errors import InputError, MisfitError
from inspector.chains import edits
from inspector.chains.check import summarise
from inspector.chains.state import ChainsChange, RowEdit
from tests.chains.oracle import naive_result, random_edit, random_rows, rows_of, state_of

ROWS = [["A", "B"], ["B", "A"], ["B", "true"]]


@pytest.mark.slow
def test_edits_agree_with_a_plain_list_and_undo_exactly():
    for seed in range(60):
        chance, changes = random.Random(seed), []
        state = start = state_of(random_rows(seed))
        rows = rows_of(state)
        for _ in range(8):
            changes.append(random_edit(chance, state, rows))
            state = state.after(changes[-1:])
            assert rows_of(state) == rows, seed
            assert json.loads(state.resolution.to_json()) == naive_result(rows), seed
        assert rows_of(start.after(changes)) == rows
        undone = state.after([change.inverse() for change in reversed(changes)])
        assert (rows_of(undone), undone.differences) == (rows_of(start), {})


def test_a_row_keeps_its_number_when_another_is_removed():
    state = state_of(ROWS)
    state = state.after([edits.remove(state, np.array([1])), edits.add(state, "0", "A")])
    assert state.chains.number.tolist() == [1, 3, 4]
    assert state.resolution.to_json() == b'["0:true","A:true","B:true"]'
    assert summarise(state).verdict == "valid after 1 added row, 1 removed row"


@pytest.mark.parametrize(
    "edit",
    [
        RowEdit(1, "A", "true", "false"),
        RowEdit(1, "B", "B", "false"),
        RowEdit(1, "A", None, "false"),
        RowEdit(1, "A", "B", "B"),
        RowEdit(1, "A", "B", ""),
        RowEdit(1, "A", "B", "TRUE"),
        RowEdit(4, "A", "B", None),
        RowEdit(4, "true", None, "A"),
        RowEdit(0, "C", None, "A"),
        RowEdit(2**40, "C", None, "A"),
    ],
)
def test_a_change_that_does_not_fit_is_named(edit):
    with pytest.raises(MisfitError) as caught:
        state_of(ROWS).after([ChainsChange([]), ChainsChange([edit])])
    assert caught.value.number == 1


def test_no_edit_can_make_a_malformed_file():
    state = state_of(ROWS)
    for make in (
        lambda: edits.add(state, "True", "A"),
        lambda: edits.add(state, "", "A"),
        lambda: edits.retarget(state, np.array([0]), ""),
        lambda: edits.remove(state, np.arange(3)),
    ):
        with pytest.raises(InputError):
            make()
    with pytest.raises(MisfitError):
        state.after([edits.remove(state, np.arange(2)), edits.remove(state, np.array([2]))])


def test_retargeting_to_the_same_target_changes_nothing():
    assert not edits.retarget(state_of(ROWS), np.array([2]), "TRUE")
