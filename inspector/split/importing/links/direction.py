"""Which way a score runs. A threshold on the wrong side keeps the pairs that are least alike."""

import re
from collections.abc import Sequence

from inspector.base.errors import refusal
from inspector.base.words import quoted
from inspector.split.importing.options import Keeping, ScoreMeaning

# The first that fits counts, so that `cosine_distance` is a distance and `hamming_similarity` is not.
_WORDS: tuple[tuple[ScoreMeaning, str], ...] = (
    ("distance", r"\w*distances?|dist|dissimilarity|divergence"),
    ("similarity", r"\w*similarity|sim|ratio"),
    (
        "distance",
        r"hamming|[ep] ?val(ue)?|expect|euclidean|manhattan|l ?[12]|levenshtein|edits?|rmsd|r?mse|lpips",
    ),
    ("distance", r"mismatch(es)?|gap ?opens?|diff(erence)?"),
    ("similarity", r"identity|[pfn]ident|cosine|jaccard|tanimoto|dice|ssim|psnr|iou|ani|correlation|overlap"),
    ("similarity", r"probability|confidence|match weight|bits|bit ?score|tm ?score"),
)
_FLAGS = {"similarity": "--min-score", "distance": "--max-score"}


def meaning_of(column: str) -> ScoreMeaning | None:
    """None for a name such as `score`, which tools give to both kinds."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", column)).lower()
    return next((meaning for meaning, pattern in _WORDS if re.search(rf"\b({pattern})\b", words)), None)


def check_direction(
    file: str, column: str | None, possible: Sequence[ScoreMeaning], keeping: Keeping
) -> None:
    """`possible` is what the file says: nothing, one meaning, or both where it gives cause for doubt."""
    bounds = {"similarity": keeping.min_score, "distance": keeping.max_score}
    assumed = [meaning for meaning, bound in bounds.items() if bound is not None]
    name = "The score" if column is None else quoted(column)
    if not assumed or keeping.score_means in assumed:
        return
    if keeping.score_means is None and len(possible) > 1:
        cause = f"{name} could be a distance, or a similarity under the name that fastdup gives it."
        raise refusal(file, cause, "Say which with --score-means similarity or --score-means distance.")
    for meaning in [keeping.score_means] if keeping.score_means else possible:
        if wrong := [each for each in assumed if each != meaning]:
            cause = (
                f"{name} is a {meaning}, so {_FLAGS[wrong[0]]} would leave out the pairs that are most alike."
            )
            hint = f"Use {_FLAGS[meaning]}. If it is a {wrong[0]} after all, give --score-means {wrong[0]}."
            raise refusal(file, cause, hint)
