"""A long edit is stored packed, and gives the same trail as if its ids had been written out."""

import json
import pickle
import random
import sqlite3
from contextlib import closing

import pytest
import rfc8785

from inspector.review import events
from inspector.review.export import export
from inspector.review.opening import open_path, read_review
from inspector.review.review import Edit
from inspector.review.verify import read_export
from inspector.split import edits, packing
from inspector.split.summary import summarise
from tests.review import pets
from tests.review.forgery import event_hash, events_of
from tests.review.pets import FIRST, SECOND
from tests.review.test_store import execute, kept, stored


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "LEAST_CASES", 2)
    return pets.write(tmp_path)


def drafted(review, case="dog-1", to=2):
    change, after = edits.assign_component(review.state, review.state.split.cases_of([case])[0], to)
    review = review.drafted(Edit("assign", change, "One owner.", {"why": "é"}), FIRST, after)
    assert review.trail.last.is_draft
    return review


def version_of(journal):
    with closing(sqlite3.connect(journal.path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_sealing_gives_the_canonical_line_with_every_id(path):
    draft = drafted(read_review(path))
    event = draft.sealed().trail.last
    fields = json.loads(event.line)
    assert fields.pop("change") == {
        "moves": [
            {"from": "train", "to": "test", "ids": ["dog-1", "dog-2"]},
            {"from": "validation", "to": "test", "ids": ["dog-4"]},
        ]
    }
    was = json.loads(draft.trail.last.line)
    assert fields == {key: value for key, value in was.items() if key != "packed"} | {"hash": event.hash}
    assert event.line == rfc8785.dumps(json.loads(event.line))
    assert event.hash == event_hash(json.loads(event.line))


@pytest.mark.parametrize("sealed_at_once", [False, True])
def test_a_journal_of_drafts_resumes_as_the_sealed_trail_and_goes_on(path, sealed_at_once):
    with closing(kept(pets.assigned(read_review(path), "cat-2", "train"))) as keeper:
        assert version_of(keeper.journal) == 1
        for step in (drafted, lambda each: each.undone(FIRST), drafted, lambda each: drafted(each, to=0)):
            keeper.commit(step(keeper.review))
            if sealed_at_once:
                keeper.seal()
    assert version_of(keeper.journal) == 2
    assert sum(b'"packed"' in line for line in keeper.journal.lines()) == 3
    opened = open_path(path, None)
    assert (opened.review.trail, opened.warnings) == (keeper.review.sealed().trail, [])
    assert pets.partitions(opened.review) == pets.partitions(keeper.review)
    with closing(kept(opened.review.undone(SECOND), opened.journal)) as keeper:
        assert pets.partitions(keeper.review)["dog-1"] == "test"
    assert open_path(path, None).review.trail == keeper.review.trail
    assert not list(keeper.journal.path.parent.glob("*.damaged-*"))


def test_an_export_holds_no_draft_and_meets_its_stored_review(path, tmp_path):
    review = drafted(read_review(path))
    journal = stored(review)
    export(review, tmp_path / "export", FIRST)
    assert not any("packed" in event for event in events_of(tmp_path / "export"))
    assert read_export(tmp_path / "export").trail.events[:-1] == review.sealed().trail.events
    opened = open_path(tmp_path / "export", None)
    assert (opened.journal, opened.warnings) == (journal, [])


def test_a_draft_is_no_event_of_a_trail(path):
    review = drafted(read_review(path))
    with pytest.raises(events.BrokenTrailError, match="Event 1: Its change cannot be read"):
        review.replayed(event.line for event in review.trail.events)


def test_packed_bytes_beside_a_change_are_never_believed(path):
    review = read_review(path).opened(FIRST)
    change = edits.assign(review.state, review.state.split.cases_of(["cat-1"]), 2)
    other = drafted(review).trail.last.packed
    line = events.write_line(review.trail.last, FIRST, "assign", "", change=change, packed=other)
    stored(review.replayed([review.trail.last.line, line]))
    assert open_path(path, None).review.change_of(1).describe() == "Moved cat-1 to test"


DAMAGE = """UPDATE events SET line = replace(line, '"packed":"K', '"packed":"L') WHERE seq = 2"""


def test_a_damaged_draft_is_recovered_like_any_event(path):
    review = drafted(pets.assigned(read_review(path), "cat-2", "train"))
    execute(stored(review), DAMAGE)
    opened = open_path(path, None)
    assert opened.review.trail.events == review.trail.events[:2]
    assert "its first 2 events" in opened.warnings[0]


def test_a_draft_that_cannot_be_unpacked_is_recovered_too(path):
    review = read_review(path).opened(FIRST)
    stored(review.with_line(events.write_line(review.trail.last, FIRST, "assign", "", packed=b"?"), "?"))
    assert "its first 1 event." in open_path(path, None).warnings[0]


@pytest.mark.parametrize("is_sealed", [False, True])
def test_a_draft_that_is_damaged_while_open_is_written_anew(path, is_sealed):
    with closing(kept(drafted(pets.assigned(read_review(path), "cat-2", "train")))) as keeper:
        if is_sealed:
            keeper.seal()
        execute(keeper.journal, DAMAGE)
    opened = open_path(path, None)
    assert (opened.review.trail, opened.warnings) == (keeper.review.sealed().trail, [])


def test_states_kept_for_undo_stay_in_their_process(path):
    before = pets.assigned(read_review(path), "cat-2", "train")
    review = drafted(before)
    assert review.state_across(2) is before.state
    copy = pickle.loads(pickle.dumps(review))
    assert not copy._nearby
    assert pets.partitions(copy.undone(FIRST)) == pets.partitions(before)


@pytest.mark.parametrize("seed", range(20))
def test_any_walk_of_edits_undo_and_redo_shows_what_its_trail_replays_to(path, seed):
    rng, review = random.Random(seed), read_review(path)
    for _ in range(40):
        case, to = rng.randrange(len(review.state.split)), rng.randrange(3)
        change, after = edits.assign_component(review.state, case, to)
        steps = (
            review.drafted(Edit("assign", change), FIRST, after),
            review.undone(FIRST),
            review.redone(FIRST),
        )
        review = rng.choice(steps)  # the two that are not taken must leave no trace
        replayed = review.replayed(event.line for event in review.sealed().trail.events)
        assert pets.partitions(review) == pets.partitions(replayed)
        assert summarise(review.state) == summarise(replayed.state)
        review = rng.choice([review] * 4 + [replayed])
