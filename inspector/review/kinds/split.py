"""Reviews of splits."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from inspector.base.errors import refusal
from inspector.base.files import read_bytes
from inspector.base.jsonfile import top_level, utf8_json
from inspector.base.progress import Progress
from inspector.drawing.scene import Scene
from inspector.drawing.split_component import draw_case
from inspector.drawing.split_overview import draw_overview
from inspector.review import datafiles
from inspector.review.events import CARRY, whole_text
from inspector.review.kinds.kind import RESULT_FILE, Carried, Kind, Outcome, copied_source
from inspector.review.kinds.split_report import sections
from inspector.review.original import ORIGINAL_FILE, Original
from inspector.review.review import Edit
from inspector.review.sections import Section
from inspector.review.source import SPLIT, Source
from inspector.split import packing
from inspector.split.carry import carry
from inspector.split.change import SplitChange
from inspector.split.files import base_folder
from inspector.split.listing import Query, Show, listing
from inspector.split.lookup import named_cases
from inspector.split.model import LIMITS_OF_THE_CHECK
from inspector.split.read import Members, split_from_members
from inspector.split.repair.plan import Plan
from inspector.split.state import SplitState
from inspector.split.stored import STORED_KEY, Stored, base_from, read_stored
from inspector.split.summary import summarise
from inspector.split.table import case_tables
from inspector.split.write import corrected_cases, corrected_json

SPLIT_FILE, CSV_FILE, PARQUET_FILE = "split.json", "split.csv", "split.parquet"
_MOST_NEWS = 500


def plan_edit(plan: Plan, reason: str = "") -> Edit[SplitChange]:
    """One event, which is undone as one."""
    stated = reason.strip() or f"The strategy {plan.options.strategy}. {plan.proof}"
    return Edit("repair", plan.change, stated, plan.options.recorded())


class SplitKind(Kind[SplitState, SplitChange]):
    name = SPLIT
    actions = "assign", "exclude", "revoke", "declare", "lock", "unlock", "repair", CARRY
    change_type = SplitChange
    change_columns = ("change", "id", "other", "from", "to")
    limits = LIMITS_OF_THE_CHECK

    def read(self, source: Source, progress: Progress) -> Outcome[SplitState]:
        split = split_from_members(source.members(), source.path, progress)
        progress("Finding components", 0.6)
        state = SplitState.of(split)
        base = base_folder(split, split.stored, source.path.resolve().parent)
        return Outcome(Original.of_file(source.data), state, state, base)

    def read_copy(self, folder: Path, assets: Path | None, progress: Progress) -> Outcome[SplitState]:
        outcome = self.read(copied_source(folder, SPLIT), progress)
        if assets is None:
            assets = base_folder(outcome.first.split, _stored_in(folder, outcome.first), folder.absolute())
        return Outcome(outcome.original, outcome.first, outcome.state, assets)

    def verdict(self, state: SplitState) -> str:
        return summarise(state).verdict

    def needs_reason(self, change: SplitChange) -> bool:
        return bool(change.revoked or change.declared or change.left or change.joined)

    def pack(self, state: SplitState, change: SplitChange) -> bytes:
        return packing.pack(state.split, change)

    def unpack(self, state: SplitState, packed: bytes) -> SplitChange:
        return packing.unpack(state.split, packed)

    def change_rows(self, change: SplitChange) -> Iterable[tuple[str | None, ...]]:
        for move in change.moves:
            verb = "excluded" if move.to is None else "moved"
            yield from ((verb, name, None, move.source, move.to) for name in move.ids)
        for verb, pairs in (("link revoked", change.revoked), ("link declared", change.declared)):
            yield from ((verb, *pair, None, None) for pair in pairs)
        for verb, groups in (("membership revoked", change.left), ("membership restored", change.joined)):
            yield from ((verb, name, each.group, None, None) for each in groups for name in each.ids)
        for verb, names in (("locked", change.locked), ("unlocked", change.unlocked)):
            yield from ((verb, name, None, None, None) for name in names)

    def write_files(self, outcome: Outcome[SplitState], folder: Path, home: Path, progress: Progress) -> int:
        progress("Writing the split", 0.15)
        original, state = _members(outcome), outcome.state
        (folder / RESULT_FILE).write_bytes(outcome.first.audit().to_json() + b"\n")
        cases = corrected_cases(state, original)
        bases = _bases(whole_text(base_from(home, outcome.assets)), whole_text(outcome.assets.as_posix()))
        (folder / SPLIT_FILE).write_bytes(corrected_json(state, original, cases, bases))
        progress("Writing the tables", 0.5)
        tables = case_tables(state, cases)
        datafiles.write_parquet(tables.exact, folder / PARQUET_FILE)
        return datafiles.write_csv(tables.text, folder / CSV_FILE)

    def exported_files(self, version: int) -> Sequence[str]:
        return RESULT_FILE, SPLIT_FILE, CSV_FILE, PARQUET_FILE

    def compare_files(
        self, outcome: Outcome[SplitState], folder: Path, version: int, progress: Progress
    ) -> None:
        original, state = _members(outcome), outcome.state
        datafiles.compare_json(outcome.first.audit().to_json() + b"\n", folder / RESULT_FILE)
        cases, stored = corrected_cases(state, original), _stored_in(folder, state)
        expected = corrected_json(state, original, cases, _bases(stored.base, stored.absolute_base))
        datafiles.compare_json(expected, folder / SPLIT_FILE)
        progress("Comparing the tables", 0.8)
        tables = case_tables(state, cases)
        datafiles.compare_parquet(tables.exact, folder / PARQUET_FILE)
        datafiles.compare_csv(tables.text, folder / CSV_FILE)

    def report(self, outcome: Outcome[SplitState]) -> Sequence[Section]:
        return sections(outcome.first, outcome.state)

    def carry(self, earlier: Outcome[SplitState], state: SplitState) -> Carried[SplitChange]:
        carried = carry(earlier.state, state)
        names = state.split.ids_of(carried.new_leaks[:_MOST_NEWS])
        news = [f"The component of {name} is mixed." for name in names]
        return Carried(carried.change, list(map(str, carried.lapsed)), news, carried.new_leaks.tolist())

    def scene(self, outcome: Outcome[SplitState], case: str | None, index: int | None) -> Scene:
        state = outcome.state
        if index is not None:
            raise refusal("", "--index is for degree tasks.", "For a split, name a case with --case.")
        if case is not None:
            return draw_case(state, int(named_cases(state.split, [case], "", "--case")[0]))
        if state.valid:
            return draw_overview(state, listing(state, Query(Show.ALL)))
        return draw_overview(state, listing(state, Query()), "mixed component")


def _members(outcome: Outcome[SplitState]) -> Members:
    return top_level(utf8_json(outcome.original.files[ORIGINAL_FILE], ORIGINAL_FILE), ORIGINAL_FILE)


def _bases(base: str, absolute_base: str) -> dict[str, str]:
    return {"base": base, "absolute_base": absolute_base}


def _stored_in(export: Path, state: SplitState) -> Stored:
    """Where the export's paths start from is the one thing in it that replay cannot tell."""
    if state.split.paths is None:
        return Stored()
    path = export / SPLIT_FILE
    return read_stored(top_level(utf8_json(read_bytes(path), path), path).get(STORED_KEY))


KIND = SplitKind()
