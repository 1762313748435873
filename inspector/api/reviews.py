"""From a split to its repair, the export and the corrected data set."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from inspector.api import results
from inspector.api.edge import Data, PathLike, public
from inspector.api.splits import Scanned
from inspector.base.jsonfile import dump_json
from inspector.base.options import all_options, as_path, filled
from inspector.base.progress import silent
from inspector.base.spelling import AS_KEYWORDS
from inspector.base.words import sentence
from inspector.kinds import SPLIT
from inspector.review.applying import apply_review
from inspector.review.export import ExportRequest
from inspector.review.kind import ApplyRequest, kind_named
from inspector.review.opening import read_review
from inspector.review.options import REPAIR_OPTIONS, ApplyOptions, ScoreOptions, repair_request
from inspector.review.repairing import Proposal, propose
from inspector.review.review import AnyReview, Review, new_review
from inspector.review.scoring import score_path
from inspector.review.source import Source
from inspector.review.verify import Requirements, check_requirements, read_export
from inspector.split.state import SplitState

_IN_MEMORY = "split in memory"  # the name that its review gets


@dataclass(frozen=True)
class Repair:
    """A plan that has changed nothing yet. Print it to read it; pass it to `export` or `apply`."""

    verdict: str
    valid: bool
    moved: int  # this and the next three, and the frames: of a split
    excluded: int
    optimal: bool
    bound: int | None
    warnings: tuple[str, ...]
    _proposal: Proposal = field(repr=False, compare=False)

    @property
    def pairs(self) -> pl.DataFrame:
        """A row for each link, those across partitions first."""
        return results.pairs_frame(self._state)

    @property
    def leaked_cases(self) -> pl.DataFrame:
        """A row for each case that was in a leak before the repair."""
        return results.leaked_frame(self._state)

    @property
    def excluded_cases(self) -> pl.DataFrame:
        """A row for each case that the plan leaves out."""
        return results.excluded_frame(self._state)

    @property
    def moved_cases(self) -> pl.DataFrame:
        """A row for each case that the plan moves, with the partition that it goes `to`."""
        return results.moved_frame(self._state)

    @property
    def _state(self) -> SplitState:
        if not isinstance(state := self._proposal.state, SplitState):
            raise AttributeError("Only the repair of a split has frames of cases.")
        return state

    def __str__(self) -> str:
        proposal = self._proposal
        lines = [*proposal.lines, *self.warnings, *proposal.verdict.lines(), proposal.review.kind.limits]
        return AS_KEYWORDS("\n".join(lines))

    def _repr_html_(self) -> str:
        names = ["excluded_cases", "moved_cases"] if isinstance(self._proposal.state, SplitState) else []
        frames = {name: getattr(self, name) for name in names}
        return results.notebook_html(sentence(self.verdict), str(self).splitlines(), frames)


@dataclass(frozen=True)
class Score:
    """A model's score. Print it to read it. `report` is what `score --json` prints."""

    report: dict[str, Any]
    warnings: tuple[str, ...]
    complete: bool  # every case has one usable prediction
    _lines: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        return "\n".join([*self._lines, *(f"Warning: {warning}" for warning in self.warnings)])

    def _repr_html_(self) -> str:
        return results.text_html(str(self))


@dataclass(frozen=True)
class Export:
    """An export folder. Keep `head` somewhere else: it covers every file."""

    folder: Path
    head: str
    verdict: str
    valid: bool


@public(REPAIR_OPTIONS)
def repair(path: PathLike | dict[str, Any], *, lock: str | Sequence[str] = (), **options: Any) -> Repair:
    """Plan as `inspector repair --dry-run` does; `lock` takes ids. Raises InputError or NoPlanError.

    `path` is a file or an export, or a split in memory, such as the result of `scan`.
    """
    request = repair_request(options)
    locked = (lock,) if isinstance(lock, str) else tuple(lock)
    request = replace(request, plan=replace(request.plan, locked=locked))
    review = _review_in_memory(path) if isinstance(path, dict) else read_review(Path(path))
    proposal = propose(review, request, silent)
    plan, verdict = proposal.planned.details, proposal.verdict
    moved, excluded, optimal, bound = (
        (plan.moved, plan.excluded, plan.optimal, plan.bound) if plan else (0, 0, False, None)
    )
    return Repair(
        verdict.text,
        verdict.passes,
        moved,
        excluded,
        optimal,
        bound,
        tuple(map(AS_KEYWORDS, proposal.warnings)),
        proposal,
    )


@public()
def export(
    plan: Repair,
    folder: PathLike,
    *,
    reviewer: str,
    reason: str = "",
    sign: PathLike = "",
    force: bool = False,
) -> Export:
    """Record the plan in the trail, and write the export into a new or empty folder. Raises InputError."""
    written = plan._proposal.export(ExportRequest(Path(folder), reviewer, os.fspath(sign), force), reason)
    return Export(Path(folder), written.head, plan.verdict, plan.valid)


@public()
def verify(
    folder: PathLike,
    *,
    head: str | None = None,
    require_valid: bool = False,
    require_approval: bool = False,
    signers: PathLike | None = None,
    data: PathLike | None = None,
) -> Export:
    """Check as `inspector verify` does. Raises VerificationError, an InputError, where that fails."""
    review = read_export(Path(folder))
    signers, data = (None if path is None else Path(path) for path in (signers, data))
    check_requirements(
        review, Requirements(head, require_valid, require_approval, signers=signers, data=data)
    )
    return Export(Path(folder), review.trail.events[-1].hash, review.verdict.text, review.verdict.passes)


@public(all_options(ApplyOptions))
def apply(
    export: Export | Repair | PathLike,
    source: Data = None,
    output: PathLike | None = None,
    *,
    force: bool = False,
    **options: Any,
) -> Any:
    """The corrected data set, as `inspector apply` makes it. Raises InputError.

    It takes an export, or the `Repair` of a split, which leaves no trail. A source on disk is written to
    `output`, and an `Applied` says what was done. A frame, a mapping of frames or a `DatasetDict` comes back
    as a new object of its kind. Picture tasks take no source, and are written in the form that was opened.
    """
    is_on_disk = source is None or isinstance(source, str | os.PathLike)
    if is_on_disk == (output is None):
        raise TypeError("A source on disk needs an output folder, and one in memory takes none.")
    review = _reviewed(export)
    if output is None:
        return review.kind.correct_in_memory(review.outcome, review.path, source)
    request = ApplyRequest(
        review.path, Path(output), filled(ApplyOptions, options | {"source": source or None})
    )
    return apply_review(review, request, force=force)


@public(all_options(ScoreOptions))
def score(data: Export | Repair | PathLike | dict[str, Any], predictions: Data, **options: Any) -> Score:
    """Score a model as `inspector score` does. Raises InputError.

    `data` is anything that `repair` or `apply` takes. For a split, the predictions may be a frame.
    """
    scoring, predictions = filled(ScoreOptions, options), as_path(predictions)
    if isinstance(data, str | os.PathLike):
        report = score_path(Path(data), predictions, scoring)
    else:
        review = _review_in_memory(data) if isinstance(data, dict) else _reviewed(data)
        report = review.kind.score(review.outcome, predictions, scoring)
    warnings, lines = (tuple(map(AS_KEYWORDS, texts)) for texts in (report.warnings, report.lines))
    return Score(json.loads(report.json), warnings, report.is_complete, lines)


def _reviewed(given: Export | Repair | PathLike) -> AnyReview:
    if isinstance(given, Repair):
        return given._proposal.review.with_state(given._proposal.state)
    return read_export(given.folder if isinstance(given, Export) else Path(given))


def _review_in_memory(document: dict[str, Any]) -> AnyReview:
    """A scan's result is taken as it was built, unless the caller has edited it since."""
    path = (document.path if isinstance(document, Scanned) else None) or Path(_IN_MEMORY)
    if isinstance(document, Scanned) and (outcome := document._as_scanned()):
        return Review(kind_named(SPLIT.name), path.name, path.absolute(), outcome)
    return new_review(Source(path, SPLIT.name, dump_json(document)))
