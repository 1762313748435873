"""What the finders get of a data set and its benchmarks, which may each store their cases in another way."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.words import quoted
from inspector.data.cases import Cases
from inspector.data.media import is_picture_name
from inspector.data.tables.input_file import ENCODING_HINT
from inspector.evidence.finders.contents import CaseContents
from inspector.split.building.contents import contents_of

FILE_TEXT = "text of the file"  # a column that only the finders see


def joined_contents(parts: Sequence[Cases], text: Sequence[str], as_text: bool = False) -> CaseContents:
    """`text` are columns of any of the sources. A source that has none of them offers all of its own.

    Where only some sources have files, or with `as_text`, the files are read as a column of text.
    """
    contents = [
        contents_of(part, [name for name in text if name in part.table.cells.columns], ()) for part in parts
    ]
    has_files = [each.files is not None for each in contents]
    if as_text or not all(has_files):
        contents = [_as_text(each, part) for each, part in zip(contents, parts, strict=True)]
    starts = [0, *accumulate(len(part) for part in parts)]
    # The ids give a source with no column its number of rows.
    tables = [
        pl.DataFrame([each.ids.alias(" "), *(() if each.columns is None else each.columns)])
        for each in contents
    ]
    return CaseContents(
        pl.concat([each.ids for each in contents]),
        None if contents[0].files is None else [file for each in contents for file in each.files or ()],
        pl.concat(tables, how="diagonal").drop(" "),
        more_files=[
            (start + case, file)
            for start, each in zip(starts, contents, strict=False)
            for case, file in each.more_files
        ],
        encoding=contents[0].encoding,
    )


def _as_text(contents: CaseContents, part: Cases) -> CaseContents:
    if contents.files is None:
        return contents
    files = zip(contents.ids, contents.files, strict=True)
    texts = [_text_of(name, file, part) for name, file in files]
    return replace(
        contents,
        files=None,
        more_files=(),
        columns=pl.DataFrame({FILE_TEXT: pl.Series(texts, dtype=pl.String)}),
    )


def _text_of(name: str, file: Path | str | bytes | None, part: Cases) -> str:
    if not isinstance(file, Path) or is_picture_name(file.name):
        cause = f"The case {quoted(name, 200)} is no text, and the other source holds only text."
        raise refusal(part.table.file, cause, "Compare pictures with pictures, and texts with texts.")
    return decode_text(read_bytes(file), file, part.columns.encoding, ENCODING_HINT)
