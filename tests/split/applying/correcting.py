"""Read a data set and write it with some decisions, without a review in between."""

import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base.errors import InputError
from inspector.base.progress import silent
from inspector.data.cases import cases_in
from inspector.data.layouts import read_listing
from inspector.data.options import CaseOptions
from inspector.split.applying.decisions import RowDecisions
from inspector.split.applying.writing import WriteRequest, write_dataset


def read(source, **options):
    return cases_in(read_listing(source, CaseOptions(**options), ()), CaseOptions(**options))


def corrected(source, partitions, labels=None, writer=None, fold=None, **request):
    """`partitions` has the new one of some ids, or None. `writer` stands in for the layout's own."""
    cases = read(source, fold=fold)
    assert set(partitions) <= set(cases.ids), list(cases.ids)
    if writer:
        cases = replace(cases, listing=replace(cases.listing, write=writer))
    before = cases.stated_partitions
    after = [partitions.get(name, old) for name, old in zip(cases.ids, before, strict=True)]
    new_labels = [(labels or {}).get(name) for name in cases.ids]
    rows = pl.DataFrame(
        [before.to_list(), after, new_labels], dict.fromkeys(("before", "after", "label"), str), orient="col"
    )
    folder = Path(tempfile.mkdtemp(dir=source.parent))
    write_dataset(RowDecisions(cases, rows), WriteRequest(source, folder, **request), folder, silent)
    return folder


def refused(source, partitions, fold=None):
    """The files or cases that the refusal names."""
    try:
        corrected(source, partitions, fold=fold)
    except InputError as error:
        return [fault.place.strip('"') for fault in error.faults if fault.place] or [error.message]
    return []


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
