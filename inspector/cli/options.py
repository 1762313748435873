"""Declared options as click's."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from inspector.base.options import Option
from inspector.cli.terminal import PATH, Command


class Text(click.ParamType[str]):
    """Refuses an argument with bytes that are not valid text, since a split cannot store them."""

    name = "text"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value.encode(errors="replace").decode() != value:
            self.fail("It is not valid text.", param, ctx)
        return value


_TYPES: dict[type, click.ParamType[Any]] = {
    str: Text(),
    int: click.IntRange(min=0),
    float: click.FLOAT,
    Path: PATH,
    object: PATH,
}


def with_options(options: Sequence[Option]) -> Callable[[Command], Command]:
    """Give a command these options. It gets their values under their Python keywords."""

    def decorate(command: Command) -> Command:
        for each in reversed(options):
            command = _click_option(each)(command)
        return command

    return decorate


def _click_option(each: Option) -> Callable[[Command], Command]:
    flag, help = f"--{each.name}", each.help + " Repeatable." * each.repeats
    if each.type is bool:
        flag += f"/--no-{each.name}" * (each.default is not False)
        return click.option(flag, each.keyword, is_flag=True, default=each.default, help=help)
    kind = click.Choice(each.choices) if each.choices else _TYPES[str if each.is_pair else each.type]
    metavar = None if each.choices else each.takes
    return click.option(flag, each.keyword, type=kind, metavar=metavar, multiple=each.repeats, help=help)
