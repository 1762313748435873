"""`inspector apply`"""

from pathlib import Path
from typing import Any

import click

from inspector.base.options import all_options, filled
from inspector.cli.options import with_options
from inspector.cli.terminal import FORCE, PATH, progress_bar, say
from inspector.review.options import ApplyOptions


@click.command("apply")
@click.argument("export", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The new folder to write.")
@with_options(all_options(ApplyOptions))
@FORCE
def command(export: Path, output: Path, force: bool, **options: Any) -> None:
    """Write the corrected data set, in the layout of its source.

    EXPORT is verified first. The source is only read, and is refused if it has changed since the review.

    Picture tasks need no source: the instances that were not rejected are written as a folder, JSON Lines or
    Parquet, whichever was opened.
    """
    from inspector.review.applying import apply_export  # slow to load, and --help needs none of it

    with progress_bar() as progress:
        applied = apply_export(export, output, filled(ApplyOptions, options), progress, force=force)
    say(str(applied))
