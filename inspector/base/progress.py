"""How a long job tells what it is doing."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float | None = None, /) -> None:
        """`fraction` is the share of the whole job that is done, when that is known."""


def silent(stage: str, fraction: float | None = None, /) -> None:
    """Progress that nobody watches."""


def part_of_job(progress: Progress, start: float, share: float) -> Progress:
    """Progress within one part of the job, which never goes back."""
    reached = 0.0

    def report(stage: str, fraction: float | None = None, /) -> None:
        nonlocal reached
        reached = max(reached, fraction or 0)
        progress(stage, start + share * reached)

    return report
