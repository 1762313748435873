"""Proving the names in a review against a file of allowed signers.

An event is proven by its author's signature on that event or on a later one of the same trail. A carried or
merged decision is proven when the trail that it came from is proven, and its first author made that very
decision there. The signature of whoever brought it in proves nothing about its author.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from inspector.base.words import listed, quoted
from inspector.review import events, signatures
from inspector.review.earlier import is_earlier_trail
from inspector.review.events import Body, Subject
from inspector.review.kind import Row
from inspector.review.review import AnyReview

_Author = tuple[str, datetime, str]  # a name, with the time and the reason of the decision


def why_unproven(review: AnyReview, signers: Path, needs_approval: bool) -> str | None:
    """A sentence on the first name that is not proven. The review must come from `read_export`."""
    signatures.check_signers_file(signers)
    cause = next(_Prover(review, signers).faults(), None)
    return cause or (_shared_key(review, signers) if needs_approval else None)


class _Prover:
    def __init__(self, review: AnyReview, signers: Path) -> None:
        self._kind = review.kind
        self._own = [event.body() for event in review.trail.events]
        trails = (
            list(map(events.decode_body, text.splitlines()))
            for name, text in review.attachments.items()
            if is_earlier_trail(name) and text
        )
        self._earlier = {trail[-1].hash: trail for trail in trails}
        self._signed: set[tuple[str, str]] = set()  # a name, and the hash of an event
        self._failures: dict[str, str] = {}
        for signature in signatures.signatures_in(review.attachments).values():
            if (failure := signature.why_not_by(signature.signer, signers)) is None:
                self._signed.add((signature.signer, signature.event))
            else:
                self._failures[signature.signer] = failure

    def faults(self) -> Iterator[str]:
        """Goes through the review's own trail, and then through each trail that decisions came from."""
        trails, reached, claims = [(self._own, "")], set(), []
        for trail, where in trails:  # the list grows as earlier trails are reached
            yield from self._unsigned(trail, where)
            for event in trail:
                for head in _heads(event):
                    if head not in self._earlier:
                        if event.origins:
                            yield _no_trail(event, where)
                    elif head not in reached:
                        reached.add(head)
                        trails.append((self._earlier[head], f" of the earlier review {head[:12]}"))
                        self._accept_own_work(event, self._earlier[head])
                claims += [(event, where)] if event.origins else []
        made = self._decisions([trail for trail, _ in trails]) if claims else {}
        for event, where in claims:
            yield from self._misattributed(event, where, made)

    def _accept_own_work(self, merge: Body, trail: Sequence[Body]) -> None:
        """The window can merge a review that was never exported. The merger signs for their events in it."""
        if trail[-1].action != events.EXPORT:
            self._signed.add((merge.reviewer, trail[-1].hash))

    def _unsigned(self, trail: Sequence[Body], where: str) -> Iterator[str]:
        places = {event.hash: event.seq for event in trail}
        covered: dict[str, int] = defaultdict(lambda: -1)
        for name, digest in self._signed:
            covered[name] = max(covered[name], places.get(digest, -1))
        for event in trail:
            if event.seq > covered[name := event.reviewer]:
                cause = (
                    f"Event {event.seq}{where} names {quoted(name)}, "
                    "and no key listed for that name has signed it."
                )
                yield f"{cause} ssh-keygen says: {self._failures[name]}" if name in self._failures else cause

    def _decisions(self, trails: Sequence[Sequence[Body]]) -> dict[_Author, set[Row]]:
        """What each author decided in person, and did not take from another review."""
        made: dict[_Author, set[Row]] = defaultdict(set)
        for event in (event for trail in trails for event in trail):
            taken = {subject for origin in event.origins for subject in origin.subjects}
            for subject, decisions in self._by_subject(event).items():
                if subject not in taken:
                    made[event.reviewer, event.time, event.reason] |= decisions
        return made

    def _misattributed(self, event: Body, where: str, made: Mapping[_Author, set[Row]]) -> Iterator[str]:
        decisions = self._by_subject(event)
        for origin in event.origins:
            own = made.get((origin.reviewer, origin.time, origin.reason), set())
            if not own or not all(decisions.get(subject, set()) <= own for subject in origin.subjects):
                name = quoted(origin.reviewer)
                yield f"Event {event.seq}{where} credits {name} with a decision that no signed trail shows."

    def _by_subject(self, event: Body) -> dict[Subject, set[Row]]:
        """Empty for an event with no change that can be read, so that it proves nothing."""
        try:
            change = msgspec.json.decode(event.change, type=self._kind.change_type)
        except msgspec.ValidationError:
            return {}
        decisions: dict[Subject, set[Row]] = defaultdict(set)
        for row in self._kind.change_rows(change):
            decisions[self._kind.subject_of(row)].add(self._kind.decision_of(row))
        return decisions


def _heads(event: Body) -> list[str]:
    """The heads of the reviews that a carry or a merge took its decisions from."""
    if event.action == events.CARRY:
        return [str(event.options.get("earlier_head"))] if event.origins else []
    heads = event.options.get("heads") if event.action == events.MERGE else None
    return list(map(str, heads)) if isinstance(heads, list) else []


def _no_trail(event: Body, where: str) -> str:
    names = listed(list(dict.fromkeys(origin.reviewer for origin in event.origins)))
    return f"Event {event.seq}{where} takes decisions from {names}, and the export lacks their signed trail."


def _shared_key(review: AnyReview, signers: Path) -> str | None:
    """An approval counts only if the key that signed it is listed for none of the editors."""
    trail, found = review.trail, signatures.signatures_in(review.attachments).values()
    if trail.approval is None:
        return None
    for approval in (each for each in trail.approvals if not trail.has_edited(each.reviewer)):
        since = {event.hash for event in trail.events[approval.seq :]}
        for signature in (each for each in found if each.signer == approval.reviewer and each.event in since):
            names = signature.signer, *trail.editor_names()
            if [name for name in names if signature.why_not_by(name, signers) is None] == [signature.signer]:
                return None
    return f"The key that signed the approval of {quoted(trail.approval.reviewer)} is also an editor's."
