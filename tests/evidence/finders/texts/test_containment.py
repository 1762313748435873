"""The index finds short texts inside long ones, and says where."""

import json
import pickle
import unicodedata

import pytest

from inspector.evidence.finders.texts.containment import ShortTextIndex
from tests.evidence.finders.texts.prose import Writer
from tests.support import real_data

FORMS = {
    "whole": lambda text, writer: text,
    "capitals": lambda text, writer: text.upper(),
    "respaced": lambda text, writer: text.replace(" ", " \r\n\t"),
    "unspaced": lambda text, writer: text.replace(" ", ""),
    "punctuated": lambda text, writer: text.replace(" ", "’, “"),
    "one word changed": lambda text, writer: writer.with_one_word_changed(text),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_planted_text_is_found_with_its_span_and_nothing_else(form):
    writer = Writer(form)
    shorts = [writer.words(writer.choice([14, 30, 200])) for _ in range(200)]
    parts = [(f"É😀 {writer.words(writer.randrange(60))} ", FORMS[form](each, writer)) for each in shorts]
    pages = [f"{before}{planted} {writer.words(40)}" for before, planted in parts]
    hits = pickle.loads(pickle.dumps(ShortTextIndex(shorts))).search(pages, 0.8)
    assert [(hit.short, hit.long) for hit in hits] == [(number, number) for number in range(200)]
    slack = 20 if form == "one word changed" else 0
    for hit, (before, planted) in zip(hits, parts, strict=True):
        assert abs(hit.start - len(before)) <= slack
        assert abs(hit.end - len(before) - len(planted)) <= slack
        assert slack or hit.score == 1


@pytest.mark.parametrize("share", [0.5, 0.7, 0.9])
def test_the_score_is_the_share_of_the_short_text_that_is_there(share):
    writer = Writer(1)
    short = writer.words(100).replace(" ", "")
    page = f"{writer.words(200)} {short[: int(share * len(short))]} {writer.words(200)}"
    (hit,) = ShortTextIndex([short]).search([page], 0.4)
    assert hit.score == pytest.approx(share, abs=0.02)
    assert bool(ShortTextIndex([short]).search([page], 0.8)) == (share > 0.8)


@pytest.mark.parametrize(
    "short",
    [
        "我的银行卡已经申请两个星期了，到现在还没有寄到，请问应该怎么办才好？",
        "Где моя банковская карта? Я жду её уже две недели, а её всё нет и нет.",
        "Où est passée ma carte de la Großbank? Je l'attends déjà depuis deux semaines.",
    ],
)
def test_any_script_is_found_in_any_case_and_normal_form(short):
    page = f"\ud800 起 {unicodedata.normalize('NFD', short.upper())} 完"
    assert [hit.score for hit in ShortTextIndex([short]).search(["", page[::-1], page], 0.8)] == [1]


def test_a_text_is_not_found_across_two_pages_or_in_scattered_pieces():
    writer = Writer(2)
    words = writer.words(40).split()
    halves = " ".join(words[:20]), " ".join(words[20:])
    assert not ShortTextIndex([" ".join(words)]).search([*halves, writer.words(500).join(halves)], 0.8)


def test_short_texts_are_not_indexed_and_nothing_is_no_fault():
    index = ShortTextIndex(["too short to tell", "", "?!"])
    assert not index.is_indexed.any()
    assert index.search(["it is too short to tell"], 0.8) == index.search([], 0.8) == []
    assert ShortTextIndex([]).search(["", "a page"], 0.8) == []


def test_texts_that_share_most_of_their_words_are_all_found():
    writer = Writer(3)
    common = writer.words(300)
    shorts = [f"{common} {number}" for number in range(30)]
    assert len(ShortTextIndex(shorts).search([f"{writer.words(9)} {common}"], 0.8)) == 30


def test_hits_are_numbered_through_a_long_batch():
    writer = Writer(4)
    short, filler = writer.words(20), writer.words(50_000)
    pages = [filler, filler, filler, f"{filler} {short}", "", short]
    hits = ShortTextIndex([short]).search(pages, 0.8)
    assert [(hit.long, pages[hit.long][hit.start : hit.end]) for hit in hits] == [(3, short), (5, short)]


@pytest.mark.parametrize("form", FORMS)
def test_real_data_gsm8k_questions_are_found_among_training_problems(form):
    test, train = (
        [json.loads(line)["question"] for line in real_data(f"gsm8k/{name}.jsonl").read_text().splitlines()]
        for name in ("test", "train")
    )
    writer = Writer(form)
    pages = [f"{writer.choice(train)} {FORMS[form](each, writer)} {writer.choice(train)}" for each in test]
    hits = ShortTextIndex(test).search(pages, 0.8)
    assert sum(hit.short == hit.long for hit in hits) >= 0.99 * len(test)
