"""The audit: which cases the links join, and which of those components span partitions."""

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
        return {
            "components": self._encode(cases),
            "mixed": self._encode(cases[self.mixed[self.lead[cases]]]),
            "valid": msgspec.Raw(b"true" if self.valid else b"false"),
        }

    def to_json(self) -> bytes:
        return msgspec.json.encode(self.members())

    def _encode(self, cases: Indices) -> msgspec.Raw:
        starts = np.flatnonzero(self.lead[cases] == cases).tolist()
        ids = self.ids.gather(cases).to_list()
        ends = [*starts[1:], len(ids)]
        return msgspec.Raw(msgspec.json.encode([ids[a:b] for a, b in zip(starts, ends, strict=False)]))


def audit(split: Split) -> Audit:
    lead = leads(len(split), split.links)
    return Audit(split.ids, lead, mixed_leads(lead, split.partition), split.partition)


def mixed_leads(lead: Indices, partition: Indices) -> Flags:
    mixed = np.zeros(len(lead), bool)
    mixed[lead[partition != partition[lead]]] = True
    return mixed
