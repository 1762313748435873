"""Finds what is hard to read from the record's geometry alone, and how each flaw could be misread."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from inspector.base.arrays import Flags, Floats
from inspector.base.words import quoted
from inspector.picture_tasks.findings import box_around, edge_name, node_name
from inspector.picture_tasks.geometry import GraphGeometry, Points, as_pair
from inspector.picture_tasks.graph import Box, Edge, Graph
from inspector.picture_tasks.misreadings import (
    Extent,
    Misreading,
    rerouted,
    text_taken,
    texts_swapped,
    turned,
)

# Two strokes, or a stroke and an arrowhead, read as one when less than a pixel of background parts them.
_MIN_GAP = 1.0
# A stroke that is not this many times as long as it is wide is a speck, and not a line.
_SPECK = 1.6
# Two lines that part again within this many node widths are still seen as two.
_LONG_MERGE = 0.9
# An edge that runs within another for this share of its length can be missed altogether.
_SWALLOWED_SHARE = 0.5
# With half of its length under a glyph (a quarter of its area), a head no longer has a point.
_HIDDEN_SHARE = 0.25
# With this much of its area under a glyph, it no longer has clear barbs either.
_LOST_SHARE = 0.6
# Two heads that merely touch can still be counted. When they share this much area, each loses a barb.
_SHARED_SHARE = 0.05
# Two heads melt into one when their middles are closer than this many half widths.
_BLOB = 1.25
# A line that covers the first share of another edge's head seems to have a head too. With the second
# share, the head may seem to be that line's alone.
_CROSSED_SHARE, _TAKEN_SHARE = 0.1, 0.3
# The eye does not tell two distances apart that differ by less than this many pixels.
_SAME_DISTANCE = 4.0
# A reader looks for an edge's text along its middle, and not in this share of its length at either end.
_END_SHARE = 0.15


@dataclass(frozen=True)
class Flaw:
    """Something that is hard to read. A flaw that is ugly but leaves no doubt has no misreadings."""

    code: str
    message: str
    place: Box
    misreadings: Sequence[Misreading]


def find_flaws(figure: GraphGeometry) -> list[Flaw]:
    node_gaps = _gaps_between_nodes(figure)
    flaws = [*_clipped_nodes(figure), *_overlapping_nodes(figure, node_gaps)]
    if figure.graph.edges:
        visible = figure.samples.length_by_edge(figure.samples.glyph_gaps.min(axis=0) > 0)
        heads = _spread_over_heads(figure) if figure.graph.directed else None
        merged = dict(_merged_edges(figure, visible))
        flaws += [*merged.values(), *_short_edges(figure, visible, node_gaps)]
        flaws += [*_edges_through_nodes(figure, heads), *_stray_texts(figure)]
        if heads is not None:
            overlapping = dict(_overlapping_arrowheads(figure, heads))
            flaws += [*_hidden_arrowheads(figure, heads), *overlapping.values()]
            flaws += _shared_arrowheads(figure, heads, overlapping, merged)
    return flaws


def _clipped_nodes(figure: GraphGeometry) -> Iterator[Flaw]:
    graph = figure.graph
    left, top = max(graph.panel[0], 0), max(graph.panel[1], 0)
    right, bottom = min(graph.panel[2], graph.size[0]), min(graph.panel[3], graph.size[1])
    for number, node in enumerate(graph.nodes):
        if node.box[0] < left or node.box[1] < top or node.box[2] > right or node.box[3] > bottom:
            message = f"Node {node_name(graph, number)} reaches past the edge of the panel."
            # The label of a node that reaches past the picture itself is not read, and may be cut off.
            is_cut = min(node.box[:2]) < 0 or node.box[2] > graph.size[0] or node.box[3] > graph.size[1]
            yield Flaw("node-clipped", message, node.box, [Misreading(missed_node=number)] if is_cut else [])


def _gaps_between_nodes(figure: GraphGeometry) -> Floats:
    """The glyphs are convex and alike, so two that overlap do so on the line between their centres."""
    offsets = figure.centers[None, :] - figure.centers[:, None]
    reach = figure.reach(figure.nodes[:, None], offsets)
    return np.asarray(np.abs(offsets) - reach - reach.T)


def _overlapping_nodes(figure: GraphGeometry, node_gaps: Floats) -> Iterator[Flaw]:
    graph = figure.graph
    for one, other in np.argwhere(np.triu(node_gaps < 0, 1)).tolist():
        # Whether an edge joins the two cannot be seen.
        joining = sorted({*graph.edges_at(one)} & {*graph.edges_at(other)})
        misreadings = [Misreading((edge,)) for edge in joining]
        for node, cover in (one, other), (other, one):
            if not joining:
                misreadings.append(Misreading(added=(Edge(node, cover),)))
            if figure.gap_to_glyph(np.array(cover), figure.centers[node]) < 0:
                misreadings.append(Misreading(missed_node=node))
            misreadings += _ends_under(figure, node, cover)
        message = f"Nodes {node_name(graph, one)} and {node_name(graph, other)} overlap."
        yield Flaw(
            "nodes-overlap", message, box_around(figure.outline(np.array([one, other])), 2), misreadings
        )


def _ends_under(figure: GraphGeometry, node: int, cover: int) -> Iterator[Misreading]:
    """An edge that meets `node` under the glyph of `cover` seems to end at `cover`."""
    tips, _ = figure.tips(figure.end_t)
    is_under = figure.gap_to_glyph(np.array(cover), tips) < figure.style.edge_width_px
    for edge in figure.end_edges[is_under & (figure.end_nodes == node)].tolist():
        ends = figure.graph.edges[edge].source, figure.graph.edges[edge].target
        source, target = (cover if end == node else end for end in ends)
        yield rerouted(figure.graph, (edge, source, target))


def _merged_edges(figure: GraphGeometry, visible: Floats) -> Iterator[tuple[frozenset[int], Flaw]]:
    graph, samples = figure.graph, figure.samples
    gap = samples.glyph_gaps.min(axis=0)
    joined = (samples.edge_distances < figure.style.edge_width_px + _MIN_GAP) & (gap > 0)
    # Lines that cross, or fan out from a node, touch for a moment. The eye counts lines within about a
    # node's width of it, so they mislead if joined for half of that zone, or for all that length anywhere.
    zone = 2 * figure.half_widths.mean()
    lengths, in_zone = samples.length_by_edge(joined), samples.length_by_edge(joined & (gap < zone))
    # A short edge can vanish in another without being joined for long.
    merged = (
        (lengths > zone) | (in_zone > zone / 2) | (lengths > 0.75 * np.minimum(visible, visible[:, None]))
    )
    merged &= merged.T
    for one, other in np.argwhere(np.triu(merged, 1)).tolist():
        stretch, length = joined[one] & (samples.edges == other), lengths[one, other]
        gaps = samples.glyph_gaps[:, stretch]
        node = int(gaps.min(axis=1).argmin())
        shared = [end for end in graph.ends(graph.edges[one]) if end in graph.ends(graph.edges[other])]
        misreadings = [
            Misreading((edge,)) for edge in (one, other) if length > _SWALLOWED_SHARE * visible[edge]
        ]
        is_long = length > _LONG_MERGE * zone
        for end in shared:
            if is_long and samples.steps[stretch][gaps[end] < zone].sum() > zone / 2:
                misreadings += [Misreading((edge,), extent="lines", at=end) for edge in (one, other)]
        if is_long and not shared:
            misreadings.append(_ends_exchanged(figure, one, other))
        if _are_opposite(graph, one, other):
            misreadings = []
        where = f" at node {node_name(graph, node)}" if gaps[node].min() < zone else ""
        names = f"{edge_name(graph, one)} and {edge_name(graph, other)}"
        message = f"Edges {names} run as one line for {length:.0f} px{where}."
        place = box_around(samples.points[stretch])
        yield frozenset((one, other)), Flaw("edges-merge", message, place, misreadings)


def _are_opposite(graph: Graph, one: int, other: int) -> bool:
    """Two such arrows on one line look like one arrow with two heads, which means the same."""
    return graph.ends(graph.edges[one]) == graph.ends(graph.edges[other])[::-1]


def _ends_exchanged(figure: GraphGeometry, one: int, other: int) -> Misreading:
    """The eye enters the joined stretch on one edge, and leaves it on the other."""
    first, second = figure.graph.edges[one], figure.graph.edges[other]
    ways = figure.centers[figure.targets[[one, other]]] - figure.centers[figure.sources[[one, other]]]
    if (ways[0] * ways[1].conjugate()).real > 0:
        return rerouted(
            figure.graph, (one, first.source, second.target), (other, second.source, first.target)
        )
    return rerouted(figure.graph, (one, first.source, second.source), (other, second.target, first.target))


def _short_edges(figure: GraphGeometry, visible: Floats, node_gaps: Floats) -> Iterator[Flaw]:
    graph = figure.graph
    # An edge between two nodes that overlap is reported with them.
    is_open = node_gaps[figure.sources, figure.targets] >= 0
    is_speck = visible < _SPECK * figure.style.edge_width_px
    # An arrow with no shaft is a triangle between two nodes, which points three ways.
    is_head_alone = graph.directed & (visible < figure.style.arrow_length_px + figure.style.edge_width_px)
    for edge in np.flatnonzero(is_open & (is_speck | is_head_alone)).tolist():
        misreadings = [Misreading((edge,))] if is_speck[edge] else []
        misreadings += [turned(graph, [edge])] if graph.directed else []
        message = f"Only {visible[edge]:.0f} px of edge {edge_name(graph, edge)} can be seen."
        yield Flaw("edge-too-short", message, box_around(figure.stroke(edge)), misreadings)


def _edges_through_nodes(figure: GraphGeometry, heads: Points | None) -> Iterator[Flaw]:
    graph, samples = figure.graph, figure.samples
    gaps = np.minimum.reduceat(samples.glyph_gaps, samples.starts, axis=1)
    gaps[figure.end_nodes, figure.end_edges] = np.inf
    half_width = figure.style.edge_width_px / 2
    # A stroke that only grazes a glyph is still seen to go on, unless an arrowhead there hides it.
    under_head = _under_arrowheads(figure, heads) & (gaps < figure.style.arrow_length_px)
    for node, edge in np.argwhere((gaps < half_width) | under_head).tolist():
        misreadings, verb = [], "touches"
        if gaps[node, edge] < -half_width:
            misreadings, verb = [_cut_in_two(figure, edge, node)], "passes through"
        elif under_head[node, edge]:
            ending = rerouted(graph, (edge, graph.edges[edge].source, node))
            misreadings, verb = [_cut_in_two(figure, edge, node), ending], "runs through an arrowhead at"
        message = f"Edge {edge_name(graph, edge)} {verb} node {node_name(graph, node)}."
        yield Flaw("edge-through-node", message, box_around(figure.outline(np.array(node))), misreadings)


def _under_arrowheads(figure: GraphGeometry, spread: Points | None) -> Flags:
    """For each node and edge: whether the edge runs through an arrowhead that points at the node."""
    found = np.zeros((len(figure.nodes), len(figure.edges)), bool)
    if spread is not None:
        distances = figure.distance_to_edge(figure.edges[:, None, None], spread)
        edges, heads = np.nonzero((distances < figure.style.edge_width_px / 2).mean(axis=2) >= _CROSSED_SHARE)
        found[figure.targets[heads], edges] = True
    return found


def _cut_in_two(figure: GraphGeometry, edge: int, node: int) -> Misreading:
    """The edge seems to end at the node and to leave it again. The halves of an arc keep its bend."""
    whole, samples = figure.graph.edges[edge], figure.samples
    misreading = rerouted(figure.graph, (edge, whole.source, node), (edge, node, whole.target))
    if whole.control is None:
        return misreading
    t = samples.t[np.where(samples.edges == edge, samples.glyph_gaps[node], np.inf).argmin()]
    control, start, stop = figure.controls[edge], *figure.centers[[whole.source, whole.target]]
    before, after = as_pair(start + t * (control - start)), as_pair(control + t * (stop - control))
    halves = (replace(half, control=before if half.target == node else after) for half in misreading.added)
    return replace(misreading, added=tuple(halves))


def _stray_texts(figure: GraphGeometry) -> Iterator[Flaw]:
    """A text that lies as near another edge as its own, or as near that edge as that edge's own text."""
    graph, samples = figure.graph, figure.samples
    texts = {number: edge.text for number, edge in enumerate(graph.edges) if edge.text}
    in_middle = np.abs(samples.t - 0.5) < 0.5 - _END_SHARE
    # For each text, the distance to every edge, and to the middle part of every edge.
    anywhere, middle = {}, {}
    for owner, text in texts.items():
        distances = _distances_to_box(text.box, samples.points)
        anywhere[owner] = np.minimum.reduceat(distances, samples.starts)
        middle[owner] = np.minimum.reduceat(np.where(in_middle, distances, np.inf), samples.starts)
    for owner, text in texts.items():
        own = anywhere[owner][owner]
        for edge in range(len(graph.edges)):
            is_stray = anywhere[owner][edge] < own + _SAME_DISTANCE
            rival = anywhere[edge][edge] if edge in texts else -np.inf
            if edge == owner or not (is_stray or middle[owner][edge] < rival - _SAME_DISTANCE):
                continue
            competes = edge not in texts or middle[owner][edge] < rival + _SAME_DISTANCE
            # A text that touches an edge can be taken for its text wherever along the edge it stands.
            touches = anywhere[owner][edge] < figure.style.edge_width_px / 2 + _MIN_GAP <= own
            misreadings = [text_taken(graph, edge, owner)] if competes or touches else []
            # A text that plainly stands on another edge sends the reader to the next nearest one.
            is_misplaced = anywhere[owner][edge] < own - _SAME_DISTANCE
            if is_misplaced and len(texts) > 1:
                _, nearest = min((middle[each][owner], each) for each in texts if each != owner)
                misreadings.append(text_taken(graph, owner, nearest))
            # A reader who matches every text with an edge errs only if a swap fits about as well.
            if edge in texts and is_stray:
                swapped = anywhere[owner][edge] - rival, anywhere[edge][owner] - own
                if max(swapped) < 3 * _SAME_DISTANCE or (is_misplaced and competes):
                    misreadings.append(texts_swapped(graph, owner, edge))
            names = edge_name(graph, owner), edge_name(graph, edge)
            message = f"The text {quoted(text.text, 24)} of {names[0]} also lies beside {names[1]}."
            yield Flaw("text-ambiguous", message, text.box, misreadings)


def _distances_to_box(box: Box, points: Points) -> Floats:
    across = np.maximum(box[0] - points.real, points.real - box[2]).clip(0)
    down = np.maximum(box[1] - points.imag, points.imag - box[3]).clip(0)
    return np.asarray(np.hypot(across, down))


def _spread_over_heads(figure: GraphGeometry) -> Points:
    """Points spread evenly over each arrowhead, so that counting them measures area."""
    back, side = np.meshgrid((np.arange(12) + 0.5) / 12, (np.arange(12) + 0.25) / 6 - 1)
    inside = np.abs(side) <= back
    tip, left, right = figure.arrowheads.T[:, :, None]
    return np.asarray(tip + ((left + right) / 2 - tip) * back[inside] + (left - right) / 2 * side[inside])


def _rims_of_heads(figure: GraphGeometry) -> Points:
    """Points along the three sides of each arrowhead, with its corners."""
    corners = figure.arrowheads
    sides = np.linspace(corners, np.roll(corners, 1, axis=1), 8, endpoint=False, axis=2)
    return np.asarray(sides.reshape(len(corners), -1))


def _hidden_arrowheads(figure: GraphGeometry, spread: Points) -> Iterator[Flaw]:
    graph = figure.graph
    covered = figure.gap_to_glyph(figure.nodes[:, None, None], spread) < 0
    shares = covered.any(axis=0).mean(axis=1)
    for edge in np.flatnonzero(shares >= _HIDDEN_SHARE).tolist():
        node, target = int(covered[:, edge].sum(axis=1).argmax()), graph.edges[edge].target
        others = np.delete(figure.edges, edge)[:, None]
        nearest = figure.distance_to_edge(others, figure.arrowheads[edge, 1:]).min(initial=np.inf)
        misreadings = []
        if shares[edge] >= _LOST_SHARE:
            misreadings.append(turned(graph, [edge]))
        elif nearest < figure.style.arrow_half_width_px:  # only the barbs are left, and a line crowds one
            misreadings.append(turned(graph, [edge], "direction", target))
        message = f"The arrowhead of {edge_name(graph, edge)} is partly under node {node_name(graph, node)}."
        yield Flaw("arrowhead-hidden", message, box_around(figure.arrowheads[edge]), misreadings)


def _overlapping_arrowheads(figure: GraphGeometry, spread: Points) -> Iterator[tuple[frozenset[int], Flaw]]:
    graph, heads = figure.graph, figure.arrowheads
    tips, axes = heads[:, 0], (heads[:, 1] + heads[:, 2]) / 2 - heads[:, 0]
    # In each head's own frame, its tip is 0 and its base runs across 1.
    local = (spread - tips[:, None, None]) / np.where(axes, axes, 1)[:, None, None]
    slope = figure.style.arrow_half_width_px / figure.style.arrow_length_px
    shared = ((local.real <= 1) & (np.abs(local.imag) <= slope * local.real)).mean(axis=2)
    for one, other in np.argwhere(np.triu((shared + shared.T) / 2 >= _SHARED_SHARE, 1)).tolist():
        message = f"The arrowheads of {edge_name(graph, one)} and {edge_name(graph, other)} overlap."
        is_one_blob = abs(heads[one].mean() - heads[other].mean()) < _BLOB * figure.style.arrow_half_width_px
        misreadings = [_head_not_counted(graph, edge) for edge in (one, other) if is_one_blob]
        place = box_around(heads[[one, other]])
        yield frozenset((one, other)), Flaw("arrowheads-overlap", message, place, misreadings)


def _head_not_counted(graph: Graph, edge: int) -> Misreading:
    return Misreading((edge,), extent="heads", at=graph.edges[edge].target)


def _shared_arrowheads(
    figure: GraphGeometry,
    spread: Points,
    reported: Container[frozenset[int]],
    merged: Container[frozenset[int]],
) -> Iterator[Flaw]:
    """An arrowhead that touches another edge of the same node can be mistaken for that edge's."""
    graph = figure.graph
    meet = (figure.targets[:, None] == figure.targets) | (figure.targets[:, None] == figure.sources)
    np.fill_diagonal(meet, False)
    pairs = np.argwhere(meet)
    distances = figure.distance_to_edge(pairs[:, 1:], spread[pairs[:, 0]])
    half_width = figure.style.edge_width_px / 2
    gaps = figure.distance_to_edge(pairs[:, 1:], _rims_of_heads(figure)[pairs[:, 0]]).min(axis=1) - half_width
    for row in np.flatnonzero(gaps < _MIN_GAP).tolist():
        edge, other = pairs[row].tolist()
        if frozenset((edge, other)) in reported:
            continue
        node = graph.edges[edge].target
        crossed = (distances[row] < half_width).mean()
        is_incoming = graph.edges[other].target == node
        if is_incoming and crossed < _CROSSED_SHARE:  # that edge has a head of its own there
            continue
        misreadings = []
        if is_incoming:
            misreadings.append(_head_not_counted(graph, edge))
        elif not _are_opposite(graph, edge, other):
            # A line that is easy to follow shows its direction at the far end, so only a count goes wrong.
            extent: Extent = "route" if frozenset((edge, other)) in merged else "direction"
            misreadings.append(turned(graph, [other], extent, node))
            if crossed >= _TAKEN_SHARE:
                misreadings.append(turned(graph, [other, edge], extent, node))
        verb = "also lies on" if crossed >= _CROSSED_SHARE else "touches"
        message = f"The arrowhead of {edge_name(graph, edge)} {verb} edge {edge_name(graph, other)}."
        yield Flaw("arrowhead-shared", message, box_around(figure.arrowheads[edge]), misreadings)
