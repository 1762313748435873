"""A change that moves many cases, as a bit for each case of the original: a million fit in 125 KB.

The journal stores these bytes, so their layout is fixed: zstd over MessagePack, a list of
[from, to, bits]. The first bit is that of the first id in the order of the audit's result.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
import zstandard

from inspector.base.arrays import Flags
from inspector.split.change import Move, SplitChange
from inspector.split.id_text import CaseIds
from inspector.split.model import NONE, Split

LEAST_CASES = 5000  # fewer ids are written out at once anyway
MOST_MOVES = 40  # each costs a pass over the split
_decode = msgspec.msgpack.Decoder(list[tuple[str | None, str | None, bytes]]).decode


def pack(split: Split, change: SplitChange) -> bytes:
    """Empty where that does not pay, or where `unpack` would not give the very same change."""
    moves = change.moves
    if len(moves) > MOST_MOVES or sum(len(move.ids) for move in moves) < LEAST_CASES:
        return b""
    if msgspec.structs.replace(change, moves=[]):
        return b""
    rows = []
    for move in moves:
        if (flags := _flags(split, move.ids)) is None:
            return b""
        rows.append((move.source, move.to, np.packbits(flags).tobytes()))
    return zstandard.compress(msgspec.msgpack.encode(rows), level=1)


def unpack(split: Split, packed: bytes) -> SplitChange:
    """Raises ValueError for bytes that `pack` did not make for this split."""
    try:
        rows = _decode(zstandard.decompress(packed))
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(str(error)) from error
    moves = []
    for source, to, bits in rows:
        if len(bits) != (len(split) + 7) // 8:
            raise ValueError("it is for another number of cases")
        flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(split)).view(bool)
        moves.append(Move(source, to, CaseIds(split, flags)))
    return SplitChange(moves=moves)


def _flags(split: Split, ids: Sequence[str]) -> Flags | None:
    """None unless they are cases, in order."""
    chosen = ids.chosen if isinstance(ids, CaseIds) and ids.split is split else split.cases_of(ids)
    if chosen.dtype == bool:
        return chosen.view(bool)
    if NONE in chosen[:1] or (chosen[1:] <= chosen[:-1]).any():
        return None
    flags = np.zeros(len(split), bool)
    flags[chosen] = True
    return flags
