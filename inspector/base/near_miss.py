"""Hints for a name that is not known but is close to one that is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from inspector.base.words import quoted

_Loosen = Callable[[pl.Expr], pl.Expr]
_DIFFERENCES: list[tuple[str, _Loosen]] = [
    ("a space or an invisible character", lambda name: name.str.replace_all(r"[\s\p{Cf}\p{Cc}]", "")),
    ("letter case", lambda name: name.str.to_lowercase()),
    ("its Unicode form", lambda name: name.str.normalize("NFKC")),
    ("a folder or a file extension", lambda name: name.str.replace_all(r"^.*[/\\]|\.[a-z]\w{0,4}$", "")),
    ("leading zeros or a decimal point", lambda name: name.str.replace(r"^0*(\d+)(?:\.0+)?$", "${1}")),
]
_MAX_COMPARISONS, _MAX_LETTERS = 5_000_000, 100


class NearMiss(NamedTuple):
    name: str
    sentence: str  # such as: Did you mean "A"? It differs in letter case.


def near_misses(unknown: Sequence[str], known: pl.Series, typos: bool = True) -> dict[str, str]:
    """For each unknown name that is close to a known one, a hint such as `Did you mean "A"?`."""
    return {name: miss.sentence for name, miss in nearest(unknown, known, typos).items()}


def nearest(unknown: Sequence[str], known: pl.Series, typos: bool = True) -> dict[str, NearMiss]:
    """The closest known name for each unknown one. Turn typos off for names that a program wrote."""
    hints: dict[str, NearMiss] = {}
    wanted, offered = _loose(pl.Series(list(set(unknown)), dtype=pl.String)), _loose(known.drop_nulls())
    for difference, loosen in _DIFFERENCES:
        if wanted.is_empty():
            break
        wanted, offered = (frame.with_columns(loosen(pl.col("loose"))) for frame in (wanted, offered))
        matches = wanted.join(offered, on="loose").group_by("name").agg(pl.col("name_right").min())
        for name, match in matches.iter_rows():
            hints[name] = NearMiss(match, f"Did you mean {quoted(match)}? It differs in {difference}.")
        wanted = wanted.join(matches, on="name", how="anti")
    if typos and not wanted.is_empty() and len(known):
        hints |= _typos(wanted["name"].sort().head(_MAX_COMPARISONS // len(known)).to_list(), known)
    return hints


def _loose(names: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"name": names, "loose": names})


def _typos(unknown: list[str], known: pl.Series) -> dict[str, NearMiss]:
    hints = {}
    # Short names are skipped, since almost any of them is one letter away from another.
    for name in (name for name in unknown if 3 < len(name) <= _MAX_LETTERS):
        if len(found := known.filter(known.str.contains(_one_slip_from(name)))):
            hints[name] = NearMiss(found[0], f"Did you mean {quoted(found[0])}?")
    return hints


def _one_slip_from(name: str) -> str:
    """A pattern for the name with one letter added, missing or wrong, or with two neighbours swapped."""
    letters = list(map(pl.escape_regex, name))
    slips = [[*letters, "."]]
    for at, letter in enumerate(letters):
        before, after = letters[:at], letters[at + 1 :]
        slips += [
            [*before, ".", letter, *after],
            [*before, ".?", *after],
            [*before, *after[:1], letter, *after[1:]],
        ]
    return f"(?s)^(?:{'|'.join(map(''.join, slips))})$"
