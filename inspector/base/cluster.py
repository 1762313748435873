"""Work on a Dask cluster."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from inspector.base.errors import InputError, refusal

Item = TypeVar("Item")
Result = TypeVar("Result")

CLUSTER_PATIENCE = 30.0  # seconds, for a scheduler to answer and for it to have a worker
_ITEMS_AHEAD = 4  # for each of a cluster's threads


def map_on_cluster(
    work: Callable[[Item], Result], items: Sequence[Item], scheduler: str, waiting: Callable[[], None]
) -> Generator[Result]:
    """Each item's result, in order. Dask gives the items of a lost worker to the others.

    `waiting` is called twice a second while nothing arrives. Raise from it to cancel.
    """
    with _client(scheduler) as client:
        futures: dict[int, Any] = {}
        sent = 0
        with _explained_failures(scheduler):
            # `work` may hold a large index. As a task's result it is sent once, and outlives any worker.
            shared = client.submit(_same, _Opaque(work), pure=False)
        for number in range(len(items)):
            with _explained_failures(scheduler):
                ahead = number + _ITEMS_AHEAD * max(1, sum(client.nthreads().values()))
                while sent < min(ahead, len(items)):
                    futures[sent] = client.submit(_call, shared, _Opaque(items[sent]), pure=False)
                    sent += 1
            yield _result(client, futures.pop(number), scheduler, waiting)


class _Opaque:
    """Keeps Dask from searching a value for the names of its tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _same(work: _Opaque) -> _Opaque:
    return work


def _call(work: _Opaque, item: _Opaque) -> Any:
    return work.value(item.value)


def _client(scheduler: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        hint = "Install graph-inspector[cluster], or do without a scheduler."
        raise refusal(scheduler, "Dask is not installed.", hint) from error
    try:
        connect: Any = distributed.Client
        return connect(scheduler, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        hint = "Check the address, which looks like tcp://HOST:8786."
        raise refusal(scheduler, f"No Dask scheduler answers: {error}.", hint) from error


def _result(client: Any, future: Any, scheduler: str, waiting: Callable[[], None]) -> Any:
    staffed = time.monotonic()
    while time.monotonic() - staffed < CLUSTER_PATIENCE:
        with _explained_failures(scheduler):
            try:
                return future.result(timeout=0.5)
            except TimeoutError:
                staffed = time.monotonic() if client.nthreads() else staffed
        waiting()
    raise refusal(scheduler, "The cluster has no workers.", "Start some, or do without a scheduler.")


@contextmanager
def _explained_failures(scheduler: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Dask passes on whatever went wrong on any machine
        hint = "Check that it still runs, and that every worker has this version of Graph Inspector."
        raise refusal(scheduler, f"The cluster failed: {error!r}.", hint) from error
