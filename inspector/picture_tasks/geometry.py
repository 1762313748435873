"""Curves, glyph outlines and arrowheads as they are drawn. A point is a complex number, x + iy."""

from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inspector.base.arrays import Flags, Floats, Indices
from inspector.picture_tasks.graph import Graph, Point

Points: TypeAlias = NDArray[np.complex128]

GLYPHS = ("circle", "rounded_square", "hexagon")
# A rounded square's corner radius, as a share of half its width.
CORNER = 0.35
# Trace draws an arc as this many straight pieces, and leaves out each that reaches into a node's circle.
_TRACE_ARC_PIECES = 48
_SAMPLE_STEP = 3.0
_MAX_SAMPLES = 500
_TINY = 1e-9


def as_points(pairs: list[Point]) -> Points:
    return np.array([complex(*pair) for pair in pairs], np.complex128)


def as_pair(point: complex) -> Point:
    return float(point.real), float(point.imag)


def unit(vectors: Points) -> Points:
    return np.asarray(vectors / np.maximum(np.abs(vectors), _TINY))


def glyph_reach(shape: str, directions: Points) -> Floats:
    """How far the outline of a glyph in the box from -1 to 1 lies from its centre, in unit directions."""
    x, y = np.abs(directions.real), np.abs(directions.imag)
    if shape == "hexagon":  # corners at the top and the bottom
        return np.asarray(0.75**0.5 / np.maximum(np.maximum(x, x / 2 + y * 0.75**0.5), _TINY))
    if shape == "rounded_square":
        flat, inset = 1 / np.maximum(np.maximum(x, y), _TINY), 1 - CORNER
        along = inset * (x + y)
        corner = along + np.sqrt(np.maximum(along**2 - 2 * inset**2 + CORNER**2, 0))
        return np.where(flat * np.minimum(x, y) > inset, corner, flat)
    return np.ones(directions.shape)


class GraphGeometry:
    """A graph's shapes as arrays. Methods take arrays of node or edge numbers, which broadcast.

    An edge has two ends: with E edges, end `e` is at the target of edge `e`, and `E + e` at its source.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.style = graph.style
        self.centers = as_points([node.center for node in graph.nodes])
        boxes = np.array([node.box for node in graph.nodes], float)
        self.half_widths = np.maximum((boxes[:, 2] - boxes[:, 0]) / 2, 1)
        self.half_heights = np.maximum((boxes[:, 3] - boxes[:, 1]) / 2, 1)
        self.nodes, self.edges = np.arange(len(graph.nodes)), np.arange(len(graph.edges))
        self.sources = np.array([edge.source for edge in graph.edges], np.intp)
        self.targets = np.array([edge.target for edge in graph.edges], np.intp)
        self.is_arc = np.array([edge.control is not None for edge in graph.edges], bool)
        self.end_nodes = np.concatenate([self.targets, self.sources])
        self.end_edges = np.concatenate([self.edges, self.edges])
        start, stop = self.centers[self.sources], self.centers[self.targets]
        controls = as_points([edge.control or (0, 0) for edge in graph.edges])
        self.controls = np.where(self.is_arc, controls, (start + stop) / 2)
        self._start, self._chord = start, stop - start
        self._speed, self._bend = 2 * (self.controls - start), start - 2 * self.controls + stop
        self.lengths = (
            np.abs(self._chord) + np.abs(self.controls - start) + np.abs(stop - self.controls)
        ) / 2

    def point(self, edges: Indices, t: Floats) -> Points:
        """The point of an edge's curve, from t = 0 at its source's centre to 1 at its target's."""
        return np.asarray(self._start[edges] + t * (self._speed[edges] + t * self._bend[edges]))

    def velocity(self, edges: Indices, t: Floats) -> Points:
        return np.asarray(self._speed[edges] + 2 * t * self._bend[edges])

    def reach(self, nodes: Indices, offsets: Points) -> Floats:
        """The distance from a node's centre to its outline, in the direction of an offset."""
        way = unit(offsets + _TINY)
        scaled = way.real / self.half_widths[nodes] + 1j * (way.imag / self.half_heights[nodes])
        return np.asarray(glyph_reach(self.style.node_shape_variant, unit(scaled)) / np.abs(scaled))

    def outline(self, nodes: Indices, corners: int = 48) -> Points:
        """Each node's outline as a polygon, along a new last axis."""
        ways = np.exp(2j * np.pi * np.arange(corners) / corners)
        return np.asarray(self.centers[nodes][..., None] + ways * self.reach(nodes[..., None], ways))

    def gap_to_glyph(self, nodes: Indices, points: Points) -> Floats:
        """How far a point lies outside a glyph, seen from its centre. Negative inside."""
        offsets = points - self.centers[nodes]
        return np.asarray(np.abs(offsets) - self.reach(nodes, offsets))

    def distance_to_edge(self, edges: Indices, points: Points) -> Floats:
        """The distance to an edge's centre line. Never too small, and exact close to the line."""
        chord = self._chord[edges]
        t = np.clip(((points - self._start[edges]) * chord.conj()).real / (np.abs(chord) ** 2 + _TINY), 0, 1)
        for _ in range(2 if self.is_arc.any() else 0):
            velocity = self.velocity(edges, t)
            step = ((points - self.point(edges, t)) * velocity.conj()).real / (np.abs(velocity) ** 2 + _TINY)
            t = np.clip(t + step, 0, 1)
        return np.asarray(np.abs(points - self.point(edges, t)))

    @cached_property
    def end_t(self) -> Floats:
        """Where on its curve each end meets its node: the outline, or the circle that Trace uses."""
        nodes, edges = self.end_nodes, self.end_edges
        at_target = np.arange(len(edges)) < len(self.edges)
        depth = np.minimum(self.half_widths[nodes] / np.maximum(self.lengths[edges], _TINY), 0.5)
        for _ in range(4):
            offsets = self.point(edges, np.where(at_target, 1 - depth, depth)) - self.centers[nodes]
            wanted = self.reach(nodes, offsets) if self.style.edges_meet_outline else self.half_widths[nodes]
            depth = np.minimum(depth * wanted / np.maximum(np.abs(offsets), _TINY), 0.5)
        return np.asarray(np.where(at_target, 1 - depth, depth))

    @cached_property
    def drawn_end_t(self) -> Floats:
        """Where each end is drawn. Trace's arcs stop up to one piece short of their nodes."""
        if self.style.edges_meet_outline:
            return self.end_t
        pieces = self.end_t * _TRACE_ARC_PIECES
        short = np.where(self.end_t > 0.5, np.floor(pieces), np.ceil(pieces)) / _TRACE_ARC_PIECES
        return np.where(self.is_arc[self.end_edges], short, self.end_t)

    def tips(self, t: Floats) -> tuple[Points, Points]:
        """For a `t` of each end: the point, and the unit direction in which an arrow there points."""
        heading = unit(self.velocity(self.end_edges, t))
        heading[len(self.edges) :] *= -1
        return self.point(self.end_edges, t), heading

    @cached_property
    def arrowheads(self) -> Points:
        """The tip and the two barbs of each edge's arrowhead, whether or not the graph is directed."""
        tips, heading = self.tips(self.drawn_end_t)
        length, half = self.style.arrow_length_px, self.style.arrow_half_width_px
        corners = np.array([0, complex(-length, half), complex(-length, -half)])
        return np.asarray(tips[:, None] + heading[:, None] * corners)[: len(self.edges)]

    def polylines(self, points: int) -> Points:
        """Every edge as a row of points, from where it meets its source to where it meets its target."""
        last, first = np.split(self.end_t, 2)
        return self.point(self.edges[:, None], np.linspace(first, last, points, axis=1))

    def stroke(self, edge: int, points: int = 33) -> Points:
        """An edge as a polyline, from where it leaves its source to where it meets its target."""
        t = np.linspace(self.drawn_end_t[len(self.edges) + edge], self.drawn_end_t[edge], points)
        return self.point(np.array(edge), t)

    @cached_property
    def samples(self) -> "Samples":
        return Samples(self)


class Samples:
    """Points every few pixels along all drawn edges, in order, and what lies near each."""

    def __init__(self, figure: GraphGeometry) -> None:
        last, first = np.split(figure.drawn_end_t, 2)
        drawn = figure.lengths * np.maximum(last - first, 0)
        counts = np.clip(np.ceil(drawn / _SAMPLE_STEP), 1, _MAX_SAMPLES).astype(np.intp)
        self.edges = np.repeat(figure.edges, counts)
        self.starts = np.cumsum(counts) - counts
        share = (np.arange(len(self.edges)) - self.starts[self.edges] + 0.5) / counts[self.edges]
        self.t = first[self.edges] + share * (last - first)[self.edges]
        self.points = figure.point(self.edges, self.t)
        # The length of line that each sample stands for.
        self.steps = (drawn / counts)[self.edges]
        # Rows are nodes or edges, columns are samples. An edge is infinitely far from its own samples.
        self.glyph_gaps = figure.gap_to_glyph(figure.nodes[:, None], self.points)
        self.edge_distances = figure.distance_to_edge(figure.edges[:, None], self.points)
        self.edge_distances[self.edges, np.arange(len(self.edges))] = np.inf

    def length_by_edge(self, chosen: Flags) -> Floats:
        """How much of each edge the chosen samples (the last axis) stand for, in pixels."""
        return np.add.reduceat(chosen * self.steps, self.starts, axis=-1)
