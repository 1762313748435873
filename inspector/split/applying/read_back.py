"""Read a data set that was just written as its source was read, and compare it with the plan."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base.errors import Fault, InputError
from inspector.base.progress import Progress
from inspector.base.words import counted, quoted
from inspector.data.layouts import read_listing
from inspector.data.layouts.listing import Listing
from inspector.data.layouts.output import DatasetOutput
from inspector.data.names import UNSPLIT
from inspector.data.tables.columns import as_parsed_number, respelled
from inspector.split.applying.decisions import RowDecisions

_MAX_NAMED = 10


def differences(
    decisions: RowDecisions, output: DatasetOutput, source: Path, progress: Progress
) -> list[Fault]:
    """The planned cases that the output lacks or has in another form, and what it has besides."""
    cases = decisions.cases
    faults = _differences(decisions, output, source, cases.columns.header, progress)
    if faults and cases.columns.header is None and cases.listing.has_row_order:
        # A table's new first row can look like a header, or its header like a row.
        return faults if _differences(decisions, output, source, cases.table.has_header, progress) else []
    return faults


def _differences(
    decisions: RowDecisions, output: DatasetOutput, source: Path, header: bool | None, progress: Progress
) -> list[Fault]:
    cases = decisions.cases
    try:
        written = _read(decisions, output, source, header, progress)
    except InputError as error:
        name = Path(error.file)
        shown = (
            name.relative_to(output.folder).as_posix() if name.is_relative_to(output.folder) else name.name
        )
        return [Fault(quoted(shown, 200), f"It could not be read again. {replace(error.faults[0], hint='')}")]
    column = decisions.new_column or cases.columns.partition
    if column is None or column == cases.listing.partition:
        column = written.partition
    is_split = column is not None and column in written.table.cells.columns
    partitions = written.table.column(str(column)) if is_split else pl.lit(UNSPLIT)

    names = [name for name in _compared_columns(decisions) if name not in output.renumbered]
    planned = _cells(cases.listing, names, lambda path: path)
    if (label := cases.columns.label) in names:
        at = str(names.index(label))
        planned = planned.with_columns(pl.coalesce(decisions.rows["label"], pl.col(at)).alias(at))
    planned = planned.with_columns(
        partition=decisions.rows["after"].clone().scatter(sorted(output.merged), None), case=cases.ids
    )
    start = output.name_of(cases.listing.base)
    found = _cells(written, names, lambda path: output.source_of(path, start))
    found = found.with_columns(partition=partitions, case=written.table.places)
    return list(_unmatched(decisions, planned, found))


def _read(
    decisions: RowDecisions, output: DatasetOutput, source: Path, header: bool | None, progress: Progress
) -> Listing:
    cases = decisions.cases
    options = replace(cases.columns.reading, layout=cases.listing.layout, id=cases.columns.id, header=header)
    if cases.listing.id:
        options = replace(options, id=None)
    if decisions.is_new_split and (cases.columns.files or not cases.has_partitions):
        options = replace(options, layout=None, files=())
    is_same_file = not source.is_dir() and (output.folder / source.name).is_file()
    path = output.folder / source.name if is_same_file else output.folder
    return read_listing(path, options, (), progress)


def _compared_columns(decisions: RowDecisions) -> list[str]:
    cases = decisions.cases
    others = {cases.columns.partition, cases.listing.partition, *cases.table.binary}
    if "annotation_digest" in cases.table.cells.columns:  # It covers the classes, whatever they are called.
        others.add("classes")
    return [name for name in cases.table.cells.columns if name not in others]


def _cells(listing: Listing, names: Sequence[str], source_of: Callable[[str], str]) -> pl.DataFrame:
    """The named columns by their position, with each file under the path that it has in the source."""
    table = listing.table
    spellings = respelled(
        names, table.cells.columns
    )  # the new files may all spell a name as one old file did
    names = [spellings.get(name, name) for name in names]
    blank = pl.repeat(None, len(table.cells), dtype=pl.String, eager=True)
    if not table.has_header:  # How a line divides can depend on the other lines.
        names = [*names, *(name for name in table.cells.columns if name not in (*names, listing.partition))]
    cells = {}
    for at, name in enumerate(names):
        column = table.column(name) if name in table.cells.columns else blank
        if listing.companions is not None and name in (
            listing.id,
            listing.path or "path",
            *listing.more_paths,
        ):
            column = pl.Series([path and source_of(path) for path in column], dtype=pl.String)
        cells[str(at)] = column
    if listing.companions is not None:
        followers = (listing.companions.get(row, ()) for row in range(len(blank)))
        cells["companions"] = pl.Series(
            ["\n".join(sorted(map(source_of, each))) for each in followers], dtype=pl.String
        )
    return pl.DataFrame(cells or {"0": blank})


def _unmatched(decisions: RowDecisions, planned: pl.DataFrame, found: pl.DataFrame) -> Iterator[Fault]:
    stays = ~decisions.is_moved
    partitions = [*planned["partition"].drop_nulls().unique(), *decisions.rows["before"].unique()]
    for partition in dict.fromkeys([*sorted(partitions), *found["partition"].unique().sort()]):
        is_here = pl.col("partition") == partition
        ours, theirs = planned.filter(is_here), found.filter(is_here)
        # A row that moves into a table without one of its columns loses that cell, and the summary says so.
        residents = planned.filter(is_here, stays)
        lost = [
            name
            for name in set(planned.columns) & set(found.columns)
            if name.isdigit() and not (residents[name].count() or theirs[name].count())
        ]
        ours, theirs = (_keyed(each.drop(lost), partitions, decisions) for each in (ours, theirs))
        lacking = ours.join(theirs, on=["key", "repeat"], how="anti", maintain_order="left")["case"]
        for case in lacking[:_MAX_NAMED]:
            yield Fault(quoted(case, 200), f"The case would not be whole in {quoted(partition)}.")
        if (extra := len(theirs) - len(ours)) > 0:
            case = theirs.join(ours, on=["key", "repeat"], how="anti", maintain_order="left")["case"][0]
            cause = f"{quoted(partition)} would have {counted(extra, 'case')} more than planned."
            yield Fault(quoted(case, 200), cause)


def _keyed(rows: pl.DataFrame, partitions: Sequence[str], decisions: RowDecisions) -> pl.DataFrame:
    """Equal rows get equal keys, and are told apart by `repeat`."""
    cells = pl.exclude("partition", "case")
    # A cell such as that of a column `split` follows its row, and another format may write 6 as 6.0.
    texts = cells.fill_null("").str.strip_chars().replace(dict.fromkeys(partitions, ""))
    # The rows of a table without ids are named by their number, which changes when another row leaves.
    texts = texts.str.replace(rf"^({'|'.join(map(pl.escape_regex, partitions))})/\d+$", "#")
    values = rows.select("case", texts).with_columns(
        as_parsed_number(pl.col(name)).str.to_lowercase().alias(name)
        for name in rows.columns
        if name.isdigit()
    )
    key = pl.concat_str(pl.lit(""), pl.exclude("case"), separator="\x1f")
    if not decisions.cases.table.has_header:
        key = key.str.replace_all(r"[\s\x1f|]|\.0\b", "")
    keyed = values.select("case", key=key.hash())
    return keyed.with_columns(repeat=pl.int_range(pl.len()).over("key"))
