"""Reads a model's predictions, and scores its answers and annotations against the stored ones."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from inspector.base.errors import Fault, InputError, refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.progress import Progress
from inspector.base.words import counted, quoted, shown
from inspector.degree.annotations import Marks, read_marks
from inspector.degree.check import DatasetAudit
from inspector.degree.contract import QUERIES
from inspector.degree.summary import FACETS, InstanceSummary

_OBJECT_START = re.compile(r'\{\s*["}]')
# Every opening brace costs an attempt to parse, so only the end of a very long response is searched.
_LONGEST_RESPONSE, _MOST_STARTS = 200_000, 500
_SHAPE_HINT = 'Write one JSON object a line, with "instance_id" and either "answer" or "response".'
_TOLERANCE_SHARE, _LEAST_TOLERANCE, _MOST_TOLERANCE = 0.035, 20, 80


class Prediction(Struct, frozen=True, gc=False):
    """A part that is missing or unreadable is None."""

    answer: int | None
    annotation: Marks | None


@dataclass(frozen=True)
class Predictions:
    by_id: dict[str, Prediction]
    unreadable_lines: tuple[int, ...]


def read_predictions(path: Path) -> Predictions:
    by_id: dict[str, Prediction] = {}
    unreadable, repeats = [], []
    # Not splitlines: a response may hold separators that JSON leaves unescaped.
    for number, line in enumerate(decode_text(read_bytes(path), path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict) or not isinstance(name := record.get("instance_id"), str):
            unreadable.append(number)
        elif by_id.setdefault(name, prediction := _prediction(record)) != prediction:
            cause = f"An earlier line has another prediction for {quoted(name)}."
            repeats.append(Fault(f"line {number}", cause, "Keep one for each instance."))
    if repeats:
        raise InputError(path, repeats)
    if unreadable and not by_id:
        raise refusal(path, "No line is a prediction.", _SHAPE_HINT, f"line {unreadable[0]}")
    return Predictions(by_id, tuple(unreadable))


def last_json_object(text: str) -> dict[str, object] | None:
    """The last complete JSON object in the text that is not nested in another."""
    text, decoder, found, end = text[-_LONGEST_RESPONSE:], json.JSONDecoder(), None, 0
    for start in [match.start() for match in _OBJECT_START.finditer(text)][-_MOST_STARTS:]:
        if start >= end:
            try:
                found, end = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
    return found


def _prediction(record: dict[str, object]) -> Prediction:
    response = record.get("response")
    if isinstance(response, str) and record.get("answer") is None and record.get("annotation") is None:
        record = last_json_object(response) or {}
    answer = record.get("answer")
    if isinstance(answer, float) and answer.is_integer():
        answer = int(answer)
    annotation = read_marks("segment_set", record.get("annotation"))
    return Prediction(answer if type(answer) is int else None, annotation)


class InstanceScore(Struct, frozen=True, gc=False):
    """How one instance scored. `prediction` is None if there was none."""

    correct: bool
    annotation_score: float
    prediction: Prediction | None


class MeanScores(Struct, frozen=True):
    instances: int
    answer_accuracy: float
    annotation_score: float


@dataclass(frozen=True)
class Scores:
    """`marks` is in the order of the audit's instances."""

    marks: tuple[InstanceScore, ...]
    overall: MeanScores
    by: dict[str, dict[str, MeanScores]]
    missing: int
    unreadable: int
    unmatched: int
    unreadable_lines: tuple[int, ...]

    def json(self) -> bytes:
        counts = {"missing": self.missing, "unreadable": self.unreadable, "unmatched": self.unmatched}
        counts["unreadable_lines"] = len(self.unreadable_lines)
        return msgspec.json.encode({**msgspec.structs.asdict(self.overall), "by": self.by, **counts})

    def remarks(self) -> list[str]:
        """One sentence for each reason why some predictions were not scored."""
        lines = self.unreadable_lines
        remarks = {
            f"{counted(self.missing, 'instance')} had no prediction, and scored 0.": self.missing,
            f"{counted(self.unreadable, 'prediction')} held no readable answer.": self.unreadable,
            f"{counted(self.unmatched, 'prediction')} named no instance of this data set.": self.unmatched,
        }
        if lines:
            remarks[f"{counted(len(lines), 'line')} could not be read; the first is line {lines[0]}."] = 1
        return [remark for remark, count in remarks.items() if count]

    def lines(self) -> list[str]:
        def row(name: str, tally: MeanScores) -> str:
            scores = f"{tally.answer_accuracy:>9.1%}{tally.annotation_score:>12.3f}"
            return f"{name:<42}{tally.instances:>10,}{scores}"

        lines = [f"{'':<42}{'instances':>10}{'answers':>9}{'annotation':>12}", row("All", self.overall)]
        for heading, groups in self.by.items():
            lines += ["", f"By {heading}", *(row(f"  {shown(name, 40)}", t) for name, t in groups.items())]
        return [*lines, "", *remarks] if (remarks := self.remarks()) else lines


def annotation_score(true: Marks, predicted: Marks, size: tuple[int, int]) -> float:
    """From 0 to 1. Segments are paired so that their total distance is least; those left over score 0."""
    if not true or not predicted:
        return float(not true and not predicted)
    from scipy.optimize import linear_sum_assignment  # slow to import, and only scoring needs it

    ours, theirs = np.reshape(true, (-1, 1, 2, 2)), np.reshape(predicted, (1, -1, 2, 2))
    forward, backward = (
        np.linalg.norm(ours - way, axis=3).max(axis=2) for way in (theirs, theirs[:, :, ::-1])
    )
    distances = np.minimum(forward, backward)
    tolerance = min(max(_TOLERANCE_SHARE * math.hypot(*size), _LEAST_TOLERANCE), _MOST_TOLERANCE)
    paired = distances[linear_sum_assignment(distances)]
    return float(np.exp2(-((paired / tolerance) ** 2)).sum() / max(len(true), len(predicted)))


def score(audit: DatasetAudit, predictions: Predictions) -> Scores:
    marks = tuple(
        _score_instance(instance, predictions.by_id.get(instance.id)) for instance in audit.instances
    )
    groups: dict[str, dict[str, list[InstanceScore]]] = defaultdict(lambda: defaultdict(list))
    for instance, mark in zip(audit.instances, marks, strict=True):
        for heading, name in _groups_of(instance):
            groups[heading][name].append(mark)
    return Scores(
        marks=marks,
        overall=_means(marks),
        by={
            heading: {name: _means(members) for name, members in sorted(groups[heading].items())}
            for heading in (*FACETS, "finding", "status")
        },
        missing=sum(mark.prediction is None for mark in marks),
        unreadable=sum(mark.prediction is not None and mark.prediction.answer is None for mark in marks),
        unmatched=len(predictions.by_id.keys() - {instance.id for instance in audit.instances}),
        unreadable_lines=predictions.unreadable_lines,
    )


def score_file(audit: DatasetAudit, path: Path, progress: Progress) -> Scores:
    progress("Scoring")
    return score(audit, read_predictions(path))


def _score_instance(instance: InstanceSummary, prediction: Prediction | None) -> InstanceScore:
    if prediction is None or instance.annotation is None:
        return InstanceScore(False, 0.0, prediction)
    correct = prediction.answer is not None and prediction.answer == instance.degree
    if prediction.annotation is None or instance.query_id not in QUERIES:
        return InstanceScore(correct, 0.0, prediction)
    return InstanceScore(
        correct, annotation_score(instance.annotation, prediction.annotation, instance.size), prediction
    )


def _groups_of(instance: InstanceSummary) -> Iterable[tuple[str, str]]:
    yield from ((facet, value_of(instance)) for facet, value_of in FACETS.items())
    yield from (("finding", code) for code in {finding.code for finding in instance.findings} or {"none"})
    yield "status", "flagged" if instance.flagged else "clean"


def _means(marks: Sequence[InstanceScore]) -> MeanScores:
    count = max(len(marks), 1)
    accuracy = sum(mark.correct for mark in marks) / count
    return MeanScores(len(marks), accuracy, math.fsum(mark.annotation_score for mark in marks) / count)
