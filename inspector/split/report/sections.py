"""What report.html says of a split."""

from dataclasses import replace

import numpy as np

from inspector.base.arrays import Indices, distinct, key_pairs
from inspector.base.words import counted, shown
from inspector.review.kind import Bar, Figure, Outcome, ReportRow, ReportTable, Section
from inspector.split.cautions import Cautions
from inspector.split.component_list import ListQuery, listing
from inspector.split.report.overview import leak_sections, score_sections
from inspector.split.scenes.component import draw_case
from inspector.split.scenes.overview import draw_overview
from inspector.split.scoring.score import LeakScore
from inspector.split.state import SplitState
from inspector.split.summary import SplitSummary, label_counts, leak_matrix, summarise

_MAX_PARTITIONS, _MAX_COLUMNS, _MAX_LABEL_ROWS = 30, 10, 30
_MAX_CHANGES, _MAX_CARDS = 4, 60


def sections(outcome: Outcome[SplitState], score: LeakScore | None) -> list[Section]:
    doubts = outcome.first.split.metadata.warnings
    costs = Cautions.of_review(outcome.state).texts[:_MAX_PARTITIONS]
    return [
        *([Section("Reasons to doubt a pass", " ".join(doubts))] if doubts else []),
        *([Section("What the repair has cost", " ".join(costs))] if costs else []),
        *(score_sections(score) if score else []),
        *leak_sections(outcome),
        *(replace(section, is_detail=True) for section in _details(outcome.first, outcome.state)),
    ]


def _details(first: SplitState, state: SplitState) -> list[Section]:
    before, after = summarise(first), summarise(state)
    parts = [_totals(before, after), _sizes(first, before, after)]
    if not state.valid:
        rows = listing(state, ListQuery())
        figure = Figure(
            draw_overview(state, rows, "mixed component", _MAX_CARDS), "The worst first.", wide=True
        )
        text = f"{counted(len(rows), 'component')} still mixed."
        parts += [Section("Leaks that remain", text, figures=[figure]), _matrix("Where they are", state)]
    if not first.valid and after != before:
        parts.append(_matrix("Leaks in the original", first))
    if first.split.labels is not None:
        parts.append(_labels(first, state))
    if figures := _largest_changes(first, state):
        parts.append(Section("The largest changes", figures=figures))
    return parts


def _totals(before: SplitSummary, after: SplitSummary) -> Section:
    titles = "Cases", "Components", "Mixed components", "Crossing links"
    columns = ((sum(each.sizes), each.components, each.mixed, each.crossing) for each in (before, after))
    return Section(
        "Before and after",
        table=ReportTable(("", "Before", "After"), list(zip(titles, *columns, strict=True))),
    )


def _sizes(first: SplitState, before: SplitSummary, after: SplitSummary) -> Section:
    largest = max(*before.sizes, *after.sizes, 1)
    sizes = list(zip(first.split.partitions, before.sizes, after.sizes, strict=True))
    rows: list[ReportRow] = [
        (name, Bar(old, old / largest, code), Bar(new, new / largest, code), _difference(old, new))
        for code, (name, old, new) in enumerate(sizes[:_MAX_PARTITIONS])
    ]
    header = "Partition", "Before", "After", "Change"
    return Section("Sizes", _cut_note(len(rows), len(sizes), "partition"), ReportTable(header, rows))


def _matrix(title: str, state: SplitState) -> Section:
    names = state.split.partitions[:_MAX_COLUMNS]
    matrix = leak_matrix(state, len(names)).tolist()
    rows: list[ReportRow] = [
        (name, *("–" if row == column else count for column, count in enumerate(matrix[row])))
        for row, name in enumerate(names)
    ]
    text = "How many cases of the row's partition share a component with the column's. "
    text += _cut_note(len(names), len(state.split.partitions), "partition")
    return Section(title, text, ReportTable(("", *names), rows))


def _labels(first: SplitState, state: SplitState) -> Section:
    split = first.split
    assert split.labels is not None
    before, after = label_counts(first, first.partition), label_counts(state, state.partition)
    largest = np.maximum(np.maximum(before, after).max(axis=0), 1)
    width = min(len(split.partitions), _MAX_COLUMNS)
    changed_most = np.argsort(-np.abs(after - before).sum(axis=1), kind="stable")[: _MAX_LABEL_ROWS // width]
    rows: list[ReportRow] = [
        (
            split.labels.names[label] if code == 0 else "",
            split.partitions[code],
            *(
                Bar(int(counts[label, code]), counts[label, code] / largest[code], code)
                for counts in (before, after)
            ),
            _difference(int(before[label, code]), int(after[label, code])),
        )
        for label in np.sort(changed_most).tolist()
        for code in range(width)
    ]
    text = "Bars compare the labels within a partition."
    if len(changed_most) < len(before):
        text += f" These are the {len(changed_most)} that changed most, of {len(before):,}."
    return Section("Labels", text, ReportTable(("Label", "Partition", "Before", "After", "Change"), rows))


def _largest_changes(first: SplitState, state: SplitState) -> list[Figure]:
    decisions = state.decisions
    links = key_pairs(np.concatenate([decisions.revoked, decisions.declared]))[:, 0]
    touched: Indices = np.concatenate(
        [np.flatnonzero(state.partition != first.partition), links, decisions.left & 0xFFFFFFFF]
    )
    roots = first.index.lead[touched]
    changes, figures = np.bincount(roots), []
    changed = distinct(roots)
    for root in changed[np.argsort(-changes[changed], kind="stable")[:_MAX_CHANGES]].tolist():
        case = int(touched[roots == root][0])
        name = f"{shown(first.split.id(root), 40)}, {counted(int(first.index.size[root]), 'case')}"
        figures += [
            Figure(draw_case(first, case), f"Before: {name}"),
            Figure(draw_case(state, case), f"After {counted(int(changes[root]), 'change')}"),
        ]
    return figures


def _difference(old: int, new: int) -> str:
    if old == new:
        return "none"
    return f"{new - old:+,} ({(new - old) / old:+.1%})" if old else f"{new:+,}"


def _cut_note(listed: int, total: int, noun: str) -> str:
    return f"The first {listed} of {counted(total, noun)}." if listed < total else ""
