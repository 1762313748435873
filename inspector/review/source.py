"""Telling what kind of graph a path holds."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from inspector.base.errors import InputError, explained_os_errors, refusal
from inspector.base.files import read_bytes
from inspector.base.jsonfile import starts_with, top_level, utf8_json

SPLIT, CHAINS, DEGREE = "split", "chains", "degree"
TRAIL_FILE = "audit.jsonl"
# What `check --json` prints for input that cannot be used.
ERROR_RESULTS = {SPLIT: b'{"error":"split-input"}', CHAINS: b'["INVALID"]'}
_IMPORT_HINT = "For a table or a list of ids for each partition, use `inspector import`."


@dataclass(frozen=True, eq=False)
class Source:
    """A path with its kind, and what was read to tell it, so that no reader does that again."""

    path: Path
    kind: str
    data: bytes = b""
    _text: bytes | None = None
    _members: dict[str, msgspec.Raw] | None = None

    def text(self) -> bytes:
        return utf8_json(self.data, self.path) if self._text is None else self._text

    def members(self) -> dict[str, msgspec.Raw]:
        return top_level(self.text(), self.path) if self._members is None else self._members


def is_export(path: Path) -> bool:
    with explained_os_errors(path, "read"):
        return (path / TRAIL_FILE).is_file()


def read_source(path: Path, kind: str | None = None) -> Source:
    """Broken JSON still gets its kind where its start shows it; that kind's reader says what is wrong."""
    if kind == DEGREE or (kind is None and _is_data_set(path)):
        return Source(path, DEGREE)
    data = read_bytes(path)
    if kind is not None:
        return Source(path, kind, data)
    try:
        text = utf8_json(data, path)
        if starts_with(text, b"["):
            return Source(path, CHAINS, data, text)
        members = top_level(text, path)
    except InputError as error:
        return Source(path, _kind_of_broken(data, path, error), data)
    for key, found in (("cases", SPLIT), ("scene_ir", DEGREE), ("answer_gt", DEGREE), ("links", CHAINS)):
        if key in members:
            return Source(path, found, data, text, members)
    raise refusal(
        path,
        'Has no "cases" (a split), "links" (chains), or "scene_ir" or "answer_gt" (a degree task).',
        _IMPORT_HINT,
    )


def _is_data_set(path: Path) -> bool:
    if is_export(path):
        raise refusal(path, "Is an export folder.", "Run `inspector verify` on it, or name a file in it.")
    if not path.is_dir():
        return path.suffix == ".zst"
    if not (path / "train_instances.jsonl").exists():
        raise refusal(path, "Is a folder with no train_instances.jsonl or audit.jsonl.", _IMPORT_HINT)
    return True


def _kind_of_broken(data: bytes, path: Path, error: InputError) -> str:
    start = data[: 1 << 20].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if re.match(rb"\s*\[", start):
        return CHAINS
    for key, kind in ((b"cases", SPLIT), (b"(?:scene_ir|answer_gt)", DEGREE), (b"links", CHAINS)):
        if re.search(rb'"' + key + rb'"\s*:', start):
            return kind
    if start.strip() and not re.match(rb"\s*[{/]", start):
        raise refusal(path, "Is not JSON.", _IMPORT_HINT, "line 1") from error
    raise error
