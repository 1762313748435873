"""The steps of an import in order. The command runs each once; the dialog repeats only what has changed."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from inspector.base.output import check_free_file, staged_file
from inspector.base.progress import Progress, silent
from inspector.split.importing.cases.cases import Cases, cases_in
from inspector.split.importing.cases.partitions import refuse_two_spellings
from inspector.split.importing.cases.sources import read_listing
from inspector.split.importing.covered import searched_parts
from inspector.split.importing.draft import Draft, LinkSource
from inspector.split.importing.first_row import with_first_row_settled
from inspector.split.importing.group_column import column_groups
from inspector.split.importing.kept import keep_links
from inspector.split.importing.links.formats import open_links, read_links
from inspector.split.importing.links.found import Found
from inspector.split.importing.matching import Endpoints, match_endpoints
from inspector.split.importing.options import CaseOptions, LinkOptions
from inspector.split.importing.source import Provenance
from inspector.split.importing.summary import ImportSummary, summarise_import
from inspector.split.importing.twins import twin_links
from inspector.split.importing.unknown import explain_unknown
from inspector.split.importing.write import write_split

Input = Path | pl.DataFrame


def run_import(
    cases: Input,
    options: CaseOptions,
    links: Sequence[tuple[Input, LinkOptions]],
    output: Path,
    progress: Progress = silent,
    *,
    searched: Sequence[str] = (),
    force: bool = False,
) -> ImportSummary:
    link_paths = [source for source, _ in links if isinstance(source, Path)]
    given = [cases, *link_paths] if isinstance(cases, Path) else link_paths
    check_free_file(output, given, force=force)
    progress("Reading cases", 0.0)
    listing = read_listing(cases, options, link_paths)
    progress("Reading links", 0.3)
    opened = [open_links(source, link_options.reading) for source, link_options in links]
    findings = [read_links(link) for link, _ in opened]
    chosen = cases_in(listing, options, per_source=any(found.names_sources for found in findings))
    refuse_two_spellings(listing.table.file, chosen.partitions)
    searched_partitions = searched_parts(chosen, searched)
    files = []
    for (link, origin), as_read, (_, link_options) in zip(opened, findings, links, strict=True):
        found = with_first_row_settled(link, as_read, chosen, link_options.matching)
        endpoints = match_endpoints(link.file, found, chosen, link_options.matching)
        files.append(link_source(link.file, origin, link_options, found, endpoints, chosen))
        if error := files[-1].error:
            raise error
    progress("Writing", 0.7)
    groups = [column_groups(chosen, name) for name in chosen.columns.groups]
    draft = Draft(chosen, twin_links(chosen), groups, files, searched_partitions)
    summary = summarise_import(draft, output)
    with staged_file(output, [*given, *draft.inputs], force=force) as staging:
        write_split(draft, summary, staging)
    return summary


def link_source(
    file: str, origin: Provenance, options: LinkOptions, found: Found, endpoints: Endpoints, cases: Cases
) -> LinkSource:
    kept = keep_links(file, found, endpoints, cases, options.keeping)
    unknown = (
        None
        if kept.unknown is None
        else explain_unknown(kept.unknown, found, cases, found.matching(options.matching))
    )
    return LinkSource(file, origin, options, found, kept, unknown, endpoints.notes)
