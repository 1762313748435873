"""`contained`: a field that a longer text holds, such as a question in a chat or in a web page."""

from dataclasses import replace

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Indices
from inspector.base.progress import Progress
from inspector.base.words import counted
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.result import Matches, Method, check_link_count, field_matches, floor_below
from inspector.evidence.finders.texts.containment import MIN_LETTERS, Hit, ShortTextIndex
from inspector.evidence.finders.texts.fields import Fields, field_digest
from inspector.evidence.finders.texts.letters import Letters
from inspector.evidence.finders.texts.trigrams import runs
from inspector.evidence.finders.texts.wording import is_code

THRESHOLD = 0.8
_MARGIN = 0.15  # below the threshold, where pairs are still kept
# A text surrounds another if it has so many characters outside the span, and so many more letters.
_MIN_OUTSIDE, _MIN_EXCESS = 20, 8
# Two short texts of much the same length are left to `text`, unless little but their spacing differs.
_MIN_UNSURROUNDED_LETTERS, _MIN_UNSURROUNDED_SCORE = 200, 0.95
_STAGE = "Searching texts for each other"
METHOD = Method("windows of 16 letters, then the share found around them", is_exact=False)
_HITS = pl.Schema(dict.fromkeys(Hit._fields, pl.Int64()) | {"score": pl.Float64()})


def find_contained(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    """Each pair has the case with the short text first. Its row of `spans` has the digests of the two fields
    under `short` and `long`, and the characters of the long one that match under `start` and `end`.
    """
    fields = inputs.fields
    assert fields is not None
    progress(_STAGE, 0)
    floor = floor_below(threshold, _MARGIN)
    index = ShortTextIndex(fields.wordings.fill_null("").to_list())
    hits = _hits(index, fields, floor, progress)
    pairs = np.column_stack([hits["short"], fields.wording_of[hits["long"].to_numpy()]])
    spans = hits.select("start", "end").with_columns(
        short=_digests(fields.texts.gather(fields.plainest_texts()[pairs[:, 0]])),
        long=_digests(fields.texts.gather(hits["long"])),
    )
    notes = []
    if count := int((~index.is_indexed & fields.wordings.is_not_null().to_numpy()).sum()):
        notes.append(f"It skipped {counted(count, 'field')} of fewer than {MIN_LETTERS} letters and digits.")
    matches = field_matches(fields, METHOD, pairs, hits["score"].to_numpy())
    return replace(matches, floor=floor, spans=spans, notes=tuple(notes))


def _hits(index: ShortTextIndex, fields: Fields, floor: float, progress: Progress) -> pl.DataFrame:
    """The short text of a hit is a wording, and the long one a text as it is written."""
    is_alone = (fields.holders.list.len() == 1).to_numpy()
    # Two wordings have the same owner if they are one wording, or if one case alone holds both.
    owners = np.where(is_alone, fields.holders.list.first().to_numpy(), -1 - np.arange(len(is_alone)))
    # A text that puts a template around another has its wording, and is searched so that the span is known.
    wraps_another = fields.had_template & ~fields.had_template[fields.plainest_texts()][fields.wording_of]
    text_owners = np.where(
        wraps_another & ~is_alone[fields.wording_of], len(fields.covered), owners[fields.wording_of]
    )
    tables, count = [pl.DataFrame(schema=_HITS)], 0
    for run in runs(fields.texts.str.len_chars().to_numpy()):
        progress(_STAGE, run.start / len(fields.texts))
        texts, long_owners = fields.texts[run].to_list(), text_owners[run]

        def is_another(shorts: Indices, longs: Indices, long_owners: Indices = long_owners) -> Flags:
            differs: Flags = owners[shorts] != long_owners[longs]
            return differs

        hits = pl.DataFrame(index.search(texts, floor, is_another), _HITS, orient="row")
        tables.append(hits.with_columns(pl.col("long") + run.start))
        check_link_count(count := count + len(hits), "contained")
    hits = pl.concat(tables)
    return hits.filter(_is_contained(hits, index, fields))


def _is_contained(hits: pl.DataFrame, index: ShortTextIndex, fields: Fields) -> Flags:
    shorts, longs = hits["short"].to_numpy(), hits["long"].to_numpy()
    texts, numbers = np.unique(longs, return_inverse=True)
    letters = index.lengths[shorts]
    excess = Letters.of(fields.texts.gather(texts).to_list()).lengths[numbers] - letters
    outside = (fields.texts.str.len_chars().gather(longs) - hits["end"] + hits["start"]).to_numpy()
    is_surrounded = (outside >= _MIN_OUTSIDE) & (excess >= _MIN_EXCESS)
    is_copy = (letters >= _MIN_UNSURROUNDED_LETTERS) | (hits["score"].to_numpy() >= _MIN_UNSURROUNDED_SCORE)
    # This finder is blind to operators, which may be all that tells two programs apart.
    is_copy &= ~is_code(fields.texts).to_numpy()[fields.plainest_texts()[shorts]]
    is_kept: Flags = is_surrounded | (is_copy & (excess >= 0))
    return is_kept


def _digests(texts: pl.Series) -> pl.Series:
    distinct = texts.unique()
    return texts.replace(distinct, pl.Series(map(field_digest, distinct), dtype=pl.String))


FINDER = Finder("contained", 1, "texts inside longer ones", TEXTS, find_contained, THRESHOLD)
