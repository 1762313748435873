"""Two cases' texts, with the words that differ marked."""

import re
from difflib import SequenceMatcher
from pathlib import Path

from inspector.base.errors import InputError
from inspector.base.files import decode_text, read_bytes

MOST_CHARACTERS = 6000
_MOST_BYTES = 8 << 20
# Each piece of a text, and whether the other text lacks it.
Marked = list[tuple[str, bool]]


def read_text(path: Path) -> str | None:
    """The start of it. None for a file that is no text, or is too large to be a case."""
    try:
        text = decode_text(read_bytes(path), path) if path.stat().st_size <= _MOST_BYTES else "\0"
    except (InputError, OSError):
        return None
    if "\0" in text:
        return None
    text = text.replace("\r\n", "\n")
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"


def marked(first: str, second: str) -> tuple[Marked, Marked]:
    """By words; a long run without spaces, such as a sequence or Chinese, goes by letters."""
    ours, theirs = (
        [piece for word in re.findall(r"\w+\s?|\W", text) for piece in ([word] if len(word) < 24 else word)]
        for text in (first, second)
    )
    # The search is quadratic in pieces that recur often, so in long texts those are not anchors.
    steps = SequenceMatcher(None, ours, theirs, autojunk=len(ours) * len(theirs) > 1_000_000).get_opcodes()
    return (
        [("".join(ours[start:end]), step != "equal") for step, start, end, _, _ in steps],
        [("".join(theirs[start:end]), step != "equal") for step, _, _, start, end in steps],
    )
