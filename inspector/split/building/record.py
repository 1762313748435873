"""The `inspector` key of a new split: its record of where its cases and links came from."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import polars as pl

from inspector.base.jsonfile import starts_with
from inspector.base.spelling import AS_STORED
from inspector.base.words import free_name
from inspector.data.cases import Cases
from inspector.data.paths import without_folders
from inspector.data.tables.input_file import Provenance
from inspector.data.tables.typed_cells import type_record
from inspector.split.building.draft import ImportDraft, LinkSource
from inspector.split.building.existing_split import earlier_split
from inspector.split.format.metadata import (
    METADATA_KEY,
    METADATA_VERSION,
    ImportedColumn,
    Metadata,
    base_from,
)


def record_json(draft: ImportDraft, folder: Path, warnings: Sequence[str]) -> bytes:
    """The `inspector` key of a split in `folder`. What an earlier record holds stays as it was written."""
    cases, source = draft.cases, earlier_split(draft.cases.listing)
    before = source.members.get(METADATA_KEY) if source else None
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
    if source is None:
        stored["columns"] = columns_of(cases)
    stored["imports"] = [*imports, _import_json(draft) | {"warnings": list(map(AS_STORED, warnings))}]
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
