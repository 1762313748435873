"""Match each endpoint of a link file to a case."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.codes import NONE, codes_in
from inspector.base.errors import MAX_FAULTS, Fault, InputError, refusal
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted
from inspector.data.cases import Cases
from inspector.data.names import folded
from inspector.data.paths import cases_by_path, without_folders
from inspector.data.tables.columns import SOURCE, apply_to, tidied, tidy
from inspector.data.tables.grid import HEADER_HINT
from inspector.data.tables.text_table import Note, warning
from inspector.evidence.link_files import read_links
from inspector.evidence.link_files.pairs import fits_pairs
from inspector.evidence.link_files.parsed import Groups, LinkInput, Pairs, ParsedLinks
from inspector.evidence.options import Match, MatchOptions

AMBIGUOUS = -2
_NAME = pl.col("name")
_NO_RIVALS = pl.DataFrame(schema={"name": pl.String, "case": pl.Int32})
_ROW_WORD = r"^(id|idx|index|row)|(id|idx|index|row)$"
_PANDAS_NAMES = ("0", "1")


@dataclass(frozen=True, eq=False)
class Endpoints:
    """For pairs, all first ends and then all second ends; for groups, the members.

    `names` include the prefix. `cases` is NONE for an unknown name and AMBIGUOUS if several cases fit.
    """

    names: pl.Series
    places: pl.Series
    cases: Indices
    rivals: pl.DataFrame  # the columns name and case, for each case that an ambiguous name fits
    notes: tuple[Note, ...]


def match_endpoints(file: str, parsed: ParsedLinks, cases: Cases, matching: MatchOptions) -> Endpoints:
    links, matching = parsed.links, parsed.matching(matching)
    if matching.match == "row":
        if (within := _rows_within_partitions(file, parsed, cases, matching)) is not None:
            return within
        _check_order(file, cases, matching)
    if isinstance(links, Pairs):
        ends, prefixes = ["first", "second"], [matching.from_prefix, matching.to_prefix]
    else:
        ends, prefixes = ["member"], [_member_prefix(file, matching)]
        _check_rows(file, links, cases, matching)
    sides = [(links.rows[end].alias("name"), prefix) for end, prefix in zip(ends, prefixes, strict=True)]
    if matching.match in ("name", "stem"):
        sides = [(tidied(names).alias("name"), prefix) for names, prefix in sides]
    names = pl.concat(prefix + names for names, prefix in sides)
    places = pl.concat([links.rows["place"]] * len(sides))
    if parsed.names_sources:
        sources = pl.concat(links.rows[f"{end}_source"] for end in ends)
        if needs_sources(file, names, sources, cases, matching):
            return Endpoints(
                sources + "/" + names, places, cases_in_sources(names, sources, cases), _NO_RIVALS, ()
            )
    matched = [match_names(names, cases.ids, matching.match, prefix) for names, prefix in sides]
    codes = np.concatenate([codes for codes, _ in matched])
    rivals = pl.concat(rivals for _, rivals in matched)
    if matching.match == "row":
        _check_first_row_number(file, names, codes, len(cases))
    else:
        codes, shared = _match_shared_ids(names, codes, cases)
        rivals = pl.concat([rivals, shared])
        codes = codes if any(prefixes) else _match_file_paths(names, codes, cases)
    notes = _shared_case_warning(names, codes, cases) if matching.match in ("name", "stem") else []
    if isinstance(links, Groups):
        if links.name_width:
            cut = _rivals_of_cut_names(names.filter(codes >= 0), cases.ids, links.name_width)
            codes = np.where(names.is_in(cut["name"].implode()).to_numpy(), AMBIGUOUS, codes)
            rivals = pl.concat([rivals, cut])
        notes += _doubtful_clusters(links, cases, matching, sides[0][1])
    return Endpoints(names, places, codes, rivals, tuple(notes))


def match_names(
    names: pl.Series, ids: pl.Series, match: Match, prefix: str = ""
) -> tuple[Indices, pl.DataFrame]:
    """The case of each name, and a table of all the cases that each ambiguous name fits."""
    if match == "exact":
        names = prefix + names if prefix else names
        codes = codes_in(names, ids).copy()
        if len(unknown := np.flatnonzero(codes == NONE)):
            codes[unknown] = codes_in(tidied(names.gather(unknown)), _tidy_ids(ids))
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
    return codes, fits.filter("is_rival").select(name=prefix + _NAME, case="case")


def refuse_ambiguous(file: str, endpoints: Endpoints, used: np.ndarray, cases: Cases) -> None:
    """`used` marks the endpoints of the links that count."""
    wrong = pl.DataFrame({"name": endpoints.names, "place": endpoints.places}).filter(
        used & (endpoints.cases == AMBIGUOUS)
    )
    wrong = wrong.unique("name", keep="first", maintain_order=True)
    faults = []
    for name, place in wrong.head(MAX_FAULTS).iter_rows():
        rivals = endpoints.rivals.filter(name == _NAME)["case"].unique().sort()
        ids = listed(cases.ids.gather(rivals[:3]).to_list(), total=len(rivals))
        hint = "Write the whole id in the link file, or as much of the path as tells them apart."
        faults.append(Fault(place, f"{quoted(name)} fits {counted(len(rivals), 'case')}: {ids}.", hint))
    if faults:
        raise InputError(file, faults, wrong.height)


def _tidy_ids(ids: pl.Series) -> pl.Series:
    """Ids that differ only invisibly are linked, so the first stands for all, and the others are null."""
    return apply_to(pl.when(tidy(pl.first()).is_first_distinct()).then(tidy(pl.first())), ids)


def _match_shared_ids(names: pl.Series, codes: Indices, cases: Cases) -> tuple[Indices, pl.DataFrame]:
    """An id that several cases had stands for the first if they are one thing, and is ambiguous if not."""
    if cases.own_ids is None or cases.sameness is None:
        return codes, _NO_RIVALS
    things = pl.DataFrame(
        {"name": tidied(cases.own_ids), "same": cases.sameness, "case": np.arange(len(cases), dtype=np.int32)}
    )
    things = things.with_columns(prefixed=cases.sources + "/" + _NAME)
    firsts = things.unique("same", keep="first", maintain_order=True)
    by_own = np.append(
        np.where(firsts["name"].is_duplicated().to_numpy(), AMBIGUOUS, firsts["case"].to_numpy()), NONE
    )
    codes = np.where(codes == NONE, by_own[codes_in(tidied(names), firsts["name"])], codes)
    codes = np.where(codes == NONE, codes_in(tidied(names), things["prefixed"]), codes)
    return codes.astype(np.int32), firsts.filter(_NAME.is_duplicated()).select("name", "case")


def _rows_within_partitions(
    file: str, parsed: ParsedLinks, cases: Cases, matching: MatchOptions
) -> Endpoints | None:
    """For pairs such as `test_row,train_row`, where a prefix or a column's name tells the partition."""
    links, prefixes = parsed.links, (matching.from_prefix, matching.to_prefix)
    if not isinstance(links, Pairs) or not cases.listing.has_row_order:
        return None
    if cases.table.is_in_order and not any(prefixes):
        return None
    assert cases.columns.partition is not None
    keys = apply_to(
        tidy(pl.first()).str.to_lowercase().str.replace_all(r"[\W_]", ""),
        cases.table.column(cases.columns.partition),
    )
    names, codes, partitions = [], [], []
    titles = parsed.reading.from_column, parsed.reading.to_column
    for end, prefix, title in zip(("first", "second"), prefixes, titles, strict=True):
        key = folded(prefix) if prefix else re.sub(_ROW_WORD, "", folded(title or ""))
        if not len(members := (keys == key).arg_true().to_numpy()):
            return None
        rows = match_names(links.rows[end].alias("name"), cases.ids.gather(members), "row")[0]
        _check_first_row_number(file, links.rows[end], rows, len(members))
        names.append(f"{key}/" + links.rows[end].alias("name"))
        codes.append(np.where(rows == NONE, NONE, members[rows].astype(np.int32)))
        partitions.append(key)
    note = Note(f"The rows count from 0 within {quoted(partitions[0])} and {quoted(partitions[1])}.")
    return Endpoints(
        pl.concat(names), pl.concat([links.rows["place"]] * 2), np.concatenate(codes), _NO_RIVALS, (note,)
    )


def _match_file_paths(names: pl.Series, codes: Indices, cases: Cases) -> Indices:
    """An endpoint that is no id may be the path of a case's file, as a finder saw it."""
    if not len(unknown := np.flatnonzero(codes == NONE)):
        return codes
    rest = names.gather(unknown)
    distinct, codes = rest.unique(), codes.copy()
    for own in (cases.paths, cases.ids):
        if own is not None and ((by_path := cases_by_path(distinct, own, cases.listing.base)) != NONE).any():
            codes[unknown] = by_path[codes_in(rest, distinct)]
            break
    return codes


def _path_fits(names: pl.Series, ids: pl.Series, match: Match, prefix: str) -> pl.DataFrame:
    """Match each path to the id that it ends in or, failing that, to an id with the same file name."""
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
    depth = apply_to(pl.first().str.count_matches("/", literal=True).max(), ids)[0] or 0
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


def _rivals_of_cut_names(names: pl.Series, ids: pl.Series, width: int) -> pl.DataFrame:
    """A tool that cuts names at `width` makes all ids that start with those characters look the same."""
    starts = pl.DataFrame(
        {"name": ids.str.slice(0, width), "case": pl.int_range(len(ids), dtype=pl.Int32, eager=True)}
    )
    return starts.filter(_NAME.is_duplicated() & _NAME.is_in(names.implode()))


def _shared_case_warning(names: pl.Series, codes: Indices, cases: Cases) -> list[Note]:
    """Warn if two files match one case, because a link between them is then lost."""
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


def _doubtful_clusters(links: Groups, cases: Cases, matching: MatchOptions, prefix: str) -> list[Note]:
    if (
        links.doubtful.is_empty()
        or (match_names(links.doubtful, cases.ids, matching.match, prefix)[0] < 0).any()
    ):
        return []
    text = "The clusters' numbers are taken as mere names, although each fits a case."
    return [
        warning(f"{text} If they are representatives, read the file with {option('links-format', 'pairs')}.")
    ]


def _member_prefix(file: str, matching: MatchOptions) -> str:
    if matching.from_prefix and matching.to_prefix and matching.from_prefix != matching.to_prefix:
        raise refusal(
            file,
            "The members of a group have no from and to, so they take one prefix.",
            f"Give only {option('from-prefix')}.",
        )
    return matching.from_prefix or matching.to_prefix


def _check_order(file: str, cases: Cases, matching: MatchOptions) -> None:
    if matching.from_prefix or matching.to_prefix:
        raise refusal(
            file,
            "A row number takes no prefix but the name of its partition.",
            "Give both ends one, or none.",
        )
    if not cases.table.is_in_order:
        raise refusal(
            file,
            f"{option('match', 'row')} needs the order that the finder saw, "
            "and the cases are not one whole table: "
            "they come from a folder, from several lists, or from a table with rows left out.",
            "Import the table that the finder read, or write ids or paths in the link file. "
            "For rows that count within partitions, "
            f"name those with {option('from-prefix')} and {option('to-prefix')}.",
        )


def _check_first_row_number(file: str, names: pl.Series, codes: Indices, count: int) -> None:
    """Refuse row numbers that start at 1. All but the last would match, each to the wrong case."""
    if not (codes == 0).any() and (names.filter(codes == NONE).cast(pl.Float64, strict=False) == count).any():
        cause = f"The file has a row {count} and no row 0, so it seems to count from 1."
        raise refusal(
            file, cause, f"With {option('match', 'row')}, an endpoint is a number from 0 to {count - 1}."
        )


def _check_rows(file: str, links: Groups, cases: Cases, matching: MatchOptions) -> None:
    """Row numbers that are read wrongly still fit cases, so nothing later would notice."""
    if links.rows.is_empty() or matching.from_prefix or matching.to_prefix:
        return
    if (
        links.are_rows
        and matching.match != "row"
        and (cases.ids != pl.int_range(len(cases), eager=True).cast(pl.String)).any()
    ):
        hint = (
            f"Use {option('match', 'row')}. If they are ids, "
            f"name the column of each row's own id with {option('from')}."
        )
        raise refusal(file, "The lists hold row numbers, not ids.", hint)
    if links.row_count not in (None, len(cases)):
        cause = (
            f"The file has {counted(links.row_count or 0, 'row')} for {counted(len(cases), 'case')}, "
            "and no index that says which row is which case."
        )
        raise refusal(
            file, cause, f"Save it with its index, or name a column of row numbers with {option('from')}."
        )


def needs_sources(
    file: str, names: pl.Series, sources: pl.Series, cases: Cases, matching: MatchOptions
) -> bool:
    """Splink writes each id with its source table. Whether that source is needed to find the case."""
    distinct = sources.unique(maintain_order=True)
    if matching == MatchOptions() and _source_key(distinct).is_in(_known_sources(cases)).any():
        return True
    sides = sources[: len(sources) // 2], sources[len(sources) // 2 :]
    is_prefixed = bool(matching.from_prefix or matching.to_prefix) and all(
        side.n_unique() <= 1 for side in sides
    )
    are_distinct = (
        names.is_empty() or pl.DataFrame({"name": names, "source": sources}).n_unique() == names.n_unique()
    )
    # Two sources may use the same numbers as ids, even if this file shows no such clash.
    are_certain = cases.own_ids is None and (
        len(distinct) < 2 or (are_distinct and not names.str.contains(r"^[0-9]+$").all())
    )
    if is_prefixed or are_certain:
        return False
    raise refusal(
        file,
        f"Its ids count within the sources {listed(distinct.to_list())}, "
        "and it is not plain which cases those hold.",
        f"Give each partition its source's name with {option('map')}, or give the cases a column {SOURCE}. "
        f"Use no {option('match')} and no prefix.",
    )


def cases_in_sources(names: pl.Series, sources: pl.Series, cases: Cases) -> Indices:
    """The case of each name, or NONE. A partition may be named as it was before --map."""
    ids = tidied(cases.ids)
    own, wanted = _source_key(cases.sources), _source_key(sources)
    if SOURCE not in cases.table.cells.columns:
        old, new = (_source_key(pl.Series(side)) for side in zip(*cases.partitions.renamed, strict=True))
        wanted = wanted.replace({a: b for a, b in zip(old, new, strict=True) if a not in new})
    # An id that two sources share has its source before it, also in a split that was imported earlier.
    names, keys = tidied(names), own + "\0" + ids
    bare = keys if cases.own_ids is None else own + "\0" + tidied(cases.own_ids)
    codes = codes_in(wanted + "\0" + sources + "/" + names, keys)
    return np.where(codes == NONE, codes_in(wanted + "\0" + names, bare), codes)


def _known_sources(cases: Cases) -> list[str]:
    if SOURCE in cases.table.cells.columns:
        return _source_key(cases.table.column(SOURCE).drop_nulls().unique()).to_list()
    return _source_key(pl.Series([name for pair in cases.partitions.renamed for name in pair])).to_list()


def _source_key(sources: pl.Series) -> pl.Series:
    return apply_to(tidy(pl.first()).str.to_lowercase(), sources)


def settle_first_row(
    link: LinkInput, parsed: ParsedLinks, cases: Cases, matching: MatchOptions
) -> ParsedLinks:
    """Check a first row that was taken for column names: if it names two cases, it may be a link."""
    names = parsed.links.assumed_header if isinstance(parsed.links, Pairs) else None
    if names is None or not _are_cases(names, cases, matching):
        return parsed
    if link.reading.header is False:
        return read_links(replace(link, knows_names=False))
    if link.reading.header and (fits_pairs(link) or names == _PANDAS_NAMES):
        return parsed
    # --header may have been meant for the cases alone, and would cost this file a link.
    hint = (
        HEADER_HINT
        if link.reading.header is None
        else (
            f"If they are names, give them with {option('from')} and {option('to')}. "
            f"If not, import this file without {option('header')}."
        )
    )
    raise refusal(
        link.file, f"{listed(names)} could be column names or a link, since both are cases too.", hint
    )


def _are_cases(names: tuple[str, str], cases: Cases, matching: MatchOptions) -> bool:
    ends = zip(names, (matching.from_prefix, matching.to_prefix), strict=True)
    return all(
        match_names(pl.Series([name]), cases.ids, matching.match, prefix)[0][0] != NONE
        for name, prefix in ends
    )
