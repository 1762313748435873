"""How a long job tells what it is doing."""

import time
from typing import Protocol

_UNITS = ("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)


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


class ByteProgress:
    """Progress through files, with the bytes that are done, the rate and the time left."""

    def __init__(self, progress: Progress, stage: str, total: int) -> None:
        self._progress, self._stage, self._total = progress, stage, total
        self._done, self._start = 0, time.monotonic()
        self.show()

    def finish(self, size: int) -> None:
        """A file of this size is done."""
        self._done += size
        self.show()

    def show(self, position: int = 0) -> None:
        """`position` is how far the present file has been read."""
        done = min(self._done + position, self._total)
        text = f"{self._stage}: {byte_count(done)} of {byte_count(self._total)}"
        if done:
            rate = done / max(time.monotonic() - self._start, 1e-3)
            text += f", {byte_count(rate)}/s, {_duration((self._total - done) / rate)} left"
        self._progress(text, done / max(self._total, 1))


def byte_count(size: float) -> str:
    """Such as `1.2 GB`."""
    unit, factor = next((each for each in _UNITS if size >= each[1]), _UNITS[-1])
    return f"{size / factor:,.{int(size < 10 * factor)}f} {unit}"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
