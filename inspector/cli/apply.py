"""`inspector apply`"""

from pathlib import Path

import click

from inspector.cli.terminal import FORCE, PATH, progress_bar, say


@click.command("apply")
@click.argument("export", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The new folder to write.")
@click.option("--source", type=PATH, help="Where the data set is now. Default: where it was imported from.")
@click.option("--link", is_flag=True, help="Make hard links in place of copies.")
@FORCE
def command(export: Path, output: Path, source: Path | None, link: bool, force: bool) -> None:
    """Write the corrected data set, in the layout of its source.

    EXPORT is verified first. The source is only read, and is refused if it has changed since the review.

    Picture tasks need no source: the instances that were not rejected are written as a folder, JSON Lines or
    Parquet, whichever was opened.
    """
    # These are slow to load, and --help needs none of it.
    from inspector.picture_tasks.applying import apply_to_tasks, is_export_of_tasks
    from inspector.split.applying import run_apply

    with progress_bar() as progress:
        run = apply_to_tasks if is_export_of_tasks(export) else run_apply
        applied = run(export, source, output, progress, link=link, force=force)
    say(str(applied))
