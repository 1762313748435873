"""`inspector approve`."""

from pathlib import Path

import click

from inspector.cli.terminal import PATH, export_options, print_export, progress_bar, say


@click.command("approve")
@click.argument("source", metavar="EXPORT", type=PATH)
@export_options
def command(source: Path, folder: Path, reviewer: str, reason: str, key: str, force: bool) -> None:
    """Approve another reviewer's export, into a new one."""
    from inspector.review.export import ExportRequest, export
    from inspector.review.verify import read_export

    with progress_bar() as progress:
        review = read_export(source, progress)
        review.check_may_approve(reviewer)
        written = export(
            review.approved(reviewer, reason), ExportRequest(folder, reviewer, key, force), progress
        )
    say("\n".join(review.verdict.lines()))
    print_export(folder, written.head, written.notes)
