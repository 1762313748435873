"""`inspector import`"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from inspector.cli.terminal import PATH, progress_bar
from inspector.kinds import part_of
from inspector.split.import_options import (
    ID_MEANINGS,
    MATCHES,
    OPTIONS,
    SCORE_MEANINGS,
    Option,
    import_request,
)


class Text(click.ParamType[str]):
    """Refuses an argument with bytes that are not valid text, since a split cannot store them."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value.encode(errors="replace").decode() != value:
            self.fail("It is not valid text.", param, ctx)
        return value


class _Rename(Text):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        old, equals, new = super().convert(value, param, ctx).rpartition("=")
        if not equals:
            self.fail("Write OLD=NEW, such as train=development.", param, ctx)
        return old, new


class _Files(Text):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        partition, _, pattern = super().convert(value, param, ctx).partition("=")
        if not (partition and pattern):
            self.fail("Write PARTITION=GLOB, such as 'train=data/train-*.csv'.", param, ctx)
        return partition, pattern


class _RegisteredChoice(click.Choice[str]):
    """Looks into a registry only when its names are needed, since the readers are slow to load."""

    def __init__(self, module: str, name: str) -> None:
        self.case_sensitive, self._registry = True, (module, name)

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(each.name for each in part_of(*self._registry))


# By what an option takes. Everything else is text.
_TYPES: dict[str, click.ParamType[Any]] = {
    "OLD=NEW": _Rename(),
    "PARTITION=GLOB": _Files(),
    "LAYOUT": _RegisteredChoice("data.layouts", "LAYOUTS"),
    "N": click.IntRange(min=0),
    "IDS": click.Choice(ID_MEANINGS),
    "FILE": PATH,
    "X": click.FLOAT,
    "FORMAT": _RegisteredChoice("evidence.link_files", "LINK_FORMATS"),
    "MEANING": click.Choice(SCORE_MEANINGS),
    "MATCH": click.Choice(MATCHES),
}


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option of an import. It passes their values on to `import_request`."""
    for option in reversed(OPTIONS):
        flag = "--header/--no-header" if option.flag == "header" else f"--{option.flag}"
        command = click.option(flag, option.field, help=option.help, **_settings(option))(command)
    return command


def _settings(option: Option) -> dict[str, Any]:
    if not option.takes:
        return {"is_flag": True, "default": None if option.flag == "header" else False}
    kind = _TYPES.get(option.takes, Text())
    metavar = None if isinstance(kind, click.Choice) else option.takes
    default = () if option.repeats else option.default
    return {"type": kind, "metavar": metavar, "multiple": option.repeats, "default": default}


@click.command("import")
@click.argument("cases", metavar="[DATASET]", type=PATH, required=False)
@click.option(
    "-o", "--output", type=PATH, required=True, metavar="SPLIT.json", help="The split file to write."
)
@click.option(
    "--force", is_flag=True, help="Replace the split file if it exists. An input is never replaced."
)
@import_options
def command(cases: Path | None, output: Path, force: bool, **options: Any) -> None:
    """Build a split from your own files.

    DATASET is a folder as it lies on disk (class folders, YOLO, COCO, VOC, Kaldi, lists, tables, a Hugging
    Face repository), one table, a JSON file of partitions or folds, or a split to add links to.

    The link options apply to every --links file. For a file that needs others, import again onto the split.
    """
    from inspector.split.building.pipeline import run_import  # slow to load, and --help needs none of it

    with progress_bar() as progress:
        summary = run_import(import_request(cases, options), output, progress, force=force)
    click.echo(str(summary))
    for text in summary.warnings:
        click.echo(f"Warning: {text}", err=True)
