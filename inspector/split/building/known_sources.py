"""Where this user's imported data sets lie. A split gets shared, so only the user's own folder says so."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inspector.base.errors import InputError
from inspector.base.folders import reviews_folder
from inspector.base.output import staged_file

_MAX_COPIES = 20


def remember_source(digests: Sequence[str], location: Path) -> None:
    """An import does not fail for this: without the note, `apply` asks for --source."""
    paths = [location, *(path for path in known_sources(digests) if path != location)][:_MAX_COPIES]
    with suppress(InputError), staged_file(_note(digests), force=True) as staging:
        staging.write_text(json.dumps({"version": 1, "paths": list(map(str, paths))}), "ascii")


def known_sources(digests: Sequence[str]) -> list[Path]:
    """The places from which files with these digests were imported, the latest first."""
    try:
        return list(map(Path, json.loads(_note(digests).read_bytes())["paths"]))
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _note(digests: Sequence[str]) -> Path:
    name = hashlib.sha256(" ".join(digests).encode(errors="replace")).hexdigest()
    return reviews_folder().with_name("sources") / f"{name}.json"
