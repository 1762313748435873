"""Checks a whole data set on all cores, and reuses the findings of instances that have not changed."""

from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from inspector.base.errors import refusal
from inspector.base.processes import map_in_order, workers_for
from inspector.base.progress import Progress, silent
from inspector.base.spelling import command, option
from inspector.base.verdict import CheckResult, Status
from inspector.base.words import counted
from inspector.picture_tasks.checks.run import check_stored
from inspector.picture_tasks.findings import SEVERITIES, TITLES, Finding, Severity
from inspector.picture_tasks.questions import TASKS
from inspector.picture_tasks.records.cache import content_key, file_digests, open_cache
from inspector.picture_tasks.records.dataset import Dataset, Records, open_dataset
from inspector.picture_tasks.records.summary import InstanceSummary
from inspector.picture_tasks.records.survey import Survey, SurveyEntry, survey
from inspector.review.source import Source

MAX_LISTED = 50
_KEPT_AT_ONCE = 100
_decode_findings = msgspec.msgpack.Decoder(tuple[Finding, ...]).decode


@dataclass(frozen=True)
class DatasetAudit:
    """The instances in the order of their lines."""

    instances: tuple[InstanceSummary, ...]
    # A review that was stored before all node-link tasks were read keeps the other tasks' lines unseen.
    unlisted: int = 0

    @property
    def skipped(self) -> int:
        return sum(instance.is_skipped for instance in self.instances)

    def count(self, severity: Severity | None) -> int:
        """The instances whose worst finding is of this severity."""
        return sum(instance.severity == severity for instance in self.instances)

    @property
    def valid(self) -> bool:
        return not self.count("error") and not self.skipped

    @property
    def status(self) -> Status:
        if self.skipped and not self.count("error"):
            return Status.INCONCLUSIVE
        return Status.of(not self.has_findings)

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
        return msgspec.json.encode(
            {
                "instances": len(self.instances),
                "findings": findings,
                "valid": self.valid,
                "skipped": self.skipped,
            }
        )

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
        word = "Valid" if self.valid else "Not valid" if self.count("error") else "Inconclusive"
        lines = [f"{word}. {self.headline()}."]
        if self.skipped:
            lines.append(f"{counted(self.skipped, 'instance')} could not be checked.")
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
            lines += ["", *serious[:MAX_LISTED]]
        if len(serious) > MAX_LISTED:
            lines.append(f"and {len(serious) - MAX_LISTED:,} more; {option('json')} lists every finding.")
        return lines


def check_dataset(dataset: Dataset, progress: Progress = silent, workers: int | None = None) -> DatasetAudit:
    return check_survey(survey(dataset, progress), progress, workers)[0]


def check_survey(
    surveyed: Survey, progress: Progress, workers: int | None = None, *, for_review: bool = False
) -> tuple[DatasetAudit, dict[str, str]]:
    """The audit, and the pictures' digests. Only instances whose content is new are checked.

    A picture past the limit is refused. In a review it is an error, so that it can be rejected.
    """
    dataset, findings = surveyed.dataset, {}
    digests = file_digests(dataset.pictures, surveyed.pictures, partial(progress, "Reading the pictures"))
    with closing(_findings(surveyed, digests, progress, workers)) as results:
        for index, found in results:
            if not for_review:
                refuse_huge_picture(dataset, index, found)
            findings[index] = found
    first: dict[str, int] = {}
    checked = []
    for entry in surveyed.entries:
        index, digest = entry.summary.index, _picture_digest(entry, digests)
        if digest and (earlier := first.setdefault(digest, index)) != index:
            message = f"The picture is the same as that of index {earlier}."
            findings[index] += (Finding("picture-repeated", "note", message),)
        checked.append(msgspec.structs.replace(entry.summary, findings=findings[index]))
    return DatasetAudit(tuple(checked)), digests


def _picture_digest(entry: SurveyEntry, digests: dict[str, str]) -> str | None:
    """Empty if the checks read no picture, and None if they would fail to."""
    if entry.summary.picture is None or entry.summary.task not in TASKS:
        return ""
    return digests.get(entry.pictures[0]) if entry.pictures else None


def _findings(
    surveyed: Survey, digests: dict[str, str], progress: Progress, workers: int | None
) -> Generator[tuple[int, tuple[Finding, ...]]]:
    """Each instance's index and findings, from the cache where it has them."""
    unchecked, fresh = {}, []
    with open_cache() as cache:
        for entry in surveyed.entries:
            digest = _picture_digest(entry, digests)
            kept = None if digest is None else cache.get(content_key("findings", entry.digest, digest))
            if kept is None:
                unchecked[entry.summary.index] = entry
            else:
                yield entry.summary.index, _decode_findings(kept)
        work = partial(_check_numbered, surveyed.dataset.pictures)
        wanted = surveyed.dataset.records(unchecked) if unchecked else ()
        try:
            with closing(map_in_order(work, wanted, workers or workers_for(len(unchecked) // 2))) as results:
                for done, (index, found, digest) in enumerate(results, 1):
                    # The digest is of the bytes that were checked, in case the file has changed since.
                    if digest == _picture_digest(unchecked[index], digests):
                        key = content_key("findings", unchecked[index].digest, digest)
                        fresh.append((key, msgspec.msgpack.encode(found)))
                    if done % _KEPT_AT_ONCE == 0:
                        cache.put(fresh)
                        fresh.clear()
                    if done % 8 == 0:
                        progress("Checking records and pictures", done / len(unchecked))
                    yield index, tuple(found)
        finally:
            cache.put(fresh)


def _check_numbered(pictures: Path, records: Records) -> tuple[int, list[Finding], str]:
    return records.index, *check_stored(pictures, records)


def refuse_huge_picture(dataset: Dataset, index: int, findings: Sequence[Finding]) -> None:
    for finding in findings:
        if finding.code == "picture-too-large":
            hint = f"Reject the instance in a review, such as one that {command('repair')} makes."
            raise refusal(dataset.rows, finding.message, hint, f"index {index}")


def check(source: Source, progress: Progress) -> CheckResult:
    audit = check_dataset(open_dataset(source.path), progress)
    return CheckResult(audit.status, audit.json, audit.lines)
