"""From a review to the corrected data set, in the layout of its source."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.base.errors import explained_os_errors as explained_os_errors
from inspector.base.errors import refusal
from inspector.base.output import check_free_folder
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import counted, quoted, sentence, shown
from inspector.base.written import TRAIL_FILE as TRAIL_FILE
from inspector.data.cases import Cases
from inspector.data.corpus.listing import LAYOUT as CORPUS
from inspector.data.files import walk as walk
from inspector.data.layouts.in_memory import corrected_frames
from inspector.data.layouts.listing import DatasetSource as DatasetSource
from inspector.data.layouts.output import DatasetOutput as DatasetOutput
from inspector.data.options import InMemory
from inspector.review.kind import ApplyRequest, Outcome
from inspector.review.source import ORIGINAL_FILE as ORIGINAL_FILE
from inspector.split.applying.corpus import write_corpus
from inspector.split.applying.decisions import RowDecisions, row_decisions
from inspector.split.applying.source import find_source, has_source, is_from_files, read_again, refuse_changes
from inspector.split.applying.writing import WriteRequest, copied_folder, write_dataset
from inspector.split.case_files import data_paths
from inspector.split.format.file_list import FileList
from inspector.split.format.metadata import Metadata as Metadata
from inspector.split.kind import SPLIT_FILE
from inspector.split.state import SplitState
from inspector.split.summary import summarise


@dataclass(frozen=True)
class Applied:
    """A corrected data set that was written. Print it for the summary.

    `renamed` has the old and the new path of each moved file whose name was taken. `valid` is the export's.
    """

    folder: Path
    source: Path
    layout: str
    partitions: Mapping[str, int]
    moved: int
    excluded: int
    relabelled: int
    renamed: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    verdict: str
    valid: bool

    @property
    def headline(self) -> str:
        sizes = ", ".join(f"{shown(name)} ({size:,})" for name, size in self.partitions.items())
        changes = f"{self.moved:,} moved, {self.excluded:,} excluded, {self.relabelled:,} relabelled"
        return f"Wrote {shown(str(self.folder), 500)}: {sizes}; {changes}."

    @property
    def remarks(self) -> list[str]:
        renamed = f"{counted(len(self.renamed), 'moved file')} got a number, since the name was taken."
        return [*[renamed] * bool(self.renamed), *self.notes]

    def __str__(self) -> str:
        lines = [self.headline, f"  From {shown(str(self.source), 500)}, in the layout {self.layout}."]
        lines += [f"  {note}" for note in self.notes]
        if self.renamed:
            lines.append(
                f"  {counted(len(self.renamed), 'file')} got a new name, since the old one was taken:"
            )
            lines += [f"    {shown(old, 500)} -> {shown(new, 500)}" for old, new in self.renamed]
        return "\n".join([*lines, f"The export's verdict: {sentence(self.verdict)}"])


def apply_inputs(reviewed: Outcome[SplitState], request: ApplyRequest) -> list[Path]:
    """What the new folder may not lie in. Of files that were picked by hand, the folder is no input."""
    metadata, source = reviewed.first.split.metadata, _source(reviewed, request)
    if metadata.imports[0].options.get("file"):
        return [request.export]
    dataset = metadata.imports[0].dataset
    return [request.export, copied_folder(source, dataset.layout if dataset else "") or source]


def apply_in_memory(reviewed: Outcome[SplitState], export: Path, source: InMemory) -> Any:
    """A corrected copy of the frames that were reviewed."""
    _refuse_without_source(reviewed, export)
    if reviewed.first.split.metadata.is_corpus:
        raise refusal(
            export, "A corpus is written from its shards.", "Give its folder, and an output folder."
        )
    return corrected_frames(source, _decisions(reviewed, source, silent).correction())


def _refuse_without_source(reviewed: Outcome[SplitState], export: Path) -> None:
    if not has_source(reviewed.first.split.metadata):
        hint = f"The corrected split is the export's {SPLIT_FILE}. To get a data set back, start with import."
        raise refusal(export, "Its split was not imported from a data set.", hint)


def _source(reviewed: Outcome[SplitState], request: ApplyRequest) -> Path:
    metadata, export = reviewed.first.split.metadata, request.export
    _refuse_without_source(reviewed, export)
    if request.options.source is not None:
        return request.options.source
    if not is_from_files(metadata):
        hint = "Pass that data to inspector.apply in Python."
        raise refusal(export, "Its cases came from data in memory.", hint)
    if (source := find_source(metadata, export, reviewed.assets)) is None:
        dataset = metadata.imports[0].dataset
        cause = (
            f"The data set{f' {quoted(dataset.name)}' if dataset else ''} that it was made from is not found."
        )
        raise refusal(export, cause, f"Say where it is with {option('source')}.")
    return source


def reviewed_cases(reviewed: Outcome[SplitState], request: ApplyRequest, progress: Progress) -> Cases:
    """Find the data set and read it again. Raises InputError if it is not the one that was reviewed."""
    return _read_unchanged(reviewed, _source(reviewed, request), progress)


def _read_unchanged(reviewed: Outcome[SplitState], source: Path | InMemory, progress: Progress) -> Cases:
    cases = read_again(source, reviewed.first.split.metadata, progress)
    refuse_changes(cases, reviewed, progress)
    return cases


def _decisions(reviewed: Outcome[SplitState], source: Path | InMemory, progress: Progress) -> RowDecisions:
    return row_decisions(_read_unchanged(reviewed, source, progress), reviewed.state)


def write_corrected(
    reviewed: Outcome[SplitState], request: ApplyRequest, staging: Path, progress: Progress
) -> Applied:
    """Fill `staging` with the source, corrected."""
    split, source = reviewed.first.split, _source(reviewed, request)
    verdict = summarise(reviewed.state).verdict
    if split.metadata.is_corpus:
        sizes, excluded, notes = write_corpus(reviewed.state, source, request.options, staging, progress)
        return Applied(
            request.output,
            source,
            CORPUS,
            sizes,
            0,
            excluded,
            0,
            (),
            tuple(notes),
            verdict.text,
            verdict.passes,
        )
    decisions = _decisions(reviewed, source, progress)
    cases, rows, options = decisions.cases, decisions.rows, request.options
    if request.output.exists():  # It is to be replaced, so it must hold no input.
        check_free_folder(request.output, [request.export, *data_paths(split, reviewed.assets)], force=True)
    writing = WriteRequest(source, request.output, options.link, options.ignore)
    output = write_dataset(decisions, writing, staging, progress)
    notes = [*output.notes, *decisions.notes()]
    if cases.columns.fold is not None:
        notes.append(f"Only fold {cases.columns.fold} is corrected. The others are as they were.")
    has_digests = split.metadata.scanned_files or FileList.parsed(reviewed.file_list).cases
    if cases.paths is not None and not has_digests:
        notes.append("The export records none of the cases' files, so their content was not compared.")
    return Applied(
        request.output,
        source,
        cases.listing.layout,
        decisions.sizes,
        int(decisions.is_moved.sum()),
        rows["after"].null_count(),
        rows["label"].count(),
        tuple(output.renamed),
        tuple(dict.fromkeys(notes)),
        verdict.text,
        verdict.passes,
    )
