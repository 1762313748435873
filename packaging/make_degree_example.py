"""Rewrite resources/examples/degree-tasks: generated instances, three of them with a planted fault."""

import shutil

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
ERASED, REVERSED, BENT = 2, 5, 7


def with_first_counted(graph: DegreeGraph, *replacements: Edge) -> DegreeGraph:
    return replace(graph, edges=(*(edge for edge in graph.edges if edge != graph.counted[0]), *replacements))


def through_a_node(graph: DegreeGraph, edge: Edge) -> Edge:
    centers = [complex(*node.center) for node in graph.nodes]
    middle = (centers[edge.source] + centers[edge.target]) / 2
    others = (center for node, center in enumerate(centers) if node not in (edge.source, edge.target))
    return replace(edge, control=as_pair(2 * min(others, key=lambda center: abs(center - middle)) - middle))


def instance(index: int) -> GeneratedInstance:
    request = GenerateRequest(COUNT, SEED)
    if index in (ERASED, REVERSED, BENT):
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
    png = encode_png(paint(GraphGeometry(drawn), look))
    return GeneratedInstance(*write_records(index, task, look, recorded, png), png, recorded)


if __name__ == "__main__":
    folder = RESOURCES / "examples" / "degree-tasks"
    shutil.rmtree(folder)
    folder.mkdir()
    list(store(map(instance, range(COUNT)), folder))
