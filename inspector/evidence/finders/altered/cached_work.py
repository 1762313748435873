"""Work on thumbnails that runs in threads, and whose results are kept between scans by content."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import cv2
from blake3 import blake3

from inspector.base.arrays import Indices
from inspector.base.cache import Cache, CacheKey
from inspector.base.progress import Progress

_MAX_BYTES = 4 * 1024**3
_BATCH = 32
_BATCHES_AT_ONCE = 8  # For each thread. Progress is reported, and a scan can be cancelled, between them.


class CachedWork:
    def __init__(self, thumbnails: Sequence[bytes], version: int, workers: int) -> None:
        self._digests = [blake3(each).digest(16) for each in thumbnails]
        self._stamp = f"{version} {cv2.__version__}"
        self.workers = workers

    def map(
        self,
        work: Callable[[list[list[int]]], list[bytes]],
        tasks: Indices,
        pictures: int,
        stage: str,
        progress: Progress,
    ) -> list[bytes]:
        """The result of each row of `tasks`, from the cache or else from `work`, which gets batches of rows.

        The first `pictures` columns of a row are the numbers of thumbnails, and any others are plain numbers.
        """
        results: list[bytes] = []
        step = _BATCH * _BATCHES_AT_ONCE * self.workers
        with closing(Cache("altered", _MAX_BYTES)) as cache, _threads(self.workers) as threads:
            for start in range(0, len(tasks), step):
                progress(stage, start / len(tasks))
                rows = tasks[start : start + step].tolist()
                keys = [self._key(work.__name__, row[:pictures], row[pictures:]) for row in rows]
                known = {at: value for at, key in enumerate(keys) if (value := cache.get(key)) is not None}
                missing = [at for at in range(len(rows)) if at not in known]
                batches = [missing[at : at + _BATCH] for at in range(0, len(missing), _BATCH)]
                done = threads.map(work, ([rows[at] for at in batch] for batch in batches))
                known.update(zip(missing, (value for values in done for value in values), strict=True))
                cache.put((keys[at], known[at]) for at in missing)
                results += (known[at] for at in range(len(rows)))
        return results

    def _key(self, name: str, pictures: list[int], numbers: list[int]) -> CacheKey:
        contents = b"".join(self._digests[picture] for picture in pictures)
        return CacheKey(f"{name}{numbers}".encode() + contents, self._stamp)


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """OpenCV's own threads are turned off meanwhile, because on small pictures they only wait."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with ThreadPoolExecutor(count) as threads:
            yield threads
    finally:
        cv2.setNumThreads(before)
