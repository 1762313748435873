"""Twelve columns of alignment hits, with the identity third: MMseqs2, BLAST, DIAMOND."""

import re
from dataclasses import replace

from inspector.base.errors import refusal
from inspector.base.spelling import option
from inspector.base.words import counted
from inspector.data.tables.input_file import InputFile
from inspector.evidence.link_files.pairs import pairs_from
from inspector.evidence.link_files.parsed import LinkFormat, LinkInput, ParsedLinks, meaning_of, scores_in

_USUAL_FIELDS = (
    "query id",
    "subject id",
    "% identity",
    "alignment length",
    "mismatches",
    "gap opens",
    "q. start",
    "q. end",
    "s. start",
    "s. end",
    "evalue",
    "bit score",
)
_WIDTH = len(_USUAL_FIELDS)


def fits_m8(link: LinkInput) -> bool:
    if link.table.has_header:
        return False
    if link.file.lower().endswith(FORMAT.suffixes) or _stated_fields(link):
        return True
    head = link.table.cells.head(20)
    return head.width >= _WIDTH and not any(scores_in(cells).unreadable.any() for cells in head[:, 2:_WIDTH])


def read_m8(link: LinkInput) -> ParsedLinks:
    names, reading = link.columns, link.reading
    hint = f"Read it with {option('links-format', 'pairs')}, and name the score with {option('score')}."
    # A blank column is not in the table, so those after it would take its place.
    if blank := [
        n for n in (1, 2, 3) if not link.table.has_header and names[n - 1 :] and f"column_{n}" not in names
    ]:
        raise refusal(link.file, f"Column {blank[0]} is blank.", hint)
    fields = _stated_fields(link)
    if not fields and len(names) < _WIDTH:
        cause = f"The file has {counted(len(names), 'column')} with values, where the m8 format has {_WIDTH}."
        raise refusal(link.file, cause, hint)
    fields = fields or dict(zip(names, _USUAL_FIELDS, strict=False))

    def column_of(pattern: str) -> str | None:
        return next((name for name, field in fields.items() if re.match(pattern, field)), None)

    first = link.column(reading.from_column, "from") or column_of("query (id|acc|gi)") or names[0]
    second = link.column(reading.to_column, "to") or column_of("subject (id|acc|gi)") or names[1]
    score = link.column(reading.score_column, "score") or column_of("% identity")
    meaning = meaning_of(fields.get(score or "", ""))
    return replace(pairs_from(link, first, second, score), score_means=(meaning,) if meaning else ())


def _stated_fields(link: LinkInput) -> dict[str, str]:
    """What each column holds, where BLAST's -outfmt 7 says so. Its user may have chosen other fields."""
    source = link.content
    if not isinstance(source, InputFile) or not source.starts_like("# "):
        return {}
    line = re.search(r"(?m)^# Fields: (.*)", source.text)
    fields = line[1].strip().split(", ") if line else []
    return dict(zip(link.columns, fields, strict=True)) if len(fields) == len(link.columns) > 1 else {}


FORMAT = LinkFormat("m8", "BLAST, MMseqs2", fits_m8, read_m8, rank=3, suffixes=(".m8", ".b6"))
