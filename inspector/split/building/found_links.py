"""Add what the finders found to an import, in place of what they found in an earlier scan."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base.files import file_digest
from inspector.base.words import counted
from inspector.data.cases import Cases
from inspector.data.files import relative_name
from inspector.data.paths import path_under
from inspector.data.tables.text_table import Note
from inspector.evidence.endpoints.filtering import KeptLinks, LinkCounts, count_crossing
from inspector.evidence.finders.links import as_links
from inspector.evidence.finders.result import FinderResult, Found
from inspector.split.building.against.contents import FILE_TEXT
from inspector.split.building.assemble import free_source
from inspector.split.building.contents import file_columns
from inspector.split.building.draft import ImportDraft, ScanLinks
from inspector.split.building.existing_split import ExistingSplit, SplitListing, earlier_split
from inspector.split.building.finder_records import FinderRecords
from inspector.split.format.metadata import FinderRecord, ScanRecord, UnreadableCase
from inspector.split.format.read import split_from_members


def with_found(draft: ImportDraft, found: Found) -> ImportDraft:
    cases, earlier = draft.cases, earlier_split(draft.cases.listing)
    kept_finders: list[FinderRecord] = []
    if earlier and earlier.split.metadata.scan:
        before, ran = earlier.split.metadata.scan.finders, {each.name for each in found.finders}
        kept_finders = [each for each in before if each.name not in ran]
        # The other finders rely on the groups of identical cases, which stay as long as one of them does.
        outdated = [
            each.source
            for each in before
            if each.name in ran
            and not (each.threshold is None and kept_finders and each.columns != found.text_columns)
        ]
        earlier = _without_sources(earlier, outdated, cases.table.file)
        assert isinstance(cases.listing, SplitListing)
        cases = replace(cases, listing=replace(cases.listing, earlier=earlier))
    evidence = earlier.split.evidence if earlier else None
    taken = evidence.sources.names.to_list() if evidence else []
    groups = evidence.groups.names if evidence else pl.Series(dtype=pl.String)
    links, by_source, records = as_links(found), {}, []
    recorder = FinderRecords(cases, links, draft.against)
    for result in found.finders:
        source = free_source(result.name, taken, groups)
        by_source[source] = draft.counting_links(
            _kept(links.filter(finder=result.name), result, found, cases, recorder.compared(result))
        )
        records.append(recorder.of(result, source, len(by_source[source].ends)))
    unreadable = (UnreadableCase(cases.ids[case], cause) for case, cause in found.unreadable.items())
    kept_names = {each.name for each in kept_finders}
    record = ScanRecord(
        len(cases),
        (*kept_finders, *records),
        tuple(unreadable),
        found.empty,
        equality_only=int(found.equality_only.sum()),
        holes=tuple(hole.to_store() for hole in found.holes),
        set_aside=found.notes,
        not_run={name: seeks for name, seeks in found.not_run.items() if name not in kept_names},
    )
    # The links of a finder that did not run again are about the files as they were then.
    files = _digests(cases, found) | (
        earlier.split.metadata.scanned_files if earlier and kept_finders else {}
    )
    rows = found.inputs.rows if found.inputs else None
    columns = (*file_columns(cases), *found.text_columns, *(() if rows is None else rows.columns))
    return replace(
        draft, cases=cases, scan=ScanLinks(record, by_source, _scanned(cases, found), files, columns)
    )


def _scanned(cases: Cases, found: Found) -> tuple[str, ...]:
    """The partitions in which most cases were compared, and none was only tested for equality."""
    compared = np.logical_or.reduce([result.matches.covered for result in found.finders])
    compared[list(found.unreadable)] = True  # these are a hole of their own
    partitions = cases.partitions
    counts = np.bincount(partitions.codes[compared], minlength=len(partitions.names))
    shallow = partitions.of(np.flatnonzero(found.equality_only))
    rows = zip(partitions.names, partitions.sizes, counts.tolist(), strict=True)
    return tuple(name for name, size, count in rows if count and 2 * count >= size and name not in shallow)


def _digests(cases: Cases, found: Found) -> dict[str, str]:
    """The SHA-256 of each file as the finders saw it. They keep none for a blank file, which is read here."""
    if cases.paths is None:
        return {}
    if found.inputs is None or FILE_TEXT in found.text_columns:  # the files were read as a column
        paths = {name: path_under(cases.listing.base, name) for name in cases.paths.drop_nulls()}
        return {name: file_digest(path) for name, path in paths.items() if path}
    inputs, _ = found.inputs.every_file or (found.inputs, None)
    base = cases.listing.base.absolute()
    more = (
        isinstance(each, str) and relative_name(Path(each), base) for each in inputs.sources[len(cases) :]
    )
    files = zip(chain(cases.paths, more), inputs.sources, inputs.fingerprints, strict=False)
    return {
        name: seen.digest.hex() or file_digest(Path(source))
        for name, source, seen in files
        if name and isinstance(source, str) and (seen.digest or not seen.fault)
    }


def _kept(links: pl.DataFrame, result: FinderResult, found: Found, cases: Cases, compared: int) -> KeptLinks:
    ends = links.select("first", "second").to_numpy()
    groups = links["group"].str.strip_prefix(f"{result.name}-")
    notes = [Note(f"Compared {counted(compared, 'case')}.")]
    notes += map(Note, result.matches.notes)
    notes += map(Note, found.notes if result is found.finders[0] else ())
    if found.empty and result is found.finders[0]:
        notes.append(Note(f"{counted(found.empty, 'case')} with an empty text or file link nothing."))
    counts = LinkCounts(len(ends), count_crossing(ends, cases), groups=groups.drop_nulls().n_unique())
    return KeptLinks(ends, counts, tuple(notes), links["score"].to_numpy(), groups)


def _without_sources(earlier: ExistingSplit, sources: Collection[str], file: str) -> ExistingSplit:
    if (evidence := earlier.split.evidence) is None:
        return earlier
    outdated = np.flatnonzero(evidence.sources.names.is_in(list(sources)).to_numpy())
    stays = np.flatnonzero(~np.isin(evidence.sources.codes, outdated)).tolist()
    members = dict(earlier.members)
    for key in ("links", "link_evidence"):
        items = msgspec.json.decode(members[key], type=list[msgspec.Raw])
        members[key] = msgspec.Raw(b"[\n%b\n]" % b",\n".join(items[link] for link in stays))
    return ExistingSplit(members, split_from_members(members, file))
