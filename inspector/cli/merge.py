"""`inspector merge`."""

from pathlib import Path
from typing import Any

import click

from inspector.base.spelling import option
from inspector.base.words import counted
from inspector.cli.terminal import PATH, export_options, print_export, progress_bar, say


@click.command("merge")
@click.argument("exports", metavar="EXPORT EXPORT...", type=PATH, nargs=-1, required=True)
@export_options
@click.option("--prefer", type=PATH, metavar="EXPORT", help="Settle each conflict in favour of this export.")
def command(exports: tuple[Path, ...], prefer: Path | None, reason: str, **request: Any) -> None:
    """Join reviews of one original. Exits with 1, and writes nothing, when their decisions conflict."""
    from inspector.review.export import ExportRequest
    from inspector.review.merging import merge_exports

    with progress_bar() as progress:
        review, written, settled = merge_exports(exports, prefer, ExportRequest(**request), reason, progress)
    lines = [f"Merged {counted(len(exports), 'export')}. {review.trail.events[-1].summary}."]
    lines += (
        [f"{option('prefer')} settled {counted(settled, 'conflict')}; the trail lists them."]
        if settled
        else []
    )
    say("\n".join([*lines, *review.verdict.lines(), review.kind.limits]))
    print_export(request["folder"], written.head, written.notes)
