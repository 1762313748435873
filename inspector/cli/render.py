"""`inspector render`."""

from pathlib import Path

import click

from inspector.base.errors import refusal
from inspector.base.output import check_free_file, staged_file
from inspector.cli.terminal import FORCE, PATH, explained_qt_imports, progress_bar, say

_SIZE = 1200, 800


@click.command("render")
@click.argument("path", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="OUT.png|svg", help="The file to write.")
@FORCE
@click.option("--case", metavar="ID", help="Draw this case's component, or the rows around this evaluation.")
@click.option("--index", type=click.IntRange(min=0), metavar="N", help="Draw this picture task.")
def command(path: Path, output: Path, force: bool, case: str | None, index: int | None) -> None:
    """Write the window's drawing as a file. It needs no display."""
    from inspector.drawing.svg import scene_svg
    from inspector.review.opening import read_scene

    suffix = output.suffix.lower()
    if suffix not in (".png", ".svg"):
        raise refusal(output, "The name ends in neither .png nor .svg.", "Choose one of the two formats.")
    check_free_file(output, [path], force=force)  # before the reading, which can take long
    with progress_bar() as progress:
        scene, inputs = read_scene(path, case, index, progress)
    with staged_file(output, inputs, force=force) as staging:
        if suffix == ".svg":
            staging.write_bytes(scene_svg(scene, *_SIZE).encode())
        else:
            with explained_qt_imports():
                from inspector.gui.app import png_bytes
            staging.write_bytes(png_bytes(scene, *_SIZE))
    say(f"Wrote {output}.", err=True)
