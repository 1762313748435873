"""`altered`: pictures that show the same shot, though turned, cropped, recoloured or watermarked.

A network proposes pairs (`proposals`). Each pair is aligned (`alignment`) and scored by its detail
(`comparison`), and what still differs tells a copy from a fixed camera's next scene (`differences`).
"""

import numpy as np
import polars as pl
from blake3 import blake3

from inspector.base.arrays import Indices
from inspector.base.progress import Progress
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import PICTURES, Finder
from inspector.evidence.finders.result import Matches, Method, SuspectedGroups, identical, in_order

_VERSION = 2  # The cache keeps features and scores under it.
_METHOD = Method("nearest by ResNet-18, aligned and compared in detail", is_exact=False)
_SAME_BACKDROP = (
    "These pictures agree except in some places. They may share only a fixed camera or a template, or be"
    " copies with something pasted in."
)


def find_altered(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    # OpenCV is slow to import, and not every scan has pictures.
    from inspector.evidence.finders.altered.cached_work import CachedWork
    from inspector.evidence.finders.altered.comparison import FLOOR
    from inspector.evidence.finders.altered.search import Search

    files = inputs.fingerprints
    covered = np.zeros(inputs.count, bool)
    covered[inputs.pictures] = True
    digests = [each.digest if each.thumbnail else None for each in files]
    cases, twins = identical(pl.Series(digests, dtype=pl.Binary))
    # The pictures are shuffled by their contents, so the order of the cases changes no result.
    cases = np.array(
        sorted(cases.tolist(), key=lambda case: blake3(files[case].thumbnail).digest()), np.int32
    )
    thumbnails = [files[case].thumbnail for case in cases]
    search = Search(thumbnails, threshold, CachedWork(thumbnails, _VERSION, inputs.reader.workers))
    search.run(progress)
    twins_of = {group[0]: group for group in twins}

    def with_twins(pictures: Indices) -> Indices:
        return np.sort(np.concatenate([twins_of.get(case, [case]) for case in cases[pictures]]))

    is_kept = (search.scores >= FLOOR) & ~search.is_unclear
    unclear = [with_twins(group) for group in search.unclear_groups()]
    return Matches(
        _METHOD,
        covered,
        twins,
        *in_order(cases[search.pairs[is_kept]], search.scores[is_kept]),
        floor=min(FLOOR, threshold),
        shared=[with_twins(group) for group in search.large_groups()],
        suspects=(SuspectedGroups("backdrop", _SAME_BACKDROP, unclear),) if unclear else (),
    )


FINDER = Finder("altered", _VERSION, "altered copies of pictures", PICTURES, find_altered, threshold=0.8)
