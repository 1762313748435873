"""An edit of a split as the trail records it: by id, with the values before and after."""

from collections.abc import Sequence

import msgspec
import numpy as np
import zstandard

from inspector.base.words import counted, shown
from inspector.split.format.suspects import OPEN
from inspector.split.model import Split


class Move(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for excluded."""

    source: str | None = msgspec.field(name="from")
    to: str | None
    ids: list[str]


class Membership(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    group: str
    ids: list[str]


class Relabel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for no label."""

    source: str | None = msgspec.field(name="from")
    to: str | None
    ids: list[str]


class SuspectAnswer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A suspect is open, accepted or dismissed. Its groups are those that the original stores."""

    name: str
    source: str = msgspec.field(name="from")
    to: str


class SplitChange(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Its parts are independent of each other, and none names a case or a link twice."""

    moves: list[Move] = []
    revoked: list[tuple[str, str]] = []
    declared: list[tuple[str, str]] = []
    left: list[Membership] = []
    joined: list[Membership] = []
    locked: list[str] = []
    unlocked: list[str] = []
    confirmed: list[tuple[str, str]] = []
    unconfirmed: list[tuple[str, str]] = []
    confirmed_members: list[Membership] = []
    unconfirmed_members: list[Membership] = []
    labels: list[Relabel] = []
    answers: list[SuspectAnswer] = []

    def __bool__(self) -> bool:
        return any(msgspec.structs.astuple(self))

    def inverse(self) -> "SplitChange":
        return SplitChange(
            moves=[Move(move.to, move.source, move.ids) for move in self.moves],
            revoked=self.declared,
            declared=self.revoked,
            left=self.joined,
            joined=self.left,
            locked=self.unlocked,
            unlocked=self.locked,
            confirmed=self.unconfirmed,
            unconfirmed=self.confirmed,
            confirmed_members=self.unconfirmed_members,
            unconfirmed_members=self.confirmed_members,
            labels=[Relabel(each.to, each.source, each.ids) for each in self.labels],
            answers=[SuspectAnswer(each.name, each.to, each.source) for each in self.answers],
        )

    def id_lists(self) -> list[Sequence[str]]:
        """Every id, in one list for each part."""
        return [
            *(move.ids for move in self.moves),
            *([end for pair in pairs for end in pair] for pairs in (self.revoked, self.declared)),
            *(membership.ids for membership in (*self.left, *self.joined)),
            self.locked,
            self.unlocked,
            *([end for pair in pairs for end in pair] for pairs in (self.confirmed, self.unconfirmed)),
            *(each.ids for each in (*self.confirmed_members, *self.unconfirmed_members)),
            *(each.ids for each in self.labels),
        ]

    def describe(self) -> str:
        arrivals: dict[str | None, list[Sequence[str]]] = {}
        for move in self.moves:
            arrivals.setdefault(move.to, []).append(move.ids)
        parts = [
            f"excluded {_cases(lists)}" if to is None else f"moved {_cases(lists)} to {shown(to, 30)}"
            for to, lists in arrivals.items()
        ]
        for verb, pairs in (
            ("revoked", self.revoked),
            ("declared", self.declared),
            ("confirmed", self.confirmed),
            ("unconfirmed", self.unconfirmed),
        ):
            if len(pairs) == 1:
                parts.append(f"{verb} the link {shown(pairs[0][0], 30)} – {shown(pairs[0][1], 30)}")
            elif pairs:
                parts.append(f"{verb} {counted(len(pairs), 'link')}")
        for wording, groups in (
            ("took {} out of {}", self.left),
            ("put {} back in {}", self.joined),
            ("confirmed {} in {}", self.confirmed_members),
            ("unconfirmed {} in {}", self.unconfirmed_members),
        ):
            if groups:
                where = shown(groups[0].group, 30) if len(groups) == 1 else counted(len(groups), "group")
                parts.append(wording.format(_cases([group.ids for group in groups]), where))
        for verb, ids in (("locked", self.locked), ("unlocked", self.unlocked)):
            if ids:
                parts.append(f"{verb} {_cases([ids])}")
        if self.labels:
            to = f" as {shown(self.labels[0].to or 'nothing', 60)}" if len(self.labels) == 1 else ""
            parts.append(f"relabelled {_cases([each.ids for each in self.labels])}{to}")
        parts += [
            f"{'reopened' if each.to == OPEN else shown(each.to)} the suspect {shown(each.name, 40)}"
            for each in self.answers
        ]
        text = ", ".join(parts) or "changed nothing"
        return text[0].upper() + text[1:]


def unpacked_moves(split: Split, packed: bytes) -> SplitChange:
    """Journals of version 2 hold a long edit as zstd over MessagePack: a list of [from, to, bits], with a bit
    for each case in the order of the ids. Raises ValueError for other bytes.
    """
    try:
        rows = msgspec.msgpack.decode(
            zstandard.decompress(packed), type=list[tuple[str | None, str | None, bytes]]
        )
    except zstandard.ZstdError as error:
        raise ValueError(str(error)) from error
    moves = []
    for source, to, bits in rows:
        if len(bits) != (len(split) + 7) // 8:
            raise ValueError("it is for another number of cases")
        flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(split))
        moves.append(Move(source, to, split.ids_of(np.flatnonzero(flags))))
    return SplitChange(moves=moves)


def _cases(lists: list[Sequence[str]]) -> str:
    count = sum(map(len, lists))
    return shown(next(ids[0] for ids in lists if ids), 30) if count == 1 else counted(count, "case")
