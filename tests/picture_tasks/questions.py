"""Every node-link question, answered by brute force from its definition, and tasks that ask them.

Nothing here uses networkx or the product's solvers. A solution is an answer with the nodes, or the edges,
that its annotation marks.
"""

import cmath
import math
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations

from inspector.picture_tasks.contract import TASK_PREFIX
from inspector.picture_tasks.questions import QUESTIONS
from tests.picture_tasks.tasks import make_task

COLOURS = {"red": [200, 40, 40], "blue": [32, 96, 192]}
WORDS = "lane", "path"


@dataclass
class Puzzle:
    """`edges` maps each pair of labels to its weight. An edge's weight gives its colour and its word too."""

    colours: dict
    edges: dict
    directed: bool
    terms: tuple = ()

    @property
    def nodes(self):
        return list(self.colours)

    def arcs(self, edges=None):
        edges = set(self.edges if edges is None else edges)
        return edges if self.directed else edges | {edge[::-1] for edge in edges}

    def colour(self, edge):
        return list(COLOURS)[self.edges[edge] % 2]

    def word(self, edge):
        return WORDS[self.edges[edge] // 2 % 2]

    def at(self, node, mode):
        ends = {"in_degree": slice(1, 2), "out_degree": slice(0, 1)}.get(mode, slice(0, 2))
        return [edge for edge in self.edges if node in edge[ends]]

    def beside(self, node, mode):
        return {end for edge in self.at(node, mode) for end in edge} - {node}

    def reach(self, node, edges=None):
        seen, arcs = {node}, self.arcs(edges)
        for _ in self.nodes:
            seen |= {v for u, v in arcs if u in seen}
        return frozenset(seen)

    def parts(self, edges=None, without=None):
        edges = [edge for edge in (self.edges if edges is None else edges) if without not in edge]
        return {self.reach(node, edges) for node in self.nodes if node != without}

    def paths(self):
        arcs, sizes = self.arcs(), range(1, len(self.nodes) + 1)
        return [way for n in sizes for way in permutations(self.nodes, n) if arcs.issuperset(pairwise(way))]

    def cycles(self):
        """Each once for every start and direction."""
        return [way for way in self.paths() if len(way) > 2 and (way[-1], way[0]) in self.arcs()]


def _counted(members):
    members = list(members)
    return [(len(members), members)]


def _best(things, size=len, pick=max):
    things = list(things)
    return [each for each in things if size(each) == pick(map(size, things))]


def solutions(name, p):
    question, terms = QUESTIONS[name], p.terms
    mode = next((each for each in ("in_degree", "out_degree") if f"_{each}" in name), "degree")
    mode = "in_degree" if "predecessor" in name else "out_degree" if "successor" in name else mode

    def degree(node):
        return len(p.at(node, mode))

    def after_edit():
        pair, adds = terms[:2], "addition" in name
        if (pair in p.arcs()) == adds:
            return []
        edges = [*p.edges, pair] if adds else [edge for edge in p.edges if pair not in p.arcs([edge])]
        return _counted(p.reach(terms[2], edges))

    def spanning_trees():
        trees = (tree for tree in combinations(p.edges, len(p.nodes) - 1) if len(p.parts(tree)) == 1)
        return _best(((sum(map(p.edges.get, tree)), tree) for tree in trees), lambda each: each[0], min)

    def orders():
        return (way for way in permutations(p.nodes) if all(way.index(u) < way.index(v) for u, v in p.edges))

    def round_trips():
        return (way for way in p.cycles() if len(way) == len(p.nodes) and (way[0], way[-1]) == terms)

    def is_chordless(cycle):
        return sum(set(edge) <= set(cycle) for edge in p.edges) == len(cycle)

    def is_isolated(node):
        return node != terms[0] and p.beside(node, "degree") <= {terms[0]}

    end, step = 0 if "first" in name else -1, 1 if "next" in name else -2
    by_task = {
        "named_node_degree_value": lambda: _counted(p.at(terms[0], mode)),
        "degree_value_filter_count": lambda: _counted(n for n in p.nodes if degree(n) == int(terms[0])),
        "degree_after_removal_filter_count": lambda: _counted(n for n in p.nodes if degree(n) != 1),
        "degree_extremum_value": lambda: [
            (degree(n), [n]) for n in _best(p.nodes, degree, min if "_min_" in name else max)
        ],
        "unique_related_node_label": lambda: [(n, [n]) for n in p.beside(terms[0], mode)],
        "common_related_node_count": lambda: _counted(p.beside(terms[0], mode) & p.beside(terms[1], mode)),
        "component_size_after_edge_edit": after_edit,
        "reachable_count_after_edge_edit": after_edit,
        "hamiltonian_cycle_neighbor_label": lambda: [(way[step], [way[step]]) for way in round_trips()],
        "topological_endpoint_node_label": lambda: [(way[end], [way[end]]) for way in orders()],
        "shortest_path_length": lambda: [
            (len(way) - 1, way[1:])
            for way in _best((w for w in p.paths() if (w[0], w[-1]) == terms), pick=min)
        ],
        "longest_path_length": lambda: (
            [] if p.cycles() else [(len(way) - 1, way) for way in _best(p.paths())]
        ),
        "cross_color_edge_count": lambda: _counted(
            e for e in p.edges if terms in p.arcs([tuple(map(p.colours.get, e))])
        ),
        "edge_between_nodes_label": lambda: [(p.word(e), [e]) for e in p.edges if terms in p.arcs([e])],
        "articulation_point_count": lambda: _counted(
            n for n in p.nodes if len(p.parts(without=n)) > len(p.parts())
        ),
        "bridge_count": lambda: _counted(
            e for e in p.edges if len(p.parts(p.edges.keys() - {e})) > len(p.parts())
        ),
        "largest_component_size": lambda: [(len(part), part) for part in _best(p.parts())],
        "same_component_count": lambda: _counted(p.reach(terms[0])),
        "reachable_count": lambda: _counted(p.reach(terms[0]) - {terms[0]}),
        "unique_cycle_size": lambda: [(len(cycle), cycle) for cycle in set(map(frozenset, p.cycles()))],
        "largest_chordless_cycle_size": lambda: [
            (len(cycle), cycle) for cycle in _best(set(map(frozenset, filter(is_chordless, p.cycles()))))
        ],
        "mst_weight": spanning_trees,
        "isolated_after_removal_count": lambda: _counted(filter(is_isolated, p.nodes)),
        "node_color_count": lambda: _counted(n for n in p.nodes if p.colours[n] == terms[0]),
        "edge_color_count": lambda: _counted(e for e in p.edges if p.colour(e) == terms[0]),
        "edge_text_count": lambda: _counted(e for e in p.edges if p.word(e) == terms[0]),
    }
    return by_task[question.task]()


def is_well_posed(name, found):
    """Only the largest chordless cycle may be one of several."""
    return len(found) == 1 or (bool(found) and name == "largest_chordless_cycle_size")


def random_puzzle(name, rng):
    question = QUESTIONS[name]
    labels, density = rng.sample("BCDEFG", rng.choice([5, 6])), rng.choice([0.2, 0.4, 0.6])
    directed = rng.random() < 0.5 if question.directed is None else question.directed
    turned = rng.choice([0, 0.4])  # with no edge turned, the graph is acyclic
    pairs = [pair for pair in combinations(labels, 2) if rng.random() < density]
    if rng.random() < 0.2:  # a path through all nodes makes orders and round trips likely
        pairs = list(dict.fromkeys([*pairs, *pairwise(labels)]))
    edges = {pair[::-1] if rng.random() < turned else pair: rng.randint(1, 9) for pair in pairs}
    some, shades = iter(rng.sample(labels, 3)), iter(rng.sample(list(COLOURS), 2))
    values = {"query_degree": str(rng.randrange(4)), "target_edge_label": rng.choice(WORDS)}
    terms = tuple(values.get(key) or next(shades if "color" in key else some) for key in question.terms)
    return Puzzle({label: rng.choice(list(COLOURS)) for label in sorted(labels)}, edges, directed, terms)


def posed_puzzle(name, rng):
    """One with a single answer, whose annotation marks something."""
    while True:
        found = solutions(name, puzzle := random_puzzle(name, rng))
        if len(found) == 1 and 0 < len(found[0][1]) < 5 + (QUESTIONS[name].task != "named_node_degree_value"):
            return puzzle, found[0]


def wording(name, terms):
    """A prompt's first line."""
    keys = QUESTIONS[name].terms
    written = [
        f"{term} [#{bytes(COLOURS[term]).hex()}]"
        if term in COLOURS
        else f'"{term}"'
        if term in WORDS
        else term
        if "degree" in key
        else f"node {term}"
        for key, term in zip(keys, terms, strict=True)
    ]
    return f"Tell me the {name.replace('_', ' ')}{' for ' * bool(terms)}{' then '.join(written)}."


def puzzle_task(name, p, solution=None, seed=1):
    """The records of a puzzle. Without a solution, the stored answer and annotation are placeholders."""
    question, turn = QUESTIONS[name], 2j * math.pi / len(p.nodes)
    centers = {label: 300 + 240j + 190 * cmath.exp(turn * k) for k, label in enumerate(p.nodes)}
    mode = question.mode if question.is_degree else "out_degree" if p.directed else "degree"
    task = make_task(
        list(p.edges), centers, mode, p.terms[0] if question.is_degree else p.nodes[0], seed=seed
    )
    boxes = _decorate(task, question.task, p)
    if not question.is_degree:
        for key in ("degree_mode", "query_label", "target_degree", "matching_edges"):
            del task.run[key]
        task.trace["projected_annotation"] = task.trace["witness_symbolic"] = {}
        for variant, text in task.row["prompt_variants"].items():
            task.row["prompt"] = task.row["prompt_variants"][variant] = (
                wording(name, p.terms) + text[text.index("\n") :]
            )
            task.trace["query_spec"]["prompt_variants"][variant]["prompt"] = task.row["prompt"]
    task.row.update(task=TASK_PREFIX + question.task, query_id=question.query_id)
    stated = {
        key: int(term) if term.isdigit() else term for key, term in zip(question.terms, p.terms, strict=True)
    }
    task.run.update(stated)
    task.trace["query_spec"]["prompt_variant"] = {"slot_values": stated}
    answer, marked = solution or (
        0,
        [next(iter(boxes or p.nodes))] * (question.annotation in ("point", "bbox")),
    )
    places = {label: node["center_px"] for label, node in task.nodes.items()}
    places |= boxes if "bbox" in question.annotation else {(u, v): [places[u], places[v]] for u, v in p.edges}
    marks = [places[each] for each in (marked if "sequence" in question.annotation else sorted(marked))]
    for record in task.row, task.trace:
        record["answer_gt"] = {"type": "string" if isinstance(answer, str) else "integer", "value": answer}
        value = marks if "_" in question.annotation else marks[0] if len(marks[0]) > 1 else [0, 0, 9, 9]
        record["annotation_gt"] = {"type": question.annotation, "value": value}
    return task


def _decorate(task, kind, p):
    """Adds the colours, words or weights that the task is about, and returns the boxes of the texts."""
    boxes = {}
    for label, node in task.nodes.items() if kind in ("node_color_count", "cross_color_edge_count") else ():
        node.update(node_color_name=p.colours[label], fill_rgb=COLOURS[p.colours[label]])
    for entity, edge in zip(task.trace["scene_ir"]["entities"][len(p.nodes) :], p.edges, strict=True):
        at = 0.7 * task.centers[edge[0]] + 0.3 * task.centers[edge[1]]
        box = [round(at.real) - 20, round(at.imag) - 10, round(at.real) + 20, round(at.imag) + 10]
        if kind == "edge_color_count":
            entity.update(edge_color_name=p.colour(edge), edge_color_rgb=COLOURS[p.colour(edge)])
        elif kind == "mst_weight":
            entity.update(edge_weight=p.edges[edge], weight_label_bbox_xyxy=box)
        elif kind in ("edge_text_count", "edge_between_nodes_label"):
            entity.update(edge_text_label=p.word(edge), label_bbox_xyxy=boxes.setdefault(edge, box))
    return boxes
