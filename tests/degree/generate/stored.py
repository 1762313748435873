"""Reading a generated data set with none of our own code."""

import json

import networkx as nx
import zstandard


def read_pairs(folder):
    """Each instance with its trace record."""
    shards = {}
    for path in (folder / "traces").iterdir():
        with zstandard.open(path, "rt", encoding="utf-8") as shard:
            shards[path.name] = [json.loads(line) for line in shard]
    rows = map(json.loads, (folder / "train_instances.jsonl").read_bytes().splitlines())
    return [(row, shards[row["trace_ref"]["shard_id"]][row["trace_ref"]["line_index"]]) for row in rows]


def entities(trace, kind):
    return [entity for entity in trace["scene_ir"]["entities"] if entity["entity_kind"] == f"graph_{kind}"]


def networkx_graph(trace):
    graph = nx.DiGraph() if trace["execution_trace"]["graph_directionality"] == "directed" else nx.Graph()
    graph.add_nodes_from(node["label"] for node in entities(trace, "node"))
    graph.add_edges_from((edge["node_u_label"], edge["node_v_label"]) for edge in entities(trace, "edge"))
    return graph


def networkx_degree(trace, label=None, mode=None):
    run = trace["execution_trace"]
    view = getattr(networkx_graph(trace), (mode or run["degree_mode"]).removeprefix("total_"))
    return view[label or run["query_label"]]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
