"""An edit of chains as the trail records it: by row and name, with the target before and after."""

import msgspec

from inspector.base.words import counted, shown


class RowEdit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A target of None stands for no row: `before` for one that is added, `after` for one removed."""

    row: int
    name: str
    before: str | None = msgspec.field(name="from")
    after: str | None = msgspec.field(name="to")

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "retargeted"

    def describe(self) -> str:
        name, before, after = (shown(text or "", 30) for text in (self.name, self.before, self.after))
        if self.before and self.after:
            return f"retargeted {name} from {before} to {after} (row {self.row:,})"
        return f"{self.verb} {name} → {before or after} (row {self.row:,})"


class ChainsChange(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Its edits apply in order."""

    rows: list[RowEdit]

    def __bool__(self) -> bool:
        return bool(self.rows)

    def inverse(self) -> "ChainsChange":
        return ChainsChange(
            [RowEdit(edit.row, edit.name, edit.after, edit.before) for edit in self.rows[::-1]]
        )

    def describe(self) -> str:
        if len(self.rows) == 1:
            text = self.rows[0].describe()
        else:
            verbs = [edit.verb for edit in self.rows]
            text = ", ".join(f"{verb} {counted(verbs.count(verb), 'row')}" for verb in dict.fromkeys(verbs))
        return text[0].upper() + text[1:] if text else "Changed nothing"
