"""`inspector scan`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from inspector.base.verdict import Status
from inspector.cli.options import with_options
from inspector.cli.terminal import FORCE, PATH, gate_options, print_json, progress_bar, say, say_next_steps
from inspector.split.building.request import SCAN_OPTIONS, scan_request


@click.command("scan")
@click.argument("cases", metavar="[DATASET]", type=PATH, required=False)
@click.option(
    "-o", "--output", type=PATH, metavar="SPLIT.json", help="Save the split, to review or repair it."
)
@FORCE
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@gate_options
@with_options(SCAN_OPTIONS)
def command(cases: Path | None, output: Path | None, as_json: bool, **options: Any) -> None:
    """Find duplicates in a data set, and give the verdict.

    DATASET is anything that `import` reads, with the same options, or a split. Exits as `check` does: with
    0 when no leak is found, 1 for leaks, 2 when the input cannot be used, and 3 when it is inconclusive.
    """
    # Not at the top, since `inspector --help` imports every command.
    from inspector.review.gate import GateReports
    from inspector.split.building.scan import scan_each_fold

    request = scan_request(cases, options)
    reports = GateReports(options["summary"], options["junit"])
    reports.check_places([*request.paths, *([output] if output else [])])
    with progress_bar() as progress:
        outcome = scan_each_fold(request, output, progress, force=options["force"])
    name = cases.absolute().name if cases else "files"
    reports.write(name, outcome.status, [outcome.headline, *outcome.lines[:-1]])
    if output is not None:
        say(f"Wrote {output}.", err=True)
    if as_json:
        print_json(msgspec.json.encode(outcome.report))
    else:
        say("\n".join(outcome.lines))
    if outcome.status is Status.FINDINGS and not as_json:
        if output is None:
            say("To review or repair the leaks, save the split with -o SPLIT.json.", err=True)
        else:
            say_next_steps(output)
    raise click.exceptions.Exit(int(outcome.status))
