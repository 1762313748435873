"""The drawing of chains: flowing toward true and false, with each cause marked and long runs folded."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspector.base.arrays import Floats
from inspector.base.words import counted, shown
from inspector.chains.model import FALSE, NONE, TRUE
from inspector.chains.scenes.folding import Box, around, cycle_start, overview
from inspector.chains.scenes.forest import Forest
from inspector.chains.scenes.layout import ARC_HEIGHT, TITLE_HEIGHT, ForestLayout, Tree, lay_out, walk
from inspector.drawing.palette import Ink, Shape
from inspector.drawing.scene import Boxes, Key, Labels, Layer, Lines, Rect, Scene, Targets

# The kinds of Item. Its number is a row's position, the node of a literal or undefined name, or a fold's.
ROW, NAME, FOLD = "row", "name", "fold"
_ARROW = 9.0
_MAX_LETTERS = 60


@dataclass(frozen=True)
class _BoxStyle:
    fill: Ink
    outline: Ink
    text: Ink = Ink.TEXT
    bold: bool = False


_BY_VALUE = {TRUE: _BoxStyle(Ink.GOOD_SOFT, Ink.GOOD), FALSE: _BoxStyle(Ink.RAISED, Ink.LINK)}
_LITERAL = {
    TRUE: _BoxStyle(Ink.GOOD, Ink.GOOD, Ink.ON_PRIMARY, True),
    FALSE: _BoxStyle(Ink.MUTED, Ink.MUTED, Ink.ON_PRIMARY, True),
}
_BLOCKED = _BoxStyle(Ink.WARN_SOFT, Ink.WARN)
_AT_FAULT = _BoxStyle(Ink.WRONG_SOFT, Ink.WRONG, Ink.WRONG)
_UNDEFINED = _BoxStyle(Ink.WRONG, Ink.WRONG, Ink.ON_PRIMARY, True)


@dataclass(frozen=True, eq=False)
class ChainDrawing:
    scene: Scene
    folds: list[Box]  # by the number of their Item


def draw_chains(forest: Forest, node: int | None = None) -> ChainDrawing:
    """The overview, or the surroundings of one name."""
    roots = overview(forest) if node is None else around(forest, node)
    trees = [Tree(root, _title(forest, root), cycle_start(forest, root.place) is not None) for root in roots]
    layout = lay_out(trees, lambda box: _label(forest, box))
    folded = [box for box in layout.rects if box.folded]
    looks = {box: _look(forest, box) for box in layout.rects}
    layers = [*_cards(forest, trees, layout), *_arrows(forest, trees, layout, looks)]
    for box, rect in layout.rects.items():
        layers += _box(forest, box, rect, looks[box], folded)
    legend = [Key("true", Ink.GOOD, Shape.SQUARE), Key("false", Ink.MUTED, Shape.SQUARE)]
    if not forest.resolution.valid:
        legend += [Key("blocked", Ink.WARN, Shape.SQUARE), Key("cause", Ink.WRONG, Shape.SQUARE)]
    scene = Scene(layout.bounds, layers, legend, _caption(forest, trees, layout, node), max_fitted_scale=1.25)
    return ChainDrawing(scene, folded)


def _title(forest: Forest, root: Box) -> str:
    resolution, node = forest.resolution, int(forest.node[root.place])
    if node in _LITERAL:
        count = int(np.count_nonzero(resolution.end[resolution.definitions > 0] == node))
        return f"{resolution.chains.name(node)} · {counted(count, 'evaluation')}"
    cause, what = resolution.cause[node], "Undefined name"
    if forest.row[root.place] != NONE:
        cause = resolution.cycles.cycle[node]
        what = f"Cycle of {resolution.fault_row_counts[cause]:,}"
    counts = resolution.blocked_counts
    return f"{what} · blocks {'' if counts.exact[cause] else 'at least '}{counts.count[cause]:,}"


def _label(forest: Forest, box: Box) -> str:
    if box.folded:
        return counted(box.folded, "row")
    node = forest.node[box.place]
    name = shown(forest.resolution.chains.name(node), _MAX_LETTERS)
    times = forest.resolution.definitions[node]
    return f"{name} ×{times:,}" if times > 1 else name


def _look(forest: Forest, box: Box) -> _BoxStyle:
    resolution, node = forest.resolution, int(forest.node[box.place])
    end = int(resolution.end[node])
    if box.folded:
        if _on_cycle(forest, box) and box.children:
            return _AT_FAULT
        ends = resolution.end[resolution.chains.source[box.folded_rows(forest)]]
        return _BY_VALUE.get(int(ends.max()), _BLOCKED)
    if forest.row[box.place] == NONE:
        return _LITERAL.get(node, _UNDEFINED)
    return _AT_FAULT if end == node else _BY_VALUE.get(end, _BLOCKED)


def _on_cycle(forest: Forest, box: Box) -> bool:
    resolution, row = forest.resolution, forest.row[box.place]
    cycle = resolution.cycles.cycle
    return bool(NONE != cycle[forest.node[box.place]] == cycle[resolution.chains.target[row]])


def _cards(forest: Forest, trees: list[Tree], layout: ForestLayout) -> Iterator[Layer]:
    yield Boxes(np.array(layout.cards), None, Ink.BORDER, rounding=10, width=1)
    for tree, (left, top, right, _) in zip(trees, layout.cards, strict=True):
        colour = Ink.MUTED if int(forest.node[tree.root.place]) in _LITERAL else Ink.WRONG
        middle = np.array([[(left + right) / 2, top + TITLE_HEIGHT / 2 + 1]])
        yield Labels(middle, [tree.title], colour, bold=True, room=right - left)


def _box(forest: Forest, box: Box, rect: Rect, look: _BoxStyle, folded: list[Box]) -> Iterator[Layer]:
    rects, row = np.array([rect]), forest.row[box.place]
    kind, number = (NAME, forest.node[box.place]) if row == NONE else (ROW, row)
    if box.folded:
        kind, number = FOLD, folded.index(box)
        yield Boxes(rects + 3, look.fill, look.outline, rounding=6, width=1)
    yield Boxes(
        rects, look.fill, look.outline, rounding=6, width=1, targets=Targets(kind, np.array([number]))
    )
    middle = rects.reshape(2, 2).mean(axis=0, keepdims=True)
    yield Labels(middle, [_label(forest, box)], look.text, 11, look.bold, room=rect[2] - rect[0] - 4)


def _arrows(
    forest: Forest, trees: list[Tree], layout: ForestLayout, looks: dict[Box, _BoxStyle]
) -> Iterator[Layer]:
    paths: dict[bool, list[Floats]] = {False: [], True: []}
    for tree in trees:
        start = cycle_start(forest, tree.root.place)
        for box, _ in walk(tree.root):
            for child in box.children:
                at_fault = looks[child] == _AT_FAULT or looks[box] == _UNDEFINED
                paths[at_fault].append(_onward(layout.rects[child], layout.rects[box]))
            if box.place == start and not box.folded:
                paths[True].append(_back(layout.rects[tree.root], layout.rects[box]))
    for at_fault, points in paths.items():
        if points:
            colour, width = (Ink.WRONG, 1.6) if at_fault else (Ink.LINK, 1.2)
            segments = [np.hstack([path[:-1], path[1:]]) for path in points]
            yield Lines(np.vstack([path[:-1] for path in segments]), colour, width)
            yield Lines(np.vstack([path[-1] for path in segments]), colour, width, arrow=True)


def _onward(source: Rect, target: Rect) -> Floats:
    x0, y0, x1, y1 = source[2], (source[1] + source[3]) / 2, target[0], (target[1] + target[3]) / 2
    bend = (x0 + x1 - _ARROW) / 2
    return np.vstack([_curve((x0, y0), (bend + 4, y0), (bend - 4, y1), (x1 - _ARROW, y1)), (x1, y1)])


def _back(source: Rect, target: Rect) -> Floats:
    """The row that closes a cycle: up from its last step, back over the others, and down to its first."""
    x0, x1, y = source[2] - 14, target[0] + 14, source[1]
    top = y - ARC_HEIGHT - 1
    up = _curve((x0, y), (x0, top), (x0, top), (x0 - 10, top))
    down = _curve((x1 + 10, top), (x1, top), (x1, top), (x1, y - _ARROW))
    return np.vstack([up, down, (x1, y)])


def _curve(*controls: tuple[float, float]) -> Floats:
    """Points on a cubic Bézier curve."""
    t = np.linspace(0, 1, 11)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.asarray(weights @ np.array(controls))


def _caption(forest: Forest, trees: list[Tree], layout: ForestLayout, node: int | None) -> str:
    resolution, parts = forest.resolution, []
    nodes = forest.node[[box.place for box in layout.rects if not box.folded]]
    if node is not None:
        parts.append(f"around {shown(resolution.chains.name(node), 30)}")
    else:
        drawn = len(set(nodes[resolution.definitions[nodes] > 1].tolist()))
        drawn += sum(int(forest.node[tree.root.place]) not in _LITERAL for tree in trees)
        if drawn < len(resolution.kind):
            parts.append(f"{drawn} of {counted(len(resolution.kind), 'cause')} drawn")
    if folded := sum(box.folded for box in layout.rects):
        parts.append(f"{counted(folded, 'row')} folded")
    text = "; ".join(parts)
    return text[:1].upper() + text[1:]
