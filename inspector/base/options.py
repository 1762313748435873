"""Options are declared once, as the fields of a frozen dataclass.

A field's type says what the option takes: a `bool` is a switch, a `Literal` is a choice, a tuple is
repeatable, and a mapping or a tuple of pairs takes KEY=VALUE. The command line's flags, Python's keywords
and the record in a split are all derived from the fields. This module is light, so that `--help` can use it.
"""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from types import GenericAlias, NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from inspector.base.errors import refusal
from inspector.base.spelling import keyword_of, option
from inspector.base.words import listed, quoted

Record = TypeVar("Record")
# What a front end was given, by the Python keyword of each option. It goes no further than `filled`.
Given = Mapping[str, Any]
# Options as a split stores them, by their names on the command line.
Recorded = dict[str, str | int | float | bool | list[str]]


def declared(name: str, takes: str, help: str, default: Any = None, *, splits_last: bool = False) -> Any:
    """A field that is an option. `takes` names its value in --help, and is empty for a switch.

    With `splits_last`, the key of KEY=VALUE may itself hold an equals sign.
    """
    metadata = {"option": (name, takes, help, splits_last, default)}
    return (
        field(default_factory=dict, metadata=metadata)
        if default == {}
        else field(default=default, metadata=metadata)
    )


@dataclass(frozen=True)
class Option:
    name: str
    takes: str
    help: str
    splits_last: bool
    field: str
    default: Any
    type: Any  # of one value: str, int, float, bool, Path, or object for a file or data in memory
    choices: tuple[str, ...]
    repeats: bool
    is_pair: bool  # each value has a key

    @property
    def keyword(self) -> str:
        return keyword_of(self.name)

    def pair(self, text: str) -> tuple[str, Any]:
        """Read KEY=VALUE. Raises ValueError for anything else."""
        key, equals, value = text.rpartition("=") if self.splits_last else text.partition("=")
        if not equals:
            raise ValueError(f"{quoted(text)} is not {self.takes}")
        return key, self._one(value)

    def value(self, given: Any) -> Any:
        """The field's value. A repeatable option also takes one value, and one of pairs takes a mapping."""
        if given is None:
            return copy(self.default)
        if self.is_pair and isinstance(given, Mapping):
            given = [(key, each) for key in given for each in _several(given[key])]
        if self.is_pair:
            return type(self.default)(map(self._pair, _several(given)))
        return tuple(map(self._one, _several(given))) if self.repeats else self._one(given)

    def _pair(self, given: Any) -> tuple[str, Any]:
        try:
            return self.pair(given) if isinstance(given, str) else (str(given[0]), self._one(given[1]))
        except ValueError as error:
            cause = f"{option(self.name)} takes {self.takes}, and was given {quoted(str(given))}."
            raise refusal("", cause, "Write numbers with a decimal point." * (self.type is float)) from error

    def _one(self, given: Any) -> Any:
        if self.choices:
            check_choice(self.name, given, self.choices)
        if self.type is object:
            return as_path(given)
        if self.type is str and not isinstance(given, str | int | float | os.PathLike):
            raise TypeError(f"{self.keyword} takes text, not {type(given).__name__}.")
        return self.type(given)  # a partition or a missing value may be given as the table's own number


@cache
def options_of(record: Any) -> tuple[Option, ...]:
    """The options that a dataclass declares, in its order."""
    hints, options = get_type_hints(record), []
    for each in (each for each in fields(record) if "option" in each.metadata):
        kind = hints[each.name]
        if get_origin(kind) in (Union, UnionType):
            kind = next(part for part in get_args(kind) if part is not NoneType)
        if get_origin(kind) is Mapping:
            kind = GenericAlias(tuple, (GenericAlias(tuple, get_args(kind)), ...))
        if repeats := get_origin(kind) is tuple:
            kind = get_args(kind)[0]
        if is_pair := get_origin(kind) is tuple:
            kind = get_args(kind)[1]
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        name, takes, help, splits_last, default = each.metadata["option"]
        kind = str if choices else kind
        options.append(
            Option(name, takes, help, splits_last, each.name, default, kind, choices, repeats, is_pair)
        )
    return tuple(options)


def all_options(*records: type) -> list[Option]:
    """The options of several dataclasses. One that two of them declare is listed once."""
    by_name: dict[str, Option] = {}
    for each in (each for record in records for each in options_of(record)):
        by_name.setdefault(each.name, each)
    return list(by_name.values())


def filled(record: type[Record], given: Given) -> Record:
    """A dataclass with the values that a front end was given for its options."""
    options: tuple[Option, ...] = options_of(record)  # type: ignore[arg-type]
    return record(**{each.field: each.value(given.get(each.keyword)) for each in options})


def recorded(*records: object) -> Recorded:
    """The options that differ from their defaults, as a split stores them."""
    stored: Recorded = {}
    for record in records:
        for each in options_of(type(record)):  # type: ignore[arg-type]
            value = getattr(record, each.field)
            if value is None or value == each.default:
                continue
            if value is False:
                stored[f"no-{each.name}"] = True
            elif each.is_pair:
                pairs = value.items() if isinstance(value, Mapping) else value
                stored[each.name] = [f"{key}={item}" for key, item in pairs]
            else:
                stored[each.name] = list(value) if each.repeats else value
    return stored


def from_recorded(record: type[Record], stored: Mapping[str, Any]) -> Record:
    """The inverse of `recorded`. Raises InputError, TypeError or ValueError for a value of another shape."""
    given = {keyword_of(name): value for name, value in stored.items()}
    given |= {keyword_of(name[3:]): False for name in stored if name.startswith("no-") and stored[name]}
    return filled(record, given)


def as_arguments(stored: Recorded) -> list[str]:
    """Recorded options as words of a command line."""
    words = []
    for name, value in stored.items():
        if value is True:
            words.append(f"--{name}")
        else:
            for item in value if isinstance(value, list) else [value]:
                words += [f"--{name}", item if isinstance(item, str) else repr(item).removesuffix(".0")]
    return words


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse a value that the option of this name does not take."""
    if value not in choices:
        cause = f"{option(name)} cannot be {quoted(str(value))}."
        raise refusal("", cause, f"Choose from {listed(choices, 30)}.")


def as_path(given: object) -> object:
    """The name of a file as a Path. Data in memory stays as it is."""
    return Path(given) if isinstance(given, str | os.PathLike) else given


def _several(given: Any) -> Sequence[Any]:
    return list(given) if isinstance(given, list | tuple | set | frozenset | range) else [given]
