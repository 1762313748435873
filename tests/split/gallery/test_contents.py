"""What the gallery shows of a text, and the search in texts."""

import numpy as np

from inspector.split.gallery.contents import Contents, excerpt
from inspector.split.gallery.rows import GalleryFilter, Leaks
from tests.split.judging.questions import opened


def marks(found):
    return [piece.strip() for piece, is_marked in found.pieces if is_marked]


def test_texts_that_mostly_agree_have_their_differences_marked():
    found = excerpt("Where is my new card?", "Where is my old card?")
    assert (marks(found), found.marks_shared) == (["new"], False)


def test_a_long_text_is_shown_around_the_passage_that_it_shares():
    page = "Lorem ipsum dolor. " * 100 + "HOW many eggs does Janet sell, a day? " + "Sit amet. " * 100
    found = excerpt(page, "How many eggs does Janet sell a day")
    assert (marks(found), found.marks_shared) == (["HOW many eggs does Janet sell, a day"], True)
    assert len(found.pieces[0][0]) < 50


def test_the_search_finds_a_row_by_its_own_text_or_by_a_match(tmp_path):
    outcome = opened(tmp_path).outcome
    leaks, contents = Leaks(outcome.state), Contents(outcome)

    def rows(text):
        found = contents.holding(text, leaks.cases())
        return outcome.state.split.ids_of(leaks.listing(GalleryFilter((1,)), found).cases)

    assert [rows(text) for text in ("pin  NOW", "new card", "<b>", "p1", "(")] == [
        ["c2"],
        ["b2"],
        ["b2"],
        ["p2"],
        [],
    ]
    assert not contents.holding("close my account", np.arange(3)).any()
