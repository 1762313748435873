"""Reviews of evaluation chains."""

from collections.abc import Iterable, Sequence
from itertools import count, islice
from pathlib import Path

from inspector.base.errors import refusal
from inspector.base.jsonfile import utf8_json
from inspector.base.near_miss import near_misses
from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.verdict import Status, Verdict
from inspector.base.words import counted, quoted, shown, spelled_out
from inspector.chains.carry import carry, new_causes
from inspector.chains.check import NOUNS, describe_blocked, describe_causes, summarise
from inspector.chains.edits import ADD, REMOVE, RETARGET
from inspector.chains.file import corrected_json, read_chains
from inspector.chains.model import as_target
from inspector.chains.resolve import CauseKind
from inspector.chains.scenes.forest import build_forest
from inspector.chains.scenes.scene import draw_chains
from inspector.chains.state import ChainsChange, ChainsState, RowEdit
from inspector.drawing.scene import Scene
from inspector.kinds import CHAINS
from inspector.review.datafiles import compare_json
from inspector.review.events import CARRY, MERGE, Subject
from inspector.review.kind import (
    RESULT_FILE,
    Carried,
    Figure,
    Kind,
    Outcome,
    ReportTable,
    Row,
    Section,
    SubjectState,
)
from inspector.review.options import RepairRequest
from inspector.review.source import ORIGINAL_FILE, Original, Source

CHAINS_FILE = "chains.json"
_MAX_IN_A_REPORT = 40


class ChainsKind(Kind[ChainsState, ChainsChange]):
    name = CHAINS.name
    actions = RETARGET, ADD, REMOVE, CARRY, MERGE
    change_type = ChainsChange
    change_columns = ("change", "row", "evaluation", "from", "to")
    limits = (
        "Only the rows are checked: a pass shows that every evaluation has a value, not that it is right."
    )

    def read(self, source: Source, progress: Progress) -> Outcome[ChainsState]:
        chains = read_chains(source.text(), source.path, progress)
        progress("Resolving", 0.7)
        state = ChainsState.of(chains)
        return Outcome(Original.of_file(source.data), state, state, source.path.absolute().parent)

    def verdict(self, state: ChainsState) -> Verdict:
        return Verdict(Status.of(state.valid), summarise(state).verdict)

    def change_rows(self, change: ChainsChange) -> Iterable[tuple[str | None, ...]]:
        return ((edit.verb, str(edit.row), edit.name, edit.before, edit.after) for edit in change.rows)

    def subject_of(self, row: Row) -> Subject:
        return "row", str(row[1])

    def subject_state(self, state: ChainsState, subject: Subject) -> SubjectState:
        """Each review numbers the rows that it adds from the same start, so those are known by name."""
        edit = state.differences.get(int(subject[1]))
        if edit is None:
            return SubjectState(f"row {subject[1]}", "unchanged")
        topic = f"a new row for {spelled_out(edit.name)}" if edit.before is None else f"row {edit.row}"
        return SubjectState(topic, "removed" if edit.after is None else f"leads to {spelled_out(edit.after)}")

    def combined(
        self, first: ChainsState, picks: Sequence[tuple[ChainsState, Subject]]
    ) -> tuple[ChainsChange, Sequence[Subject]]:
        edits: dict[SubjectState, RowEdit] = {}
        numbers, subjects = count(first.next_number), []
        for state, subject in picks:
            if (edit := state.differences.get(int(subject[1]))) is not None:
                if (result := self.subject_state(state, subject)) not in edits:
                    row = next(numbers) if edit.before is None else edit.row
                    edits[result] = RowEdit(row, edit.name, edit.before, edit.after)
                subject = "row", str(edits[result].row)
            subjects.append(subject)
        return ChainsChange(sorted(edits.values(), key=lambda edit: edit.row)), subjects

    def write_files(self, outcome: Outcome[ChainsState], folder: Path, home: Path, progress: Progress) -> int:
        progress("Writing the chains", 0.3)
        for name, content in _files(outcome).items():
            (folder / name).write_bytes(content)
        return 0

    def exported_files(self, version: int) -> Sequence[str]:
        return RESULT_FILE, CHAINS_FILE

    def compare_files(
        self, outcome: Outcome[ChainsState], folder: Path, version: int, progress: Progress
    ) -> None:
        for name, content in _files(outcome).items():
            compare_json(content, folder / name)

    def report(self, outcome: Outcome[ChainsState]) -> Sequence[Section]:
        first, state = outcome.first, outcome.state
        sections = [Section("Before and after", table=_figures(first, state))]
        if not state.valid:
            sections.append(_causes("Causes that remain", state))
        figures = [Figure(_scene(first), "The original", wide=True)]
        if state.differences:
            if not first.valid:
                sections.append(_causes("Causes in the original", first))
            sections.append(_differences(state))
            figures.append(Figure(_scene(state), "After the review", wide=True))
        return [*sections, Section("The chains", figures=figures)]

    def carry(
        self, earlier: Outcome[ChainsState], now: Outcome[ChainsState], request: RepairRequest
    ) -> Carried[ChainsChange]:
        change, stale, earlier_rows = carry(earlier.state, now.state)
        after = now.state.after([change]).resolution
        causes = new_causes([earlier.first.resolution, earlier.state.resolution], after)
        news = [f"{cause.title}. {cause.where}" for cause in describe_causes(after, causes)]
        subjects: dict[Subject, Subject] = {
            ("row", str(new)): ("row", str(old)) for new, old in earlier_rows.items()
        }
        return Carried(change, stale, news, causes.tolist(), subjects)

    def scene(self, outcome: Outcome[ChainsState], case: str | None, index: int | None) -> Scene:
        if index is not None:
            raise refusal(
                "",
                f"{option('index')} is for picture tasks.",
                f"For chains, name an evaluation with {option('case')}.",
            )
        return _scene(outcome.state, None if case is None else _node(outcome.state, as_target(case)))


def _files(outcome: Outcome[ChainsState]) -> dict[str, bytes]:
    original = utf8_json(outcome.original.files[ORIGINAL_FILE], ORIGINAL_FILE)
    return {
        RESULT_FILE: outcome.first.resolution.to_json() + b"\n",
        CHAINS_FILE: corrected_json(outcome.state, original),
    }


def _node(state: ChainsState, name: str) -> int:
    whole = name.encode(errors="replace").decode()
    names = state.chains.names.filter(state.resolution.in_use)
    if whole not in names:
        hint = near_misses([whole], names).get(whole, "Give the name of an evaluation.")
        raise refusal("", f"No row names {quoted(name)}.", hint, option("case"))
    return state.chains.nodes_of([whole])[whole]


def _scene(state: ChainsState, node: int | None = None) -> Scene:
    return draw_chains(build_forest(state.resolution), node).scene


def _figures(first: ChainsState, state: ChainsState) -> ReportTable:
    titles = ["Rows", "Evaluations", "Reach true", "Reach false", "Blocked"]
    titles += [f"{NOUNS[kind].capitalize()}s" for kind in CauseKind]
    before, after = (
        (each.rows, each.evaluations, each.true, each.false, each.blocked, *each.causes)
        for each in (summarise(first), summarise(state))
    )
    return ReportTable(("", "Before", "After"), list(zip(titles, before, after, strict=True)))


def _causes(title: str, state: ChainsState) -> Section:
    resolution = state.resolution
    causes = describe_causes(resolution, resolution.worst_first[:_MAX_IN_A_REPORT])
    rows = [(cause.title, cause.where, describe_blocked(resolution, cause.number)) for cause in causes]
    total = len(resolution.kind)
    text = (
        f"These {len(rows)} of the {total:,} causes block the most evaluations." if len(rows) < total else ""
    )
    return Section(title, text, ReportTable(("Cause", "Where", "Effect"), rows))


def _differences(state: ChainsState) -> Section:
    rows: list[tuple[str | int, ...]] = [
        (edit.row, edit.verb, *(shown(text or "") for text in (edit.name, edit.before, edit.after)))
        for edit in islice(state.differences.values(), _MAX_IN_A_REPORT)
    ]
    total = len(state.differences)
    text = ""
    if len(rows) < total:
        text = f"The first {len(rows)} of {counted(total, 'row')}; changes.csv has every edit."
    return Section("Rows that differ", text, ReportTable(("Row", "Change", "Evaluation", "From", "To"), rows))


KIND = ChainsKind()
