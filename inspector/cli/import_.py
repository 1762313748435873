"""`inspector import`"""

from pathlib import Path

import click

from inspector.cli.terminal import PATH, progress_bar
from inspector.split.importing.options import (
    LINK_FORMATS,
    MATCHES,
    SCORE_MEANINGS,
    CaseOptions,
    Keeping,
    LinkFormat,
    LinkOptions,
    Match,
    Matching,
    Reading,
    ScoreMeaning,
)


class _Text(click.ParamType[str]):
    """An argument can hold bytes that are no text, which a split cannot store."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value.encode(errors="replace").decode() != value:
            self.fail("It is not valid text.", param, ctx)
        return value


_TEXT = _Text()


def _renames(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    if any("=" not in value for value in values):
        raise click.BadParameter("Write OLD=NEW, such as train=development.")
    return tuple((old, new) for old, _, new in (value.rpartition("=") for value in values))


@click.command("import")
@click.argument("cases", type=PATH)
@click.option(
    "-o", "--output", type=PATH, required=True, metavar="SPLIT.json", help="The split file to write."
)
@click.option(
    "--force", is_flag=True, help="Replace the split file if it exists. An input is never replaced."
)
@click.option(
    "--id", "id_column", type=_TEXT, metavar="COL", help="Column of ids. Default: the one with a usual name."
)
@click.option(
    "--partition", type=_TEXT, metavar="COL", help="Column of partitions. Default: the one with a usual name."
)
@click.option("--label", type=_TEXT, metavar="COL", help="Column of labels.")
@click.option("--path", type=_TEXT, metavar="COL", help="Column of paths to pictures or texts.")
@click.option(
    "--group",
    "groups",
    type=_TEXT,
    multiple=True,
    metavar="COL",
    help="Join cases that share a value. Repeatable.",
)
@click.option(
    "--missing",
    type=_TEXT,
    multiple=True,
    metavar="VALUE",
    help="A group value that means none, in place of unknown, n/a, -1 and the like. Repeatable.",
)
@click.option(
    "--map",
    "renames",
    type=_TEXT,
    multiple=True,
    metavar="OLD=NEW",
    callback=_renames,
    help="Rename a partition. Repeatable.",
)
@click.option("--links", type=PATH, multiple=True, metavar="FILE", help="A file of links. Repeatable.")
@click.option("--links-format", type=click.Choice(LINK_FORMATS), help="Default: told from the file.")
@click.option(
    "--from", "from_column", type=_TEXT, metavar="COL", help="Column of first endpoints, or of clusters."
)
@click.option(
    "--to", "to_column", type=_TEXT, metavar="COL", help="Column of second endpoints, or of members."
)
@click.option("--score", type=_TEXT, metavar="COL", help="Column of scores.")
@click.option("--min-score", type=float, metavar="X", help="Keep links that score X or more.")
@click.option("--max-score", type=float, metavar="X", help="Keep links that score X or less.")
@click.option(
    "--score-means",
    type=click.Choice(SCORE_MEANINGS),
    help="Whether a high or a low score means alike. Default: told from the column.",
)
@click.option("--from-prefix", type=_TEXT, default="", help="Put before each first endpoint.")
@click.option("--to-prefix", type=_TEXT, default="", help="Put before each second endpoint.")
@click.option(
    "--match",
    type=click.Choice(MATCHES),
    default="exact",
    help="An endpoint is an id (default), a path with the id as its name or stem, or a row from 0.",
)
@click.option(
    "--drop-unknown", is_flag=True, help="Leave out links with an unknown endpoint, and record them."
)
@click.option("--allow-no-links", is_flag=True, help="Accept a link file that gives no link.")
@click.option(
    "--searched",
    type=_TEXT,
    multiple=True,
    metavar="PARTITION",
    help="State that your finder compared this partition with the rest. Repeatable, or all.",
)
@click.option(
    "--header/--no-header",
    default=None,
    help="Whether first rows hold column names. Default: told from each file.",
)
@click.option(
    "--encoding",
    type=_TEXT,
    metavar="NAME",
    help="Encoding of text files that are not Unicode, such as cp1252.",
)
def command(
    cases: Path,
    output: Path,
    id_column: str | None,
    partition: str | None,
    label: str | None,
    path: str | None,
    groups: tuple[str, ...],
    renames: tuple[tuple[str, str], ...],
    links: tuple[Path, ...],
    links_format: LinkFormat | None,
    from_column: str | None,
    to_column: str | None,
    score: str | None,
    min_score: float | None,
    max_score: float | None,
    from_prefix: str,
    to_prefix: str,
    match: Match,
    drop_unknown: bool,
    allow_no_links: bool,
    encoding: str | None,
    missing: tuple[str, ...],
    header: bool | None,
    score_means: ScoreMeaning | None,
    searched: tuple[str, ...],
    force: bool,
) -> None:
    """Build a split from your own files.

    CASES is a table (CSV, TSV, XLSX, Parquet, JSON Lines), a JSON object of partition to ids, a folder
    with a subfolder or a table for each partition, or a split to add links to.

    The link options apply to every --links file. For a file that needs others, import again onto the split.
    """
    from inspector.split.importing.steps import run_import  # slow to load, and --help needs none of it

    options = CaseOptions(id_column, partition, label, path, groups, renames, encoding, missing, header)
    link_options = LinkOptions(
        Reading(links_format, from_column, to_column, score, encoding, header),
        Matching(match, from_prefix, to_prefix),
        Keeping(min_score, max_score, drop_unknown, allow_no_links, score_means),
    )
    link_options.check(has_files=bool(links))
    files = [(file, link_options) for file in links]
    with progress_bar() as progress:
        summary = run_import(cases, options, files, output, progress, searched=searched, force=force)
    click.echo(str(summary))
    for text in summary.warnings:
        click.echo(f"Warning: {text}", err=True)
