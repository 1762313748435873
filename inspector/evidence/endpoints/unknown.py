"""Endpoints that are no case: which they are, and the likely cause."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from inspector.base.codes import NONE
from inspector.base.errors import MAX_FAULTS, Fault, InputError
from inspector.base.near_miss import near_misses
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted
from inspector.data.cases import Cases
from inspector.data.paths import without_folders
from inspector.data.tables.columns import apply_to, as_parsed_number, missing
from inspector.evidence.endpoints.matching import match_names
from inspector.evidence.link_files.parsed import Pairs, ParsedLinks
from inspector.evidence.options import Match, MatchOptions

_PATH_MATCHES: dict[Match, str] = {"name": "file name", "stem": "file name without its extension"}


@dataclass(frozen=True)
class UnknownEndpoints:
    """`faults` describe the first endpoints. `match` and `prefixes` are options that would fit."""

    count: int
    names: tuple[str, ...]
    faults: tuple[Fault, ...]
    causes: tuple[str, ...]
    match: Match | None
    prefixes: tuple[str, ...]

    @property
    def headline(self) -> str:
        return f"{counted(self.count, 'endpoint is', 'endpoints are')} not among the cases."

    def dropped(self, links: int) -> str:
        """The warning for when their links are left out."""
        names = listed(without_folders(pl.Series(self.names)).to_list(), total=self.count)
        text = f"Left out {counted(links, 'link')} for {counted(self.count, 'unknown endpoint')}: {names}."
        return " ".join([text, *self.causes])

    def error(self, file: str) -> InputError:
        hint = (
            " ".join(self.causes) or f"Add the cases, or leave their links out with {option('drop-unknown')}."
        )
        return InputError(file, [Fault("", self.headline, hint), *self.faults], self.count + 1)


def explain_unknown(
    unknown: pl.DataFrame, parsed: ParsedLinks, cases: Cases, matching: MatchOptions
) -> UnknownEndpoints:
    """`unknown` has the columns name and place, one row for each distinct name."""
    first = unknown.head(MAX_FAULTS - 1)
    names, ids = first["name"], cases.ids
    hints = near_misses(names.to_list(), ids) if matching.match != "row" else {}
    faults = [
        Fault(
            place,
            f"{quoted(name)} is not a case." if name.strip() else "An endpoint is blank.",
            hints.get(name, ""),
        )
        for name, place in first.iter_rows()
    ]
    names = names.filter(~missing(names))
    prefixes = _prefixes(names, ids) if matching.match != "row" else []
    match = _fitting_match(names, parsed, cases, matching)
    causes = []
    if parsed.names_sources:
        causes.append(
            "An id counts only within its source. "
            f"If a partition has another name there, use {option('map')}."
        )
    if len(prefixes) > 1 or (prefixes and match != "row"):
        causes.append(
            f"The ids start with {listed(prefixes)}, which the endpoints lack: "
            f"give {option('from-prefix')} and {option('to-prefix')}."
        )
    if match == "row":
        causes.append(
            f"If they are row numbers of the whole table, counted from 0, use {option('match', 'row')}."
        )
    elif match:
        what = (
            f"The {_PATH_MATCHES[match]} is what fits a case"
            if match in _PATH_MATCHES
            else "The endpoints are ids"
        )
        causes.append(f"{what}: use {option('match', match)}.")
    if matching.match == "row" and match is None:
        causes.append(
            f"With {option('match', 'row')}, an endpoint is a number from 0 to {len(ids) - 1}; "
            "rows that count from 1 do not fit."
        )
    elif len(names):
        causes += _other_causes(names, parsed, cases, fits_a_path=match in _PATH_MATCHES)
    if (
        isinstance(parsed.links, Pairs)
        and parsed.links.lacks_header
        and set(first["place"]) == {parsed.links.rows["place"][0]}
    ):
        causes.append(f"If the first row holds column names, say so with {option('header')}.")
    # Numbers that restart at 0 in each partition would match as rows, but to the wrong cases.
    offered = None if match == "row" and len(prefixes) > 1 else match
    return UnknownEndpoints(
        unknown.height, tuple(first["name"]), tuple(faults), tuple(causes), offered, tuple(prefixes)
    )


def _mostly_true(fits: pl.Series) -> bool:
    return 2 * fits.sum() >= max(len(fits), 1)


def _fitting_match(
    names: pl.Series, parsed: ParsedLinks, cases: Cases, matching: MatchOptions
) -> Match | None:
    """The --match that leaves the fewest endpoints unknown, judged on the known ones too."""
    rows = parsed.links.rows.head(MAX_FAULTS)
    sample = pl.concat([rows["first"], rows["second"]]) if isinstance(parsed.links, Pairs) else rows["member"]
    if matching.from_prefix or matching.to_prefix:
        return None

    def fits(some: pl.Series, match: Match) -> pl.Series:
        return pl.Series(match_names(some, cases.ids, match)[0] != NONE)

    candidates: list[Match] = ["exact", "name", "stem"]
    if cases.table.is_in_order:
        candidates.append("row")
    shares = {match: fits(names, match) for match in candidates if match != matching.match}
    best = max(shares, key=lambda match: shares[match].sum())
    return best if _mostly_true(shares[best]) and _mostly_true(fits(sample, best)) else None


def _prefixes(names: pl.Series, ids: pl.Series) -> list[str]:
    """The prefixes that would turn these numbers into ids, such as `train-` for `train-17`."""
    if not _mostly_true(names.str.contains(r"^\d+$")):
        return []
    parts = ids.to_frame("id").select(
        prefix=pl.col("id").str.replace(r"\d+$", ""), rest=pl.col("id").str.extract(r"(\d+)$")
    )
    parts = parts.filter(pl.col("prefix") != "", pl.col("rest").is_in(names.implode()))
    prefixes = parts["prefix"].unique(maintain_order=True).to_list()
    return prefixes if len(prefixes) <= 20 and _mostly_true(names.is_in(parts["rest"].implode())) else []


def _other_causes(names: pl.Series, parsed: ParsedLinks, cases: Cases, fits_a_path: bool) -> Iterator[str]:
    ids = cases.ids

    def alike(loosen: Callable[[pl.Expr], pl.Expr]) -> bool:
        return _mostly_true(
            apply_to(loosen(pl.first()), names).is_in(apply_to(loosen(pl.first()), ids).implode())
        )

    def among(values: pl.Series) -> bool:
        return _mostly_true(names.is_in(values.implode()))

    whole_names = " CD-HIT writes whole names when run with -d 0." if parsed.reading.format == "clstr" else ""
    width = apply_to(pl.first().str.len_chars().max(), names)[0]
    if among(ids.str.extract(r"^(\S+)\s")):
        yield "The tool cut the ids at their first space: cut those of the cases in the same way."
    elif among(ids.filter(ids.str.contains("|", literal=True)).str.split("|").explode()):
        yield (
            'The tool stripped the ids down to one part, as "sp|P12345|NAME" to "P12345": '
            "use that part as the id of the cases."
        )
    elif _mostly_true(names.str.split("|").list.eval(pl.element().is_in(ids.implode())).list.any()):
        yield (
            'The endpoints carry more than the id, as "sp|P12345|NAME" for "P12345": '
            "use the same form in both files."
        )
    elif alike(as_parsed_number):
        yield (
            "A program read the ids as numbers, which changed their zeros or digits: "
            "save both files again with the ids as text."
        )
    elif alike(lambda name: name.str.normalize("NFKC").str.strip_chars().str.to_lowercase()):
        yield (
            "The endpoints differ from the ids in letter case, spaces or accents, "
            "and ids are compared exactly: write them alike."
        )
    elif not fits_a_path and width >= 8 and among(ids.str.slice(0, width)):
        yield (
            f"The tool cut the ids short, to {width} characters: run it again with whole names.{whole_names}"
        )
    elif whole_names and width == 19:
        yield f"The tool may have cut the ids short, to 19 characters.{whole_names}"
    others = {
        name: cases.table.column(name) for name in cases.table.cells.columns[:50] if name != cases.columns.id
    }
    if column := next(
        (name for name, cells in others.items() if among(cells) and cells.n_unique() == len(cells)), None
    ):
        yield f"The endpoints are values of the column {quoted(column)}: make that the {option('id')}."
