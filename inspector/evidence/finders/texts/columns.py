"""Which columns hold prose, and the texts that their cells hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
import polars as pl

from inspector.base.errors import refusal
from inspector.base.words import listed, quoted

_SAMPLE = 2000  # rows that decide whether a column holds prose
_THREE_WORDS = r"\p{L}\S*\s+(\S+\s+)*?\S*\p{L}\S*\s+(\S+\s+)*?\S*\p{L}"
UNSPACED_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
PROSE = f"{_THREE_WORDS}|{UNSPACED_SCRIPT}{{5}}"
_PATH_OR_DATE = r"[/\\].*\.[[:alnum:]]{2,4}$|^.{0,20}\d:\d\d:\d\d.{0,15}$"
_MAX_CATEGORY_LENGTH = 48  # characters, on average
_FEW_VALUES, _MAX_RATERS = 12, 20
_MAX_TAGS = 100  # where only spaces separate them, a larger vocabulary is prose
_ROLE_KEYS = ("role", "from", "speaker")
_SYSTEM_ROLES = ("system", "developer")
_MAX_DEPTH = 50


class ProseColumns(NamedTuple):
    names: tuple[str, ...]
    set_aside: tuple[str, ...]  # columns of several words that hold categories, tags or a fixed instruction


def prose_columns(columns: pl.DataFrame) -> ProseColumns:
    """The columns whose cells mostly hold several words, less those of categories or tags."""
    wordy: dict[str, pl.Series] = {}
    for column in columns:
        if column.dtype in (pl.String, pl.Categorical, pl.List, pl.Struct) and _has_strings(column.dtype):
            cells = joined_text(column.drop_nulls().to_frame(), [column.name]).drop_nulls()
            sample = cells.sample(min(len(cells), _SAMPLE), seed=0)
            is_prose = sample.str.contains(PROSE)
            is_prose &= ~(sample.str.contains(_PATH_OR_DATE) & (sample.str.count_matches(" ") < 8))
            if 2 * is_prose.sum() >= len(sample) > 0:
                wordy[column.name] = cells
    names = [name for name, cells in wordy.items() if not _holds_categories(cells)]
    longest = max(names, key=lambda name: _mean_length(wordy[name]), default="")
    names = [name for name in names if name == longest or not _holds_tags(wordy[name][:_SAMPLE])]
    if all(_recurs_often(wordy[name]) for name in names):  # nothing but fixed instructions
        names = []
    return ProseColumns(tuple(names), tuple(name for name in wordy if name not in names))


def _mean_length(cells: pl.Series) -> float:
    return float(cells.str.len_bytes().to_numpy().mean())


def _recurs_often(cells: pl.Series) -> bool:
    """Whether it has very few values, or repeats each more often than raters would."""
    return cells.n_unique() <= max(min(_FEW_VALUES, len(cells) / 4), (len(cells) - 1) / _MAX_RATERS)


def _holds_categories(cells: pl.Series) -> bool:
    return _mean_length(cells) < _MAX_CATEGORY_LENGTH and _recurs_often(cells)


def _holds_tags(cells: pl.Series) -> bool:
    """Short pieces from a closed list, with no sentence's end."""
    if 4 * cells.str.contains(r"[.?!]\s*$").sum() > len(cells):
        return False
    has_separators = 2 * cells.str.contains(r"[,;|\n]").sum() > len(cells)
    pieces = cells.str.extract_all(r"[^,;|\n]+" if has_separators else r"\S+").explode().drop_nulls()
    pieces = pieces.str.strip_chars(" \"'[]")
    is_closed = 0 < pieces.n_unique() <= min(len(pieces) / 3, len(pieces) if has_separators else _MAX_TAGS)
    return is_closed and len(pieces) <= 12 * len(cells) and _mean_length(pieces) <= 24


def texts_in(cell: object, is_system: bool = False, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Each text of a cell in order, and whether it is a system message. JSON in a text is opened too."""
    if isinstance(cell, str) and cell.startswith(("[", "{")) and depth == 0:
        with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
            if parts := list(texts_in(msgspec.json.decode(cell), depth=1)):
                yield from parts
                return
    if isinstance(cell, str):
        yield cell, is_system
    elif isinstance(cell, list | dict) and depth >= _MAX_DEPTH:
        yield str(cell), is_system
    elif isinstance(cell, list):
        for item in cell:
            yield from texts_in(item, is_system, depth + 1)
    elif isinstance(cell, dict):
        roles = {key: cell[key] for key in _ROLE_KEYS if isinstance(cell.get(key), str)}
        is_system = is_system or any(role.lower() in _SYSTEM_ROLES for role in roles.values())
        for key, item in cell.items():
            if key not in roles:
                yield from texts_in(item, is_system or key == "system", depth + 1)


def _has_strings(kind: Any) -> bool:
    if isinstance(kind, pl.Struct):
        return any(_has_strings(part.dtype) for part in kind.fields)
    return _has_strings(kind.inner) if isinstance(kind, pl.List) else kind in (pl.String, pl.Categorical)


def joined_text(columns: pl.DataFrame, names: Sequence[str]) -> pl.Series:
    """Each row's text, or null where it is blank."""
    for name in names:
        if name not in columns:
            hint = f"The columns are {listed(columns.columns)}." if columns.width else ""
            raise refusal("", f"There is no column {quoted(name)} to take the text from.", hint)
    # By position, because polars takes some names for patterns.
    cells = [_as_text(pl.nth(columns.get_column_index(name)), columns.schema[name]) for name in names]
    try:
        return plain_texts(columns.select(_lines(cells)).to_series())
    except pl.exceptions.PolarsError as error:
        raise refusal("", f"Not all of {listed(names)} hold text.", "Name other columns.") from error


def plain_texts(texts: pl.Series) -> pl.Series:
    """With one kind of line ending, and null for a blank text."""
    lines = texts.str.replace_all(r"\r\n?", "\n")
    return pl.select(pl.when(texts.str.contains(r"\S")).then(lines)).to_series()


def _as_text(cell: pl.Expr, kind: Any) -> pl.Expr:
    """Conversations and the like are lists of records, whose texts are read in order."""
    if isinstance(kind, pl.List):
        return cell.list.eval(_as_text(pl.element(), kind.inner)).list.join("\n")
    if isinstance(kind, pl.Struct):
        return _lines([_as_text(cell.struct[at], part.dtype) for at, part in enumerate(kind.fields)])
    return cell.cast(pl.String)


def _lines(cells: list[pl.Expr]) -> pl.Expr:
    return pl.concat_str(cells, separator="\n", ignore_nulls=True)
