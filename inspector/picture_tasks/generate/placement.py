"""Places the nodes and the candidate edges without looking at the answer, then picks the edges for it.

A placement holds edges that can all be read together, with enough of them at the queried node for any answer,
and enough elsewhere to make up the same edge count whatever is left out there. So no answer is ever
rejected, and nothing on the placement can tell which one was asked for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random

import numpy as np

from inspector.picture_tasks.contract import DEGREES, Query
from inspector.picture_tasks.generate.degree_graph import DegreeGraph
from inspector.picture_tasks.generate.layouts import LAYOUTS, Arrangement, arrange
from inspector.picture_tasks.generate.look import PANEL, SIZE, Look
from inspector.picture_tasks.generate.plan import Task
from inspector.picture_tasks.generate.routes import Routes, find_routes
from inspector.picture_tasks.geometry import as_pair
from inspector.picture_tasks.graph import Edge, Node

# The most edges for each node count. The fewest is one for each node.
MAX_EDGES = {5: 10, 6: 14, 7: 16, 8: 19, 9: 23, 10: 25}
# For in- and out-degree, edges in the other direction bring the queried node up to at least this many.
MIN_ONE_WAY_SPOKES = 3

_MAX_SPOKES = 6
_FROM_PANEL = 26
_SHORTEST_EDGE = 40
_OFF_LAYOUT_EDGES = 1
_ISOLATED_CHANCE = 0.15
_TRIES_TO_FULL_SLACK = 4
# The hardest tasks succeed about one time in forty.
_MAX_TRIES = 2000
_MAX_UNCOUNTED = 4


@dataclass(frozen=True)
class Placement:
    """`spokes` join the queried node and `others` do not. Both are in the order in which to use them."""

    centers: Sequence[complex]
    queried: int
    spokes: Sequence[Edge]
    others: Sequence[Edge]
    edge_count: int


def is_one_way(query: Query) -> bool:
    return query.mode in ("in_degree", "out_degree")


def placements(rng: Random, query: Query, layout: str, look: Look) -> Iterator[Placement]:
    """Yields placements in this layout and look until the tries run out."""
    nodes = len(look.labels)
    wanted = nodes + round(rng.uniform(*LAYOUTS[layout].density) * (MAX_EDGES[nodes] - nodes))
    for attempt in range(_MAX_TRIES):
        arrangement = _placed(rng, layout, look, min(attempt / _TRIES_TO_FULL_SLACK, rng.uniform(0.5, 1)))
        shortest = min(abs(one - other) for one, other in combinations(arrangement.points, 2))
        if shortest < 2 * look.reach[1] + _SHORTEST_EDGE:
            continue
        routes = find_routes(rng, look, arrangement, query.directed)
        ranked = _ranked(rng, routes, arrangement, LAYOUTS[layout].looseness)
        picker = _Picker(routes, arrangement, ranked, _isolated_node(rng, arrangement))
        found = []
        for queried in rng.sample(range(nodes), nodes):
            placement = picker.placement(queried, query, wanted)
            if placement and (look.routing == "straight" or placement.others[0].control):
                found.append(placement)
                if placement.edge_count == wanted:
                    break
        if found:
            yield max(found, key=lambda placement: placement.edge_count)


def _placed(rng: Random, layout: str, look: Look, slack: float) -> Arrangement:
    """The layout's arrangement, centred in the panel and rounded to whole pixels."""
    left, top, right, bottom = PANEL
    box = complex(right - left, bottom - top) - (2 + 2j) * (look.half_width + _FROM_PANEL)
    box *= rng.uniform(0.94, 1)
    centred = arrange(layout, look.transform, rng, count=len(look.labels), box=box, slack=slack)
    points = np.array(centred.points) + complex(left + right, top + bottom) / 2
    return replace(centred, points=points.round().tolist())


def _isolated_node(rng: Random, arrangement: Arrangement) -> int | None:
    """Sometimes an outlying node gets no edges. Otherwise a node without edges would reveal the answer 0."""
    nodes = len(arrangement.points)
    if nodes < 7 or rng.random() > _ISOLATED_CHANCE:
        return None
    return min(rng.sample(range(nodes), nodes), key=lambda node: sum(node in p for p in arrangement.backbone))


def _ranked(rng: Random, routes: Routes, arrangement: Arrangement, looseness: float) -> list[int]:
    """Orders the routes: backbone first, off-layout ones last. Within a group, short ones tend to lead."""
    ranks = [
        (
            route.pair not in arrangement.backbone,
            route.pair in arrangement.off_layout,
            route.length * (1 + looseness * rng.random()),
        )
        for route in routes.routes
    ]
    return sorted(range(len(ranks)), key=ranks.__getitem__)


class _Picker:
    """Takes routes in order of rank, as long as they clash with none that are taken."""

    def __init__(
        self, routes: Routes, arrangement: Arrangement, ranked: list[int], isolated: int | None
    ) -> None:
        self._routes = routes.routes
        self._arrangement = arrangement
        self._ranked = ranked
        self._isolated = isolated
        self._clash: list[list[bool]] = routes.clash.tolist()
        self._either_way: list[list[bool]] = routes.clash_either_way.tolist()
        self._at_queried: list[list[bool]] = routes.clash_at_queried.tolist()

    def placement(self, queried: int, query: Query, wanted: int) -> Placement | None:
        routes, centers = self._routes, self._arrangement.points
        # One more than the largest answer, so that in- or out-degree 4 need not be the total as well.
        needed = min(max(DEGREES) + is_one_way(query), len(centers) - 1)
        most, fewest = (_MAX_SPOKES, MIN_ONE_WAY_SPOKES) if is_one_way(query) else (needed, 0)
        spokes, others = self._pick(queried, most)
        if len(spokes) < needed or len(others) + fewest < len(centers):
            return None
        own = sum(routes[number].pair not in self._arrangement.off_layout for number in others)
        edge_count = max(len(centers), min(wanted, min(own + _OFF_LAYOUT_EDGES, len(others)) + fewest))
        edges = [routes[number].edge for number in others[: edge_count - fewest]]
        # One arc goes first, so that a picture with arcs has one however few edges it uses.
        arc = next((place for place, edge in enumerate(edges) if edge.control), 0)
        edges.insert(0, edges.pop(arc))
        return Placement(centers, queried, [routes[number].edge for number in spokes], edges, edge_count)

    def _pick(self, queried: int, most_spokes: int) -> tuple[list[int], list[int]]:
        """Picks the backbone first, then the queried node's edges, then the rest."""
        at_queried: list[int] = []
        elsewhere: list[int] = []
        for number in self._ranked:
            route = self._routes[number]
            if queried not in route.crowds and (
                self._isolated == queried or self._isolated not in route.pair
            ):
                (at_queried if queried in route.pair else elsewhere).append(number)
        backbone = [number for number in elsewhere if self._routes[number].pair in self._arrangement.backbone]
        backbone = _compatible(backbone, self._clash)
        free = [spoke for spoke in at_queried if not any(self._either_way[spoke][n] for n in backbone)]
        spokes = _compatible(free, self._at_queried)[:most_spokes]
        free = [number for number in elsewhere if not any(self._either_way[s][number] for s in spokes)]
        return spokes, _compatible(free, self._clash)


def _compatible(candidates: list[int], clash: list[list[bool]]) -> list[int]:
    taken: list[int] = []
    for number in candidates:
        if not any(map(clash[number].__getitem__, taken)):
            taken.append(number)
    return taken


def graph_for_answer(rng: Random, task: Task, look: Look, placement: Placement) -> DegreeGraph:
    """The last step, and the only one that knows the answer: it chooses which edges are drawn."""
    inward = _spoke_directions(rng, task, len(placement.spokes))
    rng.shuffle(inward)
    edges = [
        edge if (edge.target == placement.queried) == enters else Edge(edge.target, edge.source, edge.control)
        for edge, enters in zip(placement.spokes, inward, strict=False)
    ]
    edges += placement.others[: placement.edge_count - len(edges)]
    edges.sort(key=lambda edge: (edge.source, edge.target))
    corner = complex(look.half_width, look.half_width)
    nodes = tuple(
        Node(label, as_pair(center), (*as_pair(center - corner), *as_pair(center + corner)))
        for label, center in zip(look.labels, placement.centers, strict=True)
    )
    return DegreeGraph(
        nodes=nodes,
        edges=tuple(edges),
        directed=task.query.directed,
        named=frozenset({placement.queried}),
        queried=placement.queried,
        mode=task.query.mode,
        style=look.style,
        size=SIZE,
        panel=PANEL,
    )


def _spoke_directions(rng: Random, task: Task, room: int) -> list[bool]:
    """Whether each edge of the queried node points in. In-, out- and total degree differ if possible."""
    degree = task.degree
    if not is_one_way(task.query):
        entering = rng.randint(1, degree - 1) if degree > 1 else rng.randint(0, degree)
        return [True] * entering + [False] * (degree - entering)
    possible = range(max(MIN_ONE_WAY_SPOKES - degree, 0), min(room - degree, _MAX_UNCOUNTED) + 1)
    uncounted = rng.choice([count for count in possible if count not in (0, degree)] or possible)
    counted_enter = task.query.mode == "in_degree"
    return [counted_enter] * degree + [not counted_enter] * uncounted
