"""A corpus against benchmarks. It streams past them, and only its documents with a hit become cases."""

import glob
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from inspector.base import limits
from inspector.base.errors import refusal
from inspector.base.holes import Answer, Hole
from inspector.base.progress import Progress, silent
from inspector.base.spelling import option
from inspector.base.words import counted, quoted, shown
from inspector.data.cases import Cases
from inspector.data.corpus.listing import LAYOUT, Corpus
from inspector.data.layouts.listing import Listing
from inspector.data.names import partition_order
from inspector.data.options import CaseOptions
from inspector.data.partitions import renamed
from inspector.data.tables.input_file import Provenance, storable
from inspector.data.tables.text_table import Note, TextTable
from inspector.evidence.finders.find import read_inputs
from inspector.evidence.finders.result import Found
from inspector.evidence.options import FindOptions
from inspector.evidence.streaming.found import found_in_corpus, streamed_threshold
from inspector.evidence.streaming.run import search_corpus, size_of
from inspector.evidence.streaming.search import BenchmarkTexts, ShardResult
from inspector.split.building.against.contents import joined_contents
from inspector.split.building.against.joining import TRAINING, joined
from inspector.split.format.against import ShardRecord

_MAX_HOLES = 20
_SCHEMA = dict.fromkeys(("id", "partition", "text"), pl.String)


def scan_corpus(
    source: Path,
    corpus: Corpus,
    benchmarks: Mapping[str, Cases],
    options: CaseOptions,
    finding: FindOptions,
    progress: Progress,
) -> tuple[Cases, Found]:
    """The documents with a hit, joined with the benchmarks, and what links them."""
    parts = list(benchmarks.values())
    contents = joined_contents(parts, finding.text, as_text=True)
    assert contents.columns is not None
    own = tuple(contents.columns.columns) if set(finding.text) & set(contents.columns.columns) else ()
    inputs, prose = read_inputs(contents, replace(finding, text=own), silent)
    if inputs.fields is None:
        hint = f"Name their column of text with {option('text')}."
        raise refusal(parts[0].table.file, "The benchmarks have no text to look for in the corpus.", hint)
    threshold = streamed_threshold(finding)
    texts = BenchmarkTexts(inputs.fields.wordings.fill_null("").to_list(), threshold, finding.text)
    results = search_corpus(corpus.paths, texts, finding, progress)
    documents = [document for result in results for document in result.hits]
    limits.check_count(source, len(documents), limits.MAX_CASES, "documents with a hit")
    shards = [
        ShardRecord(
            name, partition or TRAINING, result.documents, len(result.hits), size_of(path), result.sha256
        )
        for (name, partition), path, result in zip(corpus.shards.items(), corpus.paths, results, strict=True)
    ]
    first = _cases(source, corpus, shards, results, options)
    new_names = dict(first.partitions.renamed)
    shards = [msgspec.structs.replace(each, partition=new_names[each.partition]) for each in shards]
    cases = joined(first, benchmarks, shards)
    items = np.repeat(list(benchmarks), list(map(len, parts)))
    return cases, found_in_corpus(documents, inputs.fields, prose.names, texts.is_indexed, threshold, items)


def _cases(
    source: Path,
    corpus: Corpus,
    shards: Sequence[ShardRecord],
    results: Sequence[ShardResult],
    options: CaseOptions,
) -> Cases:
    rows = [
        (f"{shard.name}/{document.row}", shard.partition, document.excerpt)
        for shard, result in zip(shards, results, strict=True)
        for document in result.hits
    ]
    cells = pl.DataFrame(rows, _SCHEMA, orient="row")
    names = sorted({shard.partition for shard in shards}, key=partition_order)
    codes = np.array([names.index(partition) for _, partition, _ in rows], np.int32)
    digest = hashlib.sha256(" ".join(shard.sha256 for shard in shards).encode()).hexdigest()
    location = source.resolve() if source.is_dir() else source.parent.resolve() / source.name
    listing = Listing(
        TextTable(str(source), cells, cells["id"], is_in_order=False),
        (Provenance(storable(location.name), digest),),
        corpus.folder,
        editable=(),
        layout=LAYOUT,
        location=location,
    )
    searched = counted(sum(shard.documents for shard in shards), "document")
    return Cases(
        listing,
        replace(options, id="id", partition="partition"),
        cells["id"],
        renamed(str(source), names, codes, options.renames),
        (
            Note(
                f"{searched} in {counted(len(shards), 'shard')} were searched. "
                "Only those with a hit are cases."
            ),
        ),
        holes=(*corpus.inventory.holes, *_holes(dict(zip(corpus.shards, results, strict=True)))),
        inventory=corpus.inventory,
    )


def _holes(results: Mapping[str, ShardResult]) -> list[Hole]:
    holes = [hole for name, result in results.items() for hole in _shard_holes(name, result)]
    if len(holes) > _MAX_HOLES:
        names = ", ".join(
            quoted(name, 200) for name in dict.fromkeys(hole.name for hole in holes[_MAX_HOLES:])
        )
        holes[_MAX_HOLES:] = [
            Hole("broken-shards", f"These shards were not wholly searched either: {names}.")
        ]
    if not any(result.documents for result in results.values()):
        holes.append(Hole("nothing-to-compare", "The corpus holds no document."))
    return holes


def _shard_holes(name: str, result: ShardResult) -> Iterator[Hole]:
    pattern, shard = glob.escape(name), quoted(name, 200)
    answers = (Answer("It is no part of the corpus", (("ignore", pattern),)),)
    hint = (
        "Repair the shard and scan again or, "
        f"if it is no part of the corpus, give {option('ignore', pattern)}."
    )
    if result.fault:
        cause = (
            f"The shard {shard} cannot be read past {counted(result.documents, 'document')}: "
            f"{shown(result.fault, 200)}."
        )
        yield Hole("broken-shard", f"{cause} {hint}", answers, name)
    if result.broken:
        places = " ".join(f"{place.capitalize()}: {cause}" for place, cause in result.first_broken)
        cause = f"In {shard}, {counted(result.broken, 'document')} could not be searched. {places}"
        yield Hole("broken-documents", f"{cause} {hint}", answers, name)
    if 2 * result.without_text > result.documents:
        cause = f"Most documents of {shard} hold no text, so they could not be searched."
        yield Hole("nothing-to-compare", f"{cause} {hint}", answers, name)
