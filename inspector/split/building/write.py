"""Write the split file, one case or link a line, with its record of the import."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.jsonfile import LONE_SURROGATE, unmasked
from inspector.data.cases import Cases
from inspector.data.layouts.listing import Listing
from inspector.data.paths import refuse_case_file
from inspector.data.tables.text_table import check_split_size, text_size
from inspector.data.tables.typed_cells import json_strings
from inspector.split.building.assemble import new_ends, new_evidence, partition_names, role_values
from inspector.split.building.draft import ImportDraft
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.known_sources import remember_source
from inspector.split.building.record import columns_of, record_json
from inspector.split.building.summary import ImportSummary
from inspector.split.format.metadata import (
    METADATA_KEY,
)
from inspector.split.model import DEFAULT_PARTITIONS

# A verdict stored in a split that gets more links would be stale.
_COMPUTED = ("components", "mixed", "valid")
_DECODED_SURROGATE = re.compile(re.escape(LONE_SURROGATE).encode() + rb"(?=[dD][89a-fA-F][0-9a-fA-F]{2})")
Json = bytes | msgspec.Raw
Members = dict[str, Json]
_BATCH = 100_000  # lines; to make them all at once would take several times the memory of the table


def write_split(draft: ImportDraft, summary: ImportSummary, staging: Path) -> None:
    """Fill `staging`, which the caller then moves to the summary's path."""
    refuse_case_file(draft.cases.paths, draft.cases.listing.base, summary.path)
    with staging.open("wb") as stream:
        stream.writelines(split_pieces(draft, summary))
        check_split_size(summary.path, stream.tell())
    remember_origin(draft.cases.listing)


def split_pieces(draft: ImportDraft, summary: ImportSummary) -> Iterator[bytes]:
    check_split_size(summary.path, text_size(draft.cases.table.cells))
    for index, (key, pieces) in enumerate(_members(draft, summary).items()):
        for piece in chain([b"%b\n%b: " % (b"," if index else b"{", msgspec.json.encode(key))], pieces):
            yield _DECODED_SURROGATE.sub(rb"\\u", unmasked(bytes(piece)))
    yield b"\n}\n"


def remember_origin(listing: Listing) -> None:
    if listing.location and not earlier_split(listing):
        remember_source([origin.sha256 for origin in listing.origins], listing.location)


def _members(draft: ImportDraft, summary: ImportSummary) -> dict[str, Iterable[Json]]:
    """The text of each top-level value, in pieces."""
    cases, earlier = draft.cases, earlier_split(draft.cases.listing)
    before: Members = (
        {key: value for key, value in earlier.members.items() if key not in _COMPUTED} if earlier else {}
    )
    members: dict[str, Iterable[Json]] = {}
    if (names := partition_names(cases)) != DEFAULT_PARTITIONS:
        members["partitions"] = [msgspec.json.encode(names)]
    before.pop("partitions", None)
    members["cases"] = (
        [_renamed_cases(cases, before["cases"])] if earlier else _extended(b"[]", _case_lines(cases))
    )
    members["links"] = _extended(before.get("links", b"[]"), _pair_lines(cases.ids, new_ends(draft)))
    nothing_known = b"[%b]" % b",".join([b"null"] * (len(earlier.split.links) if earlier else 0))
    evidence = (lines for table in new_evidence(draft) for lines in _object_lines(table.to_dict()))
    members["link_evidence"] = _extended(before.get("link_evidence", nothing_known), evidence)
    members[METADATA_KEY] = [record_json(draft, summary.path.parent, summary.warnings)]
    return members | {key: [value] for key, value in before.items() if key not in members}


def _case_lines(cases: Cases) -> Iterator[pl.Series]:
    values = {"id": cases.ids, "partition": cases.partitions.column}
    values |= {role: cells for role in ("label", "path") if (cells := role_values(cases, role)) is not None}
    values |= {
        column.key: cases.table.column(column.name)
        for column in columns_of(cases)
        if column.key not in values
    }
    return _object_lines(values)


def _renamed_cases(cases: Cases, raw: bytes | msgspec.Raw) -> bytes | msgspec.Raw:
    if all(old == new for old, new in cases.partitions.renamed):
        return raw
    names = [msgspec.Raw(msgspec.json.encode(name)) for name in cases.partitions.names]
    items = msgspec.json.decode(raw, type=list[dict[str, msgspec.Raw]])
    for item, code in zip(items, cases.partitions.codes.tolist(), strict=True):
        item["partition"] = names[code]
    return b"[\n%b\n]" % b",\n".join(map(msgspec.json.encode, items))


def _object_lines(values: dict[str, pl.Series]) -> Iterator[pl.Series]:
    """One JSON object for each row, without the keys whose value is null."""
    starts = [msgspec.json.encode(key).decode() + ":" for key in values]
    table = pl.DataFrame({str(at): cells for at, cells in enumerate(values.values())})
    for batch in table.iter_slices(_BATCH):
        members = (start + pl.lit(json_strings(cells)) for start, cells in zip(starts, batch, strict=True))
        yield pl.select(
            pl.format("{{{}}}", pl.concat_str(members, separator=",", ignore_nulls=True))
        ).to_series()


def _pair_lines(ids: pl.Series, ends: Indices) -> Iterator[pl.Series]:
    texts = json_strings(ids)
    for start in range(0, len(ends), _BATCH):
        first, second = (pl.lit(texts.gather(end)) for end in ends[start : start + _BATCH].T)
        yield pl.select(pl.format("[{},{}]", first, second)).to_series()


def _extended(array: Json, batches: Iterable[pl.Series]) -> Iterator[Json]:
    """A JSON array with more items, its own left as they were written."""
    start = bytes(array).rstrip()[:-1].rstrip()
    before = start if start.strip() == b"[" else start + b","
    ending = array
    for lines in batches:
        yield before + b"\n"
        yield lines.str.join(",\n").cast(pl.Binary)[0]
        before, ending = b",", b"\n]"
    yield ending
