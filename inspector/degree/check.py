"""Checking a whole data set, on all cores."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import msgspec

from inspector.base.errors import refusal
from inspector.base.processes import map_in_order, workers_for
from inspector.base.progress import Progress, silent
from inspector.base.verdict import CheckResult, Status
from inspector.base.words import counted
from inspector.degree.checks.single import check_stored
from inspector.degree.dataset import Dataset, open_dataset
from inspector.degree.findings import SEVERITIES, TITLES, Finding, Severity
from inspector.degree.summary import InstanceSummary
from inspector.review.source import Source

_MOST_LISTED = 50


@dataclass(frozen=True)
class DatasetAudit:
    """The instances in the order of their lines. `skipped` counts the records of other tasks."""

    instances: tuple[InstanceSummary, ...]
    skipped: int

    def count(self, severity: Severity | None) -> int:
        """The instances whose worst finding is of this severity."""
        return sum(instance.severity == severity for instance in self.instances)

    @property
    def valid(self) -> bool:
        return not self.count("error")

    @property
    def has_findings(self) -> bool:
        """Whether there is an error or a warning. Notes alone leave a data set clean."""
        return any(instance.flagged for instance in self.instances)

    def json(self) -> bytes:
        findings = [
            {
                "index": instance.index,
                "code": found.code,
                "severity": found.severity,
                "message": found.message,
            }
            for instance in self.instances
            for found in instance.findings
        ]
        total = len(self.instances) + self.skipped
        return msgspec.json.encode({"instances": total, "findings": findings, "valid": self.valid})

    def headline(self) -> str:
        total = counted(len(self.instances), "instance")
        if not self.has_findings:
            return f"{total}: no error and no warning"
        return f"{total}: {self.count('error'):,} with errors, {self.count('warning'):,} with warnings"

    def tally(self) -> list[tuple[Severity, str, int]]:
        """Each severity and code that occurs, with its number of instances: the worst first."""
        counts = Counter(
            pair for instance in self.instances for pair in {(f.severity, f.code) for f in instance.findings}
        )
        rows = [(severity, code, count) for (severity, code), count in counts.items()]
        return sorted(rows, key=lambda row: (SEVERITIES.index(row[0]), -row[2], row[1]))

    def lines(self) -> list[str]:
        lines = [f"{'Valid' if self.valid else 'Not valid'}. {self.headline()}."]
        if self.skipped:
            lines.append(f"Skipped {counted(self.skipped, 'record')} of other tasks.")
        if tally := self.tally():
            lines += [
                "",
                *(f"{n:>8,}  {severity:<8} {code:<19} {TITLES[code]}" for severity, code, n in tally),
            ]
        serious = [
            f"index {instance.index}: {severity} {finding.code}: {finding.message}"
            for severity in ("error", "warning")
            for instance in self.instances
            for finding in instance.findings
            if finding.severity == severity
        ]
        if serious:
            lines += ["", *serious[:_MOST_LISTED]]
        if len(serious) > _MOST_LISTED:
            lines.append(f"and {len(serious) - _MOST_LISTED:,} more; --json lists every finding.")
        return lines


def check_dataset(
    dataset: Dataset, progress: Progress = silent, workers: int | None = None, *, for_review: bool = False
) -> DatasetAudit:
    """A picture past the limit is refused. In a review it is an error, so that it can be rejected."""
    progress("Reading the instances")
    kinds = Counter(line.other_task for line in dataset.lines())
    total, checked = kinds[False], []
    work = partial(check_stored, dataset.pictures)
    with closing(map_in_order(work, dataset.records(), workers or workers_for(total // 2))) as summaries:
        for summary in summaries:
            if not for_review:
                refuse_huge_picture(dataset, summary)
            checked.append(summary)
            if len(checked) % 8 == 0:
                progress("Checking records and pictures", min(len(checked) / max(total, 1), 1))
    checked.sort(key=lambda summary: summary.index)
    return DatasetAudit(tuple(_with_repeats_noted(checked)), kinds[True])


def refuse_huge_picture(dataset: Dataset, summary: InstanceSummary) -> None:
    for finding in summary.findings:
        if finding.code == "picture-too-large":
            hint = "Reject the instance in the window, or with `inspector repair`."
            raise refusal(dataset.rows, finding.message, hint, f"index {summary.index}")


def _with_repeats_noted(checked: list[InstanceSummary]) -> list[InstanceSummary]:
    first: dict[str, int] = {}
    for position, summary in enumerate(checked):
        if (
            summary.picture_hash
            and (earlier := first.setdefault(summary.picture_hash, summary.index)) != summary.index
        ):
            note = Finding("picture-repeated", "note", f"The picture is the same as that of index {earlier}.")
            checked[position] = msgspec.structs.replace(summary, findings=(*summary.findings, note))
    return checked


def check(source: Source, as_json: bool, progress: Progress) -> CheckResult:
    audit = check_dataset(open_dataset(source.path), progress)
    return Status.of(not audit.has_findings), audit.json() if as_json else audit.lines()
