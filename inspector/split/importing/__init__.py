"""From the files that users have to a split. `pipeline` lists the steps; this is their Python API."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.data.layouts.in_memory import InMemory
from inspector.split.building.pipeline import Input, run_import
from inspector.split.import_options import IdMeaning, ImportRequest, Match, ScoreMeaning, import_request

Data = Any  # a path, a pandas or polars frame, a Dataset, or a mapping of partition to frame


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
    source: Data,
    output: str | os.PathLike[str],
    *,
    layout: str | None = None,
    file: Mapping[str, str | Sequence[str]] | None = None,
    fold: int | None = None,
    id: str | None = None,
    ids: IdMeaning | None = None,
    partition: str | None = None,
    label: str | None = None,
    path: str | None = None,
    group: str | Sequence[str] = (),
    group_from: str | Sequence[str] = (),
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

    The source is a path, a pandas or polars frame, a mapping of partition to frame, or a `DatasetDict`;
    with `file` it may be None. Each source of links is a path or a frame. Paths in a frame start from
    the working directory. Raises InputError.
    """
    keywords = {name: value for name, value in locals().items() if name not in ("source", "output", "force")}
    summary = run_import(request_of(source, keywords), Path(output), force=force)
    return Imported(summary.path, summary.outcome.verdict, summary.warnings, str(summary))


def request_of(source: Data, keywords: Mapping[str, Any]) -> ImportRequest[Input]:
    """From any of the keywords of `import_split`. Most are named as their fields in the options."""
    defaults = import_split.__kwdefaults__ or {}
    if unknown := keywords.keys() - defaults.keys():
        raise TypeError(f"There is no option {min(unknown)!r}.")
    given = {**defaults, **keywords}
    links, files = given["links"], given["file"] or {}
    converted = {
        "groups": several(given["group"]),
        "group_patterns": several(given["group_from"]),
        "files": tuple((name, text) for name, texts in files.items() for text in several(texts)),
        "missing": several(given["missing"]),
        "searched": several(given["searched"]),
        "renames": tuple((given["map"] or {}).items()),
        "links": [as_input(each) for each in (links if isinstance(links, list | tuple) else [links])],
        "format": given["links_format"],
        "score_column": given["score"],
    }
    return import_request(None if source is None else as_input(source), given | converted)


def several(values: str | Sequence[str]) -> tuple[str, ...]:
    """A partition or a missing value may be given as the number that the table holds."""
    return (str(values),) if isinstance(values, str | int | os.PathLike) else tuple(map(str, values))


def as_input(data: Data) -> Input:
    return Path(data) if isinstance(data, str | os.PathLike) else InMemory(data)
