"""Whether something that is opened or dropped is material for an import. It parses nothing."""

import re
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".jsonl", ".ndjson"}
)
LINK_SUFFIXES = frozenset({".m8", ".b6", ".clstr"})
_OTHER_FOLDERS = ("audit.jsonl", "train_instances.jsonl")
_OTHER_KEYS = re.compile(rb'"(?:cases|links|link_evidence|components|scene_ir|answer_gt)"\s*:')
_LISTS = re.compile(rb'[^\[{]{0,8}\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\[')  # an array is chains
_PEEK = 1 << 18


def is_importable(path: Path) -> bool:
    """True for tables, lists of ids, link files and folders, but not for a kind that opens as it is."""
    suffix = path.suffix.lower()
    try:
        if path.is_dir():
            return not any((path / name).exists() for name in _OTHER_FOLDERS)
        if suffix not in (".json", ".jsonl", ".ndjson") or not path.is_file():
            return path.is_file() and suffix in TABLE_SUFFIXES | LINK_SUFFIXES
        with path.open("rb") as stream:
            # The keys are ASCII, in any form of Unicode.
            parts = (part.replace(b"\0", b"") for part in iter(partial(stream.read, _PEEK), b""))
            start = next(parts, b"")
            if suffix != ".json":
                return not _OTHER_KEYS.search(start)
            # A split can start with a long list under a key of its own.
            texts = (first[-200:] + second for first, second in pairwise(chain([b"", start], parts)))
            return bool(_LISTS.match(start)) and not any(map(_OTHER_KEYS.search, texts))
    except OSError:
        return False
