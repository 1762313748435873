"""Which way a source's scores run: some tools give a similarity, and others a distance."""

import numpy as np

from inspector.split.duplicates import finder_names, source_name
from inspector.split.format.metadata import SourceRecord
from inspector.split.model import Split

_FASTDUP_FILE = "similarity.csv"  # its column `distance` is a similarity


def has_foreign_scores(split: Split) -> bool:
    """Whether any score comes from another tool than the finders, and so could run either way."""
    if (evidence := split.evidence) is None:
        return False
    is_ours = np.array(
        [source_name(name) in finder_names(split) for name in evidence.sources.names] + [False]
    )
    return bool((~np.isnan(evidence.scores) & ~is_ours[evidence.sources.codes]).any())


def score_direction(split: Split, source: str, high_is_alike: bool | None = None) -> int:
    """1 where a higher score means more alike, and -1 where a lower one does."""
    name = source_name(source)
    if name in finder_names(split):
        return 1
    if high_is_alike is None:
        files = (each for record in split.metadata.imports for each in record.sources if each.role == "links")
        file = next((each for each in files if each.name in (source, name)), None)
        high_is_alike = file is None or not _holds_distances(file)
    return 1 if high_is_alike else -1


def _holds_distances(file: SourceRecord) -> bool:
    """The import's option decides, then the side of its threshold, and then the name of its column."""
    from inspector.evidence.link_files.parsed import meaning_of  # a check needs no reader of link files

    options = file.options
    if "score-means" in options:
        return bool(options["score-means"] == "distance")
    if ("min-score" in options) != ("max-score" in options):
        return "max-score" in options
    return file.name != _FASTDUP_FILE and meaning_of(str(options.get("score", ""))) == "distance"
