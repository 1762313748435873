"""Plans against exhaustive search, on seeded splits with groups, protection and earlier edits."""

import random
from dataclasses import replace
from itertools import combinations
from unittest import mock

import networkx as nx
import numpy as np
import pytest

from inspector.split.edits import actions
from inspector.split.repair import planner
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.problem import NONE_EXISTS, NONE_SAFE
from tests.split.oracle import PlainReview, document_of, random_document, state_of
from tests.split.repair.brute import Brute, assignment


def plan_repair(state, options):
    """The solver's own best, even where it empties a partition, as it often does in splits this small."""
    with mock.patch.object(planner, "_emptied", return_value=[]):
        return planner.plan_repair(state, options)


def scene(seed, strategy, most_cases):
    rng = random.Random(seed)
    document = random_document(rng, most_cases)
    for case in document["cases"][1:]:
        if rng.random() < 0.15:
            del case["label"]
    state, review, names = state_of(document), PlainReview(document), document["partitions"]
    ids = state.split.ids.to_list()
    for case in rng.sample(range(len(ids)), min(len(ids), rng.choice([0, 0, 1, 2]))):
        to = rng.randrange(-1, len(names))
        state = state.after([actions.assign(state, np.array([case]), to)])
        review.partition[ids[case]] = names[to] if to >= 0 else None
    locked = rng.sample(ids, rng.choice([0, 0, 1]))
    state = state.after([actions.lock(state, state.split.cases_of(locked))])
    options = RepairOptions(
        tolerance=rng.choice([0, 0, 1, 2]),
        balance=rng.random() < 0.4,
        into=rng.choice(names),
        protect=tuple(rng.sample(names, rng.choice([0, 0, 0, 1, 2]))),
        freeze=tuple(rng.sample(names, rng.choice([0, 0, 0, 1]))),
        locked=tuple(rng.sample(ids, rng.choice([0, 0, 1]))),
    ).for_strategy(strategy)
    return state, options, lambda options: Brute(document, options, review, locked)


def checked(state, outcome, brute_for):
    """The outcome's assignment, once any plan in it has proved valid under its own options."""
    plan = outcome.nearest if isinstance(outcome, NoPlan) else outcome
    if plan is None:
        return None
    after, brute = assignment(state, plan), brute_for(plan.options)
    repaired = state.after([plan.change])
    assert brute.allows(after)
    assert repaired.valid
    assert (repaired.partition == plan.partition).all()
    assert plan.moved + plan.excluded == len(brute.changed(after))
    assert plan.sizes == tuple(list(after.values()).count(name) for name in plan.partitions)
    for at, name in enumerate(plan.partitions):
        assert plan.lost(at) == sum(brute.now[i] == name for i in brute.changed(after))
        assert plan.gained(at) == sum(after[i] == name for i in brute.changed(after))
    assert (plan.moved if plan.options.strategy == "fewest-drops" else plan.excluded) == 0
    return after


@pytest.mark.parametrize("seed", range(80))
def test_fewest_moves_is_least_and_then_closest_in_size(seed):
    state, options, brute_for = scene(seed, "fewest-moves", 14)
    outcome, brute = plan_repair(state, options), brute_for(options)
    after = checked(state, outcome, brute_for)
    if isinstance(outcome, NoPlan):
        assert brute.fewest_moves() is None
    else:
        assert (outcome.moved, sum(brute.drifts(after))) == brute.fewest_moves()
        assert outcome.optimal


@pytest.mark.parametrize("seed", range(40))
def test_ties_are_settled_over_the_whole_plan(seed):
    rng = random.Random(seed)
    partitions, links = dict.fromkeys("pqrs"[: rng.randint(2, 4)], ""), []
    for number in range(6):
        sides = rng.sample(list(partitions), 2) * rng.randint(1, 4)
        sides += sides[: rng.random() < 0.25]
        for at, name in enumerate(sides):
            partitions[name] += f" {number}-{at}"
            links.append(f"{number}-0 {number}-{at}")
    document = document_of(partitions, links)
    state, brute = state_of(document), Brute(document, RepairOptions())
    plan = plan_repair(state, RepairOptions())
    assert (plan.moved, sum(brute.drifts(assignment(state, plan)))) == brute.fewest_moves()


@pytest.mark.parametrize("seed", range(100))
def test_keep_sizes_is_least_or_offers_the_smallest_tolerance(seed, monkeypatch):
    if seed % 2:  # the way of a large split, by fractions first
        monkeypatch.setattr("inspector.split.repair.allocation._FEW_CHOICES", 3)
    state, options, brute_for = scene(seed, "keep-sizes", 8)
    outcome, brute = plan_repair(state, options), brute_for(options)
    after, best = checked(state, outcome, brute_for), brute.keep_sizes()
    assert isinstance(outcome, Plan) == (best is not None and best[0] == options.tolerance)
    if best is not None:
        plan = outcome if isinstance(outcome, Plan) else outcome.nearest
        assert (plan.options, plan.moved) == (replace(options, tolerance=best[0]), best[1])
        assert max(brute.drifts(after, options.balance)) <= best[0]
        assert plan.optimal


@pytest.mark.parametrize("seed", range(100))
def test_fewest_drops_is_least(seed):
    state, options, brute_for = scene(seed, "fewest-drops", 14)
    outcome, best = plan_repair(state, options), brute_for(options).fewest_drops()
    checked(state, outcome, brute_for)
    if isinstance(outcome, NoPlan):
        assert best is None
    else:
        assert (outcome.excluded, outcome.optimal) == (best, True)


@pytest.mark.parametrize("seed", range(50))
def test_fewest_drops_is_least_among_dense_links_and_overlapping_groups(seed):
    rng = random.Random(seed)
    ids, names = [f"c{number}" for number in range(rng.randint(8, 26))], list("pqrst"[: rng.randint(2, 5)])
    links = [(list(pair), None) for pair in rng.sample(list(combinations(ids, 2)), rng.randint(0, 28))]
    for number in range(rng.randint(0, 6)):
        centre, *rest = rng.sample(ids, rng.randint(2, 7))
        links += [([centre, member], {"group": f"g{number}"}) for member in rest]
    document = {
        "partitions": names,
        "cases": [{"id": i, "partition": rng.choice(names)} for i in ids],
        "links": [pair for pair, _ in links],
        "link_evidence": [evidence for _, evidence in links],
    }
    state, brute = state_of(document), Brute(document, RepairOptions())
    brute.graph.remove_edges_from([(a, b) for a, b in brute.graph.edges if brute.now[a] == brute.now[b]])
    best = len(ids) - nx.max_weight_clique(nx.complement(brute.graph), None)[1]
    exact, greedy = (plan_repair(state, RepairOptions("fewest-drops", time_limit=limit)) for limit in (60, 0))
    assert greedy.bound <= exact.excluded == exact.bound == best <= greedy.excluded
    assert state.after([exact.change]).valid
    assert state.after([greedy.change]).valid


@pytest.mark.parametrize("seed", range(60))
def test_into_moves_the_mixed_components_and_nothing_else(seed):
    state, options, brute_for = scene(seed, "into", 14)
    outcome, brute = plan_repair(state, options), brute_for(options)
    mixed = {i for members in brute.review.result()["mixed"] for i in members}
    wanted = brute.review.partition | dict.fromkeys(mixed, options.into)
    after = checked(state, outcome, brute_for)
    assert isinstance(outcome, Plan) == brute.allows(wanted)
    assert isinstance(outcome, NoPlan) or after == wanted


@pytest.mark.parametrize("seed", range(50))
def test_keep_sizes_without_time_is_valid_and_its_bound_is_true(seed):
    state, options, brute_for = scene(seed, "keep-sizes", 8)
    outcome, brute = plan_repair(state, replace(options, time_limit=0)), brute_for(options)
    after, best = checked(state, outcome, brute_for), brute.keep_sizes()
    if isinstance(outcome, Plan):
        assert max(brute.drifts(after, options.balance)) <= options.tolerance
        assert outcome.bound <= best[1] <= outcome.moved
    else:
        assert (outcome.headline == NONE_EXISTS) == (best is None)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["fewest-moves", "fewest-drops"])
@pytest.mark.parametrize("seed", range(60))
def test_no_plan_is_offered_exactly_where_every_smallest_one_empties_a_partition(seed, strategy):
    state, options, brute_for = scene(seed, strategy, 8)
    outcome, brute = planner.plan_repair(state, options), brute_for(options)
    after = checked(state, outcome, brute_for)
    assert after is None or set(after.values()) >= set(brute.now.values())
    valid = list(brute.assignments(True) if strategy == "fewest-moves" else brute.exclusions())
    least = min((len(brute.changed(each)) for each in valid), default=None)
    safe = [each for each in valid if set(each.values()) >= set(brute.now.values())]
    if any(len(brute.changed(each)) == least for each in safe):
        assert (outcome.moved + outcome.excluded, outcome.optimal) == (least, True)
    else:
        assert outcome.headline == (NONE_SAFE if valid else NONE_EXISTS)
