"""Rewrite resources/examples/degree-tasks: generated instances, four of them with a planted fault."""

import shutil
from cmath import phase
from itertools import product

from msgspec.structs import replace

from inspector.base.folders import RESOURCES
from inspector.picture_tasks.generate.degree_graph import DegreeGraph
from inspector.picture_tasks.generate.make import GeneratedInstance, drafts, store
from inspector.picture_tasks.generate.paint import encode_png, paint
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.picture_tasks.generate.record import write_records
from inspector.picture_tasks.geometry import GraphGeometry, as_pair
from inspector.picture_tasks.graph import Edge

COUNT, SEED = 10, 3
ERASED, REVERSED, BENT, MISLEADING = 2, 5, 7, 8


def with_first_counted(graph: DegreeGraph, *replacements: Edge) -> DegreeGraph:
    return replace(graph, edges=(*(edge for edge in graph.edges if edge != graph.counted[0]), *replacements))


def through_a_node(graph: DegreeGraph, edge: Edge) -> Edge:
    centers = [complex(*node.center) for node in graph.nodes]
    middle = (centers[edge.source] + centers[edge.target]) / 2
    others = (center for node, center in enumerate(centers) if node not in (edge.source, edge.target))
    return replace(edge, control=as_pair(2 * min(others, key=lambda center: abs(center - middle)) - middle))


def out_through_an_arrowhead(graph: DegreeGraph) -> DegreeGraph:
    """Bends a counted edge so that it leaves the queried node where the nearest incoming arrow ends."""
    centers = [complex(*node.center) for node in graph.nodes]
    offsets = [center - centers[graph.queried] for center in centers]
    sources = [edge.source for edge in graph.edges if edge.target == graph.queried]
    leaving, source = min(
        product(graph.counted, sources),
        key=lambda pair: abs(phase(offsets[pair[0].target] / offsets[pair[1]])),
    )
    way = offsets[source] / abs(offsets[source])
    bent = replace(leaving, control=as_pair(centers[graph.queried] + way * abs(offsets[leaving.target]) / 2))
    return replace(graph, edges=tuple(bent if edge == leaving else edge for edge in graph.edges))


def instance(index: int) -> GeneratedInstance:
    request = GenerateRequest(COUNT, SEED)
    if index in (ERASED, REVERSED, BENT, MISLEADING):
        request = GenerateRequest(
            COUNT, SEED, "directed_named_node_out_degree_value", degree=2 + index % 2, nodes=7
        )
    task = task_of(instance_seed(request, index))
    look, recorded = next(drafts(task))
    drawn = recorded
    if index == ERASED:
        drawn = with_first_counted(recorded)
    elif index == REVERSED:
        edge = recorded.counted[0]
        drawn = with_first_counted(recorded, replace(edge, source=edge.target, target=edge.source))
    elif index == BENT:
        drawn = recorded = with_first_counted(recorded, through_a_node(recorded, recorded.counted[0]))
    elif index == MISLEADING:
        drawn = recorded = out_through_an_arrowhead(recorded)
    png = encode_png(paint(GraphGeometry(drawn), look))
    return GeneratedInstance(*write_records(index, task, look, recorded, png), png, recorded)


if __name__ == "__main__":
    folder = RESOURCES / "examples" / "degree-tasks"
    shutil.rmtree(folder)
    folder.mkdir()
    list(store(map(instance, range(COUNT)), folder))
