"""The verdict on data of any kind, as the commands, the window and the report all give it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from inspector.base.words import sentence


class Status(IntEnum):
    """Each value is the exit code of `check`."""

    CLEAN, FINDINGS, INCONCLUSIVE = 0, 1, 3

    @classmethod
    def of(cls, is_clean: bool) -> "Status":
        return cls.CLEAN if is_clean else cls.FINDINGS


@dataclass(frozen=True)
class Verdict:
    status: Status
    text: str  # such as: no leak found after 12 exclusions
    basis: str = ""  # a sentence on the evidence that it rests on
    holes: tuple[str, ...] = ()  # a sentence for each thing that the evidence misses

    @property
    def passes(self) -> bool:
        return self.status is Status.CLEAN

    @property
    def explanation(self) -> list[str]:
        """The basis and the holes."""
        return [text for text in (self.basis, *self.holes) if text]

    def lines(self) -> list[str]:
        return [sentence(self.text), *self.explanation]


@dataclass(frozen=True)
class CheckResult:
    """The result of a check, as text and as JSON. Each is computed only when it is asked for."""

    status: Status
    json: Callable[[], bytes | Iterator[bytes]]
    lines: Callable[[], list[str]]  # for people
    ends_in_verdict: bool = False  # otherwise the lines start with it
