"""A split that is built in memory is the one that its file holds."""

import json
import random

import numpy as np
import pytest

from inspector.split.building.request import scan_request
from inspector.split.building.scan import run_scan
from inspector.split.format.read import read_split

NAMES = ["a", "B", "é", "\U0001f600", "\ue000x", "10", "9", "x y", 'q"']
TEXTS = ["where is my parcel now", "Where is my parcel now?", "the lamp arrived broken", "pay by card please"]


def plain(split):
    evidence = split.evidence
    return {
        "cases": (split.ids.to_list(), split.keys.to_list(), split.rows.tolist(), split.partition.tolist()),
        "partitions": split.partitions,
        "links": split.links.tolist(),
        "scores": np.nan_to_num(evidence.scores, nan=-1).tolist(),
        "sources": (evidence.sources.column().to_list(), evidence.groups.column().to_list()),
        "labels": split.labels and split.labels.column().to_list(),
        "paths": None if split.paths is None else split.paths.to_list(),
        "record": split.metadata,
    }


@pytest.mark.parametrize("seed", range(8))
def test_the_values_are_those_that_the_file_gives(tmp_path, seed):
    draw = random.Random(seed)
    partitions = draw.choice([["train", "test", "val"], ["reserved", "development"]])
    rows = [
        {
            "id": name,
            "split": partitions[at % len(partitions)],
            "label": draw.choice(["cat", "dog", ""]) if seed % 2 else "",
            "owner": draw.choice("pqr"),
            "text": draw.choice(TEXTS),
        }
        for at, name in enumerate(draw.sample(NAMES, 7))
    ]
    table, saved = tmp_path / "cases.jsonl", tmp_path / "split.json"
    table.write_text("\n".join(map(json.dumps, rows)))
    first = run_scan(scan_request(table, {"group": "owner"}), tmp_path)
    assert len(first.state.split.links)
    assert plain(first.state.split) == plain(read_split(first.data, ""))

    saved.write_bytes(first.data)
    again = run_scan(scan_request(saved, {"map": {partitions[0]: "fit"}}), tmp_path)
    assert "fit" in again.state.split.partitions
    assert plain(again.state.split) == plain(read_split(again.data, ""))


def test_a_split_of_the_users_own_keeps_its_links_and_its_labels_of_any_type(tmp_path):
    cases = [
        {"id": "b", "partition": "reserved", "label": 1, "text": TEXTS[0]},
        {"id": "a", "partition": "development", "label": True, "text": TEXTS[1]},
        {"id": "c", "partition": "development", "text": TEXTS[2]},
    ]
    (tmp_path / "own.json").write_text(json.dumps({"cases": cases, "links": [["c", "a"]]}))
    scan = run_scan(scan_request(tmp_path / "own.json", {}), tmp_path)
    assert plain(scan.state.split) == plain(read_split(scan.data, ""))
