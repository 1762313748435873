import json
import random
from datetime import UTC, datetime

import pytest
import rfc8785

from inspector.base.errors import InputError
from inspector.review import events
from inspector.review.kind import Edit
from inspector.review.opening import read_review
from inspector.split.edits import actions
from inspector.split.edits.change import Membership, Move, SplitChange
from tests.review import pets
from tests.review.forgery import event_hash
from tests.review.pets import FIRST, SECOND

LETTERS = [
    *map(chr, range(0x21)),
    *"\"\\/<>&'a\x7f\x80\x85é\u2028\u2029\u202e\ufeff\ufdd0～\uffff😀\U0010ffff",
]


@pytest.fixture
def review(tmp_path):
    return read_review(pets.write(tmp_path))


def test_lines_are_the_bytes_of_rfc_8785_whatever_the_text():
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(LETTERS, k=chance.randrange(1, 9)))

    for _ in range(300):
        change = SplitChange(
            moves=[Move(text(), None, [text(), text()])],
            revoked=[(text(), text())],
            left=[Membership(text(), [text()])],
            locked=[text()],
        )
        files = dict.fromkeys(("～.png", "😀.png", text(), text(), text()), "0")
        options = {"strategy": text(), "protect": [text()], "balance": True, "into": None, "tolerance": -3}
        line = events.write_line(
            None, f"a{text()}", "assign", text(), format=1, change=change, files=files, options=options
        )
        parsed = json.loads(line)
        assert line == rfc8785.dumps(parsed)
        assert b"\n" not in line
        assert parsed["change"]["moves"] == [
            {"from": change.moves[0].source, "to": None, "ids": change.moves[0].ids}
        ]
        assert events.read_line(line, 0, None).hash == event_hash(parsed)


def test_a_trail_has_the_stated_keys_and_none_of_the_users_other_values(tmp_path):
    path = pets.write(tmp_path)
    lines = [event.line for event in pets.reviewed(path).trail.events]
    trail = list(map(json.loads, lines))
    assert [event["seq"] for event in trail] == list(range(15))
    assert [event["prev"] for event in trail] == [None, *map(event_hash, trail[:-1])]
    for event in trail:
        assert abs(datetime.now(UTC) - datetime.fromisoformat(event["time"])).total_seconds() < 600
        assert event["time"].endswith("Z")
        assert all(isinstance(event[key], str) for key in ("reviewer", "action", "reason"))
    assert {"format", "program", "kind", "id", "original_sha256"} <= set(trail[0])
    assert trail[1]["change"] == {"moves": [{"from": "test", "to": "train", "ids": ["cat-2"]}]}
    assert [(event["action"], event["target"]) for event in trail[9:11]] == [("undo", 8), ("redo", 8)]
    assert not any(word in line for line in lines for word in (b"pictures/", b"weight", bytes(tmp_path)))


def test_two_reviews_of_one_original_have_different_names(review):
    assert review.opened(FIRST).trail.last.hash != review.opened(FIRST).trail.last.hash


def test_half_a_character_from_a_shell_does_not_break_an_event(review):
    event = review.noted("a\udcff", "b\ud83d", "c\ud83d").trail.last
    assert (event.reviewer, event.reason, event.about) == ("a?", "b?", "c?")


def test_undo_and_redo_agree_with_a_list_of_states_and_with_replay(review):
    chance, names = random.Random(2), list(pets.partitions(review))
    past, future = [pets.partitions(review)], []
    for _ in range(150):
        before, step = review, chance.choice(["edit", "edit", "undo", "undo", "redo", "note"])
        if step == "edit":
            name, to = chance.choice(names), chance.choice(["train", "validation", "test"])
            review, happens = pets.assigned(review, name, to), past[-1][name] != to
            if happens:
                past, future = [*past, past[-1] | {name: to}], []
        elif step == "undo":
            review, happens = review.undone(FIRST), len(past) > 1
            future += [past.pop()] if happens else []
        elif step == "redo":
            review, happens = review.redone(FIRST), bool(future)
            past += [future.pop()] if happens else []
        else:
            review, happens = review.noted(FIRST, "A note."), True
        assert (review is not before) == happens
        assert review.trail.events[: len(before.trail.events)] == before.trail.events
        assert pets.partitions(review) == past[-1]
    again = review.replayed(event.line for event in review.trail.events)
    assert pets.partitions(again) == past[-1]
    assert again.trail == review.trail
    assert (len(again.trail.standing), len(again.trail.undone)) == (len(past) - 1, len(future))


def test_undo_follows_the_trail_that_was_replayed_and_not_the_one_it_replaced(review):
    ours = pets.assigned(pets.assigned(review, "cat-2", "train"), "cat-2", "validation")
    first = pets.assigned(review, "cat-1", "test")
    theirs = pets.assigned(first, "cat-1", "validation")
    replayed = ours.replayed(event.line for event in theirs.trail.events)
    assert pets.partitions(replayed.undone(FIRST)) == pets.partitions(first)


def test_undoing_everything_gives_the_original(tmp_path):
    review = pets.reviewed(pets.write(tmp_path))
    assert pets.partitions(review) == pets.REVIEWED
    while review.trail.standing:
        review = review.undone(FIRST)
    assert review.state.audit().to_json() == review.outcome.first.audit().to_json()
    assert not review.state.decisions.locked.any()


@pytest.mark.parametrize(
    ("step", "stands"),
    [
        (lambda review: pets.assigned(review, "cat-1", "test"), False),
        (lambda review: pets.assigned(review, "cat-1", "test").undone(FIRST), False),
        (lambda review: review.undone(FIRST), False),
        (lambda review: review.redone(FIRST), False),
        (lambda review: review.undone(FIRST).approved(SECOND), True),
        (lambda review: review.noted(FIRST, "A note."), True),
        (lambda review: review.exported(FIRST, {}), True),
    ],
)
def test_any_later_edit_voids_an_approval(tmp_path, step, stands):
    review = step(pets.reviewed(pets.write(tmp_path)))
    assert (review.trail.approval is not None) == stands


def test_an_approver_who_also_edited_is_named_as_such(review):
    edited = pets.assigned(review, "cat-2", "train")
    assert "who also made edits" in edited.approved(FIRST).trail.approval_text()
    assert "who also made edits" not in edited.approved(SECOND).trail.approval_text()


@pytest.mark.parametrize("reason", ["", " \t\n"])
def test_revoking_and_declaring_need_a_reason(review, reason):
    state, cases = review.state, review.state.split.cases_of
    for change in (
        actions.revoke(state, cases(["cat-1", "cat-2"])[None]),
        actions.declare(state, cases(["cat-1", "dog-5"])[None]),
        SplitChange(left=[Membership("owner: 7", ["dog-4"])]),
    ):
        with pytest.raises(InputError):
            review.edited(Edit("revoke", change, reason), FIRST)


def test_an_event_needs_a_reviewer(review):
    for begun in (review, review.opened(FIRST)):
        with pytest.raises(InputError, match="reviewer's name"):
            begun.approved("  ")


def test_a_change_made_for_an_earlier_state_is_refused(review):
    stale = Edit("assign", SplitChange(moves=[Move("test", "validation", ["cat-2"])]))
    with pytest.raises(InputError):
        pets.assigned(review, "cat-2", "train").edited(stale, FIRST)


@pytest.mark.parametrize("seed", range(10))
def test_any_walk_of_edits_undo_and_redo_shows_what_its_trail_replays_to(review, seed):
    rng = random.Random(seed)
    for _ in range(30):
        members = review.state.members(rng.randrange(len(review.state.split)))
        edit = Edit("assign", actions.assign(review.state, members, rng.randrange(3)))
        review = rng.choice([review.edited(edit, FIRST), review.undone(FIRST), review.redone(FIRST)])
        replayed = review.replayed(event.line for event in review.trail.events)
        assert (pets.partitions(review), review.verdict) == (pets.partitions(replayed), replayed.verdict)
