"""Places the boxes of folded chains. Each tree is on a card, with its root on the right."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from unicodedata import east_asian_width

from inspector.chains.scenes.folding import Box
from inspector.drawing.scene import Rect

# A unit is a pixel at full size.
BOX_HEIGHT = 24.0
TITLE_HEIGHT = 30.0
ARC_HEIGHT = 14.0
_LINE = 30.0
_GAP = 28.0
_PADDING = 12.0
_CARD_GAP = 10.0
_LETTER = 7.4  # a little wider than the font's letters, so that names still fit when zoomed out
_NARROWEST, _WIDEST = 56.0, 190.0
_MIN_SHELF = 720.0


@dataclass(frozen=True, eq=False)
class Tree:
    root: Box
    title: str
    is_cycle: bool


@dataclass(frozen=True, eq=False)
class ForestLayout:
    cards: list[Rect]  # one for each tree
    rects: dict[Box, Rect]
    bounds: Rect


def lay_out(trees: list[Tree], label: Callable[[Box], str]) -> ForestLayout:
    """Cards stand side by side on a shelf (a row of cards) while they fit, and are stretched to fill it."""
    placed = [_place(tree, label) for tree in trees]
    sizes = [_card_size(tree, rects) for tree, rects in zip(trees, placed, strict=True)]
    shelves = _shelves([width for width, _ in sizes])
    spans = [sum(sizes[tree][0] + _CARD_GAP for tree in shelf) - _CARD_GAP for shelf in shelves]
    cards: list[Rect] = []
    rects: dict[Box, Rect] = {}
    top = 0.0
    for shelf, span in zip(shelves, spans, strict=True):
        right, height = -_CARD_GAP, max(sizes[tree][1] for tree in shelf)
        for tree in shelf:
            left = right + _CARD_GAP
            right = left + sizes[tree][0] + (max(spans) - span) / len(shelf)
            cards.append((left, top, right, top + height))
            x, y = right - _PADDING, top + TITLE_HEIGHT + (height - sizes[tree][1]) / 2
            rects |= {box: (a + x, b + y, c + x, d + y) for box, (a, b, c, d) in placed[tree].items()}
        top += height + _CARD_GAP
    return ForestLayout(cards, rects, (0, 0, max(spans), top - _CARD_GAP))


def walk(root: Box) -> Iterator[tuple[Box, int]]:
    """Yields each box with its column. A parent comes before its children, which go from top to bottom."""
    waiting = [(root, 0)]
    while waiting:
        box, column = waiting.pop()
        yield box, column
        waiting += [(child, column + 1) for child in reversed(box.children)]


def _place(tree: Tree, label: Callable[[Box], str]) -> dict[Box, Rect]:
    """With the root's right edge at x = 0 and the top at y = 0."""
    boxes = list(walk(tree.root))
    widths = [_NARROWEST] * (1 + max(column for _, column in boxes))
    for box, column in boxes:
        widths[column] = max(widths[column], min(_width(label(box)) + 16, _WIDEST))
    leaves = [box for box, _ in boxes if not box.children]
    tops = {box: line * _LINE + ARC_HEIGHT * tree.is_cycle for line, box in enumerate(leaves)}
    for box, _ in reversed(boxes):
        if box.children:
            # A cycle's steps keep to the top line, under the arc that closes it.
            last = box.children[0 if tree.is_cycle else -1]
            tops[box] = (tops[box.children[0]] + tops[last]) / 2
    rights = [-sum(widths[:column]) - column * _GAP for column in range(len(widths))]
    return {
        box: (rights[at] - widths[at], tops[box], rights[at], tops[box] + BOX_HEIGHT) for box, at in boxes
    }


def _card_size(tree: Tree, rects: dict[Box, Rect]) -> tuple[float, float]:
    width = max(-min(rect[0] for rect in rects.values()), _width(tree.title))
    return width + 2 * _PADDING, max(rect[3] for rect in rects.values()) + TITLE_HEIGHT + _PADDING


def _shelves(widths: list[float]) -> list[list[int]]:
    shelves: list[list[int]] = []
    room = 0.0
    for tree, width in enumerate(widths):
        if width > room:
            shelves.append([])
            room = max(*widths, _MIN_SHELF)
        shelves[-1].append(tree)
        room -= width + _CARD_GAP
    return shelves


def _width(text: str) -> float:
    return _LETTER * sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
