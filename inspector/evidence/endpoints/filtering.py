"""Filter the matched links of a source: drop those past the threshold, with unknown ends, or loops."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import NO_PAIRS, Flags, Floats, Indices, distinct_pairs
from inspector.base.codes import NONE
from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.spelling import option
from inspector.base.words import counted, quoted
from inspector.data.cases import Cases
from inspector.data.paths import ABSOLUTE
from inspector.data.tables.text_table import Note, warning
from inspector.evidence.endpoints.matching import Endpoints, refuse_ambiguous
from inspector.evidence.link_files.parsed import (
    Groups,
    LinkScores,
    Pairs,
    ParsedLinks,
    check_direction,
    score_text,
)
from inspector.evidence.options import FilterOptions


@dataclass(frozen=True)
class LinkCounts:
    """Each link that is read is kept, or is left out for one of three reasons."""

    kept: int
    crossing: int  # distinct pairs
    past_threshold: int = 0
    unknown: int = 0
    to_itself: int = 0
    groups: int = 0

    @property
    def left_out(self) -> int:
        return self.past_threshold + self.unknown + self.to_itself

    @property
    def read(self) -> int:
        return self.kept + self.left_out


@dataclass(frozen=True, eq=False)
class KeptLinks:
    """`scores` and `groups` are parallel to `ends`, where the source has them."""

    ends: Indices
    counts: LinkCounts
    notes: tuple[Note, ...]
    scores: Floats | None = None
    groups: pl.Series | None = None
    # The distinct unknown endpoints (name, place), and the links dropped for them (two columns of names).
    unknown: pl.DataFrame | None = None
    dropped: pl.DataFrame | None = None
    reached: tuple[str, ...] = ()  # the partitions that it has evidence on


def filter_links(
    file: str, parsed: ParsedLinks, endpoints: Endpoints, cases: Cases, filtering: FilterOptions
) -> KeptLinks:
    if isinstance(parsed.links, Groups):
        if filtering.has_threshold:
            raise refusal(
                file,
                "The file holds groups, which have no scores to compare with a threshold.",
                f"Leave {option('min-score')} and {option('max-score')} out, "
                "or import this file in a call of its own.",
            )
        return _filter_groups(file, parsed.links, endpoints, cases)
    if parsed.links.scores is not None:
        check_direction(file, parsed.reading.score_column, parsed.score_means, filtering)
    return _filter_pairs(file, parsed.links, parsed.reading.score_column, endpoints, cases, filtering)


def links_within_groups(members: pl.DataFrame, cases: Cases) -> KeptLinks:
    """The links within each group, from the columns group and case."""
    ends, groups = _star_links(members)
    return KeptLinks(
        ends, LinkCounts(len(ends), count_crossing(ends, cases), groups=groups.n_unique()), (), groups=groups
    )


def no_links_error(file: str, parsed: ParsedLinks, kept: KeptLinks) -> InputError:
    counts = kept.counts
    cause = f"The file gives no link between two cases: {reasons_left_out(counts) or 'it lists none'}."
    hint = parsed.hint_if_empty or "Check that it is the right file."
    if isinstance(parsed.links, Pairs) and parsed.links.scores and (span := parsed.links.scores.range):
        cause += f" Its scores run from {score_text(span[0])} to {score_text(span[1])}."
        hint = "Check the threshold against that range." if counts.past_threshold else hint
    return refusal(file, cause, f"{hint} If there truly are none, use {option('allow-no-links')}.")


def reasons_left_out(counts: LinkCounts) -> str:
    reasons = (
        (counts.past_threshold, "outside the threshold"),
        (counts.unknown, "with an unknown endpoint"),
        (counts.to_itself, "from a case to itself"),
    )
    return ", ".join(f"{count:,} {reason}" for count, reason in reasons if count)


def _filter_pairs(
    file: str, pairs: Pairs, column: str | None, endpoints: Endpoints, cases: Cases, filtering: FilterOptions
) -> KeptLinks:
    passes = _within_threshold(file, pairs, filtering)
    used = np.tile(passes, 2)
    refuse_ambiguous(file, endpoints, used, cases)
    ends = endpoints.cases.reshape(2, -1).T
    unknown = passes & (ends == NONE).any(axis=1)
    to_itself = passes & ~unknown & (ends[:, 0] == ends[:, 1])
    keep = passes & ~unknown & ~to_itself
    ends = ends[keep]
    counts = LinkCounts(
        len(ends),
        count_crossing(ends, cases),
        int((~passes).sum()),
        int(unknown.sum()),
        int(to_itself.sum()),
    )
    notes = _score_notes(pairs.scores, column, filtering, counts)
    first, second = endpoints.names[: len(keep)], endpoints.names[len(keep) :]
    return KeptLinks(
        ends,
        counts,
        tuple(notes),
        scores=None if pairs.scores is None else pairs.scores.values[keep],
        unknown=_unknown_endpoints(endpoints, used & (endpoints.cases == NONE), len(keep)),
        dropped=pl.DataFrame({"first": first, "second": second}).filter(unknown),
        reached=cases.partitions.of(ends),
    )


def _within_threshold(file: str, pairs: Pairs, filtering: FilterOptions) -> Flags:
    passes = np.ones(pairs.rows.height, bool)
    if not filtering.has_threshold or not len(passes):
        return passes
    if pairs.scores is None:
        raise refusal(
            file,
            "The file has no score to compare with the threshold.",
            f"Name the column with {option('score')}, "
            f"or leave {option('min-score')} and {option('max-score')} out.",
        )
    scores = pairs.scores
    if len(wrong := np.flatnonzero(np.isnan(scores.values))):
        hint = "The threshold cannot judge this link: write a plain number, such as 0.95."
        faults = [
            Fault(pairs.rows["place"][row], f"The score {quoted(scores.cells[row])} is not a number.", hint)
            for row in wrong[:MAX_FAULTS].tolist()
        ]
        raise InputError(file, faults, len(wrong))
    if filtering.min_score is not None:
        passes &= scores.values >= filtering.min_score
    if filtering.max_score is not None:
        passes &= scores.values <= filtering.max_score
    return passes


def _score_notes(
    scores: LinkScores | None, column: str | None, filtering: FilterOptions, counts: LinkCounts
) -> list[Note]:
    if scores is None:
        return []
    notes = []
    if scores.unreadable.any():
        example = quoted(scores.cells[int(scores.unreadable.argmax())])
        notes.append(
            warning(
                f"{counted(int(scores.unreadable.sum()), 'score')} such as {example} could not be read; "
                "the links are kept without."
            )
        )
    if scores.range and not counts.past_threshold:
        span = f"Scores run from {score_text(scores.range[0])} to {score_text(scores.range[1])}"
        if filtering.has_threshold:
            notes.append(warning(f"{span}, so the threshold leaves nothing out."))
        elif column == "match_probability":
            notes.append(
                warning(
                    f"{span}, and Splink lists non-matches too: without {option('min-score')} each is a link."
                )
            )
        else:
            notes.append(Note(f"{span}; without a threshold, all count."))
    return notes


def _filter_groups(file: str, groups: Groups, endpoints: Endpoints, cases: Cases) -> KeptLinks:
    refuse_ambiguous(file, endpoints, np.ones(groups.rows.height, bool), cases)
    rows = groups.rows.with_columns(case=pl.Series(endpoints.cases), name=endpoints.names)
    unknown = (endpoints.cases == NONE) & ~rows["implied"].to_numpy()
    known = rows.filter(endpoints.cases != NONE).unique(["group", "case"], keep="first", maintain_order=True)
    ends, names = _star_links(known)
    # A cluster that is named after a file on the finder's machine takes the name of its first case.
    names = cases.ids.gather(ends[:, 0]).zip_with(names.str.contains(ABSOLUTE), names)
    dropped = rows.filter(unknown).select("group", "name")
    # A group of unknown members alone would have had one link fewer than it has members.
    lost = (
        dropped.height - dropped["group"].filter(~dropped["group"].is_in(known["group"].implode())).n_unique()
    )
    repeats = int((endpoints.cases != NONE).sum()) - known.height
    counts = LinkCounts(
        len(ends), count_crossing(ends, cases), unknown=lost, to_itself=repeats, groups=names.n_unique()
    )
    return KeptLinks(
        ends,
        counts,
        (),
        groups=names,
        unknown=_unknown_endpoints(endpoints, unknown, len(unknown)),
        dropped=dropped,
        reached=cases.partitions.of(ends),
    )


def _star_links(members: pl.DataFrame) -> tuple[Indices, pl.Series]:
    """A link from the first case of each group to each of the others."""
    if members.is_empty():
        return NO_PAIRS, members["group"]
    rays = members.with_columns(centre=pl.col("case").first().over("group")).filter(
        pl.col("centre") != pl.col("case")
    )
    return rays.select("centre", "case").to_numpy(order="c"), rays["group"]


def _unknown_endpoints(endpoints: Endpoints, marked: Flags, row_count: int) -> pl.DataFrame | None:
    if not len(at := np.flatnonzero(marked)):
        return None
    at = at[np.argsort(at % row_count, kind="stable")]  # in the file's order
    return pl.DataFrame({"name": endpoints.names.gather(at), "place": endpoints.places.gather(at)}).unique(
        "name", keep="first", maintain_order=True
    )


def count_crossing(ends: Indices, cases: Cases) -> int:
    sides = cases.partitions.codes[ends]
    return len(distinct_pairs(ends[sides[:, 0] != sides[:, 1]]))
