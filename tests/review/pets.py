"""A small split of our own that uses every optional key, and a review of it with every sort of event."""

import json

import numpy as np

from inspector.review.kind import Edit
from inspector.review.opening import read_review
from inspector.split.edits import actions

FIRST, SECOND = "first reviewer", "second reviewer"
_CASES = [
    ("cat-1", "train", "cat"),
    ("cat-2", "test", "cat"),
    ("cat-3", "train", "cat"),
    ("cat-4", "validation", "cat"),
    ("dog-1", "train", "dog"),
    ("dog-2", "train", "dog"),
    ("dog-3", "test", "dog"),
    ("dog-4", "validation", "dog"),
    ("dog-5", "test", "dog"),
    ("=owl", "train", "owl"),
    ("owl-é", "validation", "owl"),
    ("owl-😀", "test", "owl"),
]
_LINKS = [
    ("cat-1", "cat-2", {"score": 0.98, "source": "hashes"}),
    ("cat-2", "cat-1", None),
    ("cat-3", "cat-4", {"score": 0.61, "source": "hashes"}),
    ("dog-1", "dog-2", {"source": "owners", "group": "owner: 7"}),
    ("dog-1", "dog-3", {"source": "owners", "group": "owner: 7"}),
    ("dog-1", "dog-4", {"source": "owners", "group": "owner: 7"}),
    ("=owl", "owl-é", {"score": 0.93, "source": "hashes"}),
]


def document():
    return {
        "name": "pets",
        "partitions": ["train", "validation", "test"],
        "cases": [
            {"id": name, "partition": partition, "label": label, "path": f"pictures/{number}.png"}
            | {"weight": number - 1.5, "seen": number % 2 == 0, "tags": [label, number]}
            for number, (name, partition, label) in enumerate(_CASES)
        ],
        "links": [[first, second] for first, second, _ in _LINKS],
        "link_evidence": [evidence for _, _, evidence in _LINKS],
    }


def write(folder):
    path = folder / "pets.json"
    path.write_text(json.dumps(document(), ensure_ascii=False, indent=1), encoding="utf-8")
    return path


def assigned(review, name, partition, reviewer=FIRST):
    state = review.state
    change = actions.assign(state, state.split.cases_of([name]), state.split.partitions.index(partition))
    return review.edited(Edit("assign", change), reviewer)


def revoked(review, first, second, reason="Two different animals."):
    change = actions.revoke(review.state, review.state.split.cases_of([first, second]).reshape(1, 2))
    return review.edited(Edit("revoke", change, reason), FIRST)


def reviewed(path):
    """Valid, and approved by a second reviewer."""
    review = read_review(path)
    cases = review.state.split.cases_of
    review = assigned(review, "cat-2", "train")
    review = revoked(review, "cat-3", "cat-4")
    for action, reason, make in (
        ("exclude", "Blurred.", lambda state: actions.exclude(state, cases(["dog-3"]))),
        (
            "revoke",
            "Wrong owner.",
            lambda state: actions.leave_groups(state, np.zeros(1, int), cases(["dog-4"])),
        ),
        ("declare", "One shoot.", lambda state: actions.declare(state, cases(["dog-5", "owl-😀"])[None])),
        ("lock", "", lambda state: actions.lock(state, cases(["cat-4", "dog-5"]))),
        ("unlock", "", lambda state: actions.unlock(state, cases(["cat-4"]))),
    ):
        review = review.edited(Edit(action, make(review.state), reason), FIRST)
    review = assigned(review, "owl-é", "train").undone(FIRST).redone(FIRST)
    review = assigned(review, "cat-4", "test").undone(FIRST)
    return review.noted(FIRST, "Ask about <b>this</b> one.", "dog-4").approved(SECOND, "Checked.")


def partitions(review):
    """Of the cases that remain, by id."""
    split, codes = review.state.split, review.state.partition.tolist()
    return {name: split.partitions[code] for name, code in zip(split.ids, codes, strict=True) if code >= 0}


REVIEWED = {name: partition for name, partition, _ in _CASES if name != "dog-3"} | {
    "cat-2": "train",
    "owl-é": "train",
}
