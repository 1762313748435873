"""Fingerprinting batches of files in other processes, here or on a Dask cluster."""

from collections.abc import Callable, Generator
from functools import partial

from inspector.base.cluster import map_on_cluster
from inspector.base.processes import map_batches
from inspector.evidence.finders.fingerprint import Fingerprint, Source, fingerprint

Batch = list[Source]
Results = Generator[list[Fingerprint]]


def on_this_machine(batches: list[Batch], decode_fully: bool, workers: int) -> Results:
    """Each batch's fingerprints, in order. A file that crashes its decoder costs only its own."""
    work = partial(fingerprint, decode_fully=decode_fully)
    fatal = Fingerprint(fault="The file ended the process that decoded it.")
    return map_batches(work, batches, min(workers, len(batches)), if_fatal=fatal)


def on_cluster(
    batches: list[Batch], decode_fully: bool, scheduler: str, waiting: Callable[[], None]
) -> Results:
    """Each batch's fingerprints, in order. Dask gives the batches of a lost worker to the others."""
    return map_on_cluster(partial(_read_apart, decode_fully=decode_fully), batches, scheduler, waiting)


def _read_apart(batch: Batch, decode_fully: bool) -> list[Fingerprint]:
    """In a process of its own, or one bad file would kill the cluster's workers one after another."""
    (fingerprints,) = on_this_machine([batch], decode_fully, 1)
    return fingerprints
