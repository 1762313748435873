"""The two files that sum up a data set's lines. Trace's validator refuses a folder without the report."""

from collections import Counter

import msgspec
from blake3 import blake3
from msgspec import Struct

from inspector.degree.contract import TRACES_FOLDER
from inspector.degree.findings import Unusable
from inspector.degree.records import TraceRef, decode

CURRICULUM_FILE, BUILD_REPORT_FILE = "curriculum_index.jsonl", "build_report.json"


class _Entry(Struct, omit_defaults=True):
    domain: str = ""
    instance_id: str = ""
    query_id: str = ""
    scene_id: str = ""
    task: str = ""
    trace_ref: TraceRef | None = None


class Indexer:
    """Give `entry` each line of train_instances.jsonl in turn, then ask for the report."""

    def __init__(self) -> None:
        self._tasks, self._shards, self._ids = Counter[str](), Counter[str](), blake3()

    def entry(self, row: bytes) -> bytes:
        """The row's line in the curriculum index."""
        try:
            entry = decode(row, _Entry, "instance")
        except Unusable:  # a reviewer may keep a broken line
            entry = _Entry()
        self._tasks[entry.task] += 1
        self._ids.update(f"{entry.instance_id}\n".encode())
        if entry.trace_ref is not None:
            self._shards[entry.trace_ref.shard_id] += 1
        return msgspec.json.encode(msgspec.structs.replace(entry, trace_ref=None))

    def build_report(self) -> bytes:
        shards = [
            {"path": f"{TRACES_FOLDER}/{name}", "record_count": count, "shard_id": name}
            for name, count in sorted(self._shards.items())
        ]
        report = {
            "accepted_counts_by_task": self._tasks,
            "build_report_schema_version": "v0",
            "dataset_id": f"blake3:{self._ids.hexdigest()}",
            "trace_hash_policy": {"algorithm": "blake3", "canonicalization": "RFC8785 JCS"},
            "trace_shard_manifest": {"shards": shards},
        }
        return msgspec.json.encode(report)
