"""From a review to the corrected data set, in the layout of its source."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.files import read_bytes as read_bytes
from inspector.base.output import check_free_folder
from inspector.base.output import staged_folder as staged_folder
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import counted, quoted, sentence, shown
from inspector.base.written import TRAIL_FILE
from inspector.data.cases import Cases
from inspector.data.files import walk
from inspector.data.layouts.in_memory import corrected_frames
from inspector.data.layouts.listing import DatasetSource
from inspector.data.layouts.output import DatasetOutput
from inspector.data.options import InMemory
from inspector.kinds import SPLIT as SPLIT
from inspector.review.kind import ApplyRequest, Outcome
from inspector.review.review import AnyReview as AnyReview
from inspector.review.source import ORIGINAL_FILE
from inspector.review.verify import read_export as read_export
from inspector.split.applying.decisions import RowDecisions, row_decisions
from inspector.split.applying.source import find_source, has_source, is_from_files, read_again, refuse_changes
from inspector.split.case_files import data_paths
from inspector.split.format.file_list import FileList
from inspector.split.format.metadata import Metadata
from inspector.split.format.read import read_split as read_split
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
    return [request.export, _root(source, metadata) or source]


def apply_in_memory(reviewed: Outcome[SplitState], export: Path, source: InMemory) -> Any:
    """A corrected copy of the frames that were reviewed."""
    _refuse_without_source(reviewed, export)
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


def _decisions(reviewed: Outcome[SplitState], source: Path | InMemory, progress: Progress) -> RowDecisions:
    cases = read_again(source, reviewed.first.split.metadata, progress)
    refuse_changes(cases, reviewed, progress)
    return row_decisions(cases, reviewed.state)


def _root(source: Path, metadata: Metadata) -> Path | None:
    """The folder that is copied. A data.yaml stands for its own, and any other file for itself alone."""
    dataset = metadata.imports[0].dataset
    return source if source.is_dir() else source.parent if dataset and dataset.layout == "yolo" else None


def write_corrected(
    reviewed: Outcome[SplitState], request: ApplyRequest, staging: Path, progress: Progress
) -> Applied:
    """Fill `staging` with the source, corrected."""
    split, source = reviewed.first.split, _source(reviewed, request)
    decisions, verdict = _decisions(reviewed, source, progress), summarise(reviewed.state).verdict
    cases, correction, root = (
        decisions.cases,
        decisions.correction(),
        _root(source, split.metadata),
    )
    listing, rows = cases.listing, decisions.rows
    assert listing.write is not None
    with explained_os_errors(
        request.output, "written", "Check that the source can be read, and that there is room."
    ):
        names = _files(root, cases, progress) if root else [source.name]
        output = DatasetOutput(root or source.parent, names, staging)
        paths = (
            []
            if cases.paths is None
            else [name and listing.base / name.replace("\\", "/") for name in cases.paths]
        )
        if request.output.exists():  # --force would replace it
            check_free_folder(
                request.output,
                [
                    request.export,
                    *data_paths(split, reviewed.assets),
                    *(output.root / name for name in names),
                    *filter(None, paths),
                ],
                force=True,
            )
        progress("Writing the data set", 0.3)
        kept = {path for path, after in zip(paths, rows["after"], strict=False) if after is not None}
        output.drop(path for path in paths if path and path not in kept)
        listing.write(correction, output)
        output.finish(request.options.link, progress)
    notes = [*output.notes, *decisions.notes()]
    if cases.columns.fold is not None:
        notes.append(f"Only fold {cases.columns.fold} is corrected. The others are as they were.")
    if paths and not (split.metadata.scanned_files or FileList.parsed(reviewed.file_list).cases):
        notes.append("The export records none of the cases' files, so their content was not compared.")
    if paths and root is None:
        notes.append(
            "The files that its rows name are not copied, so their paths still start from the old folder."
        )
    return Applied(
        request.output,
        source,
        listing.layout,
        decisions.sizes,
        int(decisions.is_moved.sum()),
        rows["after"].null_count(),
        rows["label"].count(),
        tuple(output.renamed),
        tuple(dict.fromkeys(notes)),
        verdict.text,
        verdict.passes,
    )


def _files(root: Path, cases: Cases, progress: Progress) -> list[str]:
    """What there is to copy. An export that was put into the data set is no part of it."""
    if cases.columns.files:
        return [name for names in DatasetSource(root, cases.columns).picked.values() for name in names]
    names = walk(root, progress)
    exports = tuple(name.removesuffix(TRAIL_FILE) for name in names if name.endswith(f"/{TRAIL_FILE}"))
    exports = tuple(folder for folder in exports if (root / folder / ORIGINAL_FILE).exists())
    return [name for name in names if not name.startswith(exports)]
