"""Endpoints that come with their source, as Splink writes them. An id counts only within its source."""

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.cells import evaluated, tidy
from inspector.split.importing.columns import SOURCE
from inspector.split.importing.options import Matching
from inspector.split.model import NONE, codes_in


def needs_sources(file: str, names: pl.Series, sources: pl.Series, cases: Cases, matching: Matching) -> bool:
    """False where the ids alone are certain, and the cases do not know the sources."""
    distinct = sources.unique(maintain_order=True)
    if matching == Matching() and _key(distinct).is_in(_known(cases)).any():
        return True
    sides = sources[: len(sources) // 2], sources[len(sources) // 2 :]
    is_prefixed = bool(matching.from_prefix or matching.to_prefix) and all(
        side.n_unique() <= 1 for side in sides
    )
    are_distinct = (
        pl.DataFrame({"name": names, "source": sources}).n_unique() == names.n_unique()
        if len(names)
        else True
    )
    # Numbers from two sources that never meet in this file may still be counted alike.
    are_certain = cases.own_ids is None and (
        len(distinct) < 2 or (are_distinct and not names.str.contains(r"^[0-9]+$").all())
    )
    if is_prefixed or are_certain:
        return False
    raise refusal(
        file,
        f"Its ids count within the sources {listed(distinct.to_list())}, "
        "and it is not plain which cases those hold.",
        f"Give each partition its source's name with --map, or give the cases a column {SOURCE}. "
        "Use no --match and no prefix.",
    )


def cases_in_sources(names: pl.Series, sources: pl.Series, cases: Cases) -> Indices:
    """The case of each name, or NONE. A partition may be named as it was before --map."""
    ids = evaluated(tidy(pl.first()), cases.ids)
    own, wanted = _key(cases.sources), _key(sources)
    if SOURCE not in cases.table.cells.columns:
        old, new = (_key(pl.Series(side)) for side in zip(*cases.partitions.renamed, strict=True))
        wanted = wanted.replace({a: b for a, b in zip(old, new, strict=True) if a not in new})
    # An id that two sources share has its source before it, also in a split that was imported earlier.
    names, keys = evaluated(tidy(pl.first()), names), own + "\0" + ids
    bare = keys if cases.own_ids is None else own + "\0" + evaluated(tidy(pl.first()), cases.own_ids)
    codes = codes_in(wanted + "\0" + sources + "/" + names, keys)
    return np.where(codes == NONE, codes_in(wanted + "\0" + names, bare), codes)


def _known(cases: Cases) -> list[str]:
    if SOURCE in cases.table.cells.columns:
        return _key(cases.table.column(SOURCE).drop_nulls().unique()).to_list()
    return _key(pl.Series([name for pair in cases.partitions.renamed for name in pair])).to_list()


def _key(sources: pl.Series) -> pl.Series:
    return evaluated(tidy(pl.first()).str.to_lowercase(), sources)
