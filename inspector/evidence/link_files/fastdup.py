"""fastdup's files. It numbers pictures in an order of its own, and its `distance` is a similarity."""

from dataclasses import replace
from pathlib import Path, PurePath

import polars as pl

from inspector.base import limits
from inspector.base.codes import NONE, codes_in
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.data.names import tier
from inspector.data.tables import read_table
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import TableHints, TextTable
from inspector.evidence.link_files.parsed import Groups, LinkInput, ParsedLinks

INDEX_FILE = "atrain_features.dat.csv"
_PAIR_COLUMNS = ["from", "to", "distance"]
_NAME_COLUMNS = {"from": "filename_from", "to": "filename_to"}
_MIN_SIMILARITY = 0.5  # fastdup lists only near neighbours


def apply_fastdup_conventions(link: LinkInput, parsed: ParsedLinks) -> ParsedLinks:
    """Turn fastdup's picture numbers into files, and mark its score. Other files are left as they are."""
    links, reading = parsed.links, parsed.reading
    if isinstance(links, Groups):
        is_components = (reading.from_column, reading.to_column) == ("component_id", "__id")
        return _with_file_names(link, parsed, ["member"]) if is_components else parsed
    table = link.parsed_table
    if table is None or not set(_PAIR_COLUMNS) <= set(link.columns):
        return parsed
    has_names = set(_NAME_COLUMNS.values()) <= set(link.columns)
    is_fastdup = has_names or PurePath(link.file).name == "similarity.csv" or _index_path(link) is not None
    if (
        reading.score_column == "distance"
        and links.scores
        and (span := links.scores.range)
        and span[1] < 1.01
    ):
        if is_fastdup:
            parsed = replace(parsed, score_means=("similarity",))
        elif link.columns == _PAIR_COLUMNS and span[0] >= _MIN_SIMILARITY:
            parsed = replace(parsed, score_means=("similarity", "distance"))
    ends = reading.from_column or "", reading.to_column or ""
    if not is_fastdup or set(ends) != set(_NAME_COLUMNS):
        return parsed
    if has_names:
        first, second = (table.column(_NAME_COLUMNS[end]).fill_null("") for end in ends)
        rows = links.rows.with_columns(first=first, second=second)
        return replace(parsed, links=replace(links, rows=rows), are_files=True)
    return _with_file_names(link, parsed, ["first", "second"])


def _index_path(link: LinkInput) -> Path | None:
    path = link.content.path.with_name(INDEX_FILE) if isinstance(link.content, InputFile) else None
    return path if path and path.is_file() else None


def _with_file_names(link: LinkInput, parsed: ParsedLinks, ends: list[str]) -> ParsedLinks:
    """Replace each number by the file that the index gives it."""
    rows = parsed.links.rows
    if rows.is_empty() or not all(rows[end].str.contains(r"^[0-9]+$").all() for end in ends):
        return parsed
    if (path := _index_path(link)) is None:
        if link.reading.format is not None:
            return parsed
        raise refusal(
            link.file,
            f"The file looks like fastdup's, whose numbers are not ids or rows, "
            f"and {INDEX_FILE} is not beside it.",
            "Copy that from fastdup's work folder. "
            f"If the numbers are your own, give {option('links-format', parsed.reading.format)}.",
        )
    source = open_source(path, link.reading.encoding)
    index = read_table(source, TableHints(tier("index filename"), limits.MAX_CASES))
    if not {"index", "filename"} <= set(index.cells.columns):
        raise refusal(
            path,
            "The file lacks the columns index and filename.",
            "Copy it again from fastdup's work folder.",
        )
    for end in ends:
        codes = codes_in(rows[end], index.column("index"))
        cause, hint = f"The number is not in {INDEX_FILE}.", "Take both files from one run of fastdup."
        TextTable(link.file, rows, rows["place"]).refuse_rows(pl.Series(codes == NONE), cause, hint)
        rows = rows.with_columns(index.column("filename").gather(codes).alias(end))
    return replace(parsed, links=replace(parsed.links, rows=rows), are_files=True, index=source.origin)
