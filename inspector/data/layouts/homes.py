"""The folders that hold each partition's files, and where a partition that the source lacks would be."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from inspector.data.layouts.samples import names_companions, names_inputs, top_parts
from inspector.data.names import names_partition, partition_in

_NO_PARTITION = re.compile(
    r"(?i)(images?|imgs?|jpegimages|labels?|masks?|annotations?|audio|wavs?|data|meta(data)?|scripts?|src|docs?"
    r"|runs|logs|models?|weights|cache)$"
)
_COLUMNS = dict.fromkeys(("path", "partition", "inner"), pl.String)


@dataclass(frozen=True)
class Home:
    """A folder of one partition. Where a partition has several, `part` tells them apart, as `masks` does."""

    partition: str
    folder: str
    part: str = ""
    around: tuple[str, str] = ("", "")  # The text before and after the partition's name in `folder`.

    def for_partition(self, name: str) -> "Home":
        return Home(name, name.join(self.around), self.part, self.around)


def may_be_partition(folder: str) -> bool:
    """Whether a subfolder can be a partition. Those such as `images` and `scripts` cannot."""
    return not _NO_PARTITION.match(folder)


def files_in(homes: Sequence[Home], names: Sequence[str]) -> pl.DataFrame:
    """The files in these homes, with the columns that `find_samples` takes."""
    paths = pl.DataFrame({"path": names}, {"path": pl.String})
    frames = [pl.DataFrame(schema=_COLUMNS)]
    for home in homes:
        start, path = posixpath.join(home.folder, ""), pl.col("path")
        inner = posixpath.join(home.part, "") + path.str.strip_prefix(start)
        frames.append(
            paths.filter(path.str.starts_with(start)).with_columns(
                partition=pl.lit(home.partition), inner=inner
            )
        )
    return pl.concat(frames)


def homes_side_by_side(folders: Sequence[str], names: Sequence[str]) -> list[Home]:
    """A home for each of these subfolders. One such as `trainannot` joins its partition."""
    plain = [Home(name, name) for name in folders]
    homes = {name: home for name in folders if (home := _named_after_partition(name))}
    if max(Counter(home.partition for home in homes.values()).values(), default=0) < 2:
        return plain
    parts = top_parts(files_in(list(homes.values()), names))
    joined = [home for home in homes.values() if home.part in parts]
    return [*joined, *(home for home in plain if home.folder not in {each.folder for each in joined})]


def _named_after_partition(folder: str) -> Home | None:
    run_together = re.match(r"(?i)train(ing)?|val(id(ation)?)?|test(ing)?", folder)
    if (word := partition_in(folder) or (run_together and run_together[0])) is None:
        return None
    before, _, after = folder.partition(word)
    return Home(word, folder, before + after or "images", (before, after))


def homes_below_parts(inner: Mapping[str, Sequence[str]], names: Sequence[str]) -> list[Home]:
    """Those such as `images/train` and `masks/train`. `inner` has the subfolders of each subfolder."""
    homes = [
        Home(name, f"{part}/{name}", part, (f"{part}/", ""))
        for part, folders in inner.items()
        if 2 * sum(map(names_partition, folders)) > len(folders)
        for name in folders
    ]
    parts = top_parts(files_in(homes, names)) if homes else set()
    if not parts and len(own := {home.part for home in homes if not names_companions(home.part)}) == 1:
        parts = set(filter(names_inputs, own))
    return [home for home in homes if home.part in parts]
