"""From a review of any kind to its corrected data set."""

from pathlib import Path

from inspector.base.output import check_free_folder, staged_folder
from inspector.base.progress import Progress, silent
from inspector.review.kind import AppliedData, ApplyRequest
from inspector.review.options import ApplyOptions
from inspector.review.review import AnyReview
from inspector.review.verify import read_export


def apply_export(
    export: Path, output: Path, options: ApplyOptions, progress: Progress = silent, *, force: bool = False
) -> AppliedData:
    """Verify an export, and write its data set into the new folder `output`."""
    check_free_folder(output, [export], force=force)
    return apply_review(
        read_export(export, progress), ApplyRequest(export, output, options), progress, force=force
    )


def apply_review(
    review: AnyReview, request: ApplyRequest, progress: Progress = silent, *, force: bool = False
) -> AppliedData:
    """Write the data set as the review stands."""
    with staged_folder(request.output, dataset_inputs(review, request), force=force) as staging:
        return review.kind.write_dataset(review.outcome, request, staging, progress)


def dataset_inputs(review: AnyReview, request: ApplyRequest) -> list[Path]:
    """What the new folder may not touch. The reviewed data set counts even when a copy is the source."""
    return [*review.kind.apply_inputs(review.outcome, request), *review.kind.source_files(review.outcome)]


def fill_from_export(request: ApplyRequest, staging: Path, progress: Progress) -> AppliedData:
    """The long part of `apply_export`, which the window gives to a process that it can kill."""
    review = read_export(request.export, progress)
    return review.kind.write_dataset(review.outcome, request, staging, progress)
