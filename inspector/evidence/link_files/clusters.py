"""A table of cluster and member: MMseqs2, text-dedup. `--from` is the cluster and `--to` the member."""

from dataclasses import replace
from pathlib import PurePath

import polars as pl

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import counted, listed
from inspector.data.names import folded
from inspector.data.tables import columns
from inspector.data.tables.columns import group_name, is_placeholder
from inspector.data.tables.text_table import Note
from inspector.evidence.link_files.parsed import (
    CLUSTER,
    MEMBER,
    REPRESENTATIVE,
    TEXT_DEDUP_CLUSTER,
    TEXT_DEDUP_ROW,
    Groups,
    LinkFormat,
    LinkInput,
    ParsedLinks,
)

_FILTERED = "text-dedup drops all but one row of each cluster, unless it runs with skip_filtering = true."
_CLUSTER, _MEMBER = pl.col("group"), pl.col("member")


def fits_clusters(link: LinkInput) -> bool:
    cells = link.table.cells
    if link.table.has_header:
        given = link.column(link.reading.from_column, "from")
        return bool(columns.usual_columns([given] if given else link.columns, CLUSTER))
    if cells.width != 2:
        return False
    # MMseqs2 lists each member once, and each representative as a member of its own cluster.
    clusters, members = cells
    is_mmseqs = members.n_unique() == len(members) and (clusters == members).sum() == clusters.n_unique()
    return is_mmseqs or "cluster" in PurePath(link.file).name.lower()


def read_clusters(link: LinkInput) -> ParsedLinks:
    table = link.table
    cluster, member = _columns(link)
    table.refuse_hidden_merges(cluster)
    rows = pl.DataFrame(
        {"place": table.places, "group": table.column(cluster), "member": table.column(member).fill_null("")}
    )
    if columns.SOURCE in link.columns:
        rows = rows.with_columns(member_source=table.column(columns.SOURCE).fill_null(""))
    # Clustering libraries mark what belongs nowhere with -1. But a cluster -1 that has a member -1
    # is a real one, named after that member.
    marked = is_placeholder(group_name(_CLUSTER))
    listed_rows = rows.filter(~marked | _CLUSTER.is_in(_MEMBER.filter(_MEMBER == _CLUSTER).implode()))
    notes = list(table.notes)
    if alone := rows.height - listed_rows.height:
        notes.append(
            Note(f"{counted(alone, 'row')} with a blank, missing or -1 cluster: these join nothing.")
        )
    rows = listed_rows.with_columns(implied=False)
    unlisted = rows.filter(~(_CLUSTER == _MEMBER).any().over("group")).unique(
        "group", keep="first", maintain_order=True
    )
    # text-dedup names a cluster after a row number, and Splink after a source and an id.
    are_labels = cluster == TEXT_DEDUP_CLUSTER or columns.SOURCE in link.columns
    are_cases = False if are_labels else _names_are_cases(rows, cluster)
    if are_cases:
        rows = pl.concat([unlisted.with_columns(member=_CLUSTER, implied=True), rows])
    doubtful = unlisted["group"] if are_cases is None else unlisted["group"].clear()
    # As cluster numbers, 17 and 17.0 are the same. As ids of representatives, they differ.
    is_id = _CLUSTER.is_in(_MEMBER.filter(_MEMBER == _CLUSTER).implode()) & bool(are_cases)
    rows = rows.with_columns(
        group=pl.when(is_id).then(_CLUSTER.str.strip_chars()).otherwise(group_name(_CLUSTER))
    )
    return ParsedLinks(
        Groups(Groups.without_singletons(rows), are_rows=member == TEXT_DEDUP_ROW, doubtful=doubtful),
        replace(link.reading, from_column=cluster, to_column=member),
        tuple(notes),
        hint_if_empty=_FILTERED if cluster == TEXT_DEDUP_CLUSTER else "",
    )


def _names_are_cases(rows: pl.DataFrame, column: str) -> bool | None:
    """Whether clusters are named after a member. Cluster 7 need not hold case 7; None when nothing tells."""
    if folded(column) in REPRESENTATIVE or not rows["group"].str.contains(r"^\s*\d+\s*$").all():
        return True
    named = rows.filter(_MEMBER.is_in(_CLUSTER.implode()))
    return None if named.is_empty() else bool((named["group"] == named["member"]).all())


def _columns(link: LinkInput) -> tuple[str, str]:
    names, reading = link.columns, link.reading
    cluster = link.column(reading.from_column, "from") or (
        TEXT_DEDUP_CLUSTER if TEXT_DEDUP_CLUSTER in names else columns.only_usual_column(names, CLUSTER)
    )
    member = link.column(reading.to_column, "to") or columns.only_usual_column(
        [name for name in names if name != cluster], MEMBER
    )
    if len(names) == 2:
        cluster = cluster or next(name for name in names if name != member)
        member = member or next(name for name in names if name != cluster)
    if cluster is None or member is None or cluster == member:
        hint = (
            f"Name the cluster with {option('from')} and the member "
            f"with {option('to')}. The columns are {listed(names, 20)}."
        )
        raise refusal(link.file, "It is not plain which columns hold the cluster and the member.", hint)
    return cluster, member


FORMAT = LinkFormat("clusters", "cluster, member", fits_clusters, read_clusters, rank=5, has_scores=False)
