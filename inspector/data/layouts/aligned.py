"""Files aligned by row, such as `train.en` with `train.de`. A case is one row of them all."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, islice, product
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import InputError, refusal
from inspector.base.spelling import option
from inspector.base.words import counted, free_name, listed, quoted, shown
from inspector.data.files import SCRIPT, stem_of, suffix_of
from inspector.data.inventory import FileRoles
from inspector.data.layouts.aligned_parts import Part, Taken, read_part
from inspector.data.layouts.listing import DatasetLayout, DatasetSource, Listing
from inspector.data.layouts.output import UNLABELLED_HINT, Correction, DatasetOutput, folder_name
from inspector.data.layouts.samples import is_recording_or_picture
from inspector.data.names import UNSPLIT, is_partition_name, partition_in, union_parts
from inspector.data.records import RECORD_SUFFIXES
from inspector.data.tables import TABLE_SUFFIXES
from inspector.data.tables.input_file import storable, unpacked_name
from inspector.data.tables.text_table import Note, TextTable, check_split_size, numbered_places, text_size

_MAX_FILES, _MAX_ROLES = 100, 8
_SLOT = "\0"  # In a role, this stands for the partition's name.
_LABEL = re.compile(r"(?i)y|labels?|intents?|class(es)?|gold")
_ID = re.compile(r"(?i)ids?|(file_?)?names")
_TABLES = TABLE_SUFFIXES - {".txt"} | {".json"}
_TAGS = r"^\s*(O|[BIESLU]-\S+)(\s+(O|[BIESLU]-\S+))*\s*$"
# Files with such words in their names are columns. Others of one length may be classes or regions.
_COLUMN_WORD = re.compile(
    r"(?i)(?<![a-z])(x|y|labels?|intents?|gold|tags|slots|ids?|names|caps|captions|src|tgt|trg|sources?|targets?"
    r"|in|out|inputs?|outputs?|questions?|answers?|articles?|summar(y|ies)|titles?|texts?|features)(?![a-z])"
)
_LANGUAGE = re.compile(r"(?<![a-z])[a-z]{2}(?![a-z])")
_Names = dict[str, dict[str, str]]  # by partition and role


@dataclass(frozen=True, eq=False)
class _Files:
    """`columns` has, for each role, the listing's name of each of its columns."""

    parts: Mapping[str, Mapping[str, Part]]  # by partition and role
    columns: Mapping[str, Mapping[str, str]]

    def size(self, partition: str) -> int:
        return len(next(iter(self.parts[partition].values())).cells)


def _by_word(name: str) -> tuple[str, str] | None:
    """The partition and the role of `train/seq.in` or `X_train.csv`."""
    *folders, file = name.split("/")
    if folder := next(filter(is_partition_name, folders), None):
        return folder, "/".join(_SLOT if step == folder else step for step in (*folders, file))
    found = re.search(r"(?i)train[-_]?val", file) or (
        (word := partition_in(file)) and re.search(rf"{word}\d*", file)
    )
    return (found[0], "/".join([*folders, file.replace(found[0], _SLOT, 1)])) if found else None


def _by_stem(name: str) -> tuple[str, str] | None:
    """The partition and the role of `test_2016_flickr.en`."""
    folder, file = posixpath.split(name)
    stem = unpacked_name(Path(file)).stem
    return (stem, posixpath.join(folder, file.replace(stem, _SLOT, 1))) if is_partition_name(stem) else None


def _unsplit(name: str) -> tuple[str, str] | None:
    return None if "/" in name or is_partition_name(name) else (UNSPLIT, name)


def _named(names: Sequence[str], divide: Callable[[str], tuple[str, str] | None]) -> _Names:
    """The files whose role most partitions have."""
    found: _Names = {}
    for name in names:
        if divided := divide(name):
            found.setdefault(divided[0], {})[divided[1]] = name
    found = {name: files for name, files in found.items() if len(union_parts(name, found)) < 2}
    counts = Counter(role for files in found.values() for role in files)
    everywhere = [role for role, count in counts.items() if count == len(found)]
    roles = [
        role for role, count in counts.items() if 2 * count >= len(found) and (count > 1 or _has_word(role))
    ]
    roles = list(dict.fromkeys([*everywhere, *roles]))
    if not everywhere or not 1 < len(roles) <= _MAX_ROLES:
        return {}
    return {
        name: {role: files[role] for role in sorted(roles) if role in files} for name, files in found.items()
    }


def _has_word(role: str) -> bool:
    return _COLUMN_WORD.search(posixpath.basename(role)) is not None


def _look_like_columns(roles: Sequence[str]) -> bool:
    """Whether the names differ by a word for a column, or else only by a suffix or a language code."""
    names = [unpacked_name(Path(role.replace(_SLOT, "_"))) for role in roles]
    suffixes = {name.suffix.lower() for name in names}
    if len({posixpath.dirname(role) for role in roles}) > 1 or suffixes & RECORD_SUFFIXES:
        return False
    if any(map(_has_word, roles)):
        return True
    if suffixes <= _TABLES:
        return False
    stems = Counter(name.stem for name in names)
    without_codes = Counter(_LANGUAGE.sub("", name.name) for name in names)
    return max(*stems.values(), *without_codes.values()) > 1


def _aligned_files(source: DatasetSource) -> _Files | None:
    if not source.is_folder or source.picked or source.options.records == "blocks":
        return None
    # Many files, or any picture, in the partitions' folders are the cases, whatever lies beside them.
    is_large = len(source.files) > _MAX_FILES
    if is_large and any(is_partition_name(path.name) for path in source.subfolders):
        return None
    media = list(filter(is_recording_or_picture, source.files[:_MAX_FILES]))
    if any(is_partition_name(posixpath.dirname(name)) for name in media):
        return None
    plain = (name for name in source.files if not (is_recording_or_picture(name) or SCRIPT.search(name)))
    names = [name for name in islice(plain, _MAX_FILES) if not source.is_input(source.path / name)]
    is_split = any(map(_by_word, names))
    if not is_split and (media or is_large):
        return None
    for scheme in (_by_word, _by_stem) if is_split else (_unsplit,):
        found = _named(names, scheme)
        roles = list(dict.fromkeys(role for files in found.values() for role in files))
        is_likely = roles and (source.options.layout or _look_like_columns(roles))
        if is_likely and (files := _read_parts(source, found)):
            return files
    return None


def _read_parts(source: DatasetSource, found: _Names) -> _Files | None:
    """A role whose files are never as long as the others is no column, and stays unexplained."""
    parts: dict[str, dict[str, Part]] = {name: {} for name in found}
    errors: dict[str, InputError] = {}
    for partition, files in found.items():
        for role, name in files.items():
            try:
                parts[partition][role] = read_part(source, source.path / name)
            except InputError as error:
                if source.options.layout or (_has_word(role) and suffix_of(name) not in (".pkl", ".json")):
                    raise
                errors.setdefault(role, error)
    parts = {name: _of_one_length(source, each) for name, each in parts.items()}
    sizes = {name: _usual_length(each) for name, each in parts.items()}
    fitting = [
        [role for role, part in each.items() if len(part.cells) == sizes[name]]
        for name, each in parts.items()
    ]
    roles = list(dict.fromkeys(role for each in fitting if len(each) > 1 for role in each))
    if not roles or max(sizes.values()) < 2:
        return None
    for role in errors.keys() & roles:
        raise errors[role]
    parts = {name: {role: each[role] for role in roles if role in each} for name, each in parts.items()}
    if not all(parts.values()) or any(_are_not_columns(list(each.values())) for each in parts.values()):
        return None
    for partition, each in parts.items():
        model = next(part for part in each.values() if len(part.cells) == sizes[partition] or len(each) == 1)
        for part in (part for part in each.values() if len(part.cells) != len(model.cells)):
            cause = (
                f"The file has {counted(len(part.cells), 'row')}, "
                f"but {quoted(source.name_of(model.file.path))}, "
                f"which it is aligned with, has {len(model.cells):,}."
            )
            raise refusal(
                part.file.path,
                cause,
                f"Correct it, or give {option('ignore', source.name_of(part.file.path))}.",
            )
    return _Files(parts, _column_names(parts, roles))


def _usual_length(parts: Mapping[str, Part]) -> int:
    lengths = Counter(len(part.cells) for part in parts.values())
    return lengths.most_common(1)[0][0] if lengths else 0


def _of_one_length(source: DatasetSource, parts: Mapping[str, Part]) -> dict[str, Part]:
    """The reading in which most files have the same number of rows."""
    certain = sorted(
        parts.values(), key=lambda part: (part.table is not None, -part.cells.width, -part.min_rows)
    )
    counts = dict.fromkeys(count for part in certain for count in (part.min_rows, len(part.cells)))
    readings = ({role: part.with_rows(count, source) for role, part in parts.items()} for count in counts)
    return max(readings, key=lambda each: -len({len(part.cells) for part in each.values()}), default={})


def _are_not_columns(parts: Sequence[Part]) -> bool:
    """Tables that share a column's name, or its ids in another order, are shards or are joined by a key."""
    tables = [part.table for part in parts if part.table and part.cells.width > 1]
    for first, second in combinations(tables, 2):
        shared = set(first.cells.columns) & set(second.cells.columns)
        pairs = [(first.column(name), second.column(name)) for name in shared if first.has_header]
        keys = ([each for each in table.cells[:, :3] if each.is_unique().all()] for table in (first, second))
        pairs += [(ours, theirs) for ours, theirs in product(*keys) if ours.sort().equals(theirs.sort())]
        if any(not ours.equals(theirs) for ours, theirs in pairs):
            return True
    return False


def _column_names(parts: Mapping[str, Mapping[str, Part]], roles: Sequence[str]) -> dict[str, dict[str, str]]:
    """A file with one column gives it its own name, without what the files' names have in common."""
    names = [unpacked_name(Path(role.replace(_SLOT, ""))) for role in roles]
    is_known = [name.suffix.lower() in {*TABLE_SUFFIXES, ".npy", ".json"} for name in names]
    words = [
        (name.stem if known else name.name).strip("._- ") for name, known in zip(names, is_known, strict=True)
    ]
    if len({stem_of(word) for word in words}) == 1 and all("." in word for word in words):
        words = [suffix_of(word)[1:] for word in words]
    columns: dict[str, dict[str, str]] = {}
    taken = {"partition"}
    for role, word in zip(roles, words, strict=True):
        files = [each[role] for each in parts.values() if role in each]
        own = list(dict.fromkeys(name for part in files for name in part.cells.columns))
        has_names = any(part.table and part.table.has_header for part in files)
        word, columns[role] = storable(word) or "text", {}
        spellings: dict[str, str] = {}  # Another partition may spell a column in capitals.
        for name in own:
            if (first := spellings.setdefault(name.strip().casefold(), name)) != name:
                columns[role][name] = columns[role][first]
                continue
            if len(own) == 1 or (files[0].cells.width == 1 and not has_names):
                wanted = "label" if _LABEL.fullmatch(word) else name if has_names else word
            else:
                wanted = name if has_names else f"{word}_{name.removeprefix('column_')}"
            is_repeat = has_names and len(own) > 1 and wanted in taken - {"partition"}
            columns[role][name] = wanted if is_repeat else free_name(wanted, taken)
            taken.add(columns[role][name])
    return columns


def _read(source: DatasetSource) -> Listing:
    if (files := source.once(_aligned_files)) is None:
        raise refusal(source.path, "The folder holds no files with equal numbers of rows.", "Check the path.")
    frames, places = [], []
    for partition, parts in files.parts.items():
        named = {files.columns[role][each.name]: each for role, part in parts.items() for each in part.cells}
        frames.append(
            pl.DataFrame(named).with_columns(partition=pl.lit(partition)).head(files.size(partition))
        )
        first = shown(storable(source.name_of(next(iter(parts.values())).file.path)))
        places.append(numbered_places(f"{first}, row", files.size(partition)))
    cells = pl.concat(frames, how="diagonal")
    limits.check_count(source.path, cells.height, limits.MAX_CASES, "cases")
    check_split_size(source.path, text_size(cells))
    every = [(role, part) for parts in files.parts.values() for role, part in parts.items()]
    names = [name for name in cells.columns if name != "partition"]
    note = Note(f"The files are aligned by row, and give the columns {listed(names, 8)}.")
    table = TextTable(str(source.path), cells, pl.concat(places), notes=(note,), is_in_order=False)
    fixed = {name for role, part in every if part.array is not None for name in files.columns[role].values()}
    ids = (
        name
        for name in names
        if _ID.fullmatch(name) and table.column(name).str.contains(r"^\s*\S+\s*$").all(ignore_nulls=False)
    )
    return Listing(
        table,
        tuple(source.origin_of(part.file) for _, part in every),
        source.path,
        id=next(ids, None),
        partition="partition",
        write=partial(_write, source.path, files),
        editable=set(names) - fixed,
        # Sequences of tags are labels, and many sentences have the same.
        compared=tuple(
            name for name in names if not table.column(name).drop_nulls().str.contains(_TAGS).all()
        )
        or None,
        roles=FileRoles(content=[source.name_of(part.file.path) for _, part in every]),
    )


def _write(root: Path, files: _Files, correction: Correction, output: DatasetOutput) -> None:
    starts, start = {}, 0
    for name in files.parts:
        starts[name], start = start, start + files.size(name)
    partitions = correction.partitions(files.parts)
    output.drop(
        part.file.path
        for name, each in files.parts.items()
        if name not in partitions
        for part in each.values()
    )
    edited = {correction.after[row] for row in correction.edits}
    for partition in (name for name in partitions if name in correction.touched | edited):
        members: dict[str, list[int]] = {}
        for row in correction.members(partition):
            members.setdefault(correction.before[row], []).append(row)
        origins = [files.parts[name] for name in members]
        targets = {
            **{role: part for each in origins for role, part in each.items()},
            **files.parts.get(partition, {}),
        }
        for role, model in targets.items():
            if partition in files.parts and role not in files.parts[partition]:
                output.notes.append(
                    f"Rows moved to {quoted(partition)} lose "
                    f"{listed(list(files.columns[role].values()))}, which it lacks."
                )
                continue
            pieces = [
                _taken(root, files, role, name, rows, starts[name], correction)
                for name, rows in members.items()
            ]
            name = (
                role.replace(_SLOT, folder_name(partition, "partition", root))
                if _SLOT in role
                else f"{partition}/{role}"
            )
            output.write(root / name, model.rewritten(pieces))


def _taken(
    root: Path,
    files: _Files,
    role: str,
    partition: str,
    rows: Sequence[int],
    start: int,
    correction: Correction,
) -> Taken:
    if role not in files.parts[partition]:
        cause = (
            f"The rows of {quoted(partition)} have no {listed(list(files.columns[role].values()))}, "
            f"so none can move to {quoted(str(correction.after[rows[0]]))}."
        )
        raise refusal(root, cause, UNLABELLED_HINT)
    part = files.parts[partition][role]
    own = {files.columns[role][name]: name for name in part.cells.columns}
    edits = {
        row - start: {own[name]: text for name, text in cells.items() if name in own}
        for row, cells in correction.edits_within(range(start + files.size(partition))).items()
        if row >= start and not own.keys().isdisjoint(cells)
    }
    return part, [row - start for row in rows], edits


LAYOUT = DatasetLayout("aligned", lambda source: source.once(_aligned_files) is not None, _read)
