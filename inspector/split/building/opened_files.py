"""Files that are opened or dropped in the window: which can be imported, and which of them are the cases."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

from inspector.base.errors import InputError
from inspector.base.progress import Progress
from inspector.data.cases import cases_in
from inspector.data.layouts import LAYOUTS
from inspector.data.names import ID, is_usual_partition
from inspector.data.options import CaseOptions
from inspector.data.tables import columns
from inspector.evidence.link_files import has_link_suffix
from inspector.review.source import kind_of_parquet
from inspector.split.building.existing_split import earlier_split
from inspector.split.building.import_preview import ImportPreview, preview_import
from inspector.split.building.pipeline import CachedPipeline
from inspector.split.building.request import ImportRequest, LinkFile

Request = ImportRequest[Path]
_LONG = 100_000  # bytes
_UNPACKED = frozenset({".csv", ".tsv", ".txt", ".json", ".jsonl", ".m8", ".clstr"})
_OTHER_FOLDERS = ("audit.jsonl", "train_instances.jsonl")
_OTHER_KEYS = re.compile(rb'"(?:cases|links|link_evidence|components|scene_ir|answer_gt)"\s*:')
_LISTS = re.compile(rb'[^\[{]{0,8}\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\[')  # an object that starts with a list
_FOLDS_OR_DATALIST = re.compile(rb'"train(?:ing)?"\s*:\s*\[')
_PEEK = 1 << 18


def is_importable(path: Path) -> bool:
    """True for tables, lists of ids, link files and folders, but not for what opens without import."""
    suffix = path.suffix.lower()
    try:
        if path.is_dir():
            return not any((path / name).exists() for name in _OTHER_FOLDERS)
        if suffix not in (".json", ".jsonl", ".ndjson") or not path.is_file():
            is_known = has_link_suffix(path) or any(suffix in layout.suffixes for layout in LAYOUTS)
            return is_known and path.is_file() and not kind_of_parquet(path)
        with path.open("rb") as stream:
            # The keys are ASCII, in any form of Unicode.
            parts = (part.replace(b"\0", b"") for part in iter(partial(stream.read, _PEEK), b""))
            start = next(parts, b"")
            if suffix != ".json":
                return not _OTHER_KEYS.search(start)
            if _FOLDS_OR_DATALIST.search(start) and not _OTHER_KEYS.search(start) and not _LISTS.match(start):
                return True
            # A split can start with a long list under a key of its own.
            texts = (first[-200:] + second for first, second in pairwise(chain([b"", start], parts)))
            return bool(_LISTS.match(start)) and not any(map(_OTHER_KEYS.search, texts))
    except OSError:
        return False


@dataclass(frozen=True)
class AddedFiles:
    """Files that the user added: new cases, and `more` files whose role is yet to be found."""

    cases: Path | None = None
    more: tuple[Path, ...] = ()


def preview_after(
    pipeline: CachedPipeline, request: Request | None, changes: Sequence[AddedFiles], progress: Progress
) -> tuple[Request, ImportPreview]:
    for change in changes:
        if change.cases:
            request = _with_links(_with_cases(request, change.cases), change.more)
        else:
            request = add_files(pipeline, request, change.more)
    assert request is not None
    return request, preview_import(pipeline, request, progress)


def is_long(request: Request | None, changes: Sequence[AddedFiles] = ()) -> bool:
    """Whether reading needs a worker process. A compressed file may be slow however small it is."""
    paths = [path for change in changes for path in (change.cases, *change.more) if path]
    paths += request.paths if request else ()
    try:
        return (
            not all(path.suffix.lower() in _UNPACKED and path.is_file() for path in paths)
            or sum(path.stat().st_size for path in paths) > _LONG
        )
    except OSError:
        return True


def add_files(pipeline: CachedPipeline, request: Request | None, paths: Sequence[Path]) -> Request:
    """Add the files as link files. While the cases are unusable or unsplit, any may become the cases."""
    draft = request and pipeline.run(_with_links(request, paths)).draft
    if request and draft and draft.cases.has_partitions:
        return _with_links(request, paths)
    all_paths = list(dict.fromkeys([*(request.paths if request else ()), *paths]))
    cases, links = _cases_and_links(pipeline, all_paths)
    earlier = {file.path: file for file in request.links} if request else {}
    files = tuple(earlier.get(path, LinkFile(path)) for path in links)
    if request and request.cases == cases:
        return replace(request, links=files)
    return ImportRequest(cases, links=files)


def _with_links(request: Request, paths: Sequence[Path]) -> Request:
    new = (LinkFile(path) for path in dict.fromkeys(paths) if path not in request.paths)
    return replace(request, links=(*request.links, *new))


def _with_cases(request: Request | None, cases: Path) -> Request:
    """Keep the link files but replace the cases."""
    return ImportRequest(
        cases, links=tuple(file for file in (request.links if request else ()) if file.path != cases)
    )


def _cases_and_links(pipeline: CachedPipeline, paths: Sequence[Path]) -> tuple[Path, list[Path]]:
    """Tables such as train.csv and test.csv stand for their folder. Otherwise one file is the cases."""
    if len(paths) == 1:
        return paths[0], []
    likeness = partial(_likeness_to_cases, pipeline)
    tables = [
        path for path in paths if is_usual_partition(path.stem) and likeness(path)[::2] == (False, True)
    ]
    if len(tables) > 1 and len({path.parent for path in tables}) == 1:
        return tables[0].parent, [path for path in paths if path not in tables]
    cases = max(paths, key=likeness)
    return cases, [path for path in paths if path != cases]


def _likeness_to_cases(pipeline: CachedPipeline, path: Path) -> tuple[bool, bool, bool]:
    """Whether the file gives cases with no option set, has a column of ids, and can be read at all."""
    has_ids = is_readable = False
    if not has_link_suffix(path):
        with suppress(InputError):
            listing = pipeline.listing(ImportRequest(path))
            if earlier_split(listing):
                return True, True, True
            is_readable, names = True, listing.table.cells.columns
            has_ids = listing.id is None and bool(columns.usual_columns(names, ID))
            if len(partitions := cases_in(listing, CaseOptions()).partitions.names) > 1:
                return has_ids or any(map(is_usual_partition, partitions)), has_ids, True
    return False, has_ids, is_readable
