"""A suspect as a split stores it: a key that spans partitions, and the user's answer to it."""

import msgspec

from inspector.data.options import CaseOptions

OPEN, ACCEPTED, DISMISSED = "open", "accepted", "dismissed"


class SuspectRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    what: str  # sentences on the key and the evidence for it
    accept: tuple[tuple[str, str], ...]  # the options that make groups of it
    values: int
    shared: dict[str, int]  # for each partition, the cases that share their value with another one
    answer: str = OPEN
    examples: tuple[tuple[str, str], ...] = ()  # pairs of ids
    reached: tuple[str, ...] = ()  # the partitions where it has values
    # While it is open: the ids in each group, so that a review can accept it without the data set.
    groups: dict[str, list[str]] = {}

    @property
    def dismiss(self) -> tuple[tuple[str, str], ...]:
        return (("not-group", self.name),)

    @property
    def is_time(self) -> bool:
        return any(name == "time" for name, _ in self.accept)

    @property
    def outlasts_a_scan(self) -> bool:
        """A scan of the saved split may miss it: its finder may not run, and the ids are settled."""
        return any(name in ("as-group", "id") for name, _ in self.accept)

    def under(self, options: CaseOptions) -> "SuspectRecord":
        """With the answer that the options of an import or a scan give, if they give one."""
        name, argument = self.accept[0] if self.accept else ("", "")
        given = {"group": options.groups, "group-from": options.group_patterns, "time": (options.time,)}
        if argument in given.get(name, ()):
            return self.answered(ACCEPTED)
        return self.answered(DISMISSED) if self.answer == OPEN and self.name in options.not_groups else self

    def answered(self, answer: str) -> "SuspectRecord":
        return self if answer == OPEN else msgspec.structs.replace(self, answer=answer, groups={})
