"""CD-HIT's clusters: a heading such as `>Cluster 0`, and then a member on each line."""

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.text_table import TextTable, numbered_places
from inspector.evidence.link_files.parsed import Groups, LinkFormat, LinkInput, ParsedLinks

# CD-HIT writes this much of a name unless it is run with -d 0.
_NAME_WIDTH = 19
_LINE = pl.col("line")


def fits_clstr(link: LinkInput) -> bool:
    source = link.content
    return isinstance(source, InputFile) and (
        source.suffix in FORMAT.suffixes or source.starts_like(">Cluster")
    )


def read_clstr(link: LinkInput) -> ParsedLinks:
    if not isinstance(link.content, InputFile):
        raise refusal(
            link.file, "The file is a table, not a CD-HIT file.", f"Choose another {option('links-format')}."
        )
    text = link.content.unix_text
    limits.check_count(link.file, text.count("\n"), limits.MAX_LINKS, "lines")
    lines = pl.Series([text]).str.split("\n").explode().str.strip_chars()
    rows = pl.DataFrame({"line": lines, "place": numbered_places("line", len(lines))}).filter(_LINE != "")
    rows = rows.with_columns(
        heading=_LINE.str.extract(r"^>(Cluster\s*\S+)$"),
        member=_LINE.str.extract(r"^\d+\s+\d+[a-z]*,\s*>(.*)\.\.\.\s+(?:\*|at\s.*)$"),
    )
    # Files that were joined end to end each start again at cluster 0.
    again = pl.col("heading").cum_count().over("heading")
    name = pl.when(again > 1).then(pl.format("{} ({})", "heading", again)).otherwise("heading")
    rows = rows.with_columns(group=name.forward_fill())
    wrong = rows["group"].is_null() | (rows["heading"].is_null() & rows["member"].is_null())
    hint = 'CD-HIT writes ">Cluster 0" and then lines like "0 120aa, >name... *".'
    TextTable(link.file, rows, rows["place"]).refuse_rows(
        wrong, "The line is neither a cluster's heading nor a member of one.", hint
    )
    members = rows.filter(pl.col("member").is_not_null()).select("place", "group", "member")
    is_cut = members["member"].str.len_bytes().max() == _NAME_WIDTH
    return ParsedLinks(
        Groups(Groups.without_singletons(members), name_width=_NAME_WIDTH if is_cut else None), link.reading
    )


FORMAT = LinkFormat("clstr", "CD-HIT", fits_clstr, read_clstr, suffixes=(".clstr",), has_scores=False)
