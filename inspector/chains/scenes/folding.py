"""Chooses which part of a forest is drawn and which is folded, so that a drawing is always small."""

from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from inspector.base.arrays import Indices
from inspector.chains.model import FALSE, TRUE
from inspector.chains.resolve import CauseKind
from inspector.chains.scenes.forest import Forest

_MAX_LINES = 16  # a small window can show this many lines with their names
_MAX_CHILDREN = 8
_MAX_CAUSES = 6
_MAX_DUPLICATES = 3
_MAX_ROWS_OF_A_DUPLICATE = 3
_SHORTEST_FOLDED_RUN = 3
_STEPS_FROM_A_ROOT = 4
_STEPS_FROM_A_NAME = 2


@dataclass(eq=False)
class Box:
    """A box shows one place of the forest, or folds several. In a fold, `place` is nearest to the parent."""

    place: int
    spans: list[tuple[int, int]] = field(default_factory=list)  # the places of a fold: start, stop
    children: list["Box"] = field(default_factory=list)

    @property
    def folded(self) -> int:
        """How many rows it hides. A fold of one is drawn as that row."""
        rows = sum(stop - start for start, stop in self.spans)
        return rows if rows > 1 else 0

    def folded_rows(self, forest: Forest) -> Indices:
        return np.concatenate([forest.row[start:stop] for start, stop in self.spans])


def overview(forest: Forest) -> list[Box]:
    """The trees of the worst causes, and of the literals."""
    resolution = forest.resolution
    causes = resolution.worst_first[:_MAX_CAUSES]
    duplicate = resolution.kind[causes] == CauseKind.DUPLICATE
    steps: dict[int, int] = {}
    for cause in causes[~duplicate]:
        steps |= dict.fromkeys(_places_of(forest, resolution.cause_node[cause]), _STEPS_FROM_A_NAME)
    # Each duplicate can widen the drawing, so when there are many, only the worst is shown.
    for cause in causes[duplicate][: 1 if duplicate.sum() > _MAX_DUPLICATES else None]:
        steps |= dict.fromkeys(_places_of(forest, resolution.cause_node[cause]), 0)
    literals = [place for place in forest.place_of_node[[TRUE, FALSE]].tolist() if forest.size[place] > 1]
    roots = dict.fromkeys([*(forest.root(place) for place in steps), *literals], _STEPS_FROM_A_ROOT)
    far = [place for place in steps if forest.depth[place] > _STEPS_FROM_A_ROOT + 1]
    return _trees(forest, roots | {forest.root(place): _STEPS_FROM_A_NAME for place in far}, steps)


def around(forest: Forest, node: int) -> list[Box]:
    """The trees that show what leads to one name, and its path to a literal or a cause."""
    places = _places_of(forest, node)
    steps = {int(forest.parent[place]): 1 for place in places if forest.parent[place]}
    steps |= dict.fromkeys(_places_of(forest, forest.resolution.end[node]), 0)
    roots = dict.fromkeys((forest.root(place) for place in [*places, *steps]), 0)
    if node in forest.resolution.cycles.heads:
        roots[forest.root(places[0])] = _STEPS_FROM_A_ROOT
    # The further a name is from its root, the less room is left behind it.
    behind = max(_STEPS_FROM_A_ROOT + 1 - int(forest.depth[places[0]]), _STEPS_FROM_A_NAME)
    return _trees(forest, roots, steps | dict.fromkeys(places, behind))


def cycle_start(forest: Forest, root: int) -> int | None:
    """The place that a root's own row leads back to, if it closes a cycle."""
    row = forest.row[root]
    return None if row < 0 else int(forest.place_of_node[forest.resolution.chains.target[row]])


def _places_of(forest: Forest, node: int) -> list[int]:
    rows = forest.resolution.rows_defining(np.array([node]))[:_MAX_ROWS_OF_A_DUPLICATE]
    return list(dict.fromkeys([int(forest.place_of_node[node]), *forest.place_of_row[rows].tolist()]))


def _trees(forest: Forest, roots: dict[int, int], pinned: dict[int, int]) -> list[Box]:
    """`roots` and `pinned` both map a place to the number of steps to draw behind it."""
    starts = {start: 0 for root in roots if (start := cycle_start(forest, root)) is not None}
    steps = starts | roots | {place: max(count, roots.get(place, 0)) for place, count in pinned.items()}
    shown = {*steps, *(forest.common_ancestor(*pair) for pair in pairwise(sorted(steps)))} - {0}
    _unfold(forest, steps, shown, _MAX_LINES - len(roots))
    boxes = _boxes(forest, sorted(shown))
    return [boxes[root] for root in roots]


def _unfold(forest: Forest, steps: dict[int, int], shown: set[int], lines: int) -> None:
    """Adds places to `shown`, breadth first, so that every tree gets its share of the lines."""
    waiting = deque(sorted((item for item in steps.items() if item[1]), key=lambda item: -item[1]))
    seen = set()
    while waiting:
        place, left = waiting.popleft()
        end = forest.run_end(place)
        if left <= 0 or place in seen or (end == place and lines <= 0):
            continue
        seen.add(place)
        if end - place > _SHORTEST_FOLDED_RUN and place not in steps:
            shown.add(end)
            waiting.append((end, left - 2))
            continue
        rivals = sum(other >= left for _, other in waiting)
        share = min(max(lines // (rivals + 1), 2), _MAX_CHILDREN)
        children = forest.children(place, share + 2)
        lines -= min(max(len(children) - 1, 0), share)
        if len(children) > share + 1:
            del children[share:]  # the last line goes to their fold
        shown.update(children)
        waiting.extend((child, max(left - 1, steps.get(child, 0))) for child in children)


def _boxes(forest: Forest, shown: list[int]) -> dict[int, Box]:
    """`shown` holds the common ancestor of any two of its places, so each gap between them is one fold."""
    boxes = {place: Box(place) for place in shown}
    ancestors: list[int] = []
    for place in shown:
        while ancestors and place >= forest.stop(ancestors[-1]):
            ancestors.pop()
        if ancestors:
            box, branch = boxes[place], forest.branch(ancestors[-1], place)
            if branch != place:
                box = Box(branch, [(branch, place), (forest.stop(place), forest.stop(branch))], [box])
            boxes[ancestors[-1]].children.append(box)
        ancestors.append(place)

    for place, box in boxes.items():
        drawn = [child.place for child in box.children]
        gaps = zip([place + 1, *map(forest.stop, drawn)], [*drawn, forest.stop(place)], strict=True)
        if spans := [(start, stop) for start, stop in gaps if start < stop]:
            box.children.append(Box(spans[0][0], spans))
    return boxes
