"""The fingerprints of many files: from the cache where it has them, or else from workers."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from inspector.base.progress import Progress
from inspector.evidence.finders.cache import FingerprintCache, cache_key
from inspector.evidence.finders.fingerprint import Fingerprint, Source
from inspector.evidence.finders.workers import on_cluster, on_this_machine

LOCAL_BATCH, CLUSTER_BATCH = 64, 256
_STAGE = "Reading files"


@dataclass(frozen=True)
class FileReader:
    workers: int
    scheduler: str | None = None

    def read(
        self, sources: Sequence[Source], progress: Progress, decode_fully: bool = False
    ) -> list[Fingerprint]:
        with closing(FingerprintCache()) as cache:
            keys, known = [], {}
            for number, source in enumerate(sources):
                if number % 1000 == 0:
                    progress(_STAGE, 0)
                keys.append(cache_key(source, decode_fully))
                if cached := cache.get(keys[-1]):
                    known[number] = cached
            missing = [number for number in range(len(sources)) if number not in known]
            size = CLUSTER_BATCH if self.scheduler else LOCAL_BATCH
            numbers = [missing[at : at + size] for at in range(0, len(missing), size)]
            batches = [[sources[number] for number in batch] for batch in numbers]

            def report() -> None:
                progress(_STAGE, len(known) / len(sources))

            if self.scheduler:
                results = on_cluster(batches, decode_fully, self.scheduler, report)
            else:
                results = on_this_machine(batches, decode_fully, self.workers)
            with closing(results):
                for batch, fingerprints in zip(numbers, results, strict=False):
                    known.update(zip(batch, fingerprints, strict=True))
                    cache.put((keys[number], known[number]) for number in batch)
                    report()
        return [known[number] for number in range(len(sources))]
