"""A hole is something that was not understood or not compared. Data with a hole and no leak does not pass."""

import msgspec

from inspector.base.spelling import AS_STORED, from_stored


class Answer(msgspec.Struct, frozen=True):
    """One way to close a hole. The window shows it as a button."""

    label: str
    options: tuple[tuple[str, str], ...]  # each option's name and value, to add to the scan


class Hole(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str  # a code for programs, such as "unreadable"
    text: str  # ordinary sentences, which mention the option that closes it
    answers: tuple[Answer, ...] = ()
    name: str = ""  # tells several holes of one kind apart

    def __str__(self) -> str:
        return self.text

    def to_store(self) -> "Hole":
        """As a split holds it."""
        return msgspec.structs.replace(self, text=AS_STORED(self.text))

    def from_store(self) -> "Hole":
        """As it is shown, whatever a split from elsewhere holds."""
        return msgspec.structs.replace(self, text=from_stored(self.text, 2000))
