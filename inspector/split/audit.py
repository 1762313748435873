"""The audit: which cases the links join, and which of those components span partitions."""

import io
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
        members = pl.DataFrame({"lead": self.lead[cases], "id": self.ids.gather(cases)}).set_sorted("lead")
        components = members.group_by("lead", maintain_order=True).agg("id").select(pl.col("id").implode())
        components.write_ndjson(text := io.BytesIO())
        return msgspec.Raw(text.getbuffer()[len(b'{"id":') : -len(b"}\n")].tobytes())


def audit(split: Split) -> Audit:
    lead = leads(len(split), split.links)
    return Audit(split.ids, lead, mixed_leads(lead, split.partition), split.partition)


def mixed_leads(lead: Indices, partition: Indices) -> Flags:
    mixed = np.zeros(len(lead), bool)
    mixed[lead[partition != partition[lead]]] = True
    return mixed
