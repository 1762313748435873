"""Write a data set with new partitions or labels, and refuse to leave a sample torn or a file stale."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from inspector.base.errors import Fault, InputError, explained_os_errors
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress, part_of_job
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.base.written import TRAIL_FILE
from inspector.data.cases import Cases
from inspector.data.files import glob_test, walk
from inspector.data.layouts.listing import DatasetSource
from inspector.data.layouts.output import DatasetOutput
from inspector.data.layouts.stated_sizes import write_stated_sizes
from inspector.data.paths import path_under
from inspector.data.tables.input_file import open_source
from inspector.review.source import ORIGINAL_FILE
from inspector.split.applying.decisions import RowDecisions
from inspector.split.applying.read_back import differences
from inspector.split.applying.stale import Changes, stale_files

_TORN_HINT = "Exclude such cases in place of moving them, or give the partitions the same form."


@dataclass(frozen=True)
class WriteRequest:
    """`output` is the new folder's final name. `ignore` has patterns of files that may stay as they are."""

    source: Path
    output: Path
    link: bool = False
    ignore: Sequence[str] = ()


def copied_folder(source: Path, layout: str) -> Path | None:
    """The folder that is copied. A data.yaml stands for its folder, and any other file for itself alone."""
    return source if source.is_dir() else source.parent if layout == "yolo" else None


def write_dataset(
    decisions: RowDecisions, request: WriteRequest, staging: Path, progress: Progress
) -> DatasetOutput:
    """Fill `staging` with the data set in the layout of its source, and check the result.

    The returned output has the notes for the summary. After an InputError, discard `staging`.
    """
    cases, source = decisions.cases, request.source
    root = copied_folder(source, cases.listing.layout)
    assert cases.listing.write is not None
    hint = "Check that the source can be read, and that there is room."
    with explained_os_errors(request.output, "written", hint):
        names = _files(root, cases, progress) if root else [source.name]
        output = DatasetOutput(root or source.parent, names, staging)
        files = _files_of_cases(cases, output)
        owned = {name for each in files for name in each if name}
        if request.output.exists():  # The folder is to be replaced, so it must hold no input.
            check_free_folder(request.output, [output.root / name for name in {*names, *owned}], force=True)
        progress("Writing the data set", 0.3)
        kept = {
            name
            for each, after in zip(files, decisions.rows["after"], strict=False)
            if after
            for name in each
        }
        output.drop(output.root / name for name in owned - kept)
        cases.listing.write(correction := decisions.correction(), output)
        write_stated_sizes((each.path for each in cases.listing.origins if each.path), correction, output)
        if root and not cases.columns.files and not decisions.is_new_split:
            _keep_empty_folders(output)
        output.finish(request.link, part_of_job(progress, 0.3, 0.5))
        indexes = _indexes(cases, output)
        understood = {*owned, *indexes, *cases.listing.roles.companions}
        # Other folds are splits of their own, unless they share a file that is gone.
        if owned <= kept or cases.listing.base != output.root:
            other_folds = set(cases.listing.files.ignore).difference(cases.columns.ignore)
            understood.update(filter(glob_test(list(other_folds)), names))
        _check(decisions, request, output, files, understood, part_of_job(progress, 0.8, 0.2))
        if root:
            _lead_to_new_folder(output, indexes, request.output, cases.columns.encoding)
    if owned and root is None:
        output.notes.append(
            "The files that its rows name are not copied, so their paths start from the old folder."
        )
    return output


def _files(root: Path, cases: Cases, progress: Progress) -> list[str]:
    """What there is to copy. An export that was put into the data set is no part of it."""
    if cases.columns.files:
        return [name for names in DatasetSource(root, cases.columns).picked.values() for name in names]
    names = walk(root, progress)
    exports = tuple(name.removesuffix(TRAIL_FILE) for name in names if name.endswith(f"/{TRAIL_FILE}"))
    exports = tuple(folder for folder in exports if (root / folder / ORIGINAL_FILE).exists())
    return [name for name in names if not name.startswith(exports)]


def _files_of_cases(cases: Cases, output: DatasetOutput) -> list[list[str]]:
    """Each case's own file, its further files and its companions. A blank cell gives ""."""
    listing = cases.listing
    if cases.paths is None:
        return []
    start = posixpath.join(output.name_of(listing.base), "").removeprefix("./")

    def name_of(cell: str | None) -> str:
        if cell and start + cell in output.copied:  # Most cells spell their file as the folder does.
            return start + cell
        return output.name_of(path) if cell and (path := path_under(listing.base, cell)) else ""

    rows = zip(cases.paths, *map(cases.table.column, listing.more_paths), strict=True)
    companions = listing.companions or {}
    return [list(map(name_of, (*cells, *companions.get(row, ())))) for row, cells in enumerate(rows)]


def _indexes(cases: Cases, output: DatasetOutput) -> set[str]:
    """The files that the layout reads cases from, or keeps up to date."""
    listing = cases.listing
    read = (output.name_of(origin.path) for origin in listing.origins if origin.path)
    return {*read, *listing.roles.index, *output.written}


def _keep_empty_folders(output: DatasetOutput) -> None:
    """Loaders number the classes by the folders that they find, including empty ones."""
    for parent, folders, files in os.walk(output.root):
        if not folders and all(name.startswith(".") for name in files) and Path(parent) != output.root:
            output.keep_folder(Path(parent))
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]


def _check(
    decisions: RowDecisions,
    request: WriteRequest,
    output: DatasetOutput,
    files: Sequence[Sequence[str]],
    understood: set[str],
    progress: Progress,
) -> None:
    if faults := differences(decisions, output, request.source, part_of_job(progress, 0, 0.5)):
        first = Fault(
            "", "The corrected data set would differ from the plan, so it was not written.", _TORN_HINT
        )
        raise InputError(request.source, [first, *faults])
    is_ignored = glob_test(request.ignore)
    others = [name for name, old in output.copied.items() if old not in understood and not is_ignored(name)]
    changes = Changes(decisions, [each[0] or None for each in files], output)
    stale = stale_files(changes, others, part_of_job(progress, 0.5, 0.5))
    if names := sorted(name for name in stale if not is_ignored(name)):
        hint = (
            "Correct such files or move them out of the data set, "
            f"or copy them as they are with {option('ignore', 'GLOB')}."
        )
        first = Fault("", "Some files would be out of date, so the data set was not written.", hint)
        faults = [Fault(quoted(name, 200), stale[name]) for name in names[:20]]
        raise InputError(request.source, [first, *faults], len(names) + 1)


def _lead_to_new_folder(output: DatasetOutput, indexes: set[str], final: Path, encoding: str | None) -> None:
    """An absolute path into the source would have training go on with the old folder."""
    for name in sorted(indexes.intersection([*output.copied, *output.written])):
        path, changed = output.folder / name, False
        for old, new in _prefixes(output.root, final):
            if (
                old.encode(errors="replace") in path.read_bytes()
                and (file := open_source(path, encoding)).is_text
            ):
                data = file.stored(file.text.replace(old, new))
                path.unlink()  # It may be a hard link to the source.
                path.write_bytes(data)
                changed = True
        if changed:
            output.notes.append(f"The absolute paths in {quoted(name, 200)} now lead into the new folder.")


def _prefixes(root: Path, final: Path) -> Iterator[tuple[str, str]]:
    new = Path(os.path.realpath(final))
    for old in {root.absolute(), Path(os.path.realpath(root))} - {Path(root.absolute().anchor)}:
        yield from {(f"{old}{os.sep}", f"{new}{os.sep}"), (f"{old.as_posix()}/", f"{new.as_posix()}/")}
