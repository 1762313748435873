"""What a split records of the import that wrote it."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import polars as pl

from inspector.base.jsonfile import starts_with
from inspector.base.words import free_name
from inspector.split.column_type import type_record
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.draft import Draft, LinkSource
from inspector.split.importing.file_paths import without_folders
from inspector.split.importing.source import Provenance
from inspector.split.metadata import METADATA_VERSION, ImportedColumn, base_from


def stored_json(
    draft: Draft, before: bytes | msgspec.Raw | None, folder: Path, warnings: Sequence[str]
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
    if cases.listing.earlier is None:
        stored["columns"] = columns_of(cases)
    stored["imports"] = [*imports, _import_json(draft) | {"warnings": warnings}]
    stored["coverage"] = draft.coverage
    return msgspec.json.encode(stored)


def columns_of(cases: Cases) -> list[ImportedColumn]:
    """The key of each column: its role, or its own name unless that is one of ours."""
    names, chosen = cases.table.cells.columns, cases.columns
    roles = {"path": chosen.path, "label": chosen.label, "partition": chosen.partition, "id": chosen.id}
    keys = {name: role for role, name in roles.items()}
    return [
        ImportedColumn(
            name,
            keys.get(name) or (free_name(f"original_{name}", names) if name in roles else name),
            type_record(cases.table.types.get(name)),
        )
        for name in names
    ]


def _import_json(draft: Draft) -> dict[str, object]:
    record = draft.record
    sources = [_named(origin, "cases") for origin in draft.cases.listing.origins]
    sources += map(_link_file_json, draft.files)
    sources += [_named(source.found.index, "index") for source in draft.files if source.found.index]
    counts = ("declared_links", "same_id_links", "same_file_links", "rows")
    return {
        "sources": sources,
        "options": record.options,
        "links_left_out": record.links_left_out,
        **{name: getattr(record, name) for name in counts if getattr(record, name)},
    }


def _named(origin: Provenance, role: str) -> dict[str, object]:
    return {"name": origin.name, "sha256": origin.sha256, "role": role}


def _link_file_json(source: LinkSource) -> dict[str, object]:
    kept, record = source.kept, msgspec.structs.asdict(source.record)
    del record["left_out"], record["members_left_out"]
    if kept.unknown is not None and kept.dropped is not None:
        record["unknown_endpoints"] = without_folders(kept.unknown["name"]).to_list()
        dropped = pl.DataFrame([without_folders(names) for names in kept.dropped])
        record["left_out" if kept.groups is None else "members_left_out"] = dropped.rows()
    return record
