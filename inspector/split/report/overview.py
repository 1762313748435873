"""The start of a split's report, which a lead reads in a minute: the score, the leaks, and some pairs."""

import numpy as np
from PIL import Image

from inspector.base.arrays import Indices
from inspector.base.pictures import NoPicture, encoded
from inspector.base.words import counted, listed, quoted, shown
from inspector.drawing.palette import Ink
from inspector.review.kind import Bar, Exhibit, ExhibitPair, Outcome, ReportRow, ReportTable, Section
from inspector.split.duplicates import conflict_counts, source_name
from inspector.split.format.metadata import FinderRecord, SourceRecord
from inspector.split.judging.queue import Judgement, PairFilter, PairQueue, conflicting_pairs, pair_queue
from inspector.split.judging.viewing import CaseReader, Shown
from inspector.split.scoring.score import CAVEAT, SCORE_INKS, LeakScore, Mean
from inspector.split.state import SplitState
from inspector.split.summary import LabelLeaks, summarise

_MAX_PARTITIONS, _MAX_LABELS, _MAX_PAIRS, _MAX_CONFLICTS, _MAX_SOURCES = 12, 6, 4, 30, 20
_SIDE, _MAX_LETTERS = 320, 800
# Reports get shared, so a split from elsewhere must not be able to pull any of the reviewer's files into one.
_TEXT_SUFFIXES = (".txt", ".text", ".md")
_THRESHOLDS = {"min-score": "at least", "max-score": "at most"}


def score_sections(score: LeakScore) -> list[Section]:
    def bar(name: str, mean: Mean, text: str) -> Bar:
        return Bar(mean.cases, score.share(mean), SCORE_INKS[name], text)

    rows = [(name, mean.cases, bar(name, mean, score.figure(mean))) for name, mean in score.means.named()]
    text = " ".join([score.conclusion, CAVEAT, *score.warnings])
    by_label: list[ReportRow] = [
        (label, *(bar(name, mean, f"{score.figure(mean)} of {mean.cases:,}") for name, mean in means.named()))
        for label, means in list(score.by_label.items())[: 3 * _MAX_LABELS]
    ]
    source = " ".join([f"{score.title}, SHA-256 {score.predictions.sha256}.", *score.predictions.notes])
    if len(by_label) < len(score.by_label):
        source += f" These are the {len(by_label)} labels with most leaked cases; score.json has all."
    header = quoted(score.predictions.partition, 30), "Cases", score.measure
    return [
        Section("The score, with and without the leaks", text, ReportTable(header, rows)),
        Section(
            "The score by label",
            source,
            ReportTable(("Label", *SCORE_INKS), by_label) if by_label else None,
            is_detail=True,
        ),
    ]


def leak_sections(outcome: Outcome[SplitState]) -> list[Section]:
    first, state = outcome.first, outcome.state
    parts = [_by_partition(first, state)]
    if first.labels is not None and not first.valid:
        parts += _by_label(first)
    if len(queue := pair_queue(state.in_original_partitions(), PairFilter())):
        parts.append(_samples(outcome, queue))
    return [*parts, *_conflicts(first, state), *_evidence(first)]


def _leaked(leaked: int, size: int) -> Bar:
    share = leaked / max(size, 1)
    return Bar(leaked, share, Ink.WRONG, f"{leaked:,} of {size:,} ({share:.1%})")


def _by_partition(first: SplitState, state: SplitState) -> Section:
    summaries, names = (summarise(first), summarise(state)), first.split.partitions
    rows: list[ReportRow] = [
        (name, *(_leaked(each.affected[code], each.sizes[code]) for each in summaries))
        for code, name in enumerate(names[:_MAX_PARTITIONS])
    ]
    text = f"In the original, {summaries[0].share}. " * (not first.valid and state is not first)
    text += "A case is leaked when links join it, however indirectly, to a case of another partition."
    text += f" These are the first {len(rows)} partitions." * (len(rows) < len(names))
    return Section("Leaks by partition", text, ReportTable(("Partition", "In the original", "Now"), rows))


def _by_label(first: SplitState) -> list[Section]:
    split, share = first.split, summarise(first).share
    assert split.labels is not None
    leaks = LabelLeaks.of(first, share.partitions)
    sizes, leaked = leaks.sizes, leaks.leaked
    worst = leaks.worst_first()[: min(_MAX_LABELS, np.count_nonzero(leaked))].tolist()
    rows = [(split.labels.names[label], _leaked(int(leaked[label]), int(sizes[label]))) for label in worst]
    labels = counted(int(np.count_nonzero(sizes)), "label")
    text = f"In the original, {np.count_nonzero(leaked):,} of {labels} had a leaked {share.subject}."
    text += " These had the most." * (len(rows) < int(np.count_nonzero(leaked)))
    return [Section("Leaks by label", text, ReportTable(("Label", "Leaked"), rows))] if rows else []


def _samples(outcome: Outcome[SplitState], queue: PairQueue) -> Section:
    first, reader, judgements = (
        outcome.first,
        CaseReader(outcome, _TEXT_SUFFIXES),
        queue.judgements(outcome.state),
    )
    unjudged, confirmed, rejected = np.bincount(judgements, minlength=len(Judgement))
    text = (
        f"Of {counted(len(queue), 'pair')} across the original's partitions, {confirmed:,} are confirmed "
        f"and {rejected:,} rejected; {unjudged:,} are not judged, and count as links."
    )
    standing = np.flatnonzero(judgements != Judgement.REJECTED)
    pairs = []
    for row in standing[
        np.linspace(0, len(standing) - 1, min(len(standing), _MAX_PAIRS)).astype(int)
    ].tolist():
        ends = queue.ends[row].tolist()
        contents = reader.pair(ends[0], ends[1], _SIDE)
        if not all(side is NoPicture.NO_PATH for side in contents.sides):
            facts = [queue.evidence(row), Judgement(judgements[row]).name.lower()]
            sides = [_exhibit(first, case, side) for case, side in zip(ends, contents.sides, strict=True)]
            pairs.append(ExhibitPair(f"{', '.join(facts)}. {contents.remark}", sides))
    text += " These are evenly spread from the least certain to the most." * (len(pairs) > 1)
    return Section("Pairs", text, pairs=pairs)


def _exhibit(state: SplitState, case: int, content: Shown) -> Exhibit:
    name, facts = state.split.id(case), _place(state, case, state.partition)
    if isinstance(content, Image.Image):
        return Exhibit(name, facts, encoded(content, _SIDE))
    if isinstance(content, NoPicture):
        return Exhibit(
            name, facts, pieces=[("(Not shown: the file is missing, or is no picture or plain text.)", False)]
        )
    pieces, room = [], _MAX_LETTERS
    for piece, differs in content:
        if room > 0:
            pieces.append((piece if len(piece) < room else f"{piece[:room]}…", differs))
        room -= len(piece)
    return Exhibit(name, facts, pieces=pieces)


def _place(state: SplitState, case: int, partition: Indices) -> str:
    label = state.labels.name(case) if state.labels else ""
    return " · ".join(filter(None, [state.split.partitions[partition[case]], shown(label)]))


def _conflicts(first: SplitState, state: SplitState) -> list[Section]:
    before, after = conflict_counts(first), conflict_counts(state)
    if not before and not after:
        return []
    text = "These are duplicates whose labels differ. They do not change the verdict. "
    text += f"In the original: {before or 'none'}. Now: {after or 'none'}."
    source = first if before else state
    pairs = conflicting_pairs(source)
    rows = [
        [cell for case in pair for cell in (first.split.id(case), _place(source, case, source.partition))]
        for pair in pairs[:_MAX_CONFLICTS]
    ]
    table = ReportTable(("Case", "Partition and label") * 2, rows)
    more = f"The first {len(rows)}; the window lists them all." if len(pairs) > len(rows) else ""
    title = f"Label conflicts {'in the original' if before else 'now'}"
    return [Section("Label conflicts", text), Section(title, more, table, is_detail=True)]


def _evidence(state: SplitState) -> list[Section]:
    """A row for each source of links. A finder or a link file that gave none is evidence too."""
    stored, evidence = state.split.metadata, state.split.evidence
    finders = {each.source: each for each in stored.scan.finders} if stored.scan else {}
    files = {each.name: each for record in stored.imports for each in record.sources if each.role == "links"}
    codes = {} if evidence is None else {name: code for code, name in enumerate(evidence.sources.names)}
    names, rows = list(dict.fromkeys([*finders, *files, *codes])), []
    for name in names[:_MAX_SOURCES]:
        scores = (
            evidence.scores[evidence.sources.codes == codes[name]]
            if evidence and name in codes
            else np.empty(0)
        )
        known, file = scores[~np.isnan(scores)], files.get(name) or files.get(source_name(name))
        span = dict.fromkeys(f"{each:.3g}" for each in (known.min(), known.max())) if len(known) else "–"
        what, threshold = (
            _finder(finders[name]) if name in finders else _link_file(file) if file else ("–", "–")
        )
        rows.append((name, len(scores), threshold, " to ".join(span), what))
    text = f"These are the first {len(rows)} of {len(names):,} sources." * (len(rows) < len(names))
    if stored.scan and stored.scan.empty:
        text += f" The scan passed over {counted(stored.scan.empty, 'case')} with an empty file or text."
    text += "".join(f" {shown(note, 500)}" for note in (stored.scan.set_aside if stored.scan else ()))
    table = ReportTable(("Source", "Links", "Threshold", "Scores", "What it is"), rows)
    return [Section("What the verdict rests on", text, table)] if rows else []


def _finder(finder: FinderRecord) -> tuple[str, str]:
    """A description of the finder, and its threshold."""
    columns = f", by {listed(finder.columns)}" if finder.columns else ""
    compared = counted(finder.cases, "case")
    text = f"Version {finder.version} of this finder compared {compared}{columns}: {finder.method}."
    return text, "–" if finder.threshold is None else f"at least {finder.threshold:g}"


def _link_file(file: SourceRecord) -> tuple[str, str]:
    bounds = [f"{words} {file.options[flag]}" for flag, words in _THRESHOLDS.items() if flag in file.options]
    return f"A link file with the SHA-256 {file.sha256}", " and ".join(bounds) or "–"
