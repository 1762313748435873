"""The one vocabulary of the names that people give to partitions and to columns."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from enum import IntEnum


class Rank(IntEnum):
    """What a partition is for. A repair gives up cases of a lower rank first."""

    TRAINING, VALIDATION, TEST, BENCHMARK = range(4)


UNSPLIT = "all"  # the one partition of a data set that has none

# In the order in which partitions are listed. The project's own example trains on `development`.
_PARTITION_WORDS = {
    "train(?:ing)?": Rank.TRAINING,
    "development": Rank.TRAINING,
    "dev(?:el)?": Rank.VALIDATION,
    "val(?:id(?:ation)?)?": Rank.VALIDATION,
    "test(?:ing)?": Rank.TEST,
    "eval(?:uation)?": Rank.VALIDATION,
    r"h[eo]ld[\s_.-]?out": Rank.TEST,
    "reserved": Rank.TEST,
}
# A word starts and ends at a character that is no letter, or where camelCase has a hump.
_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
_ANY_WORD = "|".join(f"({word})" for word in _PARTITION_WORDS)
_WORD = re.compile(rf"(?:(?<![^\W\d_])|{_HUMP})(?i:{_ANY_WORD})(?:(?![^\W\d_])|{_HUMP})")
# Words are also run together, as in `trainval`, `testset` and `fold3`.
_START = re.compile(rf"(?i){_ANY_WORD}|fold")
_RUN_TOGETHER = re.compile(rf"(?i)({_ANY_WORD}|fold)+(set|data|split|[a-d])?(?![a-z])")
_UNION = re.compile(r"(?i)(train)[-_+]?(val|dev)[a-z]*")


def rank_of(name: str, benchmarks: Collection[str] = ()) -> Rank:
    """`test_2019`, `Testing`, `testA` and `held-out` are test sets; `latest` and `contest` are not."""
    if name in benchmarks:
        return Rank.BENCHMARK
    ranks = list(_PARTITION_WORDS.values())
    words = _WORD.finditer(re.sub(r"(?i)(set|data|split)s?\b", "", name))
    return max((ranks[(word.lastindex or 1) - 1] for word in words), default=Rank.TRAINING)


def partition_word(name: str) -> str | None:
    """`train` in `imdb_train_03`."""
    found = _WORD.search(name)
    return found[0] if found else None


def partition_in(name: str) -> str | None:
    """The partition's word, or else a fold with its number, as `fold_0` in `X_fold_0`."""
    fold = re.search(r"(?i)(?<![a-z])fold[-_]?\d+", name)
    return partition_word(name) or (fold[0] if fold else None)


def is_usual_partition(name: str) -> bool:
    """Whether the name starts as those of partitions do."""
    return _START.match(name) is not None


def names_partition(name: str) -> bool:
    """Whether the name starts as those of partitions do, or has such a word in it."""
    return is_usual_partition(name) or partition_word(name) is not None


def is_partition_name(name: str) -> bool:
    """Stricter than `names_partition`: `imdb_train`, `testa` and `fold3` fit, and `values` does not."""
    return partition_word(name) is not None or _RUN_TOGETHER.match(name) is not None


def partition_order(name: str) -> tuple[int, str]:
    """A key that sorts train before test, and fold 2 before fold 10."""
    lower, start = name.casefold(), _START.match(name)
    place = (start and start.lastindex) or len(_PARTITION_WORDS) + 1
    return place, re.sub(r"\d+", lambda digits: digits[0].zfill(20), lower) + name


def union_parts(name: str, names: Collection[str]) -> list[str]:
    """Those of the names that a list such as `trainval` or `all` joins."""
    union = _UNION.fullmatch(name)
    starts = tuple(word.lower() for word in union.groups()) if union else ()
    if name.lower() in ("all", "full"):
        starts = ("",)
    return [each for each in names if partition_word(each) == each and each.lower().startswith(starts)]


# The usual names of a column, folded, in tiers from most to least likely. The first tier found wins.
Usual = Sequence[frozenset[str]]


def folded(name: str) -> str:
    """Make `Image ID`, `image_id` and `imageId` equal."""
    return re.sub(r"[\W_]+", "", name).casefold() or name.strip()


def name_key(name: str) -> str:
    """Names that differ only in letter case or outer spaces are the same."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def tier(words: str) -> frozenset[str]:
    """Column names that are equally likely."""
    return frozenset(map(folded, words.split()))


ID: Usual = (
    tier("id uid uuid unique_id case_id sample_id image_id img_id example_id item_id doc_id record_id"),
    tier("accession ac identifier seq_id sequence_id file_name file image_name name"),
    tier("path file_path image_path image img"),
)
PARTITION: Usual = (tier("split partition fold kfold set subset split_name data_split"),)
LABEL: Usual = (tier("label"), tier("class class_name category intent target diagnosis dx"))
PATH: Usual = (tier("path"), tier("file_path image_path img_path"), tier("file_name file"))

# People and sources whose cases are alike, so that a model which has seen some does better on the rest.
SOURCE_WORDS = (
    "patient|subject|subj|participant|person|speaker|talker|writer|donor|lesion|video|clip|recording|slide"
)
# These have other meanings too, as in a chat's `user` or a trial's `group`, so they count only with `id`.
_SOURCE_WITH_ID = "user|customer|client|author|session|study|series|group|household|animal|mouse|pat|spk"
_SOURCE_COLUMN = re.compile(
    rf"({SOURCE_WORDS})(no|nr|num|number|name|code|key|idx|index)?|(.*({SOURCE_WORDS})|{_SOURCE_WITH_ID})"
    r"(ids?|uu?id|instanceuid)"
)
_TIME_COLUMN = re.compile(
    r"(unix|epoch|event|start|date)?(time|timestamp|date|ts)(s|sec|seconds|ms)?|t|frame|day"
)


def is_source_column(name: str) -> bool:
    """Whether a column is named as a person or a source, like `patient_id`, `speaker` or `subject#`."""
    return _SOURCE_COLUMN.fullmatch(folded(name)) is not None


def is_time_column(name: str) -> bool:
    """Whether a column of plain numbers is named as a point in time."""
    return _TIME_COLUMN.fullmatch(folded(name)) is not None
