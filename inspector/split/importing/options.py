"""What the user asks of an import. The command, the dialog and the API all fill these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from inspector.base.errors import refusal
from inspector.base.words import listed, quoted

Match = Literal["exact", "name", "stem", "row"]
LinkFormat = Literal["pairs", "adjacency", "groups", "clusters", "m8", "clstr"]
MATCHES: tuple[Match, ...] = get_args(Match)
LINK_FORMATS: tuple[LinkFormat, ...] = get_args(LinkFormat)
ScoreMeaning = Literal["similarity", "distance"]
SCORE_MEANINGS: tuple[ScoreMeaning, ...] = get_args(ScoreMeaning)
ALL = "all"  # for --searched

# The flags that hold for the cases and the link files of a call alike.
FILE_FLAGS = ("encoding", "header", "no-header")
# An option's value under its flag's name, without the dashes.
Flags = dict[str, str | float | bool | list[str]]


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

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that is asked for by name."""
        return tuple(name for name in (self.id, self.partition, self.label, self.path, *self.groups) if name)

    def flags(self) -> Flags:
        return _given(
            {
                "id": self.id,
                "partition": self.partition,
                "label": self.label,
                "path": self.path,
                "group": list(self.groups),
                "map": [f"{old}={new}" for old, new in self.renames],
                "encoding": self.encoding,
                "missing": list(self.missing),
                "header": self.header is True,
                "no-header": self.header is False,
            }
        )


@dataclass(frozen=True)
class Reading:
    """The options of a link file that decide what is read from it."""

    format: LinkFormat | None = None
    from_column: str | None = None
    to_column: str | None = None
    score_column: str | None = None
    encoding: str | None = None
    header: bool | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.from_column, self.to_column, self.score_column) if name)


@dataclass(frozen=True)
class Matching:
    """The options of a link file that decide which case an endpoint is."""

    match: Match = "exact"
    from_prefix: str = ""
    to_prefix: str = ""


@dataclass(frozen=True)
class Keeping:
    """The options of a link file that decide which of its links are kept."""

    min_score: float | None = None
    max_score: float | None = None
    drop_unknown: bool = False
    allow_no_links: bool = False
    score_means: ScoreMeaning | None = None

    @property
    def has_threshold(self) -> bool:
        return self.min_score is not None or self.max_score is not None


@dataclass(frozen=True)
class LinkOptions:
    reading: Reading = Reading()
    matching: Matching = Matching()
    keeping: Keeping = Keeping()

    def check(self, has_files: bool) -> None:
        """Refuse options that cannot be meant."""
        for flag, value, choices in (
            ("match", self.matching.match, MATCHES),
            ("links-format", self.reading.format or "pairs", LINK_FORMATS),
            ("score-means", self.keeping.score_means or "similarity", SCORE_MEANINGS),
        ):
            if value not in choices:
                raise refusal(
                    "", f"--{flag} cannot be {quoted(str(value))}.", f"Choose from {listed(choices, 9)}."
                )
        low, high = self.keeping.min_score, self.keeping.max_score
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
        return _given(
            {
                "links-format": self.reading.format,
                "from": self.reading.from_column,
                "to": self.reading.to_column,
                "score": self.reading.score_column,
                "min-score": self.keeping.min_score,
                "max-score": self.keeping.max_score,
                "score-means": self.keeping.score_means,
                "from-prefix": self.matching.from_prefix,
                "to-prefix": self.matching.to_prefix,
                "match": None if self.matching.match == "exact" else self.matching.match,
                "drop-unknown": self.keeping.drop_unknown,
                "allow-no-links": self.keeping.allow_no_links,
                "encoding": self.reading.encoding,
                "header": self.reading.header is True,
                "no-header": self.reading.header is False,
            }
        )


@dataclass(frozen=True)
class LinkFile:
    path: Path
    options: LinkOptions = LinkOptions()


@dataclass(frozen=True)
class ImportRequest:
    """A whole import of files, as the dialog holds it."""

    cases: Path
    options: CaseOptions = CaseOptions()
    links: tuple[LinkFile, ...] = ()
    searched: tuple[str, ...] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.cases, *(file.path for file in self.links)

    def with_links(self, paths: Sequence[Path]) -> "ImportRequest":
        """A file that is there already stays as it is."""
        new = (LinkFile(path) for path in dict.fromkeys(paths) if path not in self.paths)
        return replace(self, links=(*self.links, *new))


def _given(flags: dict[str, str | float | bool | list[str] | None]) -> Flags:
    return {
        name: value
        for name, value in flags.items()
        if value is not None and (value or type(value) in (int, float))
    }
