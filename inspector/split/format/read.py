"""From a split file's JSON to a `Split`, or to the list of everything that is wrong with it."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.arrays import Flags, Indices
from inspector.base.codes import BLANK, NONE, codes_in
from inspector.base.errors import MAX_FAULTS, InputError
from inspector.base.jsonfile import LONE_SURROGATE, check_length, starts_with, top_level, utf8_json
from inspector.base.near_miss import near_misses
from inspector.base.order import are_ascii, sort_keys, sorted_rows
from inspector.base.progress import Progress, silent
from inspector.base.words import listed, quoted
from inspector.split.format import parse_columns
from inspector.split.format.metadata import METADATA_KEY, read_metadata
from inspector.split.model import Categories, Evidence, Split

Members = Mapping[str, msgspec.Raw]


def read_split(data: bytes, file: str | Path, progress: Progress = silent) -> Split:
    return split_from_members(top_level(utf8_json(data, file), file), file, progress)


def split_from_members(members: Members, file: str | Path, progress: Progress = silent) -> Split:
    faults = parse_columns.Faults()
    _check_arrays(members, file, faults)
    partitions = parse_columns.partition_names(members.get("partitions"), faults, METADATA_KEY in members)

    progress("Reading cases", 0.15)
    cases = parse_columns.case_columns(members["cases"], faults)
    with ThreadPoolExecutor(1) as beside:  # polars lets go of the GIL, and msgspec does not
        sorting = beside.submit(_sorted_cases, cases, partitions, faults)
        progress("Reading links", 0.35)
        link_faults = parse_columns.Faults()
        ends = parse_columns.link_ends(members["links"], link_faults)
        end_rows = codes_in(ends, cases.ids)
        ids, keys, rows, partition = sorting.result()
    faults.kept += link_faults.kept
    faults.total += link_faults.total
    case_of_row = np.full(len(rows) + 1, NONE, np.int32)  # an unknown end has row -1, which reads the last
    case_of_row[rows] = np.arange(len(rows), dtype=np.int32)
    links = case_of_row.take(end_rows).reshape(2, -1).T.copy()
    if (links == NONE).any():
        ends = ends.gather(np.arange(len(ends)).reshape(2, -1).T.ravel())
        _check_known(ends, links.ravel(), ids, _end_place, "the id of a case", faults)
    evidence = None
    if "link_evidence" in members:
        evidence = parse_columns.evidence_columns(members["link_evidence"], len(links), faults)
    if faults.total or partitions is None:
        raise InputError(file, faults.kept, faults.total)
    return Split(
        ids=ids,
        keys=keys,
        rows=rows,
        partitions=partitions,
        partition=partition,
        links=links,
        evidence=None if evidence is None else _evidence(evidence),
        labels=None if cases.labels is None else Categories.of(cases.labels.gather(rows)),
        paths=None if cases.paths is None else cases.paths.gather(rows),
        metadata=read_metadata(members.get(METADATA_KEY)),
    )


def _sorted_cases(
    cases: parse_columns.CaseColumns, partitions: tuple[str, ...] | None, faults: parse_columns.Faults
) -> tuple[pl.Series, pl.Series, Indices, Indices]:
    """The ids, their sort keys, their rows in the file and their partitions, in the order of the ids."""
    keys = sort_keys(cases.ids)
    rows = sorted_rows(keys)
    ids = cases.ids.gather(rows)
    _check_ids(cases, ids, faults)
    partition = _partition_codes(cases.partitions, partitions, faults) if partitions else rows
    return ids, ids if keys is cases.ids else keys.gather(rows), rows, partition[rows]


def _check_arrays(members: Members, file: str | Path, faults: parse_columns.Faults) -> None:
    for key, limit in (("cases", limits.MAX_CASES), ("links", limits.MAX_LINKS)):
        if key not in members:
            faults.add(key, "The key is missing.", f'Add "{key}": […], empty if there are none.')
        elif not starts_with(members[key], b"["):
            faults.add(key, "The value is not an array.", f'Write "{key}": […].')
        else:
            check_length(members[key], limit, key, file)
    if faults.total:
        raise InputError(file, faults.kept)
    if "link_evidence" in members:
        check_length(members["link_evidence"], limits.MAX_LINKS, "links", file)


def _check_ids(cases: parse_columns.CaseColumns, ordered: pl.Series, faults: parse_columns.Faults) -> None:
    ids = cases.ids
    for row in _first_rows(_flags(ids.str.contains(BLANK)), faults):
        faults.add(f"cases[{row}].id", "The id is blank.", "Give the case a name.")
    if not are_ascii(ids):
        for row in _first_rows(_flags(ids.str.contains(LONE_SURROGATE, literal=True)), faults):
            faults.add(
                f"cases[{row}].id", "The id holds a lone surrogate, which is half a character.", "Rename it."
            )
    if not (ordered.head(-1) == ordered.tail(-1)).any():
        return
    for row in _first_rows(_flags(~ids.is_first_distinct() & ids.is_not_null()), faults):
        first = ids.index_of(ids[row]) or 0
        hint = "Remove one, or give it an id of its own."
        if cases.partitions[first] != cases.partitions[row]:
            hint = f"The same case in two partitions is itself a leak. {hint}"
        faults.add(f"cases[{row}].id", f"{quoted(ids[row])} is already the id of cases[{first}].", hint)


def _partition_codes(values: pl.Series, partitions: tuple[str, ...], faults: parse_columns.Faults) -> Indices:
    names = pl.Series(partitions, dtype=pl.String)
    codes = codes_in(values, names)
    hint = 'Use one of them, or list your own under "partitions".'
    wanted = f"one of the partitions {listed(partitions)}"
    _check_known(values, codes, names, lambda row: f"cases[{row}].partition", wanted, faults, hint)
    return codes


def _check_known(
    values: pl.Series,
    codes: Indices,
    known: pl.Series,
    place: Callable[[int], str],
    wanted: str,
    faults: parse_columns.Faults,
    hint: str = "Add the case, or remove the link.",
) -> None:
    if rows := _first_rows((codes == NONE) & values.is_not_null().to_numpy(), faults):
        names = values.gather(rows).to_list()
        hints = near_misses(names, known)
        for row, name in zip(rows, names, strict=True):
            faults.add(place(row), f"{quoted(name)} is not {wanted}.", hints.get(name, hint))


def _end_place(end: int) -> str:
    return f"links[{end // 2}][{end % 2}]"


def _flags(values: pl.Series) -> Flags:
    return values.fill_null(False).to_numpy()


def _first_rows(wrong: Flags, faults: parse_columns.Faults) -> list[int]:
    """The first wrong rows, which get a message each. The rest are only counted."""
    rows = np.flatnonzero(wrong)
    faults.total += len(rows[MAX_FAULTS:])
    return [int(row) for row in rows[:MAX_FAULTS]]


def _evidence(columns: pl.DataFrame) -> Evidence:
    return Evidence(
        columns["score"].to_numpy(), Categories.of(columns["source"]), Categories.of(columns["group"])
    )
