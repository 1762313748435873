"""Import, for a notebook or a script."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from inspector.split.importing.options import (
    CaseOptions,
    Keeping,
    LinkFormat,
    LinkOptions,
    Match,
    Matching,
    Reading,
    ScoreMeaning,
)
from inspector.split.importing.steps import Input, run_import

Data = str | os.PathLike[str] | pl.DataFrame


@dataclass(frozen=True)
class Imported:
    """A split file that was written. Print it for the summary.

    `verdict` is "Leaks", "No leak found" or "Inconclusive". `warnings` are reasons to doubt it.
    """

    path: Path
    verdict: str
    warnings: tuple[str, ...]
    _summary: str = field(repr=False)

    def __str__(self) -> str:
        return "\n".join([self._summary, *(f"Warning: {warning}" for warning in self.warnings)])


def import_split(
    cases: Data,
    output: str | os.PathLike[str],
    *,
    id: str | None = None,
    partition: str | None = None,
    label: str | None = None,
    path: str | None = None,
    group: str | Sequence[str] = (),
    map: Mapping[str, str] | None = None,
    links: Data | Sequence[Data] = (),
    links_format: LinkFormat | None = None,
    from_column: str | None = None,
    to_column: str | None = None,
    score: str | None = None,
    min_score: float | None = None,
    max_score: float | None = None,
    from_prefix: str = "",
    to_prefix: str = "",
    match: Match = "exact",
    drop_unknown: bool = False,
    allow_no_links: bool = False,
    encoding: str | None = None,
    missing: str | Sequence[str] = (),
    header: bool | None = None,
    score_means: ScoreMeaning | None = None,
    searched: str | Sequence[str] = (),
    force: bool = False,
) -> Imported:
    """Write a split file, as `inspector import` does with the options of the same names.

    The cases and each source of links are a path or a polars data frame. Paths in a data frame start
    from the working directory. Raises InputError.
    """
    renames = tuple((map or {}).items())
    options = CaseOptions(
        id, partition, label, path, _several(group), renames, encoding, _several(missing), header
    )
    link_options = LinkOptions(
        Reading(links_format, from_column, to_column, score, encoding, header),
        Matching(match, from_prefix, to_prefix),
        Keeping(min_score, max_score, drop_unknown, allow_no_links, score_means),
    )
    sources = [links] if isinstance(links, str | os.PathLike | pl.DataFrame) else links
    link_options.check(has_files=len(sources) > 0)
    files = [(_input(source), link_options) for source in sources]
    summary = run_import(
        _input(cases), options, files, Path(output), searched=_several(searched), force=force
    )
    return Imported(summary.path, summary.outcome.verdict, summary.warnings, str(summary))


def _several(values: str | Sequence[str]) -> tuple[str, ...]:
    """A partition or a missing value may be given as the number that the table holds."""
    return (str(values),) if isinstance(values, str | int) else tuple(map(str, values))


def _input(data: Data) -> Input:
    if not isinstance(data, str | os.PathLike | pl.DataFrame):
        raise TypeError(
            f"Expected a path or a polars DataFrame, not {type(data).__name__}. For pandas, "
            "use polars.from_pandas."
        )
    return data if isinstance(data, pl.DataFrame) else Path(data)
