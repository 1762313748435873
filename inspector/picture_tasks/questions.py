"""Every question of Trace's node-link tasks: its terms, its solver, and the form of its annotation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from inspector.picture_tasks import contract, solvers
from inspector.picture_tasks.solvers import Witnesses

# The terms that are no node's label.
VALUE_TERMS = {"query_degree", "source_color_name", "target_color_name", "target_edge_label"}
_NODE, _EDIT = ("query_label",), ("edit_label_a", "edit_label_b", "query_label")
_PAIR, _ENDS = ("query_label_a", "query_label_b"), ("source_label", "target_label")
_TRIP = "orientation_start_label", "orientation_final_label"
_COLOUR, _COLOURS = ("target_color_name",), ("source_color_name", "target_color_name")
_MODES = {"degree": "undirected", "in_degree": "directed", "out_degree": "directed"}
_RELATIONS = {"degree": "neighbor", "in_degree": "predecessor", "out_degree": "successor"}


@dataclass(frozen=True)
class Question:
    task: str  # the end of the task's id
    title: str
    solve: Callable[..., Witnesses]
    annotation: str
    terms: tuple[str, ...] = ()  # the record's keys for what `solve` takes after the graph
    query_id: str = "single"
    directed: bool | None = False  # None if it can be asked of either kind of graph
    mode: str = ""  # the kind of degree, or of neighbour, that it is about
    # If false, the question says that there is just one witness.
    allows_ties: bool = False

    @property
    def name(self) -> str:
        return self.task if self.query_id == "single" else self.query_id

    @property
    def is_degree(self) -> bool:
        return contract.TASK_PREFIX + self.task == contract.TASK


def _about_degrees() -> Iterator[Question]:
    for query in contract.QUERIES.values():
        solve = partial(solvers.degree, mode=query.mode)
        ask = partial(Question, query_id=query.id, directed=query.directed, mode=query.mode)
        yield ask("named_node_degree_value", query.title, solve, "segment_set", _NODE)
    for mode, kind in _MODES.items():
        ask = partial(Question, directed=kind == "directed", mode=mode)
        title, relation = contract.QUERY_OF_MODE[mode].title, _RELATIONS[mode]
        yield ask(
            "degree_value_filter_count",
            f"nodes of a given {title}",
            partial(solvers.nodes_of_degree, mode=mode),
            "point_set",
            ("query_degree",),
            f"{kind}_{mode}_count",
        )
        yield ask(
            "degree_after_removal_filter_count",
            f"nodes not of {title} 1",
            partial(solvers.nodes_not_of_degree_one, mode=mode),
            "point_set",
            query_id=f"{kind}_{mode}_one_filter_remaining_count",
        )
        for word, pick in (("highest", max), ("lowest", min)) if mode == "degree" else (("highest", max),):
            solve = partial(solvers.extreme_degree, mode=mode, pick=pick)
            query_id = f"{kind}_{pick.__name__}_{mode}_value"
            yield ask("degree_extremum_value", f"{word} {title}", solve, "point", query_id=query_id)
        noun = relation.replace("neighbor", "neighbour")
        solve, query_id = partial(solvers.only_related, mode=mode), f"unique_{relation}_label"
        yield ask("unique_related_node_label", f"only {noun}", solve, "point", _NODE, query_id)
        solve, query_id = partial(solvers.common_related, mode=mode), f"{kind}_common_{relation}_count"
        yield ask("common_related_node_count", f"common {noun}s", solve, "point_set", _PAIR, query_id)


def _in_pairs() -> Iterator[Question]:
    for edit, adds in ("addition", True), ("removal", False):
        solve = partial(solvers.reached_after_edit, adds=adds)
        for stem, title in ("component_size", "component"), ("reachable_count", "reach"):
            task, query_id = f"{stem}_after_edge_edit", f"{stem}_after_edge_{edit}"
            directed = stem == "reachable_count"
            yield Question(task, f"{title} after {edit}", solve, "point_set", _EDIT, query_id, directed)
    for word, place in ("next", 1), ("previous", -2):
        solve, query_id = partial(solvers.hamiltonian_step, place=place), f"{word}_in_hamiltonian_cycle_label"
        title = f"{word} node on the Hamiltonian cycle"
        yield Question("hamiltonian_cycle_neighbor_label", title, solve, "point", _TRIP, query_id)
    for word, end in ("first", 0), ("last", -1):
        solve, query_id = partial(solvers.topological_end, end=end), f"{word}_in_topological_order_label"
        title = f"{word} node in topological order"
        yield Question("topological_endpoint_node_label", title, solve, "point", (), query_id, True)
    for prefix in "", "directed_":
        ask, way = partial(Question, directed=bool(prefix)), "arrow" if prefix else "edge"
        task, title = "shortest_path_length", f"shortest {prefix.replace('_', ' ')}path"
        terms, query_id = ("source_label", "goal_label"), (prefix or "undirected_") + task
        yield ask(task, title, solvers.shortest_path, "point_sequence", terms, query_id)
        task, title = "cross_color_edge_count", f"{way}s between two colours"
        yield ask(task, title, solvers.edges_between_colours, "segment_set", _COLOURS, prefix + task)
        task, title = "edge_between_nodes_label", f"text on an {way}"
        yield ask(task, title, solvers.text_between, "bbox", _ENDS, prefix + task)


_of_any_graph = partial(Question, directed=None)
_SINGLE = (
    Question("articulation_point_count", "articulation points", solvers.articulation_points, "point_set"),
    Question("bridge_count", "bridges", solvers.bridges, "segment_set"),
    Question("largest_component_size", "largest component", solvers.largest_component, "point_set"),
    Question("same_component_count", "component of a node", solvers.reached, "point_set", _NODE),
    Question("reachable_count", "nodes reached", solvers.others_reached, "point_set", _NODE, directed=True),
    Question("longest_path_length", "longest path", solvers.longest_path, "point_sequence", directed=True),
    Question("unique_cycle_size", "only cycle", solvers.only_cycle, "point_set"),
    Question(
        "largest_chordless_cycle_size",
        "largest chordless cycle",
        solvers.largest_chordless_cycle,
        "point_set",
        allows_ties=True,
    ),
    Question("mst_weight", "minimum spanning tree", solvers.spanning_tree, "segment_set"),
    _of_any_graph(
        "isolated_after_removal_count", "nodes left isolated", solvers.isolated_without, "point_set", _NODE
    ),
    _of_any_graph("node_color_count", "nodes of a colour", solvers.nodes_of_colour, "point_set", _COLOUR),
    _of_any_graph("edge_color_count", "edges of a colour", solvers.edges_of_colour, "segment_set", _COLOUR),
    _of_any_graph(
        "edge_text_count", "edges with a text", solvers.edges_with_text, "bbox_set", ("target_edge_label",)
    ),
)
QUESTIONS = {question.name: question for question in (*_about_degrees(), *_in_pairs(), *_SINGLE)}
TASKS = {contract.TASK_PREFIX + question.task for question in QUESTIONS.values()}
_BY_IDS = {(contract.TASK_PREFIX + each.task, each.query_id): each for each in QUESTIONS.values()}


def question_of(task: str, query_id: str | None) -> Question | None:
    return _BY_IDS.get((task, query_id or "single"))
