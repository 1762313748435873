"""What a partition is for, as its name tells."""

import re
from enum import IntEnum
from itertools import pairwise


class Rank(IntEnum):
    TRAINING, VALIDATION, TEST = range(3)


_WORDS = {
    Rank.TEST: {"test", "testing", "reserved", "holdout", "heldout"},
    Rank.VALIDATION: {"val", "valid", "validation", "dev", "eval", "evaluation"},
}
_LETTERS = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def rank_of(name: str) -> Rank:
    """`test_2019`, `Testing`, `testA` and `held-out` are test sets; `latest` and `contest` are not."""
    words = [word.lower() for word in _LETTERS.findall(_CAMEL_HUMP.sub(" ", name))]
    # Two words in a row count as one too, for `hold_out`.
    found = {*words, *_LETTERS.findall(name.lower()), *map("".join, pairwise(words))}
    return next((rank for rank, usual in _WORDS.items() if usual & found), Rank.TRAINING)
