"""What the rejections leave of each task and each answer, and where that skews the data set."""

from dataclasses import dataclass

from inspector.base.arrays import Flags
from inspector.base.words import counted
from inspector.picture_tasks.review.catalogue import Catalogue

# A group is skewed if its kept share is under this part of the others' share, and it loses this many.
_MIN_RATIO, _MIN_LOST = 0.8, 3
_MAX_WARNINGS = 10


@dataclass(frozen=True)
class Kept:
    """How many of a group of instances are kept."""

    kept: int
    total: int

    @classmethod
    def of(cls, members: Flags, kept: Flags) -> "Kept":
        return cls(int((members & kept).sum()), int(members.sum()))

    @property
    def share(self) -> float:
        return self.kept / self.total

    def __str__(self) -> str:
        return f"{self.kept:,} of {self.total:,} ({self.share:.0%})"


def _named(value: str) -> str:
    """All answers that are a text form one group."""
    return "(a label)" if value == "label" else value


def kept_lines(catalogue: Catalogue, kept: Flags) -> list[str]:
    """A table by task and a table by answer. The tasks or answers that lose nothing share one row."""
    lines = []
    for facet, noun in ("task", "task"), ("degree", "answer"):
        counts = {value: Kept.of(members, kept) for value, members in catalogue.groups[facet].items()}
        rows = [(_named(value), count) for value, count in counts.items() if count.kept < count.total]
        if facet == "task":
            rows.sort(key=lambda row: row[1].share)
        if whole := sum(count.total for count in counts.values() if count.kept == count.total):
            rows.append((f"every {'other ' if rows else ''}{noun}", Kept(whole, whole)))
        width = max((len(value) for value, _ in rows), default=0)
        lines += [f"Kept by {noun}:", *(f"  {value:<{width}}  {count}" for value, count in rows)]
    return lines


def skew_warnings(catalogue: Catalogue, kept: Flags) -> list[str]:
    """A sentence for each task, answer, or answer within a task, that loses far more than the others."""
    tasks, answers = catalogue.groups["task"], catalogue.groups["degree"]
    groups = [(f"the task {task}", members, ~members, "tasks") for task, members in tasks.items()]
    groups += [
        (f"the answer {_named(answer)}", members, ~members, "answers") for answer, members in answers.items()
    ]
    groups += [
        (
            f"the answer {_named(answer)} in {task}",
            of_task & members,
            of_task & ~members,
            "answers of that task",
        )
        for task, of_task in tasks.items()
        if len(tasks) > 1 and (of_task & ~kept).any()
        for answer, members in answers.items()
    ]
    skewed = []
    for name, members, others, plural in groups:
        own, rest = Kept.of(members, kept), Kept.of(others, kept)
        if own.total - own.kept >= _MIN_LOST and rest.total and own.share < _MIN_RATIO * rest.share:
            text = f"{name} keeps {own}, and the other {plural} keep {rest.share:.0%}"
            skewed.append((own.share / rest.share, f"The rejections skew the set: {text}."))
    warnings = [text for _, text in sorted(skewed)]
    if (more := len(warnings) - _MAX_WARNINGS) > 0:
        warnings[_MAX_WARNINGS:] = [f"They skew it in {counted(more, 'more place')}."]
    return warnings
