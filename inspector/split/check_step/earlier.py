"""The stored reviews of a data set, whichever scan of it they were made on."""

from contextlib import suppress
from pathlib import Path

from inspector.base.errors import InputError
from inspector.base.files import read_bytes
from inspector.base.jsonfile import top_level, utf8_json
from inspector.kinds import SPLIT
from inspector.review import store
from inspector.review.journal import ReviewHeading
from inspector.review.source import ORIGINAL_FILE
from inspector.split.applying.source import find_source, is_from_files
from inspector.split.format.metadata import METADATA_KEY, read_metadata


def reviews_of(dataset: Path) -> list[ReviewHeading]:
    """The stored reviews of this data set, the latest first."""
    dataset = dataset.resolve()
    # Reading a stored split takes time, so only those that have the data set's name or place are read.
    likely = (
        each
        for each in store.recent_reviews()
        if each.kind == SPLIT.name
        and (each.name == dataset.name[:60] or each.path == dataset or each.assets.is_relative_to(dataset))
    )
    return [each for each in likely if each.path == dataset or _dataset_of(each) == dataset]


def _dataset_of(heading: ReviewHeading) -> Path | None:
    path = heading.journal.path.with_name(ORIGINAL_FILE)
    with suppress(InputError):
        stored = read_metadata(top_level(utf8_json(read_bytes(path), path), path).get(METADATA_KEY))
        if is_from_files(stored) and (source := find_source(stored, heading.path, heading.assets)):
            return source.resolve()
    return None
