"""Cases that a user names."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.errors import MOST_FAULTS, Fault, InputError
from inspector.base.files import decode_text, read_bytes
from inspector.base.near_miss import near_misses
from inspector.base.words import quoted
from inspector.split.model import NONE, Split


def named_cases(
    split: Split, ids: Sequence[str], file: str | Path, place: str | Sequence[str] = ""
) -> Indices:
    """Raises InputError for each id that is not known, at one place for all or a place for each."""
    ids = [text.encode(errors="backslashreplace").decode() for text in ids]  # a shell can pass any bytes
    cases = split.cases_of(ids)
    if not len(unknown := np.flatnonzero(cases == NONE)):
        return cases
    listed = unknown[:MOST_FAULTS].tolist()
    hints = near_misses([ids[at] for at in listed], split.ids)
    faults = [
        Fault(
            place if isinstance(place, str) else place[at],
            f"{quoted(ids[at])} is not the id of a case.",
            hints.get(ids[at], "Write it exactly as the split does."),
        )
        for at in listed
    ]
    raise InputError(file, faults, len(unknown))


def listed_ids(split: Split, path: Path) -> list[str]:
    """From a file with one id a line. Spaces around one count only where the split has such an id."""
    text = decode_text(read_bytes(path), path).replace("\r\n", "\n").replace("\r", "\n")
    lines = {f"line {number}": line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    exact = split.cases_of(list(lines.values())) != NONE
    ids = [line if known else line.strip() for line, known in zip(lines.values(), exact, strict=True)]
    named_cases(split, ids, path, list(lines))
    return list(dict.fromkeys(ids))
