"""Text files whose cases are records and not rows. A format is one module here and one entry in `FORMATS`."""

from collections.abc import Sequence

from inspector.data.records import arff, blocks, conll, fasta, squad, wrapped
from inspector.data.records.record_format import RecordFormat
from inspector.data.tables.input_file import InputFile

FORMATS = [arff.FORMAT, fasta.FORMAT, squad.FORMAT, wrapped.FORMAT, conll.FORMAT]
RECORD_SUFFIXES = frozenset(suffix for each in FORMATS for suffix in each.suffixes)


def format_of(files: Sequence[InputFile], records: str | None) -> RecordFormat | None:
    """The format that the files share, by their suffix or else their content. `records` is that option.

    One file that fits is enough, since another may be too short to tell. A reader refuses a file that is
    not in its format.
    """
    if records == "lines" or not all(file.is_text for file in files):
        return None
    by_suffix = (each for each in FORMATS if any(file.suffix in each.suffixes for file in files))
    by_content = (each for each in FORMATS if any(map(each.fits, files)))
    return next(by_suffix, None) or next(by_content, None) or (blocks.FORMAT if records else None)
