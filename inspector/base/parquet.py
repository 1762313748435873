"""On some damaged Parquet files polars aborts its process, so another process tries a foreign file first."""

import polars as pl

from inspector.base.processes import WorkerEndedError, WorkerProcess


def is_readable(data: bytes, max_rows: int) -> bool:
    """The rows of a file that is over the limit are only counted, since the caller refuses it anyway."""
    with WorkerProcess() as process:
        try:
            return process.call(_reads, data, max_rows)
        except WorkerEndedError:
            return False


def _reads(data: bytes, max_rows: int, report: object) -> bool:
    try:
        if pl.scan_parquet(data).select(pl.len()).collect().item() <= max_rows:
            pl.read_parquet(data)
    except BaseException:  # a panic in polars is no Exception
        return False
    return True
