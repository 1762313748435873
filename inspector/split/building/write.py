"""Write the split file, one case or link a line, with its record of the import."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base.arrays import NO_PAIRS, Indices
from inspector.base.jsonfile import LONE_SURROGATE, starts_with, unmasked
from inspector.base.spelling import AS_STORED
from inspector.base.words import free_name
from inspector.data.cases import Cases
from inspector.data.layouts.listing import Listing
from inspector.data.paths import refuse_case_file, without_folders
from inspector.data.tables.input_file import Provenance
from inspector.data.tables.text_table import check_split_size, text_size
from inspector.data.tables.typed_cells import json_strings, type_record
from inspector.split.building.draft import ImportDraft, LinkSource
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.known_sources import remember_source
from inspector.split.building.summary import ImportSummary
from inspector.split.format.metadata import (
    METADATA_KEY,
    METADATA_VERSION,
    ImportedColumn,
    Metadata,
    base_from,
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
    if set(cases.partitions.names) != set(DEFAULT_PARTITIONS):
        members["partitions"] = [msgspec.json.encode(cases.partitions.names)]
    before.pop("partitions", None)
    members["cases"] = (
        [_renamed_cases(cases, before["cases"])] if earlier else _extended(b"[]", _case_lines(cases))
    )
    ends = np.concatenate([NO_PAIRS, *(kept.ends for kept in draft.new_links)])
    members["links"] = _extended(before.get("links", b"[]"), _pair_lines(cases.ids, ends))
    nothing_known = b"[%b]" % b",".join([b"null"] * (len(earlier.split.links) if earlier else 0))
    members["link_evidence"] = _extended(before.get("link_evidence", nothing_known), _evidence_lines(draft))
    members[METADATA_KEY] = [
        metadata_json(draft, before.get(METADATA_KEY), summary.path.parent, summary.warnings)
    ]
    return members | {key: [value] for key, value in before.items() if key not in members}


def _case_lines(cases: Cases) -> Iterator[pl.Series]:
    table, chosen = cases.table, cases.columns
    values = {"id": cases.ids, "partition": cases.partitions.column}
    for role, name in (("label", chosen.label), ("path", chosen.path)):
        if name is not None:
            values[role] = table.column(name).replace("", None)
    values |= {
        column.key: table.column(column.name) for column in columns_of(cases) if column.key not in values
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


def _evidence_lines(draft: ImportDraft) -> Iterator[pl.Series]:
    earlier = earlier_split(draft.cases.listing)
    evidence = earlier.split.evidence if earlier else None
    sources = evidence.sources.names.to_list() if evidence else []
    groups = evidence.groups.names if evidence else pl.Series(dtype=pl.String)
    for name, kept in zip(draft.source_names, draft.new_links, strict=True):
        source = free_source(name, sources, groups if kept.groups is not None else groups[:0])
        sources.append(source)
        values = {"source": pl.repeat(source, len(kept.ends), dtype=pl.String, eager=True)}
        if kept.scores is not None:  # JSON has no infinity
            values = {
                "score": pl.Series(np.where(np.isfinite(kept.scores), kept.scores, np.nan), nan_to_null=True),
                **values,
            }
        if kept.groups is not None:
            values["group"] = f"{source}: " + kept.groups
            groups = pl.concat([groups, values["group"]])
        yield from _object_lines(values)


def free_source(name: str, sources: Collection[str], groups: pl.Series) -> str:
    """A name that no other source has, and under which no group is already known."""
    source, number = name, 1
    while source in sources or groups.str.starts_with(f"{source}: ").any():
        number += 1
        source = f"{name} ({number})"
    return source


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


def metadata_json(
    draft: ImportDraft, before: bytes | msgspec.Raw | None, folder: Path, warnings: Sequence[str]
) -> bytes:
    """The `inspector` key of a split in `folder`. What an earlier record holds stays as it was written."""
    cases = draft.cases
    earlier = (
        {}
        if before is None or not starts_with(before, b"{")
        else msgspec.json.decode(before, type=dict[str, msgspec.Raw])
    )
    imports: list[object] = []
    if starts_with(earlier.get("imports", b""), b"["):
        imports += msgspec.json.decode(earlier["imports"], type=list[msgspec.Raw])
    stored: dict[str, object] = {"version": METADATA_VERSION}
    if cases.paths is not None and (cases.paths != "").any():
        stored["base"] = base_from(folder, cases.listing.base)
    stored |= {
        key: value for key, value in earlier.items() if key not in ("version", "base", "absolute_base")
    }
    if earlier_split(cases.listing) is None:
        stored["columns"] = columns_of(cases)
    stored["imports"] = [*imports, _import_json(draft) | {"warnings": list(map(AS_STORED, warnings))}]
    source = earlier_split(cases.listing)
    unchanged = source.split.metadata if source else Metadata()
    for name, part in msgspec.structs.asdict(draft.metadata).items():
        if name != "imports" and part != getattr(unchanged, name):
            stored[name] = part
    return msgspec.json.encode(stored)


def columns_of(cases: Cases) -> list[ImportedColumn]:
    """The key of each column: its role, or its own name unless that is one of ours."""
    names, roles = cases.table.cells.columns, cases.columns.roles
    has_new_ids = cases.columns.id is None or cases.own_ids is not None
    # A column with two roles takes the first. Ids that were made distinct are no longer the column's own.
    keys = {name: role for role, name in reversed(roles.items()) if role != "id" or not has_new_ids}
    return [
        ImportedColumn(
            name,
            keys.get(name) or (free_name(f"original_{name}", names) if name in roles else name),
            type_record(cases.table.types.get(name)),
        )
        for name in names
    ]


def _import_json(draft: ImportDraft) -> dict[str, object]:
    record = draft.record
    sources = [_source_json(origin, "cases") for origin in draft.cases.listing.origins]
    sources += map(_link_file_json, draft.files)
    sources += [_source_json(source.parsed.index, "index") for source in draft.files if source.parsed.index]
    counts = ("declared_links", "same_id_links", "same_file_links", "rows", "dataset")
    return {
        "sources": sources,
        "options": record.options,
        "links_left_out": record.links_left_out,
        **{name: getattr(record, name) for name in counts if getattr(record, name)},
    }


def _source_json(origin: Provenance, role: str) -> dict[str, object]:
    return {"name": origin.name, "sha256": origin.sha256, "role": role}


def _link_file_json(source: LinkSource) -> dict[str, object]:
    kept, record = source.kept, msgspec.structs.asdict(source.record)
    del record["left_out"], record["members_left_out"]
    if kept.unknown is not None and kept.dropped is not None:
        record["unknown_endpoints"] = without_folders(kept.unknown["name"]).to_list()
        dropped = pl.DataFrame([without_folders(names) for names in kept.dropped])
        record["left_out" if kept.groups is None else "members_left_out"] = dropped.rows()
    return record
