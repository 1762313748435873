"""`meaning`: fields that say the same in other words, by the cosine of their embeddings.

It runs only on request, since paraphrases are leaks in a benchmark and the whole point of a set of intents.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from inspector.base.progress import Progress, part_of_job
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.result import Matches, ScoredPairs, field_matches, in_order
from inspector.evidence.finders.texts.boilerplate import LABEL_MARK
from inspector.evidence.finders.texts.embeddings import embedded
from inspector.evidence.finders.texts.fields import Fields
from inspector.evidence.finders.vectors import add_close_pairs

THRESHOLD = 0.85
_MIN_PART = 48  # bytes; a shorter part of a field is left out, unless it is the longest
_MARGIN = 0.1  # below the threshold, where pairs are still kept


def find_meaning(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    fields, workers = inputs.fields, inputs.reader.workers
    assert fields is not None
    parts = _parts(fields)
    vectors = embedded(parts["text"].to_list(), workers, part_of_job(progress, 0, 0.9))
    scored = ScoredPairs("meaning", threshold, _MARGIN)
    method = add_close_pairs(scored, vectors, workers, part_of_job(progress, 0.9, 0.1))
    method = replace(method, description=f"all-MiniLM-L6-v2, {method.description}")
    pairs, scores = scored.in_order()
    pairs = parts["wording"].to_numpy()[pairs]
    is_two = pairs[:, 0] != pairs[:, 1]
    matches = field_matches(fields, method, *in_order(pairs[is_two], np.minimum(scores[is_two], 1)))
    return replace(matches, floor=scored.floor)


def _parts(fields: Fields) -> pl.DataFrame:
    """Each `text` to embed, with its `wording`. Labels such as "Answer:" divide a field into parts."""
    chosen = np.flatnonzero(fields.wordings.is_not_null().to_numpy())
    texts = fields.readable.gather(fields.plainest_texts()[chosen])
    parts = pl.DataFrame({"wording": chosen, "text": texts.str.split(LABEL_MARK)}).explode("text")
    parts = parts.with_columns(pl.col("text").str.strip_chars())
    size = pl.col("text").str.len_bytes()
    return parts.filter((size >= _MIN_PART) | (size == size.max().over("wording")))


FINDER = Finder("meaning", 1, "reworded texts", TEXTS, find_meaning, THRESHOLD, is_default=False)
