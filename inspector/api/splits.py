"""From a data set to a split: `import_split` and `scan`."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from inspector.api import results
from inspector.api.edge import Data, PathLike, public
from inspector.base.progress import silent
from inspector.base.spelling import AS_KEYWORDS
from inspector.base.words import sentence
from inspector.review.kind import Outcome
from inspector.review.source import Original
from inspector.split.building.pipeline import run_import
from inspector.split.building.request import IMPORT_OPTIONS, SCAN_OPTIONS, import_request, scan_request
from inspector.split.building.scan import Scan, scan_to
from inspector.split.state import SplitState
from inspector.split.summary import summarise
from inspector.split.verdict.assessment import VERDICT_WORDS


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

    def _repr_html_(self) -> str:
        return results.text_html(str(self))


@public(IMPORT_OPTIONS)
def import_split(source: Data, output: PathLike, *, force: bool = False, **options: Any) -> Imported:
    """Write a split file, as `inspector import` does with the options of the same names.

    The source is a path, a pandas or polars frame, a mapping of partition to frame, or a `DatasetDict`;
    with `file` it may be None. Each source of links is a path or a frame. Paths in a frame start from
    the working directory. Raises InputError.
    """
    summary = run_import(import_request(source, options), Path(output), force=force)
    warnings = tuple(map(AS_KEYWORDS, summary.warnings))
    return Imported(summary.path, summary.outcome.verdict, warnings, AS_KEYWORDS(str(summary)))


class Scanned(dict[str, Any]):
    """The split as its file holds it, which `evaluate_split` takes. Print it for the summary.

    `verdict` is "Leaks", "No leak found" or "Inconclusive", `report` is what `scan --json` prints, and
    `path` is where the split was saved, if it was.
    """

    def __init__(self, made: Scan, path: Path | None) -> None:
        super().__init__(json.loads(made.data))
        self.path, self.verdict, self.report = path, VERDICT_WORDS[made.status], made.report(AS_KEYWORDS)
        self._text, self._state = AS_KEYWORDS("\n".join(made.lines())), made.state
        self._data, self._base = made.data, made.draft.cases.listing.base.absolute()

    @property
    def pairs(self) -> pl.DataFrame:
        """A row for each link, those across partitions first."""
        return results.pairs_frame(self._state)

    @property
    def leaked_cases(self) -> pl.DataFrame:
        """A row for each case in a leak."""
        return results.leaked_frame(self._state)

    def _as_scanned(self) -> Outcome[SplitState] | None:
        """The start of a review. None if the caller has edited the dict."""
        if self != json.loads(self._data):
            return None
        return Outcome(Original.of_file(self._data), self._state, self._state, self._base)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        """A dict's own would print every case."""
        return f"<Scanned: {summarise(self._state).verdict.text}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._text)

    def _repr_html_(self) -> str:
        verdict = summarise(self._state).verdict
        headline = " ".join([sentence(verdict.text), *map(AS_KEYWORDS, verdict.holes)])
        return results.notebook_html(headline, self._text.splitlines(), {"pairs": self.pairs})


@public(SCAN_OPTIONS)
def scan(source: Data, output: PathLike | None = None, *, force: bool = False, **options: Any) -> Scanned:
    """Find links as `inspector scan` does with the options of the same names. Raises InputError.

    The source is any that `import_split` takes. `vectors` is a path, an array or a frame, or a mapping of
    partition to one of those.
    """
    path = None if output is None else Path(output)
    return Scanned(scan_to(scan_request(source, options), path, silent, force=force), path)
