"""The events of a review in order, and what follows from them: undo, redo, approval."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from inspector.review.events import APPROVE, OPEN, REDO, UNDO, BrokenTrailError, Event


@dataclass(frozen=True)
class Trail:
    events: tuple[Event, ...] = ()
    standing: tuple[int, ...] = ()  # the edits that are not undone; undo takes the last
    undone: tuple[int, ...] = ()  # redo takes the last
    approvals: tuple[Event, ...] = ()  # those that no edit has voided
    editors: frozenset[str] = frozenset()  # as `_person` gives their names

    @property
    def approval(self) -> Event | None:
        """The latest approval that counts. An approval of one's own edits does not."""
        return next((each for each in reversed(self.approvals) if not self.has_edited(each.reviewer)), None)

    @property
    def last(self) -> Event | None:
        return self.events[-1] if self.events else None

    @property
    def reviewers(self) -> list[str]:
        return list(dict.fromkeys(event.reviewer for event in self.events))

    def text(self) -> bytes:
        return b"".join(event.line + b"\n" for event in self.events)

    def editor_names(self) -> set[str]:
        """Everyone who made an edit, in each spelling of their name."""
        names = {origin.reviewer for event in self.events for origin in event.origins}
        return names | set(filter(self.has_edited, self.reviewers))

    def has_edited(self, reviewer: str) -> bool:
        return _person(reviewer) in self.editors

    def extended(self, events: Iterable[Event]) -> "Trail":
        added, standing, undone = tuple(events), list(self.standing), list(self.undone)
        approvals, editors = self.approvals, set(self.editors)
        for event in added:
            if (event.action == OPEN) != (event.seq == 0):
                raise BrokenTrailError(event.seq, "Only the first event opens a review, and it must.")
            if event.is_edit:
                standing.append(event.seq)
                undone = []
            elif event.action in (UNDO, REDO):
                source, target = (standing, undone) if event.action == UNDO else (undone, standing)
                if source[-1:] != [event.target]:
                    raise BrokenTrailError(event.seq, f"Event {event.target} is not next to {event.action}.")
                target.append(source.pop())
            else:
                approvals += (event,) * (event.action == APPROVE)
                continue
            approvals = ()
            editors.update(map(_person, [event.reviewer, *(origin.reviewer for origin in event.origins)]))
        return Trail(self.events + added, tuple(standing), tuple(undone), approvals, frozenset(editors))

    def approval_text(self) -> str:
        if (approval := self.approval) is not None:
            return f"Approved by {approval.reviewer} on {approval.time:%Y-%m-%d}."
        return f"Not approved. {self.why_not_approved()}" if self.approvals else "Not approved."

    def why_not_approved(self) -> str:
        if self.approvals:
            return f"The approval of {self.approvals[-1].reviewer}, who also made edits, does not count."
        was_approved = any(event.action == APPROVE for event in self.events)
        return "A later edit voided the approval." if was_approved else "Nobody has approved it."


def _person(name: str) -> str:
    """Names that differ only in letter case, spacing or punctuation belong to one person."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in folded if unicodedata.category(letter)[0] in "LMN") or folded
