"""The queue, label conflicts, `--dedupe` and label shares, against plain enumeration."""

from collections import Counter
from dataclasses import replace

import pytest

from inspector.review.opening import read_review
from inspector.split.duplicates import label_conflicts
from inspector.split.explain.threshold import Threshold, revoke_beyond
from inspector.split.judging import verdicts
from inspector.split.judging.queue import Judgement, PairFilter, PairScope, pair_queue
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import Plan
from inspector.split.repair.planner import plan_repair
from tests.split.judging.questions import judged, opened, pairs_of, random_document
from tests.split.repair.brute import Brute
from tests.support import run


def placed(state, plan):
    names = [*state.split.partitions, None]
    return {name: names[code] for name, code in zip(state.split.ids, plan.partition, strict=True)}


@pytest.mark.parametrize(
    ("wanted", "pairs"),
    [
        (PairFilter(), [("b1", "b2"), ("a1", "a3"), ("c1", "c2")]),
        (PairFilter(PairScope.CONFLICTS), [("b1", "b2"), ("a1", "a3")]),
        (PairFilter(PairScope.ALL), [("b1", "b2"), ("a1", "a3"), ("c1", "c2"), ("a1", "a2")]),
        (PairFilter(PairScope.ALL, source="exact"), [("a1", "a2")]),
        (PairFilter(PairScope.ALL, partitions=(0, 0)), [("a1", "a2")]),
        (PairFilter(min_score=0.85, max_score=0.89), [("a1", "a3")]),
    ],
)
def test_the_least_certain_pair_comes_first_and_a_customer_is_no_pair(tmp_path, wanted, pairs):
    state = opened(tmp_path).state
    assert pairs_of(state, pair_queue(state, wanted)) == pairs


@pytest.mark.parametrize("seed", range(40))
def test_conflicts_are_counted_as_pairs_and_the_queue_offers_only_duplicates(tmp_path, seed):
    document, duplicates = random_document(seed)
    state, case = opened(tmp_path, document).state, {each["id"]: each for each in document["cases"]}
    labelled = [(case[a], case[b]) for a, b in duplicates if case[a]["label"] and case[b]["label"]]
    conflicts = [a["partition"] != b["partition"] for a, b in labelled if a["label"] != b["label"]]
    assert label_conflicts(state) == sum(conflicts)
    assert label_conflicts(state, across_partitions=False) == len(conflicts)
    offered = {tuple(sorted(pair)) for pair in pairs_of(state, pair_queue(state, PairFilter()))}
    crossing = {(a, b) for a, b in duplicates if case[a]["partition"] != case[b]["partition"]}
    assert offered <= crossing
    assert bool(offered) == bool(crossing)


def cluster(tmp_path, size):
    (tmp_path / "cases.csv").write_text(
        "id,split,label\n" + "".join(f"c{n},{'test' if n % 2 else 'train'},l{n}\n" for n in range(size))
    )
    (tmp_path / "sets.json").write_text(str([[f"c{n}" for n in range(size)]]).replace("'", '"'))
    run("import", tmp_path / "cases.csv", "--links", tmp_path / "sets.json", "-o", tmp_path / "split.json")
    return read_review(tmp_path / "split.json")


def test_a_large_cluster_is_never_spelled_out(tmp_path):
    state = cluster(tmp_path, 4000).state
    assert len(pair_queue(state, PairFilter(PairScope.ALL))) == 3999
    assert label_conflicts(state) == 2000 * 2000


def test_two_that_differ_from_a_clusters_first_case_stay_linked_until_they_are_compared(tmp_path):
    review = cluster(tmp_path, 3)
    for other in ("c1", "c2"):
        review = judged(review, verdicts.reject_pair, ("c0", other))
    assert not review.state.valid
    assert judged(review, verdicts.reject_pair, ("c1", "c2")).state.valid


def test_a_group_column_named_like_a_finder_is_no_duplicate(tmp_path):
    (tmp_path / "cases.csv").write_text("id,split,label,text\na,train,x,7\nb,test,y,7\n")
    run("import", tmp_path / "cases.csv", "--group", "text", "-o", tmp_path / "split.json")
    state = read_review(tmp_path / "split.json").state
    assert (state.valid, label_conflicts(state), len(pair_queue(state, PairFilter()))) == (False, 0, 0)


@pytest.mark.parametrize(
    ("name", "column", "flags", "first"),
    [
        ("links.csv", "distance", [], ("c", "d")),
        ("links.csv", "score", [], ("a", "b")),
        ("links.csv", "score", ["--max-score", "1"], ("c", "d")),
        ("links.csv", "score", ["--score-means", "distance"], ("c", "d")),
        ("similarity.csv", "distance", [], ("a", "b")),
    ],
)
def test_the_largest_distance_and_the_least_similarity_are_the_least_certain(
    tmp_path, name, column, flags, first
):
    (tmp_path / "cases.csv").write_text("id,split\na,train\nb,test\nc,train\nd,test\n")
    (tmp_path / name).write_text(f"from,to,{column}\na,b,0.1\nc,d,0.9\n")
    run("import", tmp_path / "cases.csv", "--links", tmp_path / name, *flags, "-o", tmp_path / "split.json")
    state = read_review(tmp_path / "split.json").state
    assert pairs_of(state, pair_queue(state, PairFilter()))[0] == first


def test_rejecting_a_near_pair_leaves_the_twins_joined(tmp_path):
    state = judged(opened(tmp_path), verdicts.reject_pair, ("a1", "a3")).state
    assert state.split.ids_of(state.members(0)) == ["a1", "a2"]
    assert pair_queue(state, PairFilter()).judgements(state).tolist() == [0, Judgement.REJECTED, 0]


def test_a_threshold_never_revokes_a_confirmed_link(tmp_path):
    state = judged(opened(tmp_path), verdicts.confirm_pair, ("b1", "b2")).state
    assert revoke_beyond(state, Threshold(0.95, keep_high=True)).revoked == [("c1", "c2")]


def test_confirming_from_a_score_is_one_event_and_overturns_no_rejection(tmp_path):
    review = judged(opened(tmp_path), verdicts.reject_pair, ("c1", "c2"))
    queue = pair_queue(review.state, PairFilter(PairScope.ALL))
    review = review.edited(verdicts.confirm_from(review.state, queue, 0, "Plain."), "me")
    assert queue.judgements(review.state).tolist() == [1, 1, 2, 0]
    assert queue.judgements(review.undone("me").state).tolist() == [0, 0, 2, 0]


@pytest.mark.parametrize("seed", range(40))
def test_dedupe_leaves_no_duplicate_and_excludes_none_without_a_kept_twin(tmp_path, seed):
    document, duplicates = random_document(seed)
    state = opened(tmp_path, document).state
    options = RepairOptions(("none", "keep-test", "fewest-moves")[seed % 3], locked=("c0",))
    plain, deduped = (plan_repair(state, replace(options, dedupe=dedupe)) for dedupe in (False, True))
    assert isinstance(plain, Plan) == isinstance(deduped, Plan)
    if isinstance(plain, Plan):
        before, after = placed(state, plain), placed(state, deduped)
        within = {
            pair
            for a, b in duplicates
            if before[a] == before[b] not in (None, *plain.frozen)
            for pair in ((a, b), (b, a))
        }
        gone = {name for name in before if after[name] != before[name]}
        assert all(a in gone or b in gone for a, b in within)
        assert gone == {a for a, b in within if a in gone and b not in gone}
        assert "c0" not in gone
        assert (deduped.duplicates, deduped.optimal) == (len(gone), plain.optimal)


@pytest.mark.parametrize("strategy", ["fewest-moves", "keep-sizes"])
@pytest.mark.parametrize("seed", range(30))
def test_of_the_smallest_plans_the_one_nearest_in_labels_is_chosen(tmp_path, seed, strategy):
    document, _ = random_document(seed, 9, ("left", "right"))
    state, options = opened(tmp_path, document).state, RepairOptions(strategy)
    brute, plan = Brute(document, options), plan_repair(state, options)

    def rank(after):
        counts = Counter((after[name], label) for name, label in brute.label.items() if label)
        counts.subtract((brute.original[name], label) for name, label in brute.label.items() if label)
        return len(brute.changed(after)), sum(brute.drifts(after)), sum(map(abs, counts.values()))

    if isinstance(plan, Plan):
        others = [
            each for each in brute.assignments() if strategy == "fewest-moves" or not any(brute.drifts(each))
        ]
        assert rank(placed(state, plan)) == min(map(rank, others))


def test_equal_drops_keep_the_labels_shares(tmp_path):
    cases = [
        {"id": f"{side}-{label}{n}", "partition": side, "label": label}
        for side in "ab"
        for label in "xy"
        for n in range(4)
    ]
    links = [[f"a-x{n}", f"b-x{n}"] for n in range(4)]
    state = opened(tmp_path, {"partitions": ["a", "b"], "cases": cases, "links": links}).state
    assert plan_repair(state, RepairOptions("fewest-drops")).labels.tolist() == [[2, 2], [4, 4]]
