"""Finding a column by the name that was given, or by its usual names."""

import difflib
import re
from collections.abc import Iterable, Sequence

from inspector.base.errors import InputError, refusal
from inspector.base.words import listed, quoted

# Names in folded form. A later tier counts only when no name of an earlier one is there.
Usual = Sequence[frozenset[str]]


def folded(name: str) -> str:
    """`Image ID`, `image_id` and `imageId` alike."""
    return re.sub(r"[\W_]+", "", name).casefold() or name.strip()


def names(words: str) -> frozenset[str]:
    return frozenset(map(folded, words.split()))


ID: Usual = (
    names("id uid uuid unique_id case_id sample_id image_id img_id example_id item_id doc_id record_id"),
    names("accession ac identifier seq_id sequence_id file_name file image_name name"),
    names("path file_path image_path image img"),
)
PARTITION: Usual = (names("split partition fold kfold set subset split_name data_split"),)
LABEL: Usual = (names("label"), names("class class_name category target diagnosis dx"))
PATH: Usual = (names("path"), names("file_path image_path img_path"), names("file_name file"))
SOURCE = "source_dataset"  # Splink's name for the table that a row came from


def vocabulary(given: Iterable[str], *usual: Usual) -> frozenset[str]:
    """The folded names by which a row of column names is known."""
    return frozenset(map(folded, given)).union(*(tier for tiers in usual for tier in tiers))


def fitting(columns: Sequence[str], usual: Usual) -> list[str]:
    tiers = ([name for name in columns if folded(name) in tier] for tier in usual)
    return next(filter(None, tiers), [])


def plain_choice(columns: Sequence[str], usual: Usual) -> str | None:
    """The column of a usual name, when only one fits."""
    found = fitting(columns, usual)
    return found[0] if len(found) == 1 else None


def named_column(file: str, columns: Sequence[str], name: str, flag: str) -> str:
    if name in columns:
        return name
    alike = [column for column in columns if folded(column) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    near = alike or difflib.get_close_matches(name[:100], [column[:100] for column in columns], 1)
    hint = f"Did you mean {quoted(near[0])}? " if near else ""
    raise refusal(file, f"Has no column {quoted(name)}, which {flag} names.", hint + _all_columns(columns))


def required_column(file: str, columns: Sequence[str], name: str | None, usual: Usual, flag: str) -> str:
    if name is not None:
        return named_column(file, columns, name, flag)
    if (choice := plain_choice(columns, usual)) is None:
        raise unclear(file, columns, fitting(columns, usual), flag)
    return choice


def unclear(file: str, columns: Sequence[str], candidates: Sequence[str], flag: str) -> InputError:
    role = flag.removeprefix("--")
    if candidates:
        return refusal(
            file, f"The {role} column could be any of {listed(candidates)}.", f"Choose with {flag}."
        )
    return refusal(
        file, f"No column has a usual name for the {role}.", f"Name it with {flag}. {_all_columns(columns)}"
    )


def _all_columns(columns: Sequence[str]) -> str:
    return f"The columns are {listed(columns, 20)}."
