"""Twelve columns of alignment hits, with the identity third: MMseqs2, BLAST, DIAMOND."""

from inspector.base.errors import refusal
from inspector.base.words import counted
from inspector.split.importing.links.found import Found, LinkInput
from inspector.split.importing.links.pairs import pairs_from
from inspector.split.importing.links.scores import scores_in

_WIDTH = 12


def fits_m8(link: LinkInput) -> bool:
    if link.table.has_header:
        return False
    if link.file.lower().endswith((".m8", ".b6")):
        return True
    head = link.table.cells.head(20)
    return head.width >= _WIDTH and not any(scores_in(cells).unreadable.any() for cells in head[:, 2:_WIDTH])


def read_m8(link: LinkInput) -> Found:
    names, reading = link.columns, link.reading
    hint = "Read it with --links-format pairs, and name the score with --score."
    # A blank column is not in the table, so those after it would take its place.
    if blank := [
        n for n in (1, 2, 3) if not link.table.has_header and names[n - 1 :] and f"column_{n}" not in names
    ]:
        raise refusal(link.file, f"Column {blank[0]} is blank.", hint)
    if len(names) < _WIDTH:
        cause = f"Has {counted(len(names), 'column')} with values, where the m8 format has {_WIDTH}."
        raise refusal(link.file, cause, hint)
    first = link.column(reading.from_column, "--from") or names[0]
    second = link.column(reading.to_column, "--to") or names[1]
    return pairs_from(link, first, second, link.column(reading.score_column, "--score") or names[2])
