"""`inspector apply`"""

from pathlib import Path

import click

from inspector.cli.terminal import FORCE, PATH, progress_bar


@click.command("apply")
@click.argument("export", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The new folder to write.")
@click.option("--source", type=PATH, help="Where the data set is now. Default: where it was imported from.")
@click.option("--link", is_flag=True, help="Make hard links in place of copies.")
@FORCE
def command(export: Path, output: Path, source: Path | None, link: bool, force: bool) -> None:
    """Write the corrected data set, in the layout of its source.

    EXPORT is verified first. The source is only read, and is refused if it has changed since the review.
    """
    from inspector.split.applying import run_apply  # slow to load, and --help needs none of it

    with progress_bar() as progress:
        applied = run_apply(export, source, output, progress, link=link, force=force)
    click.echo(str(applied))
