"""A scene as SVG, for `render` and the report."""

import base64
from html import escape
from pathlib import Path
from unicodedata import east_asian_width

from inspector.base.arrays import Floats
from inspector.base.written import DRAWING_MARK
from inspector.drawing.paint import paint, paint_legend
from inspector.drawing.palette import LIGHT, Ink
from inspector.drawing.scene import Boxes, Camera, Labels, Lines, Marks, Scene


def scene_svg(scene: Scene, width: int, height: int) -> str:
    surface = _SvgSurface()
    legend = paint_legend(scene, width, 0, surface, draw=False)
    paint(scene, Camera.fitting(scene, width, height - legend), surface)
    paint_legend(scene, width, height - legend, surface)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" font-family="Roboto, Helvetica, Arial, sans-serif" text-anchor="middle" '
        f'stroke-linejoin="round"><!-- {DRAWING_MARK} -->'
        f'<rect width="{width}" height="{height}" fill="{LIGHT[Ink.SURFACE]}"/>'
        f"{''.join(surface.parts)}</svg>"
    )


class _SvgSurface:
    def __init__(self) -> None:
        self.parts: list[str] = []

    def lines(self, segments: Floats, style: Lines) -> None:
        dashes = ' stroke-dasharray="5 4"' if style.dashed else ' stroke-linecap="round"'
        self._path(
            "".join(f"M{a:.1f} {b:.1f}L{c:.1f} {d:.1f}" for a, b, c, d in segments.tolist()),
            f'stroke="{LIGHT[style.colour]}" stroke-width="{style.width}" '
            f'opacity="{style.opacity:.2f}"{dashes}',
        )

    def arrowheads(self, triangles: Floats, style: Lines) -> None:
        self._path("".join(map(_polygon, triangles.tolist())), f'fill="{LIGHT[style.colour]}"')

    def marks(self, points: Floats, radius: float, style: Marks) -> None:
        arc = f"a{radius:.1f} {radius:.1f} 0 1 0"
        outlines = [
            _polygon([[x + radius * right, y + radius * down] for right, down in style.shape.value])
            if style.shape.value
            else f"M{x - radius:.1f} {y:.1f}{arc} {2 * radius:.1f} 0{arc} {-2 * radius:.1f} 0"
            for x, y in points.tolist()
        ]
        colour = LIGHT[style.colour]
        ink = f'fill="none" stroke="{colour}" stroke-width="1.6"' if style.hollow else f'fill="{colour}"'
        self._path("".join(outlines), f'{ink} opacity="{style.opacity:.2f}"')

    def boxes(self, rects: Floats, rounding: float, style: Boxes) -> None:
        fill, outline = (
            "none" if colour is None else LIGHT[colour] for colour in (style.fill, style.outline)
        )
        self.parts.append(f'<g fill="{fill}" stroke="{outline}" stroke-width="{style.width}">')
        self.parts += [f'<rect {_place(rect)} rx="{rounding:.1f}"/>' for rect in rects]
        self.parts.append("</g>")

    def picture(self, rect: Floats, source: bytes | Path) -> None:
        if isinstance(source, bytes):
            kind = "jpeg" if source.startswith(b"\xff\xd8") else "png"
            data = base64.b64encode(source).decode()
            self.parts.append(f'<image {_place(rect)} href="data:image/{kind};base64,{data}"/>')

    def text(self, x: float, y: float, text: str, style: Labels) -> None:
        weight = ' font-weight="bold"' if style.bold else ""
        halo = f' stroke="{LIGHT[Ink.SURFACE]}" stroke-width="3" paint-order="stroke"' if style.beside else ""
        self.parts.append(
            f'<text x="{x:.1f}" y="{y + style.size * 0.35:.1f}" font-size="{style.size}" '
            f'fill="{LIGHT[style.colour]}"{weight}{halo}>{escape(text)}</text>'
        )

    def text_width(self, text: str, style: Labels) -> float:
        """An estimate, since the reader's fonts are not known."""
        return style.size * sum(1.0 if east_asian_width(letter) in "WF" else 0.55 for letter in text)

    def _path(self, outline: str, attributes: str) -> None:
        if outline:
            self.parts.append(f'<path d="{outline}" {attributes}/>')


def _polygon(corners: list[list[float]]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in corners) + "Z"


def _place(rect: Floats) -> str:
    left, top, right, bottom = rect.tolist()
    return f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
