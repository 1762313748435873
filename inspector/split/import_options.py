"""The options of an import, and the command line that spells them."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, get_args

import msgspec

from inspector.base.errors import refusal
from inspector.base.quoting import change_folder, command_line
from inspector.base.words import listed, quoted

Match = Literal["exact", "name", "stem", "row"]
MATCHES: tuple[Match, ...] = get_args(Match)
ScoreMeaning = Literal["similarity", "distance"]
SCORE_MEANINGS: tuple[ScoreMeaning, ...] = get_args(ScoreMeaning)
IdMeaning = Literal["shared", "per-partition"]
ID_MEANINGS: tuple[IdMeaning, ...] = get_args(IdMeaning)
ALL = "all"  # for --searched

# The flags that apply both to the cases and to the link files of one command.
FILE_FLAGS = ("encoding", "header", "no-header")
# An option's value under its flag's name, without the dashes.
Flags = dict[str, str | int | float | bool | list[str]]
_Input = TypeVar("_Input", covariant=True)
_Data = TypeVar("_Data")


@dataclass(frozen=True)
class Option:
    """`field` holds the value in the records below. `takes` names the value in --help; a switch has none."""

    flag: str
    field: str
    takes: str
    help: str
    repeats: bool = False
    default: str | None = None


# In the order in which a split records them.
OPTIONS = (
    Option("layout", "layout", "LAYOUT", "How the data set is stored. Default: told from its files."),
    Option("file", "files", "PARTITION=GLOB", "Pick a partition's files by hand. Repeatable.", repeats=True),
    Option("fold", "fold", "N", "The fold to read, from 0, where the data set holds several."),
    Option("id", "id", "COL", "Column of ids. Default: the one with a usual name."),
    Option(
        "ids",
        "ids",
        "IDS",
        "Whether one id in two partitions is one thing. Default: yes, unless ids count rows.",
    ),
    Option("partition", "partition", "COL", "Column of partitions. Default: the one with a usual name."),
    Option("label", "label", "COL", "Column of labels. Default: the one with a usual name."),
    Option("path", "path", "COL", "Column of paths to pictures or texts."),
    Option("group", "groups", "COL", "Join cases that share a value. Repeatable.", repeats=True),
    Option(
        "group-from",
        "group_patterns",
        "REGEX",
        "Join cases whose id or path gives the same first capture. Repeatable.",
        repeats=True,
    ),
    Option("map", "renames", "OLD=NEW", "Rename a partition. Repeatable.", repeats=True),
    Option("links", "links", "FILE", "A file of links. Repeatable.", repeats=True),
    Option("links-format", "format", "FORMAT", "Default: told from the file."),
    Option("from", "from_column", "COL", "Column of first endpoints, or of clusters."),
    Option("to", "to_column", "COL", "Column of second endpoints, or of members."),
    Option("score", "score_column", "COL", "Column of scores."),
    Option("min-score", "min_score", "X", "Keep links that score X or more."),
    Option("max-score", "max_score", "X", "Keep links that score X or less."),
    Option(
        "score-means",
        "score_means",
        "MEANING",
        "Whether a high or a low score means alike. Default: told from the column.",
    ),
    Option("from-prefix", "from_prefix", "TEXT", "Put before each first endpoint.", default=""),
    Option("to-prefix", "to_prefix", "TEXT", "Put before each second endpoint.", default=""),
    Option(
        "match",
        "match",
        "MATCH",
        "An endpoint is an id (default), a path with the id as its name or stem, or a row from 0.",
        default="exact",
    ),
    Option("drop-unknown", "drop_unknown", "", "Leave out links with an unknown endpoint, and record them."),
    Option("allow-no-links", "allow_no_links", "", "Accept a link file that gives no link."),
    Option(
        "searched",
        "searched",
        "PARTITION",
        "State that your finder compared this partition with the rest. Repeatable, or all.",
        repeats=True,
    ),
    Option("encoding", "encoding", "NAME", "Encoding of text files that are not Unicode, such as cp1252."),
    Option(
        "missing",
        "missing",
        "VALUE",
        "A group value that means none, in place of unknown, n/a, -1 and the like. Repeatable.",
        repeats=True,
    ),
    Option("header", "header", "", "Whether first rows hold column names. Default: told from each file."),
)


@dataclass(frozen=True)
class CaseOptions:
    id: str | None = None
    partition: str | None = None
    label: str | None = None
    path: str | None = None
    groups: tuple[str, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()
    encoding: str | None = None
    missing: tuple[str, ...] = ()  # group values that mean none; without any, the usual ones
    header: bool | None = None
    layout: str | None = None
    files: tuple[tuple[str, str], ...] = ()  # a partition, and a pattern within the data set's folder
    fold: int | None = None
    ids: IdMeaning | None = None
    group_patterns: tuple[str, ...] = ()

    @classmethod
    def recorded(cls, flags: Mapping[str, Any]) -> "CaseOptions":
        """From the flags that a split stores. Raises ValueError for a value of the wrong shape."""
        names = {field.name for field in fields(cls)}
        values = {
            each.field: flags[each.flag] for each in OPTIONS if each.field in names and each.flag in flags
        }
        values["renames"] = [str(text).rpartition("=")[::2] for text in values.get("renames") or ()]
        values["files"] = [str(text).partition("=")[::2] for text in values.get("files") or ()]
        return msgspec.convert(values | ({"header": False} if flags.get("no-header") else {}), cls)

    @property
    def reading(self) -> "CaseOptions":
        """Only the options that decide what is read from the data set."""
        return CaseOptions(
            encoding=self.encoding, header=self.header, layout=self.layout, files=self.files, fold=self.fold
        )

    @property
    def group_sources(self) -> tuple[str, ...]:
        return *self.groups, *self.group_patterns

    @property
    def roles(self) -> dict[str, str | None]:
        return {"id": self.id, "partition": self.partition, "label": self.label, "path": self.path}

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that is asked for by name."""
        return tuple(name for name in (*self.roles.values(), *self.groups) if name)

    def flags(self) -> Flags:
        return _flags(vars(self))


@dataclass(frozen=True)
class ReadOptions:
    """The options of a link file that decide what is read from it."""

    format: str | None = None
    from_column: str | None = None
    to_column: str | None = None
    score_column: str | None = None
    encoding: str | None = None
    header: bool | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.from_column, self.to_column, self.score_column) if name)


@dataclass(frozen=True)
class MatchOptions:
    """The options of a link file that decide which case an endpoint is."""

    match: Match = "exact"
    from_prefix: str = ""
    to_prefix: str = ""


@dataclass(frozen=True)
class FilterOptions:
    """The options of a link file that decide which of its links are kept."""

    min_score: float | None = None
    max_score: float | None = None
    drop_unknown: bool = False
    allow_no_links: bool = False
    score_means: ScoreMeaning | None = None

    @property
    def threshold(self) -> float | None:
        """The lower bound if there is one, else the upper."""
        return self.max_score if self.min_score is None else self.min_score

    @property
    def has_threshold(self) -> bool:
        return self.threshold is not None


@dataclass(frozen=True)
class LinkOptions:
    reading: ReadOptions = ReadOptions()
    matching: MatchOptions = MatchOptions()
    filtering: FilterOptions = FilterOptions()

    def check(self, has_files: bool) -> None:
        """Refuse options that cannot be meant."""
        check_choice("match", self.matching.match, MATCHES)
        check_choice("score-means", self.filtering.score_means or "similarity", SCORE_MEANINGS)
        low, high = self.filtering.min_score, self.filtering.max_score
        if not all(math.isfinite(bound) for bound in (low, high) if bound is not None):
            raise refusal("", "A threshold must be a finite number.", "Check --min-score and --max-score.")
        if low is not None and high is not None and low > high:
            raise refusal(
                "", "--min-score is above --max-score, so no link could pass.", "Swap them, or give one."
            )
        if not has_files and (unused := set(self.flags()) - {*FILE_FLAGS, "allow-no-links", "drop-unknown"}):
            raise refusal(
                "", f"--{min(unused)} applies to link files, and none is given.", "Add --links FILE."
            )

    def flags(self) -> Flags:
        return _flags(vars(self.reading) | vars(self.matching) | vars(self.filtering))


@dataclass(frozen=True)
class LinkFile(Generic[_Input]):
    path: _Input
    options: LinkOptions = LinkOptions()


@dataclass(frozen=True)
class ImportRequest(Generic[_Input]):
    """A whole import. Its inputs are paths or, from Python, data frames."""

    cases: _Input
    options: CaseOptions = CaseOptions()
    links: tuple[LinkFile[_Input], ...] = ()
    searched: tuple[str, ...] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        """The inputs. Where files are picked by hand, the rest of their folder is none."""
        inputs = None if self.options.files else self.cases, *(file.path for file in self.links)
        return tuple(path for path in inputs if isinstance(path, Path))


def import_request(cases: _Data | None, values: Mapping[str, Any]) -> ImportRequest[_Data | Path]:
    """Sort the value of each of `OPTIONS` into its record. All link files get the same options."""

    def fill(record: Any) -> Any:
        return record(**{field.name: values[field.name] for field in fields(record)})

    link_options = LinkOptions(fill(ReadOptions), fill(MatchOptions), fill(FilterOptions))
    link_options.check(has_files=bool(values["links"]))
    links = tuple(LinkFile(path, link_options) for path in values["links"])
    options: CaseOptions = fill(CaseOptions)
    check_choice("ids", options.ids or "shared", ID_MEANINGS)
    if cases is not None and not options.files:
        return ImportRequest(cases, options, links, values["searched"])
    if not options.files or not isinstance(cases, Path | None):
        raise refusal(
            "",
            "Give either a data set or its files.",
            "Name a folder or a table, or use --file PARTITION=GLOB.",
        )
    folder, files = _from_one_folder(cases or Path(), options.files)
    return ImportRequest(folder, replace(options, files=files), links, values["searched"])


def _from_one_folder(
    start: Path, files: Sequence[tuple[str, str]]
) -> tuple[Path, tuple[tuple[str, str], ...]]:
    """The deepest folder that holds all the files, and their patterns from there, for the split to record."""
    patterns = [Path(os.path.normpath(start.absolute() / os.path.expanduser(text))) for _, text in files]  # noqa: PTH111
    folders = [next((up for up in pattern.parents if up.is_dir()), pattern.parent) for pattern in patterns]
    try:
        folder = Path(os.path.commonpath(folders))
    except ValueError as error:
        raise refusal("", "The files of --file are on several drives.", "Copy them to one.") from error
    names = (name for name, _ in files)
    return folder, tuple(zip(names, (each.relative_to(folder).as_posix() for each in patterns), strict=True))


def check_choice(flag: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise refusal("", f"--{flag} cannot be {quoted(str(value))}.", f"Choose from {listed(choices, 9)}.")


def _flags(values: Mapping[str, Any]) -> Flags:
    """The options that differ from their defaults, as a split records them."""
    flags: Flags = {}
    for option in OPTIONS:
        value = values.get(option.field)
        if option.field == "header" and value is False:
            flags["no-header"] = True
        elif option.field in ("renames", "files") and value:
            flags[option.flag] = [f"{old}={new}" for old, new in value]
        elif value is not None and value != option.default and (value or type(value) in (int, float)):
            flags[option.flag] = list(value) if option.repeats else value
    return flags


def command_text(request: ImportRequest[Path], output: Path) -> str:
    """The commands that repeat an import, one a line, quoted for this system's shell."""
    folder = request.cases.absolute().parent
    return "\n".join([change_folder(str(folder)), *map(command_line, commands(request, output, folder))])


def commands(request: ImportRequest[Path], output: Path, folder: Path) -> list[list[str]]:
    """The commands to run in `folder`. Link files with different options need a command each."""
    calls: list[tuple[list[Path], Flags]] = [
        ([file.path for file in files], options.flags())
        for options, files in groupby(request.links, lambda file: file.options)
    ]
    case_flags = request.options.flags() | {"searched": list(request.searched)}
    if not calls or any(calls[0][1].get(name) != case_flags.get(name) for name in FILE_FLAGS):
        calls.insert(0, ([], {}))
    lines, cases = [], request.cases
    for number, (files, flags) in enumerate(calls, start=1):
        target = output if number == len(calls) else output.with_name(f"{output.stem}.step{number}.json")
        line = ["inspector", "import", _relative(cases, folder), "-o", _relative(target, folder)]
        line += _arguments(case_flags if number == 1 else {})
        line += _arguments({"links": [_relative(file, folder) for file in files]})
        lines.append(
            line + _arguments({name: value for name, value in flags.items() if f"--{name}" not in line})
        )
        cases = target
    return lines


def _arguments(flags: Flags) -> list[str]:
    words = []
    for name, value in flags.items():
        if value is True:
            words.append(f"--{name}")
        else:
            for item in value if isinstance(value, list) else [value]:
                words += [f"--{name}", item if isinstance(item, str) else repr(item).removesuffix(".0")]
    return words


def _relative(path: Path, folder: Path) -> str:
    path = path.absolute()
    text = str(path.relative_to(folder) if path.is_relative_to(folder) else path)
    return f".{os.sep}{text}" if text.startswith("-") else text
