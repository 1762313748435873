"""Mapping work over processes, in order and in bounded memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from inspector.base.errors import refusal, starting_a_process

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_BATCH = 8
_BATCHES_IN_FLIGHT = 3
# A worker takes about as long to start as this many instances take to do.
_ITEMS_TO_EARN_A_WORKER = 40
_MOST_WORKERS = 61  # Windows cannot wait on more


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def workers_for(count: int) -> int:
    """How many processes are worth starting for this many instances."""
    return max(1, min(usable_cores(), count // _ITEMS_TO_EARN_A_WORKER))


def map_in_order(
    work: Callable[[Item], Outcome], items: Iterable[Item], workers: int
) -> Generator[Outcome, None, None]:
    """`map`, over spawned processes if `workers` is more than 1. `work` and the items must pickle."""
    if workers <= 1:
        yield from map(work, items)
        return
    workers, remaining = min(workers, _MOST_WORKERS), iter(items)
    pending: deque[Future[list[Outcome]]] = deque()
    with starting_a_process():
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        while batch := list(islice(remaining, _BATCH)):
            with starting_a_process():
                pending.append(pool.submit(_work_through, work, batch))
            if len(pending) >= workers * _BATCHES_IN_FLIGHT:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool as error:
        raise refusal("", "A worker process was ended.", "Free some memory, and try again.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _work_through(work: Callable[[Item], Outcome], batch: list[Item]) -> list[Outcome]:
    return [work(item) for item in batch]


def _follow_parent() -> None:
    """Leave Ctrl+C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
