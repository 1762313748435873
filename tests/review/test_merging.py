"""Merging keeps every decision or lists it as a conflict, whichever review comes first."""

import csv
import json
import random
from itertools import combinations

import numpy as np
import pytest

from inspector.base.errors import NoPlanError
from inspector.chains import edits as chains_edits
from inspector.gui import settings
from inspector.review.kind import Edit
from inspector.review.merging import plan_merge
from inspector.review.opening import read_review
from inspector.split.edits import actions
from tests.gui.conftest import user  # noqa: F401
from tests.review import pets
from tests.review.forgery import events_of
from tests.support import SAMPLES, export, run, write_json

PAIRS = list(combinations(["cat-1", "cat-2", "cat-3", "cat-4", "=owl", "owl-é"], 2))


@pytest.fixture
def fresh(tmp_path):
    return read_review(pets.write(tmp_path))


def facts(review):
    """What the corrected split holds, in plain values."""
    state, split, placed = review.state, review.state.split, pets.partitions(review)
    linked = state.decisions.linked(
        state.index, actions.pair_keys(np.array([split.cases_of(pair) for pair in PAIRS]))
    )
    found = {("case", name): placed.get(name) for name in split.ids}
    found |= {
        ("lock", name): bool(locked) for name, locked in zip(split.ids, state.decisions.locked, strict=True)
    }
    found |= {("member", name): False for name in split.ids} | {
        ("member", split.id(key)): True for key in state.decisions.left
    }
    return found | {("link", *pair): bool(each) for pair, each in zip(PAIRS, linked, strict=True)}


def worked_on(review, rng, name):
    """One decision on each of some subjects, each of which changes what the review began with."""
    split, start = review.state.split, facts(review)
    for sort, *names in rng.sample(sorted(key for key in start if key[0] != "lock"), 12):
        state, cases = review.state, split.cases_of(names)
        if sort == "case":
            roll = rng.randrange(-1, 4)
            change = (
                actions.lock(state, cases)
                if roll == 3
                else actions.assign(state, cases[~state.decisions.locked[cases]], roll)
            )
        elif sort == "member":
            change = actions.leave_groups(state, np.zeros(1, int), cases)
        else:
            change = actions.revoke(state, cases[None]) or actions.declare(state, cases[None])
        review = review.edited(Edit("assign", change, f"{name} on {names}"), name)
    return review


@pytest.mark.parametrize("seed", range(60))
def test_no_decision_is_lost_in_either_order(fresh, seed):
    rng = random.Random(seed)
    base = worked_on(fresh, rng, "base") if seed % 2 else fresh
    ours, theirs = worked_on(base, rng, "ours"), worked_on(base, rng, "theirs")
    before, a, b = map(facts, (base, ours, theirs))

    def decided(side, key):
        return side[key] != before[key] or (
            key[0] == "case" and side["lock", key[1]] != before["lock", key[1]]
        )

    clashes = {
        key[1]
        for key in before
        if key[0] == "case" and decided(a, key) and decided(b, key) and a[key] != b[key]
    }
    expected = {
        key: a[key] if decided(a, key) or (key[0] in ("case", "lock") and key[1] in clashes) else b[key]
        for key in before
    }
    for reviews in [ours, theirs], [theirs, ours]:
        merge = plan_merge(reviews)
        assert {conflict.topic for conflict in merge.conflicts} == {f'the case "{name}"' for name in clashes}
        merged = merge.review([reviews.index(ours)] * len(clashes), "merger", "Joined.")
        assert facts(merged) == expected
        for _, row, author in merged.standing_decisions():
            assert (author.reviewer in author.reason, row[1] in author.reason) == (True, True)


def test_an_undo_of_a_shared_decision_stands_in_either_order(fresh):
    base = pets.assigned(fresh, "cat-1", "test")
    undone, other = base.undone("ours"), pets.assigned(base, "dog-1", "test", "theirs")
    for reviews in [undone, other], [other, undone]:
        placed = pets.partitions(plan_merge(reviews).review([], "merger", "Joined."))
        assert (placed["cat-1"], placed["dog-1"]) == ("train", "test")
    redone = undone.redone("theirs")
    assert pets.partitions(plan_merge([undone, redone]).review([], "merger", "Joined."))["cat-1"] == "test"


def test_keeping_a_link_on_second_thought_conflicts_with_revoking_it(fresh):
    revoked = pets.revoked(fresh, "cat-1", "cat-2")
    pair = fresh.state.split.cases_of(["cat-1", "cat-2"])[None]
    restored = revoked.edited(
        Edit("declare", actions.declare(revoked.state, pair), "Alike after all."), "ours"
    )
    with pytest.raises(NoPlanError, match=r'the link "cat-1" – "cat-2": linked .* or not linked'):
        plan_merge([restored, pets.revoked(fresh, "cat-1", "cat-2", "Other cats.")]).review(
            [None], "merger", "Joined."
        )


@pytest.fixture
def two(fresh, tmp_path):
    """They agree on cat-3, and differ on dog-5."""
    for name, partition in ("ours", "train"), ("theirs", "validation"):
        review = pets.assigned(pets.assigned(fresh, "cat-3", "validation", name), "dog-5", partition, name)
        export(review.approved("lead"), tmp_path / name, name)
    return tmp_path / "ours", tmp_path / "theirs"


def merge(tmp_path, *arguments):
    return run("merge", *arguments, "-o", tmp_path / "out", "--reviewer", "merger", "--reason", "Joined.")


@pytest.mark.slow
def test_a_conflict_is_listed_and_nothing_is_written_until_one_side_is_preferred(two, tmp_path):
    refused = merge(tmp_path, *two)
    assert 'the case "dog-5": in "train" (ours) or in "validation" (theirs)' in refused.stdout
    assert (refused.exit_code, (tmp_path / "out").exists()) == (1, False)
    assert merge(tmp_path, *two, "--prefer", two[1]).exit_code == 0
    with (tmp_path / "out" / "changes.csv").open(newline="") as stream:
        rows = sorted((row["id"], row["to"], row["reviewer"]) for row in csv.DictReader(stream))
    assert rows == [
        ("cat-3", "validation", "ours"),
        ("cat-3", "validation", "theirs"),
        ("dog-5", "validation", "theirs"),
    ]
    (settled,) = events_of(tmp_path / "out")[1]["options"]["settled"]
    assert settled.endswith('Kept: in "validation".')
    assert [run("verify", tmp_path / "out", *flag).exit_code for flag in ([], ["--require-approval"])] == [
        0,
        1,
    ]


@pytest.mark.slow
def test_two_sound_repairs_can_leak_together(tmp_path):
    cases = [
        {"id": name, "partition": side} for name, side in zip("AB", ("development", "reserved"), strict=True)
    ]
    fresh = read_review(write_json(tmp_path / "pair.json", {"cases": cases, "links": [["A", "B"]]}))
    for name, partition in ("A", "reserved"), ("B", "development"):
        export(pets.assigned(fresh, name, partition), tmp_path / name, name)
    assert merge(tmp_path, tmp_path / "A", tmp_path / "B").exit_code == 0
    assert run("verify", tmp_path / "out", "--require-valid").exit_code == 1


def placed_in(folder):
    return {
        case["id"]: case["partition"] for case in json.loads((folder / "split.json").read_bytes())["cases"]
    }


@pytest.mark.slow
@pytest.mark.parametrize("links", [[["A", "B"]], []])  # with no link, the repair changes nothing
@pytest.mark.parametrize("flags", [[], ["--strategy", "fewest-drops", "--freeze", "test"]])
def test_a_merge_leaves_the_partition_that_the_preferred_review_froze_as_it_is(tmp_path, links, flags):
    start = {"A": "train", "B": "test", "C": "train", "D": "test", "E": "test", "F": "train"}
    cases = [{"id": name, "partition": partition} for name, partition in start.items()]
    path = write_json(
        tmp_path / "s.json", {"partitions": ["train", "val", "test"], "cases": cases, "links": links}
    )
    frozen, moved, again = tmp_path / "frozen", tmp_path / "moved", tmp_path / "again"
    assert run("repair", path, "-o", frozen, "--reviewer", "ada", *flags).exit_code == 0
    review = read_review(path)
    for name, partition in ("B", "train"), ("C", "test"), ("F", "val"):
        review = pets.assigned(review, name, partition)
    export(review, moved, "ben")
    assert merge(tmp_path, frozen, moved).exit_code == 1
    assert merge(tmp_path, moved, frozen, "--prefer", moved).exit_code == 0
    assert [placed_in(tmp_path / "out")[name] for name in "BC"] == ["train", "test"]
    assert merge(tmp_path, moved, frozen, "--prefer", frozen, "--force").exit_code == 0
    assert placed_in(tmp_path / "out") == placed_in(frozen) | {"F": "val"}
    # The merged review has frozen it too.
    (tmp_path / "out").rename(again)
    assert merge(tmp_path, again, moved, "--prefer", again).exit_code == 0
    assert placed_in(tmp_path / "out") == placed_in(again)
    assert run("verify", tmp_path / "out").exit_code == 0


@pytest.mark.slow
def test_what_cannot_be_merged_is_refused(two, tmp_path):
    for arguments, words in (
        ([two[0], two[0]], ""),
        ([two[0], SAMPLES / "chains-export"], "chains-export: "),
        ([*two, "--prefer", tmp_path], "--prefer"),
    ):
        result = merge(tmp_path, *arguments)
        assert (result.exit_code, words in result.stderr) == (2, True)
    (two[1] / "split.csv").write_text("id\n")
    assert "split.csv: " in merge(tmp_path, *two).stderr


@pytest.mark.slow
def test_rows_that_two_reviews_added_to_chains_both_stay(tmp_path):
    fresh = read_review(write_json(tmp_path / "chains.json", [["A", "X"], ["B", "Y"], ["C", "Z"]]))
    for name, added in ("ours", "XZ"), ("theirs", "YZ"):
        review = fresh
        for each in added:
            review = review.edited(Edit("add", chains_edits.add(review.state, each, "true")), name)
        export(review, tmp_path / name, name)
    assert merge(tmp_path, tmp_path / "ours", tmp_path / "theirs").exit_code == 0
    assert json.loads((tmp_path / "out" / "chains.json").read_bytes())[3:] == [
        [name, "true"] for name in "XYZ"
    ]
    assert run("verify", tmp_path / "out", "--require-valid").exit_code == 0


@pytest.mark.slow
def test_judgements_of_degree_tasks_merge_and_conflict(tmp_path):
    fresh = read_review(SAMPLES / "degree-tasks-2")
    for name, position, judgement in ("a", 0, "accepted"), ("b", 1, "rejected"), ("c", 0, "rejected"):
        change = fresh.state.change_to([position], judgement)
        export(fresh.edited(Edit(judgement[:-2], change, "Seen."), name), tmp_path / name, name)
    assert "instance 0: accepted" in merge(tmp_path, tmp_path / "a", tmp_path / "c").stdout
    assert "1 rejection, 1 acceptance" in merge(tmp_path, tmp_path / "a", tmp_path / "b").stdout
    assert run("verify", tmp_path / "out").exit_code == 0


@pytest.mark.slow
def test_the_window_settles_each_conflict_by_key(two, user, tmp_path):  # noqa: F811
    settings.remember("reviewer", "merger")
    user.drop(two[0])
    user.menu("Review", "Merge with an export…")
    user.choose_path(two[1])
    assert [user.dialog.table.text(0, column) for column in range(3)] == [
        'the case "dog-5"',
        'in "train" (ours)',
        'in "validation" (theirs)',
    ]
    assert not user.dialog.confirm.isEnabled()
    user.press("2")
    user.answer("Joined after 2 reviews.")
    review = user.page.session.review
    assert (pets.partitions(review)["dog-5"], review.trail.last.reason) == (
        "validation",
        "Joined after 2 reviews.",
    )
    assert run("verify", user.export(tmp_path / "out")).exit_code == 0


@pytest.mark.slow
def test_the_window_asks_before_a_merge_moves_a_frozen_case(fresh, user, tmp_path):  # noqa: F811
    options = "--strategy", "none", "--freeze", "test", "--reviewer", "ada"
    assert run("repair", fresh.path, "-o", tmp_path / "frozen", *options).exit_code == 0
    export(pets.assigned(fresh, "dog-5", "train", "ben"), tmp_path / "moved", "ben")
    settings.remember("reviewer", "merger")
    user.drop(tmp_path / "frozen")
    user.menu("Review", "Merge with an export…")
    user.choose_path(tmp_path / "moved")
    assert not user.dialog.confirm.isEnabled()
    user.press("1")
    user.answer("The test set is published.")
    assert pets.partitions(user.page.session.review)["dog-5"] == "test"
