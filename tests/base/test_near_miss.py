import polars as pl
import pytest

from inspector.base.near_miss import nearest

KNOWN = pl.Series(["cat_017", "a.b(c)", "dog_200"])


@pytest.mark.parametrize(
    "typed", ["cat_01", "cat_0177", "cta_017", "cat-017", "xcat_017", "at_017", "cat_071"]
)
def test_one_slip_finds_the_name(typed):
    assert nearest([typed], KNOWN)[typed].name == "cat_017"


def test_two_slips_find_nothing_and_a_name_is_no_pattern():
    found = nearest(["cta_071", "a.b(c", "d.._200"], KNOWN)
    assert {typed: miss.name for typed, miss in found.items()} == {"a.b(c": "a.b(c)"}
