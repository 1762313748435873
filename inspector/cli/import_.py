"""`inspector import`"""

from pathlib import Path
from typing import Any

import click

from inspector.cli.options import with_options
from inspector.cli.terminal import PATH, progress_bar, say
from inspector.split.building.request import IMPORT_OPTIONS, import_request


@click.command("import")
@click.argument("cases", metavar="[DATASET]", type=PATH, required=False)
@click.option(
    "-o", "--output", type=PATH, required=True, metavar="SPLIT.json", help="The split file to write."
)
@click.option(
    "--force", is_flag=True, help="Replace the split file if it exists. An input is never replaced."
)
@with_options(IMPORT_OPTIONS)
def command(cases: Path | None, output: Path, force: bool, **options: Any) -> None:
    """Build a split from your own files.

    DATASET is a folder as it lies on disk (class folders, YOLO, COCO, VOC, Kaldi, lists, tables, a Hugging
    Face repository), one table, a JSON file of partitions or folds, or a split to add links to.

    The link options apply to every --links file. For a file that needs others, import again onto the split.
    """
    from inspector.split.building.pipeline import run_import  # slow to load, and --help needs none of it

    with progress_bar() as progress:
        summary = run_import(import_request(cases, options), output, progress, force=force)
    say(str(summary))
    for text in summary.warnings:
        say(f"Warning: {text}", err=True)
