"""The contract between the review engine and a kind of graph."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

from inspector.base.errors import InputError, refusal
from inspector.base.files import read_bytes
from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.verdict import Verdict
from inspector.drawing.palette import Colour
from inspector.drawing.scene import Scene
from inspector.kinds import KINDS, part_of
from inspector.review.events import Event, Options, Origin, Subject
from inspector.review.options import ApplyOptions, RepairRequest, ScoreOptions
from inspector.review.source import ORIGINAL_FILE, Original, Source

RESULT_FILE = "original.result.json"

NO_REPAIR = "none"  # the strategy that every kind has

Constraints = Mapping[str, list[str]]  # by option, such as {"freeze": ["test"]}
Row = tuple[str | None, ...]  # the cells under a kind's `change_columns`


@dataclass(frozen=True)
class Bar:
    """A table cell with a number, and a bar of that share of the cell."""

    number: int
    share: float
    series: Colour = 0
    text: str = ""  # in place of the number


ReportRow = Sequence[str | int | Bar]


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    rows: Sequence[ReportRow]


@dataclass(frozen=True)
class Figure:
    scene: Scene
    caption: str
    wide: bool = False  # the page's width, not half of it


@dataclass(frozen=True)
class Exhibit:
    """A case as a reader sees it: a picture, or a text in pieces of which some are marked."""

    name: str
    facts: str
    jpeg: bytes = b""
    pieces: Sequence[tuple[str, bool]] = ()


@dataclass(frozen=True)
class ExhibitPair:
    caption: str
    sides: Sequence[Exhibit]


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: ReportTable | None = None
    figures: Sequence[Figure] = ()
    pairs: Sequence[ExhibitPair] = ()
    is_detail: bool = False  # it comes after the part that is read first


class Change(Protocol):
    """A msgspec Struct of strings, booleans, nulls and small integers under ASCII keys."""

    def __bool__(self) -> bool: ...
    def inverse(self) -> Self: ...
    def describe(self) -> str: ...


class State(Protocol):
    """Immutable and picklable."""

    @property
    def valid(self) -> bool: ...
    def after(self, changes: Sequence[Any]) -> Self:
        """Raises MisfitError when a change's "before" is not what stands."""


S = TypeVar("S", bound=State)
C = TypeVar("C", bound=Change)


@dataclass(frozen=True, eq=False)
class Outcome(Generic[S]):
    """What an export is written from, and is compared with."""

    original: Original
    first: S  # before any event
    state: S
    assets: Path  # the folder that the paths of pictures start from
    file_list: bytes = b""  # what the export that it was read from records of the cases' files
    attachments: Mapping[str, bytes] = field(default_factory=dict)  # the review's, while it is exported


@dataclass(frozen=True)
class Carried(Generic[C]):
    """What an earlier review's standing decisions would do to a new original."""

    change: C
    stale: Sequence[str]  # a sentence for each decision that no longer applies
    news: Sequence[str]  # sentences on what is wrong now and was not then
    new_items: Sequence[int] = ()  # the same, in the numbers that the kind's page lists
    earlier_subjects: Mapping[Subject, Subject] = field(default_factory=dict)  # those that had another name
    held_back: int = 0  # the stale decisions that only the options keep out


@dataclass(frozen=True)
class Edit(Generic[C]):
    action: str  # one of the kind's `actions`
    change: C
    reason: str = ""
    options: Options = field(default_factory=dict)
    origins: Sequence[Origin] = ()
    earlier_files: Mapping[str, bytes] = field(default_factory=dict)  # the trails and signatures behind those


@dataclass(frozen=True)
class Planned(Generic[C]):
    """What a strategy would do."""

    edit: Edit[C] | None = None
    lines: Sequence[str] = ()
    warnings: Sequence[str] = ()
    details: Any = None  # the kind's own account of the plan
    attachments: Mapping[str, bytes] = field(default_factory=dict)  # for the review to keep
    note: str = ""  # for the trail, on those


@dataclass(frozen=True)
class SubjectState:
    """How a review leaves a subject, in words. Two with the same topic and different values conflict."""

    topic: str  # such as: case "a"; it must tell any two things apart
    value: str  # such as: in "train"


@dataclass(frozen=True)
class ApplyRequest:
    export: Path  # or the original, for a review that was not exported
    output: Path
    options: ApplyOptions = field(default_factory=ApplyOptions)


@dataclass(frozen=True)
class SizeChange:
    """How many cases a part of the data had at first, how many of those have left it, and its size now."""

    name: str
    before: int
    left: int
    after: int


class AppliedData(Protocol):
    """A corrected data set that was written. Its text is the whole summary."""

    @property
    def folder(self) -> Path: ...
    @property
    def headline(self) -> str: ...
    @property
    def remarks(self) -> Sequence[str]:
        """Sentences to follow the headline where there is no room for the whole summary."""

    @property
    def valid(self) -> bool: ...


@dataclass(frozen=True)
class ScoreReport:
    """A model's score, in the forms that the front ends give."""

    json: bytes
    lines: Sequence[str]
    notes: Sequence[str] = ()  # those of the lines that the JSON does not hold
    warnings: Sequence[str] = ()
    is_complete: bool = True  # every case has one usable prediction


class Kind(ABC, Generic[S, C]):
    name: str
    actions: tuple[str, ...]  # of its edits, in every format version; a trail with another one is refused
    repair_options: tuple[str, ...] = ("strategy", "time-limit")  # any other is refused
    constraints: tuple[str, ...] = ()  # the recorded options of a repair that list what must not change
    change_type: type[C]
    change_columns: tuple[str, ...]  # of changes.csv, between the event's columns and its reason
    attachment_folders: tuple[str, ...] = ()  # of the kind's own attachments; each ends in /
    reads_source: bool = False  # whether the corrected data set is made from the user's files
    limits: str  # one line on what a pass does not show

    @abstractmethod
    def read(self, source: Source, progress: Progress) -> Outcome[S]:
        """Open a user's file or folder. `state` is `first`."""

    def read_copy(self, folder: Path, assets: Path | None, progress: Progress) -> Outcome[S]:
        """Open the original's copy in the store or, when `assets` is None, in an export."""
        copy = folder / ORIGINAL_FILE
        return self.read(Source(copy, self.name, read_bytes(copy)), progress)

    @abstractmethod
    def verdict(self, state: S) -> Verdict:
        """Its text says which edits led to it."""

    def remarks(self, state: S, events: Sequence[Event], attachments: Mapping[str, bytes]) -> Sequence[str]:
        """Sentences on what the trail's notes add to the verdict."""
        return ()

    def needs_reason(self, change: C) -> bool:
        return False

    def unpack(self, state: S, packed: bytes) -> C:
        """A change as a journal of version 2 may hold it. Raises ValueError for other bytes."""
        raise ValueError("this kind packs no change")

    @abstractmethod
    def change_rows(self, change: C) -> Iterable[Row]: ...

    @abstractmethod
    def subject_of(self, row: Row) -> Subject:
        """What a row of `change_rows` decides about. A later decision on the same subject replaces it."""

    def decision_of(self, row: Row) -> Row:
        """What a row decides, without the cells that a carry or a merge may change, such as row numbers."""
        cells = zip(self.change_columns, row, strict=True)
        return tuple(cell for column, cell in cells if column not in ("change", "row", "index", "from"))

    @abstractmethod
    def write_files(self, outcome: Outcome[S], folder: Path, home: Path, progress: Progress) -> int:
        """Write the corrected data into `folder`, which will be renamed `home`.

        The engine writes the original, changes.csv, the report and the trail. Returns how many
        CSV cells were given an apostrophe.
        """

    @abstractmethod
    def exported_files(self, version: int) -> Sequence[str]:
        """What `write_files` writes in that format version. A name that ends in / stands for a folder."""

    @abstractmethod
    def compare_files(self, outcome: Outcome[S], folder: Path, version: int, progress: Progress) -> None:
        """Raise InputError, naming the file, if one is not the outcome as that format version stores it."""

    @abstractmethod
    def report(self, outcome: Outcome[S]) -> Sequence[Section]:
        """The kind's own parts of report.html. They stay small at any size of input."""

    @abstractmethod
    def carry(self, earlier: Outcome[S], now: Outcome[S], request: RepairRequest) -> Carried[C]:
        """The constraints of the request bind the carried decisions too."""

    def plan(self, state: S, request: RepairRequest, progress: Progress) -> Planned[C]:
        """Raises NoPlanError when the constraints leave no plan."""
        if request.plan.strategy != NO_REPAIR:
            hint = (
                f"Fix them in the window, or export them as they stand with {option('strategy', NO_REPAIR)}."
            )
            raise refusal("", f"No strategy repairs {self.name}.", hint)
        return Planned()

    @abstractmethod
    def subject_state(self, state: S, subject: Subject) -> SubjectState: ...

    @abstractmethod
    def combined(self, first: S, picks: Sequence[tuple[S, Subject]]) -> tuple[C, Sequence[Subject]]:
        """The change that makes each subject what it is in its state, and each one's name in that change."""

    def constraints_in(self, options: Iterable[Mapping[str, object]]) -> dict[str, list[str]]:
        """The constraints among several events' options, put together."""
        found: dict[str, set[str]] = {name: set() for name in self.constraints}
        for each, name in product(options, self.constraints):
            if isinstance(values := each.get(name), list):
                found[name].update(map(str, values))
        return {name: sorted(values) for name, values in found.items() if values}

    def forbidden(self, state: S, constraints: Constraints, other: S) -> Mapping[Subject, str]:
        """Where `other` differs from `state` in a way that the constraints forbid, each with the reason."""
        return {}

    def common_outcome(self, outcomes: Sequence[Outcome[S]]) -> Outcome[S]:
        """For reviews that are merged. Raises InputError if they saw different data."""
        return outcomes[0]

    def data_differences(self, outcome: Outcome[S], folder: Path, progress: Progress) -> list[str]:
        """A sentence for each file of a data set that is not as it was reviewed."""
        raise refusal("", "The export holds all of its data.", "Leave it out.", option("data"))

    def in_reviewers_words(self, state: S, text: str) -> str:
        """An event's summary or a verdict's basis as the window shows it, without names made for options."""
        return text

    def size_changes(self, outcome: Outcome[S]) -> Sequence[SizeChange]:
        return ()

    def cautions(self, state: S) -> Sequence[str]:
        """Sentences on what the decisions have cost, which a pass does not show."""
        return ()

    def has_dataset(self, outcome: Outcome[S]) -> bool:
        """Whether `write_dataset` has something to write. If not, the export holds the corrected data."""
        return False

    def find_dataset(self, outcome: Outcome[S], near: Path) -> Path | None:
        """Where the data set that the original was made from is now. `near` is the original or an export."""
        return None

    def apply_inputs(self, outcome: Outcome[S], request: ApplyRequest) -> Sequence[Path]:
        """What the new data set may not replace or lie in. Raises InputError if none can be written."""
        return [request.export]

    def write_dataset(
        self, outcome: Outcome[S], request: ApplyRequest, staging: Path, progress: Progress
    ) -> AppliedData:
        """Write the corrected data set into `staging`, which will be renamed `request.output`."""
        raise _no_dataset(request.export)

    def correct_in_memory(self, outcome: Outcome[S], export: Path, data: object) -> object:
        """The corrected copy of the frames that the original was made from."""
        raise _no_dataset(export)

    def score(self, outcome: Outcome[S], predictions: object, options: ScoreOptions) -> ScoreReport:
        """A model's score. The predictions are a path or a frame."""
        hint = "Give a split, its export, or a folder of picture tasks such as an export's dataset."
        raise refusal("", "This cannot be scored.", hint)

    def score_source(
        self, source: Source, predictions: object, options: ScoreOptions, progress: Progress
    ) -> ScoreReport:
        """The same for a user's file, which a kind may score without opening a review."""
        return self.score(self.read(source, progress), predictions, options)

    def data_paths(self, outcome: Outcome[S]) -> Sequence[Path]:
        """The user's files and folders that the original refers to. No output may touch them."""
        return ()

    def source_files(self, outcome: Outcome[S]) -> Sequence[Path]:
        """The user's files that the original was made from. No output may replace them."""
        return ()

    @abstractmethod
    def scene(self, outcome: Outcome[S], case: str | None, index: int | None) -> Scene:
        """What `render` draws. Raises InputError for an option that does not fit."""

    def render(
        self, source: Source, case: str | None, index: int | None, progress: Progress
    ) -> tuple[Scene, Sequence[Path]]:
        """The scene of a user's file, and the paths that no output may touch."""
        data = self.read(source, progress)
        return self.scene(data, case, index), [*self.data_paths(data), *self.source_files(data)]


def _no_dataset(export: Path) -> InputError:
    return refusal(
        export, "This is not the export of a split.", "The corrected data is in the export itself."
    )


def kind_named(name: str) -> Kind[Any, Any]:
    kind: Kind[Any, Any] = part_of(f"{KINDS[name].package}.kind", "KIND")
    return kind
