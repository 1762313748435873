"""From a split to its repair, the export and the corrected data set."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.api.edge import PathLike, public
from inspector.base.progress import silent
from inspector.review.export import ExportRequest
from inspector.review.repairing import Proposal, propose
from inspector.review.verify import Requirements, check_requirements, read_export
from inspector.split.repair.options import DEFAULT_TIME_LIMIT


@dataclass(frozen=True)
class Repair:
    """A plan that has changed nothing yet. Print it to read it; pass it to `export` to carry it out."""

    verdict: str
    valid: bool
    moved: int  # this and the next three: of a split
    excluded: int
    optimal: bool
    bound: int | None
    warnings: tuple[str, ...]
    _proposal: Proposal = field(repr=False, compare=False)

    def __str__(self) -> str:
        proposal = self._proposal
        return "\n".join(
            [*proposal.lines, *self.warnings, *proposal.verdict.lines(), proposal.review.kind.limits]
        )


@dataclass(frozen=True)
class Export:
    """An export folder. Keep `head` somewhere else: it covers every file."""

    folder: Path
    head: str
    verdict: str
    valid: bool


@public()
def repair(
    path: PathLike,
    *,
    strategy: str | None = None,
    tolerance: int = 0,
    balance: bool = False,
    dedupe: bool = False,
    into: str | None = None,
    protect: str | Sequence[str] = (),
    freeze: str | Sequence[str] = (),
    lock: str | Sequence[str] = (),
    carry: PathLike | Sequence[PathLike] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Repair:
    """Plan as `inspector repair --dry-run` does; `lock` takes ids. Raises InputError or NoPlanError."""
    flags: dict[str, object] = {
        "strategy": strategy or "",
        "tolerance": tolerance,
        "balance": balance,
        "dedupe": dedupe,
        "into": into,
        "time_limit": time_limit,
    }
    for flag, names in (("protect", protect), ("freeze", freeze), ("locked", lock)):
        flags[flag] = (names,) if isinstance(names, str) else tuple(names)
    exports = [carry] if isinstance(carry, str | os.PathLike) else carry or []
    proposal = propose(Path(path), flags, list(map(Path, exports)), silent)
    plan, verdict = proposal.planned.details, proposal.verdict
    moved, excluded, optimal, bound = (
        (plan.moved, plan.excluded, plan.optimal, plan.bound) if plan else (0, 0, False, None)
    )
    return Repair(
        verdict.text, verdict.passes, moved, excluded, optimal, bound, tuple(proposal.warnings), proposal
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


@public()
def apply(
    export: Export | PathLike,
    source: Any = None,
    output: PathLike | None = None,
    *,
    link: bool = False,
    force: bool = False,
) -> Any:
    """The corrected data set, as `inspector apply` makes it. Raises InputError.

    A source on disk is written to `output`, and an `Applied` says what was done. A frame, a mapping of
    frames or a `DatasetDict` comes back as a new object of its kind. Picture tasks take no source,
    and are written in the form that was opened.
    """
    from inspector.data.options import InMemory
    from inspector.picture_tasks.applying import apply_to_tasks, is_export_of_tasks
    from inspector.split.applying import apply_in_memory, run_apply  # only this needs the layouts

    folder = export.folder if isinstance(export, Export) else Path(export)
    is_on_disk = source is None or isinstance(source, str | os.PathLike)
    if is_on_disk == (output is None):
        raise TypeError("A source on disk needs an output folder, and one in memory takes none.")
    if output is None:
        return apply_in_memory(folder, InMemory(source))
    run = apply_to_tasks if is_export_of_tasks(folder) else run_apply
    return run(folder, Path(source) if source else None, Path(output), link=link, force=force)
