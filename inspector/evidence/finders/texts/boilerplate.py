"""Telling boilerplate from content, by how many otherwise different cases hold a text.

A whole field can be boilerplate, such as a system prompt or a stock answer. So can a part of many fields,
which is a template. A long text that many cases share may also be a passage that they all draw on. Where the
counts cannot tell, the text is set aside and its holders become a suspected group.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices, ascending, distinct
from inspector.evidence.finders.texts.columns import PROSE, UNSPACED_SCRIPT
from inspector.evidence.finders.texts.trigrams import runs

MAX_HOLDERS = 20  # a text that more cases hold is common
_FEW_HOLDERS, _MAX_SHARE = 5, 0.1  # so is one that more than these few hold, if they are this share of all
# Sizes are in bytes of UTF-8, in which a Chinese character counts for about as much as it says.
_SHORT, _PASSAGE = 48, 240
LABEL_MARK = "\u2029"  # a paragraph separator, which counts as a space
_LABEL, _MAX_LABELS = r"[#*]* ?\p{Lu}\p{L}{0,15}(?: \p{L}{1,15})?:", 100
_TEMPLATE_WORDS = 10  # in a row
_MIN_OWN = 24  # a field with fewer bytes of its own is little else than its template
_MAX_VERSIONS = 100  # of one text; a larger family is too costly to link pair by pair

Shingles = tuple[Indices, Indices]


def _is_common(holders: pl.Expr, cases: int) -> pl.Expr:
    return (holders > MAX_HOLDERS) | ((holders > _FEW_HOLDERS) & (holders >= _MAX_SHARE * cases))


def judged_fields(fields: pl.DataFrame, cases: int) -> pl.DataFrame:
    """Adds `is_common`, `is_content` and `is_suspect` to the fields of `cases` different cases.

    `fields` has a row for each field in order, with `case`, `column`, `text`, `is_system`, `is_nested`, and
    `holders`, which counts the different cases that hold the text.
    """
    size, holders, is_system = pl.col("size"), pl.col("holders"), pl.col("is_system")
    fields = fields.with_row_index("row").with_columns(size=pl.col("text").str.len_bytes())
    is_alone = pl.len().over("case") == 1
    is_first = pl.col("row") == pl.col("row").filter(~is_system).min().over("case")
    is_question = ~pl.col("is_nested") & pl.col("text").str.contains(r"[?？]\s*$")
    fields = fields.with_columns(is_alone=is_alone, is_prompt=is_first.fill_null(False) | is_question)
    # A stock answer stands out in a column whose texts are mostly repeated less.
    usual = holders.filter(pl.col("text").is_first_distinct()).median().over("column")
    is_stock = (size < _PASSAGE) & ~pl.col("is_prompt") & (holders > _FEW_HOLDERS) & (holders > 3 * usual)
    fields = fields.with_columns(
        is_common=_is_common(holders, cases) | is_stock | (is_system & (holders > 1))
    )
    is_left = ~pl.col("is_common") & ~is_system
    is_main = pl.col("is_prompt") | (size == size.filter(is_left).max().over("case"))
    is_telling = (size >= _SHORT) | (is_main & pl.col("text").str.contains(PROSE))
    share = holders / cases
    may_be_passage = (size >= _PASSAGE) & (share <= pl.when(is_system).then(0.02).otherwise(0.5))
    may_be_rated = (size >= _SHORT) & pl.col("is_prompt") & (share < _MAX_SHARE)
    return fields.with_columns(
        is_content=~pl.col("is_common") & (pl.col("is_alone") | (~is_system & is_telling)),
        is_suspect=pl.col("is_common") & (may_be_passage | may_be_rated),
    )


def without_labels(texts: pl.Series, cases: int) -> pl.Series:
    """Puts LABEL_MARK in place of each label that commonly begins a line, such as "Question:"."""
    labels = texts.str.extract_all(f"(?m)^{_LABEL}").list.unique().explode().drop_nulls()
    counts = labels.alias("label").value_counts(name="holders").filter(_is_common(pl.col("holders"), cases))
    commonest = counts.sort("holders", "label", descending=True)["label"].head(_MAX_LABELS)
    pattern = "|".join(commonest.str.escape_regex())
    return texts.str.replace_all(f"(?m)^(?:{pattern})", LABEL_MARK) if pattern else texts


class Templates(NamedTuple):
    wordings: pl.Series  # without their templates, or null where too little is left
    had_one: Flags
    example: str  # words of the commonest template
    suspects: list[Indices]  # families of wordings that may share a passage, or be versions of one text


def without_templates(wordings: pl.Series, cases: int) -> Templates:
    """Takes out each run of ten words that is common among these wordings.

    Wordings with the same commonest run are a family. Where they hold little else, they are versions of one
    text and not otherwise different, so a small family of that kind stays whole.
    """
    parts = runs(wordings.str.len_bytes().to_numpy(), 4_000_000)
    shingles = [_shingles(wordings[part]) for part in parts]
    common = _common_shingles(shingles, cases)
    if common.is_empty():
        return Templates(wordings, np.zeros(len(wordings), bool), "", [])
    split = pl.concat(
        _split(wordings[part], each, common).with_columns(pl.col("wording") + part.start)
        for part, each in zip(parts, shingles, strict=True)
    )
    is_bare, members = pl.col("new_bytes") < _MIN_OWN, pl.len().over("family")
    split = split.with_columns(is_bare=is_bare)
    split = split.join(_bare_shares(split, parts, shingles), "family", maintain_order="left")
    is_minority, are_versions = members <= cases / 2, pl.col("bare_share") > 0.5
    split = split.with_columns(is_whole=(members <= _MAX_VERSIONS) & is_minority & (is_bare | are_versions))
    template_bytes = wordings.str.len_bytes().gather(split["wording"]) - split["own"].str.len_bytes()
    split = split.with_columns(template_bytes=template_bytes)
    is_passage = (pl.col("template_bytes").median().over("family") >= _PASSAGE) & is_minority
    is_passage &= members > _FEW_HOLDERS
    is_hidden = ((pl.col("own") == "") & ~pl.col("is_whole")).any().over("family")
    is_stripped = ~pl.col("is_whole")
    is_divided = pl.col("is_whole").any().over("family")  # some look like versions, and others do not
    is_doubtful = are_versions | is_passage | is_hidden | is_divided
    suspects = split.filter(is_stripped.any().over("family") & is_doubtful)
    stripped = split.filter(is_stripped)
    had_one = np.zeros(len(wordings), bool)
    had_one[stripped["wording"].to_numpy()] = True
    own = stripped.select(pl.when(pl.col("own").str.len_bytes() >= _MIN_OWN).then("own")).to_series()
    commonest = stripped.sort(members, descending=True, maintain_order=True)["wording"][:1]
    families = suspects.group_by("family", maintain_order=True).agg("wording")["wording"]
    return Templates(
        wordings.clone().scatter(stripped["wording"], own),
        had_one,
        _template_of(wordings.gather(commonest), common) if len(commonest) else "",
        [each.to_numpy() for each in families],
    )


def _bare_shares(split: pl.DataFrame, parts: list[slice], shingles: list[Shingles]) -> pl.DataFrame:
    """For the run of each `family`: the share of all the wordings that have it which are bare."""
    is_family = pl.col("family").is_in(split["family"].unique().implode())
    held = pl.concat(
        pl.DataFrame({"wording": owners.astype(np.int64) + part.start, "family": hashes}).filter(is_family)
        for part, (owners, hashes) in zip(parts, shingles, strict=True)
    )
    held = held.join(split.select("wording", "is_bare"), "wording")
    return held.group_by("family").agg(bare_share=pl.col("is_bare").mean())


def _words(wordings: pl.Series) -> pl.Series:
    """In a script without spaces, each character counts as a word."""
    spaced = wordings.str.replace_all(f"({UNSPACED_SCRIPT}) ?", "$1 ").str.strip_chars_end(" ")
    return spaced.str.split(" ")


def _shingles(wordings: pl.Series) -> Shingles:
    """For each word: its wording, and the hash of the run that it begins, or 0 if too few words follow."""
    words = _words(wordings)
    owners = np.repeat(np.arange(len(words), dtype=np.int32), words.list.len().to_numpy())
    codes = words.explode().hash().to_numpy()
    count = max(0, len(codes) - _TEMPLATE_WORDS + 1)
    hashes = np.zeros(len(codes), np.uint64)
    for shift in range(_TEMPLATE_WORDS):
        hashes[:count] *= np.uint64(0x9E3779B97F4A7C15)
        hashes[:count] += codes[shift : shift + count]
    hashes[:count] *= owners[:count] == owners[_TEMPLATE_WORDS - 1 :]
    return owners, hashes.view(np.int64)


def _common_shingles(shingles: list[Shingles], cases: int) -> pl.DataFrame:
    """Each common run's `hash`, and its `holders`."""
    ordered = ascending(np.concatenate([hashes[hashes != 0] for _, hashes in shingles]))
    frequent = pl.Series(distinct(ordered[_FEW_HOLDERS:][ordered[_FEW_HOLDERS:] == ordered[:-_FEW_HOLDERS]]))
    held = (
        pl.DataFrame({"wording": owners, "hash": hashes})
        .filter(pl.col("hash").is_in(frequent.implode()))
        .unique()
        for owners, hashes in shingles
    )
    return pl.concat(held).group_by("hash").len("holders").filter(_is_common(pl.col("holders"), cases))


def _split(wordings: pl.Series, shingles: Shingles, common: pl.DataFrame) -> pl.DataFrame:
    """For each `wording` with a common run: its `family`, its `own` words, and the `new_bytes` among them."""
    words = _marked_words(wordings, shingles, common)
    families = words.filter(pl.col("holders") > 0).group_by("wording", maintain_order=True)
    split = families.agg(family=pl.col("hash").get(pl.col("holders").arg_max()))
    # A changed word breaks the runs around it. Its neighbours are not new if a template has the same pairs
    # of words, or most of the family does.
    word, in_template = pl.col("word"), pl.col("is_template")
    words = words.with_columns(pair=word.hash() ^ word.hash(1).shift(-1))
    template_pairs = words.filter(in_template & in_template.shift(-1))["pair"].unique()
    own = words.filter(~in_template).join(
        split.with_columns(members=pl.len().over("family")), "wording", maintain_order="left"
    )
    is_usual = 2 * pl.len().over("family", "pair") > pl.col("members").clip(2)
    own = own.with_columns(is_known=is_usual | pl.col("pair").is_in(template_pairs.implode()))
    own = own.with_columns(is_new=~(pl.col("is_known") | pl.col("is_known").shift(1, fill_value=False)))
    own = own.group_by("wording").agg(own=word, new_bytes=(word.filter("is_new").str.len_bytes() + 1).sum())
    return split.join(own, "wording", "left", maintain_order="left").with_columns(
        _joined(pl.col("own")).fill_null(""), pl.col("new_bytes").fill_null(0)
    )


def _marked_words(wordings: pl.Series, shingles: Shingles, common: pl.DataFrame) -> pl.DataFrame:
    """Each word, with the holders of the common run that it begins, and whether it lies in any such run."""
    owners, hashes = shingles
    holders = pl.Series(hashes).replace_strict(common["hash"], common["holders"], default=0)
    is_template = np.convolve((holders > 0).to_numpy(), np.ones(_TEMPLATE_WORDS, bool))[: len(hashes)]
    words = {"wording": owners.astype(np.int64), "word": _words(wordings).explode(), "hash": hashes}
    return pl.DataFrame(words).with_columns(holders=holders, is_template=is_template)


def _template_of(wording: pl.Series, common: pl.DataFrame) -> str:
    words = _marked_words(wording, _shingles(wording), common).filter("is_template")
    return str(words.select(_joined(pl.col("word").implode())).item())


def _joined(words: pl.Expr) -> pl.Expr:
    return words.list.join(" ").str.replace_all(f"({UNSPACED_SCRIPT}) ", "$1")
