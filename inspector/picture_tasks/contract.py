"""The fixed names and ranges of the degree task, and the files of a data set."""

from dataclasses import dataclass

TASK_PREFIX = "task_graph__node_link__"
TASK = f"{TASK_PREFIX}named_node_degree_value"
DOMAIN = "graph"
SCENE = "node_link"

PROMPT_BUNDLE = "graph_node_link_counting_v1"
SCENE_KEY = "single_graph_counting"
TASK_KEY = "named_node_degree_value_query"
PROMPT_MODES = ("answer_only", "answer_and_annotation")

LAYOUTS = (
    "circular",
    "shell",
    "spring",
    "grid_jitter",
    "layered",
    "component_clustered",
    "path_spine",
    "radial_tree",
)
LABEL_FORMATS = ("letters", "numbers", "named")
NODE_COUNTS = range(5, 11)
DEGREES = range(5)
SEED_LIMIT = 2**53

ROWS_FILE = "train_instances.jsonl"
TRACES_FOLDER = "traces"
IMAGES_FOLDER = "images"


@dataclass(frozen=True)
class Query:
    id: str
    directionality: str
    mode: str
    title: str

    @property
    def directed(self) -> bool:
        return self.directionality == "directed"


QUERIES = {
    query.id: query
    for query in (
        Query("undirected_named_node_degree_value", "undirected", "degree", "degree"),
        Query("directed_named_node_in_degree_value", "directed", "in_degree", "in-degree"),
        Query("directed_named_node_out_degree_value", "directed", "out_degree", "out-degree"),
        Query("directed_named_node_total_degree_value", "directed", "total_degree", "total degree"),
    )
}
QUERY_OF_MODE = {query.mode: query for query in QUERIES.values()}


def shard_file(number: int) -> str:
    return f"trace_shard_{number:04}.jsonl.zst"


def label_in_prompt(label: str, label_format: str) -> str:
    return f'"{label}"' if label_format == "named" else label


def format_of_label(label: str) -> str:
    """For a record that does not state its label format."""
    return "numbers" if label.isdigit() else "letters" if len(label) == 1 else "named"
