import itertools
import json
import math
import random
from pathlib import Path

import pytest

from inspector.picture_tasks.check import DatasetAudit
from inspector.picture_tasks.contract import TASK_PREFIX
from inspector.picture_tasks.questions import QUESTIONS
from inspector.picture_tasks.records.annotations import read_marks
from inspector.picture_tasks.records.responses import read_response
from inspector.picture_tasks.records.summary import InstanceSummary
from inspector.picture_tasks.score import annotation_score, read_predictions, score
from tests.picture_tasks.tasks import mixed_tasks, write_dataset
from tests.support import run

# Our own responses, each with the answer, annotation and overall reward that Trace 0.1.0 gave it.
TRACE_SCORES = Path(__file__).with_name("trace_scores.json")


def summary(index, query, size, answer_gt, annotation_gt):
    task, marks = (
        TASK_PREFIX + QUESTIONS[query].task,
        read_marks(annotation_gt["type"], annotation_gt["value"]),
    )
    return InstanceSummary(index, str(index), task, query, "", "", answer_gt["value"], marks, size, None)


def test_every_response_scores_as_it_does_in_trace(tmp_path):
    truths, cases = json.loads(TRACE_SCORES.read_bytes()).values()
    audit = DatasetAudit(tuple(summary(n, **truths[case["truth"]]) for n, case in enumerate(cases)))
    lines = (
        json.dumps({"instance_id": str(n), "response": case["response"]}) for n, case in enumerate(cases)
    )
    (tmp_path / "model.jsonl").write_text("\n".join(lines), "utf-8")
    scores = score(audit, read_predictions(tmp_path / "model.jsonl"))
    for mark, case in zip(scores.marks, cases, strict=True):
        assert [mark.correct, mark.annotation_score, mark.reward] == pytest.approx(
            case["figures"], abs=1e-5
        ), case
    assert json.loads(scores.json())["overall"] == pytest.approx(sum(c["figures"][2] for c in cases) / 480)


def distance(one, other):
    return min(
        max(map(math.dist, (one[:2], one[2:]), way))
        for way in ((other[:2], other[2:]), (other[2:], other[:2]))
    )


def test_annotation_score_agrees_with_trying_every_pairing():
    rng = random.Random(5)

    def segments():
        return [[rng.uniform(0, 90) for _ in range(4)] for _ in range(rng.randint(1, 4))]

    for _ in range(200):
        true, predicted = segments(), segments()
        few, many = sorted((true, predicted), key=len)
        pairings = (list(map(distance, few, chosen)) for chosen in itertools.permutations(many, len(few)))
        expected = sum(math.exp(-math.log(2) * (d / 35) ** 2) for d in min(pairings, key=sum)) / len(many)
        assert annotation_score("segment_set", true, predicted, (800, 600)) == pytest.approx(expected)


@pytest.mark.parametrize(("size", "tolerance"), [((100, 100), 20), ((800, 600), 35), ((4000, 3000), 80)])
def test_a_segment_off_by_the_tolerance_scores_a_half(size, tolerance):
    assert annotation_score("segment_set", [(0, 0, 500, 0)], [(500, tolerance, 0, 0)], size) == pytest.approx(
        0.5
    )


@pytest.mark.parametrize("start", ['{"a":', "<answer>", "[", "```", '"', "9", "-"])
def test_a_response_that_repeats_itself_is_read_to_its_end(start):
    assert read_response(start * 30_000 + '\n```json\n{"answer": 2}\n```')[0] == 2


@pytest.fixture
def scored(tmp_path):
    tasks = mixed_tasks()
    folder, path = write_dataset(tmp_path / "set", tasks), tmp_path / "predictions.jsonl"

    def scoring(lines, *flags, encoding="utf-8"):
        path.write_text("\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines), encoding)
        return run("score", folder, path, *flags)

    right = [
        {
            "instance_id": row["instance_id"],
            "answer": row["answer_gt"]["value"],
            "annotation": row["annotation_gt"]["value"],
        }
        for row in (task.row for task in tasks)
    ]
    return scoring, right


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_is_missing_or_unreadable_scores_nothing_and_is_counted(scored, encoding):
    score, right = scored
    lines = [
        right[0],
        {"instance_id": right[1]["instance_id"], "response": "I cannot tell."},
        {"instance_id": right[2]["instance_id"], "response": f"So: {json.dumps(right[2])}"},
        {**right[3], "annotation": [[1, 2]]},
        {"instance_id": "another", "answer": 1},
        "{broken",
    ]
    result = json.loads(score(lines, "--json", encoding=encoding).stdout)
    by = result.pop("by")
    counts = {"missing": 1, "unreadable": 1, "unmatched": 1, "unreadable_lines": 1, "skipped": 0}
    assert result == {
        "instances": 5,
        "answer_accuracy": 0.6,
        "annotation_score": 0.4,
        "overall": 0.5,
        **counts,
    }
    assert list(by) == ["task", "query", "layout", "degree", "finding", "status"]
    assert by["status"]["flagged"] == {
        "instances": 2,
        "answer_accuracy": 0.5,
        "annotation_score": 0.5,
        "overall": 0.5,
    }
    assert by["finding"]["edges-merge"]["answer_accuracy"] == 1
    assert "1 instance had no prediction" in score(lines).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "accuracy"), [(2, 0.2), (2.0, 0.2), ("2", 0.2), (2.4, 0), ([2], 0), (math.nan, 0)]
)
def test_an_answer_must_match_exactly(scored, answer, accuracy):
    score, right = scored
    assert json.loads(score([{**right[0], "answer": answer}], "--json").stdout)["answer_accuracy"] == accuracy


@pytest.mark.slow
def test_two_predictions_for_one_instance_are_refused_unless_they_agree(scored):
    score, right = scored
    assert score([right[0], right[0]]).exit_code == 0
    result = score([right[0], {**right[0], "answer": 0}])
    assert (result.exit_code, "line 2" in result.stderr) == (2, True)


def test_a_file_of_something_else_is_refused(scored):
    result = scored[0](["id,answer", "a,2"])
    assert (result.exit_code, "No line is a prediction" in result.stderr) == (2, True)
