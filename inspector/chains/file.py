"""Reads a chains file, reporting every malformed row, and writes the corrected file in the same form."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.jsonfile import (
    check_length,
    parse_json,
    starts_with,
    syntax_error,
    top_level,
    type_name,
    unmasked,
)
from inspector.base.progress import Progress, silent
from inspector.base.words import counted
from inspector.chains.model import (
    FALSE,
    LITERALS,
    TRUE,
    Chains,
    name_fault,
    name_keys,
    target_fault,
    with_surrogates,
)
from inspector.chains.state import ChainsState

_Name = Annotated[str, msgspec.Meta(min_length=1)]
_FORM = 'Write rows such as [["A", "B"], ["B", "true"]], alone or under "links".'


class _WrittenRow(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    name: _Name
    target: _Name | bool


def read_chains(text: bytes, file: str | Path, progress: Progress = silent) -> Chains:
    """`text` comes from `utf8_json`."""
    progress("Reading rows", 0.15)
    array = rows_array(text, file)
    check_length(array, limits.MAX_ROWS, "rows", file)
    written = _names_then_targets(array, file)
    count = len(written) // 2

    progress("Sorting names", 0.45)
    # ASCII only: by Unicode's rules, a long s (U+017F) would match the s of false.
    true, false = (written.str.contains(f"(?i-u)^{word}$").to_numpy() for word in ("true", "false"))
    named = ~(true | false)
    if not named[:count].all():
        raise _every_fault(array, file)
    names = written.filter(named)
    rank = name_keys(names).rank("dense").to_numpy().astype(np.int32) - 1
    example = np.empty(rank.max() + 1, np.int32)
    example[rank] = np.arange(len(rank))
    nodes = np.where(true, TRUE, FALSE).astype(np.int32)
    nodes[named] = rank + len(LITERALS)
    table = pl.concat([pl.Series(LITERALS), names.gather(example)], rechunk=True)
    return Chains(table, np.arange(1, count + 1, dtype=np.int32), nodes[:count], nodes[count:])


def rows_array(text: bytes, file: str | Path) -> bytes | msgspec.Raw:
    """The JSON of the rows, whether they stand alone or under "links"."""
    if starts_with(text, b"["):
        return text
    if not starts_with(text, b"{"):
        raise refusal(file, f"The document is {type_name(parse_json(text, file))}, not rows.", _FORM)
    links = top_level(text, file).get("links")
    if links is None or not starts_with(links, b"["):
        raise refusal(
            file, "The key is missing." if links is None else "The value is not an array.", _FORM, "links"
        )
    return links


def _names_then_targets(array: bytes | msgspec.Raw, file: str | Path) -> pl.Series:
    try:
        rows = msgspec.json.decode(array, type=list[_WrittenRow])
    except msgspec.ValidationError as error:
        raise _every_fault(array, file) from error
    except msgspec.DecodeError as error:
        raise syntax_error(bytes(array), file, error) from error
    if not rows:
        raise refusal(file, "There are no rows.", _FORM)
    names = pl.Series([row.name for row in rows], dtype=pl.String)
    targets = [LITERALS[row.target] if isinstance(row.target, bool) else row.target for row in rows]
    return pl.concat([names, pl.Series(targets, dtype=pl.String)], rechunk=True)


def _every_fault(array: bytes | msgspec.Raw, file: str | Path) -> InputError:
    faults = (
        Fault(f"row {number:,}", *fault)
        for number, row in enumerate(parse_json(bytes(array), file), 1)
        for fault in _row_faults(row)
    )
    kept = list(islice(faults, MAX_FAULTS))
    return InputError(file, kept, len(kept) + sum(1 for _ in faults))


def _row_faults(row: object) -> Iterator[tuple[str, str]]:
    if not isinstance(row, list) or len(row) != 2:
        found = f"It has {counted(len(row), 'item')}" if isinstance(row, list) else f"It is {type_name(row)}"
        yield f"{found}, but a row must be a pair.", 'Write ["evaluation", "target"].'
        return
    name, target = row
    if fault := name_fault(name) if isinstance(name, str) else _not_text("The evaluation's name", name):
        yield fault
    if isinstance(target, bool):
        return
    if fault := target_fault(target) if isinstance(target, str) else _not_text("The target", target):
        yield fault


def _not_text(part: str, value: object) -> tuple[str, str]:
    hint = f'Write "{value}" in quotes.' if type(value) in (int, float) else "Write a name in quotes."
    return f"{part} is {type_name(value)}, not a string.", hint


def corrected_json(state: ChainsState, original: bytes) -> bytes:
    """`original` is `utf8_json` text. Unedited rows and other keys stay as they were written."""
    written = msgspec.json.decode(rows_array(original, ""), type=list[msgspec.Raw])
    rows: list[bytes | msgspec.Raw] = list(written)
    for number, edit in state.differences.items():
        row = b"" if edit.after is None else b"[%b, %b]" % (_string(edit.name), _string(edit.after))
        if edit.before is None:
            rows.append(row)
        else:
            rows[number - 1] = row
    text = b"[\n  " + b",\n  ".join(row for row in rows if len(row)) + b"\n]"
    if starts_with(original, b"{"):
        members = top_level(original, "") | {"links": msgspec.Raw(text)}
        text = (
            b"{" + b",\n".join(_string(key) + b": " + bytes(value) for key, value in members.items()) + b"}"
        )
    return unmasked(text) + b"\n"


def _string(text: str) -> bytes:
    return with_surrogates(msgspec.json.encode(text))
