"""The cases as their source lists them, before any column has a role."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from inspector.base import limits
from inspector.split.importing import columns
from inspector.split.importing.options import CaseOptions
from inspector.split.importing.source import Provenance
from inspector.split.importing.tables.table import Expected, TextTable
from inspector.split.model import Split


@dataclass(frozen=True)
class Earlier:
    """A split that links are added to. `members` are its top-level keys, unparsed."""

    members: dict[str, msgspec.Raw]
    split: Split


@dataclass(frozen=True, eq=False)
class Listing:
    """`id` and `partition` name the columns where the source itself settles them."""

    table: TextTable
    origins: tuple[Provenance, ...]
    base: Path  # the folder that the cases' paths start from
    id: str | None = None
    partition: str | None = None
    earlier: Earlier | None = None


def expected_cases(options: CaseOptions) -> Expected:
    names = columns.vocabulary(options.columns, columns.ID, columns.PARTITION)
    return Expected(names, limits.MOST_CASES, header=options.header, are_cases=True)
