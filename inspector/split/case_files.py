"""The pictures and texts that cases name under `path`, and where two texts differ."""

import os
import re
from difflib import SequenceMatcher
from pathlib import Path

import polars as pl

from inspector.base.errors import InputError
from inspector.base.files import decode_text, read_bytes
from inspector.data.media import is_picture_name
from inspector.data.paths import any_file_in, path_under
from inspector.split.format.metadata import Metadata, base_from
from inspector.split.model import Split

_PROBES = 12
MAX_CHARACTERS = 6000
_MAX_BYTES = 16 << 20
# Each piece of a text, and whether the other text lacks it.
Marked = list[tuple[str, bool]]


def file_of(split: Split, case: int, base: Path) -> Path | None:
    name = None if split.paths is None else split.paths[int(case)]
    return path_under(base, name) if name else None


def is_picture(path: Path) -> bool:
    return is_picture_name(path.name)


def files_are_in(split: Split, base: Path) -> bool:
    """Whether any of a few files, from all over the split, is there. True where no case has one."""
    if split.paths is None:
        return True
    names = split.paths.drop_nulls()
    return any_file_in(base, names.gather_every(len(names) // _PROBES + 1))


def base_folder(split: Split, stored: Metadata, folder: Path) -> Path:
    """Where paths start from, for a split file in `folder` that holds `stored`."""
    near = path_under(Path(os.path.realpath(folder)), stored.base) or folder
    far = path_under(folder, stored.absolute_base) if stored.absolute_base else None
    return far if far and not files_are_in(split, near) and files_are_in(split, far) else near


def shareable_base(export: Path, base: Path) -> str | None:
    """The way from an export to its cases' files, unless that would spell out the layout of this machine."""
    export, base = (Path(os.path.realpath(path)) for path in (export, base))
    fork = next((folder for folder in (base, *base.parents) if export.is_relative_to(folder)), None)
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (Path.home raises where there is none)
    if fork is None or fork == fork.parent or (base.is_relative_to(home) and not fork.is_relative_to(home)):
        return None
    return base_from(export, base)


def data_paths(split: Split, base: Path) -> list[Path]:
    """The folders that hold the cases' files. A file in `base` or above it stands for itself, since that
    folder holds the user's other work too.
    """
    if split.paths is None:
        return []
    names = split.paths.drop_nulls().str.replace_all("\\", "/", literal=True)
    files = pl.DataFrame({"folder": names.str.replace(r"[^/]*$", ""), "name": names})
    paths: set[Path | None] = set()
    for (text,), members in files.group_by("folder"):
        folder = path_under(base, str(text))
        if folder is None or base.is_relative_to(folder):
            paths.update(path_under(base, name) for name in members["name"])
        else:
            paths.add(base / folder.relative_to(base).parts[0] if folder.is_relative_to(base) else folder)
    return sorted(filter(None, paths), key=str)


def read_text(path: Path, most: int | None = MAX_CHARACTERS) -> str | None:
    """Its first `most` characters. None for a file that is no text, or is too large to be a case."""
    try:
        text = decode_text(read_bytes(path), path) if path.stat().st_size <= _MAX_BYTES else "\0"
    except (InputError, OSError):
        return None
    if "\0" in text:
        return None
    text = text.replace("\r\n", "\n")
    return text if most is None or len(text) <= most else f"{text[:most]}…"


def marked(first: str, second: str) -> tuple[Marked, Marked]:
    """Marks the words that differ. A long run without spaces, such as Chinese, is compared by letters."""
    ours, theirs = (
        [piece for word in re.findall(r"\w+\s?|\W", text) for piece in ([word] if len(word) < 24 else word)]
        for text in (first, second)
    )
    # The search is quadratic in pieces that recur often, so in long texts those are not anchors.
    words, other_words = ([piece.rstrip() for piece in pieces] for pieces in (ours, theirs))
    steps = SequenceMatcher(
        None, words, other_words, autojunk=len(ours) * len(theirs) > 1_000_000
    ).get_opcodes()
    return (
        [("".join(ours[start:end]), step != "equal") for step, start, end, _, _ in steps],
        [("".join(theirs[start:end]), step != "equal") for step, _, _, start, end in steps],
    )
