"""Running the finders, and reading their links the way a split does."""

from itertools import combinations

import polars as pl

from inspector.base.progress import silent
from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.finders.find import find_links
from inspector.evidence.finders.links import as_links
from inspector.evidence.options import FindOptions


def scanned(files=None, columns=None, vectors=None, count=None, progress=silent, **options):
    """The ids are c0, c1, and so on."""
    columns = None if columns is None else pl.DataFrame(columns)
    if count is None:
        count = len(next(part for part in (files, columns, vectors) if part is not None))
    ids = pl.Series([f"c{number}" for number in range(count)], dtype=pl.String)
    return find_links(CaseContents(ids, files, columns, vectors), FindOptions(**options), progress)


def linked(found):
    """Every pair of cases that a link or a group joins directly."""
    links = as_links(found)
    pairs = set(links.filter(pl.col("group").is_null()).select("first", "second").rows())
    for _, star in links.drop_nulls("group").group_by("group"):
        pairs |= set(combinations(sorted({*star["first"], *star["second"]}), 2))
    return pairs


def written(folder, contents, suffix=".png"):
    paths = [folder / f"{number}{suffix}" for number in range(len(contents))]
    for path, data in zip(paths, contents, strict=True):
        path.write_bytes(data)
    return paths
