"""What an import tells the user without stopping."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """A choice that was made for the user or, as a warning, a reason to doubt the verdict."""

    text: str
    is_warning: bool = False


def warning(text: str) -> Note:
    return Note(text, is_warning=True)
