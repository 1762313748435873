"""The three hashes of a data set: of a picture, of a trace record, and an instance's id."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache

import msgspec
import rfc8785
from blake3 import blake3

_IDENTITY_KEYS = (
    "instance_version",
    "instance_seed",
    "domain",
    "task",
    "prompt",
    "prompt_variants",
    "answer_gt",
    "annotation_gt",
    "reward_contract",
    "versions",
)
_IMAGE_KEYS = ("image_id", "format", "image_hash")
_ASTRAL = re.compile(rb"[\xf0-\xf4]")


@lru_cache(maxsize=1 << 14)
def _canonical_number(written: str) -> msgspec.Raw:
    return msgspec.Raw(rfc8785.dumps(float(written)))


_DECODER = msgspec.json.Decoder(float_hook=_canonical_number)
_ENCODER = msgspec.json.Encoder(order="sorted")


def canonical(text: bytes) -> bytes:
    """The RFC 8785 form of JSON text. Raises ValueError if it has none.

    msgspec's sorted output differs from the RFC in two ways only. Fractions are spelled otherwise, so
    they go through `rfc8785` one by one. Keys sort by code point and not by UTF-16 unit, which shows
    only beyond U+FFFF, so `rfc8785` encodes the whole of any text that has such a character.
    """
    encoded = _ENCODER.encode(_DECODER.decode(text))
    if encoded.isascii() or not _ASTRAL.search(encoded):
        return encoded
    return rfc8785.dumps(json.loads(text))


def bytes_hash(data: bytes) -> str:
    """An `image_hash`, given the file's bytes."""
    return f"blake3:{blake3(data).hexdigest()}"


def record_hash(text: bytes) -> str:
    """A `trace_record_hash`, given the record as JSON text in any spelling."""
    return bytes_hash(canonical(text))


def instance_id(row: Mapping[str, object]) -> str:
    """The id that a line of train_instances.jsonl should have."""
    identity = {key: row.get(key) for key in _IDENTITY_KEYS}
    images = msgspec.convert(row.get("images", []), list[dict[str, object]])
    identity["images"] = [{key: image.get(key) for key in _IMAGE_KEYS} for image in images]
    return record_hash(msgspec.json.encode(identity))
