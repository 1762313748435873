"""Which finders run on what, and that a repair of their links is complete and no larger than it must be."""

import random

import polars as pl
import pytest

from inspector.base import limits
from inspector.base.errors import InputError
from inspector.evidence.finders import find
from inspector.evidence.finders.links import as_links
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.planner import plan_repair
from tests.evidence.finders.changes import encoded, scene
from tests.evidence.finders.scanning import linked, scanned
from tests.evidence.finders.test_text import brute_force, families
from tests.split.oracle import state_of
from tests.split.repair.brute import assignment
from tests.support import real_data

QUESTIONS = [f"Where is my card number {number}?" for number in range(12)]


@pytest.mark.parametrize(
    ("cells", "is_prose"),
    [
        ([f"我的银行卡还没有到{number}" for number in range(12)], True),
        ([[{"role": "user", "content": each}] for each in QUESTIONS], True),
        ([None] * 10 + QUESTIONS[:2], True),
        (["card is late", "card was stolen"] * 6, False),
        (["Answer the question below."] * 12, False),
        ([f"card_arrival_{number}" for number in range(12)], False),
        ([f"my own photos/summer trip {number}.jpg" for number in range(12)], False),
        ([f"Mon Jan {number} 10:00:00 UTC 2020" for number in range(12)], False),
        ([f"{number} 2 3 4" for number in range(12)], False),
        ([[1.0, 2.0]] * 12, False),
        ([None] * 12, False),
    ],
)
def test_the_text_is_every_column_that_plainly_holds_prose(cells, is_prose):
    found = scanned(columns={"question": QUESTIONS, "other": cells})
    assert found.text_columns == (("question", "other") if is_prose else ("question",))
    assert [each.name for each in found.finders] == ["exact", "text", "contained"]


@pytest.mark.slow
def test_the_columns_of_pictures_are_compared_only_on_request():
    files, columns = [encoded(scene(seed)) for seed in range(2)], {"ask": ["What is in it?"] * 2}
    found = scanned(files, columns)
    assert ([each.name for each in found.finders], linked(found)) == (["exact", "altered"], set())
    assert linked(scanned(files, columns, text=("ask",))) == {(0, 1)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": ("picture",)}, "no finder"),
        ({"by": ("altered",)}, "nothing to compare"),
        ({"by": ("vectors",)}, "--vectors"),
        ({"thresholds": {"exact": 0.5}}, "no threshold"),
        ({"thresholds": {"text": 80}}, "at most 1"),
        ({"thresholds": {"text": float("nan")}}, "at most 1"),
        ({"by": ("exact",), "thresholds": {"text": 0.5}}, "not among"),
        ({"text": ("answer",)}, "no column.*question"),
        ({"workers": 0}, "1 or more"),
    ],
)
def test_a_wrong_request_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        scanned(columns={"question": QUESTIONS}, **options)


def test_limits_refuse_before_any_file_is_read(monkeypatch):
    monkeypatch.setattr(find, "MAX_FILES", 2)
    with pytest.raises(InputError, match="limit of 2 cases"):
        scanned(["a", "b", "c"], progress=lambda *report: pytest.fail("the work began"))


def test_too_many_links_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINKS", 5)
    with pytest.raises(InputError, match="Raise its threshold"):
        scanned(columns={"question": QUESTIONS})


def test_what_is_near_one_twin_is_near_the_other_whichever_finder_saw_it():
    texts = ["one and the same", "one and the same", "quite another thing"]
    vectors = pl.DataFrame({"id": ["c0", "c1", "c2"], "v": [[1, 0], [0, 99], [1, 99]]})
    assert linked(scanned(columns={"t": texts}, vectors=vectors)) == {(0, 1), (0, 2), (1, 2)}


def state_with(found, partitions):
    links = as_links(found)
    evidence = links.select("score", "group", source="finder").to_dicts()
    return state_of(
        {
            "partitions": sorted(set(partitions)),
            "cases": [{"id": str(case), "partition": name} for case, name in enumerate(partitions)],
            "links": links.select(pl.col("first", "second").cast(str)).rows(),
            "link_evidence": [{key: value for key, value in each.items() if value} for each in evidence],
        }
    )


def excluded_by_repair(found, partitions):
    state = state_with(found, partitions)
    after = assignment(state, plan_repair(state, RepairOptions("keep-test")))
    return {int(case) for case, partition in after.items() if partition is None}


def crossing(found, partitions):
    return {(a, b) for a, b in linked(found) if partitions[a] != partitions[b]}


def without(cases, values):
    return [value for case, value in enumerate(values) if case not in cases]


@pytest.mark.parametrize("seed", range(20))
def test_repair_excludes_just_what_the_rule_requires(seed):
    rng = random.Random(seed)
    texts = rng.choices(families(rng, "abcdefgh", 40, (14, 25)), k=70)
    partitions = rng.choices(["train", "val", "test"], [6, 2, 1], k=70)
    texts, partitions = [*texts, "uuu", "vvv", "www"], [*partitions, "train", "val", "test"]
    near = [pair for a, b in brute_force(texts, 0.8) for pair in ((a, b), (b, a))]
    expected = set()
    for higher, lower in (("test", ("val", "train")), ("val", ("train",))):
        expected |= {
            b for a, b in near if partitions[a] == higher and a not in expected and partitions[b] in lower
        }
    assert excluded_by_repair(scanned(columns={"t": texts}, text=("t",)), partitions) == expected != set()
    again = scanned(columns={"t": without(expected, texts)}, text=("t",))
    assert not crossing(again, without(expected, partitions))


@pytest.mark.slow
def test_banking77_gives_the_figures_of_brute_force():
    train, test = (pl.read_csv(real_data(f"banking77/{name}.csv")) for name in ("train", "test"))
    table, partitions = pl.concat([train, test]), ["train"] * len(train) + ["test"] * len(test)
    found = scanned(columns=table, by=("exact", "text"))
    assert (found.text_columns, len(linked(found)), len(crossing(found, partitions))) == (("text",), 871, 370)
    assert crossing(found, partitions) <= crossing(scanned(columns=table), partitions)
    state = state_with(found, partitions)
    leaked = state.components.mixed[state.components.lead]
    assert len(set(state.components.lead[leaked])) == 280
    assert (leaked & (state.partition == state.split.partitions.index("test"))).sum() == 318
    excluded = excluded_by_repair(found, partitions)
    assert (len(excluded), max(excluded) < len(train)) == (350, True)
    assert not crossing(
        scanned(columns={"text": without(excluded, table["text"])}, by=("text",)),
        without(excluded, partitions),
    )


@pytest.mark.parametrize("threshold", [0.7, 0.8, 0.9])
def test_another_threshold_needs_no_new_search_down_to_the_floor(threshold):
    columns = {"t": families(random.Random(0), "abcdefgh", 100, (20, 70))}
    found = scanned(columns=columns, text=("t",))
    again = scanned(columns=columns, text=("t",), thresholds={"text": threshold})
    assert linked(found.at({"text": 0.95}).at({"text": threshold})) == linked(again)
    assert found.at({"text": 0.5}) is None
