"""On some damaged Parquet files polars aborts its process, so another process tries a foreign file first.

This file also runs as a script, which cannot import anything of ours.
"""

import multiprocessing
import subprocess
import sys

import polars as pl

_NEVER_STARTED, _UNREADABLE = 1, 3


def is_readable(data: bytes, most_rows: int) -> bool:
    """A file with more rows is only counted: the caller refuses it for that."""
    from inspector.base.errors import starting_a_process

    with starting_a_process():
        return _exit_code(data, most_rows) in (0, _NEVER_STARTED)


def _exit_code(data: bytes, most_rows: int) -> int | None:
    if getattr(sys, "frozen", False):  # a bundle has no interpreter to start
        process = multiprocessing.get_context("spawn").Process(target=_try, args=(data, most_rows))
        process.start()
        process.join()
        return process.exitcode
    command = [sys.executable, "-P", __file__, str(most_rows)]  # multiprocessing would rerun a user's script
    return subprocess.run(command, input=data, capture_output=True).returncode


def _try(data: bytes, most_rows: int) -> None:
    try:
        if pl.scan_parquet(data).select(pl.len()).collect().item() <= most_rows:
            pl.read_parquet(data)
    except BaseException:  # a panic is no Exception
        sys.exit(_UNREADABLE)


if __name__ == "__main__":
    _try(sys.stdin.buffer.read(), int(sys.argv[1]))
