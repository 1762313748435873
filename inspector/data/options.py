"""What a user gives as a data set, and the options that decide how its cases are read."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from inspector.base.options import declared

IdMeaning = Literal["shared", "per-partition"]
ENCODING_HELP = "Encoding of text files that are not Unicode, such as cp1252."
HEADER_HELP = "Whether first rows hold column names. Default: detected in each file."


@dataclass(frozen=True, eq=False)
class InMemory:
    """A frame with a partition column, or a mapping of partition to frame."""

    data: Any


Input = Path | InMemory


@dataclass(frozen=True)
class CaseOptions:
    layout: str | None = declared(
        "layout", "LAYOUT", "How the data set is stored, such as folders or yolo. Default: detected."
    )
    # A partition, and a pattern within the data set's folder.
    files: tuple[tuple[str, str], ...] = declared(
        "file", "PARTITION=GLOB", "Pick a partition's files by hand.", ()
    )
    ignore: tuple[str, ...] = declared(
        "ignore", "GLOB", "Files or folders of the data set that hold no case, from its folder.", ()
    )
    records: Literal["lines", "blocks"] | None = declared(
        "records", "RECORDS", "Whether a case in a text file is a line, or a block between empty lines."
    )
    fold: int | None = declared("fold", "N", "The fold to read, from 0, where the data set holds several.")
    id: str | None = declared("id", "COL", "Column of ids. Default: the one with a usual name.")
    ids: IdMeaning | None = declared(
        "ids", "IDS", "Whether one id in two partitions is one thing. Default: yes, unless ids count rows."
    )
    partition: str | None = declared(
        "partition", "COL", "Column of partitions. Default: the one with a usual name."
    )
    label: str | None = declared("label", "COL", "Column of labels. Default: the one with a usual name.")
    path: str | None = declared("path", "COL", "Column of paths to pictures or texts.")
    groups: tuple[str, ...] = declared("group", "COL", "Join cases that share a value.", ())
    group_patterns: tuple[str, ...] = declared(
        "group-from", "REGEX", "Join cases whose id or path gives the same first capture.", ()
    )
    time: str | None = declared("time", "COL", "Column of times. Cases closer than the gap are joined.")
    gap: str | None = declared("gap", "GAP", "A length of time such as 30s, 10m, 2h or 7d, or a number.")
    not_groups: tuple[str, ...] = declared(
        "not-group", "NAME", "Dismiss a suspect: cases that share it may be in different partitions.", ()
    )
    renames: tuple[tuple[str, str], ...] = declared(
        "map", "OLD=NEW", "Rename a partition.", (), splits_last=True
    )
    encoding: str | None = declared("encoding", "NAME", ENCODING_HELP)
    missing: tuple[str, ...] = declared(
        "missing", "VALUE", "A group value that means none, in place of unknown, n/a, -1 and the like.", ()
    )
    header: bool | None = declared("header", "", HEADER_HELP)
    # The user named the folder that `files` picks from, so its other files must be accounted for too.
    is_whole_folder: bool = False

    @property
    def reading(self) -> "CaseOptions":
        """Without the options that only give roles to what was read."""
        roles = replace(
            self, id=None, partition=None, label=None, path=None, time=None, gap=None, not_groups=()
        )
        return replace(roles, ids=None, groups=(), group_patterns=(), renames=(), missing=())

    @property
    def group_sources(self) -> tuple[str, ...]:
        return *self.groups, *self.group_patterns, *self.time_sources

    @property
    def time_sources(self) -> tuple[str, ...]:
        return () if self.time is None else (f"time {self.time}",)

    @property
    def roles(self) -> dict[str, str | None]:
        return {"id": self.id, "partition": self.partition, "label": self.label, "path": self.path}

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that is asked for by name."""
        return tuple(name for name in (*self.roles.values(), *self.groups, self.time) if name)
