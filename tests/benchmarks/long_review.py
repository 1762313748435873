"""How much longer a split takes to open with a long review than bare.

python -m tests.benchmarks.long_review SPLIT.json [EVENTS]
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from inspector.review import events as trail_events
from inspector.review.events import Event, decode_body, write_line
from inspector.review.opening import open_path, read_review
from inspector.review.store import JournalWriter
from inspector.split.edits.change import Move, SplitChange

REVIEWER = "benchmark"


def store_review(path, events):
    """Store a review of the split with that many events, under INSPECTOR_HOME, and return it.

    Most events move one to three cases; a tenth revoke a link, and a tenth undo the edit before.
    The lines are made first and replayed once, which is far quicker than making each edit.
    """
    review = read_review(Path(path)).opened(REVIEWER)
    chance, changes = random.Random(0), _changes(review.state.split, events)
    written = [review.trail.last]
    while len(written) < events:
        if written[-1].is_edit and chance.random() < 0.1:
            line = write_line(written[-1], REVIEWER, trail_events.UNDO, "", target=written[-1].seq)
        else:
            action, reason, change = next(changes)
            line = write_line(written[-1], REVIEWER, action, reason, change=change)
        written.append(Event.of(decode_body(line), "", line))
    journal_writer = JournalWriter(review.replayed([]))
    journal_writer.commit(review.replayed(event.line for event in written))
    journal_writer.close()
    return journal_writer.review


def _changes(split, count):
    """No case is moved twice and no link revoked twice, so each fits whatever was undone."""
    chance = np.random.default_rng(0)
    cases = chance.choice(len(split), 3 * count, replace=False).reshape(count, 3)
    links = list(np.unique(np.sort(split.links[: count // 10], axis=1), axis=0))
    for number, some in enumerate(cases):
        if number % 10 == 9 and links:
            yield "revoke", "Not the same.", SplitChange(revoked=[tuple(split.ids_of(links.pop()))])
            continue
        code = split.partition[some[0]]
        source, to = split.partitions[code], split.partitions[code - 1]
        ids = split.ids_of(some[split.partition[some] == code])
        yield "assign", "", SplitChange(moves=[Move(source, to, ids)])


def _seconds_to_open(path, home, events):
    os.environ["INSPECTOR_HOME"] = home
    start = time.perf_counter(), time.process_time()
    assert len(open_path(path, None).review.trail.events) == events
    return time.perf_counter() - start[0], time.process_time() - start[1]


def main(path, events=10_000):
    path, events = Path(path), int(events)
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as home:
        os.environ["INSPECTOR_HOME"] = home
        store_review(path, events)
        # In turns, so that a change in the machine's load falls on both.
        turns = [(_seconds_to_open(path, empty, 0), _seconds_to_open(path, home, events)) for _ in range(5)]
    for clock, (bare, resumed) in zip(("wall", "CPU"), np.median(turns, axis=0).T, strict=True):
        print(
            f"{clock}: bare {bare:.2f} s, with {events:,} events {resumed:.2f} s: {resumed - bare:.2f} s more"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
