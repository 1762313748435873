"""What is kept of an instance once it is checked: enough to list, filter, plot and score it."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from inspector.base.words import shown
from inspector.degree.annotations import Marks, read_marks
from inspector.degree.contract import QUERIES
from inspector.degree.dataset import Records
from inspector.degree.findings import SEVERITIES, Finding, Severity
from inspector.degree.instance import Instance
from inspector.degree.records import Row

UNKNOWN = "unknown"


class InstanceSummary(Struct, frozen=True, gc=False):
    """A text field is empty if a broken record lacks it. `degree` is the stored answer."""

    index: int
    id: str
    query_id: str
    layout: str
    requested_layout: str
    degree: int | None
    annotation: Marks | None
    size: tuple[int, int]
    picture: str | None
    picture_hash: str
    findings: tuple[Finding, ...]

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


# The ways in which instances are grouped, for scores, filters and plots.
FACETS: dict[str, Callable[[InstanceSummary], str]] = {
    "query": lambda summary: summary.query_id or UNKNOWN,
    "layout": lambda summary: summary.layout or UNKNOWN,
    "degree": lambda summary: UNKNOWN if summary.degree is None else str(summary.degree),
}


def summarise(
    records: Records,
    row: Row | None,
    instance: Instance | None,
    picture_hash: str,
    findings: Sequence[Finding],
) -> InstanceSummary:
    stated_query = row.query_id if row and row.query_id in QUERIES else None
    answer = float(row.answer) if row and isinstance(row.answer, int | float) else None
    return InstanceSummary(
        index=records.index,
        id=row.instance_id if row else records.id,
        query_id=instance.query if instance else stated_query or "",
        layout=shown(instance.layout, 40) if instance else "",
        requested_layout=shown(instance.requested_layout, 40) if instance else "",
        degree=int(answer) if answer is not None and answer.is_integer() and abs(answer) < 1000 else None,
        annotation=read_marks(row.annotation_gt.type, row.annotation_gt.value) if row else None,
        size=instance.graph.size if instance else (0, 0),
        picture=row.images[0].path if row and row.images else None,
        picture_hash=picture_hash,
        findings=tuple(findings),
    )
