"""The entry point: from what the cases hold to what each finder found."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.arrays import Flags
from inspector.base.errors import refusal
from inspector.base.holes import Answer, Hole
from inspector.base.models import ModelError
from inspector.base.processes import usable_cores
from inspector.base.progress import Progress, part_of_job, silent
from inspector.base.spelling import option
from inspector.base.words import listed
from inspector.data.media import is_picture_name
from inspector.data.media.text import text_in
from inspector.evidence.finders.contents import CaseContents, FinderInput
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.fingerprint import Fingerprint, Source
from inspector.evidence.finders.reading import FileReader
from inspector.evidence.finders.registry import FINDERS, check_finders, chosen_finders, named_finders
from inspector.evidence.finders.result import FinderResult, Found
from inspector.evidence.finders.several_files import matches_of
from inspector.evidence.finders.texts.columns import ProseColumns, joined_text, plain_texts, prose_columns
from inspector.evidence.finders.texts.fields import fields_of
from inspector.evidence.finders.vector_files import unit_vectors
from inspector.evidence.options import FindOptions

MAX_FILES = 2_000_000


def find_links(
    contents: CaseContents, options: FindOptions | None = None, progress: Progress = silent
) -> Found:
    """Runs the chosen finders, or all that apply. `links.as_links` spells the result out for a split.

    Cases with files are compared by those, and by columns only if those are transcripts or
    `options.text` names them. Other cases
    are compared by their prose or, where they have none, by their whole rows.

    Raises InputError for a request that cannot be met. To cancel, raise from `progress`.
    """
    options = options or FindOptions()
    check_finders(options)
    inputs, prose = read_inputs(contents, options, progress)
    text_columns, share = prose.names, _share_of_reading(contents)
    named = named_finders(options.by)
    for name in (*named, *options.thresholds):
        if not FINDERS[name].compares.is_in(inputs):
            raise refusal("", f"The {name} finder has nothing to compare.", FINDERS[name].compares.hint)
    fitting = [each for each in FINDERS.values() if each.compares.is_in(inputs)]
    chosen = [each for each in chosen_finders(options.by) if each in fitting]
    results, failures, step = [], {}, (1 - share) / len(chosen)
    for number, finder in enumerate(chosen):
        threshold = options.thresholds.get(finder.name, finder.threshold)
        try:
            scored = matches_of(
                finder, inputs, threshold or 1, part_of_job(progress, share + number * step, step)
            )
        except ModelError as error:
            if finder.name in named:
                raise
            failures[finder.name] = error
        else:
            columns = text_columns if finder.compares.includes_text else ()
            results.append(
                FinderResult(finder.name, finder.version, finder.seeks, threshold, scored, columns)
            )
    ran = [result.name for result in results]
    files, owners = inputs.every_file or (inputs, np.arange(inputs.count))
    faults = {int(owners[at]): each.fault for at, each in enumerate(files.fingerprints) if each.fault}
    return Found(
        tuple(results),
        unreadable=dict(sorted((faults | inputs.late_faults).items())),
        empty=_count_empty(inputs),
        text_columns=text_columns,
        equality_only=_equality_only(results, inputs, named),
        holes=(
            *(hole for result in results for hole in result.scored.holes),
            *(_missing_model(FINDERS[name], error, ran) for name, error in failures.items()),
        ),
        not_run={each.name: each.seeks for each in fitting if each.name not in ran},
        inputs=inputs,
        notes=_notes(prose, inputs),
    )


def _equality_only(results: Sequence[FinderResult], inputs: FinderInput, named: Sequence[str]) -> Flags:
    is_tested = np.zeros(inputs.count, bool)
    for result in results:
        if result.threshold is None and result.name not in named:
            is_tested |= result.scored.covered
    for result in results:
        if result.threshold is not None:
            is_tested &= ~result.scored.covered
    # A text may be too short for the other finders, and a picture too plain.
    is_tested[inputs.pictures] = False
    return is_tested if inputs.texts is None else is_tested & inputs.texts.is_null().to_numpy()


def read_inputs(
    contents: CaseContents, options: FindOptions, progress: Progress
) -> tuple[FinderInput, ProseColumns]:
    """What the finders compare, and the columns that its texts came from."""
    inputs, prose = _from_tables(contents, options)
    share = _share_of_reading(contents)
    if contents.files is not None:
        inputs = _with_files(inputs, contents, part_of_job(progress, 0, share))
    if inputs.texts is not None:
        progress("Reading texts", share)
        cells = [contents.columns[name] for name in prose.names] if contents.columns is not None else []
        inputs = replace(inputs, fields=fields_of(inputs.texts, cells))
    return inputs, prose


def _share_of_reading(contents: CaseContents) -> float:
    return 0.0 if contents.files is None else 0.7


def _notes(prose: ProseColumns, inputs: FinderInput) -> tuple[str, ...]:
    notes = inputs.fields.notes if inputs.fields else ()
    if not prose.set_aside:
        return notes
    columns = f"{'columns' if prose.set_aside[1:] else 'column'} {listed(prose.set_aside)}"
    return (f"Categories, tags and fixed texts are not compared as prose: the {columns}.", *notes)


def _missing_model(finder: Finder, error: ModelError, ran: list[str]) -> Hole:
    without = Answer(f"Scan without looking for {finder.seeks}", tuple(("by", name) for name in ran))
    text = (
        f"The scan did not look for {finder.seeks}, because the {finder.name} finder lacks its model. "
        f"{error.message} To do without it, give {' '.join(option('by', name) for name in ran)}."
    )
    return Hole("model", text, (without,), finder.name)


def _from_tables(contents: CaseContents, options: FindOptions) -> tuple[FinderInput, ProseColumns]:
    """All that can be checked before a file is read, and the columns of text."""
    count, files = len(contents.ids), contents.files
    limits.check_count("", count, limits.MAX_CASES if files is None else MAX_FILES, "cases")
    columns = pl.DataFrame() if contents.columns is None else contents.columns
    if (files is not None and len(files) != count) or (columns.width and columns.height != count):
        raise ValueError("The files and the columns must have one entry for each id.")
    wants_text = files is None or any(FINDERS[name].compares is TEXTS for name in named_finders(options.by))
    wants_text |= contents.has_transcripts
    prose = prose_columns(columns) if wants_text and not options.text else ProseColumns(options.text, ())
    texts = joined_text(columns, prose.names) if prose.names else None
    lacks_prose = texts is None or (not options.text and 2 * texts.null_count() > count)
    inputs = FinderInput(
        count,
        FileReader(options.workers or usable_cores(), options.scheduler),
        texts=texts,
        rows=columns if columns.width and files is None and lacks_prose else None,
        partitions=contents.partitions,
        vectors=None if contents.vectors is None else unit_vectors(contents.vectors, contents.ids),
    )
    return inputs, prose


def _with_files(inputs: FinderInput, contents: CaseContents, progress: Progress) -> FinderInput:
    assert contents.files is not None
    files = [*contents.files, *(file for _, file in contents.more_files)]
    sources = [each if each is None or isinstance(each, bytes) else _absolute(each) for each in files]
    wanted: list[Source] = [each for each in dict.fromkeys(sources) if each is not None]
    read: dict[Source | None, Fingerprint] = dict(
        zip(wanted, inputs.reader.read(wanted, progress), strict=True)
    )
    if contents.encoding:
        read |= {each: _in_encoding(each, read[each], contents.encoding) for each in wanted}
    read[None] = Fingerprint(fault="The case has no file.")
    fingerprints, texts, count = [read[source] for source in sources], inputs.texts, inputs.count
    owners = np.array([*range(count), *(case for case, _ in contents.more_files)], np.int32)
    if texts is None and any(each.text is not None for each in fingerprints):
        parts = pl.DataFrame(
            {"case": owners, "text": pl.Series([each.text for each in fingerprints], dtype=pl.String)}
        )
        if contents.more_files:
            parts = parts.group_by("case", maintain_order=True).agg(pl.col("text").str.join("\n"))
        texts = plain_texts(parts["text"].alias(""))
    if contents.more_files:
        inputs = replace(
            inputs, every_file=(FinderInput(len(sources), inputs.reader, sources, fingerprints), owners)
        )
    return replace(inputs, sources=sources[:count], fingerprints=fingerprints[:count], texts=texts)


def _in_encoding(source: Source, seen: Fingerprint, encoding: str) -> Fingerprint:
    """A file that is neither a picture nor Unicode may be text in the encoding that the user names."""
    if isinstance(source, bytes) or not seen.digest or seen.thumbnail or seen.text is not None:
        return seen
    content = None if is_picture_name(source) else text_in(Path(source), encoding)
    return seen if content is None else Fingerprint(seen.digest, text=content)


def _absolute(path: Path | str) -> str:
    """For workers that start elsewhere. A Path is slow to make, and most paths need none."""
    return str(path if os.path.isabs(path) else Path(path).absolute())  # noqa: PTH117


def _count_empty(inputs: FinderInput) -> int:
    if inputs.fingerprints:
        return sum(each.is_empty for each in inputs.fingerprints)
    return 0 if inputs.texts is None else inputs.texts.null_count()
