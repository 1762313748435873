"""What the user can ask of a new split."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.base.errors import InputError, refusal
from inspector.base.options import declared
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.names import partition_word, rank_of
from inspector.split.building.request import SCAN_OPTIONS

# A benchmark or a corpus that a scan compares with has no place in a new split.
FINDING_OPTIONS = [each for each in SCAN_OPTIONS if each.name != "against"]
DEFAULT_SIZES = "train=80,test=20"
USUAL_NAMES: tuple[str, ...] = "train", "validation", "test"
_MAX_PARTITIONS, _MAX_SEED = 100, 2**32 - 1
_NAME = re.compile(r"\w([\w .-]{0,58}\w)?")  # it may become the name of a folder
_ROUNDING = 0.002  # thirds are written as 33.3


@dataclass(frozen=True)
class DrawOptions:
    sizes: str | None = declared(
        "sizes", "NAME=SHARE,…", f"Shares that add up to 100 or to 1. Default: {DEFAULT_SIZES}."
    )
    folds: int | None = declared("folds", "K", "Make K parts of equal size.")
    seed: int = declared("seed", "N", "The same data and seed give the same split. Default: 0.", 0)

    def shares(self) -> dict[str, float]:
        """Each partition's share, from 0 to 1. Raises InputError for options that cannot be met."""
        if not 0 <= self.seed <= _MAX_SEED:
            raise refusal("", f"{option('seed')} must be from 0 to {_MAX_SEED:,}.")
        if self.folds is None:
            return _shares(DEFAULT_SIZES if self.sizes is None else self.sizes)
        if self.sizes is not None:
            raise refusal("", f"{option('sizes')} and {option('folds')} cannot both be used.", "Keep one.")
        if not 2 <= self.folds <= _MAX_PARTITIONS:
            raise refusal("", f"{option('folds')} must be from 2 to {_MAX_PARTITIONS}.")
        return {f"fold_{number}": 1 / self.folds for number in range(self.folds)}


def names_like(partitions: Sequence[str]) -> tuple[str, ...]:
    """Names for training, validation and test: a data set's own, where it has one partition of that rank."""
    names = []
    for usual in USUAL_NAMES:
        own = [name for name in partitions if partition_word(name) and rank_of(name) is rank_of(usual)]
        names.append(own[0] if len(own) == 1 and _NAME.fullmatch(own[0]) else usual)
    return tuple(names)


def _shares(text: str) -> dict[str, float]:
    shares: dict[str, float] = {}
    for part in filter(str.strip, text.split(",")):
        name, _, number = (each.strip() for each in part.partition("="))
        try:
            share = float(number.removesuffix("%"))
        except ValueError:
            raise _unusable(f"{quoted(part)} is not a name with a share.") from None
        if not 0 < share < math.inf:
            raise _unusable(f"The share of {quoted(name)} is not a number above 0.")
        if not _NAME.fullmatch(name):
            raise _unusable(f"{quoted(name)} cannot name a partition: use letters, digits, - and _.")
        if name.casefold() in map(str.casefold, shares):
            raise _unusable(f"{quoted(name)} is given twice.")
        shares[name] = share
    if not 2 <= len(shares) <= _MAX_PARTITIONS:
        raise _unusable(f"A split needs from 2 to {_MAX_PARTITIONS} partitions.")
    total = sum(shares.values())
    if not any(abs(total / whole - 1) <= _ROUNDING for whole in (1, 100)):
        raise _unusable(f"The shares add up to {total:g}, and must add up to 100 or to 1.")
    return {name: share / total for name, share in shares.items()}


def _unusable(cause: str) -> InputError:
    return refusal("", cause, "Write them such as train=70,val=15,test=15.", option("sizes"))
