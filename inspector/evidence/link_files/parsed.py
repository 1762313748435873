"""What every link format takes and returns: the opened file, and its pairs or groups with their scores."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.arrays import Flags, Floats
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.names import ID, Usual, folded, tier
from inspector.data.tables import columns, read_table
from inspector.data.tables.columns import missing
from inspector.data.tables.input_file import InputFile, Provenance
from inspector.data.tables.text_table import Note, TableHints, TextTable
from inspector.evidence.options import FilterOptions, MatchOptions, ReadOptions, ScoreMeaning

# The first that fits counts, so that `cosine_distance` is a distance and `hamming_similarity` is not.
_WORDS: tuple[tuple[ScoreMeaning, str], ...] = (
    ("distance", r"\w*distances?|dist|dissimilarity|divergence"),
    ("similarity", r"\w*similarity|sim|ratio"),
    (
        "distance",
        r"hamming|[ep] ?val(ue)?|expect|euclidean|manhattan|l ?[12]|levenshtein|edits?|rmsd|r?mse|lpips",
    ),
    ("distance", r"mismatch(es)?|gap ?opens?|diff(erence)?"),
    ("similarity", r"identity|[pfn]ident|cosine|jaccard|tanimoto|dice|ssim|psnr|iou|ani|correlation|overlap"),
    ("similarity", r"probability|confidence|match weight|bits|bit ?score|tm ?score"),
)
_FLAGS = {"similarity": option("min-score"), "distance": option("max-score")}
# Endpoint columns as tools name them.
PAIR_NAMES = tuple(
    (folded(first), folded(second))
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
        *(
            (f"{other}_{unit}", f"train_{unit}")
            for other in ("test", "val")
            for unit in ("row", "idx", "index")
        ),
    )
)
SCORE: Usual = (
    # Beside an identity, `score` is an aligner's raw score, which grows with the length.
    tier("identity fident pident percent_identity"),
    tier("score similarity distance match_probability"),
    tier("sim cosine jaccard probability weight"),
)
TEXT_DEDUP_CLUSTER, TEXT_DEDUP_ROW = "__CLUSTER__", "__INDEX__"
REPRESENTATIVE = tier("representative rep centroid cluster_rep")
CLUSTER: Usual = (tier("cluster cluster_id group group_id component component_id") | REPRESENTATIVE,)
MEMBER: Usual = (tier("member member_id"), *ID, tier("index"))
SETS: Usual = (tier("near_duplicate_sets duplicate_sets"),)


@dataclass(frozen=True, eq=False)
class LinkScores:
    """`values` are NaN where the cell is missing, or is `unreadable`."""

    cells: pl.Series
    values: Floats
    unreadable: Flags

    @property
    def range(self) -> tuple[float, float] | None:
        finite = self.values[np.isfinite(self.values)]
        return (float(finite.min()), float(finite.max())) if len(finite) else None


def scores_in(cells: pl.Series) -> LinkScores:
    text = cells.fill_null("").str.strip_chars()
    values = text.cast(pl.Float64, strict=False)
    if not values.has_nulls():
        return LinkScores(text, values.to_numpy(), np.zeros(len(text), bool))
    if _has_decimal_commas(text):
        values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return LinkScores(
        text, values.fill_null(np.nan).to_numpy(), (values.is_null() & ~missing(text)).to_numpy()
    )


def parse_score(text: str) -> float:
    """Parse a typed threshold like a cell. Anything else gives infinity, which is later refused."""
    score = float(scores_in(pl.Series([text])).values[0])
    return score if np.isfinite(score) else np.inf


def score_text(score: float) -> str:
    return f"{score:.6g}"


def _has_decimal_commas(text: pl.Series) -> bool:
    """The comma in `1,234` may separate thousands, so at least one cell must be unambiguous."""
    certain = text.str.contains(r"^[-+]?\d*,\d+([eE][-+]?\d+)?$") & ~text.str.contains(
        r"^[-+]?[1-9]\d{0,2},\d{3}$"
    )
    return bool(certain.any()) and not text.str.contains(r"\d\.\d").any()


def meaning_of(column: str) -> ScoreMeaning | None:
    """Whether the name means a similarity or a distance. None for `score`, which tools use for both."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", column)).lower()
    return next((meaning for meaning, pattern in _WORDS if re.search(rf"\b({pattern})\b", words)), None)


def check_direction(
    file: str, column: str | None, possible: Sequence[ScoreMeaning], filtering: FilterOptions
) -> None:
    """Refuse a threshold that would keep the least alike pairs. `possible` is what the file implies."""
    bounds = {"similarity": filtering.min_score, "distance": filtering.max_score}
    assumed = [meaning for meaning, bound in bounds.items() if bound is not None]
    name = "The score" if column is None else quoted(column)
    if not assumed or filtering.score_means in assumed:
        return
    if filtering.score_means is None and len(possible) > 1:
        cause = f"{name} could be a distance, or a similarity under the name that fastdup gives it."
        raise refusal(
            file,
            cause,
            f"Say which with {option('score-means', 'similarity')} or {option('score-means', 'distance')}.",
        )
    for meaning in [filtering.score_means] if filtering.score_means else possible:
        if wrong := [each for each in assumed if each != meaning]:
            cause = (
                f"{name} is a {meaning}, so {_FLAGS[wrong[0]]} would leave out the pairs that are most alike."
            )
            hint = (
                f"Use {_FLAGS[meaning]}. If it is a {wrong[0]} after all, "
                f"give {option('score-means', wrong[0])}."
            )
            raise refusal(file, cause, hint)


@dataclass(frozen=True, eq=False)
class Pairs:
    """`rows` has the columns place, first and second, and may have first_source and second_source."""

    rows: pl.DataFrame
    scores: LinkScores | None = None
    # The first row's two cells, if they were only guessed to be column names.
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
    # Cluster numbers that were read as labels, though they could be ids of representatives.
    doubtful: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))

    @classmethod
    def without_singletons(cls, rows: pl.DataFrame) -> pl.DataFrame:
        """Drop groups with one member, since they give no link."""
        if "implied" not in rows.columns:
            rows = rows.with_columns(implied=False)
        return rows.filter(pl.col("group").is_duplicated())


@dataclass(frozen=True, eq=False)
class ParsedLinks:
    """`reading` is the options with the columns that were used."""

    links: Pairs | Groups
    reading: ReadOptions
    notes: tuple[Note, ...] = ()
    score_means: tuple[ScoreMeaning, ...] = ()  # what the file implies; both if it is ambiguous
    are_files: bool = False  # the finder's numbers were replaced by the files that they stand for
    index: Provenance | None = None  # the finder's index file, which maps those numbers to files
    hint_if_empty: str = ""

    @property
    def names_sources(self) -> bool:
        """Whether each endpoint comes with the table that its id belongs to."""
        return any(name.endswith("_source") for name in self.links.rows.columns)

    def matching(self, asked: MatchOptions) -> MatchOptions:
        """The finder's own index has already done what --match row asks for."""
        return replace(asked, match="exact") if self.are_files and asked.match == "row" else asked


@dataclass(frozen=True, eq=False)
class LinkInput:
    """A link file being read. Its table is parsed once, however many formats look at it."""

    file: str
    content: InputFile | TextTable
    origin: Provenance
    reading: ReadOptions
    knows_names: bool = True  # off where the user says that a row of usual names is a link

    @cached_property
    def table(self) -> TextTable:
        if isinstance(self.content, TextTable):
            return self.content
        hints = link_table_hints(self.reading)
        return read_table(self.content, hints if self.knows_names else replace(hints, names=frozenset()))

    @property
    def parsed_table(self) -> TextTable | None:
        """The table, if some format has asked for it."""
        return self.table if "table" in vars(self) else None

    @property
    def columns(self) -> list[str]:
        return self.table.cells.columns

    def column(self, name: str | None, role: str) -> str | None:
        return None if name is None else columns.named_column(self.file, self.columns, name, role)


def link_table_hints(reading: ReadOptions) -> TableHints:
    pair_names = [name for pair in PAIR_NAMES for name in pair]
    names = columns.vocabulary([*reading.columns, *pair_names], SCORE, CLUSTER, MEMBER, SETS)
    return TableHints(names, limits.MAX_LINKS, header=reading.header)


@dataclass(frozen=True)
class LinkFormat:
    """One way to write links in a file. `name` is its value for --links-format."""

    name: str
    description: str
    recognises: Callable[[LinkInput], bool]
    read: Callable[[LinkInput], ParsedLinks]
    # Detection asks the formats from the lowest rank up, so a format that is unmistakable needs no rank.
    rank: int = 0
    suffixes: tuple[str, ...] = ()  # those that only this format uses
    has_scores: bool = True
