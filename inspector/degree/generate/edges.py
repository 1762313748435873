"""The last step, and the only one that knows the answer: which of a stage's edges are drawn."""

from random import Random

from inspector.degree.generate.look import PANEL, SIZE, Look
from inspector.degree.generate.plan import Task
from inspector.degree.generate.stage import FEWEST_ONE_WAY_SPOKES, Placement, is_one_way
from inspector.degree.geometry import as_pair
from inspector.degree.graph import Edge, Graph, Node

_MOST_UNCOUNTED = 4


def realise(chance: Random, task: Task, look: Look, stage: Placement) -> Graph:
    inward = _spoke_directions(chance, task, len(stage.spokes))
    chance.shuffle(inward)
    edges = [
        edge if (edge.target == stage.queried) == enters else Edge(edge.target, edge.source, edge.control)
        for edge, enters in zip(stage.spokes, inward, strict=False)
    ]
    edges += stage.others[: stage.edge_count - len(edges)]
    edges.sort(key=lambda edge: (edge.source, edge.target))
    corner = complex(look.half_width, look.half_width)
    nodes = tuple(
        Node(label, as_pair(center), (*as_pair(center - corner), *as_pair(center + corner)))
        for label, center in zip(look.labels, stage.centers, strict=True)
    )
    query = task.query
    return Graph(nodes, tuple(edges), query.directed, stage.queried, query.mode, look.style, SIZE, PANEL)


def _spoke_directions(chance: Random, task: Task, room: int) -> list[bool]:
    """For each edge of the queried node, whether it enters. In, out and total differ where they can."""
    degree = task.degree
    if not is_one_way(task.query):
        entering = chance.randint(1, degree - 1) if degree > 1 else chance.randint(0, degree)
        return [True] * entering + [False] * (degree - entering)
    possible = range(max(FEWEST_ONE_WAY_SPOKES - degree, 0), min(room - degree, _MOST_UNCOUNTED) + 1)
    uncounted = chance.choice([count for count in possible if count not in (0, degree)] or possible)
    counted_enter = task.query.mode == "in_degree"
    return [counted_enter] * degree + [not counted_enter] * uncounted
