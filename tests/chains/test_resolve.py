import json

import networkx as nx
import numpy as np
import pytest

from inspector.base.folders import RESOURCES
from inspector.base.words import quoted
from inspector.chains.check import describe_blocked, text_lines
from inspector.chains.resolve import CauseKind
from tests.chains.oracle import naive_causes, naive_result, random_rows, shape, state_of


def result(rows):
    return json.loads(state_of(rows).resolution.to_json())


def test_values_are_sorted_by_name_and_not_by_the_joined_string():
    state = state_of([["E10", "E1"], ["E1", "TRUE"], ["E5", False]])
    assert state.resolution.to_json() == b'["E1:true","E10:true","E5:false"]'


@pytest.mark.parametrize(
    "rows", [[["A", "B"], ["B", "A"]], [["A", "A"]], [["A", "a"]], [["A", "true"], ["A", "true"]]]
)
def test_any_cause_makes_the_whole_result_invalid(rows):
    assert result([["fine", "true"], *rows]) == ["INVALID"]


def test_names_with_lone_surrogates_sort_and_print_as_written():
    rows = [[name, "true"] for name in ("\uff5e", "\ud83d", "\U0001f600", "\udc00", "z", "\ud83dz")]
    assert result(rows) == naive_result(rows)


@pytest.mark.slow
def test_results_agree_with_the_naive_resolver():
    for seed in range(400):
        assert result(random_rows(seed)) == naive_result(random_rows(seed)), seed


@pytest.mark.slow
def test_causes_and_what_they_block_agree_with_networkx():
    for seed in range(400):
        resolution, found = state_of(random_rows(seed)).resolution, {}
        chains = resolution.chains
        for cause, kind in enumerate(map(CauseKind, resolution.kind)):
            at = (
                np.flatnonzero(resolution.cycles.cycle == cause)
                if kind == CauseKind.CYCLE
                else resolution.cause_node[[cause]]
            )
            blocked = chains.names_of(resolution.blocked_by(cause))
            found[kind.name, frozenset(chains.names_of(at))] = set(blocked)
            assert resolution.blocked_counts.count[cause] == len(blocked), seed
        assert found == naive_causes(random_rows(seed)), seed


@pytest.mark.slow
def test_a_cycles_rows_lead_round_it_in_order_by_the_shortest_way():
    for seed in range(300):
        resolution = state_of(random_rows(seed)).resolution
        source, target = resolution.chains.source, resolution.chains.target
        graph = nx.DiGraph(zip(source, target, strict=True))
        for cycle, head in enumerate(resolution.cycles.heads):
            rows = resolution.rows_at_fault(np.array([cycle]))
            assert source[rows[0]] == head, seed
            assert target[rows].tolist() == np.roll(source[rows], -1).tolist(), seed
            assert len(rows) == min(len(loop) for loop in nx.simple_cycles(graph) if head in loop), seed


@pytest.mark.slow
def test_the_words_name_what_each_cause_blocks():
    for seed in range(100):
        resolution = state_of(random_rows(seed)).resolution
        for cause in resolution.worst_first:
            blocked = resolution.chains.names_of(resolution.blocked_by(cause))
            assert sorted(describe_blocked(resolution, cause).split(": ", 1)[1][:-1].split(", ")) == sorted(
                map(quoted, blocked)
            )


@pytest.mark.slow
def test_a_chain_of_100000_rows_is_ordinary():
    assert result(shape("chain", 100_000)) == [
        f"{name}:true" for name in sorted(dict(shape("chain", 100_000)))
    ]


@pytest.mark.slow
def test_a_cycle_of_100000_rows_is_told_in_a_few_lines():
    title, where, blocks, _, verdict = text_lines(state_of(shape("cycle", 100_000)))
    assert title.startswith("Cycle: E0 → E1 → E2 → ")
    assert title.endswith("E18 → … 99,980 more … → E99999 → E0")
    assert where.startswith("  Rows 1, 2, 3, ")
    assert blocks.startswith("  Blocks 100,000 evaluations")
    assert verdict == "INVALID: 100,000 of 100,000 evaluations blocked by 1 cycle."


def test_a_count_that_was_cut_short_says_so():
    resolution = state_of(shape("doubled", 20_000)).resolution
    cause = int(resolution.cause[resolution.chains.nodes_of(["E9999"])["E9999"]])
    assert describe_blocked(resolution, cause).startswith("Blocks at least 1 evaluation")
    assert len(resolution.blocked_by(cause)) == 10_000


def test_people_get_every_cause_at_once():
    rows = [["A", "B"], ["B", "A"], ["C", "A"], ["D", "true"], ["E", "D"], ["D", "false"], ["F", "e"]]
    assert list(text_lines(state_of(rows))) == [
        "Cycle: A → B → A",
        "  Rows 1, 2. Retarget one of them out of the cycle.",
        '  Blocks 3 evaluations: "A", "B", "C".',
        "",
        'Duplicate: "D" is defined 2 times',
        "  Rows 4 (→ true), 6 (→ false). Keep one of its rows.",
        '  Blocks 2 evaluations: "D", "E".',
        "",
        'Undefined: no row defines "e"',
        '  Row 7. Did you mean "E"? It differs in letter case.',
        '  Blocks 1 evaluation: "F".',
        "",
        "INVALID: 6 of 6 evaluations blocked by 1 cycle, 1 duplicate, 1 undefined name.",
    ]


def test_the_text_has_the_hundred_worst_causes_and_counts_the_rest():
    rows = [[f"E{n}", f"missing {n:03}"] for n in range(102)] + [["F", "E101"]]
    lines = list(text_lines(state_of(rows)))
    titles = [line for line in lines if line.startswith("Undefined")]
    assert (len(titles), titles[0]) == (100, 'Undefined: no row defines "missing 101"')
    assert lines[-3] == "… and 2 more causes. The window lists them all."
    assert lines[-1] == "INVALID: 103 of 103 evaluations blocked by 102 undefined names."
    assert not any("more cause" in line for line in text_lines(state_of(rows[:100])))


def test_the_example_shows_one_cause_of_each_kind():
    state = state_of(json.loads((RESOURCES / "examples" / "chains.json").read_bytes()))
    assert state.resolution.kind.tolist() == list(CauseKind)
    assert any('Did you mean "toxicityScan"?' in line for line in text_lines(state))
