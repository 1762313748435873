"""Counting rows or items without parsing them, so that a file past a limit is refused quickly."""

import numpy as np

_CHUNK = 1 << 24


def count_unquoted(data: bytes, marks: bytes, quote: bytes = b'"') -> int:
    """How many runs of `marks` stand outside quotes. An empty `quote` means that nothing is quoted."""
    view, count, is_inside, was_mark = np.frombuffer(data, np.uint8), 0, False, True
    for start in range(0, len(view), _CHUNK):
        chunk = view[start : start + _CHUNK]
        found = np.logical_or.reduce([chunk == mark for mark in marks])
        if quote:
            inside = np.logical_xor.accumulate(chunk == quote[0]) ^ is_inside
            found, is_inside = found & ~inside, bool(inside[-1])
        count += int(np.count_nonzero(found[1:] > found[:-1])) + bool(found[0] and not was_mark)
        was_mark = bool(found[-1])
    return count
