"""Look for suspects in a scan, and record them with the answers that its options give."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from inspector.base.arrays import NO_INDICES, NO_PAIRS, Indices
from inspector.base.codes import NONE
from inspector.data.cases import Cases
from inspector.data.names import UNSPLIT
from inspector.evidence.endpoints.filtering import KeptLinks
from inspector.evidence.finders.result import Found
from inspector.evidence.suspects.find import KnownLinks, Suspect, find_suspects
from inspector.split.building.draft import ImportDraft
from inspector.split.building.existing_split import earlier_split
from inspector.split.duplicates import Likeness, group_likeness
from inspector.split.edits.suspected import source_of
from inspector.split.format.suspects import ACCEPTED, DISMISSED, OPEN, SuspectRecord


def with_suspects(draft: ImportDraft, found: Found, accepted: Collection[str], is_kept: bool) -> ImportDraft:
    """`accepted` are names of suspects. Unless the partitions are kept, the question is about a new split."""
    assert draft.scan is not None
    cases, earlier = draft.cases, earlier_split(draft.cases.listing)
    before = {each.name: each for each in earlier.split.metadata.suspects} if earlier else {}
    records = {name: each for name, each in before.items() if each.answer != OPEN or each.outlasts_a_scan}
    by_source = dict(draft.scan.by_source)
    is_split = is_kept and len(cases.partitions.filled) > 1
    for suspect in find_suspects(cases, found, _known_links(draft), is_split):
        answer = OPEN
        if suspect.name in accepted:
            answer, by_source[source_of(suspect.name)] = ACCEPTED, draft.counting_links(suspect.links)
        elif suspect.name in before and before[suspect.name].answer == DISMISSED:
            answer = DISMISSED
        records[suspect.name] = _record(suspect, cases, is_split).answered(answer)
    return replace(draft, scan=replace(draft.scan, by_source=by_source, suspects=tuple(records.values())))


def _known_links(draft: ImportDraft) -> KnownLinks:
    ends, groups, is_declared = [NO_PAIRS], [NO_INDICES], [np.zeros(0, bool)]
    if (earlier := earlier_split(draft.cases.listing)) and earlier.split.evidence:
        codes = earlier.split.evidence.groups.codes
        ends.append(draft.earlier_links)
        groups.append(codes)
        is_declared.append(np.append(group_likeness(earlier.split), Likeness.NEAR)[codes] == Likeness.RELATED)
    for kept in draft.new_links:
        first = max(int(each.max(initial=NONE)) for each in groups) + 1
        ends.append(kept.ends)
        groups.append(_group_codes(kept, first))
        is_declared.append(np.full(len(kept.ends), kept in draft.groups))
    return KnownLinks(np.concatenate(ends), np.concatenate(groups), np.concatenate(is_declared))


def _group_codes(kept: KeptLinks, first: int) -> Indices:
    if kept.groups is None:
        return np.full(len(kept.ends), NONE)
    return (kept.groups.rank("dense").cast(pl.Int64) + first).fill_null(NONE).to_numpy()


def _record(suspect: Suspect, cases: Cases, is_split: bool) -> SuspectRecord:
    links = suspect.links
    assert links.groups is not None
    members = pl.concat([pl.DataFrame({"group": links.groups, "case": end}) for end in links.ends.T])
    members = members.unique(maintain_order=True)
    members = members.with_columns(
        id=cases.ids.gather(members["case"]), partition=cases.partitions.codes[members["case"].to_numpy()]
    )
    shared = {UNSPLIT: members["case"].n_unique()}
    if is_split:
        sharing = members.filter(pl.col("partition").n_unique().over("group") > 1).unique("case")
        counts = np.bincount(sharing["partition"].to_numpy(), minlength=len(cases.partitions.names))
        shared = dict(zip(cases.partitions.names, counts.tolist(), strict=True))
    groups = members.group_by("group", maintain_order=True).agg("id")
    first, second = (cases.ids.gather(end).to_list() for end in suspect.examples.T)
    return SuspectRecord(
        name=suspect.name,
        what=suspect.what,
        accept=suspect.accept,
        values=suspect.values,
        shared=shared,
        examples=tuple(zip(first, second, strict=True)),
        reached=links.reached,
        groups=dict(zip(groups["group"].to_list(), groups["id"].to_list(), strict=True)),
    )
