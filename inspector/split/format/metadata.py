"""The `inspector` key of a split file: what an import or an export left there."""

import os
from pathlib import Path, PurePath
from typing import Any

import msgspec

from inspector.base.holes import Hole
from inspector.base.jsonfile import starts_with
from inspector.base.spelling import from_stored
from inspector.data.inventory import RoleRecord
from inspector.data.tables.typed_cells import ColumnType
from inspector.split.format.against import AgainstRecord
from inspector.split.format.suspects import SuspectRecord

METADATA_KEY = "inspector"
METADATA_VERSION = 3
_NO_EVIDENCE = ("base", "absolute_base", "columns")  # the parts that no verdict depends on


class ImportedColumn(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column of the user's table, and the key that holds it on each case."""

    name: str
    key: str
    type: ColumnType | None = None  # of the values that the cases hold as text; none for text itself


class SourceRecord(msgspec.Struct, frozen=True):
    """A file that an import read. The counts are those of a link file."""

    name: str = ""
    sha256: str = ""
    role: str = ""  # cases, links, or index for a finder's list of the files that it numbers
    options: dict[str, Any] = {}
    links_read: int = 0
    links_kept: int = 0
    links_past_threshold: int = 0
    links_unknown: int | None = None  # version 1 has only the two lists below
    left_out: list[msgspec.Raw] = []
    members_left_out: list[msgspec.Raw] = []


class DatasetRecord(msgspec.Struct, frozen=True):
    """What an import read its cases from. Where that lies is never stored, since a split gets shared."""

    layout: str = ""
    name: str = ""  # of the folder or the file
    is_file: bool = False  # stored from version 3 on


class ImportRecord(msgspec.Struct, frozen=True):
    sources: tuple[SourceRecord, ...] = ()
    options: dict[str, Any] = {}
    links_left_out: int = 0
    warnings: tuple[str, ...] = ()
    declared_links: int = 0  # those of a split of the user's own, which this import added to
    # Links that the cases themselves give. No search found them, so they cover nothing.
    same_id_links: int = 0
    same_file_links: int = 0
    rows: int = 0  # the number of cases, if they stand in the order of one table's rows
    dataset: DatasetRecord | None = None

    def values_of(self, name: str) -> list[str]:
        """The values of a repeatable option."""
        values = self.options.get(name)
        return list(map(str, values)) if isinstance(values, list) else []


class SpanRecord(msgspec.Struct, frozen=True):
    """A field of `case` matches the characters from `start` to `end` of a field of `within`."""

    case: str
    within: str
    short: str  # the digests of the two fields, in which every line ends in a line feed
    long: str
    start: int
    end: int


class FinderRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """How one finder of a scan found its links."""

    name: str
    version: int
    threshold: float | None
    cases: int  # that it compared
    links: int
    source: str  # of those links, in their evidence
    method: str
    columns: tuple[str, ...] = ()  # that the text came from
    # Where the method can miss a pair that is over the threshold: the share that it finds.
    expected_recall: float | None = None
    measured_recall: float | None = None
    seeks: str = ""  # the kind of leak; before version 3 it was not stored
    # A held-out case with no leak, its nearest training case, and their score, which is below the threshold.
    near_misses: tuple[tuple[str, str, float], ...] = ()
    spans: tuple[SpanRecord, ...] = ()


class UnreadableCase(msgspec.Struct, frozen=True):
    id: str
    cause: str


class ScanRecord(msgspec.Struct, frozen=True):
    """The latest run of each finder, and what the latest scan could not compare."""

    cases: int
    finders: tuple[FinderRecord, ...]
    unreadable: tuple[UnreadableCase, ...] = ()
    empty: int = 0  # cases with an empty file or text
    equality_only: int = 0  # cases that were only tested for equality, where the user did not ask for that
    holes: tuple[Hole, ...] = ()  # that the finders reported
    not_run: dict[str, str] = {}  # the finders that suit the cases and did not run, with what they seek
    set_aside: tuple[str, ...] = ()  # sentences on the boilerplate that was not compared


class InventoryRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """The role of the data set's files and columns."""

    files: dict[str, RoleRecord] = {}  # by role
    columns: dict[str, str] = {}  # the role of each
    # What the layout said of its columns, for a later scan of the split.
    more_paths: tuple[str, ...] = ()
    content: tuple[str, ...] = ()


class DrawRecord(msgspec.Struct, frozen=True):
    """The partitions of a new split. The original lists them with no case, and an event fills them."""

    partitions: tuple[str, ...]
    replaces: tuple[str, ...]  # the partitions that the cases were in when they were scanned
    column: str  # that a table gets


class Coverage(msgspec.Struct, frozen=True):
    """The partitions that the imports had evidence on. A repair removes links, and leaves this as it is."""

    linked: tuple[str, ...] = ()  # a link of a link file, or of the user's own split, touches it
    grouped: tuple[str, ...] = ()  # a group column has a value for one of its cases
    searched: tuple[str, ...] = ()  # the user states that their finder compared it with the rest
    scanned: tuple[str, ...] = ()  # a scan looked for near copies of most of its cases


class Metadata(msgspec.Struct, frozen=True):
    """The parts that a review reads. The rest is carried as it was written."""

    version: int = 1
    base: str = "."  # the folder that paths start from, as seen from the split file
    absolute_base: str = ""  # the same folder in full, which exports of format 1 hold
    columns: tuple[ImportedColumn, ...] = ()
    imports: tuple[ImportRecord, ...] = ()
    coverage: Coverage | None = None  # version 1 has none
    scan: ScanRecord | None = None
    inventory: InventoryRecord | None = None
    holes: tuple[Hole, ...] = ()  # that were found while reading the data set
    scanned_files: dict[str, str] = {}  # the SHA-256 of each file that the scan compared, by its path
    suspects: tuple[SuspectRecord, ...] = ()  # that the latest scan found, the best first
    against: AgainstRecord | None = None
    draw: DrawRecord | None = None
    damaged: tuple[str, ...] = ()  # the parts above that could not be read

    @property
    def benchmarks(self) -> list[str]:
        """The partitions that the data set was scanned against. They outrank its own, and never change."""
        return self.against.partitions if self.against else []

    @property
    def is_corpus(self) -> bool:
        """Whether only the documents with a hit are cases."""
        return bool(self.against and self.against.shards)

    @property
    def link_files(self) -> list[SourceRecord]:
        return [source for record in self.imports for source in record.sources if source.role == "links"]

    @property
    def links_left_out(self) -> int:
        return sum(record.links_left_out for record in self.imports)

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt a pass, which go with the split wherever its verdict is shown."""
        distinct = list(dict.fromkeys(warning for record in self.imports for warning in record.warnings))
        return [f"Warning at import: {from_stored(warning, 300)}" for warning in distinct[:10]]


def read_metadata(raw: msgspec.Raw | None) -> Metadata:
    """The components do not depend on this key, so a part of the wrong shape is only named as damaged."""
    parts: dict[str, Any] = {}
    damaged = []
    if raw is not None and starts_with(raw, b"{"):
        members = msgspec.json.decode(raw, type=dict[str, msgspec.Raw])
        for field in (field for field in msgspec.structs.fields(Metadata) if field.name in members):
            try:
                parts[field.name] = msgspec.json.decode(members[field.name], type=field.type)
            except msgspec.ValidationError:
                damaged += [field.name] * (field.name not in _NO_EVIDENCE)
    parts["damaged"] = (*parts.get("damaged", ()), *damaged)
    return Metadata(**parts)


def base_from(folder: Path, base: Path) -> str:
    """How a split file in `folder` names `base`, the folder that its cases' paths start from."""
    try:
        return PurePath(os.path.relpath(os.path.realpath(base), os.path.realpath(folder))).as_posix()
    except ValueError:  # another drive
        return base.absolute().as_posix()
