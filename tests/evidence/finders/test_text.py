"""The text finder links every pair at or over the threshold, and no other."""

import random
import unicodedata
from fractions import Fraction
from itertools import combinations

import pytest

from inspector.base.errors import InputError
from inspector.evidence.finders import text
from inspector.evidence.finders.texts import fields
from tests.evidence.finders.scanning import linked, scanned, written

SCRIPTS = {
    "latin": "abcdeABßẞéﬁ  ,.!",
    "cyrillic and greek": "абвгдЖжΣσς  «»",
    "chinese": "银行卡还没有到我的𠀀，。",
    "japanese": "カードがとどｶｰﾄﾞＡ　、",
    "devanagari": "कखगिीु्ं  ।",
    "arabic": "ابتثجﻻَ  ؟",
    "tiny": "ab \t\n-€",
}


def trigrams(cell):
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", cell).casefold())
    plain = " ".join("".join(c for c in folded if unicodedata.category(c)[0] not in "PS").split())
    return {plain[at : at + 3] for at in range(len(plain) - 2)} or ({plain} if plain else set())


def brute_force(texts, threshold):
    sets, least = [trigrams(each) for each in texts], Fraction(str(threshold))
    return {
        (a, b): len(sets[a] & sets[b]) / len(sets[a] | sets[b])
        for a, b in combinations(range(len(texts)), 2)
        if sets[a] and len(sets[a] & sets[b]) * least.denominator >= len(sets[a] | sets[b]) * least.numerator
    }


def families(rng, letters, count, lengths=(0, 2, 4, 7, 12, 30, 90)):
    texts = []
    for _ in range(count):
        if texts and rng.random() < 0.7:
            base = rng.choice(texts)
            at = rng.choice([0, len(base), rng.randint(0, len(base))])
            texts.append(
                base[:at]
                + "".join(rng.choices(letters, k=rng.randint(0, 3)))
                + base[at + rng.randint(0, 2) :]
            )
        else:
            texts.append("".join(rng.choices(letters, k=rng.choice(lengths))))
    return texts


def test_versions_that_are_partly_taken_for_a_template_are_a_suspect():
    texts = families(random.Random("devanagari0.7"), SCRIPTS["devanagari"], 150, (0, 2, 4, 7, 12, 90))
    texts = [each for each in texts if trigrams(each)]
    found = scanned(columns={"t": texts}, text=("t",), by=("text",), thresholds={"text": 0.7})
    suspected = {case for suspect in found.suspects for group in suspect.groups for case in group.tolist()}
    assert all(suspected & set(pair) for pair in set(brute_force(texts, 0.7)) - linked(found))


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.7, 0.8, 0.9, 1])
def test_the_pairs_and_scores_are_those_of_brute_force(script, threshold, monkeypatch):
    runs = text.runs
    monkeypatch.setattr(text, "runs", lambda costs, most: runs(costs, 20_000))  # several blocks
    # Long texts of many short words would share templates, which are set aside before this finder runs.
    lengths = (0, 2, 4, 7, 12, {"tiny": 18, "devanagari": 30}.get(script, 90))
    texts = families(random.Random(f"{script}{threshold}"), SCRIPTS[script], 150, lengths)
    texts = [each for each in texts if trigrams(each)]
    found = scanned(columns={"t": texts}, text=("t",), by=("text",), thresholds={"text": threshold})
    expected, matches = brute_force(texts, threshold), found.finders[0].matches
    assert linked(found) == set(expected) != set()
    assert matches.scores.tolist() == [expected[a, b] for a, b in matches.pairs.tolist()]
    assert matches.method.is_exact


@pytest.mark.slow
@pytest.mark.parametrize("threshold", [0.6, 0.8, 0.95])
def test_minhash_says_that_it_ran_and_adds_no_false_pair(threshold, monkeypatch):
    monkeypatch.setattr(text, "MAX_EXACT_STEPS", 0)
    texts = families(random.Random(1), "abcdefghijklmnop ", 300, (30, 90, 600))
    found = scanned(columns={"t": texts}, text=("t",), by=("text",), thresholds={"text": threshold})
    expected, method = set(brute_force(texts, threshold)), found.finders[0].matches.method
    assert linked(found) <= expected
    assert len(linked(found)) >= 0.995 * len(expected) > 100
    assert not method.is_exact
    assert method.expected_recall >= 0.999


def test_empty_texts_link_nothing_and_are_counted():
    found = scanned(columns={"t": ["", None, " ", " ", "???", "???", "!", "no", "No.", "on"]}, text=("t",))
    assert (linked(found), found.empty) == ({(4, 5), (7, 8)}, 4)


def test_text_files_are_compared_in_any_unicode_encoding(tmp_path):
    line = "Où est ma carte? Je l'attends depuis deux semaines."
    contents = [
        line.encode(),
        line.encode("utf-16"),
        f"{line} Eh\r\n".encode("utf-8-sig"),
        line.encode("cp1252"),
    ]
    found = scanned(written(tmp_path, [*contents, b"\n", b"\n", b""], ".txt"))
    assert (linked(found), found.empty) == ({(0, 1), (0, 2), (1, 2)}, 3)
    assert list(found.unreadable) == [3]
    assert "line 1, column 2" in found.unreadable[3]


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(fields, "MAX_CHARACTERS", 10)
    with pytest.raises(InputError, match="limit of 10 characters"):
        scanned(columns={"t": ["one two three"]})
