"""What a data set's records say, before any check: a summary and a graph for each instance."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from blake3 import blake3
from msgspec import Struct

from inspector.base.progress import Progress, silent
from inspector.picture_tasks.findings import UnusableError
from inspector.picture_tasks.records.cache import content_key, open_cache
from inspector.picture_tasks.records.dataset import Dataset, Records, picture_names
from inspector.picture_tasks.records.instance import Instance, read_instance
from inspector.picture_tasks.records.schema import Row, Trace, decode
from inspector.picture_tasks.records.summary import InstanceSummary, summarise


class SurveyEntry(Struct, frozen=True, gc=False, array_like=True):
    summary: InstanceSummary  # without findings
    digest: str  # of the instance's two records
    pictures: tuple[str, ...]
    # These are MessagePack, because ten thousand decoded instances are slow to load and to pass on.
    packed_prompts: bytes
    packed_instance: bytes

    @property
    def prompts(self) -> dict[str, str]:
        """By output mode. The one that a model is given comes first."""
        return msgspec.msgpack.decode(self.packed_prompts, type=dict[str, str])

    @property
    def instance(self) -> Instance | None:
        """None if the records describe no graph."""
        return msgspec.msgpack.decode(self.packed_instance, type=Instance) if self.packed_instance else None


@dataclass(frozen=True)
class Survey:
    dataset: Dataset  # in memory
    digests: dict[str, str]  # the SHA-256 of each file of records
    entries: list[SurveyEntry]  # in the order of the lines

    @property
    def pictures(self) -> list[str]:
        return list(dict.fromkeys(name for entry in self.entries for name in entry.pictures))


def survey(opened: Dataset, progress: Progress = silent) -> Survey:
    progress("Reading the instances")
    dataset = opened.in_memory()
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in dataset.record_files().items()}
    key = content_key("survey", msgspec.json.encode(sorted(digests.items())).decode())
    with open_cache() as cache:
        if (kept := cache.get(key)) is not None:
            return Survey(dataset, digests, msgspec.msgpack.decode(kept, type=list[SurveyEntry]))
        entries: list[SurveyEntry] = []
        for records in dataset.records():
            entries.append(survey_entry(records))
            if len(entries) % 200 == 0:
                progress("Reading the instances")
        entries.sort(key=lambda entry: entry.summary.index)
        cache.put([(key, msgspec.msgpack.encode(entries))])
    return Survey(dataset, digests, entries)


def survey_entry(records: Records) -> SurveyEntry:
    row, instance, prompts = None, None, {}
    with suppress(UnusableError):
        row = decode(records.row, Row, "instance")
        prompts = row.prompts
        trace = decode(records.trace, Trace, "trace record")
        prompts = prompts or trace.prompts
        instance = read_instance(row, trace)
    if row and row.prompt is not None:  # the one that a model is given comes first
        mode = next((mode for mode, text in prompts.items() if text == row.prompt), "prompt")
        prompts = {mode: row.prompt} | prompts
    return SurveyEntry(
        summary=summarise(records, row, instance),
        digest=blake3(msgspec.msgpack.encode((records.row, records.trace, records.fault))).hexdigest(16),
        pictures=picture_names(records.row),
        packed_prompts=msgspec.msgpack.encode(prompts),
        packed_instance=msgspec.msgpack.encode(instance) if instance else b"",
    )
