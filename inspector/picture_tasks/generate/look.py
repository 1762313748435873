"""Colours, glyphs, labels and fonts: variation that tells nothing about the answer."""

from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np

from inspector.picture_tasks.generate.fonts import FONTS, fitting_size
from inspector.picture_tasks.generate.layouts import TRANSFORMS
from inspector.picture_tasks.generate.names import NAMES
from inspector.picture_tasks.geometry import GLYPHS, glyph_reach
from inspector.picture_tasks.graph import Style

Colour = tuple[int, int, int]

SIZE = (864, 640)
PANEL = (16, 16, 848, 624)
ROUTINGS = ("straight", "mixed_arc")
GLYPH_BORDER = 2.0

_WHITE, _BLACK = (255, 255, 255), (20, 24, 32)
# Half the width of each glyph's box, chosen so that they look equally large.
_HALF_WIDTHS = {"circle": 26, "rounded_square": 24, "hexagon": 29}


@dataclass(frozen=True)
class PanelStyle:
    name: str
    margin: Colour
    fill: Colour
    border: Colour
    edge: Colour


@dataclass(frozen=True)
class NodeColour:
    name: str
    fill: Colour
    border: Colour
    label: Colour


PANELS = (
    PanelStyle("white", (238, 240, 244), (255, 255, 255), (208, 213, 222), (71, 82, 100)),
    PanelStyle("paper", (240, 233, 219), (254, 251, 243), (216, 204, 181), (98, 82, 66)),
    PanelStyle("sky", (222, 233, 246), (247, 251, 255), (186, 205, 229), (56, 82, 122)),
    PanelStyle("mint", (222, 238, 229), (247, 253, 249), (184, 212, 196), (52, 94, 82)),
    PanelStyle("lilac", (233, 228, 245), (251, 249, 255), (205, 196, 228), (86, 74, 122)),
    PanelStyle("blush", (246, 230, 228), (255, 250, 249), (228, 199, 196), (108, 72, 78)),
)
NODE_COLOURS = (
    NodeColour("blue", (33, 96, 205), (20, 58, 132), _WHITE),
    NodeColour("teal", (10, 116, 118), (6, 72, 76), _WHITE),
    NodeColour("green", (34, 120, 58), (19, 74, 36), _WHITE),
    NodeColour("red", (192, 44, 52), (122, 24, 32), _WHITE),
    NodeColour("purple", (116, 66, 190), (70, 36, 124), _WHITE),
    NodeColour("magenta", (178, 40, 122), (112, 22, 76), _WHITE),
    NodeColour("yellow", (252, 208, 72), (138, 98, 8), _BLACK),
    NodeColour("orange", (252, 164, 88), (152, 74, 14), _BLACK),
    NodeColour("cyan", (126, 212, 238), (22, 100, 132), _BLACK),
    NodeColour("lime", (178, 220, 112), (72, 110, 24), _BLACK),
)
# I, O and Q are left out, because they are easily mistaken for digits and for each other.
LABELS = {
    "letters": tuple("ABCDEFGHJKLMNPRSTUVWXYZ"),
    "numbers": tuple(map(str, range(1, 25))),
    "named": NAMES,
}


@dataclass(frozen=True)
class Look:
    style: Style
    panel: PanelStyle
    colour: NodeColour
    routing: str
    transform: str
    labels: tuple[str, ...]
    font: str
    largest_font_size: int

    @property
    def font_size(self) -> int:
        return fitting_size(self.labels, self.font, self.largest_font_size, self.reach[0] - GLYPH_BORDER - 1)

    @property
    def half_width(self) -> int:
        return _HALF_WIDTHS[self.style.node_shape_variant]

    @property
    def reach(self) -> tuple[float, float]:
        """The least and the greatest distance from a node's centre to its outline."""
        least, most = _unit_reach(self.style.node_shape_variant)
        return least * self.half_width, most * self.half_width


def choose_look(rng: Random, label_format: str, nodes: int) -> Look:
    style = Style(
        node_shape_variant=rng.choice(GLYPHS),
        edge_width_px=rng.choice((3.0, 3.5, 4.0)),
        arrow_length_px=rng.choice((16.0, 18.0)),
        arrow_half_width_px=6.5,
        edges_meet_outline=True,
    )
    return Look(
        style=style,
        panel=rng.choice(PANELS),
        colour=rng.choice(NODE_COLOURS),
        routing=rng.choice(ROUTINGS),
        transform=rng.choice(list(TRANSFORMS)),
        labels=tuple(rng.sample(LABELS[label_format], nodes)),
        font=rng.choice(FONTS),
        largest_font_size=17 if label_format == "named" else rng.choice((22, 24)),
    )


@cache
def _unit_reach(glyph: str) -> tuple[float, float]:
    reach = glyph_reach(glyph, np.exp(1j * np.radians(np.arange(360))))
    return round(float(reach.min()), 3), round(float(reach.max()), 3)
