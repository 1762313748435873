"""`inspector repair`."""

from pathlib import Path
from typing import Any

import click

from inspector.base.output import check_free_folder
from inspector.cli.options import with_options
from inspector.cli.terminal import FORCE, PATH, SIGN, print_export, progress_bar, say
from inspector.review.options import REPAIR_OPTIONS, repair_request


@click.command("repair")
@click.argument("path", type=PATH)
@click.option(
    "-o", "--output", "folder", type=PATH, metavar="DIR", help="A new or empty folder for the export."
)
@FORCE
@SIGN
@click.option("--reviewer", metavar="NAME", default="", help="Who answers for this, in the trail.")
@click.option("--reason", metavar="TEXT", default="", help="Why, in the trail.")
@with_options(REPAIR_OPTIONS)
@click.option("--dry-run", is_flag=True, help="Print the plan, and write nothing.")
def command(
    path: Path,
    folder: Path | None,
    reviewer: str,
    reason: str,
    force: bool,
    key: str,
    dry_run: bool,
    **options: Any,
) -> None:
    """Apply a strategy, and write an export folder.

    On a file it starts a new review; on an export folder it continues that one. Exits with 1 when no
    plan meets the constraints.
    """
    from inspector.review.export import ExportRequest
    from inspector.review.opening import read_review
    from inspector.review.repairing import propose

    request = repair_request(options)
    if dry_run:
        folder = None
    elif folder is None or not reviewer.strip():
        raise click.UsageError("Give -o DIR and --reviewer NAME, or --dry-run to see the plan.")
    else:
        check_free_folder(
            folder, [path, *request.paths], force=force
        )  # before the search, which can take a minute
    with progress_bar() as progress:
        proposal = propose(read_review(path, progress), request, progress)
        written = None
        if folder is not None:
            written = proposal.export(ExportRequest(folder, reviewer, key, force), reason, progress)
    say("\n".join([*proposal.lines, *proposal.verdict.lines(), proposal.review.kind.limits]))
    for warning in proposal.warnings:
        say(f"Warning: {warning}", err=True)
    if written is None or folder is None:
        say("Nothing was written.", err=True)
    else:
        print_export(folder, written.head, written.notes)
