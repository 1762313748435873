"""A split as it was read: columns, not objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Floats, Indices
from inspector.base.order import sort_keys
from inspector.split.codes import NONE as NONE
from inspector.split.codes import codes_in
from inspector.split.stored import Stored

DEFAULT_PARTITIONS = ("development", "reserved")
# Nothing but what JavaScript's `trim` removes.
BLANK = r"^[\t-\r\x{FEFF}\x{2028}\x{2029}\p{Zs}]*$"
LIMITS_OF_THE_CHECK = "Only declared links are checked: a pass is no proof of independence."
_AT_ONCE = 50_000  # Python strings; making more holds the GIL long enough to stall the window


@dataclass(frozen=True, eq=False)
class Categories:
    """A column with few values: `codes` index the sorted `names`, and NONE stands for no value."""

    names: pl.Series
    codes: Indices

    @classmethod
    def of(cls, values: pl.Series) -> "Categories":
        names = values.drop_nulls().unique().sort()
        return cls(names, codes_in(values, names))

    def code(self, name: str) -> int | None:
        at = int(self.names.search_sorted(name, side="left"))
        return at if at < len(self.names) and self.names[at] == name else None

    def name(self, item: int) -> str:
        code = int(self.codes[item])
        return "" if code == NONE else str(self.names[code])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Parallel to the links. A missing score is NaN."""

    scores: Floats
    sources: Categories
    groups: Categories


@dataclass(frozen=True, eq=False)
class Split:
    """A case is its index in `ids`, which are sorted, so sorting cases sorts their ids."""

    ids: pl.Series
    keys: pl.Series  # sort_keys(ids)
    rows: Indices  # each case's position in the file
    partitions: tuple[str, ...]
    partition: Indices
    links: Indices  # (links, 2) cases, in the file's order
    evidence: Evidence | None
    labels: Categories | None
    paths: pl.Series | None
    stored: Stored

    def __len__(self) -> int:
        return len(self.ids)

    def id(self, case: int) -> str:
        return str(self.ids[int(case)])

    def ids_of(self, cases: Indices) -> list[str]:
        ids = self.ids.gather(cases)
        return [
            name for start in range(0, len(ids), _AT_ONCE) for name in ids.slice(start, _AT_ONCE).to_list()
        ]

    def cases_of(self, ids: Sequence[str]) -> Indices:
        """The case with each id, or NONE."""
        if not ids or not len(self):
            return np.full(len(ids), NONE, np.int32)
        parts = (
            pl.Series(ids[start : start + _AT_ONCE], dtype=pl.String)
            for start in range(0, len(ids), _AT_ONCE)
        )
        wanted = pl.concat(parts)
        if len(ids) * 20 > len(self) > 1000:  # for many ids, a join is quicker than a search for each
            return codes_in(wanted, self.ids)
        if not "".join(ids).isascii():
            wanted = sort_keys(wanted)
        found = np.minimum(self.keys.search_sorted(wanted, side="left").to_numpy(), len(self) - 1)
        return np.where((self.keys.gather(found) == wanted).to_numpy(), found.astype(np.int32), NONE)
