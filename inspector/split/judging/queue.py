"""The pairs that a reviewer walks through, the least certain first.

An ordinary link is one pair. A group of duplicates falls into sets of twins, and gives one pair for each set
but the first, so it never gives more pairs than it has members.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Floats, Indices, distinct_pairs, key_pairs, leads, pair_keys
from inspector.base.codes import NONE
from inspector.base.words import shown
from inspector.split.duplicates import Likeness, first_links, group_likeness
from inspector.split.edits.decisions import EXCLUDED, holds
from inspector.split.judging.directions import score_direction
from inspector.split.model import Categories, membership_keys
from inspector.split.state import SplitState

DECLARED = "declared in a review"
_SCHEMA = pl.Schema(
    {
        "first": pl.Int64(),
        "second": pl.Int64(),
        "group": pl.Int64(),
        "link": pl.Int64(),
        "twins": pl.List(pl.Int64),
    }
)


class Judgement(IntEnum):
    UNJUDGED, CONFIRMED, REJECTED = range(3)


class PairScope(IntEnum):
    CROSSING, CONFLICTS, ALL = range(3)


@dataclass(frozen=True)
class PairFilter:
    scope: PairScope = PairScope.CROSSING
    source: str | None = None
    min_score: float | None = None
    max_score: float | None = None
    partitions: tuple[int | None, int | None] = (None, None)  # of the two cases, in either order
    high_is_alike: bool | None = None  # for scores from link files; None for what the import recorded


@dataclass(frozen=True, eq=False)
class PairQueue:
    """The columns are parallel. Rejected pairs stay in it, so that it shows how far a review has come."""

    ends: Indices  # (pairs, 2) cases
    group: Indices  # the code of the group's name; NONE for an ordinary link
    twins: pl.Series  # in a group: the second case and its twins, which share its verdict
    source: pl.Series
    score: Floats
    strength: Floats  # the score, negated where a lower one means more alike

    def __len__(self) -> int:
        return len(self.ends)

    def judgements(self, state: SplitState) -> Indices:
        decisions, is_link = state.decisions, self.group == NONE
        links, members = pair_keys(self.ends), membership_keys(self.group, self.ends[:, 1])
        rejected = np.where(is_link, ~decisions.linked(state.index, links), holds(decisions.left, members))
        confirmed = np.where(
            is_link, holds(decisions.confirmed, links), holds(decisions.confirmed_members, members)
        )
        return np.select([rejected, confirmed], [Judgement.REJECTED, Judgement.CONFIRMED], Judgement.UNJUDGED)

    def row_of(self, other: "PairQueue", row: int) -> int | None:
        """Where a pair of another queue stands in this one."""
        found = np.flatnonzero((self.ends == other.ends[row]).all(axis=1) & (self.group == other.group[row]))
        return int(found[0]) if len(found) else None

    def evidence(self, row: int) -> str:
        score = "" if np.isnan(self.score[row]) else f"score {self.score[row]:.4g}"
        return ", ".join(filter(None, [shown(self.source[row], 60), score])) or "a declared link"

    def memberships(self, rows: Indices) -> Indices:
        """The keys of the memberships that a verdict on these pairs of groups is about."""
        twins = self.twins.gather(rows)
        groups = np.repeat(self.group[rows], twins.list.len().to_numpy().astype(np.int64))
        return membership_keys(groups, twins.explode().drop_nulls().to_numpy())

    def as_strong_as(self, row: int) -> Indices:
        """The pairs of this one's source that are at least as alike. Other sources have other scales."""
        return np.flatnonzero(
            (self.source == self.source[row]).to_numpy() & (self.strength >= self.strength[row])
        )


def pair_queue(state: SplitState, wanted: PairFilter) -> PairQueue:
    """The pairs that fit the filter. Among label conflicts, those across partitions come first."""
    split = state.split
    pairs = pl.concat([_link_pairs(state), _group_pairs(state)])
    link, group = pairs["link"].to_numpy(), pairs["group"].to_numpy()
    ends = pairs.select("first", "second").to_numpy().astype(np.int32)
    names, code, score = [""], np.zeros(len(link), np.int64), np.full(len(link), np.nan)
    if (evidence := split.evidence) is not None:
        names += evidence.sources.names.to_list()
        code, score = np.append(evidence.sources.codes + 1, 0)[link], np.append(evidence.scores, np.nan)[link]
    names.append(DECLARED)
    code[link == NONE] = len(names) - 1
    source = pl.Series(names).gather(code)
    strength = score * np.array([score_direction(split, name, wanted.high_is_alike) for name in names])[code]
    is_identical = np.append(group_likeness(split), Likeness.NEAR)[group] == Likeness.IDENTICAL

    fits = _fits(state, ends, score, wanted)
    if wanted.source is not None:
        fits &= (source == wanted.source).to_numpy()
    table = pl.DataFrame(
        {"source": code, "strength": pl.Series(strength, nan_to_null=True), "is_identical": is_identical}
    )
    # Scores of two sources cannot be compared, but their ranks can.
    rank = (pl.col("strength").rank("min") / pl.col("strength").count()).over("source")
    is_within = np.equal(*state.partition[ends].T) & (wanted.scope is PairScope.CONFLICTS)
    table = table.with_columns(rank=rank, key=pair_keys(ends), group=group, is_within=is_within)
    rows = (
        table.with_row_index("row")
        .filter(fits)
        .sort("is_within", "is_identical", "rank", "key", "group")
        .unique(["key", "group"], keep="last", maintain_order=True)["row"]
        .to_numpy()
    )
    return PairQueue(
        ends[rows], group[rows], pairs["twins"].gather(rows), source.gather(rows), score[rows], strength[rows]
    )


def conflicting_pairs(state: SplitState) -> Indices:
    """The label conflicts that stand, those across partitions first."""
    queue = pair_queue(state, PairFilter(PairScope.CONFLICTS))
    stands = has_conflict(state.labels, queue.ends) & (queue.judgements(state) != Judgement.REJECTED)
    pairs = distinct_pairs(queue.ends[stands])
    return pairs[np.argsort(np.equal(*state.partition[pairs].T), kind="stable")]


def has_conflict(labels: Categories | None, ends: Indices) -> Flags:
    """For each pair: whether both cases have a label, and not the same one."""
    if labels is None:
        return np.zeros(len(ends), bool)
    first, second = labels.codes[ends].T
    differs: Flags = (first != second) & (first != NONE) & (second != NONE)
    return differs


def _fits(state: SplitState, ends: Indices, score: Floats, wanted: PairFilter) -> Flags:
    partition = state.partition[ends]
    fits: Flags = (partition != EXCLUDED).all(axis=1) & (ends[:, 0] != ends[:, 1])
    if wanted.scope is PairScope.CROSSING:
        fits &= partition[:, 0] != partition[:, 1]
    elif wanted.scope is PairScope.CONFLICTS:
        # A conflict that a new label has settled stays listed, as done.
        fits &= has_conflict(state.labels, ends) | has_conflict(state.split.labels, ends)
    if wanted.min_score is not None:
        fits &= score >= wanted.min_score
    if wanted.max_score is not None:
        fits &= score <= wanted.max_score
    one, other = (
        np.ones(partition.shape, bool) if code is None else partition == code for code in wanted.partitions
    )
    fits &= (one[:, 0] & other[:, 1]) | (one[:, 1] & other[:, 0])
    return fits


def _link_pairs(state: SplitState) -> pl.DataFrame:
    links = state.links_ever(None)
    links = links[links.group == NONE]
    first, second = key_pairs(pair_keys(links.ends)).T
    return pl.DataFrame(
        [first, second, links.group, links.origin, [None] * len(links)], _SCHEMA, orient="col"
    )


def _group_pairs(state: SplitState) -> pl.DataFrame:
    """A pair for each set of twins in a group but the first. It prefers cases in different partitions,
    and then cases with different labels.
    """
    split, keys, likeness = state.split, state.index.memberships, group_likeness(state.split)
    keys = keys[(likeness[keys >> 32] != Likeness.RELATED) & (state.partition[keys & 0xFFFFFFFF] != EXCLUDED)]
    if not len(keys):
        return pl.DataFrame(schema=_SCHEMA)
    group, case, links = keys >> 32, keys & 0xFFFFFFFF, state.links()
    # Within a group, twins are the cases that groups of a closer likeness join.
    of_link = np.append(likeness, Likeness.NEAR)[links.group]
    lead = np.stack([leads(len(split), links.ends[of_link < level]) for level in range(Likeness.RELATED)])
    members = pl.DataFrame(
        {
            "group": group,
            "case": case,
            "set": lead[likeness[group], case],
            "has_left": holds(state.decisions.left, keys),
            "is_confirmed": holds(state.decisions.confirmed_members, keys),
            "partition": state.partition[case],
            "label": np.zeros(len(case), np.int32) if split.labels is None else split.labels.codes[case],
        }
    ).sort("group", "has_left", "is_confirmed", "case")  # a verdict is stored on the pair's second set
    of_set = ["group", "set", "has_left"]
    twins = members.group_by(of_set).agg(twins="case")
    is_first = (
        (pl.col("set") == pl.col("set").first()) & (pl.col("has_left") == pl.col("has_left").first())
    ).over("group")
    variants = members.with_columns(is_first=is_first).unique(
        [*of_set, "partition", "label"], keep="first", maintain_order=True
    )
    # Two labels from each partition are enough to find one that differs, and they keep the join small.
    firsts = variants.filter("is_first").group_by("group", "partition").head(2)
    pairs = (
        variants.filter(~pl.col("is_first"))
        .join(firsts, on="group", suffix="_first")
        .sort(
            pl.col("partition") == pl.col("partition_first"),
            pl.col("label") == pl.col("label_first"),
            "case",
            "case_first",
        )
        .unique(of_set, keep="first")
        .join(twins, on=of_set)
    )
    link = pl.Series(first_links(split)[pairs["group"].to_numpy()])
    return pairs.select(first="case_first", second="case", group="group", link=link, twins="twins").cast(
        _SCHEMA
    )
