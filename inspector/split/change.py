"""An edit of a split as the trail records it: by id, with the values before and after."""

from collections.abc import Sequence

import msgspec

from inspector.base.words import counted, shown


class Move(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for excluded."""

    source: str | None = msgspec.field(name="from")
    to: str | None
    ids: Sequence[str]


class Membership(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    group: str
    ids: list[str]


class SplitChange(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Its parts are independent of each other, and none names a case or a link twice."""

    moves: list[Move] = []
    revoked: list[tuple[str, str]] = []
    declared: list[tuple[str, str]] = []
    left: list[Membership] = []
    joined: list[Membership] = []
    locked: list[str] = []
    unlocked: list[str] = []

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
        )

    def id_lists(self) -> list[Sequence[str]]:
        """Every id, in one list for each part."""
        return [
            *(move.ids for move in self.moves),
            *([end for pair in pairs for end in pair] for pairs in (self.revoked, self.declared)),
            *(membership.ids for membership in (*self.left, *self.joined)),
            self.locked,
            self.unlocked,
        ]

    def describe(self) -> str:
        arrivals: dict[str | None, list[Sequence[str]]] = {}
        for move in self.moves:
            arrivals.setdefault(move.to, []).append(move.ids)
        parts = [
            f"excluded {_cases(lists)}" if to is None else f"moved {_cases(lists)} to {shown(to, 30)}"
            for to, lists in arrivals.items()
        ]
        for verb, pairs in (("revoked", self.revoked), ("declared", self.declared)):
            if len(pairs) == 1:
                parts.append(f"{verb} the link {shown(pairs[0][0], 30)} – {shown(pairs[0][1], 30)}")
            elif pairs:
                parts.append(f"{verb} {counted(len(pairs), 'link')}")
        for wording, groups in (("took {} out of {}", self.left), ("put {} back in {}", self.joined)):
            if groups:
                where = shown(groups[0].group, 30) if len(groups) == 1 else counted(len(groups), "group")
                parts.append(wording.format(_cases([group.ids for group in groups]), where))
        for verb, ids in (("locked", self.locked), ("unlocked", self.unlocked)):
            if ids:
                parts.append(f"{verb} {_cases([ids])}")
        text = ", ".join(parts) or "changed nothing"
        return text[0].upper() + text[1:]


def _cases(lists: list[Sequence[str]]) -> str:
    count = sum(map(len, lists))
    return shown(next(ids[0] for ids in lists if ids), 30) if count == 1 else counted(count, "case")
