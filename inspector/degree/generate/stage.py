"""All that is settled before the answer is looked at.

A stage holds edges that can all be read together, with enough of them at the queried node for any answer,
and enough elsewhere to make up the same edge count whatever is left out there. So no answer is ever
rejected, and nothing on the stage can tell which one was asked for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np

from inspector.degree.contract import DEGREES, Query
from inspector.degree.generate.layouts import LAYOUTS, Arrangement, arrange
from inspector.degree.generate.look import PANEL, Look
from inspector.degree.generate.routes import Routes, find_routes
from inspector.degree.graph import Edge

# By node count. The fewest is one edge a node.
MOST_EDGES = {5: 10, 6: 14, 7: 16, 8: 19, 9: 23, 10: 25}
# With in- and out-degree, edges that do not count bring the queried node up to this many.
FEWEST_ONE_WAY_SPOKES = 3

_MOST_SPOKES = 6
_FROM_PANEL = 26
_SHORTEST_EDGE = 40
_FOREIGN_EDGES = 1
_LONER_CHANCE = 0.15
_TRIES_TO_GIVE_WAY = 4
# The hardest tasks succeed about one time in ten.
_MOST_TRIES = 2000


@dataclass(frozen=True)
class Stage:
    """`spokes` join the queried node and `others` do not. Both are in the order in which to use them."""

    centers: Sequence[complex]
    queried: int
    spokes: Sequence[Edge]
    others: Sequence[Edge]
    edge_count: int


def is_one_way(query: Query) -> bool:
    return query.mode in ("in_degree", "out_degree")


def stages(chance: Random, query: Query, layout: str, look: Look) -> Iterator[Stage]:
    """One stage after another, all in this layout and look."""
    nodes = len(look.labels)
    wanted = nodes + round(chance.uniform(*LAYOUTS[layout].density) * (MOST_EDGES[nodes] - nodes))
    left, top, right, bottom = PANEL
    box = complex(right - left, bottom - top) - (2 + 2j) * (look.half_width + _FROM_PANEL)
    for attempt in range(_MOST_TRIES):
        give = min(attempt / _TRIES_TO_GIVE_WAY, chance.uniform(0.5, 1))
        arrangement = arrange(layout, look.transform, chance, nodes, box * chance.uniform(0.94, 1), give)
        centers = (np.array(arrangement.points) + complex(left + right, top + bottom) / 2).round()
        points = centers.tolist()
        if min(abs(a - b) for a, b in combinations(points, 2)) < 2 * look.reach[1] + _SHORTEST_EDGE:
            continue
        routes = find_routes(chance, look, centers, arrangement.backbone, query.directed)
        picker = _Picker(routes, arrangement, _ranked(chance, routes, arrangement, LAYOUTS[layout].looseness))
        loner = _loner(chance, arrangement)
        found = (
            picker.stage(points, node, loner, query, wanted) for node in chance.sample(range(nodes), nodes)
        )
        fullest = None
        for stage in found:
            if stage and (look.routing == "straight" or stage.others[0].control):
                fullest = stage if not fullest or stage.edge_count > fullest.edge_count else fullest
                if stage.edge_count == wanted:
                    break
        if fullest:
            yield fullest


def _loner(chance: Random, arrangement: Arrangement) -> int | None:
    """Now and then an outlying node gets no edges, or any bare node would give away the answer 0."""
    nodes = len(arrangement.points)
    if nodes < 7 or chance.random() > _LONER_CHANCE:
        return None
    return min(
        chance.sample(range(nodes), nodes), key=lambda node: sum(node in p for p in arrangement.backbone)
    )


def _ranked(chance: Random, routes: Routes, arrangement: Arrangement, looseness: float) -> list[int]:
    """The backbone, then the layout's own edges, then foreign ones. Short edges tend to come first."""
    ranks = [
        (
            route.pair not in arrangement.backbone,
            route.pair in arrangement.foreign,
            route.length * (1 + looseness * chance.random()),
        )
        for route in routes.routes
    ]
    return sorted(range(len(ranks)), key=ranks.__getitem__)


class _Picker:
    """Takes routes in order of rank, as long as they clash with none that are taken."""

    def __init__(self, routes: Routes, arrangement: Arrangement, ranked: list[int]) -> None:
        self._routes, self._arrangement, self._ranked = routes.routes, arrangement, ranked
        self._clash: list[list[bool]] = routes.clash.tolist()
        self._clash_at_queried: list[list[bool]] = (routes.clash | routes.clash_at_queried).tolist()

    def stage(
        self, centers: Sequence[complex], queried: int, loner: int | None, query: Query, wanted: int
    ) -> Stage | None:
        routes, nodes = self._routes, len(centers)
        # One more than the largest answer, so that in- or out-degree 4 need not be the total as well.
        needed = min(max(DEGREES) + is_one_way(query), nodes - 1)
        fewest = FEWEST_ONE_WAY_SPOKES if is_one_way(query) else 0
        free = [
            number
            for number in self._ranked
            if queried not in routes[number].crowds and (loner == queried or loner not in routes[number].pair)
        ]
        at_queried = [number for number in free if queried in routes[number].pair]
        elsewhere = [number for number in free if number not in at_queried]
        backbone = [number for number in elsewhere if routes[number].pair in self._arrangement.backbone]
        backbone = _compatible(backbone, self._clash, [])
        spokes = _compatible(_compatible(at_queried, self._clash, backbone), self._clash_at_queried, [])
        if len(spokes) < needed:
            return None
        spokes = spokes[: _MOST_SPOKES if is_one_way(query) else needed]
        others = _compatible(elsewhere, self._clash, spokes)
        if len(others) + fewest < nodes:
            return None
        own = sum(routes[number].pair not in self._arrangement.foreign for number in others)
        edge_count = max(nodes, min(wanted, min(own + _FOREIGN_EDGES, len(others)) + fewest))
        edges = [routes[number].edge for number in others[: edge_count - fewest]]
        # One arc goes first, so that a picture with arcs has one however few edges it uses.
        arc = next((place for place, edge in enumerate(edges) if edge.control), 0)
        edges.insert(0, edges.pop(arc))
        return Stage(centers, queried, [routes[number].edge for number in spokes], edges, edge_count)


def _compatible(candidates: list[int], clash: list[list[bool]], fixed: list[int]) -> list[int]:
    taken = list(fixed)
    for number in candidates:
        if not any(map(clash[number].__getitem__, taken)):
            taken.append(number)
    return taken[len(fixed) :]
