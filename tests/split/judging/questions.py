"""Small splits with duplicates of every sort: made up at random, and one of questions to a bank."""

import random
from itertools import combinations

from inspector.review.opening import read_review
from inspector.split.judging import verdicts
from inspector.split.judging.queue import PairFilter, PairScope, pair_queue
from tests.support import write_json

CASES = [
    ("a1", "train", 1, "How do I top up my card?"),
    ("a2", "train", 1, "How do I top up my card?"),
    ("a3", "test", 2, "How do I top up on my card?"),
    ("b1", "train", 2, "Where is my new card?"),
    ("b2", "test", 3, "Where is my <b>old</b> card?"),
    ("c1", "train", 3, "Can I change my PIN?"),
    ("c2", "test", 3, "Can I change my PIN now?"),
    ("p1", "train", 1, "My transfer is late."),
    ("p2", "test", 2, "What is the exchange rate?"),
    ("z", "test", 1, "Please close my account."),
]


def scan_record(cases):
    finders = [
        {
            "name": name,
            "version": 1,
            "threshold": least,
            "cases": cases,
            "links": 1,
            "source": name,
            "method": "made up",
        }
        for name, least in (("exact", None), ("text", 0.8))
    ]
    return {"version": 2, "scan": {"cases": cases, "finders": finders}}


def document(near="text-1"):
    links = [
        ("a1", "a2", {"source": "exact", "score": 1, "group": "exact-1"}),
        ("a1", "a2", {"source": "text", "score": 0.85, "group": near}),
        ("a1", "a3", {"source": "text", "score": 0.85, "group": near}),
        ("b1", "b2", {"source": "text", "score": 0.8}),
        ("c1", "c2", {"source": "text", "score": 0.9}),
        ("p1", "p2", {"source": "customer", "group": "customer: 7"}),
    ]
    return {
        "partitions": ["train", "test"],
        "cases": [dict(zip(("id", "partition", "label", "text"), case, strict=True)) for case in CASES],
        "links": [link[:2] for link in links],
        "link_evidence": [link[2] for link in links],
        "inspector": scan_record(len(CASES)),
    }


def opened(folder, made=None, name="questions.json"):
    return read_review(write_json(folder / name, made or document()))


def pairs_of(state, queue):
    return [tuple(state.split.ids_of(ends)) for ends in queue.ends]


def judged(review, verdict, pair, reviewer="first reviewer"):
    queue = pair_queue(review.state, PairFilter(PairScope.ALL))
    return review.edited(verdict(review.state, queue, pairs_of(review.state, queue).index(pair)), reviewer)


def relabelled(review, name, label, reviewer="first reviewer"):
    state = review.state
    case = state.split.cases_of([name])[0]
    return review.edited(verdicts.relabel_case(state, case, state.labels.code(label), "Misread."), reviewer)


def reviewed(review):
    review = judged(review, verdicts.confirm_pair, ("a1", "a3"))
    review = judged(review, verdicts.confirm_pair, ("c1", "c2"))
    return relabelled(judged(review, verdicts.reject_pair, ("b1", "b2")), "a3", "1")


def random_document(seed, most=12, partitions=("train", "valid", "test")):
    """And the pairs of duplicates that it spells out."""
    chance = random.Random(seed)
    ids = [f"c{number}" for number in range(chance.randint(4, most))]
    cases = [
        {
            "id": name,
            "partition": chance.choice(partitions),
            "label": chance.choice(["x", "x", "y", "z", None]),
        }
        for name in ids
    ]
    links, evidence, duplicates = [], [], set()
    for number in range(chance.randint(1, 6)):
        source = chance.choice(["link", "link", "exact", "text", "patient"])
        members = chance.sample(ids, 2 if source == "link" else chance.randint(2, 4))
        links += [[members[0], other] for other in members[1:]]
        group = {"source": source, "group": f"g{number}", "score": {"exact": 1, "text": 0.9}.get(source)}
        evidence += [None if source == "link" else group] * len(members[1:])
        if source != "patient":
            duplicates |= set(combinations(sorted(members), 2))
    return {
        "partitions": list(partitions),
        "cases": cases,
        "links": links,
        "link_evidence": evidence,
        "inspector": scan_record(len(cases)),
    }, duplicates
