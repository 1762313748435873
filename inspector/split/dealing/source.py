"""What a new split is drawn from: a fresh scan, or the data set behind an open review."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from inspector.base.errors import refusal
from inspector.base.options import Given
from inspector.base.progress import Progress, silent
from inspector.base.spelling import command
from inspector.data.cases import Cases
from inspector.kinds import SPLIT
from inspector.review.kind import ApplyRequest, Outcome, kind_named
from inspector.review.options import ApplyOptions
from inspector.review.review import AnyReview, Review
from inspector.review.source import Original
from inspector.split.applying import reviewed_cases
from inspector.split.building.request import scan_request
from inspector.split.building.scan import Scan, run_scan


def scan_for_draw(source: object, given: Given, progress: Progress = silent) -> Scan:
    """Scan with the options of `scan`, and look for the suspects that any new split would have."""
    if given.get("time") is not None and given.get("gap") is None:
        given = {**given, "gap": "0"}
    return run_scan(replace(scan_request(source, given), keeps_partitions=False), Path(), progress)


def review_of(scan: Scan) -> AnyReview:
    """A review of a scan that was not saved."""
    listing = scan.draft.cases.listing
    outcome = Outcome(Original.of_file(scan.data), scan.state, scan.state, listing.base.absolute())
    path = listing.location or Path("data in memory").absolute()
    return Review(kind_named(SPLIT.name), path.name, path, outcome)


def cases_behind(review: AnyReview, source: Path | None = None, progress: Progress = silent) -> Cases:
    """Read the reviewed data set again. Raises InputError if it is not found or has changed."""
    if len(review.outcome.first.split.partitions_of(np.arange(len(review.state.split)))) > 1:
        # Its scan did not ask about a key that the present partitions keep together.
        raise refusal(
            review.path, "The data set has partitions already.", f"Draw new ones with {command('split')}."
        )
    return reviewed_cases(review.outcome, ApplyRequest(review.path, Path(), ApplyOptions(source)), progress)
