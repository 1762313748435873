"""The stated limits of input."""

from pathlib import Path

from inspector.base.errors import refusal

MAX_BYTES = 2 * 1024**3
MAX_CASES = 10_000_000
MAX_ROWS = 10_000_000
MAX_PARTITIONS = 1_000
MAX_LINKS = 50_000_000
MAX_NESTING = 64
MAX_PIXELS = 50_000_000


def check_count(file: str | Path, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise refusal(file, f"It holds more than the limit of {limit:,} {things}.", "Divide it into parts.")


def check_size(file: str | Path, size: int) -> None:
    if size > MAX_BYTES:
        raise refusal(file, "The file is larger than the limit of 2 GiB.", "Divide it into parts.")
