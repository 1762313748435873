"""A data set as a review keeps it: its records, the digests of its files, and what the checks found.

The findings are stored and never computed again. An export lacks the rejected pictures, and a later release,
whose checks may differ, must reach the same verdict from it.
"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from inspector.base.errors import refusal
from inspector.base.files import read_bytes
from inspector.base.progress import Progress
from inspector.base.words import quoted, shown
from inspector.picture_tasks.check import DatasetAudit, check_survey
from inspector.picture_tasks.contract import ROWS_FILE, TASK
from inspector.picture_tasks.findings import Finding, UnusableError
from inspector.picture_tasks.records.dataset import LONE_FILE, Dataset, is_record_file
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.schema import decode
from inspector.picture_tasks.records.survey import Survey, SurveyEntry, survey
from inspector.picture_tasks.records.trace_exports import bytes_table, parquet_errors, table_lines

_MANIFEST, _TABLE = "manifest.json", "table.parquet"
# In version 1, only the lines of the degree task were under review. Version 3 adds the findings' misreadings.
_Version: TypeAlias = Literal[1, 2, 3]


class _Manifest(msgspec.Struct, frozen=True, omit_defaults=True):
    version: _Version
    files: list[tuple[str, str]]  # sorted paths, with their SHA-256
    findings: dict[int, tuple[Finding, ...]]  # by index
    form: Annotated[str, msgspec.Meta(pattern=r"^[^/\\\x00]*$")] = ""


@dataclass(frozen=True, eq=False)
class Snapshot:
    dataset: Dataset
    digests: dict[str, str]
    audit: DatasetAudit
    _entries: dict[int, SurveyEntry]
    version: _Version = 3

    @property
    def sha256(self) -> str:
        return hashlib.sha256(msgspec.json.encode(sorted(self.digests.items()))).hexdigest()

    @cached_property
    def severities(self) -> NDArray[np.str_]:
        """The severity of each instance's worst finding, or an empty string."""
        return np.array([each.severity or "" for each in self.audit.instances], str)

    @cached_property
    def skipped(self) -> NDArray[np.bool_]:
        return np.array([each.is_skipped for each in self.audit.instances], bool)

    def instance(self, index: int) -> Instance | None:
        return self._entries[index].instance

    def prompts(self, index: int) -> dict[str, str]:
        return self._entries[index].prompts

    def trace_text(self, index: int) -> str:
        """An instance's trace record for people to read. It takes a pass over the shard."""
        records = next(self.dataset.records({index}))
        try:
            keys = decode(records.trace, dict[str, msgspec.Raw], "trace record")
        except UnusableError as fault:
            return (records.fault or fault.finding).message
        first = {key: keys[key] for key in ("execution_trace", "answer_gt", "annotation_gt") if key in keys}
        return msgspec.json.format(msgspec.json.encode(first | keys), indent=2).decode(errors="replace")

    def files(self) -> dict[str, bytes]:
        """All that `read_snapshot` needs."""
        findings = {each.index: each.findings for each in self.audit.instances if each.findings}
        manifest = _Manifest(self.version, sorted(self.digests.items()), findings, self.dataset.form)
        table = {_TABLE: self.dataset.table} if self.dataset.table else {}
        return {**self.dataset.record_files(), **table, _MANIFEST: msgspec.json.encode(manifest)}


def take_snapshot(opened: Dataset, progress: Progress) -> Snapshot:
    surveyed = survey(opened, progress)
    audit, pictures = check_survey(surveyed, progress, for_review=True)
    return Snapshot(surveyed.dataset, surveyed.digests | pictures, audit, _by_index(surveyed))


def read_snapshot(folder: Path, pictures: Path, progress: Progress) -> Snapshot:
    """From a folder that holds `Snapshot.files`."""
    try:
        manifest = msgspec.json.decode(read_bytes(folder / _MANIFEST), type=_Manifest)
    except (ValueError, RecursionError) as error:
        raise refusal(folder / _MANIFEST, f"The file cannot be read: {shown(str(error), 200)}.") from error
    digests = dict(manifest.files)
    rows = folder / (ROWS_FILE if ROWS_FILE in digests else LONE_FILE)
    surveyed = survey(Dataset(rows, pictures, form=manifest.form), progress)
    for name in sorted({*surveyed.digests, *filter(is_record_file, digests)}):
        if surveyed.digests.get(name) != digests.get(name):
            raise refusal(folder, f"{quoted(name)} is not the file that was reviewed.")
    dataset = surveyed.dataset
    if manifest.form.lower().endswith(".parquet"):
        dataset = replace(dataset, table=read_bytes(folder / _TABLE))
        with parquet_errors(folder / _TABLE):
            if table_lines(bytes_table(dataset.table)) != dataset.record_files().get(ROWS_FILE):
                raise refusal(folder, f"{quoted(_TABLE)} is not the file that was reviewed.")
    summaries = tuple(
        msgspec.structs.replace(summary, findings=manifest.findings.get(summary.index, ()))
        for summary in (entry.summary for entry in surveyed.entries)
        if manifest.version > 1 or summary.task in ("", TASK)
    )
    audit = DatasetAudit(summaries, len(surveyed.entries) - len(summaries))
    return Snapshot(dataset, digests, audit, _by_index(surveyed), manifest.version)


def _by_index(surveyed: Survey) -> dict[int, SurveyEntry]:
    return {entry.summary.index: entry for entry in surveyed.entries}
