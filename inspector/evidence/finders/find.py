"""The entry point: from what the cases hold to what each finder found."""

import os
from dataclasses import replace
from pathlib import Path

import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.processes import usable_cores
from inspector.base.progress import Progress, part_of_job, silent
from inspector.evidence.finders.contents import (
    CaseContents,
    Material,
    joined_text,
    prose_columns,
    without_blanks,
)
from inspector.evidence.finders.fingerprint import Fingerprint, Source
from inspector.evidence.finders.reading import FileReader
from inspector.evidence.finders.registry import FINDERS, check_finders
from inspector.evidence.finders.result import FinderResult, Found
from inspector.evidence.finders.vector_files import unit_vectors
from inspector.evidence.options import FindOptions

MAX_FILES = 2_000_000


def find_links(
    contents: CaseContents, options: FindOptions | None = None, progress: Progress = silent
) -> Found:
    """Runs the chosen finders, or all that apply. `links.as_links` spells the result out for a split.

    Cases with files are compared by those, and by columns only if `options.text` names some. Other cases
    are compared by their prose or, where they have none, by their whole rows.

    Raises InputError for a request that cannot be met. To cancel, raise from `progress`.
    """
    options = options or FindOptions()
    check_finders(options)
    material, text_columns = _from_tables(contents, options)
    share = 0.0
    if contents.files is not None:
        share = 0.7
        material = _with_files(material, contents, part_of_job(progress, 0, share))
    for name in (*options.by, *options.thresholds):
        if not FINDERS[name].applies(material):
            raise refusal("", f"The {name} finder has nothing to compare.", FINDERS[name].hint)
    chosen = [
        each for each in FINDERS.values() if each.name in (options.by or FINDERS) and each.applies(material)
    ]
    results, step = [], (1 - share) / len(chosen)
    for number, finder in enumerate(chosen):
        threshold = options.thresholds.get(finder.name, finder.threshold)
        matches = finder.find(material, threshold or 1, part_of_job(progress, share + number * step, step))
        results.append(FinderResult(finder.name, finder.version, threshold, matches))
    faults = {case: each.fault for case, each in enumerate(material.fingerprints) if each.fault}
    unreadable = dict(sorted((faults | material.late_faults).items()))
    has_only_rows = material.rows is not None and [result.name for result in results] == ["exact"]
    return Found(tuple(results), unreadable, _count_empty(material), text_columns, has_only_rows)


def _from_tables(contents: CaseContents, options: FindOptions) -> tuple[Material, tuple[str, ...]]:
    """All that can be checked before a file is read, and the names of the columns of text."""
    count, files = len(contents.ids), contents.files
    limits.check_count("", count, limits.MAX_CASES if files is None else MAX_FILES, "cases")
    columns = pl.DataFrame() if contents.columns is None else contents.columns
    if (files is not None and len(files) != count) or (columns.width and columns.height != count):
        raise ValueError("The files and the columns must have one entry for each id.")
    names = options.text or (prose_columns(columns) if files is None or "text" in options.by else ())
    material = Material(
        count,
        FileReader(options.workers or usable_cores(), options.scheduler),
        texts=joined_text(columns, names) if names else None,
        rows=columns if columns.width and files is None and not names else None,
        vectors=None if contents.vectors is None else unit_vectors(contents.vectors, contents.ids),
    )
    return material, names


def _with_files(material: Material, contents: CaseContents, progress: Progress) -> Material:
    assert contents.files is not None
    sources = [
        each if each is None or isinstance(each, bytes) else _absolute(each) for each in contents.files
    ]
    wanted: list[Source] = [each for each in dict.fromkeys(sources) if each is not None]
    read: dict[Source | None, Fingerprint] = dict(
        zip(wanted, material.reader.read(wanted, progress), strict=True)
    )
    read[None] = Fingerprint(fault="Has no file.")
    fingerprints, texts = [read[source] for source in sources], material.texts
    if texts is None and any(each.text is not None for each in fingerprints):
        texts = without_blanks(pl.Series([each.text for each in fingerprints], dtype=pl.String))
    return replace(material, sources=sources, fingerprints=fingerprints, texts=texts)


def _absolute(path: Path | str) -> str:
    """For workers that start elsewhere. A Path is slow to make, and most paths need none."""
    return str(path if os.path.isabs(path) else Path(path).absolute())  # noqa: PTH117


def _count_empty(material: Material) -> int:
    if material.fingerprints:
        return sum(each.is_empty for each in material.fingerprints)
    return 0 if material.texts is None else material.texts.null_count()
