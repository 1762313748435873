"""Links that need no finder: cases with the same id but for what nobody can see, or with the same file."""

import numpy as np
import polars as pl

from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.cells import evaluated, tidy
from inspector.split.importing.file_paths import first_spellings
from inspector.split.importing.kept import Kept, joined_by

SAME_ID, SAME_FILE = "same id", "same file"
MEANINGS = {
    SAME_ID: "but for outer spaces, the encoding of accents or the source",
    SAME_FILE: "paths that name one file",
}


def twin_links(cases: Cases) -> dict[str, Kept]:
    """By their source's name. A split with a coverage has had them, and a review may have revoked some."""
    earlier = cases.listing.earlier
    if earlier and earlier.split.metadata.coverage is not None:
        return {}
    keys = {SAME_ID: _id_keys(cases), SAME_FILE: _file_keys(cases)}
    twins = {name: _joined(key, cases) for name, key in keys.items() if key is not None}
    return {name: kept for name, kept in twins.items() if len(kept.ends)}


def _id_keys(cases: Cases) -> pl.Series | None:
    if cases.own_ids is not None and not _count_rows(cases.own_ids, cases.sources):
        return evaluated(tidy(pl.first()), cases.own_ids)
    return (
        evaluated(tidy(pl.first()), cases.ids)
        if cases.ids.str.contains(r"^\s|\s$|[^\x00-\x7F]").any()
        else None
    )


def _count_rows(ids: pl.Series, sources: pl.Series) -> bool:
    """Sources that each number their rows from 0 or 1, with few gaps, share ids by chance."""
    rows, number = (
        pl.DataFrame({"number": ids.cast(pl.Int64, strict=False), "source": sources}),
        pl.col("number"),
    )
    counting = rows.group_by("source").agg(number.min().is_in([0, 1]) & (number.max() <= 2 * pl.len()))
    return not rows["number"].has_nulls() and bool(counting["number"].all())


def _file_keys(cases: Cases) -> pl.Series | None:
    return None if cases.paths is None else first_spellings(cases.paths, cases.listing.base)


def _joined(keys: pl.Series, cases: Cases) -> Kept:
    members = pl.DataFrame({"group": keys, "case": np.arange(len(cases), dtype=np.int32)})
    return joined_by(members.drop_nulls(), cases)
