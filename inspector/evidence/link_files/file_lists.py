"""Lists of identical files: the blocks that fdupes and jdupes print, and md5sum's or sha256sum's lines."""

import re

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import TextTable, numbered_places
from inspector.evidence.link_files.parsed import Groups, LinkFormat, LinkInput, ParsedLinks

_LINE = pl.col("line")
_DIGEST = "[0-9a-fA-F]{32,128}"
# A line as GNU writes it, and as BSD or --tag does. A backslash before it says that the name has escapes.
_PLAIN = rf"^\\?(?<digest>{_DIGEST}) [ *](?<file>.+)$"
_TAGGED = rf"^\\?[\w-]+ ?\((?<file>.+)\) ?= (?<digest>{_DIGEST})$"
_SIZE = r"\d+ bytes? +each:"  # what --size puts above a block
_NOTHING = "No duplicates found."
_PATH = r"[^\t\n]*[/\\][^\t\n]*\t*"
_BLOCK = rf"(?:{_SIZE}\n)?(?:{_PATH}\n){{2,}}+[ \t]*\n"


def _fits_blocks(link: LinkInput) -> bool:
    """A table of paths has no empty line under its rows, or else a separator in each."""
    source = link.content
    if not isinstance(source, InputFile) or not source.is_text or source.is_json:
        return False
    if source.text.strip() == _NOTHING:
        return True
    block = re.match(_BLOCK, source.unix_text + "\n\n")
    lines = block[0].split("\n") if block else []
    # With two paths on every line it is a list of pairs.
    return bool(block) and not all(
        re.search(r"\.\w+[,; |]|[,;]\S*[/\\]", line.strip()) for line in lines if line.strip()
    )


def _read_blocks(link: LinkInput) -> ParsedLinks:
    rows = _lines(link).with_columns(block=(_LINE == "").cum_sum())
    rows = rows.filter(_LINE != "", _LINE != _NOTHING, ~_LINE.str.contains(f"^{_SIZE}$"))
    members = rows.select("place", group=pl.format("set {}", pl.col("block").rank("dense")), member=_LINE)
    groups = Groups.without_singletons(members)
    hint = "Run fdupes or jdupes without --omitfirst, --sameline and --summarize."
    TextTable(link.file, members, members["place"]).refuse_rows(
        members["group"].is_unique(), "The file is alone in its block, so its duplicate is not named.", hint
    )
    return ParsedLinks(Groups(groups), link.reading)


def _fits_checksums(link: LinkInput) -> bool:
    source = link.content
    if not isinstance(source, InputFile) or not source.is_text:
        return False
    first = pl.Series(source.text[:10_000].lstrip().splitlines()[:1], dtype=pl.String)
    return (
        source.suffix in CHECKSUMS.suffixes
        or first.str.contains(_PLAIN).any()
        or first.str.contains(_TAGGED).any()
    )


def _read_checksums(link: LinkInput) -> ParsedLinks:
    rows = _lines(link).filter(_LINE != "", ~_LINE.str.starts_with("#"))
    found = [_LINE.str.extract_groups(pattern).struct for pattern in (_PLAIN, _TAGGED)]
    file = pl.coalesce(each.field("file") for each in found)
    unescaped = file.str.replace_many(["\\\\", "\\n", "\\r"], ["\\", "\n", "\r"])
    members = rows.select(
        "place",
        group=pl.coalesce(each.field("digest") for each in found).str.to_lowercase(),
        member=pl.when(_LINE.str.starts_with("\\")).then(unescaped).otherwise(file),
    )
    TextTable(link.file, members, members["place"]).refuse_rows(
        members["group"].is_null(),
        "The line is not a digest and a file name.",
        "Give the output of md5sum or sha256sum as it is.",
    )
    return ParsedLinks(Groups(Groups.without_singletons(members)), link.reading)


def _lines(link: LinkInput) -> pl.DataFrame:
    if not isinstance(link.content, InputFile) or not link.content.is_text:
        raise refusal(
            link.file,
            "The file is a table, not a list of files.",
            f"Choose another {option('links-format')}.",
        )
    limits.check_count(link.file, link.content.text.count("\n"), limits.MAX_LINKS, "lines")
    lines = pl.Series([link.content.unix_text]).str.split("\n").explode().str.strip_chars_end(" \t")
    return pl.DataFrame({"line": lines, "place": numbered_places("line", len(lines))})


FDUPES = LinkFormat("fdupes", "blocks of paths", _fits_blocks, _read_blocks, rank=1, has_scores=False)
CHECKSUMS = LinkFormat(
    "checksums",
    "digest, path",
    _fits_checksums,
    _read_checksums,
    suffixes=(".md5", ".sha1", ".sha256"),
    has_scores=False,
)
