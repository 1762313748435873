"""Files aligned by name: which of them make up one sample, such as a picture and its mask.

A file's key is its path without its suffix, without role words such as `_mask`, and without the folders
that hold one part of each sample, such as `images` and `masks`. The files with one key are a sample.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property

import polars as pl

from inspector.data.media import is_picture_name

_COMPANION = (
    r"masks?|labels?|labeltxt|lbls?|annot[a-z]*|anns?|gts?|gtfine|gtcoarse|ground[-_ ]?truths?|manual"
    r"|segs?|segmaps?|segmentations?|depths?|disparity|trimaps?|mattes?|transcript[a-z]*|captions?"
)
_NEVER_A_CLASS = r"labels?|annot[a-z]*|gts?|ground[-_ ]?truths?|segmentations?"
_INPUT = (
    r"images?|imgs?|jpegimages|photos?|pictures?|frames?|inputs?|rgb|leftimg8bit|sat|volumes?|scans?"
    r"|audio|wavs?|clips?"
)
_CHANNEL = r"t1|t1c|t1ce|t1n|t1gd|t2|t2f|t2w|flair|adc|dwi|nir"
# Folders with these names hold two versions of the same things, and are never classes.
_VERSIONS = ("lr hr", "lq hq", "noisy clean", "blur sharp", "hazy clear", "input target")
_RECORDING = re.compile(r"(?i)\.(wav|flac|mp3|ogg|opus|m4a|aac|aiff?|sph|mp4|avi|mov|mkv|webm|mpe?g)$")
_ANNOTATION = re.compile(r"(?i)\.(xml|json|ann|lab|textgrid|phn|wrd|rttm|srt|vtt|pts|ya?ml)$")
_TABLE = re.compile(r"(?i)\.(csv|tsv|jsonl?|parquet|xlsx?|np[yz]|pkl|h5)(\.gz)?$")
# Digits are no suffix: DICOM files are often named by a number such as 1.2.840.113.
_SUFFIX = r"\.[A-Za-z][A-Za-z0-9]{0,7}(?:\.gz)?$"
_MAX_PARTS = 8  # More sibling folders than this are classes.


class _Kind(IntEnum):
    """In a sample, a file of an earlier kind is the case."""

    MEDIA, OTHER, ANNOTATION = range(3)


def is_recording_or_picture(name: str) -> bool:
    """Whether the suffix is that of a picture, a scan, a sound or a video."""
    return is_picture_name(name) or _RECORDING.search(name) is not None


@cache
def _kind_of(suffix: str) -> _Kind:
    if is_recording_or_picture(suffix):
        return _Kind.MEDIA
    return _Kind.ANNOTATION if _ANNOTATION.search(suffix) else _Kind.OTHER


def _has_word(words: str, name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)
    return any(re.search(rf"(?i)(?<![a-z])({words})(?![a-z])", each) for each in (name, spaced))


@cache
def names_companions(name: str) -> bool:
    """Whether the name of a folder or a column is one for labels, such as `masks` or `trainannot`."""
    return _has_word(f"(?:train|val|test)?(?:{_COMPANION})(?:path|file)?", name)


@cache
def names_inputs(folder: str) -> bool:
    """Whether a folder's name is one for the samples themselves, such as `images`."""
    return _has_word(_INPUT, folder) and not names_companions(folder)


@dataclass(frozen=True, eq=False)
class Samples:
    """`cases` has the columns path, partition, folder (without part folders) and stem (without role words).

    Both mappings are by row. `inputs` are the further files that are compared, such as other channels.
    """

    cases: pl.DataFrame
    inputs: Mapping[int, Sequence[str]] = field(default_factory=dict)
    companions: Mapping[int, Sequence[str]] = field(default_factory=dict)
    strays: Sequence[str] = ()  # These files are no case, and belong to none.

    @cached_property
    def names(self) -> pl.Series:
        """The stem or, where the files have only role words for names, their folder."""
        folders = self.cases["folder"].str.replace(r"(?s).*/", "")
        return self.cases["stem"].zip_with(self.cases["stem"] != "", folders)

    def files(self, row: int) -> list[str]:
        return [self.cases["path"][row], *self.inputs.get(row, ()), *self.companions.get(row, ())]


@dataclass(frozen=True, eq=False)
class _Contents:
    """The files in a folder or below it."""

    files: pl.DataFrame

    @cached_property
    def stems(self) -> set[str]:
        return set(self.files["stem"].to_list())

    @cached_property
    def suffix(self) -> str:
        return str(self.files["suffix"].mode().sort()[0])

    @cached_property
    def is_counted(self) -> bool:
        """Whether the names only count the files, so that other folders can have the same by chance."""
        stems = self.files["stem"].unique()
        numbers = stems.str.extract(r"(\d{1,15})\D*$").cast(pl.Int64, strict=False).drop_nulls().to_numpy()
        if len(stems) < 3 or 2 * len(numbers) < len(stems):
            return True
        patterns = stems.str.replace(r"\d+(\D*)$", "${1}").n_unique()
        return 2 * patterns <= len(stems) and bool(numbers.max() - numbers.min() < 20 * len(stems))


def find_samples(files: pl.DataFrame, channel: str | None = None) -> Samples:
    """`files` has the columns path, partition, and inner: the path within the partition.

    `channel` is a pattern for the last word of names that tells a sample's channels apart.
    """
    files = _named(files, channel or _CHANNEL)
    parts = _part_folders(files)
    places = {folder: _without_parts(folder, parts) for folder in files["folder"].unique()}
    folder = pl.col("folder")
    files = files.with_columns(
        place=folder.replace_strict({name: place for name, (place, _) in places.items()}, default=""),
        in_labels=folder.is_in([name for name, (_, is_companion) in places.items() if is_companion]),
    )
    is_shared = files.select("partition", "place", "stem").is_duplicated()
    leads, inputs, companions = [], {}, {}
    for members in _groups(files.filter(is_shared)):
        for lead, (compared, following) in _divide(members).items():
            leads.append(lead)
            inputs[lead], companions[lead] = compared, following
    attached = {name for each in (*inputs.values(), *companions.values()) for name in each}
    free = files.filter(~pl.col("path").is_in(list(attached)))
    is_stray = _are_strays(free, leads, attached)
    cases = free.filter(~is_stray).sort("path").select("path", "partition", "stem", folder="place")
    rows = list(enumerate(cases["path"])) if attached else []
    return Samples(
        cases,
        {row: inputs[path] for row, path in rows if inputs.get(path)},
        {row: companions[path] for row, path in rows if companions.get(path)},
        free.filter(is_stray)["path"].to_list(),
    )


def top_parts(files: pl.DataFrame) -> set[str]:
    """The first steps of `inner` that are part folders."""
    return {folder for folder in _part_folders(_named(files, _CHANNEL)) if "/" not in folder}


def _named(files: pl.DataFrame, channel: str) -> pl.DataFrame:
    """Add each file's folder, its stem without role words, its suffix, and what its role words say."""
    stem, folder = pl.col("stem"), pl.col("folder")
    name = pl.col("inner").str.split("/").list.last()
    files = files.with_columns(
        folder=pl.col("inner").str.strip_suffix(name).str.strip_suffix("/"), stem=name
    ).with_columns(stem.str.replace(_SUFFIX, ""), suffix=stem)
    files = files.with_columns(pl.col("suffix").str.strip_prefix(stem).str.to_lowercase())
    label_end = rf"(?i)(^|[-_. ])((gtfine|gtcoarse)_\w+|({_COMPANION})([-_]?\d\d?)?)$"
    channel_end, input_end = (rf"(?i)(^|[-_. ])({words})$" for words in (channel, _INPUT))
    start = rf"(?i)^({_COMPANION}|{_INPUT})([-_ ]+|(\d))"
    # A role word in front counts only if it is the folder's habit, since "mask_1" can be any picture.
    has_start, has_end = pl.col("has_start"), pl.col("has_end")
    files = files.with_columns(has_start=stem.str.contains(start), has_end=stem.str.contains(label_end))
    files = files.with_columns(has_start & (has_start.mean().over(folder) >= 0.8))
    files = files.with_columns(has_end & ~has_start)
    files = files.with_columns(
        is_label=has_end | (has_start & stem.str.contains(rf"(?i)^({_COMPANION})")),
        is_channel=stem.str.contains(channel_end),
        stem=pl.when(has_start)
        .then(stem.str.replace(start, "${3}"))
        .when(has_end)
        .then(stem.str.replace(label_end, ""))
        .otherwise(stem),
    )
    folders = files["folder"].unique().to_list()
    in_labels = folder.is_in(list(filter(names_companions, folders)))
    files = files.with_columns(
        pl.when(in_labels).then(stem).otherwise(stem.str.replace(channel_end, "")).str.replace(input_end, "")
    )
    # In a folder such as `labels`, a last word that all files have is a role word too, as in `x_L.png`.
    with_roles = [name for name in folders if names_companions(name) or names_inputs(name)]
    last = stem.str.extract(r"\d[-_.]([A-Za-z]\w*)$")
    is_habit = (
        folder.is_in(with_roles)
        & (last.n_unique().over(folder, "partition") == 1)
        & (pl.len().over(folder) > 1)
    )
    bare = stem.str.replace(r"(\d)[-_.][A-Za-z]\w*$", "${1}")
    return files.with_columns(pl.when(is_habit).then(bare).otherwise(stem)) if with_roles else files


def _part_folders(files: pl.DataFrame) -> dict[str, bool]:
    """The folders that hold one part of each sample, and whether that part is a companion."""
    by_folder = files.select("folder", "stem", "suffix").partition_by("folder", as_dict=True)
    tree: dict[str, dict[str, list[pl.DataFrame]]] = {}
    for (folder,), own in by_folder.items():
        steps = [*filter(None, folder.split("/")), ""]
        for at, step in enumerate(steps):
            tree.setdefault("/".join(steps[:at]), {}).setdefault(step, []).append(own)
    parts: dict[str, bool] = {}
    for parent, children in tree.items():
        if 1 < len(children) <= _MAX_PARTS:
            found = _aligned({name: _Contents(pl.concat(each)) for name, each in children.items()})
            parts |= {f"{parent}/{name}".lstrip("/"): found[name] for name in found if name}
    return parts


def _aligned(folders: Mapping[str, _Contents]) -> dict[str, bool]:
    """The sibling folders that are parts of the same samples. "" stands for the files beside them."""
    candidates = [name for name in folders if not names_companions(name)]
    if not candidates:
        return {}
    main = min(
        candidates,
        key=lambda name: (
            _kind_of(folders[name].suffix),
            not names_inputs(name),
            -len(folders[name].files),
            name,
        ),
    )
    ours, is_named = folders[main], not main or names_inputs(main)
    matching = {
        name: theirs
        for name, theirs in folders.items()
        if name != main and 2 * len(ours.stems & theirs.stems) >= min(len(ours.stems), len(theirs.stems))
    }
    is_whole = len(matching) + 1 == len(folders)
    has_labels = any(_holds_labels(name, theirs, main, ours) for name, theirs in matching.items())
    if is_whole and (has_labels or _are_versions(main, ours, matching)):
        others = list(matching)
    elif is_named:  # Other folders beside `images` may be anything.
        others = [name for name in folders if main and names_companions(name)]
        others += [name for name in matching if _holds_labels(name, folders[name], main, ours)]
        others += [name for name in matching if main and names_inputs(name)]
    else:
        return {}
    return {main: False} | {name: names_companions(name) for name in others} if others else {}


def _holds_labels(name: str, theirs: _Contents, main: str, ours: _Contents) -> bool:
    """`mask` and `matte` are also the names of classes, beside ones such as `nomask` and `glossy`."""
    if _kind_of(theirs.suffix) != _kind_of(ours.suffix):
        return True
    if not names_companions(name) or "mask" in main.lower():
        return False
    is_plain = not main or names_inputs(main) or _has_word(_NEVER_A_CLASS, name)
    return is_plain or theirs.suffix != ours.suffix or not ours.is_counted


def _are_versions(main: str, ours: _Contents, others: Mapping[str, _Contents]) -> bool:
    words = {word for name in (main, *others) for word in re.findall(r"[a-z]+", name.lower())}
    if any(words.issuperset(pair.split()) for pair in _VERSIONS) or all(map(names_inputs, (main, *others))):
        return True
    are_equal = all(
        len(ours.stems & each.stems) >= 0.9 * len(ours.stems | each.stems) for each in others.values()
    )
    return are_equal and not ours.is_counted


def _without_parts(folder: str, parts: Mapping[str, bool]) -> tuple[str, bool]:
    """The folder's other steps, and whether it lies in a folder of companions."""
    steps = folder.split("/")
    found = [parts.get("/".join(steps[: at + 1])) for at in range(len(steps))]
    return "/".join(step for step, part in zip(steps, found, strict=True) if part is None), any(found)


@dataclass(frozen=True)
class _File:
    path: str
    folder: str
    suffix: str
    is_label: bool
    is_channel: bool


def _groups(files: pl.DataFrame) -> list[list[_File]]:
    groups: dict[tuple[str, str, str], list[_File]] = {}
    is_label = pl.col("is_label") | pl.col("in_labels")
    for partition, place, stem, *values in files.select(
        "partition", "place", "stem", "path", "folder", "suffix", is_label, "is_channel"
    ).iter_rows():
        groups.setdefault((partition, place, stem), []).append(_File(*values))
    return list(groups.values())


def _divide(members: Sequence[_File]) -> dict[str, tuple[list[str], list[str]]]:
    """The cases among files with one key, each with its further inputs and its companions.

    `a.jpg` and `a.png` in one folder are two cases, which share `a.txt`.
    """
    inputs = [file for file in members if not file.is_label]
    if not inputs:
        return {}
    inputs.sort(key=lambda file: (_kind_of(file.suffix), not names_inputs(file.folder), file.path))
    first = inputs[0]
    inputs = [file for file in inputs if _kind_of(file.suffix) == _kind_of(first.suffix)]
    cases = [first] + [
        file
        for file in inputs[1:]
        if file.folder == first.folder
        and not file.is_channel
        and (file.suffix == first.suffix or (is_picture_name(file.suffix) and is_picture_name(first.suffix)))
    ]
    compared = [file.path for file in inputs if file not in cases]
    following = sorted(file.path for file in members if file not in inputs)
    return {file.path: (compared, following) for file in cases}


def _are_strays(files: pl.DataFrame, leads: Sequence[str], attached: set[str]) -> pl.Series:
    """A label without its case is no case, nor is a list or a table that lies among the cases."""
    suffixes = files["suffix"].unique().to_list()
    suffix, is_nested = pl.col("suffix"), pl.col("place") != ""
    is_media = suffix.is_in([each for each in suffixes if _kind_of(each) == _Kind.MEDIA])
    is_table = suffix.is_in([each for each in suffixes if _TABLE.search(each)])
    is_odd = (
        (3 * is_media.mean() >= 2) & (suffix != "")
        | (is_nested.mean() >= 0.9) & ~is_nested
        | is_table & (suffix != suffix.mode().sort().first())
    )
    is_lone = ~is_media & is_odd & ~pl.col("path").is_in(list(leads))
    is_orphan = pl.col("in_labels") | (pl.col("is_label") & pl.lit(2 * len(attached) > len(files)))
    return files.select(is_lone | is_orphan).to_series()
