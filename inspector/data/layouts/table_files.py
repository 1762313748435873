"""Which files of a data set each hold many cases, and which partition each of them belongs to."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import listed, quoted
from inspector.data.files import SCRIPT, is_inert
from inspector.data.inventory import patterns_for
from inspector.data.layouts.card import read_card
from inspector.data.layouts.listing import DatasetSource
from inspector.data.media import is_picture_name
from inspector.data.names import UNSPLIT, Rank, is_partition_name, partition_word, rank_of
from inspector.data.records import RECORD_SUFFIXES
from inspector.data.tables.input_file import storable, unpacked_name

LIST_SUFFIXES = (".txt", ".lst", ".list")
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?$|[-_.](part|shard|chunk)[-_]?\d+$|(?<!fold)[-_.]\d{4,}$")
_SHARD_NAME = re.compile(r"(?i)(data|part|shard|chunk)([-_.]?\d.*)?$|.*-of-")
_NUMBERED_TRAINING = re.compile(r"(?i)(train(?:ing)?)[-_. ]?\d+")
_BESIDES_TRAINING = re.compile(r"(?i)fold|val|dev|test|h[eo]ld")
_ONLY_TABLES = (".parquet", ".pq", ".arrow", ".feather", ".jsonl", ".ndjson", *RECORD_SUFFIXES)
# `test_labels.csv` and `train_log.txt` say something of a partition, and are none themselves.
_ABOUT_A_PARTITION = re.compile(
    r"(?i)(?<![a-z])(label|answer|solution|pred(iction)?|result|score|log|stat|submission|info|meta(data)?)s?(?![a-z])"
)
_MAX_SNIFFED = 1 << 10


@dataclass(frozen=True)
class TableFile:
    path: Path
    partition: str
    rows: range = range(0)  # its rows in the listing
    id: str | None = None  # its own name for the id column
    columns: tuple[str, ...] = ()
    is_declared: bool = False  # the user or a card says that it belongs to the partition

    @property
    def suffix(self) -> str:
        return unpacked_name(self.path).suffix.lower()


def table_files(source: DatasetSource) -> list[TableFile]:
    """The files that the user or a card names, or else those named as partitions, or else unsplit ones."""
    return source.once(_table_files)


def is_one_table(source: DatasetSource) -> bool:
    """Whether the data set is one file, alone or in the folder itself."""
    files = table_files(source)
    return len(files) == 1 and files[0].path.parent == source.folder and not files[0].is_declared


def picking(source: DatasetSource, files: Sequence[TableFile]) -> tuple[tuple[str, str], ...]:
    """The options that pick just these files."""
    names: dict[str, list[str]] = {}
    for file in files:
        names.setdefault(file.partition, []).append(source.name_of(file.path))
    return tuple(
        ("file", storable(f"{partition}={pattern}"))
        for partition, own in names.items()
        for pattern in patterns_for(own, set(source.all_files).difference(own))
    )


def partition_of(path: Path) -> str:
    """`train` for `train-00001-of-00002.csv`, and for `eng.train`."""
    name = unpacked_name(path)
    if not is_partition_name(name.stem) and is_partition_name(name.suffix[1:]):
        return name.suffix[1:]
    return storable(_SHARD.sub("", name.stem))


def _table_files(source: DatasetSource) -> list[TableFile]:
    if not source.is_folder:
        return [TableFile(source.path, UNSPLIT)]
    card = None if source.picked else source.once(read_card)
    if declared := source.picked or (card and card.files):
        return _declared(source, declared)
    own = [path for path in source.entries if path.is_file()]
    named = _named(source, own)
    if len({file.partition for file in named}) < 2:
        places = {place: files for place, files in _places_below(source).items() if files}
        whole = [place for place, files in places.items() if len({file.partition for file in files}) > 1]
        if len(whole) > 1:
            cause = f"The folder holds a data set in each of {listed([place or '.' for place in whole])}."
            hint = f"Give one of those folders, or pick files with {option('file', 'PARTITION=GLOB')}."
            raise refusal(source.path, cause, hint)
        if not whole:
            return _of_one_partition(source, [*named, *(file for each in places.values() for file in each)])
        named = places[whole[0]]
    if card:  # `load_dataset` joins all files that have the same partition word
        return [replace(file, partition=partition_word(file.partition) or file.partition) for file in named]
    if all(
        re.search("(?i)train", file.partition) and not _BESIDES_TRAINING.search(file.partition)
        for file in named
    ):
        return [replace(file, partition="train") for file in named]  # train_pos and train_neg are no split
    _refuse_two_data_sets(source, named)
    # Numbered test sets are told apart on purpose, but numbered training files are shards.
    shards = [_NUMBERED_TRAINING.fullmatch(file.partition) for file in named]
    return [
        replace(file, partition=shard[1]) if shard and sum(map(bool, shards)) > 1 else file
        for file, shard in zip(named, shards, strict=True)
    ]


def _declared(source: DatasetSource, names: Mapping[str, Sequence[str]]) -> list[TableFile]:
    """The declared files, unless they are cases themselves, such as pictures."""
    files = [TableFile(source.path / name, part, is_declared=True) for part in names for name in names[part]]
    is_one_each = all(len(each) == 1 for each in names.values())
    can_be_read = (
        partial(_may_hold_cases, source) if is_one_each or source.options.records else source.is_table
    )
    return files if all(can_be_read(file.path) for file in files) else []


def _may_hold_cases(source: DatasetSource, path: Path) -> bool:
    """A table may hold cases, and so may a file of an unknown type, which is read by content or refused."""
    return source.is_table(path) or not (
        SCRIPT.search(path.name)
        or is_picture_name(path.name)
        or source.is_input(path)
        or not path.stat().st_size
    )


def _named(source: DatasetSource, paths: Iterable[Path]) -> list[TableFile]:
    """The files with a partition's name. Those of unknown types count only where there are no tables."""
    found = [TableFile(path, name) for path in paths if is_partition_name(name := partition_of(path))]
    found = [file for file in found if _may_hold_cases(source, file.path)]
    preferences: list[Callable[[TableFile], bool]] = [
        lambda file: source.is_table(file.path),
        lambda file: not _ABOUT_A_PARTITION.search(file.partition),
    ]
    for is_better in preferences:
        if len({file.partition for file in found if is_better(file)}) > 1:
            found = list(filter(is_better, found))
    return found


def _places_below(source: DatasetSource) -> dict[str, list[TableFile]]:
    """A table is named after its partition, or lies with other shards in a folder that is."""
    folders: dict[str, list[str]] = {}
    for name in source.files:
        if folder := name.rpartition("/")[0]:
            folders.setdefault(folder, []).append(name)
    is_saved = (source.path / "dataset_dict.json").is_file()  # by `save_to_disk`, under any names
    homes: dict[tuple[str, str], list[str]] = {}
    places: dict[str, list[TableFile]] = {}
    for folder, names in folders.items():
        steps = folder.split("/")
        at = next((at for at, step in enumerate(steps) if is_saved or is_partition_name(step)), None)
        if at is None:
            tables = (source.path / name for name in names if partition_word(name.rpartition("/")[2]))
            places[folder] = _named(source, filter(source.is_table, tables))
        else:
            homes.setdefault(("/".join(steps[:at]), steps[at]), []).extend(names)
    for (place, partition), names in homes.items():
        shards = _shards(source, f"{place}/{partition}".lstrip("/"), names)
        places.setdefault(place, []).extend(TableFile(path, partition) for path in shards)
    return places


def _shards(source: DatasetSource, home: str, names: Sequence[str]) -> list[Path]:
    """The tables in a partition's folder, unless its files are cases. `train/train.csv` always is one."""
    folder = source.path / home
    starts = f"{home}/{folder.name}.", f"{home}/{folder.name}-"
    own = (source.path / name for name in names if name.startswith(starts))
    namesakes = [path for path in own if _has_rows(source, path) and partition_of(path) == folder.name]
    if any(map(is_picture_name, names)):
        return namesakes
    paths = [source.path / name for name in names if not is_inert(name)]
    if source.options.records or (len(paths) == 1 and paths[0].parent == folder):
        return [path for path in paths if _may_hold_cases(source, path)]
    # Tables in class folders are more likely one case each, such as a recording of a sensor.
    tables = [
        path
        for path in paths
        if _has_rows(source, path)
        and (
            path.parent == folder
            or unpacked_name(path).suffix in _ONLY_TABLES
            or _SHARD_NAME.match(unpacked_name(path).stem)
        )
    ]
    suffixes = Counter(path.suffix for path in tables)
    tables = [path for path in tables if suffixes[path.suffix] == max(suffixes.values())]
    return tables if 2 * len(tables) >= len(paths) else namesakes


def _has_rows(source: DatasetSource, path: Path) -> bool:
    """A text file, or JSON that is one object, is more likely a single case."""
    suffix = unpacked_name(path).suffix.lower()
    if suffix in LIST_SUFFIXES or not source.is_table(path):
        return False
    if path.suffix.lower() != ".json":
        return True
    with path.open("rb") as stream:
        start = stream.read(_MAX_SNIFFED).replace(b"\0", b"")
    return bool(re.match(rb"[^\[{]{0,8}(\[\s*\{|\{.*\}\s*\n\{)", start))


def _of_one_partition(source: DatasetSource, named: list[TableFile]) -> list[TableFile]:
    """Tables that are most of the folder. Only if the user names the layout is each one a partition."""
    if source.options.layout in ("tables", "lists") and not source.options.records and len(source.tables) > 1:
        return [TableFile(path, partition_of(path)) for path in source.tables]
    if sum(is_partition_name(path.name) for path in source.subfolders) > 1:
        return []
    if named := [file for file in named if source.is_table(file.path)]:
        return named if len({(file.partition, file.path.parent) for file in named}) == 1 else []
    paths = [source.path / name for name in source.files if not is_inert(name)]
    can_be_read = _may_hold_cases if source.options.records else _has_rows
    tables = [path for path in paths if can_be_read(source, path)]
    is_in_one_folder = len({path.parent for path in tables}) == 1 or source.options.records
    is_whole = 2 * len(tables) >= len(paths) and is_in_one_folder
    return [TableFile(path, UNSPLIT) for path in tables] if is_whole else []


def _refuse_two_data_sets(source: DatasetSource, files: Sequence[TableFile]) -> None:
    """Each of `north_*.csv` and `south_*.csv` may have a training set and a test set of its own."""
    families: dict[str, list[TableFile]] = {}
    for file in files:
        if word := partition_word(file.partition):
            families.setdefault(file.partition.replace(word, "*", 1) + file.suffix, []).append(file)
    whole = {
        name: members
        for name, members in families.items()
        if Rank.TRAINING in (ranks := {rank_of(file.partition) for file in members}) and len(ranks) > 1
    }
    if len(whole) > 1:
        name, *others = whole
        names = {source.name_of(file.path) for other in others for file in whole[other]}
        patterns = patterns_for(sorted(names), set(source.all_files) - names)
        ignoring = " ".join(option("ignore", storable(each)) for each in patterns[:10])
        raise refusal(
            source.path,
            f"The folder holds several data sets: {listed(list(whole))}.",
            f"Pick one by setting the others aside. For {quoted(name)}, give {ignoring}.",
        )
