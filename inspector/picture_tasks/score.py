"""Reads a model's predictions, and scores its answers and annotations against the stored ones."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from inspector.base.arrays import Floats
from inspector.base.errors import Fault, InputError, refusal
from inspector.base.files import decode_text, read_bytes
from inspector.base.progress import Progress
from inspector.base.words import counted, quoted, shown
from inspector.picture_tasks.check import DatasetAudit
from inspector.picture_tasks.questions import QUESTIONS, TASKS
from inspector.picture_tasks.records.annotations import Marks, mark_kind
from inspector.picture_tasks.records.responses import is_right, read_annotation, read_answer, read_response
from inspector.picture_tasks.records.summary import FACETS, InstanceSummary

_SHAPE_HINT = 'Write one JSON object a line, with "instance_id" and either "answer" or "response".'
_TOLERANCE_SHARE, _MIN_TOLERANCE, _MAX_TOLERANCE = 0.035, 20, 80
_TOLERANCE_WITHOUT_A_SIZE = 32


class Prediction(Struct, frozen=True):
    """The parts as the model gave them. What they mean depends on the instance's task."""

    answer: object
    annotation: object


@dataclass(frozen=True)
class TaskPredictions:
    by_id: dict[str, Prediction]
    unreadable_lines: tuple[int, ...]


def read_predictions(path: Path) -> TaskPredictions:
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
    return TaskPredictions(by_id, tuple(unreadable))


def _prediction(record: dict[str, object]) -> Prediction:
    response, answer, annotation = record.get("response"), record.get("answer"), record.get("annotation")
    if isinstance(response, str) and answer is None and annotation is None:
        answer, annotation = read_response(response)
    return Prediction(answer, annotation)


class InstanceScore(Struct, frozen=True, gc=False):
    """How one instance scored. A part of the prediction that is missing or unreadable is None."""

    correct: bool = False
    annotation_score: float = 0.0
    is_predicted: bool = False
    answer: float | str | None = None
    annotation: Marks | None = None

    @property
    def reward(self) -> float:
        """Trace's overall reward: the annotation counts only with the right answer."""
        return self.correct * (0.5 + 0.5 * self.annotation_score)


class MeanScores(Struct, frozen=True):
    instances: int
    answer_accuracy: float
    annotation_score: float
    overall: float


@dataclass(frozen=True)
class Scores:
    """`marks` is in the order of the audit's instances, with None for those of an unknown task."""

    marks: tuple[InstanceScore | None, ...]
    total: MeanScores
    by: dict[str, dict[str, MeanScores]]
    missing: int
    unreadable: int
    unmatched: int
    unreadable_lines: tuple[int, ...]

    def json(self) -> bytes:
        counts = {"missing": self.missing, "unreadable": self.unreadable, "unmatched": self.unmatched}
        counts["unreadable_lines"] = len(self.unreadable_lines)
        counts["skipped"] = self.marks.count(None)
        return msgspec.json.encode({**msgspec.structs.asdict(self.total), "by": self.by, **counts})

    def remarks(self) -> list[str]:
        """One sentence for each reason why some predictions were not scored."""
        lines, skipped = self.unreadable_lines, self.marks.count(None)
        remarks = {
            f"{counted(self.missing, 'instance')} had no prediction, and scored 0.": self.missing,
            f"{counted(self.unreadable, 'prediction')} held no readable answer.": self.unreadable,
            f"{counted(self.unmatched, 'prediction')} named no instance of this data set.": self.unmatched,
            f"{counted(skipped, 'instance')} of an unknown task went unscored.": skipped,
        }
        if lines:
            remarks[f"{counted(len(lines), 'line')} could not be read; the first is line {lines[0]}."] = 1
        return [remark for remark, count in remarks.items() if count]

    def lines(self) -> list[str]:
        def row(name: str, tally: MeanScores) -> str:
            scores = f"{tally.answer_accuracy:>9.1%}{tally.annotation_score:>12.3f}{tally.overall:>9.3f}"
            return f"{name:<50}{tally.instances:>10,}{scores}"

        lines = [
            f"{'':<50}{'instances':>10}{'answers':>9}{'annotation':>12}{'overall':>9}",
            row("All", self.total),
        ]
        for heading, groups in self.by.items():
            lines += ["", f"By {heading}", *(row(f"  {shown(name, 48)}", t) for name, t in groups.items())]
        return [*lines, "", *remarks] if (remarks := self.remarks()) else lines


def annotation_score(form: str, true: Marks, predicted: Marks, size: tuple[int, int]) -> float:
    """From 0 to 1. Marks are paired in order on a path, and else in the best way. Those left over score 0."""
    if not true or not predicted:
        return float(not true and not predicted)
    from scipy.optimize import linear_sum_assignment  # slow to import, and only scoring needs it

    ours, theirs = np.array(true, float)[:, None], np.array(predicted, float)[None]
    if mark_kind(form) == "bbox":
        scores = _overlap(ours, theirs)
        costs = -scores
    else:
        tolerance = np.clip(_TOLERANCE_SHARE * math.hypot(*size), _MIN_TOLERANCE, _MAX_TOLERANCE)
        costs = _distance(ours, theirs)
        scores = np.exp2(-((costs / (tolerance if all(size) else _TOLERANCE_WITHOUT_A_SIZE)) ** 2))
    paired = scores.diagonal() if form == "point_sequence" else scores[linear_sum_assignment(costs)]
    return float(paired.sum() / max(len(true), len(predicted)))


def _distance(ours: Floats, theirs: Floats) -> Floats:
    """The distance of two segments is that of their worse end, in whichever direction fits better."""
    one, other = (each[..., ::2] + 1j * each[..., 1::2] for each in (ours, theirs))
    return np.asarray(np.minimum(*(np.abs(one - way).max(axis=2) for way in (other, other[..., ::-1]))))


def _overlap(ours: Floats, theirs: Floats) -> Floats:
    """The intersection over union of boxes."""

    def area(start: Floats, stop: Floats) -> Floats:
        return np.asarray(np.maximum(stop - start, 0).prod(axis=2))

    shared = area(np.maximum(ours, theirs)[..., :2], np.minimum(ours, theirs)[..., 2:])
    whole = area(ours[..., :2], ours[..., 2:]) + area(theirs[..., :2], theirs[..., 2:]) - shared
    return np.asarray(shared / np.maximum(whole, 1e-12))


def score(audit: DatasetAudit, predictions: TaskPredictions) -> Scores:
    marks = tuple(
        _score_instance(instance, predictions.by_id.get(instance.id))
        if instance.task in TASKS or not instance.task
        else None
        for instance in audit.instances
    )
    scored = [mark for mark in marks if mark]
    groups: dict[str, dict[str, list[InstanceScore]]] = defaultdict(lambda: defaultdict(list))
    for instance, mark in zip(audit.instances, marks, strict=True):
        if mark:
            for heading, name in _groups_of(instance):
                groups[heading][name].append(mark)
    return Scores(
        marks=marks,
        total=_means(scored),
        by={
            heading: {name: _means(members) for name, members in sorted(groups[heading].items())}
            for heading in (*FACETS, "finding", "status")
        },
        missing=sum(not mark.is_predicted for mark in scored),
        unreadable=sum(mark.is_predicted and mark.answer is None for mark in scored),
        unmatched=len(predictions.by_id.keys() - {instance.id for instance in audit.instances}),
        unreadable_lines=predictions.unreadable_lines,
    )


def score_file(audit: DatasetAudit, path: Path, progress: Progress) -> Scores:
    """Reads a file of predictions, and scores it against the checked instances."""
    progress("Scoring")
    return score(audit, read_predictions(path))


def _score_instance(instance: InstanceSummary, prediction: Prediction | None) -> InstanceScore:
    if prediction is None:
        return InstanceScore()
    answer = read_answer(prediction.answer, instance.answer)
    marks, worth = None, 0.0
    if (question := QUESTIONS.get(instance.query)) and instance.annotation is not None:
        marks = read_annotation(prediction.annotation, question.annotation)
        # A stored annotation of another form than its task's has marks of another length.
        if marks is not None and len({*map(len, (*marks, *instance.annotation))}) < 2:
            worth = annotation_score(question.annotation, instance.annotation, marks, instance.size)
    return InstanceScore(is_right(prediction.answer, instance.answer), worth, True, answer, marks)


def _groups_of(instance: InstanceSummary) -> Iterable[tuple[str, str]]:
    yield from ((facet, value_of(instance)) for facet, value_of in FACETS.items())
    yield from (("finding", code) for code in {finding.code for finding in instance.findings} or {"none"})
    yield "status", "flagged" if instance.flagged else "clean"


def _means(marks: Sequence[InstanceScore]) -> MeanScores:
    count = max(len(marks), 1)
    accuracy = sum(mark.correct for mark in marks) / count
    annotation = math.fsum(mark.annotation_score for mark in marks) / count
    return MeanScores(len(marks), accuracy, annotation, math.fsum(mark.reward for mark in marks) / count)
