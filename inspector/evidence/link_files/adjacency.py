"""Each case with its neighbours, as imagededup and GEMS write them: `{"a": ["b"]}` or `{"a": [["b", 4]]}`."""

from dataclasses import replace

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.jsonfile import check_length, object_members
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.tables.input_file import InputFile
from inspector.data.tables.records import as_text, decode, is_json_object, kind_of
from inspector.evidence.link_files.parsed import LinkFormat, LinkInput, Pairs, ParsedLinks, scores_in

_SHAPE = 'Write {"a": ["b", "c"]}, or with scores {"a": [["b", 0.9]]}.'


def fits_adjacency(link: LinkInput) -> bool:
    return isinstance(link.content, InputFile) and is_json_object(link.content)


def read_adjacency(link: LinkInput) -> ParsedLinks:
    """A repeated key adds to its list."""
    if not isinstance(link.content, InputFile):
        raise refusal(
            link.file, "The file is a table, not a JSON object.", f"Choose another {option('links-format')}."
        )
    members = object_members(link.content.json, link.file)
    entries: list[object] = []
    sizes = []
    for key, raw in members:
        check_length(raw, limits.MAX_LINKS, "links", link.file)
        neighbours = decode(raw, link.file)
        if not isinstance(neighbours, list):
            raise refusal(
                link.file, f"The value is {kind_of(neighbours)}, not a list.", _SHAPE, f"key {quoted(key)}"
            )
        entries += neighbours
        sizes.append(len(neighbours))
        limits.check_count(link.file, len(entries), limits.MAX_LINKS, "links")
    keys = pl.Series([key for key, _ in members], dtype=pl.String).gather(
        np.repeat(np.arange(len(sizes)), sizes)
    )
    names = [entry[0] if isinstance(entry, list) and len(entry) == 2 else entry for entry in entries]
    if not {list, dict}.isdisjoint(map(type, names)):
        index = next(index for index, name in enumerate(names) if isinstance(name, list | dict))
        cause = "An entry is neither an id nor an id with a score."
        raise refusal(link.file, cause, _SHAPE, f"key {quoted(keys[index])}")
    rows = pl.DataFrame(
        {
            "place": 'key "' + keys.str.slice(0, 80) + '"',
            "first": keys,
            "second": as_text(names).fill_null(""),
        }
    )
    if list not in set(map(type, entries)):
        return ParsedLinks(Pairs(rows), replace(link.reading, score_column=None))
    scores = scores_in(as_text([entry[1] if isinstance(entry, list) else None for entry in entries]))
    if scores.unreadable.any():  # it may be a second id, which must not be lost
        index = int(scores.unreadable.argmax())
        raise refusal(
            link.file, f"{quoted(scores.cells[index])} is not a score.", _SHAPE, f"key {quoted(keys[index])}"
        )
    return ParsedLinks(Pairs(rows, scores), replace(link.reading, score_column=None))


FORMAT = LinkFormat("adjacency", "JSON object", fits_adjacency, read_adjacency, rank=1)
