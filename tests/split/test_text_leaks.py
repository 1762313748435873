"""Leaks in text, from a data set to the verdict, the spans and the near misses that its split holds."""

import json
from pathlib import Path

import numpy as np
import pytest

import inspector
from inspector.review.kind import Outcome
from inspector.review.source import Original
from inspector.split.duplicates import duplicate_links
from inspector.split.edits import actions
from inspector.split.format.read import read_split
from inspector.split.judging.near_misses import near_misses
from inspector.split.judging.viewing import CaseReader
from inspector.split.report.overview import leak_sections
from inspector.split.state import SplitState
from tests.evidence.finders.texts.prose import Writer, chat
from tests.support import real_data

CASES = Path(__file__).parents[1] / "samples" / "finding-cases"
TEXT_CASES = [
    *("a-row-for-each-rater", "category-only", "code-with-crlf", "extra-column", "other-answer"),
    *("question-in-a-chat", "question-in-a-page", "shared-passage", "system-prompt"),
]
PLACES = {
    "chat": lambda text, writer: {
        "messages": chat(f"Help me, please: {text} Be brief.", writer.words(30), system="Teach.")
    },
    "template": lambda text, writer: {
        "prompt": f"{Writer(1).words(60)}\n### Input:\n{text}\n### Response: {writer.words(9)}"
    },
    "bare template": lambda text, writer: {"prompt": f"{Writer(1).words(60)} {text} {Writer(2).words(20)}"},
    "page": lambda text, writer: {
        "text": f"<p>{writer.words(900)}</p>\r\n<b>{text.upper()}</b> {writer.words(200)}"
    },
}


def data_set(folder, **partitions):
    folder.mkdir()
    for name, rows in partitions.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def outcome_of(source, **options):
    path = source.parent / "split.json"
    inspector.scan(source, path, force=True, **options)
    state = SplitState.of(read_split(path.read_bytes(), path.name))
    return Outcome(Original.of_file(path.read_bytes()), state, state, source)


@pytest.mark.parametrize("name", TEXT_CASES)
def test_each_sample_gives_its_result(name):
    expected = json.loads((CASES / name / "expected.json").read_text())
    scan = inspector.scan(CASES / name / "set")
    assert scan.verdict.lower() in expected["result"]
    assert expected.get("leaked", {}).items() <= scan.report["leaked"].items()


@pytest.mark.parametrize("place", PLACES)
def test_the_span_is_shown_within_its_surroundings_and_in_the_report(place, tmp_path):
    writer = Writer(0)
    questions = writer.texts(12, 20)
    train = [PLACES[place](each, writer) for each in questions[1:]]
    outcome = outcome_of(
        data_set(tmp_path / "set", train=train, test=[{"question": each} for each in questions[:2]])
    )
    test, train, other = outcome.first.split.cases_of(["test/1", "train/0", "test/0"]).tolist()
    reader = CaseReader(outcome)
    span = reader.span(train, test)
    assert (span.case, span.within, span.long[span.start : span.end].lower()) == (test, train, questions[1])
    assert reader.span(train, other) is None
    (pair,) = (pair for section in leak_sections(outcome) for pair in section.pairs[:1])
    ((before, match, after),) = (side.pieces for side in pair.sides if len(side.pieces) == 3)
    assert (match[0].lower(), match[1]) == (questions[1], True)
    assert before[0]
    assert after[0]


def test_the_span_of_a_text_file_holds_until_the_file_changes(tmp_path):
    writer = Writer(0)
    question, folder = writer.words(20), tmp_path / "set"
    page = f"{writer.words(2000)}\r\n\r\n{question}\r\n{writer.words(9)}"
    for name, text in (("train", page), ("test", question)):
        (folder / name).mkdir(parents=True)
        (folder / name / "a.md").write_bytes(text.encode())
    outcome = outcome_of(folder)
    assert CaseReader(outcome).span(0, 1).excerpt()[1] == (question, True)
    (folder / "train" / "a.md").write_text(f"Moved along. {page}")
    assert CaseReader(outcome).span(0, 1) is None


def test_near_misses_are_stored_closest_first_and_change_no_verdict(tmp_path):
    writer = Writer(0)
    texts = writer.texts(20, 40)

    def changed(number, words):
        return " ".join([*writer.texts(words, 1), *texts[number].split()[words:]])

    train = [*texts, texts[1], changed(3, 8)]
    test = [changed(0, 9), changed(1, 7), writer.words(40), texts[3]]
    rows = {"train": [{"text": each} for each in train], "test": [{"text": each} for each in test]}
    state = outcome_of(data_set(tmp_path / "set", **rows), by="text").state
    misses, name = near_misses(state), state.split.id
    pairs = [(name(case), name(other)) for case, other in zip(misses.cases, misses.others, strict=True)]
    assert pairs == [("test/1", "train/1"), ("test/0", "train/0")]
    assert (misses.sources, 0.8 > misses.scores[0] > misses.scores[1]) == (["text", "text"], True)
    assert not state.components.mixed[state.components.lead[misses.cases]].any()
    declared = state.after([actions.declare(state, np.array([[misses.cases[0], misses.others[0]]]))])
    assert near_misses(declared).cases.tolist() == [misses.cases[1]]


def test_questions_on_one_passage_leak_but_are_no_duplicates():
    state = SplitState.of(
        read_split(json.dumps(inspector.scan(CASES / "shared-passage" / "set")).encode(), "")
    )
    assert (state.valid, len(duplicate_links(state.split, state.links()).ends)) == (False, 0)


def test_the_verdict_names_what_was_sought_and_what_was_not():
    basis = " ".join(inspector.scan(CASES / "system-prompt" / "set", by=["exact", "text"]).report["grounds"])
    sought, skipped = basis.split("did not look for")
    assert ("nearly identical" in sought, "inside longer" in skipped, "reworded" in skipped) == (True,) * 3
    assert "%" not in basis


@pytest.mark.parametrize("place", PLACES)
def test_real_data_gsm8k_questions_are_found_in_each_place(place, tmp_path):
    test, train = (
        list(map(json.loads, real_data(f"gsm8k/{name}.jsonl").read_text().splitlines()))
        for name in ("test", "train")
    )
    writer = Writer(0)
    rows = [PLACES[place](each["question"], writer) for each in (*test[:200], *train[:100])]
    assert (
        inspector.scan(data_set(tmp_path / "set", train=rows, test=test[:400])).report["leaked"]["test"]
        == 200
    )


def test_a_passage_that_many_rows_share_is_a_suspect_and_no_pass(tmp_path):
    writer = Writer(0)
    rows = [{"context": each, "question": writer.words(9)} for each in writer.texts(4, 100) * 30]
    scan = inspector.scan(data_set(tmp_path / "set", train=rows[:100], test=rows[100:]))
    assert (scan.verdict, {hole["kind"] for hole in scan.report["holes"]}) == ("Inconclusive", {"suspect"})
