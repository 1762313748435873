"""What was found, spelled out as a split's links so that repair does the right thing.

A plain link vanishes with either of its ends, and so cannot stand for a case's twins. A near pair in which
a case has twins is therefore one group over both cases and all their twins. A group is a star of links.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from inspector.evidence.finders.result import FinderResult, Found, check_link_count

Group = frozenset[int]
_SCHEMA = pl.Schema({"first": pl.Int32(), "second": pl.Int32(), "score": pl.Float64(), "group": pl.String()})


def as_links(found: Found) -> pl.DataFrame:
    """A row for each link: the cases `first` and `second`, `score`, `group` (or null) and `finder`.

    A group that the exact finder has is not repeated by the others.
    """
    equal = [each for result in found.finders if result.name == "exact" for each in _groups(result)]
    twins: dict[int, list[Group]] = defaultdict(list)
    for group in equal:
        for case in group:
            twins[case].append(group)
    tables = [
        _stars(result.name, [(group, 1.0) for group in equal])
        if result.name == "exact"
        else _near_links(result, twins, set(equal))
        for result in found.finders
    ]
    named = zip(found.finders, tables, strict=True)
    return pl.concat(table.with_columns(finder=pl.lit(result.name)) for result, table in named)


def _groups(result: FinderResult) -> Iterator[Group]:
    return (frozenset(group.tolist()) for group in result.matches.groups)


def _near_links(result: FinderResult, twins: dict[int, list[Group]], stated: set[Group]) -> pl.DataFrame:
    pairs, scores = result.matches.pairs, result.matches.scores
    alike = {
        case: groups[0].union(*groups[1:]) if groups[1:] else groups[0] for case, groups in twins.items()
    }
    groups: dict[Group, float] = {}
    for group in _groups(result):
        widened = group.union(*{twin for case in group for twin in twins.get(case, ())})
        alike |= dict.fromkeys(group, widened)
        groups[widened] = 1.0
    has_twins = np.isin(pairs, list(alike)).any(axis=1)
    count = len(pairs)
    check_link_count(count, result.name)
    for ends, score in zip(pairs[has_twins].tolist(), scores[has_twins].tolist(), strict=True):
        group = frozenset(chain.from_iterable(alike.get(end, (end,)) for end in ends))
        groups[group] = max(score, groups.get(group, score))
        check_link_count(count := count + len(group) - 2, result.name)
    plain = pairs[~has_twins]
    singles = pl.DataFrame(
        [plain[:, 0], plain[:, 1], scores[~has_twins], [None] * len(plain)], _SCHEMA, orient="col"
    )
    return pl.concat(
        [_stars(result.name, [each for each in groups.items() if each[0] not in stated]), singles]
    )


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
