"""`inspector check`."""

from pathlib import Path

import click

from inspector.base.errors import InputError
from inspector.base.verdict import Status
from inspector.cli.terminal import PATH, gate_options, print_json, progress_bar, say, say_next_steps
from inspector.kinds import KINDS, SPLIT, part_of
from inspector.review.gate import GateReports


@click.command("check")
@click.argument("path", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("--kind", type=click.Choice(list(KINDS)), help="Default: it is detected from the content.")
@gate_options
def command(path: Path, as_json: bool, kind: str | None, summary: Path | None, junit: Path | None) -> None:
    """Check a split, chains or picture tasks, and report the findings.

    Exits with 0 when there is no finding, 1 when there is one, 2 when the input cannot be used, and 3 when
    a split shows no leak but its evidence has a hole, or some picture tasks could not be checked.
    """
    # These are slow to load, and --help needs none of it.
    from inspector.review.source import read_source

    reports = GateReports(summary, junit)
    reports.check_places([path])
    try:
        with progress_bar() as progress:
            progress("Reading the file", 0.0)
            source = read_source(path, kind)
            kind = source.kind
            result = part_of(f"{KINDS[kind].package}.check", "check")(source, progress)
            lines = result.lines() if reports or not as_json else []
    except InputError:
        if as_json and kind and KINDS[kind].error_result:
            print_json(KINDS[kind].error_result)
        raise
    # A CI service shows a report's first line.
    reports.write(path.name, result.status, [*lines[-1:], *lines[:-1]] if result.ends_in_verdict else lines)
    if as_json:
        print_json(result.json())
    else:
        say("\n".join(lines))
        if kind == SPLIT.name and result.status is Status.FINDINGS:
            say_next_steps(path)
    raise click.exceptions.Exit(int(result.status))
