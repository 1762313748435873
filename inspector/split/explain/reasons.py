"""Why a component is mixed, in a sentence or two."""

import numpy as np

from inspector.base.arrays import Flags, distinct
from inspector.base.codes import NONE
from inspector.base.words import counted
from inspector.split.duplicates import Likeness
from inspector.split.gallery.ties import Ties
from inspector.split.state import SplitState
from inspector.split.verdict.headline import case_noun

_MAX_REASONS = 3


def why_mixed(state: SplitState, case: int | None) -> str:
    """Such as `These 3 pictures share lesion_id HAM_0000118.` Without a case, it is about the whole split."""
    components = state.components
    if case is None and state.valid:
        return "Nothing is mixed: no link joins two partitions."
    if case is not None and not components.mixed[components.lead[case]]:
        return "This component is not mixed: no link leads from it to another partition."
    ties = Ties.of(state, state.leaks if case is None else np.array([case]))
    rows = (
        ties.stands if case is None else ties.stands & (components.lead[ties.case] == components.lead[case])
    )
    crosses = ties.crosses(rows, state.partition)
    total = len(distinct(ties.case[rows & components.mixed[components.lead[ties.case]]]))
    noun = case_noun(state.split.paths, state.split.metadata)
    # Ties give one reason when they have the same source and say the same sort of thing.
    sorts = ties.source * len(Likeness) + np.where(
        ties.likeness == Likeness.SAME_TO_A_FINDER, Likeness.NEAR, ties.likeness
    )
    found, sizes = np.unique(sorts[crosses], return_counts=True)
    reasons = []
    for sort in found[np.argsort(-sizes, kind="stable")][:_MAX_REASONS]:
        chosen = crosses & (sorts == sort)
        count = len(distinct(ties.case[rows & chosen[ties.tie]]))
        who = f"These {counted(total, noun)}" if count == total and case is not None else ""
        who = who or (counted(count, noun) if case is None else f"{count:,} of these {counted(total, noun)}")
        reasons.append(f"{who} {_reason(ties, chosen)}.")
    if len(found) > _MAX_REASONS:
        reasons.append(
            f"{counted(len(found) - _MAX_REASONS, 'more source links', 'more sources link')} others."
        )
    return " ".join(reasons)


def _reason(ties: Ties, chosen: Flags) -> str:
    """What the members of these ties, which are of one sort, have in common."""
    tie, is_one = int(chosen.argmax()), np.count_nonzero(chosen) == 1
    source = ties.source_of(tie)
    if ties.likeness[tie] == Likeness.RELATED:
        return (
            f"share {ties.shared_value(tie)}"
            if is_one
            else f"share their {source or 'group'} across partitions"
        )
    if ties.likeness[tie] == Likeness.IDENTICAL:
        if source != "exact":
            return f"have the {source} as a case of another partition"
        return "are identical" if is_one else "have an identical copy in another partition"
    if (ties.origin[chosen] == NONE).all():
        return "are linked across partitions by a reviewer"
    scores = ties.score[chosen & ~np.isnan(ties.score)]
    text = "are linked across partitions" + f' by "{source}"' * bool(source)
    if not len(scores):
        return text
    low, high = f"{scores.min():.3g}", f"{scores.max():.3g}"
    return f"{text}, with the score {low}" if low == high else f"{text}, with scores from {low} to {high}"
