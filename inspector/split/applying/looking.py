"""Look into a file of any format, as far as that is safe, for its text and its number of rows."""

import json
import mmap
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inspector.base import limits
from inspector.base.errors import InputError
from inspector.data.tables import read_table
from inspector.data.tables.input_file import InputFile, open_source
from inspector.data.tables.text_table import TableHints

_PRINTABLE = re.compile(rb"[\x20-\x7e]{6,}")
_WITH_HEADER = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class FileContent:
    """`rows` has each number of rows that the file can be said to have, such as with and without a header."""

    text: str
    rows: frozenset[int] = frozenset()
    is_binary: bool = False  # The format is unknown, and `text` has only its runs of printable characters.


def look_into(path: Path, encoding: str | None) -> FileContent:
    """Nothing in the file is run: a pickle counts as an unknown format."""
    with suppress(InputError, ValueError, EOFError, zipfile.BadZipFile):
        if path.suffix.lower() in (".npy", ".npz"):
            return _arrays(path)
        file = open_source(path, encoding)
        if not file.is_text:
            return _table(file)
        if "\0" not in file.text:
            return _text(file)
    if not path.stat().st_size:
        return FileContent("")
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return FileContent(b"\n".join(_PRINTABLE.findall(data)).decode(), is_binary=True)


def _arrays(path: Path) -> FileContent:
    loaded = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        arrays = [loaded]
    else:
        with loaded:
            arrays = list(loaded.values())
    names = (array.astype(str).ravel().tolist() for array in arrays if array.dtype.kind in "SU")
    rows = frozenset(len(array) for array in arrays if array.ndim)
    return FileContent("\n".join(name for each in names for name in each), rows)


def _table(file: InputFile) -> FileContent:
    table = read_table(file, TableHints(frozenset(), limits.MAX_CASES, is_wide=False))
    columns = (table.column(name) for name in table.cells.columns if name not in table.binary)
    return FileContent(
        "\n".join(each.str.join("\n").item() for each in columns), frozenset({len(table.cells)})
    )


def _text(file: InputFile) -> FileContent:
    text = file.unix_text
    if file.is_json:
        with suppress(ValueError, RecursionError):  # JSON Lines is counted by its lines.
            value = json.loads(text)
            members: list[Any] = [value, *(value.values() if isinstance(value, dict) else ())]
            rows = frozenset(len(each) for each in members if isinstance(each, list | dict))
            # Escapes such as \u00e9 would hide a name.
            return FileContent(json.dumps(value, ensure_ascii=False).encode(errors="replace").decode(), rows)
    filled = len(re.findall(r"(?m)^[^\S\n]*\S", text))
    counts = {text.removesuffix("\n").count("\n") + 1, filled, len(re.split(r"\n\s*\n", text.strip()))}
    return FileContent(text, frozenset(counts | ({filled - 1} if file.suffix in _WITH_HEADER else set())))
