"""All the shards of a corpus: on this machine or on a cluster, going on where an earlier run stopped."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from inspector.base.cache import Cache, CacheKey, file_stamp
from inspector.base.cluster import map_on_cluster
from inspector.base.processes import map_batches, usable_cores
from inspector.base.progress import ByteProgress, Progress
from inspector.evidence.options import FindOptions
from inspector.evidence.streaming.search import BenchmarkTexts, ShardResult

_MAX_KEPT_BYTES = 4 * 1024**3
_FATAL = ShardResult(fault="It ended the process that read it, perhaps for lack of memory")


def search_corpus(
    shards: Sequence[Path], benchmarks: BenchmarkTexts, options: FindOptions, progress: Progress
) -> list[ShardResult]:
    """Each shard's result. Results are kept, so the same search does not read an unchanged shard again."""
    with closing(Cache("shards", _MAX_KEPT_BYTES)) as cache:
        keys = {path: _key(path, benchmarks) for path in shards}
        results = {
            path: msgspec.msgpack.decode(kept, type=ShardResult)
            for path in shards
            if (kept := cache.get(keys[path]))
        }
        left = [path for path in shards if path not in results]
        meter = ByteProgress(progress, "Searching the corpus", sum(map(size_of, left)))
        with closing(_searched(left, benchmarks, options, meter)) as found:
            for path, result in zip(left, found, strict=False):
                results[path] = result
                if not result.fault:  # a fault may pass
                    cache.put([(keys[path], msgspec.msgpack.encode(result))])
                meter.finish(size_of(path))
    return [results[path] for path in shards]


def size_of(path: Path) -> int:
    """Zero for a link that leads nowhere, which its search then reports."""
    return path.stat().st_size if path.exists() else 0


def _searched(
    shards: list[Path], benchmarks: BenchmarkTexts, options: FindOptions, meter: ByteProgress
) -> Generator[ShardResult]:
    workers = min(options.workers or usable_cores(), len(shards))
    if options.scheduler and shards:
        yield from map_on_cluster(benchmarks.search_shard, shards, options.scheduler, meter.show)
    elif workers > 1:
        with closing(
            map_batches(benchmarks.search_shard, ([path] for path in shards), workers, _FATAL)
        ) as done:
            yield from (result for (result,) in done)
    else:
        yield from (benchmarks.search_shard(path, meter.show) for path in shards)


def _key(path: Path, benchmarks: BenchmarkTexts) -> CacheKey | None:
    stamp = file_stamp(str(path))
    return CacheKey(os.fsencode(path) + benchmarks.digest.encode(), stamp) if stamp else None
