"""Users' text stays text: in commands for a shell, and in CSV cells for a spreadsheet."""

import os
import re
import shlex
from collections.abc import Iterable

import polars as pl

# PowerShell splits a bare word such as -a.b, and takes typographic single quotes for plain ones.
_BARE_IN_POWERSHELL = re.compile(r"[\w./\\][\w./\\:=+-]*|--?[\w-]+")
_SINGLE_QUOTE = re.compile("['‘’‚‛]")
_FORMULA = r"^[\t\r]|^\s*[=+\-@＝＋－＠]"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
# Such as the video id -abc_12. It cannot call a function without a bracket, bar, quote or space.
_PLAIN_NAME = r"^(-+|[+\-@][\w./\-]*[\p{L}_][\w./\-]*)$"


def command_line(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    """The shell passes each word on as it is. No quoting for cmd.exe can do that, since it expands %x%."""
    return " ".join(map(_for_powershell, words)) if windows else shlex.join(words)


def change_folder(folder: str, windows: bool = os.name == "nt") -> str:
    """PowerShell's cd reads brackets in a name as a pattern."""
    return command_line(["cd", "-LiteralPath", folder] if windows else ["cd", folder], windows)


def _for_powershell(word: str) -> str:
    return word if _BARE_IN_POWERSHELL.fullmatch(word) else "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"


def looks_like_formula(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)


def needs_apostrophe(cells: pl.Series) -> pl.Series:
    """A formula that has apostrophes before it gets one more, so that taking one off is always right."""
    bare = cells.str.strip_chars_start("'")
    return looks_like_formula(bare) & ~bare.str.contains(_PLAIN_NAME)


def without_apostrophe(cells: pl.Series) -> pl.Series:
    """The exact text of an export's cells."""
    return cells.str.strip_prefix("'").zip_with(needs_apostrophe(cells).fill_null(False), cells)
