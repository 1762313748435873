"""Whether a case of one split is the same case as the one with its id in another."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
import numpy as np

from inspector.base.arrays import Flags, Indices
from inspector.base.codes import NONE
from inspector.base.jsonfile import parse_json
from inspector.split.format.file_list import CaseFile
from inspector.split.model import Categories, Split

_CHANGED = "the case's content has changed"
_UNREADABLE = "the case's file cannot be read here"
_UNRECORDED = "the earlier export has no record of the case's file"


@dataclass(frozen=True, eq=False)
class CaseVersions:
    """What some cases of a split hold."""

    split: Split
    cases: list[msgspec.Raw]  # as the file has them, in its order
    files: Mapping[str, CaseFile]  # by id
    corrected_labels: Categories | None = None

    def columns(self, case: int) -> dict[str, str]:
        """The values that are not blank, by the user's column names, which no import option changes."""
        names = {column.key: column.name for column in self.split.metadata.columns}
        return {
            names.get(key, key): value if isinstance(value, str) else json.dumps(value, sort_keys=True)
            for key, value in parse_json(bytes(self.cases[self.split.rows[case]]), "").items()
            if key not in ("id", "partition") and value not in (None, "")
        }

    def digest(self, case: int) -> str | None:
        """The digest of its file that the export recorded or, if there is none, that the scan did."""
        if (file := self.files.get(self.split.id(case))) is not None:
            return file.sha256
        paths = self.split.paths
        return None if paths is None else self.split.metadata.scanned_files.get(paths[case])

    def column_of(self, key: str) -> str:
        return next((column.name for column in self.split.metadata.columns if column.key == key), key)


def differences(
    earlier: CaseVersions, now: CaseVersions, cases: Indices, matches: Indices
) -> dict[str, Flags]:
    """For each way in which a case can differ from its new version, flags the earlier cases that do."""
    found = {reason: np.zeros(len(earlier.split), bool) for reason in (_CHANGED, _UNREADABLE, _UNRECORDED)}
    for case, match in zip(cases.tolist(), matches.tolist(), strict=True):
        if match != NONE and (reason := _difference(earlier, case, now, match)):
            found[reason][case] = True
    return found


def _difference(earlier: CaseVersions, case: int, now: CaseVersions, match: int) -> str:
    """A new column, a file that only moved and a label that the review gave do not count as changes."""
    name, before = earlier.split.id(case), earlier.columns(case)
    old_file, new_file = earlier.digest(case), now.files[name].sha256 if name in now.files else None
    if old_file and new_file:
        before.pop(earlier.column_of("path"), None)
    corrected, labels = earlier.corrected_labels, now.split.labels
    if corrected and labels and corrected.name(case) == labels.name(match):
        before.pop(earlier.column_of("label"), None)
    if not before.items() <= now.columns(match).items():
        return _CHANGED
    if old_file == new_file or (old_file is None and earlier.split.paths is None):
        return ""
    return _UNRECORDED if old_file is None else _UNREADABLE if new_file is None else _CHANGED
