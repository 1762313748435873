"""The results of `check --json` for a document in memory. Each function loads only its own solver."""

import json
from typing import Any

from inspector.base.errors import InputError
from inspector.base.progress import silent
from inspector.kinds import CHAINS, SPLIT


def evaluate_split(document: dict[str, Any]) -> dict[str, Any]:
    """What `inspector check --json` prints for this split, `{"error": "split-input"}` included."""
    from inspector.base.jsonfile import dump_json
    from inspector.split.audit import audit
    from inspector.split.format.read import read_split

    try:
        text = audit(read_split(dump_json(document), "")).to_json()
    except InputError:
        text = SPLIT.error_result
    result: dict[str, Any] = json.loads(text)
    return result


def evaluate_chains(rows: list[Any]) -> list[str]:
    """What `inspector check --json` prints for these chains, `["INVALID"]` included."""
    from inspector.base.jsonfile import dump_json, utf8_json
    from inspector.chains.file import read_chains
    from inspector.chains.state import ChainsState

    try:
        text = ChainsState.of(read_chains(utf8_json(dump_json(rows), ""), "", silent)).resolution.to_json()
    except InputError:
        text = CHAINS.error_result
    result: list[str] = json.loads(text)
    return result
