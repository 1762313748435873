"""The events of a review in order, and what follows from them: undo, redo, approval."""

from collections.abc import Iterable
from dataclasses import dataclass

from inspector.review.events import APPROVE, OPEN, REDO, UNDO, BrokenTrailError, Event


@dataclass(frozen=True)
class Trail:
    events: tuple[Event, ...] = ()
    standing: tuple[int, ...] = ()  # the edits that are not undone; undo takes the last
    undone: tuple[int, ...] = ()  # redo takes the last
    approval: Event | None = None  # the one that no edit has voided

    @property
    def last(self) -> Event | None:
        return self.events[-1] if self.events else None

    @property
    def reviewers(self) -> list[str]:
        return list(dict.fromkeys(event.reviewer for event in self.events))

    def extended(self, events: Iterable[Event]) -> "Trail":
        added, standing, undone, approval = (
            tuple(events),
            list(self.standing),
            list(self.undone),
            self.approval,
        )
        for event in added:
            if (event.action == OPEN) != (event.seq == 0):
                raise BrokenTrailError(event.seq, "Only the first event opens a review, and it must.")
            if event.is_edit:
                standing.append(event.seq)
                undone, approval = [], None
            elif event.action in (UNDO, REDO):
                source, target = (standing, undone) if event.action == UNDO else (undone, standing)
                if source[-1:] != [event.target]:
                    raise BrokenTrailError(event.seq, f"Event {event.target} is not next to {event.action}.")
                target.append(source.pop())
                approval = None
            elif event.action == APPROVE:
                approval = event
        return Trail(self.events + added, tuple(standing), tuple(undone), approval)

    def approval_text(self) -> str:
        if self.approval is None:
            return "Not approved."
        name = self.approval.reviewer
        edited = any(event.is_edit and event.reviewer == name for event in self.events)
        also = ", who also made edits," if edited else ""
        return f"Approved by {name}{also} on {self.approval.time:%Y-%m-%d}."
