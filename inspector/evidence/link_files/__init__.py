"""Link files as their tools write them. A format is one module here and one entry in `LINK_FORMATS`."""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base.options import check_choice
from inspector.data.tables.frame import FRAME_NAME, frame_table
from inspector.data.tables.input_file import InputFile, open_source
from inspector.evidence.link_files import adjacency, clstr, clusters, file_lists, groups, m8, pairs
from inspector.evidence.link_files.fastdup import apply_fastdup_conventions
from inspector.evidence.link_files.parsed import LinkFormat, LinkInput, Pairs, ParsedLinks, link_table_hints
from inspector.evidence.options import ReadOptions

# The command's and the dialog's choices, detection and the files that can be dropped all follow from this.
LINK_FORMATS = [
    pairs.FORMAT,
    adjacency.FORMAT,
    groups.FORMAT,
    clusters.FORMAT,
    m8.FORMAT,
    clstr.FORMAT,
    file_lists.FDUPES,
    file_lists.CHECKSUMS,
]


def link_format(name: str) -> LinkFormat:
    formats = {each.name: each for each in LINK_FORMATS}
    check_choice("links-format", name, list(formats))
    return formats[name]


def has_link_suffix(path: Path) -> bool:
    return any(path.suffix.lower() in each.suffixes for each in LINK_FORMATS)


def open_links(links: Path | pl.DataFrame, reading: ReadOptions) -> LinkInput:
    if isinstance(links, pl.DataFrame):
        table, origin = frame_table(links, link_table_hints(reading))
        return LinkInput(FRAME_NAME, table, origin, reading)
    source = open_source(links, reading.encoding)
    return LinkInput(str(links), source, source.origin, reading)


def read_links(link: LinkInput) -> ParsedLinks:
    """Read in the format that was asked for, else in the first that recognises the file, else as pairs."""
    chosen = link_format(link.reading.format or "pairs")
    if _is_empty(link):
        nothing = pl.DataFrame(schema=dict.fromkeys(("place", "first", "second"), pl.String))
        return ParsedLinks(Pairs(nothing), replace(link.reading, format=chosen.name))
    if not link.reading.format:
        ranked = sorted(LINK_FORMATS, key=lambda each: each.rank)
        chosen = next((each for each in ranked if each.recognises(link)), chosen)
    parsed = chosen.read(link)
    reading = replace(parsed.reading, format=chosen.name)
    return apply_fastdup_conventions(link, replace(parsed, reading=reading))


def _is_empty(link: LinkInput) -> bool:
    """A tool that finds nothing may write nothing or, as BLAST does, only comments."""
    source = link.content
    if not isinstance(source, InputFile) or not source.is_text:
        return False
    return not re.search(r"(?:^|[\r\n])[^\S\r\n]*+(?!# )\S", source.text)
