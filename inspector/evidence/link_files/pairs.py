"""A table with two endpoint columns and perhaps a score: fastdup, Splink, ciFAIR."""

from dataclasses import replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.names import folded
from inspector.data.tables import columns
from inspector.data.tables.columns import SOURCE
from inspector.evidence.link_files.parsed import (
    PAIR_NAMES,
    SCORE,
    TEXT_DEDUP_CLUSTER,
    LinkFormat,
    LinkInput,
    Pairs,
    ParsedLinks,
    meaning_of,
    scores_in,
)


def fits_pairs(link: LinkInput) -> bool:
    return bool(_usual_ends(link.columns)) and TEXT_DEDUP_CLUSTER not in link.columns


def read_pairs(link: LinkInput) -> ParsedLinks:
    first = link.column(link.reading.from_column, "from")
    second = link.column(link.reading.to_column, "to")
    assumed_header = None
    if first is None or second is None:
        ends = _ends(link, first, second)
        assumed_header = ends if link.table.has_header else None
        first, second = ends
    others = [name for name in link.columns if name not in (first, second)]
    score = link.column(link.reading.score_column, "score")
    if score is None and link.table.has_header:
        score = columns.only_usual_column(others, SCORE)
    elif score is None and len(others) == 1:
        score = others[0]
    return pairs_from(link, first, second, score, assumed_header)


def pairs_from(
    link: LinkInput, first: str, second: str, score: str | None, assumed_header: tuple[str, str] | None = None
) -> ParsedLinks:
    table = link.table
    if first == second:
        raise refusal(
            link.file,
            f"Both ends are read from the column {quoted(first)}.",
            f"Check {option('from')} and {option('to')}.",
        )
    rows = pl.DataFrame({"place": table.places, "first": table.column(first), "second": table.column(second)})
    # Splink writes the source of unique_id_l as source_dataset_l.
    sources = [SOURCE + name[-2:] for name in (first, second)]
    if set(sources) <= set(link.columns):
        rows = rows.with_columns(
            first_source=table.column(sources[0]), second_source=table.column(sources[1])
        )
    scores = None if score is None else scores_in(table.column(score))
    pairs = Pairs(rows.fill_null(""), scores, assumed_header, not table.has_header)
    reading = replace(link.reading, from_column=first, to_column=second, score_column=score)
    meaning = meaning_of(score or "")
    return ParsedLinks(pairs, reading, table.notes, score_means=(meaning,) if meaning else ())


def _usual_ends(names: list[str]) -> list[tuple[str, str]]:
    by_folded = {folded(name): name for name in names}
    return [(by_folded[a], by_folded[b]) for a, b in PAIR_NAMES if a in by_folded and b in by_folded]


def _ends(link: LinkInput, first: str | None, second: str | None) -> tuple[str, str]:
    """Find the two endpoint columns by their usual names, or because no other columns are left."""
    candidates = _usual_ends(link.columns)
    rest = [name for name in link.columns if not columns.usual_columns([name], SCORE)]
    if link.reading.score_column is not None:
        rest = [name for name in rest if name != link.column(link.reading.score_column, "score")]
    if not candidates and (len(rest) == 2 or _is_bare_with_scores(link)):
        candidates = [(rest[0], rest[1])]
    candidates = [(a, b) for a, b in candidates if first in (None, a) and second in (None, b)]
    if len(candidates) != 1:
        hint = (
            f"Name them with {option('from')} and {option('to')}, or give {option('links-format')}. "
            f"The columns are {listed(link.columns, 20)}."
        )
        raise refusal(link.file, "It is not clear which two columns hold the ends of a link.", hint)
    return candidates[0]


def _is_bare_with_scores(link: LinkInput) -> bool:
    """Of three unnamed columns the third is the score, unless it could be an endpoint like the first."""
    if link.table.has_header or link.table.cells.width != 3:
        return False
    first, _, third = link.table.cells
    are_whole_numbers = pl.concat([first, third]).str.contains(r"^\d+$").all()
    return not are_whole_numbers and 2 * int(scores_in(third).unreadable.sum()) < len(third)


FORMAT = LinkFormat("pairs", "two ends a row", fits_pairs, read_pairs, rank=4)
