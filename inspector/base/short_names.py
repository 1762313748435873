"""Long names, shortened so that they keep the part that tells them apart."""

import re
from collections.abc import Mapping, Sequence

from inspector.base.words import shown

_HASH = re.compile(r"(?<![0-9a-f])([0-9a-f]{4})[0-9a-f]{12,}\.?")
_SHORT = 24  # letters; a name up to this long is left as it is
_MIN_START = 8  # letters; a shorter shared start is not worth an ellipsis


class ShortIds:
    """Drops the folder that a partition's ids share, the start that all names share, and most of a hash."""

    def __init__(self, bounds: Mapping[int, tuple[str, str]]) -> None:
        """`bounds` has the first and the last id of each partition, in sorted order."""
        self._folders = {code: _shared_part(ends, "/") for code, ends in bounds.items()}
        names = [name.removeprefix(self._folders[code]) for code, ends in bounds.items() for name in ends]
        start = _shared_part((min(names), max(names)), "_-. ") if names else ""
        self._start = start if len(start) >= _MIN_START else ""

    def __call__(self, name: str, partition: int) -> str:
        if len(name) <= _SHORT:
            return shown(name)
        rest = name.removeprefix(self._folders[partition]).removeprefix(self._start)
        return shown("…" * bool(self._start) + _HASH.sub(r"\1…", rest), 300)


def _shared_part(ends: tuple[str, str], separators: str) -> str:
    """The start of all names that sort between these two, up to its last separator."""
    start = ends[0][: _shared_start(*ends)]
    return start[: max(map(start.rfind, separators)) + 1]


def told_apart(names: Sequence[str], limit: int) -> list[str]:
    """Each name in at most `limit` letters. One that starts like another keeps the place where they part."""
    ordered = sorted(set(names))
    shared = [_shared_start(*pair) for pair in zip(["", *ordered], [*ordered, ""], strict=True)]
    short = {name: _cut(name, max(shared[at : at + 2]), limit) for at, name in enumerate(ordered)}
    return [shown(short[name], limit) for name in names]


def _shared_start(first: str, second: str) -> int:
    """How many letters two names start with alike."""
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def _cut(name: str, shared: int, limit: int) -> str:
    if len(name) <= limit or shared < limit - 4:
        return name
    head = limit // 3
    room = limit - head - 1
    if len(name) - shared <= room:
        return f"{name[:head]}…{name[-room:]}"
    return f"{name[:head]}…{name[shared:]}"
