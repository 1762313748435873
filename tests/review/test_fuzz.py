"""Seeded damage to exports and journals. FUZZ_ROUNDS=2000 makes a long run."""

import json
import os
import random
import shutil

import pytest

from inspector.base.errors import InputError
from inspector.review import store
from inspector.review.opening import open_path, open_stored
from inspector.review.store import JournalWriter
from tests.review import pets
from tests.review.forgery import events_of, garbled, mutate, reseal
from tests.support import SAMPLES, run

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "20"))
every_kind = pytest.mark.parametrize("kind", ["split", "chains", "degree"])


def copies(kind, tmp_path):
    for seed in range(ROUNDS):
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        folder = shutil.copytree(SAMPLES / f"{kind}-export", tmp_path / "copy")
        yield folder, sorted(path for path in folder.rglob("*") if path.is_file()), random.Random(seed)


def assert_answered(folder):
    """A traceback would be raised through `run`."""
    result = run("verify", folder)
    assert result.exit_code in (0, 1, 2)
    assert ("Head: " in result.stdout) if result.exit_code == 0 else (str(folder) in result.stderr)
    assert len(result.output) < 2000


@every_kind
def test_any_damage_fails_and_names_its_file(kind, tmp_path):
    for folder, files, chance in copies(kind, tmp_path):
        path = chance.choice([*files, *[folder / "audit.jsonl"] * 4])
        path.write_bytes(garbled(path.read_bytes(), chance))
        result = run("verify", folder)
        assert result.exit_code == 1 or "A later release" in result.stderr
        assert f"{path}: " in result.stderr or "A later release" in result.stderr


@every_kind
def test_resealed_damage_to_a_file_gets_an_answer(kind, tmp_path):
    for folder, files, chance in copies(kind, tmp_path):
        path = chance.choice([path for path in files if path.name not in ("audit.jsonl", "report.html")])
        if path.suffix == ".json" and chance.random() < 0.7:
            value = json.loads(path.read_bytes())
            mutate(value, chance)
            path.write_text(json.dumps(value))
        else:
            path.write_bytes(garbled(path.read_bytes(), chance))
        reseal(folder)
        assert_answered(folder)


@every_kind
def test_resealed_damage_to_the_events_gets_an_answer(kind, tmp_path):
    for folder, _, chance in copies(kind, tmp_path):
        events = events_of(folder)
        mutate(events, chance)
        reseal(folder, [event for event in events if isinstance(event, dict)])
        assert_answered(folder)


def test_a_damaged_journal_gives_a_true_start_of_its_trail_and_says_when_that_is_not_all(tmp_path):
    path = pets.write(tmp_path)
    review = pets.reviewed(path)
    for number in range(40):
        review = review.noted(pets.FIRST, "A long note. " * (number * number // 4 + 1))
    journal_writer = JournalWriter(review)
    journal_writer.commit(review)
    journal_writer.close()
    journal, whole = journal_writer.journal, journal_writer.journal.path.read_bytes()
    recovered = set()
    for seed in range(2 * ROUNDS):
        for left in journal.path.parent.glob("*-*"):
            left.unlink()
        chance = random.Random(seed)
        at = chance.choice([len(whole), 200, 4096 * 3])  # the first pages hold the structure
        damaged = garbled(whole[:at], chance) + whole[at:]
        journal.path.write_bytes(damaged)
        listed = store.recent_reviews()
        try:
            opened = open_stored(journal, None) if listed and seed % 2 else open_path(path, None)
        except InputError:
            opened = open_path(path, None)
        events = opened.review.trail.events
        assert events == review.trail.events[: len(events)]
        if events != review.trail.events:
            assert opened.warnings
            assert damaged in [each.read_bytes() for each in journal.path.parent.iterdir()]
        recovered.add(len(events))
        going_on = JournalWriter(opened.review, opened.journal)
        going_on.commit(opened.review.noted(pets.SECOND, "After the damage."))
        going_on.close()
        assert open_path(path, None).review.trail == going_on.review.trail
    assert len(recovered) > 3
