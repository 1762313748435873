"""The errors that users see. Anything that a user can put right is an InputError."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.base.spelling import AS_FLAGS, Spelling

# More than this many faults are counted but not kept.
MAX_FAULTS = 200


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong: where (`links[17]`, `row 12`), why, and what to do about it."""

    place: str
    cause: str
    hint: str = ""

    def __str__(self) -> str:
        located = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{located} {self.hint}".rstrip()


class InputError(Exception):
    """A file or a request that cannot be used. `total` counts the faults, listed or not."""

    def __init__(self, file: str | Path, faults: Sequence[Fault], total: int = 0) -> None:
        self.file = str(file)
        self.faults = tuple(faults[:MAX_FAULTS])
        self.total = max(total, len(faults))
        super().__init__(self.file, self.faults, self.total)

    def __str__(self) -> str:
        return AS_FLAGS(self.message)

    def spell(self, spelling: Spelling) -> None:
        """Write the mentions of options as one front end does."""
        self.faults = tuple(
            replace(each, place=spelling(each.place), cause=spelling(each.cause), hint=spelling(each.hint))
            for each in self.faults
        )
        self.args = self.file, self.faults, self.total

    @property
    def message(self) -> str:
        """With its mentions of options still to be spelled."""
        prefix = f"{self.file}: " if self.file else ""
        lines = [f"{prefix}{fault}" for fault in self.faults]
        if self.total > len(self.faults):
            lines.append(f"{prefix}and {self.total - len(self.faults):,} more faults.")
        return "\n".join(lines)


class VerificationError(InputError):
    """The folder is an export, and something in it is wrong, or is not as required."""


class NoPlanError(Exception):
    """No repair meets the constraints, or merged reviews conflict. The message says why, and what to do."""

    def __str__(self) -> str:
        return AS_FLAGS(self.message)

    def spell(self, spelling: Spelling) -> None:
        """Write the mentions of options as one front end does."""
        self.args = (spelling(self.message),)

    @property
    def message(self) -> str:
        """With its mentions of options still to be spelled."""
        return super().__str__()


class MisfitError(Exception):
    """A recorded change does not match the current state. `number` is its index among those applied."""

    def __init__(self, number: int, cause: str) -> None:
        self.number, self.cause = number, cause
        super().__init__(number, cause)


def refusal(file: str | Path, cause: str, hint: str = "", place: str = "") -> InputError:
    """An error with a single fault."""
    return InputError(file, [Fault(place, cause, hint)])


@contextmanager
def explained_os_errors(path: str | Path, doing: str, hint: str = "") -> Iterator[None]:
    """Turn the system's errors into ours: "It cannot be <doing>: <why>."."""
    try:
        yield
    except OSError as error:
        raise refusal(path, f"It cannot be {doing}: {error.strerror or error}.", hint) from error
