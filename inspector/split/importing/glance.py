"""A table or a link file at a glance: its first rows, its plain columns, the spread of its scores."""

from dataclasses import replace

import numpy as np
import polars as pl

from inspector.split.files import any_file_in
from inspector.split.importing import columns
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.cases.listing import Listing
from inspector.split.importing.links.found import Found, LinkInput, Pairs
from inspector.split.importing.matching import Endpoints
from inspector.split.importing.options import CaseOptions
from inspector.split.importing.preview import Histogram, Sample

_SAMPLE_ROWS, _SAMPLE_COLUMNS, _SAMPLE_LETTERS = 100, 200, 200
_BINS = 48


def sample_of(cells: pl.DataFrame) -> Sample:
    head = cells[:_SAMPLE_ROWS, :_SAMPLE_COLUMNS].select(pl.all().fill_null("").str.slice(0, _SAMPLE_LETTERS))
    return Sample(tuple(cells.columns), tuple(head.rows()), cells.height)


def link_sample(link: LinkInput) -> Sample:
    table = link.parsed_table
    return Sample() if table is None else replace(sample_of(table.cells), has_header=table.has_header)


def plain_columns(listing: Listing) -> CaseOptions:
    if listing.earlier:
        return CaseOptions()
    cells = listing.table.cells
    path = columns.plain_choice(cells.columns, columns.PATH)
    if path not in (None, "path") and not any_file_in(
        listing.base, listing.table.column(str(path)).drop_nulls()[:5]
    ):
        path = None
    return CaseOptions(
        id=listing.id or columns.plain_choice(cells.columns, columns.ID),
        partition=listing.partition or columns.plain_choice(cells.columns, columns.PARTITION),
        label=columns.plain_choice(cells.columns, columns.LABEL),
        path=path,
    )


def score_histogram(found: Found, endpoints: Endpoints, cases: Cases) -> Histogram | None:
    if not isinstance(found.links, Pairs) or found.links.scores is None or found.links.scores.range is None:
        return None
    scores, (low, high) = found.links.scores.values, found.links.scores.range
    first, second = endpoints.cases.reshape(2, -1)
    counted = np.isfinite(scores) & ((first != second) | (first < 0))
    sides = cases.partitions.codes
    crossing = (first >= 0) & (second >= 0) & (sides[np.maximum(first, 0)] != sides[np.maximum(second, 0)])
    # In halves, since the range of two huge scores can overflow.
    shares = (scores[counted] / 2 - low / 2) / ((high / 2 - low / 2) or 1)
    bins = np.minimum((shares * _BINS).astype(np.int64), _BINS - 1)
    return Histogram(
        low,
        high,
        tuple(np.bincount(bins, minlength=_BINS).tolist()),
        tuple(np.bincount(bins[crossing[counted]], minlength=_BINS).tolist()),
    )
