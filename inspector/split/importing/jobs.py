"""The import dialog's jobs, as functions that a child process can run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inspector.base.progress import Progress
from inspector.split.importing.options import ImportRequest
from inspector.split.importing.preview import ImportPreview
from inspector.split.importing.workbench import Workbench

_LONG = 100_000  # bytes
_UNPACKED = frozenset({".csv", ".tsv", ".txt", ".json", ".jsonl", ".m8", ".clstr"})


@dataclass(frozen=True)
class AddedFiles:
    """Files that must be read before it is known what request they make."""

    cases: Path | None = None
    more: tuple[Path, ...] = ()


def preview_after(
    bench: Workbench, request: ImportRequest | None, changes: Sequence[AddedFiles], progress: Progress
) -> tuple[ImportRequest, ImportPreview]:
    for change in changes:
        if change.cases:
            request = bench.with_cases(request, change.cases)
            request = request.with_links(change.more)
        else:
            request = bench.add(request, change.more)
    assert request is not None
    return request, bench.preview(request)


def write_seen(
    bench: Workbench,
    request: ImportRequest,
    seen: ImportPreview,
    output: Path,
    staging: Path,
    progress: Progress,
) -> None:
    bench.write(request, seen, output, staging)


def is_long(request: ImportRequest | None, changes: Sequence[AddedFiles] = ()) -> bool:
    """Whether reading may hold the interpreter for long. The size of a packed file promises nothing."""
    paths = [path for change in changes for path in (change.cases, *change.more) if path]
    paths += request.paths if request else ()
    try:
        return (
            not all(path.suffix.lower() in _UNPACKED and path.is_file() for path in paths)
            or sum(path.stat().st_size for path in paths) > _LONG
        )
    except OSError:
        return True
