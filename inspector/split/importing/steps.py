"""The steps of an import in order. The command runs each once; the dialog repeats only what has changed."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from inspector.base.output import staged_file
from inspector.base.progress import Progress, silent
from inspector.split.importing.cases.cases import Cases, cases_in
from inspector.split.importing.cases.sources import read_listing
from inspector.split.importing.draft import Draft, LinkSource
from inspector.split.importing.kept import column_groups, keep_links
from inspector.split.importing.links.formats import open_links, read_links
from inspector.split.importing.links.found import Found
from inspector.split.importing.matching import Endpoints, match_endpoints
from inspector.split.importing.options import CaseOptions, LinkOptions
from inspector.split.importing.source import Origin
from inspector.split.importing.summary import ImportSummary, summarise_import
from inspector.split.importing.unknown import explain_unknown
from inspector.split.importing.write import write_split

Input = Path | pl.DataFrame


def run_import(
    cases: Input,
    options: CaseOptions,
    links: Sequence[tuple[Input, LinkOptions]],
    output: Path,
    progress: Progress = silent,
) -> ImportSummary:
    progress("Reading cases", 0.0)
    link_paths = [source for source, _ in links if isinstance(source, Path)]
    chosen = cases_in(read_listing(cases, options, link_paths), options)
    files = []
    for index, (source, link_options) in enumerate(links):
        progress("Reading links", 0.3 + 0.4 * index / len(links))
        link, origin = open_links(source, link_options.reading)
        found = read_links(link)
        endpoints = match_endpoints(link.file, found, chosen, link_options.matching)
        files.append(link_source(link.file, origin, link_options, found, endpoints, chosen))
        if error := files[-1].error:
            raise error
    progress("Writing", 0.7)
    draft = Draft(chosen, [column_groups(chosen, name) for name in chosen.columns.groups], files)
    summary = summarise_import(draft, output)
    with staged_file(output, draft.inputs, force=True) as staging:
        write_split(draft, summary, staging)
    return summary


def link_source(
    file: str, origin: Origin, options: LinkOptions, found: Found, endpoints: Endpoints, cases: Cases
) -> LinkSource:
    kept = keep_links(file, found, endpoints, cases, options.keeping)
    unknown = None if kept.unknown is None else explain_unknown(kept.unknown, found, cases, options.matching)
    return LinkSource(file, origin, options, found, kept, unknown, endpoints.notes)
