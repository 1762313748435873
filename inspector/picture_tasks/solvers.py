"""Answers each kind of question from a graph's edges.

A solver takes the graph and the question's terms, and yields a witness for each solution. Nodes are
positions in the graph's list. A solver asks the graph what a reader would ask the picture, such as which
edges leave a node, so it also answers for a graph that is misread in one place.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import TypeAlias

import networkx as nx
from msgspec import Struct

from inspector.picture_tasks.graph import Graph, Paint

# Trace's graphs with a Hamiltonian cycle have a few dozen cycles; a dense one has billions.
_MAX_CYCLES = 20_000


class Witness(Struct, frozen=True):
    """An answer, and the part of the graph that shows it. The nodes of a path are in order."""

    answer: float | str
    nodes: tuple[int, ...] = ()
    edges: tuple[int, ...] = ()


Witnesses: TypeAlias = Iterator[Witness]


def network(graph: Graph) -> "nx.Graph[int]":
    net: nx.Graph[int] = nx.DiGraph() if graph.directed else nx.Graph()
    net.add_nodes_from(range(len(graph.nodes)))
    for node in range(len(graph.nodes)):
        for edge in graph.edges_at(node, "out_degree" if graph.directed else "degree"):
            net.add_edge(node, graph.far_end(edge, node), number=edge, weight=graph.edges[edge].weight)
    return net


def _numbers(net: "nx.Graph[int]", pairs: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    return tuple(net[one][other]["number"] for one, other in pairs)


def _nodes(nodes: Iterable[int]) -> Witness:
    chosen = tuple(sorted(nodes))
    return Witness(len(chosen), chosen)


def _edges(edges: Iterable[int]) -> Witness:
    chosen = tuple(sorted(edges))
    return Witness(len(chosen), edges=chosen)


def _part(net: "nx.Graph[int]", nodes: Iterable[int]) -> Witness:
    """Some nodes, with the edges among them. An edge that the question adds is not in the picture."""
    chosen = tuple(sorted(nodes))
    edges = (data["number"] for *_, data in net.subgraph(chosen).edges(data=True) if data)
    return Witness(len(chosen), chosen, tuple(sorted(edges)))


def _largest(net: "nx.Graph[int]", groups: Iterable[Iterable[int]]) -> Witnesses:
    members = [list(group) for group in groups]
    most = max(map(len, members), default=0)
    return (_part(net, group) for group in members if len(group) == most)


def _degrees(graph: Graph, mode: str) -> list[int]:
    return [len(graph.counted_at(node, mode)) for node in range(len(graph.nodes))]


def _related(graph: Graph, node: int, mode: str) -> dict[int, int]:
    """The node's neighbours, successors or predecessors, each with the edge that leads there."""
    return {graph.far_end(edge, node): edge for edge in graph.edges_at(node, mode)}


def _name(paint: Paint | None) -> str | None:
    return paint.name if paint else None


def degree(graph: Graph, node: int, *, mode: str) -> Witnesses:
    yield _edges(graph.counted_at(node, mode))


def nodes_of_degree(graph: Graph, wanted: str, *, mode: str) -> Witnesses:
    yield _nodes(node for node, found in enumerate(_degrees(graph, mode)) if str(found) == wanted)


def nodes_not_of_degree_one(graph: Graph, *, mode: str) -> Witnesses:
    yield _nodes(node for node, found in enumerate(_degrees(graph, mode)) if found != 1)


def extreme_degree(graph: Graph, *, mode: str, pick: Callable[[list[int]], int]) -> Witnesses:
    degrees = _degrees(graph, mode)
    for node, found in enumerate(degrees):
        if found == pick(degrees):
            yield Witness(found, (node,), graph.counted_at(node, mode))


def only_related(graph: Graph, node: int, *, mode: str) -> Witnesses:
    for other, edge in _related(graph, node, mode).items():
        yield Witness(graph.nodes[other].label, (other,), (edge,))


def common_related(graph: Graph, one: int, other: int, *, mode: str) -> Witnesses:
    sides = _related(graph, one, mode), _related(graph, other, mode)
    shared = tuple(sorted(sides[0].keys() & sides[1].keys()))
    yield Witness(len(shared), shared, tuple(side[node] for node in shared for side in sides))


def isolated_without(graph: Graph, node: int) -> Witnesses:
    net = network(graph)
    net.remove_node(node)
    yield _nodes(nx.isolates(net))


def articulation_points(graph: Graph) -> Witnesses:
    yield _nodes(nx.articulation_points(network(graph)))


def bridges(graph: Graph) -> Witnesses:
    net = network(graph)
    yield _edges(_numbers(net, nx.bridges(net)))


def largest_component(graph: Graph) -> Witnesses:
    net = network(graph)
    return _largest(net, nx.connected_components(net))


def reached(graph: Graph, node: int) -> Witnesses:
    """The node with all that it leads to, which in an undirected graph is its component."""
    net = network(graph)
    yield _part(net, {node, *nx.descendants(net, node)})


def others_reached(graph: Graph, node: int) -> Witnesses:
    for whole in reached(graph, node):
        others = tuple(other for other in whole.nodes if other != node)
        yield Witness(len(others), others, whole.edges)


def reached_after_edit(graph: Graph, source: int, target: int, node: int, *, adds: bool) -> Witnesses:
    net = network(graph)
    if net.has_edge(source, target) != adds:
        (net.add_edge if adds else net.remove_edge)(source, target)
        yield _part(net, {node, *nx.descendants(net, node)})


def shortest_path(graph: Graph, source: int, goal: int) -> Witnesses:
    """Trace leaves the source out of this annotation, though not out of a longest path's."""
    net = network(graph)
    for path in nx.all_shortest_paths(net, source, goal) if nx.has_path(net, source, goal) else ():
        yield Witness(len(path) - 1, tuple(path[1:]), _numbers(net, pairwise(path)))


def longest_path(graph: Graph) -> Witnesses:
    net = nx.DiGraph(network(graph))
    if not nx.is_directed_acyclic_graph(net):
        return
    # A node's generation is the length of the longest path that ends there.
    generations = list(nx.topological_generations(net))
    paths = [[node] for node in generations[-1]]
    for earlier in reversed(generations[:-1]):
        paths = [[node, *path] for path in paths for node in earlier if net.has_edge(node, path[0])]
    for path in paths:
        yield Witness(len(path) - 1, tuple(path), _numbers(net, pairwise(path)))


def topological_end(graph: Graph, *, end: int) -> Witnesses:
    """The first node (`end` is 0) is one that no arrow enters, and the last (-1) one that none leaves."""
    net, mode = nx.DiGraph(network(graph)), "out_degree" if end else "in_degree"
    ends = [node for node in net if not graph.edges_at(node, mode)]
    # Two orders are enough to show that the order is not unique.
    for order in islice(nx.all_topological_sorts(net), 2) if nx.is_directed_acyclic_graph(net) else ():
        steps = _numbers(net, (pair for pair in pairwise(order) if net.has_edge(*pair)))
        yield from (Witness(graph.nodes[node].label, (node,), steps) for node in ends)


def only_cycle(graph: Graph) -> Witnesses:
    net = network(graph)
    return (_part(net, cycle) for cycle in nx.cycle_basis(net))


def largest_chordless_cycle(graph: Graph) -> Witnesses:
    net = network(graph)
    return _largest(net, nx.chordless_cycles(net))  # type: ignore[call-overload]


def hamiltonian_step(graph: Graph, start: int, final: int, *, place: int) -> Witnesses:
    """The node at a place on the round trip that leaves `start` and comes back through `final`."""
    net = network(graph)
    cycles = list(islice(nx.simple_cycles(net), _MAX_CYCLES))
    for cycle in cycles if len(cycles) < _MAX_CYCLES else ():
        for way in (cycle, cycle[::-1]) if len(cycle) == len(net) > 2 else ():
            trip = way[way.index(start) :] + way[: way.index(start)]
            if trip[-1] == final:
                edges = _numbers(net, pairwise([*trip, start]))
                yield Witness(graph.nodes[trip[place]].label, (trip[place],), edges)


def spanning_tree(graph: Graph) -> Witnesses:
    net = network(graph)
    if not nx.is_connected(net) or any(edge.weight is None for edge in graph.edges):
        return
    tree = nx.minimum_spanning_tree(net)
    trees = [tree]
    # Any other lightest tree lacks one of this tree's edges.
    trees += (nx.minimum_spanning_tree(nx.restricted_view(net, [], [edge])) for edge in tree.edges)
    for each in trees:
        if nx.is_connected(each) and each.size("weight") == tree.size("weight"):
            yield Witness(each.size("weight"), edges=tuple(sorted(_numbers(net, each.edges))))


def nodes_of_colour(graph: Graph, colour: str) -> Witnesses:
    yield _nodes(number for number, node in enumerate(graph.nodes) if _name(node.paint) == colour)


def edges_of_colour(graph: Graph, colour: str) -> Witnesses:
    yield _edges(number for number, edge in enumerate(graph.edges) if _name(edge.paint) == colour)


def edges_between_colours(graph: Graph, source: str, target: str) -> Witnesses:
    names, mode = [_name(node.paint) for node in graph.nodes], "out_degree" if graph.directed else "degree"
    starts = (_related(graph, node, mode) for node, name in enumerate(names) if name == source)
    yield _edges({edge for each in starts for end, edge in each.items() if names[end] == target})


def edges_with_text(graph: Graph, text: str) -> Witnesses:
    yield _edges(n for n, edge in enumerate(graph.edges) if edge.text and edge.text.text == text)


def text_between(graph: Graph, source: int, target: int) -> Witnesses:
    edge = _related(graph, source, "out_degree" if graph.directed else "degree").get(target)
    if edge is not None and (text := graph.text_of(edge)):
        yield Witness(text.text, edges=(edge,))
