"""The `inspector` key of a split file: what an import or an export left there."""

import os
from contextlib import suppress
from pathlib import Path, PurePath

import msgspec

from inspector.base.jsonfile import starts_with
from inspector.base.words import shown

STORED_KEY = "inspector"
STORED_VERSION = 1


class Column(msgspec.Struct, frozen=True):
    """A column of the user's table, and the key that holds it on each case."""

    name: str
    key: str


class ImportRecord(msgspec.Struct, frozen=True):
    links_left_out: int = 0
    warnings: tuple[str, ...] = ()


class Stored(msgspec.Struct, frozen=True):
    """The parts that a review reads. The rest is carried as it was written."""

    version: int = STORED_VERSION
    base: str = "."  # the folder that paths start from, as seen from the split file
    absolute_base: str = ""  # the same folder, for when an export has been moved and its pictures have not
    columns: tuple[Column, ...] = ()
    imports: tuple[ImportRecord, ...] = ()

    @property
    def links_left_out(self) -> int:
        return sum(record.links_left_out for record in self.imports)

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt a pass, which go with the split wherever its verdict is shown."""
        distinct = list(dict.fromkeys(warning for record in self.imports for warning in record.warnings))
        return [f"Warning at import: {shown(warning, 300)}" for warning in distinct[:10]]


def read_stored(raw: msgspec.Raw | None) -> Stored:
    """Never a fault: the audit does not depend on this key. A part of the wrong shape is passed over."""
    parts = {}
    if raw is not None and starts_with(raw, b"{"):
        members = msgspec.json.decode(raw, type=dict[str, msgspec.Raw])
        for field in msgspec.structs.fields(Stored):
            with suppress(KeyError, msgspec.ValidationError):
                parts[field.name] = msgspec.json.decode(members[field.name], type=field.type)
    return Stored(**parts)


def base_from(folder: Path, base: Path) -> str:
    """How a split file in `folder` names `base`, the folder that its cases' paths start from."""
    try:
        return PurePath(os.path.relpath(os.path.realpath(base), os.path.realpath(folder))).as_posix()
    except ValueError:  # another drive
        return base.absolute().as_posix()
