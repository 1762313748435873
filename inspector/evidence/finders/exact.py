"""`exact`: equal bytes, equal pixels, equal texts or fields, or equal rows."""

from collections import Counter

import numpy as np
import polars as pl

from inspector.base.arrays import Indices
from inspector.base.progress import Progress
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import ANYTHING, Finder
from inspector.evidence.finders.fingerprint import SKETCH_SIDE, Fingerprint
from inspector.evidence.finders.result import Matches, Method, identical
from inspector.evidence.finders.rows import equal_rows

# A JPEG's thumbnail comes from a quicker decoding, so its greys differ a little from those of its pixels.
_DRAFT_TOLERANCE = 8


def find_exact(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    keys: dict[str, pl.Series] = {}
    if inputs.fingerprints:
        keys["bytes or pixels"] = _file_keys(inputs, progress)
    if inputs.texts is not None:
        keys["text"] = inputs.texts
    covered = np.zeros(inputs.count, bool)
    groups: dict[bytes, Indices] = {}
    for each in keys.values():
        covered |= each.is_not_null().to_numpy()
        groups |= {group.tobytes(): group for group in identical(each)[1]}
    if inputs.fields and not inputs.fingerprints:
        covered &= inputs.fields.covered  # a case with nothing but boilerplate was not really compared
    shared, kinds = list(inputs.fields.equal if inputs.fields else ()), list(keys)
    if inputs.rows is not None:
        rows = equal_rows(inputs.rows, inputs.partitions)
        covered |= rows.covered
        groups |= {group.tobytes(): group for group in rows.groups}
        shared += rows.shared
        kinds.append("rows")
    method = Method("equal " + ", equal ".join(kinds) if kinds else "nothing")
    return Matches(method, covered, [*groups.values()], shared=shared)


def _file_keys(inputs: FinderInput, progress: Progress) -> pl.Series:
    files = inputs.fingerprints
    distinct = {files[case].digest: case for case in inputs.pictures}
    pixels = {each.digest: each.pixels for each in files if each.pixels}
    cases = list(distinct.values())
    may_have_twin = _may_have_twin([files[case] for case in cases])
    wanted = [case for case, may in zip(cases, may_have_twin, strict=True) if may]
    wanted = [case for case in wanted if files[case].digest not in pixels]
    decoded = inputs.reader.read([inputs.sources[case] or b"" for case in wanted], progress, True)
    for case, again in zip(wanted, decoded, strict=True):
        if again.pixels and again.digest == files[case].digest:
            pixels[again.digest] = again.pixels
        else:
            inputs.late_faults[case] = again.fault or "The file changed during the scan."
    return pl.Series([pixels.get(each.digest, each.digest) or None for each in files], dtype=pl.Binary)


def _may_have_twin(pictures: list[Fingerprint]) -> list[bool]:
    """Two JPEGs of equal pixels have equal thumbnails. A JPEG and a lossless copy have similar ones."""
    thumbnails = Counter((each.size, each.thumbnail) for each in pictures)
    may = [thumbnails[each.size, each.thumbnail] > 1 for each in pictures]
    sizes = {each.size for each in pictures if each.pixels} & {
        each.size for each in pictures if not each.pixels
    }
    if sizes:
        from scipy.spatial import KDTree  # slow to import, and most data sets have one format

        decoded = KDTree([_sketch(each) for each in pictures if each.pixels and each.size in sizes])
        for at, each in enumerate(pictures):
            if not each.pixels and each.size in sizes:
                distance, _ = decoded.query(_sketch(each), p=np.inf, distance_upper_bound=_DRAFT_TOLERANCE)
                may[at] |= bool(np.isfinite(distance))
    return may


def _sketch(picture: Fingerprint) -> list[float]:
    """The size, scaled so that it must be equal, and the mean greys of nine parts."""
    part = SKETCH_SIDE // 3
    greys = np.frombuffer(picture.sketch, np.uint8).reshape(SKETCH_SIDE, -1)[: 3 * part, : 3 * part]
    return [
        *(256 * length for length in picture.size),
        *greys.reshape(3, part, 3, part).mean(axis=(1, 3)).flat,
    ]


FINDER = Finder("exact", 2, "identical cases or fields", ANYTHING, find_exact)
