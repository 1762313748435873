"""`inspector scan`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from inspector.base.verdict import Status
from inspector.cli.import_ import Text, import_options
from inspector.cli.terminal import FORCE, PATH, gate_options, print_json, progress_bar
from inspector.review.gate import GateReports
from inspector.split.import_options import import_request


class _Threshold(Text):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        finder, _, number = super().convert(value, param, ctx).partition("=")
        try:
            return finder.strip(), float(number)
        except ValueError:
            self.fail("Write FINDER=X with a decimal point, such as text=0.9.", param, ctx)


@click.command("scan")
@click.argument("cases", metavar="[DATASET]", type=PATH, required=False)
@click.option(
    "-o", "--output", type=PATH, metavar="SPLIT.json", help="Save the split, to review or repair it."
)
@FORCE
@click.option(
    "--by",
    type=Text(),
    metavar="FINDER",
    multiple=True,
    help="exact, pictures, text or vectors. Repeatable. Default: all that apply.",
)
@click.option(
    "--threshold", type=_Threshold(), metavar="FINDER=X", multiple=True, help="Link at this score or more."
)
@click.option(
    "--text",
    type=Text(),
    metavar="COL",
    multiple=True,
    help="Column of text. Repeatable. Default: those that hold prose.",
)
@click.option(
    "--vectors", type=PATH, metavar="FILE", help="A .npy with a row a case, or a table of ids and vectors."
)
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Processes. Default: one a core.")
@click.option("--scheduler", type=Text(), metavar="ADDRESS", help="Read the files on this Dask cluster.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@gate_options
@import_options
def command(cases: Path | None, output: Path | None, as_json: bool, **options: Any) -> None:
    """Find duplicates in a data set, and give the verdict.

    DATASET is anything that `import` reads, with the same options, or a split. Exits as `check` does: with
    0 when no leak is found, 1 for leaks, 2 when the input cannot be used, and 3 when it is inconclusive.
    """
    # Not at the top, since `inspector --help` imports every command.
    from inspector.evidence.finders.registry import FindOptions
    from inspector.split.building.scan import ScanRequest, scan_each_fold

    finding = FindOptions(
        options["by"], dict(options["threshold"]), options["text"], options["workers"], options["scheduler"]
    )
    request = ScanRequest(import_request(cases, options), finding, options["vectors"])
    reports = GateReports(options["summary"], options["junit"])
    reports.check_places([*request.paths, *([output] if output else [])])
    with progress_bar() as progress:
        outcome = scan_each_fold(request, output, progress, force=options["force"])
    name = cases.absolute().name if cases else "files"
    reports.write(name, outcome.status, [outcome.headline, *outcome.lines])
    if as_json:
        print_json(msgspec.json.encode(outcome.report))
    else:
        click.echo("\n".join(outcome.lines))
    if output is not None:
        click.echo(f"Wrote {output}.", err=True)
    elif outcome.status is Status.FINDINGS and not as_json:
        click.echo("To review or repair the leaks, save the split with -o SPLIT.json.", err=True)
    raise click.exceptions.Exit(int(outcome.status))
