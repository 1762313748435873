"""The split file that an import writes: one case or link a line."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base.jsonfile import LONE_SURROGATE, unmasked
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.draft import Draft
from inspector.split.importing.file_paths import refuse_case_file
from inspector.split.importing.kept import Kept
from inspector.split.importing.record import columns_of, stored_json
from inspector.split.importing.summary import ImportSummary
from inspector.split.importing.tables.table import check_split_size, text_size
from inspector.split.metadata import METADATA_KEY
from inspector.split.model import DEFAULT_PARTITIONS
from inspector.split.typed_cells import json_strings

# A verdict stored in a split that gets more links would be stale.
_COMPUTED = ("components", "mixed", "valid")
_DECODED_SURROGATE = re.compile(re.escape(LONE_SURROGATE).encode() + rb"(?=[dD][89a-fA-F][0-9a-fA-F]{2})")
Members = dict[str, bytes | msgspec.Raw]


def write_split(draft: Draft, summary: ImportSummary, staging: Path) -> None:
    """Fill `staging`, which the caller then moves to the summary's path."""
    output = summary.path
    check_split_size(output, text_size(draft.cases.table.cells))
    refuse_case_file(draft.cases.paths, draft.cases.listing.base, output)
    with staging.open("wb") as stream:
        for index, (key, value) in enumerate(_members(draft, summary).items()):
            text = b"%b\n%b: %b" % (b"," if index else b"{", msgspec.json.encode(key), value)
            stream.write(_DECODED_SURROGATE.sub(rb"\\u", unmasked(text)))
        stream.write(b"\n}\n")
        check_split_size(output, stream.tell())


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
    members[METADATA_KEY] = stored_json(
        draft, before.get(METADATA_KEY), summary.path.parent, summary.warnings
    )
    return members | {key: value for key, value in before.items() if key not in members}


def _case_lines(cases: Cases) -> pl.Series:
    table, chosen = cases.table, cases.columns
    values = {"id": cases.ids, "partition": pl.Series(cases.partitions.names).gather(cases.partitions.codes)}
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


def _evidence_lines(draft: Draft) -> Iterator[pl.Series]:
    earlier = draft.cases.listing.earlier
    evidence = earlier.split.evidence if earlier else None
    sources = evidence.sources.names.to_list() if evidence else []
    groups = evidence.groups.names if evidence else pl.Series(dtype=pl.String)
    names = [*draft.twins, *draft.cases.columns.groups, *(source.origin.name for source in draft.files)]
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


def _object_lines(values: dict[str, pl.Series]) -> pl.Series:
    """One JSON object for each row, without the keys whose value is null."""
    frame = pl.DataFrame(
        [
            (msgspec.json.encode(key).decode() + ":" + json_strings(cells))
            .set(cells.is_null(), None)
            .alias(f"c{index}")
            for index, (key, cells) in enumerate(values.items())
        ]
    )
    return "{" + frame.select(pl.concat_str(pl.all(), separator=",", ignore_nulls=True)).to_series() + "}"


def _pair_lines(first: pl.Series, second: pl.Series) -> pl.Series:
    return "[" + json_strings(first) + "," + json_strings(second) + "]"


def _array(lines: pl.Series) -> bytes:
    return _extended(b"[]", lines)


def _extended(array: bytes | msgspec.Raw, lines: pl.Series) -> bytes:
    """A JSON array with more items, its own left as they were written."""
    if lines.is_empty():
        return bytes(array)
    start = bytes(array).rstrip()[:-1].rstrip()
    items: bytes = lines.str.join(",\n").cast(pl.Binary)[0]
    return b"%b%b\n%b\n]" % (start, b"" if start.strip() == b"[" else b",", items)
