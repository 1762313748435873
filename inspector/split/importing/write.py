"""The split file that an import writes: one case or link a line."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.jsonfile import LONE_SURROGATE, starts_with, unmasked
from inspector.base.words import free_name
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.draft import Draft, LinkSource
from inspector.split.importing.kept import Kept
from inspector.split.importing.options import Flags
from inspector.split.importing.summary import NO_LINKS, ImportSummary
from inspector.split.model import DEFAULT_PARTITIONS
from inspector.split.stored import STORED_KEY, Column, base_from

# A verdict stored in a split that gets more links would be stale.
_COMPUTED = ("components", "mixed", "valid")
_DECODED_SURROGATE = re.compile(re.escape(LONE_SURROGATE).encode() + rb"(?=[dD][89a-fA-F][0-9a-fA-F]{2})")
Members = dict[str, bytes | msgspec.Raw]


def write_split(draft: Draft, summary: ImportSummary, staging: Path) -> None:
    """Fill `staging`, which the caller then moves to the summary's path."""
    listing, output = draft.cases.listing, summary.path
    if any(
        Path(os.path.realpath(output)).is_relative_to(os.path.realpath(folder)) for folder in listing.folders
    ):
        raise refusal(
            output, "Lies in a partition's folder, where it would count as a case.", "Choose another place."
        )
    with staging.open("wb") as stream:
        for index, (key, value) in enumerate(_members(draft, summary).items()):
            text = b"%b\n%b: %b" % (b"," if index else b"{", msgspec.json.encode(key), value)
            stream.write(_DECODED_SURROGATE.sub(rb"\\u", unmasked(text)))
        stream.write(b"\n}\n")
        if stream.tell() > limits.MOST_BYTES:
            raise refusal(
                output,
                "Would be larger than the limit of 2 GiB.",
                "Leave long columns, such as whole texts, out of the table.",
            )


def _members(draft: Draft, summary: ImportSummary) -> Members:
    cases, earlier = draft.cases, draft.cases.listing.earlier
    before: Members = (
        {key: value for key, value in earlier.members.items() if key not in _COMPUTED} if earlier else {}
    )
    members: Members = {}
    if set(cases.partitions.names) != set(DEFAULT_PARTITIONS):
        members["partitions"] = msgspec.json.encode(cases.partitions.names)
    before.pop("partitions", None)
    members["cases"] = _renamed_cases(cases, before["cases"]) if earlier else _array(_case_lines(cases))
    ends = np.concatenate([np.empty((0, 2), np.int32), *(kept.ends for kept in draft.new_links)])
    members["links"] = _extended(
        before.get("links", b"[]"), _pair_lines(cases.ids.gather(ends[:, 0]), cases.ids.gather(ends[:, 1]))
    )
    nothing_known = b"[%b]" % b",".join([b"null"] * (len(earlier.split.links) if earlier else 0))
    members["link_evidence"] = _extended(
        before.get("link_evidence", nothing_known),
        pl.concat([pl.Series(dtype=pl.String), *_evidence_lines(draft)]),
    )
    members[STORED_KEY] = _stored(draft, before.get(STORED_KEY), summary)
    return members | {key: value for key, value in before.items() if key not in members}


def _columns(cases: Cases) -> list[Column]:
    """The key of each column: its role, or its own name unless that is one of ours."""
    names, chosen = cases.table.cells.columns, cases.columns
    roles = {"path": chosen.path, "label": chosen.label, "partition": chosen.partition, "id": chosen.id}
    keys = {name: role for role, name in roles.items()}
    return [
        Column(name, keys.get(name) or (free_name(f"original_{name}", names) if name in roles else name))
        for name in names
    ]


def _case_lines(cases: Cases) -> pl.Series:
    cells, chosen = cases.table.cells, cases.columns
    values = {"id": cases.ids, "partition": pl.Series(cases.partitions.names).gather(cases.partitions.codes)}
    for role, name in (("label", chosen.label), ("path", chosen.path)):
        if name is not None:
            values[role] = cells[name].replace("", None)
    values |= {column.key: cells[column.name] for column in _columns(cases) if column.key not in values}
    return _object_lines(values)


def _renamed_cases(cases: Cases, raw: bytes | msgspec.Raw) -> bytes | msgspec.Raw:
    if all(old == new for old, new in cases.partitions.renamed):
        return raw
    names = [msgspec.Raw(msgspec.json.encode(name)) for name in cases.partitions.names]
    items = msgspec.json.decode(raw, type=list[dict[str, msgspec.Raw]])
    for item, code in zip(items, cases.partitions.codes.tolist(), strict=True):
        item["partition"] = names[code]
    return b"[\n%b\n]" % b",\n".join(map(msgspec.json.encode, items))


def _evidence_lines(draft: Draft) -> Iterator[pl.Series]:
    earlier = draft.cases.listing.earlier
    evidence = earlier.split.evidence if earlier else None
    sources = evidence.sources.names.to_list() if evidence else []
    groups = evidence.groups.names if evidence else pl.Series(dtype=pl.String)
    names = [*draft.cases.columns.groups, *(source.origin.name for source in draft.files)]
    for name, kept in zip(names, draft.new_links, strict=True):
        source = _free_source(name, kept, sources, groups)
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
        yield _object_lines(values)


def _free_source(name: str, kept: Kept, sources: list[str], groups: pl.Series) -> str:
    """A name that no other source has, and under which no group is already known."""
    source, number = name, 1
    while source in sources or (kept.groups is not None and groups.str.starts_with(f"{source}: ").any()):
        number += 1
        source = f"{name} ({number})"
    return source


def _stored(draft: Draft, before: bytes | msgspec.Raw | None, summary: ImportSummary) -> bytes:
    listing = draft.cases.listing
    stored: dict[str, object] = {"version": 1}
    imports: list[object] = []
    if before is not None and starts_with(before, b"{"):
        earlier = msgspec.json.decode(before, type=dict[str, msgspec.Raw])
        stored |= earlier
        if starts_with(earlier.get("imports", b""), b"["):
            imports += msgspec.json.decode(earlier["imports"], type=list[msgspec.Raw])
    stored["base"] = base_from(summary.path.parent, listing.base)
    if listing.earlier is None:
        stored["columns"] = _columns(draft.cases)
    # A later import may add the links that this one lacks.
    warnings = [text for text in summary.warnings if text != NO_LINKS.text]
    stored["imports"] = [*imports, _import_record(draft) | {"warnings": warnings}]
    return msgspec.json.encode(stored)


def _import_record(draft: Draft) -> dict[str, object]:
    """`options` holds those of the cases, and those that all link files share."""
    per_file = [source.options.flags() for source in draft.files]
    shared: Flags = {
        name: value
        for name, value in (per_file[0] if per_file else {}).items()
        if all(flags.get(name) == value for flags in per_file)
    }
    return {
        "sources": [
            *(
                {"name": origin.name, "sha256": origin.sha256, "role": "cases"}
                for origin in draft.cases.listing.origins
            ),
            *map(_source_record, draft.files),
        ],
        "options": shared | draft.cases.columns.flags(),
        "links_left_out": sum(source.kept.counts.unknown for source in draft.files),
    }


def _source_record(source: LinkSource) -> dict[str, object]:
    kept = source.kept
    record: dict[str, object] = {
        "name": source.origin.name,
        "sha256": source.origin.sha256,
        "role": "links",
        "options": source.options_used.flags(),
        "links_read": kept.counts.read,
        "links_kept": kept.counts.kept,
    }
    if kept.unknown is not None and kept.dropped is not None:
        record["unknown_endpoints"] = kept.unknown["name"].to_list()
        record["left_out" if kept.groups is None else "members_left_out"] = kept.dropped.rows()
    return record


def _as_json(values: pl.Series) -> pl.Series:
    encoded = values.to_frame("v").to_struct().struct.json_encode()
    return encoded.str.strip_prefix('{"v":').str.strip_suffix("}")


def _object_lines(values: dict[str, pl.Series]) -> pl.Series:
    """One JSON object for each row, without the keys whose value is null."""
    frame = pl.DataFrame(
        [
            (msgspec.json.encode(key).decode() + ":" + _as_json(cells))
            .set(cells.is_null(), None)
            .alias(f"c{index}")
            for index, (key, cells) in enumerate(values.items())
        ]
    )
    return "{" + frame.select(pl.concat_str(pl.all(), separator=",", ignore_nulls=True)).to_series() + "}"


def _pair_lines(first: pl.Series, second: pl.Series) -> pl.Series:
    return "[" + _as_json(first) + "," + _as_json(second) + "]"


def _array(lines: pl.Series) -> bytes:
    return _extended(b"[]", lines)


def _extended(array: bytes | msgspec.Raw, lines: pl.Series) -> bytes:
    """A JSON array with more items, its own left as they were written."""
    if lines.is_empty():
        return bytes(array)
    start = bytes(array).rstrip()[:-1].rstrip()
    items: bytes = lines.str.join(",\n").cast(pl.Binary)[0]
    return b"%b%b\n%b\n]" % (start, b"" if start.strip() == b"[" else b",", items)
