"""Every mixed component gets an answer to why it is mixed."""

import random

from inspector.split.explain.reasons import why_mixed
from tests.split.judging.questions import document
from tests.split.oracle import random_document, state_of


def test_the_answer_names_the_evidence():
    state = state_of(document())
    group, near, alone = (why_mixed(state, case) for case in state.split.cases_of(["p1", "a3", "z"]))
    assert group == "These 2 cases share customer 7."
    assert all(part in near for part in ("3 cases", '"text"', "0.85"))
    assert "not mixed" in alone


def test_there_is_always_an_answer():
    for seed in range(30):
        state = state_of(random_document(random.Random(seed)))
        assert why_mixed(state, None)
        for case in state.leaks.tolist():
            assert f"{state.components.size[case]} cases" in why_mixed(state, case)
