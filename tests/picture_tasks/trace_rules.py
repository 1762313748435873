"""What `trace-validate` of Trace 0.1.0 asks of a folder, beyond the hashes and paths that `check` covers."""

import json
from collections import Counter

import zstandard

from tests.picture_tasks.generate.stored import read_pairs

SLOTS = (
    "object_description",
    "query_label",
    "json_output_contract",
    "annotation_hint",
    "answer_hint",
    "json_example",
)


def assert_indexes_agree(folder):
    rows = [json.loads(line) for line in (folder / "train_instances.jsonl").read_bytes().splitlines()]
    report = json.loads((folder / "build_report.json").read_bytes())
    assert report["accepted_counts_by_task"] == Counter(row["task"] for row in rows)
    stored = {}
    for path in (folder / "traces").iterdir():
        with zstandard.open(path) as shard:
            stored[f"traces/{path.name}", path.name] = len(shard.read().splitlines())
    shards = report["trace_shard_manifest"]["shards"]
    assert {(shard["path"], shard["shard_id"]): shard["record_count"] for shard in shards} == stored
    assert sum(stored.values()) == len(rows)
    keys = "domain", "instance_id", "query_id", "scene_id", "task"
    entries = (folder / "curriculum_index.jsonl").read_bytes().splitlines()
    assert list(map(json.loads, entries)) == [{key: row[key] for key in keys if key in row} for row in rows]


def assert_trace_would_load(folder):
    assert_indexes_agree(folder)
    for row, trace in read_pairs(folder):
        assert trace["reward_contract"] == row["reward_contract"]
        wording = trace["query_spec"]["prompt_variant"]
        parts = "scene", "task", "query", "answer_or_annotation"
        assert wording["variant_count_by_key"] == {f"{part}:{wording[f'{part}_key']}": 5 for part in parts}
        chosen = [wording[f"{part}_template_index"] for part in parts[:3]]
        assert {*chosen, wording["answer_or_annotation_query_id_index"]} <= set(range(5))
        assert all(wording["slot_values"][slot] for slot in SLOTS)
        assert row["prompt"] == row["prompt_variants"][wording["answer_or_annotation_key"]]
