"""Read and write a data set whose cases are the files in its partitions' folders."""

import hashlib
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import quoted, shown
from inspector.data.files import refuse_broken_names, some_of
from inspector.data.inventory import FileRoles
from inspector.data.layouts.file_indexes import (
    USUAL_INDEX,
    FileIndex,
    Moves,
    find_indexes,
    index_columns,
    write_indexes,
)
from inspector.data.layouts.homes import Home
from inspector.data.layouts.listing import DatasetSource, Listing, file_listing, names_origin
from inspector.data.layouts.output import UNLABELLED_HINT, Correction, DatasetOutput, folder_name
from inspector.data.layouts.samples import Samples, find_samples, is_recording_or_picture, names_inputs
from inspector.data.media import MEDIA, is_picture_name, medium_of
from inspector.data.tables.input_file import open_source
from inspector.data.tables.text_table import warning


@dataclass(frozen=True, eq=False)
class FileTree:
    """Paths are from `root`. `labels` has each case's class folder, if all lie in one."""

    root: Path
    homes: Sequence[Home]
    samples: Samples
    labels: Sequence[str] | None
    indexes: Sequence[FileIndex]

    @cached_property
    def partitions(self) -> list[str]:
        return list(dict.fromkeys(home.partition for home in self.homes))

    def write(self, correction: Correction, output: DatasetOutput) -> Moves:
        """Returns the new paths."""
        rows = sorted({*correction.leaving, *correction.edits})
        self._refuse_impossible_moves(correction)
        homes = self._homes_after(correction)
        files = [self.samples.files(row) for row in range(len(correction.after))]
        used = {name for row in set(range(len(files))).difference(rows) for name in files[row]}
        output.drop(self.root / name for row in rows for name in files[row] if name not in used)
        moves = {}
        for row in (row for row in rows if correction.after[row] is not None):
            wanted = {
                self.root / name: self.root / self._moved(name, row, correction, homes) for name in files[row]
            }
            placed = output.place(wanted, stem=self.samples.names[row])
            moves[row] = dict(zip(files[row], map(output.name_of, placed), strict=True))
        self._keep_folders(correction, homes, output)
        if rows:
            write_indexes(self.indexes, list(homes.values()), correction, moves, output)
        return moves

    def _refuse_impossible_moves(self, correction: Correction) -> None:
        moved = [row for row in correction.leaving if correction.after[row] is not None]
        paths, companions = self.samples.cases["path"], self.samples.companions
        if (
            moved
            and not correction.is_new_split
            and len({home.folder for home in self.homes}) < len(self.homes)
        ):
            cause = f"The partitions share a folder, so {quoted(paths[moved[0]])} has nowhere to move."
            raise refusal(self.root, cause, "Repair by excluding cases, or give each partition a folder.")
        labelled = {correction.before[row] for row in companions}
        partly = {name for row, name in enumerate(correction.before) if row not in companions}
        for row in moved:
            if correction.before[row] not in labelled and correction.after[row] in labelled - partly:
                cause = (
                    f"{quoted(paths[row])} has no label file, "
                    f"and every case of {quoted(str(correction.after[row]))} has one."
                )
                raise refusal(self.root, cause, UNLABELLED_HINT)

    def _homes_after(self, correction: Correction) -> dict[tuple[str, str], Home]:
        """By partition and part. A missing one is named like those that the source has."""
        homes = {(home.partition, home.part): home for home in self.homes}
        for name in correction.partitions(self.partitions):
            for home in self.homes:
                if (name, home.part) not in homes:
                    homes[name, home.part] = home.for_partition(folder_name(name, "partition", self.root))
        return homes

    def _split_off_home(self, path: str, partition: str) -> tuple[Home, str]:
        own = (home for home in self.homes if home.partition == partition)
        home = next(home for home in own if path.startswith(posixpath.join(home.folder, "")))
        return home, path.removeprefix(posixpath.join(home.folder, ""))

    def _moved(
        self, path: str, row: int, correction: Correction, homes: Mapping[tuple[str, str], Home]
    ) -> str:
        home, inside = self._split_off_home(path, correction.before[row])
        steps = inside.split("/")
        if self.labels and row in correction.edits:
            steps[steps.index(self.labels[row])] = folder_name(
                correction.edits[row]["label"], "label", self.root
            )
        return posixpath.join(homes[str(correction.after[row]), home.part].folder, *steps)

    def _keep_folders(
        self, correction: Correction, homes: Mapping[tuple[str, str], Home], output: DatasetOutput
    ) -> None:
        """Loaders number the classes by the folders that they find, so an empty class keeps its folder."""
        kept = correction.partitions(self.partitions)
        for home in self.homes:
            if home.partition in kept:
                output.keep_folder(self.root / home.folder)
        labels, emptied = self.labels or (), []
        now = {
            (correction.after[row], correction.edits.get(row, {}).get("label", label))
            for row, label in enumerate(labels)
        }
        examples = {(correction.before[row], label): row for row, label in enumerate(labels)}
        for (partition, label), row in examples.items():
            home, inside = self._split_off_home(self.samples.cases["path"][row], partition)
            steps = inside.split("/")
            for name in kept if correction.is_new_split else [partition]:
                if (name, label) not in now:
                    emptied.append(
                        posixpath.join(homes[name, home.part].folder, *steps[: steps.index(label) + 1])
                    )
                    output.keep_folder(self.root / emptied[-1])
        if emptied:
            output.notes.append(
                f"No case is in {some_of(sorted(set(emptied)), 'class folder')}. "
                "They are kept, so that the classes have the same numbers in every partition."
            )


def read_tree(
    source: DatasetSource, homes: Sequence[Home], files: pl.DataFrame, channel: str | None = None
) -> tuple[FileTree, Listing]:
    """`files` is as `homes.files_in` gives it. A case's id is its path, since names repeat across folders."""
    root, is_index = source.path, pl.col("path").str.contains(USUAL_INDEX)
    samples = find_samples(files.filter(~is_index), channel)
    outside = [] if source.picked else sorted(set(source.files).difference(files["path"].to_list()))
    candidates = [*files.filter(is_index)["path"], *outside, *samples.strays]
    indexes = find_indexes(source, candidates, samples, homes)
    labels = None if source.picked else _class_folders(samples.cases)
    tree = FileTree(root, homes, samples, None if labels is None else labels.to_list(), indexes)

    paths = samples.cases["path"].to_list()
    cells = samples.cases.select(id="path", partition="partition", path="path")
    more = _more_paths(samples)
    cells = cells.hstack([*more, *([] if labels is None else [labels]), *_header_columns(source, paths)])
    if samples.companions:
        cells = cells.hstack(_transcripts(source, samples))
        digests = [_digest(root, samples.companions.get(row, ())) for row in range(len(paths))]
        cells = cells.with_columns(annotation_digest=pl.Series(digests, dtype=pl.String))
    has_transcripts = "text" in cells
    cells = cells.hstack(index_columns(indexes, cells.columns, len(paths)))
    # Of the indexes, those with a usual name hold labels, so a change to them is a change to the data set.
    origins = [
        names_origin(root, paths),
        *(each.file.origin for each in indexes if re.search(USUAL_INDEX, each.name)),
    ]
    filled = set(cells["partition"].unique())
    notes = [
        warning(f"The subfolder {shown(name)} holds no case.")
        for name in tree.partitions
        if name not in filled
    ]
    roles = FileRoles(
        companions=[name for names in samples.companions.values() for name in names],
        index=[each.name for each in indexes],
        homes=[home.folder for home in homes],
    )

    def write(correction: Correction, output: DatasetOutput) -> None:
        tree.write(correction, output)

    return tree, replace(
        file_listing(root, cells, origins, notes),
        write=write,
        editable=[] if labels is None else ["label"],
        roles=roles,
        more_paths=tuple(each.name for each in more),
        companions=samples.companions,
        sample_names=samples.names,
        compared=("text",) if has_transcripts else None,
    )


def checked_names(source: DatasetSource) -> list[str]:
    """The files that could be cases. Their names must be text, since they become ids."""
    refuse_broken_names(source.path, source.files)
    return source.files


def _class_folders(cases: pl.DataFrame) -> pl.Series | None:
    """A folder that holds all the pictures, or just one sample, is no class."""
    steps = cases["folder"].str.split("/")
    if steps.list.first().n_unique() == 1 and names_inputs(steps[0][0]):
        steps = steps.list.slice(1)
    labels = steps.list.get(0, null_on_oob=True).fill_null("").alias("label")
    is_own = (cases["stem"] == labels) | ((cases["stem"] == "") & (steps.list.len() == 1))
    return None if (labels == "").any() or is_own.all() else labels


def _more_paths(samples: Samples) -> list[pl.Series]:
    if not samples.inputs:
        return []
    lists = pl.Series(
        [list(samples.inputs.get(row, ())) for row in range(len(samples.cases))], dtype=pl.List(str)
    )
    width = max(map(len, samples.inputs.values()))
    return [lists.list.get(at, null_on_oob=True).alias(f"path_{at + 2}") for at in range(width)]


def _header_columns(source: DatasetSource, paths: Sequence[str]) -> list[pl.Series]:
    """What the files' headers say. Without a known suffix, a folder's first file shows the medium."""
    plain = tuple(suffix for medium in MEDIA if medium.columns is None for suffix in medium.suffixes)
    found: dict[int, Mapping[str, str]] = {}
    skipped: set[tuple[str, str]] = set()
    for row, path in enumerate(paths):
        if path.lower().endswith(plain):
            continue
        kind = posixpath.dirname(path), re.sub(r"^[^.]*$|^.*\.|\d", "", posixpath.basename(path))
        if kind in skipped or not (source.path / path).is_file():
            continue
        if row % 200 == 0:
            source.progress("Reading the files' headers", 0.3 * row / len(paths))
        with (source.path / path).open("rb") as stream:
            if (medium := medium_of(path, stream)) and medium.columns:
                stream.seek(0)
                found[row] = medium.columns(stream)
            else:
                skipped.add(kind)
    names = dict.fromkeys(name for each in found.values() for name in each)
    return [
        pl.Series(name, [found.get(row, {}).get(name) for row in range(len(paths))], pl.String)
        for name in names
    ]


def _transcripts(source: DatasetSource, samples: Samples) -> list[pl.Series]:
    """The words of a recording are a column, so that a scan can compare them."""
    texts: dict[int, str] = {}
    for row, names in samples.companions.items():
        name = next((name for name in names if name.lower().endswith((".txt", ".lab"))), None)
        if name and not is_picture_name(path := samples.cases["path"][row]) and is_recording_or_picture(path):
            texts[row] = open_source(source.path / name, source.options.encoding).unix_text.strip()
    return (
        [pl.Series("text", [texts.get(row) for row in range(len(samples.cases))], pl.String)] if texts else []
    )


def _digest(root: Path, names: Sequence[str]) -> str | None:
    """By this, a later change to a companion shows."""
    if not names:
        return None
    digest = hashlib.sha256()
    for at, path in enumerate(root / name for name in names):
        digest.update(b"\0" * bool(at))
        if path.is_file():
            with path.open("rb") as stream:
                while piece := stream.read(1 << 20):
                    digest.update(piece)
    return digest.hexdigest()[:16]
