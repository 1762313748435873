"""The options that decide which links are found, or read from a file."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inspector.base.errors import refusal
from inspector.base.options import Recorded, as_path, declared, recorded
from inspector.base.spelling import option
from inspector.data.options import ENCODING_HELP, HEADER_HELP

Match = Literal["exact", "name", "stem", "row"]
ScoreMeaning = Literal["similarity", "distance"]
# The options that apply both to the cases and to the link files of one command.
FILE_OPTIONS = ("encoding", "header", "no-header")


@dataclass(frozen=True, eq=False)
class FindOptions:
    """The options that a scan has beyond those of an import."""

    by: tuple[str, ...] = declared(
        "by", "FINDER", "Run only this finder, or add it to the default ones with +FINDER.", ()
    )
    thresholds: Mapping[str, float] = declared("threshold", "FINDER=X", "Link at this score or more.", {})
    text: tuple[str, ...] = declared("text", "COL", "Column of text. Default: those that hold prose.", ())
    as_groups: tuple[str, ...] = declared(
        "as-group", "NAME", "Accept a suspect by its name: cases that share it are joined.", ()
    )
    workers: int | None = declared("workers", "N", "Processes. Default: one a core.")
    scheduler: str | None = declared("scheduler", "ADDRESS", "Read the files on this Dask cluster.")
    vectors: tuple[object, ...] = declared(
        "vectors", "[PARTITION=]FILE", "A .npy with a row a case, or a table of ids and vectors.", ()
    )
    against: tuple[object, ...] = declared(
        "against", "SOURCE", "A benchmark or other data set to look for in this one. It stays as it is.", ()
    )

    @property
    def vector_sources(self) -> list[tuple[str | None, object]]:
        """Each file, array or frame of vectors, with the partition that it is for, if it is for one."""
        sources: list[tuple[str | None, object]] = []
        for given in self.vectors:
            if isinstance(given, Mapping):
                sources += [(str(name), as_path(each)) for name, each in given.items()]
            elif isinstance(given, Path) and "=" in str(given) and not os.path.lexists(given):
                name, _, file = str(given).partition("=")
                sources.append((name, Path(file).expanduser()))
            else:
                sources.append((None, given))
        return sources

    @property
    def paths(self) -> list[Path]:
        named = (each for given in self.against if isinstance(given, Mapping) for each in given.values())
        inputs = *(given for _, given in self.vector_sources), *self.against, *map(as_path, named)
        return [each for each in inputs if isinstance(each, Path)]


@dataclass(frozen=True)
class ReadOptions:
    """The options of a link file that decide what is read from it."""

    format: str | None = declared(
        "links-format", "FORMAT", "The shape of the link files, such as pairs or m8. Default: detected."
    )
    from_column: str | None = declared("from", "COL", "Column of first endpoints, or of clusters.")
    to_column: str | None = declared("to", "COL", "Column of second endpoints, or of members.")
    score_column: str | None = declared("score", "COL", "Column of scores.")
    encoding: str | None = declared("encoding", "NAME", ENCODING_HELP)
    header: bool | None = declared("header", "", HEADER_HELP)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for name in (self.from_column, self.to_column, self.score_column) if name)


@dataclass(frozen=True)
class MatchOptions:
    """The options of a link file that decide which case an endpoint is."""

    match: Match = declared(
        "match",
        "MATCH",
        "An endpoint is an id (default), a path with the id as its name or stem, or a row from 0.",
        "exact",
    )
    from_prefix: str = declared("from-prefix", "TEXT", "Put before each first endpoint.", "")
    to_prefix: str = declared("to-prefix", "TEXT", "Put before each second endpoint.", "")


@dataclass(frozen=True)
class FilterOptions:
    """The options of a link file that decide which of its links are kept."""

    min_score: float | None = declared("min-score", "X", "Keep links that score X or more.")
    max_score: float | None = declared("max-score", "X", "Keep links that score X or less.")
    drop_unknown: bool = declared(
        "drop-unknown", "", "Leave out links with an unknown endpoint, and record them.", False
    )
    allow_no_links: bool = declared("allow-no-links", "", "Accept a link file that gives no link.", False)
    score_means: ScoreMeaning | None = declared(
        "score-means", "MEANING", "Whether a high or a low score means alike. Default: detected."
    )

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
        low, high = self.filtering.min_score, self.filtering.max_score
        lower, upper = option("min-score"), option("max-score")
        if not all(math.isfinite(bound) for bound in (low, high) if bound is not None):
            raise refusal("", "A threshold must be a finite number.", f"Check {lower} and {upper}.")
        if low is not None and high is not None and low > high:
            raise refusal("", f"{lower} is above {upper}, so no link could pass.", "Swap them, or give one.")
        harmless = {*FILE_OPTIONS, "allow-no-links", "drop-unknown"}
        if not has_files and (unused := set(self.recorded()) - harmless):
            cause = f"{option(min(unused))} applies to link files, and none is given."
            raise refusal("", cause, f"Add {option('links', 'FILE')}.")

    def recorded(self) -> Recorded:
        return recorded(self.reading, self.matching, self.filtering)
