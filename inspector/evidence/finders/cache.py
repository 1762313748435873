"""Pictures' fingerprints, kept between scans."""

import os
from collections.abc import Iterable

import msgspec
import PIL
from blake3 import blake3

from inspector.base.cache import Cache, CacheKey, file_stamp
from inspector.evidence.finders.fingerprint import VERSION, Fingerprint, Source

_MAX_BYTES = 8 * 1024**3
_MAKERS = f"{VERSION} {PIL.__version__}"


def cache_key(source: Source, decode_fully: bool) -> CacheKey | None:
    """None for a file that must not be cached. Take the key before reading the file."""
    way = bytes([decode_fully])
    if isinstance(source, bytes):
        return CacheKey(way + blake3(source).digest(), _MAKERS)
    stamp = file_stamp(source)
    return CacheKey(way + os.fsencode(source), f"{_MAKERS} {stamp}") if stamp else None


class FingerprintCache:
    def __init__(self) -> None:
        self._cache = Cache("fingerprints", _MAX_BYTES, page_size=65536)

    def get(self, key: CacheKey | None) -> Fingerprint | None:
        value = self._cache.get(key)
        return None if value is None else msgspec.msgpack.decode(value, type=Fingerprint)

    def put(self, entries: Iterable[tuple[CacheKey | None, Fingerprint]]) -> None:
        """Faults may pass and texts are private, so neither is kept."""
        kept = ((key, each) for key, each in entries if key and not each.fault and each.text is None)
        self._cache.put((key, msgspec.msgpack.encode(each)) for key, each in kept)

    def close(self) -> None:
        self._cache.close()
