"""`inspector verify`."""

from pathlib import Path

import click

from inspector.base.errors import VerificationError
from inspector.base.words import counted, listed, shown
from inspector.cli.terminal import PATH, progress_bar


@click.command("verify")
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--head", metavar="HASH", help="Fail unless the trail ends in this hash.")
@click.option("--require-valid", is_flag=True, help="Fail on a finding, and on an inconclusive verdict.")
@click.option("--require-approval", is_flag=True, help="Fail unless someone who made no edit has approved.")
def command(folder: Path, head: str | None, require_valid: bool, require_approval: bool) -> None:
    """Check an export folder against its own trail."""
    from inspector.review.verify import check_requirements, read_export

    try:
        with progress_bar() as progress:
            review = read_export(folder, progress)
        trail = review.trail
        events = counted(len(trail.events), "event")
        lines = [
            f"The files agree with the trail: {events} by {listed(trail.reviewers)}.",
            *review.verdict.lines(),
            review.kind.limits,
            shown(trail.approval_text(), 200),
            f"Head: {trail.events[-1].hash}",
        ]
        click.echo("\n".join(lines))
        check_requirements(review, head=head, valid=require_valid, approval=require_approval)
    except VerificationError as error:
        click.echo(f"Verification failed.\n{error}", err=True)
        raise click.exceptions.Exit(1) from error
