"""What a reviewer says of pairs in the queue, each as one edit."""

import numpy as np

from inspector.base.arrays import NO_PAIRS, Indices
from inspector.base.errors import refusal
from inspector.review.kind import Edit
from inspector.split import edits
from inspector.split.change import SplitChange
from inspector.split.duplicates import Likeness, group_likeness
from inspector.split.judging.queue import Judgement, PairQueue
from inspector.split.model import NONE, Split, membership_keys
from inspector.split.state import SplitState

_ALIKE, _DIFFERENT = "Compared side by side: duplicates.", "Compared side by side: not duplicates."
_DETECTION_LAYOUTS = ("yolo", "coco", "voc")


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
    """In a group, the second case leaves it with its twins."""
    if (group := int(queue.group[row])) == NONE:
        return Edit("revoke", edits.revoke(state, queue.ends[row : row + 1]), _DIFFERENT)
    twins = queue.twins[row].to_numpy()
    change = edits.leave_groups(state, np.array([group]), twins)
    if change and group_likeness(state.split)[group] == Likeness.NEAR:
        change = edits.together(change, edits.declare(state, _with_those_that_left(state, group, twins)))
    return Edit("revoke", change, _DIFFERENT)


def _with_those_that_left(state: SplitState, group: int, cases: Indices) -> Indices:
    """Two cases that both differ from a cluster's first may still be duplicates, so they stay linked."""
    left = state.decisions.left
    others = left[left >> 32 == group] & 0xFFFFFFFF
    return np.array([(case, other) for case in cases for other in others]) if len(others) else NO_PAIRS


def _confirmed(state: SplitState, queue: PairQueue, rows: Indices) -> SplitChange:
    links, grouped = rows[queue.group[rows] == NONE], rows[queue.group[rows] != NONE]
    twins = queue.twins.gather(grouped)
    groups = np.repeat(queue.group[grouped], twins.list.len().to_numpy().astype(np.int64))
    keys = membership_keys(groups, twins.explode().drop_nulls().to_numpy())
    return edits.together(edits.confirm(state, queue.ends[links]), edits.confirm_members(state, keys))


def has_plain_labels(split: Split) -> bool:
    """Whether a label is one class. Boxes, masks and lists are shown, and not edited."""
    if split.labels is None or split.labels.names.str.contains(r"^\s*[\[{]").any():
        return False
    return not any(record.options.get("layout") in _DETECTION_LAYOUTS for record in split.metadata.imports)


def relabel_case(state: SplitState, case: int, label: int, reason: str) -> Edit[SplitChange]:
    if not has_plain_labels(state.split):
        raise refusal("", "These labels are not plain classes.", "Correct them in your annotation tool.")
    return Edit("relabel", edits.relabel(state, np.array([case]), label), reason)
