"""What a reviewer says of pairs in the queue, each as one edit."""

import numpy as np

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.errors import refusal
from inspector.data.media import is_picture_name
from inspector.review.kind import Edit
from inspector.split.duplicates import Likeness, found_groups, group_likeness
from inspector.split.edits import actions
from inspector.split.edits.change import SplitChange
from inspector.split.edits.decisions import holds
from inspector.split.judging.queue import Judgement, PairQueue
from inspector.split.model import Split
from inspector.split.state import SplitState

_ALIKE, _DIFFERENT = "Compared side by side: duplicates.", "Compared side by side: not duplicates."
_WITHOUT_A_CLASS = ("yolo", "coco", "voc", "kaldi")  # layouts that keep boxes, masks or transcripts
_NESTED = r"""^\s*(\[\s*[-\d\[\]{"']|\{\s*["'}])"""  # a list or an object, but not a class such as [UNK]


def confirm_pair(state: SplitState, queue: PairQueue, row: int) -> Edit[SplitChange]:
    return Edit("confirm", _confirmed(state, queue, np.array([row])), _ALIKE)


def confirm_from(state: SplitState, queue: PairQueue, row: int, reason: str) -> Edit[SplitChange]:
    """Confirm this pair and all that are at least as alike. A pair that was rejected stays so."""
    options = {"source": queue.source[row], "score": repr(float(queue.score[row]))}
    return Edit("confirm", _confirmed(state, queue, unjudged_from(state, queue, row)), reason, options)


def unjudged_from(state: SplitState, queue: PairQueue, row: int) -> Indices:
    rows = queue.as_strong_as(row)
    return np.compress(queue.judgements(state)[rows] == Judgement.UNJUDGED, rows)


def reject_pair(state: SplitState, queue: PairQueue, row: int) -> Edit[SplitChange]:
    """Revoke the pair's link. In a group, the second case and its twins leave, and keep their other links."""
    change = actions.revoke(state, queue.ends[row : row + 1])
    if (group := int(queue.group[row])) == NONE:
        return Edit("revoke", change, _DIFFERENT)
    (first, second), twins = queue.ends[row], queue.twins[row].to_numpy()
    keys, is_found = state.index.memberships, found_groups(state.split)
    groups, cases, has_left = keys >> 32, keys & 0xFFFFFFFF, holds(state.decisions.left, keys)
    # A scan puts twins together into the group of each case that is near them. Twins that are judged
    # different leave those groups too, and get an ordinary link to each of those cases.
    shared = np.intersect1d(*(groups[(cases == end) & ~has_left] for end in (first, second)))
    shared = np.union1d(shared[is_found[shared]], [group]) if is_found[group] else np.array([group])
    others = np.setdiff1d(cases[np.isin(groups, shared) & ~has_left], cases[groups == group])
    # Two cases that both differ from a cluster's first may still be duplicates of each other.
    if group_likeness(state.split)[group] == (
        Likeness.SAME_TO_A_FINDER if is_found[group] else Likeness.NEAR
    ):
        others = np.union1d(others, cases[(groups == group) & has_left])
    if left := actions.leave_groups(state, np.repeat(shared, len(twins)), np.tile(twins, len(shared))):
        pairs = np.column_stack([np.repeat(twins, len(others)), np.tile(others, len(twins))])
        change = actions.together(change, left, actions.declare(state, pairs))
    return Edit("revoke", change, _DIFFERENT)


def _confirmed(state: SplitState, queue: PairQueue, rows: Indices) -> SplitChange:
    links, grouped = rows[queue.group[rows] == NONE], rows[queue.group[rows] != NONE]
    members = actions.confirm_members(state, queue.memberships(grouped))
    return actions.together(actions.confirm(state, queue.ends[links]), members)


def has_plain_labels(split: Split) -> bool:
    """Whether a label is one class. Boxes, masks and lists are shown, and not edited."""
    if split.labels is None:
        return False
    names = split.labels.names.str.to_lowercase()
    if names.str.contains(_NESTED).any() or all(map(is_picture_name, names)):
        return False
    return not any(
        each.dataset and each.dataset.layout in _WITHOUT_A_CLASS for each in split.metadata.imports
    )


def relabel_case(state: SplitState, case: int, label: int, reason: str) -> Edit[SplitChange]:
    if not has_plain_labels(state.split):
        raise refusal("", "These labels are not plain classes.", "Correct them in your annotation tool.")
    return Edit("relabel", actions.relabel(state, np.array([case]), label), reason)
