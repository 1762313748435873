"""A review: an original, and the events that lead from it to the corrected data."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic

import msgspec

from inspector.base import VERSION
from inspector.base.errors import MisfitError, refusal
from inspector.base.progress import Progress, silent
from inspector.base.verdict import Verdict
from inspector.base.words import quoted, shown
from inspector.review import earlier, events
from inspector.review.events import Body, BrokenTrailError, Event, NewerFormatError, Options, Origin, Subject
from inspector.review.kind import C, Constraints, Edit, Kind, Outcome, Row, S, kind_named
from inspector.review.source import Source, plain_name
from inspector.review.trail import Trail


@dataclass(frozen=True, eq=False)
class Review(Generic[S, C]):
    """Immutable: each event gives a new review. The trail stays empty until the first one."""

    kind: Kind[S, C]
    name: str
    path: Path  # where it was opened from
    outcome: Outcome[S]
    trail: Trail = field(default_factory=Trail)
    # Signatures, and the trails of merged and carried reviews, by their paths in an export.
    attachments: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def state(self) -> S:
        return self.outcome.state

    @property
    def verdict(self) -> Verdict:
        return self.kind.verdict(self.state)

    @property
    def remarks(self) -> Sequence[str]:
        return self.kind.remarks(self.state, self.trail.events, self.attachments)

    @property
    def inputs(self) -> list[Path]:
        """The paths that no output may replace or lie in."""
        return [self.path, *self.kind.data_paths(self.outcome), *self.kind.source_files(self.outcome)]

    @property
    def constraints(self) -> Constraints:
        """What the repairs that stand were told to leave as it is, such as the frozen partitions."""
        standing = set(self.trail.standing)
        in_force = (each for each in self.trail.events if each.seq in standing or each.action == events.NOTE)
        return self.kind.constraints_in(each.body().options for each in in_force)

    def change_of(self, seq: int) -> C:
        return msgspec.json.decode(self.trail.events[seq].body().change, type=self.kind.change_type)

    def standing_decisions(self) -> Iterator[tuple[Event, Row, Event | Origin]]:
        """Each thing that a standing edit changed: the event, the row, and who first decided it."""
        for seq in self.trail.standing:
            event = self.trail.events[seq]
            authors: dict[Subject, list[Event | Origin]] = defaultdict(list)
            for origin in event.origins:
                for subject in origin.subjects:
                    authors[subject].append(origin)
            for row in self.kind.change_rows(self.change_of(seq)):
                for author in (authors and authors.get(self.kind.subject_of(row))) or [event]:
                    yield event, row, author

    def first_authors(self) -> dict[Subject, list[Event | Origin]]:
        """Who made the decision that stands on each subject. Merged reviews that agreed give several."""
        latest: dict[Subject, tuple[int, list[Event | Origin]]] = {}
        for event, row, author in self.standing_decisions():
            subject = self.kind.subject_of(row)
            if subject not in latest or latest[subject][0] != event.seq:
                latest[subject] = event.seq, []
            latest[subject][1].append(author)
        return {subject: authors for subject, (_, authors) in latest.items()}

    def edited(self, edit: Edit[C], reviewer: str) -> "Review[S, C]":
        """An edit that changes nothing leaves no event, except that a carry or a merge records heads."""
        if edit.action not in self.kind.actions:
            raise ValueError(f"{edit.action} is not among the kind's actions, so no release could read it")
        if not edit.change and edit.action not in (events.CARRY, events.MERGE):
            return self
        if self.kind.needs_reason(edit.change) and not edit.reason.strip():
            raise refusal("", "This decision needs a reason.", "Give a reason. It is recorded in the trail.")
        details: dict[str, object] = {"change": edit.change}
        if edit.options:
            details["options"] = dict(edit.options)
        if edit.origins:
            details["origins"] = edit.origins
        review = self._with_event(reviewer, edit.action, edit.reason, edit.change.describe(), **details)
        if edit.earlier_files:
            review = replace(review, attachments=earlier.joined(review.attachments, edit.earlier_files))
        return review._after(edit.change)

    def undone(self, reviewer: str) -> "Review[S, C]":
        if not self.trail.standing:
            return self
        seq = self.trail.standing[-1]
        return self._with_event(reviewer, events.UNDO, "", target=seq)._after(self.change_of(seq).inverse())

    def redone(self, reviewer: str) -> "Review[S, C]":
        if not self.trail.undone:
            return self
        seq = self.trail.undone[-1]
        return self._with_event(reviewer, events.REDO, "", target=seq)._after(self.change_of(seq))

    def noted(self, reviewer: str, text: str, about: str = "") -> "Review[S, C]":
        return self._with_event(reviewer, events.NOTE, text, about=events.encodable(about))

    def constrained(self, reviewer: str, text: str, options: Options) -> "Review[S, C]":
        """A note for a repair that changed nothing. It keeps the repair's constraints, which bind a merge."""
        return self._with_event(reviewer, events.NOTE, text, about="", options=dict(options))

    def check_may_approve(self, reviewer: str) -> None:
        if self.trail.has_edited(reviewer):
            hint = "Export the review, and ask someone else to approve it."
            raise refusal("", f"{shown(reviewer)} made edits, and so cannot approve them.", hint)

    def approved(self, reviewer: str, reason: str = "") -> "Review[S, C]":
        return self._with_event(reviewer, events.APPROVE, reason)

    def with_attachments(self, more: Mapping[str, bytes]) -> "Review[S, C]":
        return replace(self, attachments={**self.attachments, **more})

    def exported(self, reviewer: str, files: dict[str, str], signature: str = "") -> "Review[S, C]":
        """The event states the format again, since a later release may export what an earlier one began."""
        details = {"format": events.FORMAT, "program": VERSION, "files": files}
        if signature:
            details["signature"] = signature
        return self._with_event(reviewer, events.EXPORT, "", "", **details)

    def opened(self, reviewer: str) -> "Review[S, C]":
        """The review with its `open` event, which is added if the trail is still empty."""
        if not reviewer.strip():
            raise refusal("", "The trail needs the reviewer's name.", "Give a name that is not blank.")
        if self.trail.events:
            return self
        line = events.write_line(
            None,
            reviewer,
            events.OPEN,
            "",
            format=events.FORMAT,
            program=VERSION,
            kind=self.kind.name,
            id=secrets.token_hex(16),
            name=events.encodable(self.name),
            original_sha256=self.outcome.original.sha256,
        )
        return self.with_line(line)

    def with_line(self, line: bytes, summary: str = "") -> "Review[S, C]":
        """Append an event that this program wrote. The state does not change."""
        body = events.decode_body(line)
        event = Event.of(body, summary or _summary(body), line)
        return replace(self, trail=self.trail.extended([event]))

    def replayed(self, lines: Iterable[bytes], is_checked: bool = False) -> "Review[S, C]":
        """This original with the given trail. Only recorded changes are applied.

        Raises BrokenTrailError, or NewerFormatError for an action that this release does not know.
        `is_checked`: the caller has already put every line through `read_line`.
        """
        read = list(self._read(lines, is_checked))
        trail = Trail().extended(event for event, _ in read)
        if trail.events and trail.events[0].body().original_sha256 != self.outcome.original.sha256:
            raise BrokenTrailError(0, "It names another original than the one that is there.")
        seqs, changes = [], []
        for event, change in read:
            if event.action in (events.UNDO, events.REDO) and event.target is not None:
                change = read[event.target][1]
            if change is not None:
                seqs.append(event.seq)
                changes.append(change.inverse() if event.action == events.UNDO else change)
        try:
            state = self.outcome.first.after(changes) if changes else self.outcome.first
        except MisfitError as error:
            raise BrokenTrailError(seqs[error.number], f"It cannot be replayed. {error.cause}") from error
        return replace(self, trail=trail).with_state(state)

    def journal_lines(self, rows: Iterable[bytes]) -> Iterator[bytes]:
        """The checked lines of the trail that a journal of this original holds. Raises BrokenTrailError."""
        prev = None
        for seq, line in enumerate(rows):
            body = events.read_line(line, seq, prev)
            if body.packed and body.change == events.ABSENT:
                try:
                    line = events.with_change(line, self.kind.unpack(self.state, body.packed))
                except ValueError as error:
                    raise _unreadable(seq, error) from error
                body = events.decode_body(line)
            yield line
            prev = body.hash

    def _read(self, lines: Iterable[bytes], is_checked: bool) -> Iterator[tuple[Event, C | None]]:
        decode, prev = msgspec.json.Decoder(self.kind.change_type).decode, None
        for seq, line in enumerate(lines):
            body = events.decode_body(line) if is_checked else events.read_line(line, seq, prev)
            if body.action not in (*events.COMMON_ACTIONS, *self.kind.actions):
                raise NewerFormatError(
                    f"Event {seq} has the action {quoted(body.action)}, which this release does not know."
                )
            try:
                change = None if body.action in events.COMMON_ACTIONS else decode(body.change)
            except msgspec.ValidationError as error:
                raise _unreadable(seq, error) from error
            if change is not None and self.kind.needs_reason(change) and not body.reason.strip():
                raise BrokenTrailError(seq, "It lacks the reason that such a decision needs.")
            yield Event.of(body, _summary(body) if change is None else change.describe(), line), change
            prev = body.hash

    def _with_event(
        self, reviewer: str, action: str, reason: str, summary: str = "", **details: object
    ) -> "Review[S, C]":
        review = self.opened(reviewer)
        line = events.write_line(review.trail.last, reviewer, action, reason, **details)
        return review.with_line(line, summary)

    def with_state(self, state: S) -> "Review[S, C]":
        return replace(self, outcome=replace(self.outcome, state=state))

    def _after(self, change: C) -> "Review[S, C]":
        try:
            return self.with_state(self.state.after([change]))
        except MisfitError as error:
            raise refusal("", f"The change no longer fits. {error.cause}", "Make it again.") from error


AnyReview = Review[Any, Any]


def new_review(source: Source, progress: Progress = silent) -> AnyReview:
    kind = kind_named(source.kind)
    path = source.path.absolute()
    return Review(kind, plain_name(path.resolve().name), path, kind.read(source, progress))


def _unreadable(seq: int, error: Exception) -> BrokenTrailError:
    return BrokenTrailError(seq, f"Its change cannot be read ({shown(str(error), 200)}).")


def _summary(body: Body) -> str:
    return {
        events.OPEN: f"Opened {shown(plain_name(body.name))}",
        events.NOTE: f"Note on {shown(body.about, 30)}" if body.about else "Note",
        events.UNDO: f"Undid event {body.target}",
        events.REDO: f"Redid event {body.target}",
        events.APPROVE: "Approved",
        events.EXPORT: "Exported",
    }[body.action]
