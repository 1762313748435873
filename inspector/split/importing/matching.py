"""Which case each endpoint of a link file is."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.errors import MOST_FAULTS, Fault, InputError, refusal
from inspector.base.words import counted, listed, quoted
from inspector.split.importing.cases.cases import Cases
from inspector.split.importing.cells import evaluated, tidy
from inspector.split.importing.file_paths import cases_by_path, without_folders
from inspector.split.importing.links.found import Found, Groups, Pairs
from inspector.split.importing.notes import Note, warning
from inspector.split.importing.options import Match, Matching
from inspector.split.importing.qualified import cases_in_sources, needs_sources
from inspector.split.model import NONE, codes_in

AMBIGUOUS = -2
_NAME = pl.col("name")
_NO_RIVALS = pl.DataFrame(schema={"name": pl.String, "case": pl.Int32})


@dataclass(frozen=True, eq=False)
class Endpoints:
    """For pairs, all first ends and then all second ends; for groups, the members.

    `names` have their prefix. `cases` holds NONE for an unknown one and AMBIGUOUS for one that fits two.
    """

    names: pl.Series
    places: pl.Series
    cases: Indices
    rivals: pl.DataFrame  # the columns name and case, for each case that an ambiguous name fits
    notes: tuple[Note, ...]


def match_endpoints(file: str, found: Found, cases: Cases, matching: Matching) -> Endpoints:
    links, matching = found.links, found.matching(matching)
    if matching.match == "row":
        _check_order(file, cases, matching)
    if isinstance(links, Pairs):
        ends, prefixes = ["first", "second"], [matching.from_prefix, matching.to_prefix]
    else:
        ends, prefixes = ["member"], [_member_prefix(file, matching)]
        _check_rows(file, links, cases, matching)
    sides = [(links.rows[end].alias("name"), prefix) for end, prefix in zip(ends, prefixes, strict=True)]
    if matching.match in ("name", "stem"):
        sides = [(evaluated(tidy(pl.first()), names).alias("name"), prefix) for names, prefix in sides]
    names = pl.concat(prefix + names for names, prefix in sides)
    places = pl.concat([links.rows["place"]] * len(sides))
    if found.names_sources:
        sources = pl.concat(links.rows[f"{end}_source"] for end in ends)
        if needs_sources(file, names, sources, cases, matching):
            return Endpoints(
                sources + "/" + names, places, cases_in_sources(names, sources, cases), _NO_RIVALS, ()
            )
    matched = [match_names(names, cases.ids, matching.match, prefix) for names, prefix in sides]
    codes = np.concatenate([codes for codes, _ in matched])
    rivals = pl.concat(rivals for _, rivals in matched)
    if matching.match == "row":
        _check_first_row_number(file, names, codes, cases)
    elif not any(prefixes):
        codes = _with_files(names, codes, cases)
    notes = _collapsed(names, codes, cases) if matching.match in ("name", "stem") else []
    if isinstance(links, Groups):
        if links.name_width:
            cut = _cut_rivals(names.filter(codes >= 0), cases.ids, links.name_width)
            codes = np.where(names.is_in(cut["name"].implode()).to_numpy(), AMBIGUOUS, codes)
            rivals = pl.concat([rivals, cut])
        notes += _doubtful_clusters(links, cases, matching, sides[0][1])
    return Endpoints(names, places, codes, rivals, tuple(notes))


def match_names(
    names: pl.Series, ids: pl.Series, match: Match, prefix: str = ""
) -> tuple[Indices, pl.DataFrame]:
    """The case of each name, and the rivals of the ambiguous ones."""
    if match == "exact":
        names = prefix + names if prefix else names
        codes = codes_in(names, ids).copy()
        if len(unknown := np.flatnonzero(codes == NONE)):
            codes[unknown] = codes_in(evaluated(tidy(pl.first()), names.gather(unknown)), _tidy_ids(ids))
        return codes, _NO_RIVALS
    if match == "row":
        rows = (
            names.str.extract(r"^\s*([0-9]+)(?:\.0*)?\s*$")
            .cast(pl.Int64, strict=False)
            .fill_null(NONE)
            .to_numpy()
        )
        return np.where(rows < len(ids), rows, NONE).astype(np.int32), _NO_RIVALS
    distinct = names.unique()
    fits = (
        _path_fits(distinct, _tidy_ids(ids), match, prefix)
        .unique()
        .with_columns(is_rival=_NAME.is_duplicated())
    )
    one_each = fits.unique("name")
    case = np.where(one_each["is_rival"].to_numpy(), AMBIGUOUS, one_each["case"].to_numpy())
    codes = np.append(case, NONE).astype(np.int32)[codes_in(names, one_each["name"])]
    return codes, fits.filter("is_rival").select(prefix + _NAME, "case").rename(
        lambda name: "case" if name == "case" else "name"
    )


def refuse_ambiguous(file: str, endpoints: Endpoints, used: np.ndarray, cases: Cases) -> None:
    """`used` marks the endpoints of the links that count."""
    wrong = pl.DataFrame({"name": endpoints.names, "place": endpoints.places}).filter(
        used & (endpoints.cases == AMBIGUOUS)
    )
    wrong = wrong.unique("name", keep="first", maintain_order=True)
    faults = []
    for name, place in wrong.head(MOST_FAULTS).iter_rows():
        rivals = endpoints.rivals.filter(name == _NAME)["case"].unique().sort()
        ids = listed(cases.ids.gather(rivals[:3]).to_list(), total=len(rivals))
        hint = "Write the whole id in the link file, or as much of the path as tells them apart."
        faults.append(Fault(place, f"{quoted(name)} fits {counted(len(rivals), 'case')}: {ids}.", hint))
    if faults:
        raise InputError(file, faults, wrong.height)


def _tidy_ids(ids: pl.Series) -> pl.Series:
    """Ids that differ only invisibly are linked, so the first stands for all, and the others are null."""
    return evaluated(pl.when(tidy(pl.first()).is_first_distinct()).then(tidy(pl.first())), ids)


def _with_files(names: pl.Series, codes: Indices, cases: Cases) -> Indices:
    """An endpoint that is no id may be the path of a case's file, as a finder saw it."""
    if not len(unknown := np.flatnonzero(codes == NONE)):
        return codes
    rest = names.gather(unknown)
    distinct, codes = rest.unique(), codes.copy()
    for own in (cases.paths, cases.ids):
        if own is not None and ((found := cases_by_path(distinct, own, cases.listing.base)) != NONE).any():
            codes[unknown] = found[codes_in(rest, distinct)]
            break
    return codes


def _path_fits(names: pl.Series, ids: pl.Series, match: Match, prefix: str) -> pl.DataFrame:
    """First by what a path ends in, being an id; for the rest, by ids that are paths themselves."""
    cases = pl.DataFrame({"key": ids, "case": pl.int_range(len(ids), dtype=pl.Int32, eager=True)})
    paths = names.to_frame("name").with_columns(path=_NAME.str.replace_all("\\", "/", literal=True))
    whole = paths.select("name", key=prefix + _NAME).join(cases, on="key").select("name", "case")
    tail = pl.col("path")
    if match == "stem":
        paths = paths.with_columns(tail.str.replace(r"([^/])\.[^./]*$", "${1}"))
    else:
        paths = paths.join(whole, on="name", how="anti")
    fits = [whole]
    # The longest ending wins, so that train/1.jpg and test/1.jpg stay apart.
    depth = evaluated(pl.first().str.count_matches("/", literal=True).max(), ids)[0] or 0
    for steps in range(min(depth, 32), -1, -1):
        key = (
            prefix + tail.str.extract(rf"(?:^|/)((?:[^/]*/){{{steps}}}[^/]*)$")
            if steps
            else prefix + _file_name(tail)
        )
        fits.append(paths.select("name", key=key).join(cases, on="key").select("name", "case"))
        paths = paths.join(fits[-1], on="name", how="anti")
    paths = paths.join(whole, on="name", how="anti")
    if not paths.is_empty():
        key = _file_name(pl.col("key"))
        if match == "stem":  # `.10` is no extension, so the id 1.10 is not the stem 1
            key = key.str.replace(r"(.)\.[A-Za-z][A-Za-z0-9]{0,4}$", "${1}")
        wanted = paths.select("name", key=prefix + _file_name(tail))
        fits.append(
            wanted.join(cases.with_columns(key).group_by("key").head(100), on="key").select("name", "case")
        )
    return pl.concat(fits)


def _file_name(path: pl.Expr) -> pl.Expr:
    return path.str.replace(r"(?s)^.*[/\\]", "")


def _cut_rivals(names: pl.Series, ids: pl.Series, width: int) -> pl.DataFrame:
    """A name of full width that is an id could also be the start of a longer one."""
    starts = pl.DataFrame(
        {"name": ids.str.slice(0, width), "case": pl.int_range(len(ids), dtype=pl.Int32, eager=True)}
    )
    return starts.filter(_NAME.is_duplicated() & _NAME.is_in(names.implode()))


def _collapsed(names: pl.Series, codes: Indices, cases: Cases) -> list[Note]:
    """Two files of one name would be one case, and a link between them none."""
    fits = (
        pl.DataFrame({"name": names, "case": codes}).filter(pl.col("case") >= 0).unique(maintain_order=True)
    )
    shared = fits.filter(pl.col("case").is_duplicated())
    if shared.is_empty():
        return []
    case = shared["case"][0]
    alike = without_folders(shared.filter(pl.col("case") == case)["name"]).to_list()
    return [
        warning(
            "Different endpoints fit one case: "
            f"{listed(alike, 3)} are all taken as {quoted(cases.ids[case])}."
        )
    ]


def _doubtful_clusters(links: Groups, cases: Cases, matching: Matching, prefix: str) -> list[Note]:
    if (
        links.doubtful.is_empty()
        or (match_names(links.doubtful, cases.ids, matching.match, prefix)[0] < 0).any()
    ):
        return []
    text = "The clusters' numbers are taken as mere names, although each fits a case."
    return [warning(f"{text} If they are representatives, read the file with --links-format pairs.")]


def _member_prefix(file: str, matching: Matching) -> str:
    if matching.from_prefix and matching.to_prefix and matching.from_prefix != matching.to_prefix:
        raise refusal(
            file,
            "The members of a group have no from and to, so they take one prefix.",
            "Give only --from-prefix.",
        )
    return matching.from_prefix or matching.to_prefix


def _check_order(file: str, cases: Cases, matching: Matching) -> None:
    if matching.from_prefix or matching.to_prefix:
        raise refusal(file, "A row number takes no prefix.", "Use --match row or a prefix, not both.")
    if not cases.table.is_in_order:
        raise refusal(
            file,
            "--match row needs the order that the finder saw, and the cases are not one whole table: "
            "they come from a folder, from several lists, or from a table with rows left out.",
            "Import the table that the finder read, or write ids or paths in the link file.",
        )


def _check_first_row_number(file: str, names: pl.Series, codes: Indices, cases: Cases) -> None:
    """Rows that count from 1 all fit but the last, so --drop-unknown would hide the shift."""
    if (
        not (codes == 0).any()
        and (names.filter(codes == NONE).cast(pl.Float64, strict=False) == len(cases)).any()
    ):
        cause = f"Has a row {len(cases)} and no row 0, so it seems to count from 1."
        raise refusal(file, cause, f"With --match row, an endpoint is a number from 0 to {len(cases) - 1}.")


def _check_rows(file: str, links: Groups, cases: Cases, matching: Matching) -> None:
    """Row numbers that are read wrongly still fit cases, so nothing later would notice."""
    if links.rows.is_empty() or matching.from_prefix or matching.to_prefix:
        return
    if (
        links.are_rows
        and matching.match != "row"
        and (cases.ids != pl.int_range(len(cases), eager=True).cast(pl.String)).any()
    ):
        hint = "Use --match row. If they are ids, name the column of each row's own id with --from."
        raise refusal(file, "The lists hold row numbers, not ids.", hint)
    if links.row_count not in (None, len(cases)):
        cause = (
            f"Has {counted(links.row_count or 0, 'row')} for {counted(len(cases), 'case')}, "
            "and no index that says which row is which case."
        )
        raise refusal(file, cause, "Save it with its index, or name a column of row numbers with --from.")
