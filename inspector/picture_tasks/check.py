"""Applies the rules in `rules/` to one instance, or to a whole data set on all cores."""

import hashlib
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
from PIL import Image

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.processes import map_in_order, workers_for
from inspector.base.progress import Progress, silent
from inspector.base.verdict import CheckResult, Status
from inspector.base.words import counted
from inspector.picture_tasks.cache import content_key, file_digests, open_cache
from inspector.picture_tasks.dataset import Dataset, Records, open_dataset
from inspector.picture_tasks.findings import SEVERITIES, TITLES, Finding, Severity, UnusableError, error
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.instance import Instance, read_instance
from inspector.picture_tasks.pictures import decode_picture, picture_bytes
from inspector.picture_tasks.questions import TASKS
from inspector.picture_tasks.records import Row, Trace, bytes_hash, decode
from inspector.picture_tasks.rules.colours import colour_findings
from inspector.picture_tasks.rules.legibility import legibility_findings
from inspector.picture_tasks.rules.prompts import prompt_findings
from inspector.picture_tasks.rules.stored_values import stored_value_findings
from inspector.picture_tasks.rules.structure import hash_findings, structure_findings
from inspector.picture_tasks.summary import InstanceSummary
from inspector.picture_tasks.survey import Survey, SurveyEntry, survey
from inspector.review.source import Source

MAX_LISTED = 50
_KEPT_AT_ONCE = 100
_decode_findings = msgspec.msgpack.Decoder(tuple[Finding, ...]).decode


def check_instance(row_text: bytes, trace_text: bytes, picture: Image.Image | None) -> list[Finding]:
    """Checks an instance that is in memory, and returns its findings, worst first."""
    findings: list[Finding] = []
    try:
        instance = _check_records(decode(row_text, Row, "instance"), row_text, trace_text, findings)
        findings += _check_drawing(instance, picture)
    except UnusableError as fault:
        findings.append(fault.finding)
    return _worst_first(findings)


def check_stored(pictures: Path, records: Records) -> tuple[list[Finding], str]:
    """One stored instance's findings, and the SHA-256 of the picture that was read.

    After a fault, it goes on with the checks that are still possible.
    """
    findings = [records.fault] if records.fault else []
    row, instance, picture, digest = None, None, None, ""
    if records.task not in TASKS:
        return findings, digest
    try:
        row = decode(records.row, Row, "instance")
        if not records.fault:
            instance = _check_records(row, records.row, records.trace, findings)
    except UnusableError as fault:
        findings.append(fault.finding)
    try:
        if row and (row.images or row.trace_ref):
            named = [image.path for image in row.images if image.path is not None]
            if len(named) != 1:
                raise UnusableError("picture-missing", f"The instance has {len(named)} pictures, not one.")
            data = picture_bytes(pictures, named[0])
            digest, stored = hashlib.sha256(data).hexdigest(), row.images[0].image_hash
            if (stored or (row.trace_ref and not row.is_exported)) and bytes_hash(data) != stored:
                findings.append(error("hash-wrong", "image_hash is not the hash of the picture's file."))
            picture = _at_recorded_size(decode_picture(data), row)
    except UnusableError as fault:
        findings.append(fault.finding)
    if instance:
        findings += _check_drawing(instance, picture)
    return _worst_first(findings), digest


def _at_recorded_size(picture: Image.Image, row: Row) -> Image.Image:
    """Undoes the shrinking that an export states."""
    for before, after in zip(row.image_sizes_original, row.image_sizes_exported, strict=False):
        is_shrunk = before != after and picture.size == (after.width, after.height)
        if is_shrunk and before.width * before.height <= limits.MAX_PIXELS:
            return picture.resize((round(before.width), round(before.height)), Image.Resampling.LANCZOS)
    return picture


def _check_records(row: Row, row_text: bytes, trace_text: bytes, findings: list[Finding]) -> Instance:
    trace = decode(trace_text, Trace, "trace record")
    findings += hash_findings(row, trace, row_text, trace_text)
    instance = read_instance(row, trace)
    findings += stored_value_findings(instance, row, trace)
    findings += prompt_findings(instance, row, trace)
    findings += structure_findings(instance, row, trace)
    return instance


def _check_drawing(instance: Instance, picture: Image.Image | None) -> list[Finding]:
    from inspector.picture_tasks.rules.pixels import (
        pixel_findings,  # slow to import, and kept results need none
    )

    figure = GraphGeometry(instance.graph)
    seen = pixel_findings(picture, figure, instance.decorations) if picture else []
    if picture and not any(finding.code == "picture-mismatch" for finding in seen):
        seen += colour_findings(picture, figure)
    return [*seen, *legibility_findings(figure)]


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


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
            lines.append(f"and {len(serious) - MAX_LISTED:,} more; --json lists every finding.")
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
            hint = "Reject the instance in the window, or with `inspector repair`."
            raise refusal(dataset.rows, finding.message, hint, f"index {index}")


def check(source: Source, progress: Progress) -> CheckResult:
    audit = check_dataset(open_dataset(source.path), progress)
    return CheckResult(audit.status, audit.json, audit.lines)
