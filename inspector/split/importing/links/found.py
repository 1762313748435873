"""What a link file says, before its names are matched to cases."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from inspector.base import limits
from inspector.split.importing import columns
from inspector.split.importing.links.scores import LinkScores
from inspector.split.importing.notes import Note
from inspector.split.importing.options import Matching, Reading, ScoreMeaning
from inspector.split.importing.source import InputFile, Provenance
from inspector.split.importing.tables.formats import read_table
from inspector.split.importing.tables.table import Expected, TextTable

# Endpoint columns as tools name them.
PAIR_NAMES = tuple(
    (columns.folded(first), columns.folded(second))
    for first, second in (
        ("from", "to"),
        ("source", "target"),
        ("src", "dst"),
        ("left", "right"),
        ("query", "target"),
        ("qseqid", "sseqid"),
        ("qaccver", "saccver"),
        ("unique_id_l", "unique_id_r"),
        ("id_l", "id_r"),
        ("id1", "id2"),
        ("id_a", "id_b"),
        ("image1", "image2"),
        ("file1", "file2"),
    )
)
SCORE: columns.Usual = (
    # Beside an identity, `score` is an aligner's raw score, which grows with the length.
    columns.names("identity fident pident percent_identity"),
    columns.names("score similarity distance match_probability"),
    columns.names("sim cosine jaccard probability weight"),
)
TEXT_DEDUP_CLUSTER, TEXT_DEDUP_ROW = "__CLUSTER__", "__INDEX__"
REPRESENTATIVE = columns.names("representative rep centroid cluster_rep")
CLUSTER: columns.Usual = (
    columns.names("cluster cluster_id group group_id component component_id") | REPRESENTATIVE,
)
MEMBER: columns.Usual = (columns.names("member member_id"), *columns.ID, columns.names("index"))
SETS: columns.Usual = (columns.names("near_duplicate_sets duplicate_sets"),)


@dataclass(frozen=True, eq=False)
class Pairs:
    """`rows` has the columns place, first and second, and may have first_source and second_source."""

    rows: pl.DataFrame
    scores: LinkScores | None = None
    # Two cells that were taken for column names only because they have the look of them.
    assumed_header: tuple[str, str] | None = None
    lacks_header: bool = False


@dataclass(frozen=True, eq=False)
class Groups:
    """`rows` has the columns place, group, member and `implied`, and may have member_source.

    An implied member is a cluster's name, which joins the cluster if it is a case and is no fault if not.
    """

    rows: pl.DataFrame
    # The members are row numbers. Where they come from the file's own order, it has this many rows.
    are_rows: bool = False
    row_count: int | None = None
    name_width: int | None = None  # the length at which the tool may have cut names
    # Numbers that were taken as mere names of clusters, though they could be representatives.
    doubtful: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))

    @classmethod
    def joining(cls, rows: pl.DataFrame) -> pl.DataFrame:
        """Without the groups of one, which are no link."""
        if "implied" not in rows.columns:
            rows = rows.with_columns(implied=False)
        return rows.filter(pl.col("group").is_duplicated())


@dataclass(frozen=True, eq=False)
class Found:
    """`reading` is the options with the columns that were used."""

    links: Pairs | Groups
    reading: Reading
    notes: tuple[Note, ...] = ()
    score_means: tuple[ScoreMeaning, ...] = ()  # what the file says; both where it gives cause for doubt
    are_files: bool = False  # the finder's numbers were replaced by the files that they stand for
    index: Provenance | None = None  # the file that told which
    hint_if_empty: str = ""

    @property
    def names_sources(self) -> bool:
        """Whether each endpoint comes with the table that its id belongs to."""
        return any(name.endswith("_source") for name in self.links.rows.columns)

    def matching(self, asked: Matching) -> Matching:
        """The finder's own index has already done what --match row asks for."""
        return replace(asked, match="exact") if self.are_files and asked.match == "row" else asked


@dataclass(frozen=True, eq=False)
class LinkInput:
    """A link file being read. Its table is parsed once, however many formats look at it."""

    file: str
    content: InputFile | TextTable
    reading: Reading
    knows_names: bool = True  # off where the user says that a row of usual names is a link

    @cached_property
    def table(self) -> TextTable:
        if isinstance(self.content, TextTable):
            return self.content
        expected = expected_links(self.reading)
        return read_table(
            self.content, expected if self.knows_names else replace(expected, names=frozenset())
        )

    @property
    def parsed_table(self) -> TextTable | None:
        """The table, if some format has asked for it."""
        return self.table if "table" in vars(self) else None

    @property
    def columns(self) -> list[str]:
        return self.table.cells.columns

    def column(self, name: str | None, flag: str) -> str | None:
        return None if name is None else columns.named_column(self.file, self.columns, name, flag)


def expected_links(reading: Reading) -> Expected:
    pair_names = [name for pair in PAIR_NAMES for name in pair]
    names = columns.vocabulary([*reading.columns, *pair_names], SCORE, CLUSTER, MEMBER, SETS)
    return Expected(names, limits.MOST_LINKS, header=reading.header)
