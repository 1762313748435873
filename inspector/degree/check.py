"""Applies the rules in `rules/` to one instance, or to a whole data set on all cores."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from PIL import Image

from inspector.base.errors import refusal
from inspector.base.processes import map_in_order, workers_for
from inspector.base.progress import Progress, silent
from inspector.base.verdict import CheckResult, Status
from inspector.base.words import counted
from inspector.degree.dataset import Dataset, Records, open_dataset
from inspector.degree.findings import SEVERITIES, TITLES, Finding, Severity, UnusableError, error
from inspector.degree.geometry import GraphGeometry
from inspector.degree.instance import Instance, read_instance
from inspector.degree.pictures import decode_picture, picture_bytes
from inspector.degree.records import Row, Trace, bytes_hash, decode
from inspector.degree.rules.legibility import legibility_findings
from inspector.degree.rules.pixels import pixel_findings
from inspector.degree.rules.prompts import prompt_findings
from inspector.degree.rules.stored_values import stored_value_findings
from inspector.degree.rules.structure import hash_findings, structure_findings
from inspector.degree.summary import InstanceSummary, summarise
from inspector.review.source import Source

MOST_LISTED = 50


def check_instance(row_text: bytes, trace_text: bytes, picture: Image.Image | None) -> list[Finding]:
    """Checks an instance that is in memory, and returns its findings, worst first."""
    findings: list[Finding] = []
    try:
        instance = _check_records(decode(row_text, Row, "instance"), row_text, trace_text, findings)
        findings += _check_drawing(instance, picture)
    except UnusableError as fault:
        findings.append(fault.finding)
    return _worst_first(findings)


def check_stored(pictures: Path, records: Records) -> InstanceSummary:
    """Checks one stored instance. After a fault, it goes on with the checks that are still possible."""
    findings: list[Finding] = []
    row, instance, picture, digest = None, None, None, ""
    try:
        row = decode(records.row, Row, "instance") if records.row else None
        if records.fault:
            findings.append(records.fault)
        elif row:
            instance = _check_records(row, records.row, records.trace, findings)
    except UnusableError as fault:
        findings.append(fault.finding)
    try:
        if row and (row.images or row.trace_ref):
            if len(row.images) != 1:
                raise UnusableError(
                    "picture-missing", f"The instance names {len(row.images)} pictures, not one."
                )
            data = picture_bytes(pictures, row.images[0].path)
            digest, stored = bytes_hash(data), row.images[0].image_hash
            if digest != stored and (stored or row.trace_ref):
                findings.append(error("hash-wrong", "image_hash is not the hash of the picture's file."))
            picture = decode_picture(data)
    except UnusableError as fault:
        findings.append(fault.finding)
    if instance:
        findings += _check_drawing(instance, picture)
    return summarise(records, row, instance, digest, _worst_first(findings))


def _check_records(row: Row, row_text: bytes, trace_text: bytes, findings: list[Finding]) -> Instance:
    trace = decode(trace_text, Trace, "trace record")
    findings += hash_findings(row, trace, row_text, trace_text)
    instance = read_instance(row, trace)
    findings += stored_value_findings(instance, row, trace)
    findings += prompt_findings(instance, row, trace)
    findings += structure_findings(instance, row, trace)
    return instance


def _check_drawing(instance: Instance, picture: Image.Image | None) -> list[Finding]:
    figure = GraphGeometry(instance.graph)
    seen = pixel_findings(picture, figure, instance.decorations) if picture else []
    return [*seen, *legibility_findings(figure)]


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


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
            {"index": instance.index, "code": each.code, "severity": each.severity, "message": each.message}
            for instance in self.instances
            for each in instance.findings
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
            lines.append("")
            lines += [f"{n:>8,}  {severity:<8} {code:<19} {TITLES[code]}" for severity, code, n in tally]
        serious = [
            f"index {instance.index}: {severity} {finding.code}: {finding.message}"
            for severity in ("error", "warning")
            for instance in self.instances
            for finding in instance.findings
            if finding.severity == severity
        ]
        if serious:
            lines += ["", *serious[:MOST_LISTED]]
        if len(serious) > MOST_LISTED:
            lines.append(f"and {len(serious) - MOST_LISTED:,} more; --json lists every finding.")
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
        earlier = first.setdefault(summary.picture_hash, summary.index)
        if summary.picture_hash and earlier != summary.index:
            note = Finding("picture-repeated", "note", f"The picture is the same as that of index {earlier}.")
            checked[position] = msgspec.structs.replace(summary, findings=(*summary.findings, note))
    return checked


def check(source: Source, progress: Progress) -> CheckResult:
    audit = check_dataset(open_dataset(source.path), progress)
    return CheckResult(Status.of(not audit.has_findings), audit.json, audit.lines)
