"""Users' text stays text in commands for a shell."""

import os
import re
import shlex
from collections.abc import Iterable

# PowerShell splits a bare word such as -a.b, and takes typographic single quotes for plain ones.
_BARE_IN_POWERSHELL = re.compile(r"[\w./\\][\w./\\:=+-]*|--?[\w-]+")
_SINGLE_QUOTE = re.compile("['‘’‚‛]")


def command_line(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    """The shell passes each word on as it is. No quoting for cmd.exe can do that, since it expands %x%."""
    return " ".join(map(_for_powershell, words)) if windows else shlex.join(words)


def change_folder(folder: str, windows: bool = os.name == "nt") -> str:
    """PowerShell's cd reads brackets in a name as a pattern."""
    return command_line(["cd", "-LiteralPath", folder] if windows else ["cd", folder], windows)


def _for_powershell(word: str) -> str:
    return word if _BARE_IN_POWERSHELL.fullmatch(word) else "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
