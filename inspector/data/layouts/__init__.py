"""The ways in which data sets are stored. A layout is one module here and one entry in `LAYOUTS`."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from pathlib import Path

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.options import check_choice
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.files import relative_name
from inspector.data.inventory import SourceFiles
from inspector.data.layouts import (
    aligned,
    classes,
    coco,
    folders,
    folds,
    id_columns,
    json_lists,
    kaldi,
    lists,
    nnunet,
    partition_tables,
    record_files,
    single_table,
    voc,
    yolo,
)
from inspector.data.layouts.in_memory import read_frames
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.named_files import with_named_files
from inspector.data.layouts.table_files import table_files
from inspector.data.media import is_picture_name, medium_of, text
from inspector.data.names import names_partition
from inspector.data.options import CaseOptions, InMemory

_OF_FILES = [record_files.LAYOUT, lists.LAYOUT, partition_tables.LAYOUT]
_OF_PARTITIONS = [*_OF_FILES, folders.LAYOUT]  # those that can read files which the user picked
# Unless a marked layout fits a source, the first that recognises it reads it.
LAYOUTS = [
    *(yolo.LAYOUT, coco.LAYOUT, voc.LAYOUT, kaldi.LAYOUT, nnunet.LAYOUT),
    aligned.LAYOUT,
    folds.LAYOUT,
    *_OF_FILES,
    partition_tables.SHARDS,
    folders.LAYOUT,
    *(json_lists.LAYOUT, id_columns.LAYOUT, single_table.LAYOUT),
    classes.LAYOUT,
]
_FEW_FILES, _MANY_LINES = 5, 20
_READ_HINT = "Check the path and its permissions."


def read_listing(
    cases: Path | InMemory,
    options: CaseOptions,
    link_files: Collection[Path],
    progress: Progress = silent,
    own_format: DatasetLayout | None = None,
) -> Listing:
    """List the cases of a data set. `own_format` is the caller's, and is tried before the layouts."""
    if isinstance(cases, InMemory):
        return with_named_files(read_frames(cases, options))
    source = DatasetSource(cases, options, link_files, progress)
    with explained_os_errors(cases, "read", _READ_HINT):
        cases.stat()
        layout = _layout_of(source, own_format)
        if options.fold is not None and layout.folds is None:
            raise refusal(
                cases,
                f"The data set is one split, in the layout {layout.name}, and has no folds.",
                f"Leave {option('fold')} out.",
            )
        # A link to a file keeps its own name, which in a download cache is the only telling one.
        location = cases.resolve() if source.is_folder else cases.parent.resolve() / cases.name
        listing = layout.read(source)
        if layout is folders.LAYOUT and not options.layout:
            _refuse_files_of_many_cases(listing)
        files = listing.files if listing.files.names else _source_files(source, listing)
        listing = replace(listing, layout=layout.name, location=location, files=files)
        # Only a table of the user's own can have columns of files that the layout does not know.
        if listing.editable is None and layout is not own_format:
            listing = with_named_files(listing)
        names = source.all_files if options.is_whole_folder else files.names
        parts = (relative_name(Path(part), source.folder) for part in listing.table.unread)
        return replace(listing, files=replace(files, names=[*names, *parts]))


def _refuse_files_of_many_cases(listing: Listing) -> None:
    """A few long files in each partition, such as pos.txt and neg.txt, are hardly one case each."""
    cells = listing.table.cells
    if cells.is_empty() or (cells["partition"].unique_counts() > _FEW_FILES).any():
        return
    names = [name for name in cells["id"] if not is_picture_name(name)]
    if len(names) == cells.height and (
        long := [name for name in names if _has_many_lines(listing.base / name)]
    ):
        raise refusal(
            listing.base / long[0],
            "The partitions have only a few files, and this one has many lines, so it may hold many cases.",
            f"Say how it divides with {option('records', 'lines')} or {option('records', 'blocks')}. "
            f"If each file is one case, give {option('layout', 'folders')}.",
        )


def _has_many_lines(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        is_text = medium_of(path.name, stream) is text.MEDIUM
        stream.seek(0)
        return is_text and stream.read(1 << 20).count(b"\n") >= _MANY_LINES


def _source_files(source: DatasetSource, listing: Listing) -> SourceFiles:
    """The files that cases may name. A single file, or files picked by hand, leave their folder out."""
    if source.picked:
        names = sorted({name for names in source.picked.values() for name in names})
    elif source.is_folder:
        names = source.all_files
    else:
        # A file of settings, such as a data.yaml, stands for its folder.
        is_settings = source.path.name in listing.roles.index
        names = source.at(source.folder).all_files if is_settings else [source.path.name]
    return SourceFiles(source.folder, names, source.options.ignore, source.link_files)


def list_folds(
    path: Path,
    options: CaseOptions,
    link_files: Collection[Path] = (),
    own_format: DatasetLayout | None = None,
) -> list[str]:
    """A line on each fold, by its number for --fold. A data set that is one split has none."""
    source = DatasetSource(path, options, link_files)
    with explained_os_errors(path, "read", _READ_HINT):
        layout = _layout_of(source, own_format)
        return layout.folds(source) if layout.folds else []


def _layout_of(source: DatasetSource, own_format: DatasetLayout | None) -> DatasetLayout:
    if own_format and not source.options.layout and own_format.recognises(source):
        return own_format
    by_name = {layout.name: layout for layout in (_OF_PARTITIONS if source.picked else LAYOUTS)}
    if (name := source.options.layout) is not None:
        check_choice("layout", name, list(by_name))
        if not _can_try(by_name[name], source):
            raise refusal(
                source.path,
                f"The data set is not in the layout {name}.",
                f"Check the path, and any {option('layout')}.",
            )
        return by_name[name]
    marked = [layout for layout in by_name.values() if layout.is_marked and layout.recognises(source)]
    if not marked and not source.picked and sum(names_partition(path.name) for path in source.entries) < 2:
        _refuse_inner_data_set(source)
    plain = (layout for layout in by_name.values() if not layout.is_marked and layout.recognises(source))
    fitting = marked or (
        [folders.LAYOUT] if folders.has_lists_of_its_files(source) else list(islice(plain, 1))
    )
    if len(fitting) > 1:
        names = [layout.name for layout in fitting]
        raise refusal(
            source.path,
            f"The data set fits the layouts {listed(names)}.",
            f"Choose with {' or '.join(option('layout', name) for name in names)}.",
        )
    if not fitting:
        hint = (
            "Give it a subfolder or a table for each partition, "
            f"or pick files with {option('file', 'PARTITION=GLOB')}."
        )
        inner = [
            folder
            for folder in source.subfolders
            if len(source.subfolders) == 1
            or any(names_partition(each.name) for each in source.at(folder).subfolders)
        ]
        if inner:
            hint = f"If the data set is its subfolder {quoted(inner[0].name)}, give that. {hint}"
        raise refusal(source.path, "The folder holds no data set in a known layout.", hint)
    return fitting[0]


def _refuse_inner_data_set(source: DatasetSource) -> None:
    """If it were read from the folder above, its lists would be taken for the whole data set."""
    for path in source.subfolders:
        for layout in (
            layout for layout in LAYOUTS if layout.is_marked and layout.recognises(source.at(path))
        ):
            cause = f"Its subfolder {quoted(path.name)} is a data set in the layout {layout.name}."
            raise refusal(source.path, cause, f"Give that folder, or choose with {option('layout')}.")


def _can_try(layout: DatasetLayout, source: DatasetSource) -> bool:
    """A name overrules the guess, as far as there is anything for that layout to read."""
    if layout in (lists.LAYOUT, partition_tables.LAYOUT, partition_tables.SHARDS):
        return bool(table_files(source))
    if layout in (id_columns.LAYOUT, single_table.LAYOUT) and not source.is_folder:
        return True
    return layout.recognises(source)
