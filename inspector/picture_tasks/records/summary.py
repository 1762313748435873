"""What is kept of an instance once it is checked: enough to list, filter, plot and score it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from inspector.base.words import shown
from inspector.picture_tasks.contract import TASK_PREFIX
from inspector.picture_tasks.findings import SEVERITIES, SKIPPED, TITLES, Finding, Severity
from inspector.picture_tasks.questions import TASKS, question_of
from inspector.picture_tasks.records.annotations import Marks, read_marks
from inspector.picture_tasks.records.dataset import Records
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.schema import Row

UNKNOWN = "unknown"


class InstanceSummary(Struct, frozen=True, gc=False, array_like=True):
    """A text field is empty if a broken record lacks it. The answer and annotation are as stored."""

    index: int
    id: str
    task: str
    query: str  # a key of QUESTIONS
    layout: str
    requested_layout: str
    answer: float | str | None
    annotation: Marks | None
    size: tuple[int, int]  # of the picture that a model is given
    picture: str | None
    findings: tuple[Finding, ...] = ()

    @property
    def is_skipped(self) -> bool:
        return any(finding.code in SKIPPED for finding in self.findings)

    @property
    def severity(self) -> Severity | None:
        return self.findings[0].severity if self.findings else None

    @property
    def flagged(self) -> bool:
        return self.severity in ("error", "warning")

    @property
    def findings_to_mark(self) -> list[Finding]:
        """The findings to mark on the picture: the errors and warnings, or the notes if there are none."""
        return [finding for finding in self.findings if finding.severity != "note" or not self.flagged]

    @property
    def rank(self) -> tuple[int, ...]:
        """Sorts the worst first."""
        counts = (sum(finding.severity == severity for finding in self.findings) for severity in SEVERITIES)
        return (*(-count for count in counts), self.index)


def rejection_reason(instances: Sequence[InstanceSummary]) -> str:
    """A reason to offer for rejecting these: what the checks found, or nothing if one of them passed."""
    if not all(instance.flagged for instance in instances):
        return ""
    if len(instances) == 1:
        return instances[0].findings[0].message
    codes = dict.fromkeys(instance.findings[0].code for instance in instances)
    return " ".join(f"{TITLES.get(code, code)}." for code in codes)


def _answer_group(summary: InstanceSummary) -> str:
    return (
        UNKNOWN
        if summary.answer is None
        else "label"
        if isinstance(summary.answer, str)
        else f"{summary.answer:g}"
    )


# The ways in which instances are grouped, for scores, filters and plots. "degree" is the answer of any task.
FACETS: dict[str, Callable[[InstanceSummary], str]] = {
    "task": lambda summary: summary.task.removeprefix(TASK_PREFIX) if summary.task in TASKS else UNKNOWN,
    "query": lambda summary: summary.query or UNKNOWN,
    "layout": lambda summary: summary.layout or UNKNOWN,
    "degree": _answer_group,
}


def facet_title(facet: str) -> str:
    """The heading of a way to group instances."""
    return "Answer" if facet == "degree" else facet.capitalize()


def summarise(records: Records, row: Row | None, instance: Instance | None) -> InstanceSummary:
    question = instance.question if instance else question_of(records.task, row.query_id) if row else None
    size = instance.graph.size if instance else (0, 0)
    for exported in row.image_sizes_exported[:1] if row else ():
        size = round(exported.width), round(exported.height)
    return InstanceSummary(
        index=records.index,
        id=row.instance_id if row else records.id,
        task=records.task,
        query=question.name if question else "",
        layout=shown(instance.layout, 40) if instance else "",
        requested_layout=shown(instance.requested_layout, 40) if instance else "",
        answer=row.answer if row else None,
        annotation=read_marks(row.annotation_gt.type, row.annotation_gt.value) if row else None,
        size=size,
        picture=row.images[0].path if row and row.images else None,
    )
