"""`inspector verify`."""

from pathlib import Path
from typing import Any

import click

from inspector.base.errors import VerificationError
from inspector.base.words import counted, listed, shown
from inspector.cli.terminal import PATH, progress_bar, say


@click.command("verify")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--head", metavar="HASH", help="Fail unless the trail ends in this hash.")
@click.option(
    "--require-valid", "valid", is_flag=True, help="Fail on a finding, and on an inconclusive verdict."
)
@click.option(
    "--require-approval", "approval", is_flag=True, help="Fail unless someone who made no edit has approved."
)
@click.option(
    "--signers",
    type=PATH,
    metavar="FILE",
    help="Fail unless each event and decision is signed with a key that this file lists for its author.",
)
@click.option(
    "--data", type=PATH, metavar="DATASET", help="Fail unless this is the data set that was reviewed."
)
def command(folder: Path, **wanted: Any) -> None:
    """Check an export folder against its own trail."""
    from inspector.review.verify import Requirements, check_requirements, read_export

    try:
        with progress_bar() as progress:
            review = read_export(folder, progress)
        trail = review.trail
        events = counted(len(trail.events), "event")
        lines = [
            f"The files agree with the trail: {events} by {listed(trail.reviewers)}.",
            *review.verdict.lines(),
            *review.remarks,
            review.kind.limits,
            shown(trail.approval_text(), 200),
        ]
        proofs = ["Names are not proven."]
        try:
            with progress_bar() as progress:
                proofs = check_requirements(review, Requirements(**wanted), progress)
        finally:
            say("\n".join([*lines, *proofs, f"Head: {trail.events[-1].hash}"]))
    except VerificationError as error:
        say(f"Verification failed.\n{error}", err=True)
        raise click.exceptions.Exit(1) from error
