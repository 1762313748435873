"""`meaning`: fields that say the same in other words, by the cosine of their embeddings.

It runs only on request, since paraphrases are leaks in a benchmark and the whole point of a set of intents.
"""

from dataclasses import replace

import numpy as np

from inspector.base.progress import Progress, part_of_job
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.result import Matches, ScoredPairs, field_matches
from inspector.evidence.finders.texts.embeddings import embedded
from inspector.evidence.finders.vectors import add_close_pairs

THRESHOLD = 0.85
_MARGIN = 0.1  # below the threshold, where pairs are still kept


def find_meaning(inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    fields, workers = inputs.fields, inputs.reader.workers
    assert fields is not None
    firsts = fields.plainest_texts()
    chosen = np.flatnonzero(fields.wordings.is_not_null().to_numpy())
    # The model reads a text as it was written, unless a template would make it look like all the others.
    versions = fields.texts.gather(firsts[chosen]), fields.wordings.gather(chosen)
    stripped = fields.had_template[firsts[chosen]]
    texts = [
        own if is_stripped else whole for whole, own, is_stripped in zip(*versions, stripped, strict=True)
    ]
    vectors = embedded(texts, workers, part_of_job(progress, 0, 0.9))
    scored = ScoredPairs("meaning", threshold, _MARGIN)
    method = add_close_pairs(scored, vectors, workers, part_of_job(progress, 0.9, 0.1))
    method = replace(method, description=f"all-MiniLM-L6-v2, {method.description}")
    pairs, scores = scored.in_order()
    return replace(field_matches(fields, method, chosen[pairs], np.minimum(scores, 1)), floor=scored.floor)


FINDER = Finder("meaning", 1, "reworded texts", TEXTS, find_meaning, THRESHOLD, is_default=False)
