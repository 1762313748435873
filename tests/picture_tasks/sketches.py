"""Small graphs that are hard to read in one known way."""

from inspector.picture_tasks.graph import Edge, EdgeText, Graph, Node, Style
from inspector.picture_tasks.questions import QUESTIONS
from inspector.picture_tasks.records.instance import Instance
from tests.picture_tasks.tasks import RADIUS, RING, make_task

SPARE = {"X": 60 + 60j, "Y": 540 + 60j}
# Each flaw can change a degree of node A, and has nothing to do with node X.
FLAWS = {
    "edges-merge": {"edges": [("A", "D"), ("A", "C", 100 + 240j)]},
    "arrowhead-hidden": {
        "edges": [("B", "A"), ("A", "C")],
        "centers": {"A": 300 + 300j, "B": 400 + 400j, "C": 370 + 450j},
        "shape": "rounded_square",
    },
    "arrowheads-overlap": {
        "edges": [("B", "A"), ("C", "A")],
        "centers": {"A": 100 + 300j, "B": 500 + 255j, "C": 500 + 345j},
        "mode": "in_degree",
    },
    "arrowhead-shared": {
        "edges": [("B", "A"), ("A", "C")],
        "centers": {"A": 100 + 300j, "B": 500 + 272j, "C": 500 + 328j},
    },
    "edge-through-node": {
        "edges": [("B", "C")],
        "centers": {"A": 300 + 310j, "B": 100 + 300j, "C": 500 + 300j},
    },
    "node-clipped": {"edges": [], "centers": {**RING, "A": 590 + 240j}},
    "nodes-overlap": {"edges": [], "centers": {**RING, "A": RING["B"] + 44}},
}


def flawed_task(code, **changes):
    return make_task(**{**FLAWS[code], "centers": {**FLAWS[code].get("centers", RING), **SPARE}, **changes})


def box_at(center, half_width, half_height):
    x, y = center.real, center.imag
    return x - half_width, y - half_height, x + half_width, y + half_height


def sketch(centers, edges, *, directed=False, texts=None):
    """An edge is two labels of one letter. `texts` gives an edge a text or a weight, and its place."""
    labels = list(centers)
    nodes = (Node(label, (at.real, at.imag), box_at(at, RADIUS, RADIUS)) for label, at in centers.items())

    def edge(ends):
        value, at = (texts or {}).get(ends, (None, None))
        text = None if value is None else EdgeText(str(value), box_at(at, 20, 10), 16)
        return Edge(*map(labels.index, ends), text=text, weight=value if isinstance(value, int) else None)

    return Graph(tuple(nodes), tuple(map(edge, edges)), directed, Style(), (600, 480), (0, 0, 600, 480))


def asking(graph, query, *terms):
    """An instance that asks the question of the graph. A term that is a node's label stands for the node."""
    labels = [node.label for node in graph.nodes]
    terms = tuple(labels.index(term) if term in labels else term for term in terms)
    witness = next(QUESTIONS[query].solve(graph, *terms))
    return Instance("", graph, query, terms, witness, witness.answer, (), "", "", None, ())
