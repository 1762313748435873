"""The audit: which cases the links join, and which of those components span partitions."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, leads, stable_order
from inspector.split.model import NONE, Split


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
        cases = stable_order(self.lead)
        cases = cases[self.partition[cases] != NONE]
        with ThreadPoolExecutor(2) as pool:
            every, mixed = pool.map(self._encode, (cases, cases[self.mixed[self.lead[cases]]]))
        return {
            "components": every,
            "mixed": mixed,
            "valid": msgspec.Raw(b"true" if self.valid else b"false"),
        }

    def to_json(self) -> bytes:
        return msgspec.json.encode(self.members())

    def _encode(self, cases: Indices) -> msgspec.Raw:
        """From one text with an id a line, since a million Python strings take several times as long."""
        if not len(cases):
            return msgspec.Raw(b"[]")
        ids = self.ids.gather(cases)
        text, breaks = _lines(ids)
        if len(breaks) >= len(cases) or b'"' in text or b"\\" in text:
            text, breaks = _lines(pl.Series([msgspec.json.encode(name)[1:-1].decode() for name in ids]))
        np.frombuffer(text, np.uint8)[breaks[(self.lead[cases] == cases)[1:]]] = ord("\r")
        return msgspec.Raw(b"".join([b'[["', text.replace(b"\n", b'","').replace(b"\r", b'"],["'), b'"]]']))


def _lines(ids: pl.Series) -> tuple[bytearray, Indices]:
    """And where its control characters are."""
    text = bytearray(ids.str.join("\n").cast(pl.Binary)[0])
    return text, np.flatnonzero(np.frombuffer(text, np.uint8) < ord(" "))


def audit(split: Split) -> Audit:
    lead = leads(len(split), split.links)
    return Audit(split.ids, lead, mixed_leads(lead, split.partition), split.partition)


def mixed_leads(lead: Indices, partition: Indices) -> Flags:
    mixed = np.zeros(len(lead), bool)
    mixed[lead[partition != partition[lead]]] = True
    return mixed
