"""Altering an export as someone would who can write the folder. It uses none of the product's code."""

import hashlib
import json

import rfc8785


def events_of(folder):
    return [json.loads(line) for line in (folder / "audit.jsonl").read_bytes().split(b"\n")[:-1]]


def event_hash(event):
    return hashlib.sha256(rfc8785.dumps({key: event[key] for key in event if key != "hash"})).hexdigest()


def reseal(folder, events=None):
    """Make the digests, the numbers and the chain of hashes right again."""
    events = events_of(folder) if events is None else events
    events[-1]["files"] = {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "audit.jsonl"
    }
    prev = None
    for seq, event in enumerate(events):
        event |= {"seq": seq, "prev": prev}
        event["hash"] = prev = event_hash(event)
    (folder / "audit.jsonl").write_bytes(b"".join(rfc8785.dumps(event) + b"\n" for event in events))


def garbled(data, chance):
    """Other bytes: cut off, or with a stretch changed, zeroed, removed or repeated."""
    while True:
        at, length = chance.randrange(len(data)), chance.choice([1, 1, 2, 8, 200])
        middle = chance.choice([chance.randbytes(length), bytes(length), b"", data[at : at + length] * 2])
        changed = data[:at] if chance.random() < 0.15 else data[:at] + middle + data[at + length :]
        if changed != data:
            return changed


_ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1,
    2**53 - 1,
    0.5,
    "",
    " ",
    "\0",
    "../x",
    "<b>" * 3000,
    [],
    [[]],
    {},
    {"": {}},
]
_ODD_VALUES += ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "undo", "open", "degree", "chains", "split"]


def mutate(value, chance):
    """Somewhere in parsed JSON, remove or repeat a part, or put an odd value or another part in its place."""
    places = list(_places(value))
    parent, key = chance.choice(places)
    other, others_key = chance.choice(places)
    roll = chance.random()
    if roll < 0.15:
        del parent[key]
    elif roll < 0.25 and isinstance(parent, list):
        parent.append(parent[key])
    else:
        parent[key] = json.loads(json.dumps(other[others_key] if roll < 0.5 else chance.choice(_ODD_VALUES)))


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            if key not in ("hash", "prev", "seq", "files"):
                yield value, key
                yield from _places(value[key])
