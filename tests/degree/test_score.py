import itertools
import json
import math
import random

import pytest

from inspector.degree.score import annotation_score, last_json_object
from tests.degree.tasks import mixed_tasks, write_dataset
from tests.support import run


def distance(one, other):
    return min(max(map(math.dist, one, way)) for way in (other, other[::-1]))


def test_annotation_score_agrees_with_trying_every_pairing():
    rng = random.Random(5)

    def segments():
        return [[(rng.uniform(0, 90), rng.uniform(0, 90)) for _ in "ab"] for _ in range(rng.randint(1, 4))]

    for _ in range(200):
        true, predicted = segments(), segments()
        few, many = sorted((true, predicted), key=len)
        pairings = (list(map(distance, few, chosen)) for chosen in itertools.permutations(many, len(few)))
        expected = sum(math.exp(-math.log(2) * (d / 35) ** 2) for d in min(pairings, key=sum)) / len(many)
        assert annotation_score(true, predicted, (800, 600)) == pytest.approx(expected)


@pytest.mark.parametrize(("size", "tolerance"), [((100, 100), 20), ((800, 600), 35), ((4000, 3000), 80)])
def test_a_segment_off_by_the_tolerance_scores_a_half(size, tolerance):
    assert annotation_score([((0, 0), (500, 0))], [((500, tolerance), (0, 0))], size) == pytest.approx(0.5)


def test_two_empty_sets_score_one_and_one_empty_set_nothing():
    segment = [((0, 0), (1, 1))]
    assert [annotation_score(a, b, (9, 9)) for a, b in (([], []), (segment, []), ([], segment))] == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('First {"answer": 1}, but no:\n```json\n{"answer": 2}\n```', {"answer": 2}),
        ('{"answer": 2, "why": {"answer": 9}, "text": "{\\"answer\\": 8}"}', 2),
        ('The set {a, b}. {"answer": 2} and then {"answer": ', {"answer": 2}),
        ("two", None),
        ('{"a":' * 100_000, None),
    ],
    ids=range(5),
)
def test_the_last_whole_object_of_a_response_counts(text, expected):
    found = last_json_object(text)
    assert (found["answer"] if expected == 2 else found) == expected


@pytest.fixture
def scored(tmp_path):
    tasks = mixed_tasks()
    folder, path = write_dataset(tmp_path / "set", tasks), tmp_path / "predictions.jsonl"

    def score(lines, *flags, encoding="utf-8"):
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
    return score, right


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
    counts = {"missing": 1, "unreadable": 1, "unmatched": 1, "unreadable_lines": 1}
    assert result == {"instances": 5, "answer_accuracy": 0.6, "annotation_score": 0.4, **counts}
    assert list(by) == ["query", "layout", "degree", "finding", "status"]
    assert by["status"]["flagged"] == {"instances": 2, "answer_accuracy": 0.5, "annotation_score": 0.5}
    assert by["finding"]["edges-merge"]["answer_accuracy"] == 1
    assert "1 instance had no prediction" in score(lines).stdout


@pytest.mark.parametrize(
    ("answer", "accuracy"), [(2, 0.2), (2.0, 0.2), ("2", 0), (2.4, 0), ([2], 0), (math.nan, 0)]
)
def test_an_answer_must_match_exactly(scored, answer, accuracy):
    score, right = scored
    assert json.loads(score([{**right[0], "answer": answer}], "--json").stdout)["answer_accuracy"] == accuracy


def test_two_predictions_for_one_instance_are_refused_unless_they_agree(scored):
    score, right = scored
    assert score([right[0], right[0]]).exit_code == 0
    result = score([right[0], {**right[0], "answer": 0}])
    assert (result.exit_code, "line 2" in result.stderr) == (2, True)


def test_a_file_of_something_else_is_refused(scored):
    result = scored[0](["id,answer", "a,2"])
    assert (result.exit_code, "No line is a prediction" in result.stderr) == (2, True)
