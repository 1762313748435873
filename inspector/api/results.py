"""A split's pairs and cases as frames, and a summary as a notebook shows it."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import polars as pl

from inspector.base.arrays import Flags
from inspector.base.words import counted, shown
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.state import SplitState

_ROWS_SHOWN = 10


def pairs_frame(state: SplitState) -> pl.DataFrame:
    """A row for each link of the original, those across partitions first."""
    split, evidence = state.split, state.split.evidence
    names, (first, second) = pl.Series(split.partitions), split.links.T
    nothing = pl.repeat(None, len(first), dtype=pl.String, eager=True)
    frame = pl.DataFrame(
        {
            "first": split.ids.gather(first),
            "second": split.ids.gather(second),
            "first_partition": names.gather(split.partition[first]),
            "second_partition": names.gather(split.partition[second]),
            "crossing": split.partition[first] != split.partition[second],
            "source": evidence.sources.column() if evidence else nothing,
            "score": pl.Series(evidence.scores).fill_nan(None) if evidence else nothing.cast(pl.Float64),
        }
    )
    return frame.sort("crossing", descending=True, maintain_order=True)


def leaked_frame(state: SplitState) -> pl.DataFrame:
    """A row for each case of the original in a component that spans partitions."""
    original = SplitState.of(state.split).components
    number = np.cumsum(original.size > 0) - 1  # as in the result of `check`
    return _cases(state, original.mixed[original.lead], component=pl.Series(number[original.lead]))


def excluded_frame(state: SplitState) -> pl.DataFrame:
    """A row for each case that the review excludes."""
    return _cases(state, state.partition == EXCLUDED)


def moved_frame(state: SplitState) -> pl.DataFrame:
    """A row for each case that the review moves, with the partition that it goes `to`."""
    after = state.partition
    is_moved = (after != EXCLUDED) & (after != state.split.partition)
    return _cases(state, is_moved, to=pl.Series(state.split.partitions).gather(after))


def _cases(state: SplitState, is_wanted: Flags, **more: pl.Series) -> pl.DataFrame:
    """In the order of the source."""
    split = state.split
    columns = {"id": split.ids, "partition": pl.Series(split.partitions).gather(split.partition)}
    if split.labels is not None:
        columns["label"] = split.labels.column()
    cases = np.flatnonzero(is_wanted)
    return pl.DataFrame(columns | more)[cases[np.argsort(split.rows[cases])]]


def notebook_html(headline: str, lines: Sequence[str], frames: Mapping[str, pl.DataFrame]) -> str:
    """The headline, the start of each frame that has rows, and the whole summary folded away."""
    parts = [f"<p><strong>{escape(headline)}</strong></p>"]
    for name, frame in frames.items():
        if frame.height:
            parts += [f"<p><code>.{name}</code> has {counted(frame.height, 'row')}.</p>", _table(frame)]
    summary = text_html("\n".join(lines))
    parts.append(f"<details><summary>Summary</summary>{summary}</details>")
    # These classes keep MathJax from reading a dollar sign in an id as the start of a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def text_html(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{escape(text)}</pre>'


def _table(frame: pl.DataFrame) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        texts = (
            "" if cell is None else f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells
        )
        return "<tr>" + "".join(f"<{tag}>{escape(shown(text))}</{tag}>" for text in texts) + "</tr>"

    rows = (row("td", cells) for cells in frame.head(_ROWS_SHOWN).iter_rows())
    return f"<table><thead>{row('th', frame.columns)}</thead><tbody>{''.join(rows)}</tbody></table>"
