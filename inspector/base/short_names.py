"""Long names, shortened so that they keep the part that tells them apart."""

import re
from collections.abc import Sequence

from inspector.base.words import shown

_HASH = re.compile(r"(?<![0-9a-f])([0-9a-f]{4})[0-9a-f]{12,}\.?")
_SHORT = 24  # letters; a name up to this long is left as it is


def short_id(name: str, folder: str = "") -> str:
    """An id without `folder`, which it shares with its neighbours, and with only the start of a hash."""
    if len(name) <= _SHORT:
        return shown(name)
    return shown(_HASH.sub(r"\1…", name.removeprefix(folder)), 300)


def shared_folder(first: str, last: str) -> str:
    """The folder of all the paths that sort between these two, with its slash."""
    start = first[: _shared_start(first, last)]
    return start[: start.rfind("/") + 1]


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Each name in at most `most` letters. One that starts like another keeps the place where they part."""
    ordered = sorted(set(names))
    shared = [_shared_start(*pair) for pair in zip(["", *ordered], [*ordered, ""], strict=True)]
    short = {name: _cut(name, max(shared[at : at + 2]), most) for at, name in enumerate(ordered)}
    return [shown(short[name], most) for name in names]


def _shared_start(first: str, second: str) -> int:
    """How many letters two names start with alike."""
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def _cut(name: str, shared: int, most: int) -> str:
    if len(name) <= most or shared < most - 4:
        return name
    head = most // 3
    room = most - head - 1
    if len(name) - shared <= room:
        return f"{name[:head]}…{name[-room:]}"
    return f"{name[:head]}…{name[shared:]}"
