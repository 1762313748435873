"""Storing, resuming and recovering reviews, without the window."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from inspector.base.errors import InputError
from inspector.review import store
from inspector.review.opening import afresh, open_path, open_stored, read_review
from inspector.review.store import JournalWriter
from tests.benchmarks.long_review import store_review
from tests.end_to_end.killing import leaky_split
from tests.review import pets
from tests.review.pets import FIRST, SECOND
from tests.support import export


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    return pets.write(tmp_path / "data")


def kept(review, journal=None):
    journal_writer = JournalWriter(review, journal)
    journal_writer.commit(review)
    return journal_writer


def stored(review):
    with closing(kept(review)) as journal_writer:
        return journal_writer.journal


def with_notes(review, count):
    for number in range(count):
        review = review.noted(FIRST, f"Note {number}. {'Long. ' * 50}")
    return review


def execute(journal, statement):
    with closing(sqlite3.connect(journal.path)) as database, database:
        database.execute(statement)


def test_nothing_is_stored_until_the_first_edit_and_nothing_is_put_beside_the_original(path, home):
    journal_writer = kept(open_path(path, None).review)
    assert not any(home.iterdir())
    journal_writer.commit(pets.assigned(journal_writer.review, "cat-2", "train"))
    journal_writer.close()
    assert (journal_writer.journal.path.parent / "original.json").read_bytes() == path.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_the_same_bytes_from_any_path_resume_with_undo_and_redo(path, tmp_path):
    review = pets.reviewed(path)
    stored(review)
    opened = open_path(path.rename(tmp_path / "renamed.json"), None)
    assert opened.review.trail == review.trail
    assert pets.partitions(opened.review) == pets.REVIEWED
    assert pets.partitions(opened.review.undone(FIRST))["owl-é"] == "validation"
    assert pets.partitions(opened.review.redone(FIRST))["cat-4"] == "test"
    assert opened.notices[0].startswith("Resumed where second reviewer stopped")


def test_one_original_can_have_many_reviews_and_the_latest_is_resumed(path):
    first = pets.reviewed(path)
    journal = stored(first)
    second = pets.assigned(afresh(first).review, "cat-1", "test")
    stored(second)
    assert open_path(path, None).review.trail == second.trail
    assert open_stored(journal, None).review.trail == first.trail
    assert [heading.events for heading in store.recent_reviews()] == [2, 15]


@pytest.mark.slow
def test_two_writers_cannot_share_a_journal(path):
    with closing(kept(pets.reviewed(path))) as first:
        for attempt in (
            lambda: JournalWriter(first.review, first.journal),
            lambda: open_stored(first.journal, None),
        ):
            with pytest.raises(InputError, match="window"):
                attempt()
        assert open_path(path, first.journal).journal == first.journal


def test_a_writer_that_let_go_never_writes_over_what_another_added(path):
    first = kept(pets.reviewed(path))
    first.close()
    with closing(kept(first.review, first.journal)) as second:
        second.commit(second.review.noted(SECOND, "Mine."))
    with pytest.raises(InputError, match="changed meanwhile"):
        first.commit(first.review.noted(FIRST, "No, mine."))
    first.close()
    assert open_path(path, None).review.trail == second.review.trail


@pytest.mark.parametrize(
    ("damage", "sound"),
    [
        ("UPDATE events SET line = replace(line, 'Blurred', 'Blurted') WHERE seq = 3", 3),
        ("UPDATE events SET line = x'00' WHERE seq = 14", 14),
        ("DELETE FROM events WHERE seq = 7", 7),
        ("DELETE FROM events WHERE seq > 11", 12),
    ],
)
def test_a_damaged_journal_is_listed_and_recovered_without_the_users_file(path, damage, sound):
    review = pets.reviewed(path)
    journal = stored(review)
    execute(journal, damage)
    damaged = journal.path.read_bytes()
    path.unlink()
    (heading,) = store.recent_reviews()
    opened = open_stored(heading.journal, None)
    assert opened.review.trail.events == review.trail.events[:sound]
    assert f"its first {sound} events" in opened.warnings[0]
    assert journal.path.with_suffix(".damaged-1").read_bytes() == damaged
    assert not open_stored(journal, None).warnings


def test_a_journal_that_is_cut_off_gives_the_events_before_the_cut(path):
    review = with_notes(pets.reviewed(path), 100)
    journal = stored(review)
    os.truncate(journal.path, journal.path.stat().st_size - 5000)
    events = open_stored(journal, None).review.trail.events
    assert 90 < len(events) < 115
    assert events == review.trail.events[: len(events)]


@pytest.mark.parametrize("content", [b"", b"no database" * 100])
def test_a_destroyed_journal_harms_no_other_review(path, content):
    other = pets.reviewed(path)
    stored(other)
    stored(pets.reviewed(path)).path.write_bytes(content)
    opened = open_path(path, None)
    assert opened.review.trail == other.trail
    assert "No event could be read" in opened.warnings[0]


@pytest.mark.slow
def test_an_export_brings_back_what_a_damaged_journal_lost(path, tmp_path):
    review = pets.reviewed(path)
    journal = stored(review)
    export(review, tmp_path / "export", SECOND)
    execute(journal, "DELETE FROM events WHERE seq = 2")
    opened = open_path(tmp_path / "export", None)
    kept(opened.review, opened.journal).close()
    assert pets.partitions(open_stored(journal, None).review) == pets.REVIEWED


@pytest.mark.parametrize("edit_after", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        lambda journal: journal.path.write_bytes(b"no database" * 100),
        lambda journal: execute(journal, "UPDATE events SET line = x'00' WHERE seq = 1"),
        lambda journal: journal.path.unlink(),
        lambda journal: shutil.rmtree(journal.path.parents[1]),
    ],
)
def test_damage_while_the_review_is_open_loses_nothing(path, damage, edit_after):
    with closing(kept(pets.reviewed(path))) as journal_writer:
        damage(journal_writer.journal)
        if edit_after:
            journal_writer.commit(journal_writer.review.undone(FIRST))
    opened = open_stored(store.recent_reviews()[0].journal, None)
    assert (opened.review.trail, opened.warnings) == (journal_writer.review.trail, [])


@pytest.mark.parametrize("content", [b"{", b'{"cases": [], "links": []}'])
def test_a_damaged_copy_of_the_original_is_refused_then_mended(path, content):
    journal = stored(pets.reviewed(path))
    (journal.path.parent / "original.json").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        open_stored(journal, None)
    open_path(path, None)
    assert pets.partitions(open_stored(journal, None).review) == pets.REVIEWED


def test_a_later_releases_journal_is_left_alone(path):
    journal = stored(pets.reviewed(path))
    execute(journal, "PRAGMA user_version = 3")
    before = journal.path.read_bytes()
    opened = open_path(path, None)
    assert "A later release" in opened.warnings[0]
    stored(opened.review.noted(FIRST, "A new review."))
    assert journal.path.read_bytes() == before
    with pytest.raises(InputError, match="A later release"):
        open_stored(journal, None)


def test_old_leftovers_of_a_kill_are_cleared_from_the_store(path):
    folder = stored(pets.reviewed(path)).path.parent
    old, recent = folder / ".unfinished-0.json", folder / ".unfinished-1.sqlite"
    for leftover in (old, recent):
        leftover.write_text("half")
    os.utime(old, (0, 0))
    stored(pets.reviewed(path))
    store.tidy()
    assert (old.exists(), recent.exists(), len(store.recent_reviews())) == (False, True, 2)


def test_the_benchmarks_long_review_is_a_true_one(tmp_path):
    path = leaky_split(tmp_path, 1000)
    review = store_review(path, 200)
    opened = open_path(path, None).review
    assert len(opened.trail.events) == 200
    assert {event.action for event in opened.trail.events} == {"open", "assign", "revoke", "undo"}
    assert pets.partitions(opened) == pets.partitions(review) != pets.partitions(read_review(path))
