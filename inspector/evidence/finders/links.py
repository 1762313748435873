"""What was found, spelled out as a split's links so that repair does the right thing.

A plain link vanishes with either of its ends, and so cannot stand for a case's twins. A near pair in which
a case has twins, or in which a field has several holders, is therefore one group over all those cases.
A group is a star of links.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import polars as pl

from inspector.base.arrays import Floats, Indices
from inspector.evidence.finders.result import FinderResult, Found, check_link_count, in_order

Group = frozenset[int]
_SCHEMA = pl.Schema({"first": pl.Int32(), "second": pl.Int32(), "score": pl.Float64(), "group": pl.String()})


def as_links(found: Found) -> pl.DataFrame:
    """A row for each link: the cases `first` and `second`, `score`, `group` (or null) and `finder`.

    A group of identical cases, or of cases with the same field, is not repeated by later finders.
    """
    equal = [result.matches for result in found.finders if result.threshold is None]
    twins: dict[int, list[Group]] = defaultdict(list)
    for group in _sets(group for matches in equal for group in matches.groups):
        for case in group:
            twins[case].append(group)
    tables, stated = [], set[Group]()
    for result in found.finders:
        groups, pairs, scores = _groups_and_pairs(result, {} if result.threshold is None else twins)
        stars = _stars(result.name, [each for each in groups.items() if each[0] not in stated])
        plain = pl.DataFrame([*pairs.T, scores, [None] * len(pairs)], _SCHEMA, orient="col")
        tables.append(pl.concat([stars, plain]).with_columns(finder=pl.lit(result.name)))
        stated.update(groups if result.threshold is None else _sets(result.matches.shared))
    return pl.concat(tables)


def _sets(groups: Iterable[Indices]) -> Iterator[Group]:
    return (frozenset(group.tolist()) for group in groups)


def _groups_and_pairs(
    result: FinderResult, twins: dict[int, list[Group]]
) -> tuple[dict[Group, float], Indices, Floats]:
    """The groups with their scores, and the pairs that plain links can state with theirs."""
    matches = result.matches
    pairs, scores = matches.pairs, matches.scores
    stands_for = np.full(pairs.shape, -1) if matches.stands_for is None else matches.stands_for

    def with_twins(group: Group) -> Group:
        return group.union(*{twin for case in group for twin in twins.get(case, ())})

    alike = {case: each[0].union(*each[1:]) if each[1:] else each[0] for case, each in twins.items()}
    groups: dict[Group, float] = {}
    for group in _sets(matches.groups):
        groups[widened := with_twins(group)] = 1.0
        alike |= dict.fromkeys(group, widened)
    shared = list(map(with_twins, _sets(matches.shared)))
    for group in shared:
        # Cases that share one field are no copies of each other, and so `exact` gives them no score.
        groups.setdefault(group, np.nan if result.threshold is None else 1.0)
    is_group = (np.isin(pairs, list(alike)) | (stands_for >= 0)).any(axis=1)
    is_plain = ~is_group & (pairs[:, 0] != pairs[:, 1])  # two fields of one case may be alike
    count = len(pairs)
    check_link_count(count, result.name)
    sides = np.stack([pairs, stands_for], axis=2)[is_group].tolist()
    for ends, score in zip(sides, scores[is_group].tolist(), strict=True):
        members = (alike.get(end, (end,)) if at < 0 else shared[at] for end, at in ends)
        group = frozenset(chain.from_iterable(members))
        groups[group] = max(score, groups.get(group, score))
        check_link_count(count := count + len(group) - 2, result.name)
    return groups, *in_order(pairs[is_plain], scores[is_plain])


def _stars(finder: str, groups: list[tuple[Group, float]]) -> pl.DataFrame:
    members = [sorted(group) for group, _ in groups]
    spokes = np.array([len(each) - 1 for each in members], np.int64)
    names = pl.Series([f"{finder}-{number + 1}" for number in range(len(groups))], dtype=pl.String)
    columns = [
        np.repeat([each[0] for each in members], spokes),
        [case for each in members for case in each[1:]],
        np.repeat([score for _, score in groups], spokes),
        names.gather(np.repeat(np.arange(len(groups)), spokes)),
    ]
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA)
