"""Verdicts, thresholds and `--dedupe` on what a scan stores, where twins make groups of near pairs."""

import json
import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from inspector.base.codes import NONE
from inspector.review.opening import read_review
from inspector.split.duplicates import label_conflicts
from inspector.split.explain.threshold import Threshold, revoke_beyond, sweep
from inspector.split.judging import verdicts
from inspector.split.judging.queue import Judgement, PairFilter, PairScope, conflicting_pairs, pair_queue
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.planner import plan_repair
from tests.support import real_data, run

SENTENCES = ["how do i top up my new card today", "why was my transfer to a friend declined"]
ENDINGS = ["", "", " ok", " again", " once again"]


def similarity(first, second):
    ours, theirs = ({text.lower()[at : at + 3] for at in range(len(text) - 2)} for text in (first, second))
    return len(ours & theirs) / len(ours | theirs)


def scanned(folder, seed):
    """The review, and each case's partition, label and text. Texts are equal, equal but for case, or near."""
    chance = random.Random(seed)
    rows = [
        (
            ("train", "test")[number % 2],
            chance.choice("xxy"),
            chance.choice([str.lower, str.lower, str.upper])(
                chance.choice(SENTENCES) + chance.choice(ENDINGS)
            ),
        )
        for number in range(12)
    ]
    lines = [f"c{number:02},{','.join(row)}\n" for number, row in enumerate(rows)]
    (folder / "cases.csv").write_text("id,split,label,text\n" + "".join(lines))
    run("scan", folder / "cases.csv", "--text", "text", "--workers", "1", "-o", folder / "split.json")
    return read_review(folder / "split.json"), rows


def alike(rows, least=0.8):
    return {
        (a, b) for a, b in combinations(range(len(rows)), 2) if similarity(rows[a][2], rows[b][2]) >= least
    }


def joined(state):
    """The pairs that one link or one group joins."""
    links = state.links()
    sets = [*links.ends[links.group == NONE]]
    sets += [np.unique(links.ends[links.group == group]) for group in set(links.group.tolist()) - {NONE}]
    return {pair for cases in sets for pair in combinations(sorted(cases.tolist()), 2)}


@pytest.mark.parametrize("seed", range(8))
def test_a_rejection_parts_its_pair_and_only_twins_share_it(tmp_path, seed):
    review, rows = scanned(tmp_path, seed)
    assert joined(review.state) == alike(rows)
    conflicts = [rows[a][0] != rows[b][0] for a, b in alike(rows) if rows[a][1] != rows[b][1]]
    assert label_conflicts(review.state) == sum(conflicts)
    queue = pair_queue(review.state, PairFilter(PairScope.ALL))
    for row, (first, second) in enumerate(queue.ends.tolist()):
        after = review.edited(verdicts.reject_pair(review.state, queue, row), "me").state
        lost = alike(rows) - joined(after)
        assert joined(after) <= alike(rows)
        assert tuple(sorted((first, second))) in lost
        texts = {rows[first][2].lower(), rows[second][2].lower()}
        assert all({rows[a][2].lower(), rows[b][2].lower()} == texts for a, b in lost)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_once_every_crossing_pair_is_rejected_no_leak_is_left(tmp_path, seed):
    review, chance = scanned(tmp_path, seed)[0], random.Random(seed)
    while not review.state.valid:
        queue = pair_queue(review.state, PairFilter())
        row = chance.choice(np.flatnonzero(queue.judgements(review.state) == Judgement.UNJUDGED).tolist())
        review = review.edited(verdicts.reject_pair(review.state, queue, row), "me")
    assert label_conflicts(review.state) == 0


@pytest.mark.parametrize("seed", range(8))
def test_a_threshold_gives_what_a_scan_at_that_threshold_would(tmp_path, seed):
    review, rows = scanned(tmp_path, seed)
    swept = sweep(review.state, keep_high=True)
    for least in (0.85, 0.9, 0.99):
        assert joined(review.state.after([revoke_beyond(review.state, Threshold(least, True))])) == alike(
            rows, least
        )
        components = list(nx.connected_components(nx.Graph(alike(rows, least))))
        assert swept.mixed[swept.step(least)] == sum(
            len({rows[case][0] for case in each}) > 1 for each in components
        )


@pytest.mark.parametrize("seed", range(8))
def test_dedupe_keeps_one_of_twins_and_a_duplicate_of_each_that_goes(tmp_path, seed):
    review, rows = scanned(tmp_path, seed)
    kept = plan_repair(review.state, RepairOptions("none", dedupe=True, freeze=("test",))).partition != NONE
    within = [(a, b) for a, b in alike(rows) if rows[a][0] == rows[b][0] == "train"]
    assert not any(kept[a] and kept[b] for a, b in within)
    assert set(np.flatnonzero(~kept)) == {b if kept[a] else a for a, b in within if kept[a] or kept[b]}


@pytest.mark.slow
def test_banking77_lists_each_of_its_label_conflicts(tmp_path):
    said = run("scan", real_data("banking77"), "-o", tmp_path / "split.json", "--json").stdout
    state = read_review(tmp_path / "split.json").state
    crossing = np.not_equal(*state.partition[conflicting_pairs(state)].T)
    assert (json.loads(said)["label_conflicts"], crossing.tolist()) == (24, [True] * 24 + [False] * 18)
