"""`inspector models`."""

from pathlib import Path

import click

from inspector.cli.terminal import PATH, progress_bar


@click.command("models")
@click.option("-o", "--output", "folder", type=PATH, required=True, metavar="DIR", help="The folder to fill.")
def command(folder: Path) -> None:
    """Download the finders' models, for a machine with no network."""
    from inspector.base.models import FOLDER_VARIABLE, copy_models

    with progress_bar() as progress:
        copy_models(folder, progress)
    click.echo(f"The models are in {folder}. To use them, set {FOLDER_VARIABLE} to that folder.")
