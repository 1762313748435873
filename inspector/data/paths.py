"""Paths in a table or a link file: which of them are one file, and which case a finder's path means."""

import os
import posixpath
import stat
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.codes import NONE, codes_in
from inspector.base.errors import refusal
from inspector.data.files import relative_name
from inspector.data.tables.columns import apply_to, group_name, is_placeholder, tidied, tidy
from inspector.data.tables.input_file import storable

ABSOLUTE = r"^([/\\]|[A-Za-z]:[/\\]|file:)"
_ROOTED = rf"{ABSOLUTE}|^\w+://|^\.\.?/"
_DEEPEST = 32


def path_under(base: Path, name: str) -> Path | None:
    """None for a network path, since opening one from a foreign split would contact that machine."""
    if name.replace("\\", "/").startswith("//") or "\0" in name:
        return None
    return Path(os.path.normpath(base / _with_slashes(base, name)))


def _with_slashes(base: Path | str, name: str) -> str:
    """A backslash divides folders, as on Windows, unless a file really has one in its name."""
    slashed = name.replace("\\", "/")
    is_literal = slashed != name and not slashed.startswith("//") and os.path.lexists(Path(base, name))
    return name if is_literal else slashed


def any_file_in(base: Path, names: Iterable[str]) -> bool:
    paths = (path_under(base, name) for name in names)
    return any(path is not None and os.path.isfile(path) for path in paths)  # noqa: PTH113 (never raises)


def first_spellings(paths: pl.Series, base: Path) -> pl.Series:
    """Replace each path by the first one that names the same file; by null if it names no file."""
    names = paths.filter(~apply_to(is_placeholder(group_name(pl.first())), paths)).unique(maintain_order=True)
    first: dict[Hashable, str | None] = {None: None}
    folder = base.absolute().as_posix()
    spellings = [first.setdefault(_identity(folder, name), name) for name in names.to_list()]
    return pl.Series([*spellings, None], dtype=pl.String).gather(codes_in(paths.fill_null(""), names))


def files_named(paths: pl.Series, base: Path, folder: Path, files: Sequence[str]) -> list[str]:
    """Those of a folder's files that some path from `base` names."""
    start, paths = relative_name(base, folder), paths.drop_nulls().unique()
    cells = paths if start == "." else f"{start}/" + paths
    names = pl.Series(list(map(storable, files)), dtype=pl.String)
    # Most cells spell their file as the folder does. Only the others need a closer look.
    others = (path_under(base, cell) for cell in paths.filter(~cells.is_in(names.implode())))
    spelled = pl.Series([storable(relative_name(path, folder)) for path in others if path], dtype=pl.String)
    if spelled.is_empty():
        return names.filter(names.is_in(cells.implode())).to_list()
    return names.filter(tidied(names).is_in(tidied(pl.concat([cells, spelled])).implode())).to_list()


def refuse_case_file(paths: pl.Series | None, base: Path, output: Path) -> None:
    """The files that cases name are inputs too, although import does not read them."""
    if paths is None:
        return
    names = paths.drop_nulls()
    if not os.path.lexists(output):
        names = names.filter(names.str.ends_with(storable(output.name)))
    folder = base.absolute().as_posix()
    target = _identity(folder, output.absolute().as_posix())
    if target is not None and any(_identity(folder, name) == target for name in names.unique().to_list()):
        raise refusal(
            output, "This is the file of one of the cases.", "Inputs are never changed: choose another."
        )


def without_folders(names: pl.Series) -> pl.Series:
    """Shorten absolute paths to file names, so that a shared split does not reveal private folders."""
    return names.str.replace(rf"(?s)(?:{ABSOLUTE})(?:.*[/\\])?", "…/")


def cases_by_path(names: pl.Series, own: pl.Series, base: Path) -> Indices:
    """The case of each name, or NONE, given each case's own path from `base`.

    A name may be that path, its absolute form here, or that path under a root that all names share.
    """
    names, own = _normalised(names), _normalised(own.fill_null(""))
    own = own.set(own == "", None)
    codes = _first_of(names, own)
    # A finder that ran above the data set writes its folder's name before each path.
    folder_name = storable(Path(os.path.abspath(base)).name)  # noqa: PTH100 (it also resolves "..")
    is_from_above = ("/" + names).str.contains(f"/{folder_name}/", literal=True) & ~names.str.contains(
        _ROOTED
    )
    names = ("./" + names).zip_with(is_from_above, names)
    if not names.str.contains(_ROOTED).any():
        return codes
    for folder in dict.fromkeys((base.absolute().as_posix(), Path(os.path.realpath(base)).as_posix())):
        in_full = [
            name and posixpath.normpath(posixpath.join(storable(folder), name)) for name in own.to_list()
        ]
        codes = np.where(
            codes == NONE, _first_of(names, _normalised(pl.Series(in_full, dtype=pl.String))), codes
        )
    # If some names point into the data set's own folder, names under another root are other files.
    if (codes[names.str.contains(ABSOLUTE).to_numpy()] != NONE).any():
        return codes
    return np.where(codes == NONE, _below_one_root(names, own), codes)


def _below_one_root(names: pl.Series, own: pl.Series) -> Indices:
    rooted = names.to_frame("name").with_row_index("row").filter(pl.col("name").str.contains(_ROOTED))
    depths = own.drop_nulls().str.count_matches("/", literal=True).unique().sort(descending=True)
    codes = np.full(len(names), NONE, np.int32)
    roots: set[str] = set()
    for depth in depths.filter(depths <= _DEEPEST):
        parts = rooted["name"].str.extract_groups(rf"(?s)^(.*/)((?:[^/]*/){{{depth}}}[^/]*)$").struct.unnest()
        root, tail = parts.fill_null("")
        found = _first_of(tail, own)
        codes[rooted["row"].to_numpy()] = found
        roots.update(root.filter(found != NONE).unique())
        rooted = rooted.filter(found == NONE)
    return codes if len(roots) == 1 else np.full(len(names), NONE, np.int32)


def _first_of(names: pl.Series, own: pl.Series) -> Indices:
    """Cases with one path are linked, so the first stands for all."""
    firsts = (own.is_first_distinct() & own.is_not_null()).arg_true()
    return np.append(firsts.to_numpy(), NONE).astype(np.int32)[codes_in(names, own.gather(firsts))]


def _normalised(paths: pl.Series) -> pl.Series:
    slashed = tidy(pl.first()).str.replace_all("\\", "/", literal=True)
    return apply_to(slashed.str.replace_all(r"(^|/)(\./)+", "${1}"), paths)


def _identity(folder: str, name: str) -> Hashable:
    """A key that is equal for two paths to one file. A file that is not here is known by its path."""
    path = _with_slashes(folder, name)
    is_remote = path.startswith("//") or "://" in path
    is_absolute = is_remote or path.startswith("/") or (os.name == "nt" and path[1:2] == ":")
    path = path if is_absolute else f"{folder}/{path}"  # A Path is slow to make.
    spellings = (
        [path] if path.isascii() else [path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD"))]
    )
    for spelling in () if is_remote else spellings:
        try:
            found = os.stat(spelling)  # noqa: PTH116
        except (OSError, ValueError):
            continue
        if stat.S_ISDIR(found.st_mode):
            return None
        if found.st_ino:  # some network drives give every file 0
            return found.st_dev, found.st_ino
    return unicodedata.normalize("NFC", os.path.normpath(path))
