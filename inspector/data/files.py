"""The files of a data set: which there are, and which can be cases."""

import fnmatch
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.progress import Progress, silent
from inspector.base.words import counted, listed
from inspector.data.names import names_partition
from inspector.data.tables.input_file import storable

CLUTTER = re.compile(r"(?i)\.|~\$|(thumbs\.db|desktop\.ini|__macosx|__pycache__)$")
CACHE = re.compile(r"(?i).*\.cache\d*$|.*\.cache\.npy$|cache-.*\.arrow$|cached_.*_\d+$|.*\.pyc$")
# `LICENSE-MIT` is a licence, and `license_plate_7.txt` is not.
PROSE = re.compile(
    r"(?i:(readme|licen[cs]e|copying)(\.[\w.]*(txt|md|rst|html|pdf))?|readme[_-].*\.(txt|md))$"
    r"|LICEN[CS]E[_-][^/]*(?<!\d)(\.txt|\.md|[A-Z])$"
)
# Programs, their settings and logs, and documents.
SCRIPT = re.compile(
    r"(?i)(\.(py|pyi|ipynb|r|rmd|jl|m|lua|pl|sh|bat|ps1|js|ts|css|c|cc|cpp|h|java|go|rs|ya?ml|toml|ini|cfg|lock|log"
    r"|md|rst|tex|bib|cff|pdf|docx?|pptx?|odt|html|svg|dvc|config|pbtxt)|(^|/)(makefile|dockerfile))$"
)
_DESCRIPTION = re.compile(
    r"(?i)((notice|authors|contribut(ors|ing)|changelog|changes|citation|version|[\w-]*requirements[\w-]*|labels|tags)"
    r"(\.txt)?|(classes|class[_-]?(names|list|map)|categories|label[_-]?(names|list|map)|(label|entity|relation|tag|word)2id|id2label|vocab\w*)"
    r"(\.\w+)?|(\w*config|state|package|croissant|dataset_(info|infos|dict))\.json|stats\.xml|.*\.(names|labels)"
    r"|(sample|gender)[_-]?submission.*|licen[cs]e[_-]\D*)$"
)
_WEIGHTS = re.compile(r"(?i)\.(pt|pth|ckpt|onnx|safetensors|bin|weights|pb|tflite|keras|model)$")
_SKIPPED_FOLDER = re.compile(r"(?i)\.|(__macosx|__pycache__)$")


def walk(folder: Path, progress: Progress = silent) -> list[str]:
    """The path of every file from `folder`, sorted. Hidden folders, such as `.git`, are not entered."""
    names: list[str] = []
    for batch in _batches(os.fspath(folder), "", frozenset()):
        names += batch
        progress(f"Listing files: {len(names):,}", None)
    return sorted(names)


def _batches(folder: str, prefix: str, above: frozenset[str]) -> Iterator[list[str]]:
    """Links to folders are followed, as data loaders do, except back into a folder above."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as scan:
        entries = [(entry.name, entry.is_dir()) for entry in scan]
    yield [prefix + name for name, is_folder in entries if not is_folder]
    for name, is_folder in entries:
        if is_folder and not _SKIPPED_FOLDER.match(name):
            yield from _batches(f"{folder}{os.sep}{name}", f"{prefix}{name}/", above | {real})


def may_be_case(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not (CLUTTER.match(name) or CACHE.match(name) or PROSE.match(name))


def is_inert(path: str) -> bool:
    """Whether the name alone says that this is no data: a README, a script, a list of classes, a model."""
    name = path.rpartition("/")[2]
    is_model = _WEIGHTS.search(name) and not any(map(names_partition, path.split("/")))
    return not may_be_case(name) or bool(SCRIPT.search(name) or _DESCRIPTION.match(name) or is_model)


def glob_test(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test of a path from the data set's folder. A pattern that fits a folder fits all that is in it.

    `*` stays within one name, and `**` crosses folders.
    """
    if not patterns:
        return lambda path: False
    either = re.compile(f"(?s)(?:{'|'.join(map(_glob_regex, patterns))})(?:/.*)?")
    return lambda path: either.fullmatch(path.removeprefix("./")) is not None


def _glob_regex(pattern: str) -> str:
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "\\": r"[/\\]"}
    pieces = re.findall(r"(?s)\*\*/|\*+|\[!?[^]/]+\]|.", re.sub(r"^\.[/\\]|[/\\]+$", "", pattern))
    return "".join(
        wild.get(piece if piece == "**/" else piece[:2])
        or (fnmatch.translate(piece)[:-2] if len(piece) > 1 else re.escape(piece))
        for piece in pieces
    )


def suffix_of(path: str) -> str:
    """The extension with its dot, or nothing."""
    return path[len(stem_of(path)) :]


def relative_name(path: Path, folder: Path) -> str:
    """The posix path from `folder`, which may start with `..`. On another drive it is the whole path."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return path.as_posix()


def stem_of(path: str) -> str:
    """The path without its extension."""
    stem, dot, suffix = path.rpartition(".")
    return stem if dot and "/" not in suffix else path


def within(*steps: str) -> str | None:
    """The steps as one path from the data set's root. None if they lead out of it."""
    path = posixpath.normpath(posixpath.join(*(step.replace("\\", "/") for step in steps)))
    return None if re.match(r"/|\.\.(/|$)|[A-Za-z]:", path) else path


def refuse_broken_names(folder: Path, names: Iterable[str]) -> None:
    if broken := [name for name in names if not name.isascii() and storable(name) != name]:
        raise refusal(folder, f"These file names are not valid text: {listed(broken)}.", "Rename the files.")


def refuse_missing(file: Path, missing: Sequence[tuple[str, str]]) -> None:
    """`missing` has the place in `file` and the name of each picture that is not in the data set."""
    if missing:
        hint = "Put it there, or remove the entry."
        faults = [
            Fault(place, f"The picture {listed([name])} is not in the data set's folder.", hint)
            for place, name in missing[:MAX_FAULTS]
        ]
        raise InputError(file, faults, len(missing))


def some_of(names: Sequence[str], noun: str) -> str:
    """`2 pictures ("a.jpg", "b.jpg")`."""
    return f"{counted(len(names), noun)} ({listed([storable(name) for name in names[:3]], 3, len(names))})"
