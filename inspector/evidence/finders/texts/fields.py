"""The texts of cases, field by field. A field is a cell, a message of a chat, or a text file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from blake3 import blake3

from inspector.base.arrays import Flags, Indices, distinct
from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted
from inspector.evidence.finders.texts.boilerplate import (
    Templates,
    judged_fields,
    without_labels,
    without_templates,
)
from inspector.evidence.finders.texts.columns import plain_texts, texts_in
from inspector.evidence.finders.texts.wording import wording

MAX_CHARACTERS = 1_000_000_000
_SCHEMA = pl.Schema({"case": pl.Int32(), "text": pl.String(), "is_system": pl.Boolean()})


@dataclass(frozen=True, eq=False)
class Fields:
    """The distinct fields that are not boilerplate. Finders compare their wordings, each of which stands for
    all the cases that hold it.
    """

    texts: pl.Series  # as they are written
    wording_of: Indices  # for each text
    had_template: Flags  # for each text, whether its wording lacks a template or a label
    wordings: pl.Series  # without templates; null for a text that is only searched for others, as a page is
    readable: pl.Series  # each text with LABEL_MARK for its labels, or its wording if it had a template
    holders: pl.Series  # for each wording, the list of its cases
    equal: list[Indices]  # groups of cases that have the very same field
    covered: Flags  # for each case, whether it has a text that is not boilerplate
    suspects: list[Indices]  # groups of cases that share a text which may be a passage
    notes: tuple[str, ...]  # on what was set aside

    def plainest_texts(self) -> Indices:
        """For each wording, the first text that has it, and one with no template if there is any."""
        order = np.argsort(self.had_template, kind="stable")
        texts: Indices = order[np.unique(self.wording_of[order], return_index=True)[1]]
        return texts


def field_digest(text: str) -> str:
    """Names a field in a split's record, whichever column or message holds it."""
    return blake3(text.encode(errors="replace")).hexdigest(8)


def fields_of(whole_texts: pl.Series, columns: Sequence[pl.Series] = ()) -> Fields:
    """`whole_texts` has all of each case's text. Without `columns`, that is the case's one field."""
    if whole_texts.str.len_chars().cast(pl.Int64).sum() > MAX_CHARACTERS:
        cause = f"The texts hold more than the limit of {MAX_CHARACTERS:,} characters."
        raise refusal("", cause, f"Name fewer columns with {option('text')}.")
    cases = whole_texts.drop_nulls().n_unique()
    fields = judged_fields(_all_fields(whole_texts, columns), cases)
    is_content = pl.col("is_content")
    texts = (
        fields.filter(is_content | (~pl.col("is_common") & pl.col("is_system")))
        .group_by("text", maintain_order=True)
        .agg(pl.col("case").unique(maintain_order=True), is_content.any())
    )
    unlabelled = without_labels(texts["text"], cases)
    templates = without_templates(wording(unlabelled), cases)
    texts = texts.with_columns(wording=pl.when(is_content).then(templates.wordings.replace("", None)))
    wording_of, wordings = _by_wording(texts)
    covered = np.zeros(len(whole_texts), bool)
    covered[texts["case"].explode().drop_nulls().to_numpy()] = True
    passages = fields.filter("is_suspect").group_by("text", maintain_order=True).agg("case")["case"]
    suspects = [*passages, *(texts["case"].gather(family).explode() for family in templates.suspects)]
    return Fields(
        texts["text"],
        wording_of,
        templates.had_one | (unlabelled != texts["text"]).to_numpy(),
        wordings["wording"],
        unlabelled.zip_with(pl.Series(~templates.had_one), templates.wordings),
        wordings["case"],
        [np.array(each, np.int32) for each in texts["case"].filter(texts["case"].list.len() > 1).to_list()],
        covered,
        [distinct(each.to_numpy()) for each in suspects],
        _notes(fields, templates, int((whole_texts.is_not_null().to_numpy() & ~covered).sum())),
    )


def _all_fields(whole_texts: pl.Series, columns: Sequence[pl.Series]) -> pl.DataFrame:
    """In the form that `judged_fields` takes. Cases with the same whole text count as one holder."""
    tables = [_fields_in(column) for column in columns] or [_plain_fields(whole_texts)]
    fields = pl.concat(table.with_columns(column=number) for number, table in enumerate(tables))
    fields = fields.with_columns(text=plain_texts(fields["text"])).drop_nulls("text")
    fields = fields.sort("case", maintain_order=True)
    is_counted = whole_texts.is_first_distinct().gather(fields["case"])
    fields = fields.with_columns(is_counted=is_counted & pl.struct("case", "text").is_first_distinct())
    return fields.with_columns(holders=pl.col("is_counted").sum().over("text"))


def _plain_fields(cells: pl.Series) -> pl.DataFrame:
    cases = np.arange(len(cells), dtype=np.int32)
    return pl.DataFrame({"case": cases, "text": cells}).with_columns(is_system=False, is_nested=False)


def _fields_in(column: pl.Series) -> pl.DataFrame:
    if not column.dtype.is_nested():
        column = column.cast(pl.String)
        if not column.str.contains(r"^[\[{]").any():
            return _plain_fields(column)
    rows = [(case, *field) for case, cell in enumerate(column.to_list()) for field in texts_in(cell)]
    return pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(is_nested=pl.len().over("case") > 1)


def _by_wording(texts: pl.DataFrame) -> tuple[Indices, pl.DataFrame]:
    """The number of each text's wording, and each `wording` with its cases. No two null ones are the same."""
    row = pl.col("row")
    first = pl.when(pl.col("wording").is_null()).then(row).otherwise(row.first().over("wording"))
    texts = texts.with_row_index("row").with_columns(number=first.rank("dense") - 1)
    held = texts.select("number", "case").explode("case").unique().sort("number", "case")
    holders = held.group_by("number", maintain_order=True).agg("case")["case"]
    wordings = texts.filter(pl.col("number").is_first_distinct())["wording"]
    return texts["number"].to_numpy().astype(np.int32), pl.DataFrame([wordings, holders])


def _notes(fields: pl.DataFrame, templates: Templates, emptied: int) -> tuple[str, ...]:
    notes = []
    common = fields.filter("is_common").sort("holders", descending=True, maintain_order=True)["text"]
    if len(common := common.unique(maintain_order=True)):
        names = listed(common[:3].to_list(), 3, len(common))
        notes.append(f"Texts that many different cases hold were set aside as boilerplate: {names}.")
    if count := int(templates.had_one.sum()):
        example = quoted(templates.example)
        notes.append(f"Templates were set aside in {counted(count, 'field')}. The commonest is {example}.")
    if count := fields.filter(~pl.col("is_content") & ~pl.col("is_common") & ~pl.col("is_system")).height:
        notes.append(f"Short fields beside a case's main text link nothing: {count:,} were set aside.")
    if emptied:
        notes.append(f"Nothing else was left to compare in {counted(emptied, 'case')}.")
    return tuple(notes)
