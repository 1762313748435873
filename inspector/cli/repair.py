"""`inspector repair`."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from inspector.base.output import check_free_folder
from inspector.cli.terminal import FORCE, PATH, SIGN, print_export, progress_bar, say, score_options
from inspector.split.repair.options import DEFAULT_TIME_LIMIT
from inspector.split.repair.planner import STRATEGIES


@click.command("repair")
@click.argument("path", type=PATH)
@click.option(
    "-o", "--output", "folder", type=PATH, metavar="DIR", help="A new or empty folder for the export."
)
@FORCE
@SIGN
@click.option("--reviewer", metavar="NAME", default="", help="Who answers for this, in the trail.")
@click.option("--reason", metavar="TEXT", default="", help="Why, in the trail.")
@click.option(
    "--strategy",
    metavar="S",
    default="",
    help=f"For a split, one of {', '.join(STRATEGIES)}. For picture tasks, reject-warnings or reject-errors. "
    "The first is the default; for folds, fewest-moves is.",
)
@click.option(
    "--tolerance", type=int, default=0, metavar="N", help="keep-sizes: cases that a size may differ by."
)
@click.option("--balance", is_flag=True, help="keep-sizes: keep each label's count in each partition too.")
@click.option(
    "--dedupe", is_flag=True, help="Also exclude duplicates within each partition that is not frozen."
)
@click.option("--into", metavar="PARTITION", help="into: where mixed components go.")
@click.option("--protect", multiple=True, metavar="PARTITION", help="None of its cases is moved or excluded.")
@click.option("--freeze", multiple=True, metavar="PARTITION", help="Nothing leaves it, and nothing enters.")
@click.option("--lock", type=PATH, metavar="FILE", help="Ids, one a line, of cases that stay as they are.")
@click.option("--time-limit", type=float, default=DEFAULT_TIME_LIMIT, metavar="SECONDS", show_default=True)
@click.option(
    "--carry",
    type=PATH,
    multiple=True,
    metavar="EXPORT_DIR",
    help="First apply an earlier review's decisions. Repeatable.",
)
@click.option(
    "--predictions", type=PATH, metavar="FILE", help="Add the score with and without leaks to the export."
)
@score_options
@click.option("--dry-run", is_flag=True, help="Print the plan, and write nothing.")
def command(
    path: Path,
    folder: Path | None,
    reviewer: str,
    reason: str,
    carry: tuple[Path, ...],
    force: bool,
    key: str,
    dry_run: bool,
    **flags: Any,
) -> None:
    """Apply a strategy, and write an export folder.

    On a file it starts a new review; on an export folder it continues that one. Exits with 1 when no
    plan meets the constraints.
    """
    from inspector.review.export import ExportRequest
    from inspector.review.repairing import propose
    from inspector.split.scoring.predictions import ScoreOptions

    scoring = ScoreOptions(**{each.name: flags.pop(each.name) for each in fields(ScoreOptions)})
    if flags["predictions"] is not None:
        flags["score_options"] = scoring
    elif scoring != ScoreOptions():
        raise click.UsageError("--id, --prediction, --metric, --partition and --encoding need --predictions.")
    if dry_run:
        folder = None
    elif folder is None or not reviewer.strip():
        raise click.UsageError("Give -o DIR and --reviewer NAME, or --dry-run to see the plan.")
    else:
        check_free_folder(folder, [path, *carry], force=force)  # before the search, which can take a minute
    with progress_bar() as progress:
        proposal = propose(path, flags, carry, progress)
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
