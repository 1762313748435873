"""The corrected split as a file. Whatever no decision touches stays as it was written."""

from collections.abc import Iterable

import msgspec
import numpy as np

from inspector.base.codes import NONE
from inspector.base.jsonfile import starts_with, unmasked
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.edits.suspected import suspected_evidence
from inspector.split.format.metadata import METADATA_KEY
from inspector.split.format.read import Members
from inspector.split.model import Links
from inspector.split.state import SplitState

_encode = msgspec.json.encode
_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_DECLARED = b'{"source":"declared in a review"}'
Json = bytes | msgspec.Raw


def corrected_cases(state: SplitState, original: Members) -> bytes:
    """The remaining cases in their order, as a JSON array."""
    split = state.split
    cases: list[Json] = list(_items(original["cases"]))
    names = [msgspec.Raw(_encode(name)) for name in split.partitions]
    _relabel(state, cases)
    changed = np.flatnonzero(state.partition != split.partition)
    for row, code in zip(split.rows[changed].tolist(), state.partition[changed].tolist(), strict=True):
        cases[row] = b"" if code == EXCLUDED else _encode(_object(cases[row]) | {"partition": names[code]})
    return _array(case for case in cases if len(case))


def _relabel(state: SplitState, cases: list[Json]) -> None:
    """A new label is copied from a case that has it in the original, so that it keeps its type."""
    split = state.split
    if split.labels is None or not len(changed := state.decisions.relabelled(split)):
        return
    codes = state.decisions.label[changed].tolist()
    written = {
        code: _object(cases[split.rows[np.argmax(split.labels.codes == code)]]).get("label")
        for code in set(codes) - {NONE}
    }
    for row, code in zip(split.rows[changed].tolist(), codes, strict=True):
        cases[row] = _encode(_object(cases[row]) | {"label": written.get(code)})


def corrected_json(state: SplitState, original: Members, cases: bytes, bases: dict[str, str | None]) -> bytes:
    """`bases` are the keys of `Stored` that say where paths start from. One that is None is taken out."""
    links = state.links()
    pairs = zip(*map(state.split.ids_of, links.ends.T), strict=True)
    members: dict[str, Json] = {**original, "cases": cases, "links": _array(map(_encode, pairs))}
    if "link_evidence" in original or state.decisions.answers:
        nothing_known = b"[%b]" % b",".join([b"null"] * len(state.split.links))
        written = _items(original.get("link_evidence", nothing_known))
        members["link_evidence"] = _array(_evidence(state, links, written))
    if draw := state.split.metadata.draw:  # the partitions that it emptied are gone
        filled = np.isin(np.arange(len(state.split.partitions)), state.partition)
        names = zip(state.split.partitions, filled, strict=True)
        members["partitions"] = _encode(
            [name for name, has_cases in names if has_cases or name in draw.partitions]
        )
    stored = original.get(METADATA_KEY, b"{}")
    answered = {"suspects": state.suspects} if state.decisions.answers else {}
    if (bases or answered) and starts_with(stored, b"{"):
        record = {"version": 1} | _object(stored) | bases | answered
        members[METADATA_KEY] = _encode({key: value for key, value in record.items() if value is not None})
    members |= state.audit().members()
    lines = (b"%b: %b" % (_encode(key), value) for key, value in members.items())
    return unmasked(b"{\n%b\n}\n" % b",\n".join(lines))


def _evidence(state: SplitState, links: Links, written: list[msgspec.Raw]) -> list[Json]:
    """A link that the review added to a group gets the group's name and source, and no score."""
    groups = state.index.links.group
    a_link_of = np.zeros(groups.max(initial=NONE) + 2, np.int64)
    a_link_of[groups[::-1]] = np.arange(len(groups))[::-1]

    accepted = suspected_evidence(state.split)

    def added(group: int) -> bytes:
        if group == NONE:
            return _DECLARED
        if group in accepted:
            return _encode(accepted[group])
        known = _object(written[a_link_of[group]])
        return _encode({key: known[key] for key in ("source", "group") if key in known})

    return [
        added(group) if origin == NONE else written[origin]
        for origin, group in zip(links.origin.tolist(), links.group.tolist(), strict=True)
    ]


def _array(items: Iterable[Json]) -> bytes:
    """One item a line, so that two versions of a split can be compared with diff."""
    text = b",\n".join(items)
    return b"[\n%b\n]" % text if text else b"[]"
