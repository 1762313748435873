"""From the files that users have to a split. `pipeline` lists the steps; this is their Python API."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from inspector.split.import_options import Match, ScoreMeaning, import_request
from inspector.split.importing.pipeline import Input, run_import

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
    links_format: str | None = None,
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
    keywords = dict(locals())  # most are named as their fields in the options; the rest are converted below
    sources = [links] if isinstance(links, str | os.PathLike | pl.DataFrame) else links
    converted = {
        "groups": _several(group),
        "missing": _several(missing),
        "searched": _several(searched),
        "renames": tuple((map or {}).items()),
        "links": [_input(source) for source in sources],
        "format": links_format,
        "score_column": score,
    }
    summary = run_import(import_request(_input(cases), keywords | converted), Path(output), force=force)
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
