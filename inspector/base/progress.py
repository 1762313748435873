"""How a long job tells what it is doing."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float | None = None, /) -> None:
        """`fraction` is the share of the whole job that is done, when that is known."""


def silent(stage: str, fraction: float | None = None, /) -> None:
    """Progress that nobody watches."""
