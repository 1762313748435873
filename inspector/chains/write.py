"""The corrected chains as a file, in the form that the original has."""

import msgspec

from inspector.base.jsonfile import starts_with, top_level, unmasked
from inspector.chains.model import with_surrogates
from inspector.chains.read import rows_array
from inspector.chains.state import ChainsState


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
