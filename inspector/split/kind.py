"""Reviews of splits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from inspector.base.arrays import Flags
from inspector.base.errors import NoPlanError, refusal
from inspector.base.files import read_bytes
from inspector.base.jsonfile import top_level, utf8_json
from inspector.base.progress import Progress
from inspector.base.spelling import option
from inspector.base.verdict import Verdict
from inspector.base.words import quoted
from inspector.data.options import InMemory
from inspector.drawing.scene import Scene
from inspector.kinds import SPLIT
from inspector.review import datafiles
from inspector.review.events import CARRY, MERGE, Subject, encodable
from inspector.review.kind import (
    NO_REPAIR,
    RESULT_FILE,
    AppliedData,
    ApplyRequest,
    Carried,
    Constraints,
    Edit,
    Kind,
    Outcome,
    Planned,
    Row,
    ScoreReport,
    Section,
    SizeChange,
    SubjectState,
)
from inspector.review.options import REPAIR_OPTIONS, RepairRequest, ScoreOptions
from inspector.review.source import ORIGINAL_FILE, Original, Source
from inspector.split.building.known_sources import known_sources
from inspector.split.case_files import base_folder, data_paths, files_are_in, shareable_base
from inspector.split.cautions import Cautions
from inspector.split.component_list import ListQuery, Show, listed_ids, listing, named_cases
from inspector.split.edits import merging
from inspector.split.edits.carry import carry, cases_at_stake
from inspector.split.edits.case_versions import CaseVersions, differences
from inspector.split.edits.change import SplitChange, unpacked_moves
from inspector.split.format.case_table import case_tables
from inspector.split.format.file_list import FileList, case_files, changed_files, refuse_unscanned_files
from inspector.split.format.metadata import METADATA_KEY, Metadata, read_metadata
from inspector.split.format.read import Members, split_from_members
from inspector.split.format.write import corrected_cases, corrected_json
from inspector.split.model import LIMITS_OF_THE_CHECK, Split
from inspector.split.repair.advice import advised_lines
from inspector.split.repair.options import RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import plan_repair
from inspector.split.report.sections import sections
from inspector.split.scenes.component import draw_case
from inspector.split.scenes.overview import draw_overview
from inspector.split.scoring.predictions import PREDICTIONS_FOLDER, attached_predictions, read_predictions
from inspector.split.scoring.score import LeakScore, leak_score
from inspector.split.state import SplitState
from inspector.split.summary import partition_sizes, summarise, whole_sizes
from inspector.split.suspects import in_reviewers_words

SPLIT_FILE, CSV_FILE, PARQUET_FILE = "split.json", "split.csv", "split.parquet"
FILE_LIST, SCORE_FILE = "files.json", "score.json"
_MAX_NEWS = 500


def plan_edit(plan: Plan, reason: str = "") -> Edit[SplitChange]:
    """One event, which is undone as one."""
    stated = reason.strip() or " ".join(
        [f"The strategy {plan.options.strategy}.", *plan.frozen_lines, plan.proof]
    )
    return Edit("repair", plan.change, stated, replace(plan.options, freeze=plan.frozen).recorded())


class SplitKind(Kind[SplitState, SplitChange]):
    name = SPLIT.name
    actions = (
        "assign",
        "exclude",
        "revoke",
        "declare",
        "lock",
        "unlock",
        "confirm",
        "relabel",
        "answer",
        "draw",
        "repair",
        CARRY,
        MERGE,
    )
    repair_options = tuple(each.name for each in REPAIR_OPTIONS)
    constraints = "freeze", "protect", "locked"
    change_type = SplitChange
    change_columns = ("change", "id", "other", "from", "to")
    attachment_folders = (PREDICTIONS_FOLDER,)
    reads_source = True
    limits = LIMITS_OF_THE_CHECK

    def read(self, source: Source, progress: Progress) -> Outcome[SplitState]:
        split = split_from_members(source.members(), source.path, progress)
        progress("Finding components", 0.6)
        state = SplitState.of(split)
        base = base_folder(split, split.metadata, source.path.resolve().parent)
        return Outcome(Original.of_file(source.data), state, state, base)

    def read_copy(self, folder: Path, assets: Path | None, progress: Progress) -> Outcome[SplitState]:
        outcome = super().read_copy(folder, assets, progress)
        if assets is not None:
            return replace(outcome, assets=assets)
        split = outcome.first.split
        if split.paths is None:
            return outcome
        assets = base_folder(split, _stored_in(folder), folder.absolute())
        return replace(outcome, assets=assets, file_list=_file_list_in(folder))

    def verdict(self, state: SplitState) -> Verdict:
        return summarise(state).verdict

    def needs_reason(self, change: SplitChange) -> bool:
        return bool(change.revoked or change.declared or change.left or change.joined)

    def unpack(self, state: SplitState, packed: bytes) -> SplitChange:
        return unpacked_moves(state.split, packed)

    def change_rows(self, change: SplitChange) -> Iterable[tuple[str | None, ...]]:
        for move in change.moves:
            verb = "excluded" if move.to is None else "moved"
            yield from ((verb, name, None, move.source, move.to) for name in move.ids)
        for verb, pairs in (
            ("link revoked", change.revoked),
            ("link declared", change.declared),
            ("link confirmed", change.confirmed),
            ("link unconfirmed", change.unconfirmed),
        ):
            yield from ((verb, *pair, None, None) for pair in pairs)
        for verb, groups in (
            ("membership revoked", change.left),
            ("membership restored", change.joined),
            ("membership confirmed", change.confirmed_members),
            ("membership unconfirmed", change.unconfirmed_members),
        ):
            yield from ((verb, name, each.group, None, None) for each in groups for name in each.ids)
        for verb, names in (("locked", change.locked), ("unlocked", change.unlocked)):
            yield from ((verb, name, None, None, None) for name in names)
        for relabel in change.labels:
            yield from (("relabelled", name, None, relabel.source, relabel.to) for name in relabel.ids)
        yield from (("suspect answered", each.name, None, each.source, each.to) for each in change.answers)

    def subject_of(self, row: Row) -> Subject:
        verb, name, other = map(str, row[:3])
        if verb.startswith("link"):
            return "link", *sorted([name, other])
        if verb.startswith("suspect"):
            return "suspect", name
        if verb.startswith("membership"):
            return "membership", name, other
        return {"locked": "lock", "unlocked": "lock", "relabelled": "label"}.get(verb, "case"), name

    def subject_state(self, state: SplitState, subject: Subject) -> SubjectState:
        return merging.subject_state(state, subject)

    def decision_of(self, row: Row) -> Row:
        return merging.decision_of(row)

    def forbidden(
        self, state: SplitState, constraints: Constraints, other: SplitState
    ) -> Mapping[Subject, str]:
        return merging.forbidden(state, constraints, other)

    def combined(
        self, first: SplitState, picks: Sequence[tuple[SplitState, Subject]]
    ) -> tuple[SplitChange, Sequence[Subject]]:
        return merging.combined(first, picks), [subject for _, subject in picks]

    def common_outcome(self, outcomes: Sequence[Outcome[SplitState]]) -> Outcome[SplitState]:
        lists = [FileList.parsed(each.file_list).cases for each in outcomes]
        fullest = max(lists, key=len)
        for name in (
            name for files in lists for name, file in files.items() if fullest.get(name, file) != file
        ):
            cause = f"The reviews saw different files for the case {quoted(name)}."
            raise refusal("", cause, f"To bring decisions to changed data, use repair {option('carry')}.")
        assets = next(
            (each.assets for each in outcomes if files_are_in(each.first.split, each.assets)),
            outcomes[0].assets,
        )
        return replace(outcomes[lists.index(fullest)], assets=assets)

    def data_differences(self, outcome: Outcome[SplitState], folder: Path, progress: Progress) -> list[str]:
        # The layouts are slow to load.
        from inspector.split.applying.corpus import corpus_differences
        from inspector.split.applying.source import source_differences

        split = outcome.first.split
        if split.metadata.is_corpus:
            return corpus_differences(split.metadata, folder, progress)
        changed = changed_files(split, FileList.parsed(outcome.file_list), folder, progress)
        return changed or (
            source_differences(outcome, folder, progress) if split.metadata.version > 2 else []
        )

    def in_reviewers_words(self, state: SplitState, text: str) -> str:
        return in_reviewers_words(text, state.suspects)

    def size_changes(self, outcome: Outcome[SplitState]) -> Sequence[SizeChange]:
        split = outcome.state.split
        before, after = (
            whole_sizes(split, each.partition).tolist() for each in (outcome.first, outcome.state)
        )
        first = outcome.first.partition
        left = partition_sizes(split, first[first != outcome.state.partition]).tolist()
        return list(map(SizeChange, split.partitions, before, left, after))

    def cautions(self, state: SplitState) -> Sequence[str]:
        return Cautions.of_review(state).texts

    def has_dataset(self, outcome: Outcome[SplitState]) -> bool:
        from inspector.split.applying.source import is_from_files

        return is_from_files(outcome.first.split.metadata)

    def find_dataset(self, outcome: Outcome[SplitState], near: Path) -> Path | None:
        from inspector.split.applying.source import find_source

        metadata = outcome.first.split.metadata
        return find_source(metadata, near, outcome.assets) if self.has_dataset(outcome) else None

    def apply_inputs(self, outcome: Outcome[SplitState], request: ApplyRequest) -> Sequence[Path]:
        from inspector.split.applying import apply_inputs

        return apply_inputs(outcome, request)

    def write_dataset(
        self, outcome: Outcome[SplitState], request: ApplyRequest, staging: Path, progress: Progress
    ) -> AppliedData:
        from inspector.split.applying import write_corrected

        return write_corrected(outcome, request, staging, progress)

    def correct_in_memory(self, outcome: Outcome[SplitState], export: Path, data: object) -> object:
        from inspector.split.applying import apply_in_memory

        return apply_in_memory(outcome, export, InMemory(data))

    def score(self, outcome: Outcome[SplitState], predictions: object, options: ScoreOptions) -> ScoreReport:
        read = read_predictions(outcome.state.split, predictions, options)
        score = leak_score(outcome.state, read)
        return ScoreReport(score.json(), score.lines(), read.notes, score.warnings, not read.faults)

    def data_paths(self, outcome: Outcome[SplitState]) -> Sequence[Path]:
        return data_paths(outcome.first.split, outcome.assets)

    def source_files(self, outcome: Outcome[SplitState]) -> Sequence[Path]:
        imports = outcome.first.split.metadata.imports[:1]
        tables = [each for record in imports for each in record.sources if each.role == "cases"]
        places = known_sources([each.sha256 for each in tables])
        return [place / each.name if place.is_dir() else place for place in places for each in tables]

    def write_files(self, outcome: Outcome[SplitState], folder: Path, home: Path, progress: Progress) -> int:
        progress("Writing the split", 0.15)
        original, state = _members(outcome), outcome.state
        (folder / RESULT_FILE).write_bytes(outcome.first.audit().to_json() + b"\n")
        cases, base = corrected_cases(state, original), shareable_base(home, outcome.assets)
        bases = _bases(state, base and encodable(base))
        (folder / SPLIT_FILE).write_bytes(corrected_json(state, original, cases, bases))
        if state.split.paths is not None:
            # The decisions are about the files as they were first exported, whatever they hold now.
            recorded = FileList.parsed(outcome.file_list)
            files = recorded if recorded.cases else FileList.of(state.split, outcome.assets, progress)
            refuse_unscanned_files(state.split, files, outcome.assets)
            (folder / FILE_LIST).write_bytes(files.to_json())
        if score := _attached_score(outcome):
            (folder / SCORE_FILE).write_bytes(score.json() + b"\n")
        progress("Writing the tables", 0.5)
        tables = case_tables(state, cases)
        datafiles.write_parquet(tables.exact, folder / PARQUET_FILE)
        return datafiles.write_csv(tables.text, folder / CSV_FILE)

    def exported_files(self, version: int) -> Sequence[str]:
        return [RESULT_FILE, SPLIT_FILE, CSV_FILE, PARQUET_FILE, *[FILE_LIST, SCORE_FILE] * (version > 1)]

    def compare_files(
        self, outcome: Outcome[SplitState], folder: Path, version: int, progress: Progress
    ) -> None:
        original, state = _members(outcome), outcome.state
        datafiles.compare_json(outcome.first.audit().to_json() + b"\n", folder / RESULT_FILE)
        cases, bases = corrected_cases(state, original), _stated_bases(folder, state, version)
        datafiles.compare_json(corrected_json(state, original, cases, bases), folder / SPLIT_FILE)
        if state.split.paths is None and (folder / FILE_LIST).exists():
            raise datafiles.mismatch(folder / FILE_LIST, "No case has a file.")
        progress("Comparing the tables", 0.8)
        tables = case_tables(state, cases)
        datafiles.compare_parquet(tables.exact, folder / PARQUET_FILE)
        datafiles.compare_csv(tables.text, folder / CSV_FILE, version)

    def report(self, outcome: Outcome[SplitState]) -> Sequence[Section]:
        return sections(outcome, _attached_score(outcome))

    def carry(
        self, earlier: Outcome[SplitState], now: Outcome[SplitState], request: RepairRequest
    ) -> Carried[SplitChange]:
        state = now.state
        carried = carry(earlier.state, state, _options(state.split, request), _differences(earlier, now))
        names = state.split.ids_of(carried.new_leaks[:_MAX_NEWS])
        news = [f"The component of {name} is mixed." for name in names]
        stale = list(map(str, carried.lapsed))
        return Carried(
            carried.change, stale, news, carried.new_leaks.tolist(), carried.renamed, carried.held_back
        )

    def plan(self, state: SplitState, request: RepairRequest, progress: Progress) -> Planned[SplitChange]:
        options = _options(state.split, request)
        predictions = None
        if request.predictions is not None:  # before the search, which can take a minute
            predictions = read_predictions(state.split, request.predictions, request.scoring)
        plan = plan_repair(state, options, progress)
        lines = advised_lines(state, plan, progress)
        if isinstance(plan, NoPlan):
            raise NoPlanError("\n".join(lines))
        warnings = list(plan.warnings)
        if request.lock and not options.locked:
            warnings.insert(0, f"{request.lock} lists no id, so it locks no case.")
        if options.strategy == NO_REPAIR and not options.dedupe:
            lines = []
        if predictions is None:
            return Planned(plan_edit(plan), lines, warnings, plan)
        score = leak_score(state, predictions)
        return Planned(
            plan_edit(plan),
            [*score.lines(), *lines],
            [*warnings, *score.warnings],
            plan,
            predictions.attachment(),
            predictions.remark,
        )

    def scene(self, outcome: Outcome[SplitState], case: str | None, index: int | None) -> Scene:
        state = outcome.state
        if index is not None:
            raise refusal(
                "",
                f"{option('index')} is for picture tasks.",
                f"For a split, name a case with {option('case')}.",
            )
        if case is not None:
            return draw_case(state, int(named_cases(state.split, [case], "", option("case"))[0]))
        if state.valid:
            return draw_overview(state, listing(state, ListQuery(Show.ALL)))
        return draw_overview(state, listing(state, ListQuery()), "mixed component")


def _options(split: Split, request: RepairRequest) -> RepairOptions:
    options = RepairOptions(**vars(request.plan))
    return replace(options, locked=tuple(listed_ids(split, request.lock))) if request.lock else options


def _attached_score(outcome: Outcome[SplitState]) -> LeakScore | None:
    predictions = attached_predictions(outcome.first.split, outcome.attachments)
    return None if predictions is None else leak_score(outcome.state, predictions)


def _members(outcome: Outcome[SplitState]) -> Members:
    return top_level(utf8_json(outcome.original.files[ORIGINAL_FILE], ORIGINAL_FILE), ORIGINAL_FILE)


def _differences(earlier: Outcome[SplitState], now: Outcome[SplitState]) -> dict[str, Flags]:
    before, split = earlier.state.split, now.state.split
    cases = cases_at_stake(earlier.state)
    matches = split.cases_of(before.ids_of(cases))
    files = FileList.parsed(now.file_list).cases | case_files(split, matches[matches >= 0], now.assets)
    old, new = (
        msgspec.json.decode(_members(each)["cases"], type=list[msgspec.Raw]) for each in (earlier, now)
    )
    return differences(
        CaseVersions(before, old, FileList.parsed(earlier.file_list).cases, earlier.state.labels),
        CaseVersions(split, new, files),
        cases,
        matches,
    )


def _bases(state: SplitState, base: str | None) -> dict[str, str | None]:
    """The original's own are taken out in any case, since they can name the author's folders."""
    if state.split.paths is None:
        return {"base": None, "absolute_base": None} if state.split.metadata.imports else {}
    return {"base": base, "absolute_base": None}


def _stated_bases(export: Path, state: SplitState, version: int) -> dict[str, str | None]:
    """Where the export's paths start from cannot be replayed, so it is taken as stated."""
    if state.split.paths is None:
        return {} if version == 1 else _bases(state, None)
    stored = _stored_in(export)
    if version == 1:
        return {"base": stored.base, "absolute_base": stored.absolute_base}
    return _bases(state, None if stored.base == Metadata().base else stored.base)


def _stored_in(export: Path) -> Metadata:
    path = export / SPLIT_FILE
    return read_metadata(top_level(utf8_json(read_bytes(path), path), path).get(METADATA_KEY))


def _file_list_in(export: Path) -> bytes:
    """Format 1 has none."""
    if not (path := export / FILE_LIST).exists():
        return b""
    text = utf8_json(read_bytes(path), path)
    try:
        FileList.parsed(text)
    except msgspec.DecodeError as error:
        raise datafiles.mismatch(path, f"It is not a list of the cases' files ({error}).") from error
    return text


KIND = SplitKind()
