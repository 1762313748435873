"""Find where a text or a path mentions a case that a correction moves or excludes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from inspector.data.tables.input_file import storable

# A name such as "17" or "cat" turns up in any text. One such as "img_17", "17.jpg" or "000017" does not.
_DISTINCTIVE = r"\S \S|\pL\S*\d\S|\pL\S+\d|\d\S*\pL\S|0\d{3}|\d{7}|\S{12}"
_FIELD = r"""[^\n\r\t,;|"']+"""
_MIN_LENGTH_IN_BINARY = 8  # Shorter names occur by chance among random bytes.


@dataclass(frozen=True)
class _Bearer:
    """A case that has some name. `place` holds the words of its partition and of its folders."""

    case: str
    key: str
    partition: str
    place: frozenset[str]
    leaves: bool


def words_of(texts: pl.Expr) -> pl.Expr:
    """The words in lower case, each with a space on both sides. A decimal number is one word."""
    spaced = texts.str.to_lowercase().str.replace_all("_", " ").str.replace_all(r"(\d)\.(\d)", "${1}_${2}")
    return (" " + spaced + " ").str.replace_all(r"\W+", " ")


class CaseNames:
    """The names by which other files can refer to cases: ids, file names and texts.

    `names` has a row for each name, with the columns `case` (the id), `name`, `partition`, `folder`
    and `leaves`. Several cases can have one name, as `cat/1.jpg` and `dog/1.jpg` do. A mention then belongs
    to the case whose partition and folders it names most fully, and in a tie to the one that leaves.
    """

    def __init__(self, names: pl.DataFrame) -> None:
        # Texts are searched field by field, so a name that spans fields is known by its longest one.
        fields = pl.col("name").str.extract_all(_FIELD)
        longest = fields.list.get(fields.list.eval(pl.element().str.len_chars()).list.arg_max())
        self._names = names.with_columns(key=words_of(longest)).filter(pl.col("key") != " ")
        self._leaving = self._names.filter("leaves")["key"].unique().to_list()

    def in_paths(self, paths: Mapping[str, bool]) -> dict[str, str]:
        """The case that each file is named after. The values say whether any name counts, however short."""
        found: dict[str, str] = {}
        for path, bearer, is_distinctive in self._mentions({path: path for path in paths}):
            if is_distinctive or paths[path]:
                found.setdefault(path, bearer.case)
        return found

    def in_texts(self, texts: Mapping[str, str], prose: set[str], binary: set[str]) -> dict[str, str]:
        """A case that each file mentions. A short name counts only in a file that is a list of cases."""
        found: dict[str, str] = {}
        is_list: dict[tuple[str, str], bool] = {}
        for path, bearer, is_distinctive in self._mentions(texts):
            if path in found:
                continue
            if path in binary:
                counts = is_distinctive and len(bearer.key) >= _MIN_LENGTH_IN_BINARY
            elif is_distinctive or path in prose:
                counts = is_distinctive
            else:
                if (path, bearer.partition) not in is_list:
                    is_list[path, bearer.partition] = self._lists_cases(texts[path], bearer.partition)
                counts = is_list[path, bearer.partition]
            if counts:
                found[path] = bearer.case
        return found

    def _mentions(self, texts: Mapping[str, str]) -> Iterator[tuple[str, _Bearer, bool]]:
        if not self._leaving or not texts:
            return
        field = pl.col("field")
        files = pl.DataFrame(
            {"path": list(map(storable, texts)), "field": list(map(storable, texts.values()))}
        )
        paths = dict(zip(files["path"], texts, strict=True))
        hits = (
            files.with_columns(field.str.extract_all(_FIELD))
            .explode("field")
            .with_columns(field=words_of(field))
            .with_columns(key=field.str.extract_many(self._leaving, overlapping=True))
            .explode("key")
            .drop_nulls("key")
            .unique(maintain_order=True)
            .with_columns(around=words_of(pl.col("path")) + field)
            .with_columns(is_distinctive=pl.col("key").str.contains(_DISTINCTIVE))
        )
        for path, text, key, around, is_distinctive in hits.iter_rows():
            words = set(around.split())
            bearer = max(
                (each for each in self._bearers[key] if each.key in text),
                key=lambda each: (len(each.key), len(each.place & words), each.leaves),
            )
            if bearer.leaves:
                yield paths[path], bearer, is_distinctive

    @cached_property
    def _bearers(self) -> dict[str, list[_Bearer]]:
        """For each name of a case that leaves, all cases with that name or with a longer one around it."""
        inner = pl.col("key").str.extract_many(self._leaving, overlapping=True)
        rows = self._names.with_columns(inner=inner).explode("inner").drop_nulls("inner")
        place = words_of(pl.col("partition") + "/" + pl.col("folder"))
        bearers: dict[str, list[_Bearer]] = {}
        for inner_key, case, key, partition, words, leaves in rows.select(
            "inner", "case", "key", "partition", place.alias("place"), "leaves"
        ).iter_rows():
            if key == inner_key or not leaves:
                bearer = _Bearer(case, key, partition, frozenset(words.split()), leaves)
                bearers.setdefault(inner_key, []).append(bearer)
        return bearers

    def _lists_cases(self, text: str, partition: str) -> bool:
        """Whether the text names half of the partition's cases, or a third of its words are cases' names."""
        words = set(re.findall(r"\S+", pl.select(words_of(pl.lit(text))).item()))
        named = self._names.filter(pl.col("key").str.strip_chars().is_in(list(words)))
        is_own = pl.col("partition") == partition
        size = self._names.filter(is_own)["case"].n_unique()
        count = named.filter(is_own)["case"].n_unique()
        return 2 * count >= max(size, 3) or 3 * named["key"].n_unique() >= len(words)
