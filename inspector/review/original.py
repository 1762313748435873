"""The bytes that a review starts from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from inspector.base.output import staged_file

ORIGINAL_FILE = "original.json"


@dataclass(frozen=True, eq=False)
class Original:
    files: dict[str, bytes]  # by the path that each has in an export, and in the store
    sha256: str

    @classmethod
    def of_file(cls, data: bytes) -> "Original":
        return cls({ORIGINAL_FILE: data}, hashlib.sha256(data).hexdigest())

    def write(self, folder: Path) -> None:
        """Files that are already there, with the right bytes, are left alone."""
        for name, data in self.files.items():
            if not _has_bytes(folder / name, data):
                with staged_file(folder / name, force=True) as staging:
                    staging.write_bytes(data)


def _has_bytes(path: Path, data: bytes) -> bool:
    try:
        return path.read_bytes() == data
    except OSError:
        return False
