"""Many ids as JSON, without a Python string for each: making those takes several times as long."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import cast, overload

import msgspec
import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices
from inspector.split.model import Split

PIECE = 1 << 15  # ids; a small piece soon lets go of the GIL, and its memory is used again
_ESCAPED = bytes(range(ord(" "))) + b'"\\'


def escaped(ids: pl.Series, between: str) -> bytes:
    """Joined, each as it stands between the quotes of a JSON string."""
    text: bytes = ids.str.join(between).cast(pl.Binary)[0]
    if _escapes_in(text) == _escapes_in(between.encode()) * (len(ids) - 1):
        return text
    return between.encode().join(msgspec.json.encode(name)[1:-1] for name in ids)


def _escapes_in(text: bytes) -> int:
    return len(text) - len(text.translate(None, _ESCAPED))


class CaseIds(Sequence[str]):
    """Stands in for a list of ids, and spares the split that it came from looking them up again."""

    def __init__(self, split: Split, chosen: Indices | Flags) -> None:
        """`chosen` are the cases, or a flag for each case of the split."""
        self.split, self.chosen = split, chosen
        self._count = int(np.count_nonzero(chosen)) if chosen.dtype == bool else len(chosen)

    @cached_property
    def cases(self) -> Indices:
        return np.flatnonzero(self.chosen) if self.chosen.dtype == bool else cast(Indices, self.chosen)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        return self.split.ids_of(self.cases[at]) if isinstance(at, slice) else self.split.id(self.cases[at])

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | CaseIds) and self[:] == other[:]

    def __reduce__(self) -> tuple[type[list[str]], tuple[list[str]]]:
        """Another process gets the plain list, and not the whole split."""
        return list, (self[:],)

    def to_json(self) -> bytes:
        pieces = [
            escaped(self.split.ids.gather(self.cases[start : start + PIECE]), '","')
            for start in range(0, len(self), PIECE)
        ]
        return b'["%b"]' % b'","'.join(pieces) if pieces else b"[]"
