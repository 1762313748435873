"""One data set against others, in any layouts."""

import io
import json
import random
import shutil
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest
from PIL import Image

import inspector
from tests.split.building.against.texts import (
    apply,
    benchmark,
    lines,
    page,
    prose,
    question,
    repair,
    save,
    scan,
)
from tests.support import run


def picture(seed):
    stream = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (24, 24, 3), np.uint8)).save(stream, "PNG")
    return stream.getvalue()


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_a_table_without_partitions_is_training_and_is_written_alone():
    benchmark()
    texts = [page(0, question(3)), prose(1), question(7), prose(1), prose(2)]
    pl.DataFrame({"body": texts, "label": list("abbba")}).write_csv("mine.csv")
    code, report = scan("mine.csv")
    assert (code, report["cases"], report["leaked"]) == (1, {"train": 5, "quiz": 10}, {"train": 2, "quiz": 2})
    assert report["links"] == 2  # The two equal rows of the table are no pair.
    apply()
    assert files_in("clean") == ["mine.csv"]
    assert pl.read_csv("clean/mine.csv").rows() == [(prose(1), "b"), (prose(1), "b"), (prose(2), "a")]
    assert run("verify", "export", "--require-valid", "--data", "mine.csv").exit_code == 0
    assert scan("clean/mine.csv")[0] == 0


def test_a_source_keeps_its_partitions_and_even_its_test_set_gives_way():
    benchmark()
    save("mine/train.jsonl", lines({"text": text} for text in (prose(1), prose(2), question(1))))
    save("mine/test.jsonl", lines({"text": text} for text in (prose(1), question(2))))
    assert scan("mine")[1]["leaked"] == {"train": 1, "test": 1, "quiz": 2}
    apply()
    assert Path("clean/test.jsonl").read_text() == lines([{"text": prose(1)}])


@pytest.mark.parametrize("strategy", ["keep-test", "fewest-moves", "fewest-drops"])
def test_no_strategy_changes_a_benchmark(strategy):
    benchmark()
    frame = pl.DataFrame({"text": [page(seed, question(0)) for seed in range(3)] + [prose(1)]})
    found = inspector.scan(frame, against="quiz/test.jsonl")
    try:
        plan = inspector.repair(found, strategy=strategy)
    except inspector.NoPlanError:
        assert strategy == "fewest-moves"  # It only moves cases, and none may enter or leave a benchmark.
    else:
        assert (plan.moved, plan.excluded_cases["partition"].to_list()) == (0, ["train"] * 3)


@pytest.mark.parametrize("seed", range(6))
def test_exactly_the_rows_that_are_in_a_benchmark_go_though_benchmarks_overlap(seed):
    draw = random.Random(seed)
    own, first, second = ([draw.randrange(12) for _ in range(count)] for count in (10, 5, 5))
    own.append(99)
    frames = [pl.DataFrame({"text": list(map(question, numbers))}) for numbers in (own, first, second)]
    found = inspector.scan(frames[0], against={"a": frames[1], "b": frames[2]})
    leaked = {
        name: sum(number in own for number in numbers) for name, numbers in (("a", first), ("b", second))
    }
    assert found.report["leaked"] == {"train": sum(number in first + second for number in own), **leaked}
    partition = {case["id"]: case["partition"] for case in found["cases"]}
    graph = nx.Graph(found["links"]).subgraph(name for name, own in partition.items() if own != "train")
    assert all(
        partition[a] == partition[b]
        for part in nx.connected_components(graph)
        for a, b in combinations(part, 2)
    )
    plan = inspector.repair(found)
    kept = [question(number) for number in own if number not in first + second]
    assert (plan.moved, inspector.apply(plan, frames[0])["text"].to_list()) == (0, kept)


def test_pictures_in_folders_against_a_folder_and_against_bytes_in_a_table():
    for number, name in enumerate(["cat/a", "cat/b", "dog/c", "dog/d"]):
        save(f"mine/{name}.png", picture(number))
    save("wild/x.png", picture(0))
    save("wild/y.png", picture(8))
    pl.DataFrame({"image": [picture(3), picture(9)]}).write_parquet("zoo.parquet")
    code, report = scan("mine", against=["wild", "zoo.parquet"])
    assert (code, report["leaked"]) == (1, {"train": 2, "wild": 1, "zoo": 1})
    repair()
    shutil.copytree("mine", "far/away/mine")
    assert run("apply", "export", "--source", "far/away/mine", "-o", "clean").exit_code == 0
    assert files_in("clean") == ["cat/b.png", "dog/c.png"]


def test_text_files_against_a_table_and_a_later_change_to_one():
    benchmark()
    for number, text in enumerate([page(0, question(4)), page(1), page(2)]):
        save(f"notes/{number}.txt", text)
    assert scan("notes")[1]["leaked"] == {"train": 1, "quiz": 1}
    apply()
    assert files_in("clean") == ["1.txt", "2.txt"]
    save("notes/1.txt", page(1, question(5)))
    assert run("repair", "split.json", "-o", "again", "--reviewer", "me").exit_code == 2


def test_pictures_against_text_are_refused():
    benchmark()
    save("mine/a.png", picture(0))
    save("mine/b.png", picture(1))
    assert run("scan", "mine", "--against", "quiz/test.jsonl").exit_code == 2


def test_a_group_column_links_only_across_the_sources():
    pl.DataFrame({"id": list("abc"), "patient": [1, 1, 2], "split": ["train", "val", "train"]}).write_csv(
        "mine.csv"
    )
    pl.DataFrame({"id": list("ab"), "patient": [2, 3]}).write_csv("clinic.csv")
    report = scan("mine.csv", "--group", "patient", against=["clinic.csv"])[1]
    assert report["leaked"] == {"train": 1, "val": 0, "clinic": 1}


def test_a_file_of_a_benchmark_that_was_not_read_is_a_hole():
    benchmark()
    save("quiz/extra.dat", "What else?")
    pl.DataFrame({"text": [prose(1), prose(2)], "label": [0, 1]}).write_csv("mine.csv")
    code, report = scan("mine.csv", against=["quiz"])
    assert (code, [hole["kind"] for hole in report["holes"]]) == (3, ["unexplained-files"])
    assert scan("mine.csv", *report["holes"][0]["answers"][-1]["arguments"], against=["quiz"])[0] == 0


def test_score_takes_the_result():
    benchmark()
    pl.DataFrame({"text": [question(0), question(1), prose(1)], "label": [0, 1, 0]}).write_csv("mine.csv")
    scan("mine.csv")
    pl.DataFrame({"right": [1, 1] + [0] * 8}).write_csv("model.csv")
    result = json.loads(run("score", "split.json", "model.csv", "--metric", "right", "--json").stdout)
    assert (result["partition"], result["leaked"], result["clean"]["score"]) == (
        "quiz",
        {"cases": 2, "score": 1},
        0,
    )
