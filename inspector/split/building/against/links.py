"""Only links between the first source and a benchmark count. Benchmarks may overlap each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from inspector.data.cases import Cases
from inspector.evidence.endpoints.filtering import KeptLinks, count_crossing

_OWN = -1  # the side of the first source; that of a benchmark is its partition


def across(kept: KeptLinks, cases: Cases, benchmarks: Sequence[str]) -> KeptLinks:
    """A group becomes one for each benchmark in it. Otherwise it would still join two after a repair."""
    partitions = cases.partitions
    sides = np.where(np.isin(partitions.names, benchmarks)[partitions.codes], partitions.codes, _OWN)
    count = len(kept.ends)
    links = pl.DataFrame(
        {
            "first": kept.ends[:, 0].astype(np.int32),
            "second": kept.ends[:, 1].astype(np.int32),
            "score": np.full(count, np.nan) if kept.scores is None else kept.scores,
            "group": pl.repeat(None, count, dtype=pl.String, eager=True)
            if kept.groups is None
            else kept.groups,
        }
    )
    is_own = sides[kept.ends] == _OWN
    plain = links.filter(pl.col("group").is_null() & pl.Series(is_own[:, 0] != is_own[:, 1]))
    members = links.drop_nulls("group").unpivot(
        ["first", "second"], index=["group", "score"], value_name="case"
    )
    members = members.unique(["group", "case"], maintain_order=True).sort("case")
    members = members.with_columns(side=sides[members["case"].to_numpy()])
    names = pl.Series(partitions.names) if len(benchmarks) > 1 else None
    links = pl.concat([_groups_by_benchmark(members, names), plain], how="vertical_relaxed")
    ends = links.select("first", "second").to_numpy()
    counts = replace(
        kept.counts,
        kept=len(ends),
        crossing=count_crossing(ends, cases),
        groups=links["group"].drop_nulls().n_unique(),
    )
    scores = None if kept.scores is None else links["score"].to_numpy()
    return replace(
        kept, ends=ends, counts=counts, scores=scores, groups=None if kept.groups is None else links["group"]
    )


def _groups_by_benchmark(members: pl.DataFrame, names: pl.Series | None) -> pl.DataFrame:
    """Each is a star round a benchmark's case. With several benchmarks, `names` tell them apart."""
    own, theirs = members.filter(side=_OWN), members.filter(pl.col("side") != _OWN)
    theirs = theirs.join(own, "group", "semi", maintain_order="left")
    hubs = theirs.unique(["group", "side"], keep="first", maintain_order=True).select(
        "group", "side", first="case"
    )
    spokes = pl.concat(
        [
            hubs.join(own.drop("side"), "group", maintain_order="left_right"),
            hubs.join(theirs, ["group", "side"], maintain_order="left_right"),
        ],
        how="diagonal",
    ).filter(pl.col("first") != pl.col("case"))
    group = spokes["group"] if names is None else spokes["group"] + " in " + names.gather(spokes["side"])
    return spokes.select("first", second="case", score="score", group=group)
