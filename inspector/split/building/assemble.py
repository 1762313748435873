"""From a draft to the split, as values. `write` gives the same split as JSON."""

from collections.abc import Collection, Iterator

import msgspec
import numpy as np
import polars as pl

from inspector.base.arrays import NO_PAIRS, Indices
from inspector.base.order import sort_keys, sorted_rows
from inspector.data.cases import Cases
from inspector.split.building.draft import ImportDraft
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.record import record_json
from inspector.split.building.summary import ImportSummary
from inspector.split.format.metadata import read_metadata
from inspector.split.model import DEFAULT_PARTITIONS, Categories, Evidence, Split

_EVIDENCE = pl.Schema({"score": pl.Float64, "source": pl.String, "group": pl.String})


def split_of(draft: ImportDraft, summary: ImportSummary) -> Split:
    """The split as it would be read from a file at the summary's path."""
    cases = draft.cases
    keys = sort_keys(cases.ids)
    rows = sorted_rows(keys)
    case_of_row = np.argsort(rows).astype(np.int32)
    names = partition_names(cases)
    code_of = np.array([names.index(name) for name in cases.partitions.names], np.int32)
    labels, paths = (_filled(role_values(cases, role), rows) for role in ("label", "path"))
    tables = [pl.DataFrame(schema=_EVIDENCE), *_earlier_evidence(draft), *new_evidence(draft)]
    evidence = pl.concat(tables, how="diagonal_relaxed")
    return Split(
        ids=cases.ids.gather(rows),
        keys=keys.gather(rows),
        rows=rows,
        partitions=names,
        partition=code_of[cases.partitions.codes[rows]],
        links=case_of_row[np.concatenate([draft.earlier_links, new_ends(draft)])],
        evidence=Evidence(
            evidence["score"].to_numpy(), Categories.of(evidence["source"]), Categories.of(evidence["group"])
        ),
        labels=None if labels is None else Categories.of(labels),
        paths=paths,
        metadata=read_metadata(msgspec.Raw(record_json(draft, summary.path.parent, summary.warnings))),
    )


def partition_names(cases: Cases) -> tuple[str, ...]:
    """The default partitions are not written out, and so have their own order."""
    names = cases.partitions.names
    return DEFAULT_PARTITIONS if set(names) == set(DEFAULT_PARTITIONS) else names


def role_values(cases: Cases, role: str) -> pl.Series | None:
    """Each case's label or path, with null for none."""
    if (name := cases.columns.roles[role]) is None:
        return None
    if (earlier := earlier_split(cases.listing)) is None:
        return cases.table.column(name).replace("", None)
    split = earlier.split
    values = split.labels.column() if role == "label" and split.labels else split.paths
    return None if values is None else values.gather(np.argsort(split.rows))


def new_ends(draft: ImportDraft) -> Indices:
    """The links that this import adds, as pairs of rows."""
    return np.concatenate([NO_PAIRS, *(kept.ends for kept in draft.new_links)])


def new_evidence(draft: ImportDraft) -> Iterator[pl.DataFrame]:
    """For each source of new links, the source of each link, and its score and group if it has those."""
    earlier = earlier_split(draft.cases.listing)
    evidence = earlier.split.evidence if earlier else None
    sources = evidence.sources.names.to_list() if evidence else []
    groups = evidence.groups.names if evidence else pl.Series(dtype=pl.String)
    for name, kept in zip(draft.source_names, draft.new_links, strict=True):
        source = free_source(name, sources, groups if kept.groups is not None else groups[:0])
        sources.append(source)
        values = {"source": pl.repeat(source, len(kept.ends), dtype=pl.String, eager=True)}
        if kept.scores is not None:  # JSON has no infinity
            scores = np.where(np.isfinite(kept.scores), kept.scores, np.nan)
            values = {"score": pl.Series(scores, dtype=pl.Float64, nan_to_null=True), **values}
        if kept.groups is not None:
            values["group"] = f"{source}: " + kept.groups
            groups = pl.concat([groups, values["group"]])
        yield pl.DataFrame(values)


def free_source(name: str, sources: Collection[str], groups: pl.Series) -> str:
    """A name that no other source has, and under which no group is already known."""
    source, number = name, 1
    while source in sources or groups.str.starts_with(f"{source}: ").any():
        number += 1
        source = f"{name} ({number})"
    return source


def _earlier_evidence(draft: ImportDraft) -> list[pl.DataFrame]:
    if (earlier := earlier_split(draft.cases.listing)) is None:
        return []
    if (evidence := earlier.split.evidence) is None:
        return [pl.DataFrame(schema=_EVIDENCE).clear(len(earlier.split.links))]
    columns = evidence.scores, evidence.sources.column(), evidence.groups.column()
    return [pl.DataFrame(dict(zip(_EVIDENCE, columns, strict=True)))]


def _filled(values: pl.Series | None, rows: Indices) -> pl.Series | None:
    return None if values is None or values.null_count() == len(values) else values.gather(rows)
