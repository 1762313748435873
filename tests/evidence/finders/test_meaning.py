"""The meaning finder runs on request, with the real model."""

import pytest

from inspector.base.models import FOLDER_VARIABLE, ModelError
from tests.evidence.finders.scanning import linked, scanned

TEXTS = [
    "A baker makes 48 rolls each morning and sells them for $2 apiece. How much does she earn in a week?",
    "Every morning a baker bakes 48 rolls, which she sells at $2 each. What are her weekly earnings?",
    "A train leaves at noon and travels 300 miles at 60 miles an hour. When does it arrive?",
    "Tom has 12 marbles and gives a third of them to his sister. How many does he keep?",
]


def test_it_does_not_run_unless_it_is_asked_for():
    found = scanned(columns={"text": TEXTS})
    assert (linked(found), list(found.not_run)) == (set(), ["meaning"])


@pytest.mark.slow
def test_it_links_a_rewording_and_keeps_embeddings_by_content(monkeypatch, tmp_path):
    found = scanned(columns={"text": TEXTS}, by=("+meaning",))
    assert [each.name for each in found.finders] == ["exact", "text", "contained", "meaning"]
    assert (linked(found), found.not_run) == ({(0, 1)}, {})
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))  # which holds no model
    assert linked(scanned(columns={"other": TEXTS[::-1]}, by=("meaning",))) == {(2, 3)}
    with pytest.raises(ModelError):
        scanned(columns={"text": [*TEXTS, "This one is new."]}, by=("+meaning",))


@pytest.mark.slow
def test_a_template_does_not_make_texts_alike():
    template = "You are a patient teacher. Read the problem below with care, and solve it step by step. "
    texts = [
        *TEXTS,
        "Name the capital of the largest country in South America.",
        "Why do the leaves of many trees turn red in autumn?",
        "Write a short poem about a lighthouse keeper.",
        "Which metal is the best conductor of electricity?",
    ]
    assert linked(scanned(columns={"text": [template * 2 + each for each in texts]}, by=("meaning",))) == {
        (0, 1)
    }
