"""Reading a generated data set with none of our own code."""

import json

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


def counted_degree(trace, label=None, mode=None):
    """Counts the ends of the stored edges. The generator uses networkx, so this does not."""
    run = trace["execution_trace"]
    ends = {"in_degree": "v", "out_degree": "u"}.get(mode or run["degree_mode"], "uv")
    labels = [edge[f"node_{end}_label"] for edge in entities(trace, "edge") for end in ends]
    return labels.count(label or run["query_label"])


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
