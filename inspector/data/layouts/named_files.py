"""Columns whose cells name files: by a path, or by a name such as `a.jpg` or `a` of a file in a subfolder."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import free_name, quoted
from inspector.data.files import glob_test, is_inert, relative_name, stem_of
from inspector.data.layouts.listing import DatasetWriter, Listing
from inspector.data.layouts.output import Correction, DatasetOutput
from inspector.data.layouts.samples import names_companions
from inspector.data.names import ID, LABEL, PARTITION, PATH, is_partition_name, partition_word, rank_of
from inspector.data.paths import any_file_in
from inspector.data.tables import columns
from inspector.data.tables.input_file import storable

_SAMPLE = 12  # cells that decide whether a column names files
_MAX_FILES = 64  # in one cell
_QUOTED_FILE = r"""["'][^"']+\.[A-Za-z][A-Za-z0-9]{1,4}["']"""
_FILE_LIST = rf"""^[\[{{\s]+((["']bytes["']: ?(null|None), ?)?["']path["']: ?)?{_QUOTED_FILE}|^\[\]$"""
_MAX_LENGTH = 1_000


@dataclass(frozen=True, eq=False)
class _Folder:
    """The files that no table is, to look cells up in."""

    listing: Listing

    @cached_property
    def names(self) -> list[str]:
        """From the folder that the cases' paths start from."""
        source, read = self.listing.files, {origin.name for origin in self.listing.origins}
        is_ignored, start = glob_test(source.ignore), relative_name(self.listing.base, source.folder)
        names = (name for name in source.names if not (name in read or is_inert(name) or is_ignored(name)))
        names = (name for name in names if name.isascii() or storable(name) == name)
        return list(names if start == "." else (posixpath.relpath(name, start) for name in names))

    @cached_property
    def last_steps(self) -> set[str]:
        names = {name.rpartition("/")[2] for name in self.names}
        return names.union(list(map(stem_of, names)))

    @cached_property
    def by_tail(self) -> dict[str, list[str]]:
        """By each end of a path, with and without its extension. A whole path also stands after a slash."""
        tails: dict[str, list[str]] = {}
        for name in self.names:
            steps = name.split("/")
            for tail in ("/".join(steps[start:]) for start in range(len(steps))):
                for key in {tail, stem_of(tail)}:
                    tails.setdefault(key, []).append(name)
            tails[f"/{name}"] = [name]
        return tails

    def files_of(self, cell: str | None, partition: str) -> list[str]:
        """The files that a cell may mean, companions last. None if it fits several cases alike."""
        path = (cell or "").strip().replace("\\", "/").removeprefix("./")
        if path.rpartition("/")[2] not in self.last_steps:
            return []
        # A path from another machine, or from the folder above, ends in the whole path here.
        ends = (path[at:] for at, letter in enumerate(path) if letter == "/")
        found = self.by_tail.get(path) or next(filter(None, map(self.by_tail.get, ends)), [])
        if len(found) > 1:
            best = max(_fit(name, partition) for name in found)
            found = sorted((name for name in found if _fit(name, partition) == best), key=_is_companion)
        return [] if len(found) > 1 and not _is_companion(found[1]) else found


def _fit(name: str, partition: str) -> int:
    """1 for a file in a folder of this partition, -1 for one of another, and otherwise 0."""
    homes = [step for step in name.split("/")[:-1] if is_partition_name(step)]
    return 0 if not homes else 1 if any(_is_home(step, partition) for step in homes) else -1


def _is_home(folder: str, partition: str) -> bool:
    return folder == partition or (
        partition_word(partition) is not None and rank_of(folder) == rank_of(partition)
    )


def _is_companion(name: str) -> bool:
    return names_companions(name.rpartition("/")[0]) or name.endswith((".xml", ".json", ".txt"))


def with_named_files(listing: Listing) -> Listing:
    """The listing with its columns of files. Where cells are no paths, a new column has what they mean."""
    given, listing = listing, _with_lists_spread(listing)
    table, folder = listing.table, _Folder(listing)
    stated = listing.partition or columns.only_usual_column(table.cells.columns, PARTITION)
    partitions = (
        table.column(stated).fill_null("") if stated else pl.repeat("", table.cells.height, eager=True)
    )
    paths, resolved, companions = list[str](), dict[str, str](), dict[int, list[str]]()
    for name in _candidates(listing, stated):
        cells = table.column(name)
        if _are_paths(listing, cells):
            found = None
        elif (found := _looked_up(folder, listing, name, partitions, is_first=not paths)) is None:
            continue
        # A list has no names for its columns, but the folder of its masks has one.
        folders = {posixpath.basename(posixpath.dirname(cell)) for cell in cells.gather(_sample(cells))}
        if paths and (names_companions(name) or all(map(names_companions, folders))):
            _add(companions, found or [[cell] if cell else [] for cell in cells])
        elif found is None:
            paths.append(name)
        else:
            _add(companions, [files[1:] for files in found])
            paths.append(resolved.setdefault(name, free_name(f"{name}_found", table.cells.columns)))
            own = [files[0] if files else cell for files, cell in zip(found, cells, strict=True)]
            table = replace(table, cells=table.cells.hstack([pl.Series(paths[-1], own, pl.String)]))
    if not paths:
        return given
    _add(companions, _namesakes(folder, table.column(paths[0]), partitions, companions))
    following = [name for names in companions.values() for name in names]
    listing = replace(
        listing, table=replace(table, resolved=resolved), path=paths[0], more_paths=tuple(paths[1:])
    )
    listing = replace(
        listing, roles=replace(listing.roles, companions=following), companions=companions or None
    )
    if paths[0] not in resolved.values() or (write := listing.write) is None:
        return listing
    listing = replace(listing, companions=companions)
    return replace(listing, write=partial(_write, listing, partitions.to_list(), write))


def _with_lists_spread(listing: Listing) -> Listing:
    """A cell such as `["a.jpg", "b.jpg"]` or `{"path": "a.jpg"}` gives a new column for each of its files."""
    table, added = listing.table, list[pl.Series]()
    for name in (name for name in table.cells.columns if name not in table.binary):
        cells = table.column(name)
        if len(sample := cells.gather(_sample(cells))) and sample.str.contains(_FILE_LIST).all():
            files = cells.str.extract_all(_QUOTED_FILE)
            for at in range(min(int(files.list.len().fill_null(0).to_numpy().max()), _MAX_FILES)):
                paths = (
                    files.list.get(at, null_on_oob=True)
                    .str.strip_chars("\"'")
                    .str.replace_all(r"\\([\\/])", "$1")
                )
                added.append(paths.alias(free_name(f"{name}_{at + 1}", table.cells.columns)))
    return replace(listing, table=replace(table, cells=table.cells.hstack(added))) if added else listing


def _candidates(listing: Listing, partition: str | None) -> list[str]:
    """The likeliest first, and masks and the like last."""
    names = [
        name for name in listing.table.cells.columns if name != partition and name not in listing.table.binary
    ]
    usual = [*columns.usual_columns(names, PATH), *columns.usual_columns(names, ID)]
    return sorted(dict.fromkeys([*usual, *names]), key=names_companions)


def _sample(cells: pl.Series) -> list[int]:
    """Some rows from all over the column that are filled."""
    rows = range(0, len(cells), len(cells) // (4 * _SAMPLE) + 1)
    filled = [
        row
        for row, cell in zip(rows, cells.gather(list(rows)), strict=True)
        if cell and len(cell) < _MAX_LENGTH
    ]
    return filled[:: len(filled) // _SAMPLE + 1]


def _are_paths(listing: Listing, cells: pl.Series) -> bool:
    """Whether most cells lead to a file from the table's folder. A bare word that does is chance."""
    sample = cells.gather(_sample(cells))
    likely = sample.filter(sample.str.contains(rf"{columns.FILE_NAME}|[/\\]"))
    return 2 * sum(any_file_in(listing.base, [cell]) for cell in likely) > len(sample)


def _looked_up(
    folder: _Folder, listing: Listing, name: str, partitions: pl.Series, *, is_first: bool
) -> list[list[str]] | None:
    """Each row's files, if most rows have some. Numbers name files only in a column of ids."""
    cells, names = listing.table.column(name), listing.table.cells.columns
    rows = _sample(cells) if folder.names else []
    if 2 * sum(bool(folder.files_of(cells[row], partitions[row])) for row in rows) <= len(rows):
        return None
    if not cells.gather(list(rows)).str.contains(columns.FILE_NAME).all():
        is_id = name in (names[0], *columns.usual_columns(names, ID), *columns.usual_columns(names, PATH))
        is_number = cells.gather(list(rows)).str.contains(r"^\d+$").all()
        if not is_first or (is_number and not is_id) or name in columns.usual_columns(names, LABEL):
            return None
    return [folder.files_of(*each) for each in zip(cells, partitions, strict=True)]


def _namesakes(
    folder: _Folder, paths: pl.Series, partitions: pl.Series, known: Mapping[int, Sequence[str]]
) -> list[list[str]]:
    """For each row, the masks and label files that are named as its file is, and that no column names."""
    if not any(map(_is_companion, set(folder.names).difference(paths, *known.values()))):
        return []
    rows = ((path or "", partition) for path, partition in zip(paths, partitions, strict=True))
    found = (folder.files_of(stem_of(path.rpartition("/")[2]), partition) for path, partition in rows)
    return [
        [name for name in files[1:] if name not in known.get(row, ())] if files[:1] == [path] else []
        for row, (files, path) in enumerate(zip(found, paths, strict=True))
    ]


def _add(companions: dict[int, list[str]], files: Sequence[Sequence[str]]) -> None:
    for row, names in enumerate(files):
        if names:
            companions.setdefault(row, []).extend(names)


def _write(
    listing: Listing,
    partitions: Sequence[str],
    write: DatasetWriter,
    correction: Correction,
    output: DatasetOutput,
) -> None:
    """A loader looks for a row's file in its partition's folder, so the file moves with the row."""
    write(correction, output)
    paths = [listing.table.column(name).to_list() for name in (str(listing.path), *listing.more_paths)]
    files = [
        [*filter(None, names), *(listing.companions or {}).get(row, ())]
        for row, names in enumerate(zip(*paths, strict=True))
    ]
    targets = _targets(listing, correction)
    homes = {
        part: home
        for part, own in zip(partitions, files, strict=True)
        if own and (home := _home(own[0], part))
    }
    staying = {
        name for row in correction.staying(range(len(files))) if row not in targets for name in files[row]
    }
    placed = set[tuple[str, str]]()
    for row, target in targets.items():
        old, new = homes.get(partitions[row]), homes.get(target)
        moves = {name: f"/{name}".replace(f"/{old}/", f"/{new}/", 1)[1:] for name in files[row]}
        moves = {
            name: to for name, to in moves.items() if old and new and to != name and (name, to) not in placed
        }
        if moves:
            placed.update(moves.items())
            output.drop(listing.base / name for name in moves if name not in staying)
            output.place({listing.base / name: listing.base / to for name, to in moves.items()})
        if output.renamed:
            cause = f"{quoted(output.renamed[0][0])} cannot move, since its name is taken there."
            raise refusal(listing.base, cause, "Exclude the case in place of moving it.")


def _targets(listing: Listing, correction: Correction) -> dict[int, str]:
    """The new partition of each row that moves, be it by its file or by its cell."""
    column = columns.only_usual_column(listing.table.cells.columns, PARTITION)
    moved = {row: after for row in correction.leaving if (after := correction.after[row])}
    return moved | {
        row: cells[column] for row, cells in correction.edits.items() if column and column in cells
    }


def _home(name: str, partition: str) -> str | None:
    """The step of a path that is the partition's folder."""
    return next(
        (step for step in name.split("/")[:-1] if is_partition_name(step) and _is_home(step, partition)), None
    )
