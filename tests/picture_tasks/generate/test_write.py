import json
import subprocess
import sys
from itertools import product

import pytest
import rfc8785
from blake3 import blake3

from inspector.base.errors import InputError
from inspector.base.folders import RESOURCES
from inspector.picture_tasks.check import check_dataset
from inspector.picture_tasks.contract import PROMPT_MODES, QUERIES
from inspector.picture_tasks.findings import error
from inspector.picture_tasks.generate import make, record
from inspector.picture_tasks.generate.make import generate_dataset
from inspector.picture_tasks.generate.plan import GenerateRequest, instance_seed, task_of
from inspector.picture_tasks.generate.prompts import PromptWording
from inspector.picture_tasks.records.dataset import open_dataset
from inspector.picture_tasks.records.wordings import fingerprint, known_wordings, read_prompt
from tests.picture_tasks.generate.stored import counted_degree, entities, files, read_pairs
from tests.picture_tasks.trace_rules import assert_trace_would_load
from tests.support import SAMPLES, real_data, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    target = tmp_path_factory.mktemp("generated")
    generate_dataset(GenerateRequest(40, 3), target, workers=1)
    return target


def findings(folder):
    return json.loads(check_dataset(open_dataset(folder), workers=1).json())["findings"]


@pytest.mark.slow
def test_the_checks_find_nothing(folder):
    assert findings(folder) == []


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["degree-tasks-1", "degree-tasks-2", "degree-tasks-3"])
def test_a_stored_set_still_opens_and_passes(sample):
    assert read_pairs(SAMPLES / sample)
    assert findings(SAMPLES / sample) == []


@pytest.mark.slow
def test_the_example_shows_its_planted_faults_and_no_other():
    found = findings(RESOURCES / "examples" / "degree-tasks")
    assert {(finding["index"], finding["severity"], finding["code"]) for finding in found} == {
        (2, "error", "edge-not-drawn"),
        (5, "error", "arrowhead-wrong"),
        (7, "note", "edge-through-node"),  # wherever that edge ends, it leaves the node asked about
        (7, "note", "arrowhead-shared"),
        (8, "warning", "arrowhead-shared"),
    }


def test_a_seed_gives_the_instances_it_gave_before(tmp_path):
    """If this fails on purpose, raise `record.VERSIONS` and add a sample."""
    generate_dataset(GenerateRequest(2, 1), tmp_path)
    for (_, new), (_, old) in zip(read_pairs(tmp_path), read_pairs(SAMPLES / "degree-tasks-3"), strict=True):
        assert new | {"instance_id": ""} == old | {"instance_id": ""}  # the id hangs on zlib's bytes


@pytest.mark.slow
def test_degrees_and_annotations_agree_with_the_edges(folder):
    for row, trace in read_pairs(folder):
        run_, nodes = trace["execution_trace"], {node["label"]: node for node in entities(trace, "node")}
        assert row["answer_gt"]["value"] == run_["target_degree"] == counted_degree(trace)
        counted = [(e["node_u_label"], e["node_v_label"]) for e in entities(trace, "edge") if e["is_counted"]]
        assert len(counted) == counted_degree(trace)
        assert row["annotation_gt"]["value"] == [
            [nodes[end]["center_px"] for end in edge] for edge in counted
        ]
        for label, node in nodes.items():
            assert node["queried_degree"] == counted_degree(trace, label)
            for mode in ("in_degree", "out_degree"):
                directed = run_["graph_directionality"] == "directed"
                assert node[mode] == (counted_degree(trace, label, mode) if directed else None)


def test_hashes_are_those_of_the_reference_libraries(folder):
    for row, trace in read_pairs(folder):
        (image,) = row["images"]
        assert (
            image["image_hash"] == f"blake3:{blake3((folder / image.pop('path')).read_bytes()).hexdigest()}"
        )
        assert row["trace_ref"]["trace_record_hash"] == f"blake3:{blake3(rfc8785.dumps(trace)).hexdigest()}"
        identity = {
            key: row[key] for key in row.keys() - {"instance_id", "trace_ref", "query_id", "scene_id"}
        }
        assert (
            row["instance_id"]
            == trace["instance_id"]
            == f"blake3:{blake3(rfc8785.dumps(identity)).hexdigest()}"
        )


def test_the_whole_contract_is_recorded(folder):
    pairs = read_pairs(folder)
    for row, trace in pairs:
        run_ = trace["execution_trace"]
        assert run_["scene_variant"] == run_["layout_variant_used"] == run_["layout_variant_requested"]
        assert run_["query_label_prompt"].startswith('"') == (run_["label_variant"] == "named")
        assert set(trace["complexity"]) == {"topology_reasoning", "visual_scan", "ambiguity", "clutter"}
        assert all(0 <= value <= 1 for value in trace["complexity"].values())
        for prompt in row["prompt_variants"].values():
            assert f"node {run_['query_label_prompt']}" in prompt
        example = json.loads(row["prompt_variants"]["answer_and_annotation"].splitlines()[-1])
        assert example["answer"] == len(example["annotation"])
    assert len({row["prompt"][:8] for row, _ in pairs}) > 2


@pytest.mark.slow
def test_the_keys_are_traces(folder):
    (row, trace), (real_row, real_trace) = read_pairs(folder)[0], read_pairs(real_data("trace"))[0]
    assert row.keys() == real_row.keys()
    assert row["versions"].keys() == real_row["versions"].keys()
    assert row["images"][0]["path"] == real_row["images"][0]["path"]
    assert trace.keys() == {*real_trace, "complexity"}
    for part in ("scene_ir", "projected_annotation", "render_map"):
        assert trace[part].keys() == real_trace[part].keys()
    for kind in ("node", "edge"):
        assert entities(trace, kind)[0].keys() >= entities(real_trace, kind)[0].keys()


@pytest.mark.slow
def test_the_files_meet_the_rules_that_traces_own_meet(folder):
    assert_trace_would_load(folder)
    assert_trace_would_load(real_data("trace"))


@pytest.mark.parametrize("query", QUERIES.values(), ids=lambda query: query.mode)
def test_every_wording_asks_for_its_own_degree_and_no_other(query):
    task = task_of(instance_seed(GenerateRequest(1, 0, query.id), 0))
    _, graph = next(make.drafts(task))
    label = f'"{graph.nodes[graph.queried].label}"'
    for choice, mode in product(range(5), PROMPT_MODES):
        prompt = PromptWording(query, label, choice, choice, choice, choice).prompt(mode)
        question, *hints = (fingerprint(passage.words) for passage in read_prompt(prompt)[0])
        assert known_wordings().questions[question] == {query.id: [0]}, prompt
        assert all(query.id in known_wordings().hints[hint] for hint in hints), prompt


@pytest.mark.slow
def test_two_workers_give_the_same_bytes_without_qt(folder, tmp_path):
    command = "generate", "--count", "40", "--seed", "3", "--workers", "2", "-o", tmp_path
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "inspector", *command], capture_output=True
    )
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"PySide6" not in done.stderr
    assert files(tmp_path) == files(folder)


@pytest.mark.slow
def test_an_instance_does_not_depend_on_the_count(folder, tmp_path):
    generate_dataset(GenerateRequest(3, 3), tmp_path)
    assert read_pairs(tmp_path) == read_pairs(folder)[:3]


@pytest.mark.slow
def test_a_long_set_is_divided_into_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "SHARD_LENGTH", 2)
    generate_dataset(GenerateRequest(5, 3), tmp_path, workers=1)
    assert len(list((tmp_path / "traces").iterdir())) == 3
    assert_trace_would_load(tmp_path)
    assert findings(tmp_path) == []


@pytest.mark.slow
def test_options_are_obeyed(tmp_path):
    query = "directed_named_node_in_degree_value"
    options = "--query", query, "--layout", "path_spine", "--labels", "named", "--degree", 4, "--nodes", 5
    assert run("generate", "--count", 3, "--seed", 0, "-o", tmp_path, *options).exit_code == 0
    keys = "query_id", "scene_variant", "label_variant", "target_degree", "node_count"
    made = {tuple(trace["execution_trace"][key] for key in keys) for _, trace in read_pairs(tmp_path)}
    assert made == {options[1::2]}


@pytest.mark.parametrize(
    ("option", "value", "told"),
    [
        ("--degree", 5, "0, 1, 2, 3, 4"),
        ("--degree", -1, "0, 1, 2, 3, 4"),
        ("--nodes", 4, "5, 6, 7, 8, 9, 10"),
        ("--nodes", 11, "5, 6, 7, 8, 9, 10"),
        ("--layout", "spiral", "radial_tree"),
        ("--labels", "", "letters"),
        ("--query", "degree", "undirected_named_node_degree_value"),
        ("--count", 0, "1 to 500,000"),
        ("--count", 10**9, "1 to 500,000"),
        ("--workers", 0, "--workers"),
    ],
)
def test_a_request_that_cannot_be_realised_is_refused(tmp_path, option, value, told):
    result = run("generate", "--count", 1, "--seed", 0, "-o", tmp_path / "set", option, value)
    assert result.exit_code == 2
    assert told in result.stderr
    assert not any(tmp_path.iterdir())


def test_a_folder_with_something_in_it_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    assert run("generate", "--count", 1, "--seed", 0, "-o", tmp_path).exit_code == 2
    assert list(files(tmp_path).values()) == [b"mine"]


def test_an_interrupted_run_leaves_nothing(tmp_path):
    def progress(stage, fraction=None):
        if fraction == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate_dataset(GenerateRequest(4, 0), tmp_path / "set", progress=progress)
    assert not any(tmp_path.iterdir())


def test_a_draft_with_a_finding_is_never_written(monkeypatch):
    first, verdicts = make.make_instance(GenerateRequest(1, 0), 0), [[error("edge-not-drawn", "")], []]
    monkeypatch.setattr(make, "check_instance", lambda *_: verdicts.pop(0))
    second = make.make_instance(GenerateRequest(1, 0), 0)
    assert second.png != first.png
    assert json.loads(second.row)["answer_gt"] == json.loads(first.row)["answer_gt"]


@pytest.mark.slow
def test_it_gives_up_when_no_draft_passes(monkeypatch):
    monkeypatch.setattr(make, "check_instance", lambda *_: [error("edge-not-drawn", "")])
    with pytest.raises(InputError, match="instance 0: No readable picture"):
        make.make_instance(GenerateRequest(1, 0), 0)
