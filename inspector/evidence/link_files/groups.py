"""Sets of duplicates: a JSON list of lists (CleanVision), or a column of row lists (cleanlab)."""

from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed
from inspector.data.names import ID
from inspector.data.tables import columns
from inspector.data.tables.columns import missing
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.records import as_text, decode, is_json_list, kind_of
from inspector.data.tables.text_table import LIST_CUT_SHORT, count_unquoted, numbered
from inspector.evidence.link_files.clusters import fits_clusters
from inspector.evidence.link_files.pairs import fits_pairs
from inspector.evidence.link_files.parsed import SETS, Groups, LinkFormat, LinkInput, ParsedLinks

_SHAPE = 'Write [["a", "b"], ["c", "d", "e"]].'
_LIST = r"(?s)^(?:array\()?\[(.*)\](?:,\s*dtype=\w+)?\)?$"
_ITEM = r"""'[^']*'|"[^"]*"|[^\s,]+"""
# What pandas and Arrow call a stored index.
_INDEX_NAMES = ("column_1", "Unnamed: 0", "__index_level_0__", "index")


def fits_groups(link: LinkInput) -> bool:
    return _json_list(link) is not None or bool(_list_columns(link))


def read_groups(link: LinkInput) -> ParsedLinks:
    source = _json_list(link)
    return _from_column(link) if source is None else ParsedLinks(_from_json(source), link.reading)


def _json_list(link: LinkInput) -> InputFile | None:
    return link.content if isinstance(link.content, InputFile) and is_json_list(link.content) else None


def _from_json(source: InputFile) -> Groups:
    file, text = str(source.path), source.json
    if len(text) > limits.MAX_LINKS:
        commas = count_unquoted(text.replace(b"\\\\", b"").replace(b'\\"', b""), b",")
        limits.check_count(file, commas + 1, limits.MAX_LINKS, "members")
    items = decode(text, file)
    assert isinstance(items, list)
    for index, item in enumerate(items):
        if not isinstance(item, list):
            raise refusal(file, f"The set is {kind_of(item)}, not a list of ids.", _SHAPE, f"set {index + 1}")
        if not {list, dict}.isdisjoint(map(type, item)):
            raise refusal(
                file, "The set holds a list or an object where an id belongs.", _SHAPE, f"set {index + 1}"
            )
    sizes = [len(item) for item in items]
    names = numbered("set ", pl.Series(np.repeat(np.arange(1, len(sizes) + 1), sizes)))
    members = as_text(list(chain.from_iterable(items))).fill_null("")
    return Groups(
        Groups.without_singletons(pl.DataFrame({"place": names, "group": names, "member": members}))
    )


def _list_columns(link: LinkInput) -> list[str]:
    given = link.column(link.reading.to_column, "to")
    if usual := columns.usual_columns([given] if given else link.columns, SETS):
        return usual
    # Pairs and clusters may carry lists of their own, such as boxes or embeddings.
    if link.reading.format is None and given is None and (fits_pairs(link) or fits_clusters(link)):
        return []
    head = {name: link.table.column(name).head(100) for name in ([given] if given else link.columns)}
    filled = {name: cells.filter(~missing(cells)) for name, cells in head.items()}
    return [
        name
        for name, cells in filled.items()
        if len(cells) and cells.str.strip_chars().str.contains(_LIST).all()
    ]


def _from_column(link: LinkInput) -> ParsedLinks:
    """Each row is in a set with those that it lists. `--to` is the lists, and `--from` the row's own name."""
    table, candidates = link.table, _list_columns(link)
    lists = link.column(link.reading.to_column, "to") or (candidates[0] if len(candidates) == 1 else None)
    if lists is None:
        hint = f"Name it with {option('to')}. The columns are {listed(link.columns, 20)}."
        raise refusal(link.file, "It is not plain which column holds lists such as [4 9].", hint)
    cells = table.column(lists).fill_null("").str.strip_chars()
    inside = cells.str.extract(_LIST)
    table.refuse_rows(
        inside.is_null() & ~missing(cells), "The cell is not a list such as [4 9].", "Correct the cell."
    )
    cut_hint = "Turn the arrays into lists before saving, or save as Parquet."
    table.refuse_rows(inside.str.contains(r"\s\.\.\.[\s,]").fill_null(False), LIST_CUT_SHORT, cut_hint)
    items = inside.fill_null("").str.replace_all(r"np\.\w+\(([^)]*)\)", "${1}").str.extract_all(_ITEM)
    rows = pl.DataFrame({"place": table.places, "member": items}).with_row_index("row")
    others = rows.explode("member").drop_nulls("member")
    are_rows = bool(others["member"].str.contains(r"^\d+(\.0*)?$").all())
    others = others.with_columns(pl.col("member").str.replace(r"""(?s)^['"](.*)['"]$""", "${1}"))

    own = link.column(link.reading.from_column, "from")
    if own is None and are_rows:
        own = next((name for name in _INDEX_NAMES if name in link.columns and name != lists), None)
    elif own is None:
        own = columns.required_column(link.file, link.columns, None, ID, "from")
    names = rows["row"].cast(pl.String) if own is None else table.column(own).fill_null("")
    sets = pl.concat([rows.with_columns(member=names), others])
    groups = Groups(
        Groups.without_singletons(_distinct_sets(sets)),
        are_rows=are_rows and (own is None or own in _INDEX_NAMES),
        row_count=table.cells.height if own is None else None,
    )
    return ParsedLinks(groups, replace(link.reading, from_column=own, to_column=lists), table.notes)


def _distinct_sets(members: pl.DataFrame) -> pl.DataFrame:
    """Every member of a set lists that same set; it is kept once."""
    sets = (
        members.filter(pl.col("row").is_duplicated())
        .group_by("row", maintain_order=True)
        .agg(pl.col("place").first(), pl.col("member").unique(maintain_order=True))
    )
    sets = sets.filter(pl.col("member").list.sort().list.join("\0").is_first_distinct())
    return sets.select("place", group=pl.col("place"), member="member").explode("member")


FORMAT = LinkFormat("groups", "lists of members", fits_groups, read_groups, rank=2, has_scores=False)
