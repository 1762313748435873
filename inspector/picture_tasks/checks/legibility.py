"""Finds what is hard to read from the record's geometry alone, without the picture."""

from collections.abc import Container, Iterator

import numpy as np

from inspector.picture_tasks.findings import Finding, box_around, edge_name, hard_to_read, node_name
from inspector.picture_tasks.geometry import GraphGeometry, Points
from inspector.picture_tasks.graph import Graph

# Two strokes read as one when less than a pixel of background is left between them.
_MIN_GAP = 1.0
# With half of its length under a glyph (a quarter of its area), a head no longer has a point.
_HIDDEN_SHARE = 0.25
# Two heads that merely touch can still be counted. When they share this much area, each loses a barb.
_SHARED_SHARE = 0.05


def legibility_findings(figure: GraphGeometry) -> list[Finding]:
    findings = [*_clipped_nodes(figure), *_overlapping_nodes(figure)]
    if figure.graph.edges:
        findings += [*_merged_edges(figure), *_edges_through_nodes(figure)]
        if figure.graph.directed:
            heads = _spread_over_heads(figure)
            overlapping = dict(_overlapping_arrowheads(figure, heads))
            findings += [*_hidden_arrowheads(figure, heads), *overlapping.values()]
            findings += _shared_arrowheads(figure, heads, overlapping.keys())
    return findings


def _touches_question(graph: Graph, edge: int) -> bool:
    return not graph.decisive.isdisjoint((graph.edges[edge].source, graph.edges[edge].target))


def _clipped_nodes(figure: GraphGeometry) -> Iterator[Finding]:
    graph = figure.graph
    left, top = max(graph.panel[0], 0), max(graph.panel[1], 0)
    right, bottom = min(graph.panel[2], graph.size[0]), min(graph.panel[3], graph.size[1])
    for number, node in enumerate(graph.nodes):
        if node.box[0] < left or node.box[1] < top or node.box[2] > right or node.box[3] > bottom:
            message = f"Node {node_name(graph, number)} reaches past the edge of the panel."
            yield hard_to_read("node-clipped", number in graph.named | graph.decisive, message, node.box)


def _overlapping_nodes(figure: GraphGeometry) -> Iterator[Finding]:
    graph, centers = figure.graph, figure.centers
    # The glyphs are convex and alike, so two that overlap do so on the line between their centres.
    offsets = centers[None, :] - centers[:, None]
    reach = figure.reach(figure.nodes[:, None], offsets)
    for one, other in np.argwhere(np.triu(np.abs(offsets) < reach + reach.T, 1)).tolist():
        message = f"Nodes {node_name(graph, one)} and {node_name(graph, other)} overlap."
        place = box_around(figure.outline(np.array([one, other])), 2)
        yield hard_to_read(
            "nodes-overlap", bool({one, other} & (graph.named | graph.decisive)), message, place
        )


def _merged_edges(figure: GraphGeometry) -> Iterator[Finding]:
    graph, samples = figure.graph, figure.samples
    gap = samples.glyph_gaps.min(axis=0)
    joined = (samples.edge_distances < figure.style.edge_width_px + _MIN_GAP) & (gap > 0)
    # Lines that cross, or fan out from a node, touch for a moment. The eye counts lines within about a
    # node's width of it, so they mislead if joined for half of that zone, or for all that length anywhere.
    zone = 2 * figure.half_widths.mean()
    lengths, in_zone = samples.length_by_edge(joined), samples.length_by_edge(joined & (gap < zone))
    visible = samples.length_by_edge(gap > 0)
    # A short edge can vanish in another without being joined for long.
    merged = (
        (lengths > zone) | (in_zone > zone / 2) | (lengths > 0.75 * np.minimum(visible, visible[:, None]))
    )
    merged &= merged.T
    for one, other in np.argwhere(np.triu(merged, 1)).tolist():
        stretch = joined[one] & (samples.edges == other)
        gaps = samples.glyph_gaps[:, stretch].min(axis=1)
        node = int(gaps.argmin())
        near_node = gaps[node] < zone
        where = f" at node {node_name(graph, node)}" if near_node else ""
        message = (
            f"Edges {edge_name(graph, one)} and {edge_name(graph, other)} run as one line "
            f"for {lengths[one, other]:.0f} px{where}."
        )
        affects_answer = any(gaps[each] < zone for each in graph.decisive) and (
            _touches_question(graph, one) or _touches_question(graph, other)
        )
        yield hard_to_read("edges-merge", affects_answer, message, box_around(samples.points[stretch]))


def _edges_through_nodes(figure: GraphGeometry) -> Iterator[Finding]:
    graph, samples = figure.graph, figure.samples
    touching = (
        np.minimum.reduceat(samples.glyph_gaps, samples.starts, axis=1) < figure.style.edge_width_px / 2
    )
    touching[figure.end_nodes, figure.end_edges] = False
    for node, edge in np.argwhere(touching).tolist():
        message = f"Edge {edge_name(graph, edge)} passes through node {node_name(graph, node)}."
        affects_answer = node in graph.decisive or _touches_question(graph, edge)
        yield hard_to_read(
            "edge-through-node", affects_answer, message, box_around(figure.outline(np.array(node)))
        )


def _spread_over_heads(figure: GraphGeometry) -> Points:
    """Points spread evenly over each arrowhead, so that counting them measures area."""
    back, side = np.meshgrid((np.arange(12) + 0.5) / 12, (np.arange(12) + 0.25) / 6 - 1)
    inside = np.abs(side) <= back
    tip, left, right = figure.arrowheads.T[:, :, None]
    return np.asarray(tip + ((left + right) / 2 - tip) * back[inside] + (left - right) / 2 * side[inside])


def _hidden_arrowheads(figure: GraphGeometry, spread: Points) -> Iterator[Finding]:
    graph = figure.graph
    covered = figure.gap_to_glyph(figure.nodes[:, None, None], spread) < 0
    for edge in np.flatnonzero(covered.any(axis=0).mean(axis=1) >= _HIDDEN_SHARE).tolist():
        node = int(covered[:, edge].sum(axis=1).argmax())
        message = f"The arrowhead of {edge_name(graph, edge)} is partly under node {node_name(graph, node)}."
        affects_answer = graph.edges[edge].target in graph.decisive
        yield hard_to_read("arrowhead-hidden", affects_answer, message, box_around(figure.arrowheads[edge]))


def _overlapping_arrowheads(
    figure: GraphGeometry, spread: Points
) -> Iterator[tuple[frozenset[int], Finding]]:
    graph, heads = figure.graph, figure.arrowheads
    tips, axes = heads[:, 0], (heads[:, 1] + heads[:, 2]) / 2 - heads[:, 0]
    # In each head's own frame, its tip is 0 and its base runs across 1.
    local = (spread - tips[:, None, None]) / np.where(axes, axes, 1)[:, None, None]
    slope = figure.style.arrow_half_width_px / figure.style.arrow_length_px
    shared = ((local.real <= 1) & (np.abs(local.imag) <= slope * local.real)).mean(axis=2)
    for one, other in np.argwhere(np.triu((shared + shared.T) / 2 >= _SHARED_SHARE, 1)).tolist():
        message = f"The arrowheads of {edge_name(graph, one)} and {edge_name(graph, other)} overlap."
        affects_answer = not graph.decisive.isdisjoint((graph.edges[one].target, graph.edges[other].target))
        place = box_around(heads[[one, other]])
        yield frozenset((one, other)), hard_to_read("arrowheads-overlap", affects_answer, message, place)


def _shared_arrowheads(
    figure: GraphGeometry, spread: Points, reported: Container[frozenset[int]]
) -> Iterator[Finding]:
    """An arrowhead that lies on another edge of the same node can be mistaken for that edge's."""
    graph = figure.graph
    meet = (figure.targets[:, None] == figure.targets) | (figure.targets[:, None] == figure.sources)
    np.fill_diagonal(meet, False)
    pairs = np.argwhere(meet)
    distances = figure.distance_to_edge(pairs[:, 1:], spread[pairs[:, 0]]).min(axis=1)
    for edge, other in pairs[distances < _MIN_GAP].tolist():
        if frozenset((edge, other)) not in reported:
            message = (
                f"The arrowhead of {edge_name(graph, edge)} also lies on edge {edge_name(graph, other)}."
            )
            affects_answer = graph.edges[edge].target in graph.decisive
            yield hard_to_read(
                "arrowhead-shared", affects_answer, message, box_around(figure.arrowheads[edge])
            )
