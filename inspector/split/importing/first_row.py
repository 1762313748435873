"""A link file's first row that was taken for column names, although it names two cases."""

from dataclasses import replace

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import listed
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.links.formats import read_links
from inspector.split.importing.links.found import Found, LinkInput, Pairs
from inspector.split.importing.links.pairs import fits_pairs
from inspector.split.importing.matching import match_names
from inspector.split.importing.options import Matching
from inspector.split.importing.tables.header import HEADER_HINT
from inspector.split.model import NONE

_PANDAS_NAMES = ("0", "1")


def with_first_row_settled(link: LinkInput, found: Found, cases: Cases, matching: Matching) -> Found:
    names = found.links.assumed_header if isinstance(found.links, Pairs) else None
    if names is None or not _are_cases(names, cases, matching):
        return found
    if link.reading.header is False:
        return read_links(replace(link, knows_names=False))
    if link.reading.header and (fits_pairs(link) or names == _PANDAS_NAMES):
        return found
    # --header may have been meant for the cases alone, and would cost this file a link.
    hint = (
        HEADER_HINT
        if link.reading.header is None
        else "If they are names, give them with --from and --to. If not, import this file without --header."
    )
    raise refusal(
        link.file, f"{listed(names)} could be column names or a link, since both are cases too.", hint
    )


def _are_cases(names: tuple[str, str], cases: Cases, matching: Matching) -> bool:
    ends = zip(names, (matching.from_prefix, matching.to_prefix), strict=True)
    return all(
        match_names(pl.Series([name]), cases.ids, matching.match, prefix)[0][0] != NONE
        for name, prefix in ends
    )
