"""Fingerprinting batches of files in other processes, here or on a Dask cluster."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from inspector.base.errors import refusal
from inspector.base.processes import map_batches
from inspector.evidence.finders.fingerprint import Fingerprint, Source, fingerprint

Batch = list[Source]
Results = Generator[list[Fingerprint]]

CLUSTER_PATIENCE = 30.0  # seconds, for a scheduler to answer and for it to have a worker
_BATCHES_AHEAD = 4  # for each of a cluster's threads


def on_this_machine(batches: list[Batch], decode_fully: bool, workers: int) -> Results:
    """Each batch's fingerprints, in order. A file that crashes its decoder costs only its own."""
    work = partial(fingerprint, decode_fully=decode_fully)
    fatal = Fingerprint(fault="The file ended the process that decoded it.")
    return map_batches(work, batches, min(workers, len(batches)), if_fatal=fatal)


def on_cluster(
    batches: list[Batch], decode_fully: bool, scheduler: str, waiting: Callable[[], None]
) -> Results:
    """Each batch's fingerprints, in order. Dask gives the batches of a lost worker to the others."""
    with _client(scheduler) as client:
        futures: dict[int, Any] = {}
        sent = 0
        for number in range(len(batches)):
            with _explained_failures(scheduler):
                ahead = number + _BATCHES_AHEAD * max(1, sum(client.nthreads().values()))
                while sent < min(ahead, len(batches)):
                    futures[sent] = client.submit(_read_apart, batches[sent], decode_fully, pure=False)
                    sent += 1
            yield _result(client, futures.pop(number), scheduler, waiting)


def _read_apart(batch: Batch, decode_fully: bool) -> list[Fingerprint]:
    """In a process of its own, or one bad file would kill the cluster's workers one after another."""
    (fingerprints,) = on_this_machine([batch], decode_fully, 1)
    return fingerprints


def _client(scheduler: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        hint = "Install graph-inspector[cluster], or scan without a scheduler."
        raise refusal(scheduler, "Dask is not installed.", hint) from error
    try:
        connect: Any = distributed.Client
        return connect(scheduler, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        hint = "Check the address, which looks like tcp://HOST:8786."
        raise refusal(scheduler, f"No Dask scheduler answers: {error}.", hint) from error


def _result(client: Any, future: Any, scheduler: str, waiting: Callable[[], None]) -> list[Fingerprint]:
    staffed = time.monotonic()
    while time.monotonic() - staffed < CLUSTER_PATIENCE:
        with _explained_failures(scheduler):
            try:
                result: list[Fingerprint] = future.result(timeout=0.5)
                return result
            except TimeoutError:
                staffed = time.monotonic() if client.nthreads() else staffed
        waiting()
    raise refusal(scheduler, "The cluster has no workers.", "Start some, or scan without a scheduler.")


@contextmanager
def _explained_failures(scheduler: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Dask passes on whatever went wrong on any machine
        hint = "Check that it still runs, and that every worker has this version of Graph Inspector."
        raise refusal(scheduler, f"The cluster failed: {error!r}.", hint) from error
