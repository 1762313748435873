"""A column of scores."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Floats
from inspector.split.importing.cells import missing


@dataclass(frozen=True, eq=False)
class LinkScores:
    """`values` are NaN where the cell is missing, or is `unreadable`."""

    cells: pl.Series
    values: Floats
    unreadable: Flags

    @property
    def range(self) -> tuple[float, float] | None:
        finite = self.values[np.isfinite(self.values)]
        return (float(finite.min()), float(finite.max())) if len(finite) else None


def scores_in(cells: pl.Series) -> LinkScores:
    text = cells.fill_null("").str.strip_chars()
    values = text.cast(pl.Float64, strict=False)
    if not values.has_nulls():
        return LinkScores(text, values.to_numpy(), np.zeros(len(text), bool))
    if _has_decimal_commas(text):
        values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return LinkScores(
        text, values.fill_null(np.nan).to_numpy(), (values.is_null() & ~missing(text)).to_numpy()
    )


def typed_score(text: str) -> float:
    """Read as a cell is. What is no number becomes infinity, which no threshold may be."""
    score = float(scores_in(pl.Series([text])).values[0])
    return score if np.isfinite(score) else np.inf


def number(score: float) -> str:
    return f"{score:.6g}"


def _has_decimal_commas(text: pl.Series) -> bool:
    """`1,234` could be a thousand, so some cell must leave no doubt."""
    certain = text.str.contains(r"^[-+]?\d*,\d+([eE][-+]?\d+)?$") & ~text.str.contains(
        r"^[-+]?[1-9]\d{0,2},\d{3}$"
    )
    return bool(certain.any()) and not text.str.contains(r"\d\.\d").any()
