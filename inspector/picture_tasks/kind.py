"""Reviews of picture tasks: instances are accepted or rejected, and the rest is exported."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from inspector.base.errors import refusal
from inspector.base.options import recorded
from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.verdict import Status, Verdict
from inspector.base.words import counted, shown
from inspector.drawing.scene import Scene
from inspector.kinds import PICTURE_TASKS
from inspector.picture_tasks.check import MAX_LISTED, check_dataset, refuse_huge_picture
from inspector.picture_tasks.checks.run import check_stored
from inspector.picture_tasks.contract import ROWS_FILE
from inspector.picture_tasks.findings import TITLES, UnusableError
from inspector.picture_tasks.questions import TASKS
from inspector.picture_tasks.records.dataset import Dataset, open_dataset
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.pictures import viewable
from inspector.picture_tasks.records.summary import FACETS, InstanceSummary, facet_title
from inspector.picture_tasks.records.survey import survey_entry
from inspector.picture_tasks.review.balance import kept_lines, skew_warnings
from inspector.picture_tasks.review.blind import agreement, blind_answers
from inspector.picture_tasks.review.catalogue import Catalogue
from inspector.picture_tasks.review.scenes import answer_caption, instance_scene
from inspector.picture_tasks.review.snapshot import Snapshot, read_snapshot, take_snapshot
from inspector.picture_tasks.review.state import DegreeChange, DegreeState, Judgement, carry_judgements
from inspector.picture_tasks.review.subset import first_difference, write_subset
from inspector.picture_tasks.score import read_predictions, score
from inspector.review.datafiles import mismatch
from inspector.review.events import CARRY, MERGE, Event, Subject
from inspector.review.export import files_in
from inspector.review.kind import (
    NO_REPAIR,
    AppliedData,
    ApplyRequest,
    Bar,
    Carried,
    Edit,
    Figure,
    Kind,
    Outcome,
    Planned,
    ReportTable,
    ScoreReport,
    Section,
    SizeChange,
    SubjectState,
)
from inspector.review.kind import Row as ChangeRow
from inspector.review.options import RepairRequest, ScoreOptions
from inspector.review.review import Review
from inspector.review.source import Original, Source

ORIGINAL_FOLDER, DATASET_FOLDER = "original", "dataset"
_MAX_FIGURES, _MAX_ROWS = 6, 12
_FIGURE_SIDE, _RENDERED_SIDE = 560, 4000
_ACTIONS: dict[Judgement, str] = {"accepted": "accept", "rejected": "reject", "unreviewed": "reopen"}
_EARLIER_CHECKS = (
    "It rests on the checks of an earlier release, which read no label and passed over other tasks. "
    "Check the data set again."
)
_VERDICT_WORDS = {Status.CLEAN: "valid", Status.FINDINGS: "not valid", Status.INCONCLUSIVE: "inconclusive"}
STRATEGY_REASONS = {
    "reject-warnings": "The checks found an error or a warning.",
    "reject-errors": "The checks found an error.",
}


def decision_edit(
    state: DegreeState, positions: Iterable[int], judgement: Judgement, reason: str = ""
) -> Edit[DegreeChange]:
    """The edit that gives the instances at these positions a judgement."""
    return Edit(_ACTIONS[judgement], state.change_to(positions, judgement), reason)


def judgement_reason(review: Review[DegreeState, DegreeChange], index: int) -> str:
    """Who gave an instance its judgement, and why."""
    number = str(index).encode()
    for seq in reversed(review.trail.standing):
        event = review.trail.events[seq]
        # Decoding is slow, so skip events whose text does not contain the index.
        for row in review.kind.change_rows(review.change_of(seq)) if number in event.line else ():
            if row[0] == str(index):
                subject = review.kind.subject_of(row)
                author = next((each for each in event.origins if subject in each.subjects), None) or event
                return f"{author.reviewer}: {author.reason}" if author.reason else f"By {author.reviewer}"
    return ""


def strategy_edit(state: DegreeState, strategy: str, reason: str = "") -> Edit[DegreeChange]:
    """The edit that rejects every instance that a strategy rejects."""
    if strategy not in STRATEGY_REASONS:
        raise refusal(
            "",
            f"{shown(strategy)} is not a strategy for picture tasks.",
            "Use reject-errors or reject-warnings.",
        )
    change = state.change_to(state.rejected_by(strategy), "rejected")
    return Edit("reject", change, reason.strip() or STRATEGY_REASONS[strategy], {"strategy": strategy})


def _plan_lines(state: DegreeState, change: DegreeChange) -> list[str]:
    """What `repair` prints: each instance that goes, with its worst finding."""
    indices = {index for decision in change.decisions for index in decision.indices}
    lines = [
        f"  index {each.index}: {each.findings[0].message}" if each.findings else f"  index {each.index}"
        for each in state.instances
        if each.index in indices
    ]
    more = [f"  and {len(lines) - MAX_LISTED:,} more"] if len(lines) > MAX_LISTED else []
    if state.after([change]).keeps_nothing:
        more.append("That leaves nothing to export.")
    return [
        f"Rejects {len(indices):,} of {counted(len(state.instances), 'instance')}.",
        *lines[:MAX_LISTED],
        *more,
    ]


class DegreeKind(Kind[DegreeState, DegreeChange]):
    name = PICTURE_TASKS.name
    actions = *_ACTIONS.values(), CARRY, MERGE
    change_type = DegreeChange
    change_columns = ("index", "instance_id", "from", "to")
    limits = "The checks cannot see a line that lies wholly under another, or judge an unknown wording."

    def read(self, source: Source, progress: Progress) -> Outcome[DegreeState]:
        return _outcome(take_snapshot(open_dataset(source.path.absolute()), progress))

    def read_copy(self, folder: Path, assets: Path | None, progress: Progress) -> Outcome[DegreeState]:
        return _outcome(
            read_snapshot(folder / ORIGINAL_FOLDER, assets or folder.absolute() / DATASET_FOLDER, progress)
        )

    def verdict(self, state: DegreeState) -> Verdict:
        rejected, accepted = state.count("rejected"), state.count("accepted")
        done = [counted(n, noun) for n, noun in ((rejected, "rejection"), (accepted, "acceptance")) if n]
        left = {"with errors": state.errors_kept.sum(), "with unreviewed warnings": state.warnings_open.sum()}
        kept = [f"{counted(len(state.instances) - rejected, 'instance')} kept"]
        kept += [f"{count:,} {what}" for what, count in left.items() if count]
        how = f" after {', '.join(done)}" if done else ""
        if unchecked := int(state.skipped_kept.sum()):
            kept.append(f"{unchecked:,} not checked")
        status = (
            Status.FINDINGS if state.errors_kept.any() else Status.INCONCLUSIVE if unchecked else Status.CLEAN
        )
        basis = _EARLIER_CHECKS if state.snapshot.version == 1 else ""
        return Verdict(status, f"{_VERDICT_WORDS[status]}{how}; {', '.join(kept)}", basis)

    def remarks(
        self, state: DegreeState, events: Sequence[Event], attachments: Mapping[str, bytes]
    ) -> Sequence[str]:
        return agreement(blind_answers(state, events, attachments))

    def needs_reason(self, change: DegreeChange) -> bool:
        return any(decision.to == "rejected" for decision in change.decisions)

    def change_rows(self, change: DegreeChange) -> Iterable[tuple[str | None, ...]]:
        for decision in change.decisions:
            for index, name in zip(decision.indices, decision.ids, strict=True):
                yield str(index), name, decision.before, decision.to

    def subject_of(self, row: ChangeRow) -> Subject:
        return "instance", str(row[0])

    def subject_state(self, state: DegreeState, subject: Subject) -> SubjectState:
        return SubjectState(f"instance {subject[1]}", state.judgement(_position(state, subject)))

    def combined(
        self, first: DegreeState, picks: Sequence[tuple[DegreeState, Subject]]
    ) -> tuple[DegreeChange, Sequence[Subject]]:
        judged = {(at := _position(state, subject)): state.judgement(at) for state, subject in picks}
        changes = (first.change_to([at for at in judged if judged[at] == each], each) for each in _ACTIONS)
        return DegreeChange([each for change in changes for each in change.decisions]), [
            pick[1] for pick in picks
        ]

    def common_outcome(self, outcomes: Sequence[Outcome[DegreeState]]) -> Outcome[DegreeState]:
        return max(outcomes, key=lambda outcome: len(outcome.state.instances))

    def data_paths(self, outcome: Outcome[DegreeState]) -> Sequence[Path]:
        return _data_set_folder(outcome.assets)

    def write_files(self, outcome: Outcome[DegreeState], folder: Path, home: Path, progress: Progress) -> int:
        state = outcome.state
        if state.keeps_nothing:
            hint = "Keep an instance, or mend the data set and open it again."
            raise refusal("", "Every instance is rejected, so there is no data set to export.", hint)
        write_subset(
            state.snapshot, state.rejected_indices, outcome.assets, folder / DATASET_FOLDER, progress
        )
        return 0

    def exported_files(self, version: int) -> Sequence[str]:
        return [f"{DATASET_FOLDER}/"]

    def compare_files(
        self, outcome: Outcome[DegreeState], folder: Path, version: int, progress: Progress
    ) -> None:
        state, dataset = outcome.state, folder / DATASET_FOLDER
        if difference := first_difference(state.snapshot, state.rejected_indices, dataset, files_in(dataset)):
            raise mismatch(*difference)

    def report(self, outcome: Outcome[DegreeState]) -> Sequence[Section]:
        state = outcome.state
        rejected = state.rejected_indices
        kept = [each for each in state.instances if each.index not in rejected]
        sections = [_findings_section(state, kept), _spread_section(state, kept)]
        flagged = sorted((each for each in state.instances if each.flagged), key=lambda each: each.rank)
        figures = [
            Figure(
                _scene(outcome.assets, instance, each, state.snapshot.prompts(each.index), _FIGURE_SIDE),
                f"Index {each.index}, {'rejected' if each.index in rejected else 'kept'}. "
                f"{each.findings[0].message}",
            )
            for each in flagged[:_MAX_FIGURES]
            if (instance := state.snapshot.instance(each.index))
        ]
        return [*sections, Section("The worst instances", figures=figures)] if figures else sections

    def carry(
        self, earlier: Outcome[DegreeState], now: Outcome[DegreeState], request: RepairRequest
    ) -> Carried[DegreeChange]:
        state = now.state
        change, stale, new = carry_judgements(earlier.state, state)
        flagged = [state.instances[position] for position in new]
        news = [f"Instance {each.index}: {each.findings[0].message}" for each in flagged]
        decided = (
            each
            for at, each in enumerate(earlier.state.instances)
            if earlier.state.judgement(at) != "unreviewed"
        )
        indices = {each.id: str(each.index) for each in decided}
        subjects: dict[Subject, Subject] = {
            self.subject_of(row): ("instance", indices[str(row[1])]) for row in self.change_rows(change)
        }
        return Carried(change, stale, news, new, subjects)

    def plan(self, state: DegreeState, request: RepairRequest, progress: Progress) -> Planned[DegreeChange]:
        if (strategy := request.plan.strategy or "reject-warnings") == NO_REPAIR:
            return Planned()
        edit = strategy_edit(state, strategy)
        catalogue, kept = Catalogue.of(state.instances), ~state.after([edit.change]).having("rejected")
        balance = kept_lines(catalogue, kept) if kept.any() and not kept.all() else []
        return Planned(edit, [*_plan_lines(state, edit.change), *balance], skew_warnings(catalogue, kept))

    def render(
        self, source: Source, case: str | None, index: int | None, progress: Progress
    ) -> tuple[Scene, Sequence[Path]]:
        dataset = open_dataset(source.path)  # a review would check every instance
        return rendered_scene(dataset, case, index), _data_set_folder(dataset.pictures)

    def size_changes(self, outcome: Outcome[DegreeState]) -> Sequence[SizeChange]:
        count, rejected = len(outcome.state.instances), len(outcome.state.rejected_indices)
        return [SizeChange("Instances", count, rejected, count - rejected)]

    def cautions(self, state: DegreeState) -> Sequence[str]:
        return _skews(state)

    def has_dataset(self, outcome: Outcome[DegreeState]) -> bool:
        return True

    def write_dataset(
        self, outcome: Outcome[DegreeState], request: ApplyRequest, staging: Path, progress: Progress
    ) -> AppliedData:
        from inspector.picture_tasks.applying import fill_tasks  # it imports this module

        return fill_tasks(outcome.state, self.verdict(outcome.state), request, staging, progress)

    def score_source(
        self, source: Source, predictions: object, options: ScoreOptions, progress: Progress
    ) -> ScoreReport:
        if given := list(recorded(options)):
            raise refusal(
                source.path, f"{option(given[0])} does not apply to picture tasks.", "Leave it out."
            )
        if not isinstance(predictions, Path):
            raise refusal("", "The predictions on picture tasks must be a file.", "Save them as JSON Lines.")
        dataset, predicted = open_dataset(source.path), read_predictions(predictions)
        scores = score(check_dataset(dataset, progress), predicted)
        return ScoreReport(scores.json(), scores.lines())

    def scene(self, outcome: Outcome[DegreeState], case: str | None, index: int | None) -> Scene:
        return rendered_scene(outcome.state.snapshot.dataset, case, index)


def _position(state: DegreeState, subject: Subject) -> int:
    position = state.position_of(int(subject[1]))
    assert position is not None  # replaying the trail has found it
    return position


def _outcome(snapshot: Snapshot) -> Outcome[DegreeState]:
    files = {f"{ORIGINAL_FOLDER}/{name}": data for name, data in snapshot.files().items()}
    state = DegreeState.unreviewed(snapshot)
    return Outcome(Original(files, snapshot.sha256), state, state, snapshot.dataset.pictures)


def _data_set_folder(pictures: Path) -> list[Path]:
    """The data set's folder in a list. It is empty for a lone record, whose folder may hold anything."""
    return [pictures] if (pictures / ROWS_FILE).exists() else []


def rendered_scene(dataset: Dataset, case: str | None, index: int | None) -> Scene:
    """One instance with its overlay. Only that instance is checked, so it is quick at any size."""
    if case is not None:
        raise refusal(
            dataset.rows, "Picture tasks have no cases.", f"Choose an instance with {option('index')}."
        )
    if index is None:
        index = next((line.index for line in dataset.lines() if line.task in TASKS), 0)
    records = next(dataset.records({index}), None)
    if records is None:
        raise refusal(dataset.rows, f"No picture task has index {index}.", "Indices count lines from 0.")
    findings, entry = check_stored(dataset.pictures, records)[0], survey_entry(records)
    refuse_huge_picture(dataset, index, findings)
    if (instance := entry.instance) is None:
        raise refusal(dataset.rows, findings[0].message, "Choose another instance.", f"index {index}")
    summary = msgspec.structs.replace(entry.summary, findings=tuple(findings))
    return _scene(dataset.pictures, instance, summary, entry.prompts, _RENDERED_SIDE)


def _scene(
    pictures: Path, instance: Instance, summary: InstanceSummary, prompts: dict[str, str], side: int
) -> Scene:
    picture = None
    with suppress(UnusableError):
        picture = viewable(pictures, instance.picture, side) if instance.picture else None
    scene = instance_scene(instance, picture, summary.findings_to_mark)
    return replace(scene, caption=f"{answer_caption(instance, prompts)} {scene.caption}".strip())


def _findings_section(state: DegreeState, kept: Sequence[InstanceSummary]) -> Section:
    audit = state.snapshot.audit
    kept_audit = replace(audit, instances=tuple(kept))
    after = {(severity, code): count for severity, code, count in kept_audit.tally()}
    rows: list[Sequence[str | int | Bar]] = [
        (TITLES.get(code, code), severity, count, after.get((severity, code), 0))
        for severity, code, count in audit.tally()
    ]
    text = f"{audit.headline()}, before the review."
    if unchecked := audit.unlisted + kept_audit.skipped:
        text += f" {counted(unchecked, 'instance')} went into the export unchecked."
    table = ReportTable(("Finding", "Severity", "Instances before", "Kept"), rows) if rows else None
    return Section("Findings", text, table)


def _spread_section(state: DegreeState, kept: Sequence[InstanceSummary]) -> Section:
    rows: list[Sequence[str | int | Bar]] = []
    for facet, value_of in FACETS.items():
        before, after = Counter(map(value_of, state.instances)), Counter(map(value_of, kept))
        most = max(before.values(), default=1)
        for value, count in sorted(before.most_common(_MAX_ROWS)):
            bars = Bar(count, count / most), Bar(after[value], after[value] / most, 2)
            rows.append((facet_title(facet), value, *bars))
    table = ReportTable(("By", "Value", "Before", "Kept"), rows)
    return Section("Spread", " ".join(_skews(state)) or "The rejections skew no task and no answer.", table)


def _skews(state: DegreeState) -> list[str]:
    return skew_warnings(Catalogue.of(state.instances), ~state.having("rejected"))


KIND = DegreeKind()
