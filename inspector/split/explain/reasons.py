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
    members = rows & crosses[ties.tie]
    keys = distinct(sorts[ties.tie[members]].astype(np.int64) << 32 | ties.case[members])
    found, counts = np.unique(keys >> 32, return_counts=True)
    reasons = []
    for at in np.argsort(-counts, kind="stable")[:_MAX_REASONS]:
        count, these = int(counts[at]), counted(total, noun)
        who = f"These {these}" if count == total else f"{count:,} of these {these}"
        who = counted(count, noun) if case is None else who
        reasons.append(f"{who} {_reason(ties, crosses & (sorts == found[at]))}.")
    if (rest := len(found) - _MAX_REASONS) > 0:
        reasons.append(f"Others are linked by {counted(rest, 'more source')}.")
    return "\n".join(reasons)  # One may end in a number, and the next begin with one.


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
