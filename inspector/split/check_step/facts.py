"""What a split shows of its data before the review: sample cases, and pairs to judge by eye."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.progress import Progress, silent
from inspector.base.words import shown
from inspector.review.kind import Outcome
from inspector.split.format.metadata import FinderRecord
from inspector.split.judging.viewing import CaseReader, PairContents, has_contents
from inspector.split.model import Split
from inspector.split.state import SplitState

_SAMPLES, _MAX_COLUMNS, _THUMBNAIL = 24, 30, 96
_EDGE_PAIRS, _EXAMPLES, _SIDE = 8, 4, 320


@dataclass(frozen=True, eq=False)
class SampleCase:
    id: str
    partition: int
    cells: Sequence[str]  # under `Facts.columns`
    picture: Image.Image | None


@dataclass(frozen=True, eq=False)
class ShownPair:
    ids: Sequence[str]
    partitions: Sequence[int]
    contents: PairContents
    score: float | None = None


@dataclass(frozen=True, eq=False)
class Facts:
    columns: Sequence[tuple[str, str]]  # the name of each, and what it is used as
    samples: Sequence[SampleCase]
    examples: Mapping[str, Sequence[ShownPair]]  # by suspect
    weakest: Mapping[str, Sequence[ShownPair]]  # by finder: the links at its threshold, the weakest first


def facts_of(outcome: Outcome[SplitState], progress: Progress = silent) -> Facts:
    """Reads a few of the cases' files."""
    progress("Reading sample cases", None)
    split, reader = outcome.first.split, CaseReader(outcome)
    stored = split.metadata
    roles = stored.inventory.columns if stored.inventory else {}
    columns = [each for each in stored.columns if each.key not in ("id", "partition", "annotation_digest")]
    columns.sort(
        key=lambda each: (each.key == "path", roles.get(each.name) != "compared", each.key != "label")
    )
    keys = [each.key for each in columns[:_MAX_COLUMNS]]
    return Facts(
        [(each.name, roles.get(each.name, "")) for each in columns[:_MAX_COLUMNS]],
        [_sample(split, reader, case, keys) for case in _sampled(split)],
        {each.name: _examples(split, reader, each.examples) for each in stored.suspects},
        {each.name: _weakest(split, reader, each) for each in (stored.scan.finders if stored.scan else ())},
    )


def _sampled(split: Split) -> list[int]:
    """A few cases from all over each partition. They take turns, so that the first rows show each one."""
    codes = np.unique(split.partition)[:_SAMPLES]
    picks = []
    for code in codes:
        members = np.flatnonzero(split.partition == code)
        places = np.unique(np.linspace(0, len(members) - 1, _SAMPLES // len(codes)).astype(int))
        picks += list(enumerate(members[places].tolist()))
    return [case for _, case in sorted(picks, key=lambda pick: pick[0])]


def _sample(split: Split, reader: CaseReader, case: int, keys: Sequence[str]) -> SampleCase:
    cells = reader.cells(case)
    content = reader.content(case, _THUMBNAIL) if reader.is_picture(case) else None
    texts = [shown(" ".join(str(cells.get(key, ""))[:400].split()), 300) for key in keys]
    picture = content if isinstance(content, Image.Image) else None
    return SampleCase(split.id(case), int(split.partition[case]), texts, picture)


def _examples(split: Split, reader: CaseReader, ids: Sequence[tuple[str, str]]) -> list[ShownPair]:
    pairs = split.cases_of([name for pair in ids[:_EXAMPLES] for name in pair]).reshape(-1, 2)
    return [_pair(split, reader, pair) for pair in pairs if NONE not in pair and has_contents(split)]


def _weakest(split: Split, reader: CaseReader, finder: FinderRecord) -> list[ShownPair]:
    """Links between partitions come before others, since only they decide the verdict."""
    if (evidence := split.evidence) is None or finder.threshold is None:
        return []
    is_its_own = (evidence.sources.column() == finder.source).fill_null(False).to_numpy()
    links = np.flatnonzero(is_its_own & ~np.isnan(evidence.scores))
    first, second = split.partition[split.links[links]].T
    links = links[np.lexsort((evidence.scores[links], first == second))]
    # Twins would show the same pair again, with the same score.
    links = links[np.diff(evidence.scores[links], prepend=np.inf) != 0][:_EDGE_PAIRS]
    return [_pair(split, reader, split.links[link], float(evidence.scores[link])) for link in links]


def _pair(split: Split, reader: CaseReader, cases: Indices, score: float | None = None) -> ShownPair:
    first, second = cases.tolist()
    contents = reader.pair(first, second, _SIDE)
    return ShownPair(
        [split.short_id(first), split.short_id(second)], split.partition[cases].tolist(), contents, score
    )
