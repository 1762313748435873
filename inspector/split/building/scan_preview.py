"""A scan as the window shows it before the review: the verdict, and the pairs at each threshold's edge."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inspector.base.output import staged_file
from inspector.base.progress import Progress
from inspector.base.verdict import Verdict
from inspector.evidence.finders.result import FinderResult
from inspector.review.kind import Outcome
from inspector.review.source import Original
from inspector.split.building.request import ScanRequest
from inspector.split.building.scan import Scan, run_scan
from inspector.split.building.write import remember_origin
from inspector.split.judging.viewing import CaseReader, PairContents
from inspector.split.summary import summarise

_EDGE_PAIRS, _SIDE = 10, 400


@dataclass(frozen=True, eq=False)
class EdgePair:
    score: float
    ids: tuple[str, ...]
    partitions: tuple[int, ...]
    contents: PairContents


@dataclass(frozen=True, eq=False)
class FinderEdge:
    """The weakest pairs that a finder links, the weakest first."""

    finder: str
    threshold: float
    pairs: list[EdgePair]


@dataclass(frozen=True, eq=False)
class ScanPreview:
    verdict: Verdict
    headline: str
    detail: str
    lines: list[str]
    partitions: tuple[str, ...]
    edges: list[FinderEdge]
    path: Path
    data: bytes

    def save(self) -> Path:
        """The name holds a digest of the content, so a file of that name is this very split."""
        with staged_file(self.path, force=True) as staging:
            staging.write_bytes(self.data)
        return self.path


def preview_scan(request: ScanRequest, folder: Path, progress: Progress) -> ScanPreview:
    """`folder` is where the split is to be saved."""
    scan = run_scan(request, folder, progress)
    listing, summary, split = scan.draft.cases.listing, summarise(scan.state), scan.state.split
    remember_origin(listing)
    original = Original.of_file(scan.data)
    reader = CaseReader(Outcome(original, scan.state, scan.state, listing.base))
    name = re.sub(r"\W+", "-", listing.location.absolute().stem if listing.location else "")[:60]
    return ScanPreview(
        verdict=summary.verdict,
        headline=summary.headline,
        detail=summary.detail(split.partitions),
        lines=[*scan.reading_lines(), *(f"Warning: {text}" for text in scan.summary.warnings)],
        partitions=split.partitions,
        edges=[_edge(scan, result, reader) for result in scan.found.finders if result.threshold],
        path=folder / f"{name}-{original.sha256[:12]}.json",
        data=scan.data,
    )


def _edge(scan: Scan, result: FinderResult, reader: CaseReader) -> FinderEdge:
    assert result.threshold is not None
    matches, split, pairs = result.matches, scan.state.split, []
    for pair in np.argsort(matches.scores, kind="stable")[:_EDGE_PAIRS]:
        ids = tuple(scan.contents.ids.gather(matches.pairs[pair]))
        first, second = cases = split.cases_of(ids).tolist()
        partitions = tuple(split.partition[cases].tolist())
        pairs.append(
            EdgePair(float(matches.scores[pair]), ids, partitions, reader.pair(first, second, _SIDE))
        )
    return FinderEdge(result.name, result.threshold, pairs)
