"""The groups of a split's open suspects. They are no links until a review accepts the suspect."""

from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from inspector.base.codes import NONE, codes_in
from inspector.split.format.suspects import OPEN, SuspectRecord
from inspector.split.model import Categories, Evidence, Links, Split


def source_of(name: str) -> str:
    """The source of a suspect's links, once it is accepted."""
    return f"suspect {name}"


def with_suspected_names(split: Split) -> Split:
    """The split with the names of those groups among its own, so that a group's code never changes."""
    suspected = [_names(each) for each in split.metadata.suspects if each.answer == OPEN]
    if not suspected:
        return split
    nothing = Categories.of(pl.Series(dtype=pl.String))
    nothing = replace(nothing, codes=np.full(len(split.links), NONE, np.int32))
    evidence = split.evidence or Evidence(np.full(len(split.links), np.nan), nothing, nothing)
    names = pl.concat([evidence.groups.names.alias(""), *suspected]).unique().sort()
    codes = np.append(codes_in(evidence.groups.names, names), NONE).astype(np.int32)[evidence.groups.codes]
    return replace(split, evidence=replace(evidence, groups=Categories(names, codes)))


def suspected_links(split: Split, suspect: SuspectRecord) -> Links:
    """A link from the first case of each group to each of the others. Unknown ids are skipped."""
    assert split.evidence is not None
    sizes = list(map(len, suspect.groups.values()))
    group = np.repeat(codes_in(_names(suspect), split.evidence.groups.names), sizes)
    case = split.cases_of(list(chain.from_iterable(suspect.groups.values())))
    group, case = group[case != NONE], case[case != NONE]
    is_first = np.diff(group, prepend=NONE) != 0
    ends = np.column_stack([case[is_first][is_first.cumsum() - 1], case])[~is_first]
    return Links(ends, np.full(len(ends), NONE, np.int32), group[~is_first])


def suspected_evidence(split: Split) -> dict[int, dict[str, str]]:
    """For the code of each suspected group: the evidence that its links get in a corrected split."""
    evidence: dict[int, dict[str, str]] = {}
    for suspect in (each for each in split.metadata.suspects if each.answer == OPEN):
        assert split.evidence is not None
        names, source = _names(suspect), source_of(suspect.name)
        codes = codes_in(names, split.evidence.groups.names).tolist()
        evidence |= {code: {"source": source, "group": name} for code, name in zip(codes, names, strict=True)}
    return evidence


def _names(suspect: SuspectRecord) -> pl.Series:
    return f"{source_of(suspect.name)}: " + pl.Series("", list(suspect.groups), pl.String)
