"""From a verified export to the instances that it keeps, in the form that was opened."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inspector.base.errors import explained_os_errors, refusal
from inspector.base.progress import Progress
from inspector.base.verdict import Verdict
from inspector.base.words import counted, sentence, shown
from inspector.data.layouts.output import DatasetOutput
from inspector.picture_tasks.contract import TRACES_FOLDER
from inspector.picture_tasks.kind import DATASET_FOLDER, ORIGINAL_FOLDER
from inspector.picture_tasks.records.dataset import Dataset
from inspector.picture_tasks.records.trace_exports import bytes_table, holds_pictures, with_images
from inspector.picture_tasks.review.state import DegreeState
from inspector.picture_tasks.review.subset import kept_pictures
from inspector.review.export import files_in
from inspector.review.kind import ApplyRequest
from inspector.review.source import is_export

_ROWS_IN_A_GROUP = 256


@dataclass(frozen=True)
class AppliedTasks:
    """The instances that were written. `path` is what to open. Print it for the summary."""

    folder: Path
    path: Path
    kept: int
    rejected: int
    verdict: str
    valid: bool
    remarks: tuple[str, ...]

    @property
    def headline(self) -> str:
        counts = f"{counted(self.kept, 'instance')} kept, {self.rejected:,} rejected"
        return f"Wrote {shown(str(self.path), 500)}: {counts}."

    def __str__(self) -> str:
        return f"{self.headline}\nThe export's verdict: {sentence(self.verdict)}"


def fill_tasks(
    state: DegreeState, verdict: Verdict, request: ApplyRequest, staging: Path, progress: Progress
) -> AppliedTasks:
    """Fill the folder that is to become the request's output, from its export."""
    export, output, link = request.export, request.output, request.options.link
    if request.options.source is not None:
        raise refusal(export, "The export holds all of its data.", "Leave the source out.")
    if not is_export(export):
        raise refusal(export, "Picture tasks are written from their export.", "Export the review first.")
    dataset, stored, rejected = state.snapshot.dataset, export / DATASET_FOLDER, state.rejected_indices
    remarks: list[str] = []

    def copy(root: Path, names: Iterable[str]) -> None:
        copies = DatasetOutput(root, names, staging)
        copies.finish(link, progress)
        remarks.extend(copies.notes)

    with explained_os_errors(output, "written"):
        if dataset.form:
            # The shards go whole, so that each row's trace_ref stays as it was.
            shards = (name for name in dataset.record_files() if name.startswith(f"{TRACES_FOLDER}/"))
            copy(export / ORIGINAL_FOLDER, shards)
            if not _write_rows(dataset, rejected, stored, staging / dataset.form):
                copy(stored, kept_pictures(state.snapshot, rejected))
        else:
            copy(stored, files_in(stored))
    count = len(state.instances) + state.snapshot.audit.unlisted - len(rejected)
    return AppliedTasks(
        output, output / dataset.form, count, len(rejected), verdict.text, verdict.passes, tuple(remarks)
    )


def _write_rows(dataset: Dataset, rejected: set[int], pictures: Path, target: Path) -> bool:
    """Returns whether the pictures went inside the file."""
    kept = [line for line in dataset.lines() if line.index not in rejected]
    if dataset.table:
        return _write_table(dataset.table, [line.index for line in kept], pictures, target)
    target.write_bytes(b"".join(line.text + b"\n" for line in kept))
    return False


def _write_table(data: bytes, rows: list[int], pictures: Path, target: Path) -> bool:
    import pyarrow.parquet as pq  # slow to import, and only this form needs it

    table, present = bytes_table(data), set(files_in(pictures))
    holds = holds_pictures(table.schema)
    with pq.ParquetWriter(target, table.schema) as writer:
        for start in range(0, len(rows), _ROWS_IN_A_GROUP):
            group = table.take(rows[start : start + _ROWS_IN_A_GROUP])
            images = group["images"].to_pylist()
            for image in (image for each in images for image in each or () if holds and image):
                if image["path"] in present:
                    image["bytes"], image["path"] = (pictures / image["path"]).read_bytes(), None
            writer.write_table(with_images(group, images))
    return holds
