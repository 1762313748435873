"""Find the files that were copied unchanged although the correction has made them wrong."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import polars as pl

from inspector.base.progress import Progress
from inspector.base.words import counted, quoted
from inspector.data.files import is_inert, stem_of
from inspector.data.layouts.output import DatasetOutput
from inspector.data.layouts.samples import is_recording_or_picture
from inspector.data.names import partition_word
from inspector.split.applying.decisions import RowDecisions
from inspector.split.applying.looking import FileContent, look_into
from inspector.split.applying.mentions import CaseNames, words_of

_BATCH_CHARACTERS = 1 << 24
_SENTENCE = r"(\S+\s+){3}\S|\S{24}"
_MIN_ALIGNED_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Changes:
    """What a correction changes. `files` has each case's own file, by its path from the source's folder."""

    decisions: RowDecisions
    files: Sequence[str | None]
    output: DatasetOutput

    @cached_property
    def cases(self) -> pl.DataFrame:
        rows, cases = self.decisions.rows, self.decisions.cases
        files = pl.Series(self.files or [None] * len(cases), dtype=pl.String)
        leaves = rows["before"].ne_missing(rows["after"])
        return pl.DataFrame({"case": cases.ids, "partition": rows["before"], "file": files, "leaves": leaves})

    @cached_property
    def names(self) -> CaseNames:
        cases = self.decisions.cases
        paths = [self.cases["file"], *([cases.table.column(cases.columns.id)] if cases.columns.id else [])]
        name, frames = pl.col("name"), []
        for each in paths:
            steps = self.cases.with_columns(name=each.str.replace_all("\\", "/", literal=True))
            steps = steps.with_columns(
                name.str.replace(r"(?s).*/", ""), folder=name.str.replace(r"[^/]*$", "")
            )
            frames += [steps, steps.with_columns(name.str.replace(r"(\.nii)?\.[A-Za-z]\w{0,4}$", ""))]
        if (shared := cases.listing.sample_names) is not None:
            frames.append(frames[0].with_columns(name=shared))
        if (texts := self._texts()) is not None:
            frames.append(self.cases.with_columns(name=texts, folder=pl.lit("")))
        names = pl.concat(frames).drop_nulls("name").unique(["case", "name"], maintain_order=True)
        # A name that every sample's folder has, such as image.png, names none of them.
        return CaseNames(names.filter(pl.len().over("name") < max(len(cases), 3)))

    def _texts(self) -> pl.Series | None:
        """A row is also known by its longest column, where that holds a sentence or a sequence."""
        cases = self.decisions.cases
        taken = {*cases.columns.roles.values(), *cases.table.binary, "classes"}
        columns = [cases.table.column(name) for name in cases.table.cells.columns if name not in taken]
        if self.files or not columns:
            return None
        longest = max(columns, key=lambda each: each[:1000].str.len_bytes().sum())
        return pl.select(pl.when(longest.str.contains(_SENTENCE)).then(longest.str.head(200))).to_series()

    @cached_property
    def partitions(self) -> set[str]:
        """Those that lose or gain a case."""
        rows = self.decisions.rows.filter(self.cases["leaves"])
        return {*rows["before"], *rows["after"].drop_nulls()}

    @cached_property
    def sizes(self) -> dict[int, str]:
        """The numbers of rows that are out of date, each with what it was the size of."""
        before = Counter(dict(self.cases["partition"].value_counts().rows()))
        sizes = {len(self.cases): "the data set"}
        sizes |= {before[name]: f"the partition {quoted(name)}" for name in sorted(self.partitions)}
        output, encoding = self.output, self.decisions.cases.columns.encoding
        for name in output.written:
            if (output.root / name).is_file() and not is_inert(name):
                old, new = (
                    look_into(folder / name, encoding).rows for folder in (output.root, output.folder)
                )
                sizes |= dict.fromkeys(old - new, quoted(name, 200))
        return {size: owner for size, owner in sizes.items() if size > 1}

    def partitions_named_in(self, path: str) -> set[str]:
        """The partitions that a file belongs to, judging by its path."""
        words = f" {' '.join(filter(None, map(partition_word, path.split('/'))))} ".lower()
        steps = path.lower().split("/")[:-1]
        return {
            name
            for name, word in self._partition_words.items()
            if name.lower() in steps or (word and f" {word[:3]}" in words)
        }

    @cached_property
    def _partition_words(self) -> dict[str, str]:
        return {name: (partition_word(name) or "").lower() for name in self.cases["partition"].unique()}


def stale_files(changes: Changes, others: Collection[str], progress: Progress) -> dict[str, str]:
    """For each file that is stale, a sentence that says why. `others` are the copies that are no case's."""
    if not changes.partitions:
        return {}
    stale = dict(_parts_taken_for_cases(changes)) | dict(_columns_taken_for_partitions(changes))
    others = [*others, *_lists_taken_for_cases(changes)]
    if not others:
        return stale
    for path, case in changes.names.in_paths({path: not is_inert(path) for path in others}).items():
        stale[path] = f"It is named after {_fate(changes, case)}."
    unseen = [path for path in others if path not in stale and not is_recording_or_picture(path)]
    for batch in _batches(changes, unseen, progress):
        texts = {path: content.text for path, content in batch.items()}
        binary = {path for path, content in batch.items() if content.is_binary}
        mentioned = changes.names.in_texts(texts, set(filter(is_inert, batch)), binary)
        for path, content in batch.items():
            if path in mentioned:
                stale[path] = f"It mentions {_fate(changes, mentioned[path])}."
            elif not is_inert(path) and (cause := _out_of_step(changes, path, content)):
                stale[path] = cause
    return stale


def _batches(
    changes: Changes, paths: Sequence[str], progress: Progress
) -> Iterator[Mapping[str, FileContent]]:
    batch: dict[str, FileContent] = {}
    size = 0
    for done, path in enumerate(paths):
        progress("Looking through the other files", done / len(paths))
        batch[path] = look_into(changes.output.root / path, changes.decisions.cases.columns.encoding)
        size += len(batch[path].text)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = {}, 0
    yield batch


def _out_of_step(changes: Changes, path: str, content: FileContent) -> str | None:
    """A file with a row for each case has no names in it, but its length gives it away."""
    owners = changes.partitions_named_in(path)
    changed = owners & changes.partitions
    if owners and not changed:
        return None
    if content.is_binary and changed:
        return (
            f"It belongs to the partition {quoted(min(changed))}, which changes, and its format is unknown."
        )
    if sizes := content.rows.intersection(changes.sizes):
        return (
            f"It has {counted(max(sizes), 'row')}, as {changes.sizes[max(sizes)]} had before the correction."
        )
    return None


def _fate(changes: Changes, case: str) -> str:
    after = changes.decisions.rows["after"].filter(changes.cases["case"] == case)[0]
    return f"{quoted(case, 200)}, which {'is excluded' if after is None else f'moves to {quoted(after)}'}"


def _lists_taken_for_cases(changes: Changes) -> list[str]:
    """Among pictures or recordings, a case that is neither may really be a list of them."""
    files = changes.cases.filter(~pl.col("leaves"))["file"].drop_nulls()
    odd = [name for name in files if not is_recording_or_picture(name) and name in changes.output.copied]
    return odd if 3 * len(odd) < len(files) else []


def _columns_taken_for_partitions(changes: Changes) -> Iterator[tuple[str, str]]:
    """If `train_names` is as long as `train_captions`, it may really be a column of it."""
    sizes = dict(changes.cases["partition"].value_counts().rows())
    for name, changed in product(sizes.keys() - changes.partitions, changes.partitions & sizes.keys()):
        if sizes[name] == sizes[changed] and (partition_word(name) or name) == partition_word(changed):
            cause = f"It has {counted(sizes[name], 'row')}, as {quoted(changed)} had before the correction."
            yield from ((path, cause) for path in changes.output.copied if stem_of(Path(path).name) == name)


def _parts_taken_for_cases(changes: Changes) -> Iterator[tuple[str, str]]:
    """A case that stays can really be a part of one that leaves, such as a mask under an unusual name.

    Names recur by chance, so it counts only if most files of the folder have such a namesake. Class
    folders are often numbered alike, so the very same name in another folder does not count.
    """
    file = pl.col("file")
    cases = changes.cases.drop_nulls("file").with_columns(
        key=words_of(file.str.replace(r"(?s).*/", "").str.replace(r"\.[^.]*$", ""))
    )
    leaving: dict[str, list[tuple[str, str, str]]] = {}
    for key, case, partition, path in (
        cases.filter("leaves").select("key", "case", "partition", "file").iter_rows()
    ):
        leaving.setdefault(key, []).append((case, partition, path))
    if not leaving:
        return
    present = set(cases["file"])
    stems: dict[str, list[str]] = {}
    for folder, name in map(posixpath.split, present):
        stems.setdefault(folder, []).append(stem_of(name))
    inner = pl.col("key").str.extract_many(list(leaving), overlapping=True)
    staying = cases.filter(~pl.col("leaves")).select("file", "partition", inner).explode("key").drop_nulls()
    is_aligned: dict[tuple[str, str, str], bool] = {}
    for path, partition, key in staying.iter_rows():
        for case, own_partition, own_path in leaving[key]:
            folder, name = posixpath.split(own_path)
            before, found, after = path.rpartition(stem_of(name))
            if not found or path.endswith(f"/{name}") or not partition.startswith(own_partition):
                continue
            if (folder, before, after) not in is_aligned:
                count = sum(before + stem + after in present for stem in stems[folder])
                # In their own folder, the namesakes are half of the files.
                size = len(stems[folder]) - count * (posixpath.dirname(path) == folder)
                is_aligned[folder, before, after] = count >= max(2, _MIN_ALIGNED_SHARE * size)
            if is_aligned[folder, before, after]:
                yield path, f"It is named after {_fate(changes, case)}."
