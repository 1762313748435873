"""Which reader a link file gets."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from inspector.split.importing.links.adjacency import fits_adjacency, read_adjacency
from inspector.split.importing.links.clstr import fits_clstr, read_clstr
from inspector.split.importing.links.clusters import fits_clusters, read_clusters
from inspector.split.importing.links.fastdup import as_fastdup_means
from inspector.split.importing.links.found import Found, LinkInput, Pairs, expected_links
from inspector.split.importing.links.groups import fits_groups, read_groups
from inspector.split.importing.links.m8 import fits_m8, read_m8
from inspector.split.importing.links.pairs import fits_pairs, read_pairs
from inspector.split.importing.options import LinkFormat, Reading
from inspector.split.importing.source import InputFile, Provenance, open_source
from inspector.split.importing.tables.frame import FRAME_NAME, frame_table


@dataclass(frozen=True)
class _Format:
    fits: Callable[[LinkInput], bool]
    read: Callable[[LinkInput], Found]


# The first that fits is taken, and `pairs` when none does. Those that need no table come first.
_FORMATS: dict[LinkFormat, _Format] = {
    "clstr": _Format(fits_clstr, read_clstr),
    "adjacency": _Format(fits_adjacency, read_adjacency),
    "groups": _Format(fits_groups, read_groups),
    "m8": _Format(fits_m8, read_m8),
    "pairs": _Format(fits_pairs, read_pairs),
    "clusters": _Format(fits_clusters, read_clusters),
}


def open_links(links: Path | pl.DataFrame, reading: Reading) -> tuple[LinkInput, Provenance]:
    if isinstance(links, pl.DataFrame):
        table, origin = frame_table(links, expected_links(reading))
        return LinkInput(FRAME_NAME, table, reading), origin
    source = open_source(links, reading.encoding)
    return LinkInput(str(links), source, reading), source.origin


def read_links(link: LinkInput) -> Found:
    if _is_empty(link):
        nothing = pl.DataFrame(schema=dict.fromkeys(("place", "first", "second"), pl.String))
        return Found(Pairs(nothing), replace(link.reading, format=link.reading.format or "pairs"))
    name = link.reading.format or next(
        (name for name, known in _FORMATS.items() if known.fits(link)), "pairs"
    )
    found = _FORMATS[name].read(link)
    return as_fastdup_means(link, replace(found, reading=replace(found.reading, format=name)))


def _is_empty(link: LinkInput) -> bool:
    """A tool that finds nothing may write nothing or, as BLAST does, only comments."""
    source = link.content
    if not isinstance(source, InputFile) or source.is_parquet or source.is_workbook:
        return False
    return not re.search(r"(?:^|[\r\n])[^\S\r\n]*+(?!# )\S", source.text)
