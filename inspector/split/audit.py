"""The audit: which cases the links join, and which of those components span partitions."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, leads, stable_order
from inspector.base.codes import NONE
from inspector.split.model import Split

_PIECE = 1 << 15  # ids; the memory of a small piece is used again
_ESCAPED = bytes(range(ord(" "))) + b'"\\'


@dataclass(frozen=True, eq=False)
class Audit:
    """A component is named by its lead: its first case."""

    ids: pl.Series
    lead: Indices  # for each case
    mixed: Flags  # true at the leads of mixed components
    partition: Indices  # NONE for a case that is left out

    @property
    def valid(self) -> bool:
        return not self.mixed.any()

    def members(self) -> dict[str, msgspec.Raw]:
        """The result's three keys, each as JSON."""
        return {key: msgspec.Raw(b"".join(value)) for key, value in self._values().items()}

    def to_json(self) -> bytes:
        return b"".join(self.json_pieces())

    def json_pieces(self) -> Iterator[bytes]:
        for before, (key, value) in zip("{,,", self._values().items(), strict=True):
            yield f'{before}"{key}":'.encode()
            yield from value
        yield b"}"

    def _values(self) -> dict[str, Iterable[bytes]]:
        cases = stable_order(self.lead)
        cases = cases[self.partition.take(cases) != NONE]
        return {
            "components": self._components(cases),
            "mixed": self._components(cases[self.mixed.take(self.lead.take(cases))]),
            "valid": [b"true" if self.valid else b"false"],
        }

    def _components(self, cases: Indices) -> Iterator[bytes]:
        if not len(cases):
            yield b"[]"
            return
        with ThreadPoolExecutor(2) as pool:
            pieces = pool.map(self._encode, np.split(cases, range(_PIECE, len(cases), _PIECE)))
            yield b"[" + next(pieces).removeprefix(b'"],')
            yield from pieces
        yield b'"]]'

    def _encode(self, cases: Indices) -> bytes:
        """A stretch of the JSON array: each id, preceded by a comma or by the start of a new component."""
        text = bytearray(b"\n") + _json_lines(self.ids.gather(cases))
        letters = np.frombuffer(text, np.uint8)
        letters[np.flatnonzero(letters == ord("\n"))[self.lead.take(cases) == cases]] = ord("\r")
        return bytes(text).replace(b"\n", b'","').replace(b"\r", b'"],["')


def _json_lines(ids: pl.Series) -> bytes:
    """Each as it stands between the quotes of a JSON string. Most need no escape, and so no Python string."""
    text: bytes = ids.str.join("\n").cast(pl.Binary)[0]
    if len(text) - len(text.translate(None, _ESCAPED)) == len(ids) - 1:
        return text
    return b"\n".join(msgspec.json.encode(name)[1:-1] for name in ids)


def audit(split: Split) -> Audit:
    lead = leads(len(split), split.links)
    return Audit(split.ids, lead, mixed_leads(lead, split.partition), split.partition)


def mixed_leads(lead: Indices, partition: Indices) -> Flags:
    mixed = np.zeros(len(lead), bool)
    mixed[lead[partition != partition.take(lead)]] = True
    return mixed
