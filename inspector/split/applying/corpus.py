"""Writing a corpus without the documents that a review excludes. It streams, a shard at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from inspector.base.cluster import map_on_cluster
from inspector.base.errors import Fault, InputError, explained_os_errors, refusal
from inspector.base.files import file_digest
from inspector.base.processes import map_batches, usable_cores
from inspector.base.progress import ByteProgress, Progress
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.data.corpus.listing import Corpus, list_corpus
from inspector.data.corpus.rewrite import ShardCopy, write_shard
from inspector.data.files import glob_test, some_of
from inspector.data.inventory import FileRole
from inspector.data.layouts.output import DatasetOutput
from inspector.data.layouts.stated_sizes import restate_sizes
from inspector.review.options import ApplyOptions
from inspector.split.applying.source import recorded_options
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.format.against import ShardRecord
from inspector.split.format.metadata import Metadata
from inspector.split.state import SplitState

_CHANGED = "Restore it, or scan it again and carry the review over."


def write_corpus(
    state: SplitState, source: Path, options: ApplyOptions, staging: Path, progress: Progress
) -> tuple[dict[str, int], int, list[str]]:
    """Fill `staging`. Returns the documents of each partition, how many were left out, and any notes."""
    metadata = state.split.metadata
    corpus, shards = _listed(source, metadata), _shards(metadata)
    if faults := list(_other_shards(corpus, shards)):
        first = Fault("", "This is not the corpus that was scanned.", _CHANGED)
        raise InputError(source, [first, *faults[:20]], len(faults) + 1)
    others = _other_files(corpus, options, source)
    dropped = _dropped_rows(state, shards)
    copies = [
        ShardCopy(
            path, staging.absolute() / name, shards[name].sha256, frozenset(dropped[name]), options.link
        )
        for name, path in zip(corpus.shards, corpus.paths, strict=True)
    ]
    meter = ByteProgress(progress, "Writing the corpus", sum(shard.size for shard in shards.values()))
    for name, _ in zip(corpus.shards, _written(copies, options, meter), strict=True):
        meter.finish(shards[name].size)
    before, left_out = Counter[str](), Counter[str]()
    for name, shard in shards.items():
        before[shard.partition] += shard.documents
        left_out[shard.partition] += len(dropped[name])
    sizes = {name: (size, size - left_out[name]) for name, size in before.items()}
    with explained_os_errors(source, "copied", "Check that it can be read, and that there is room."):
        output = DatasetOutput(corpus.folder, others, staging)
        if left_out.total():
            restate_sizes([corpus.folder / name for name in shards], sizes, dropped, output)
        output.finish(options.link, progress)
    return {name: after for name, (_, after) in sizes.items()}, left_out.total(), output.notes


def corpus_differences(metadata: Metadata, data: Path, progress: Progress) -> list[str]:
    """A sentence for each shard that changed, is missing or was added since the scan."""
    corpus, shards = _listed(data, metadata), _shards(metadata)
    sentences = list(map(str, _other_shards(corpus, shards)))
    meter = ByteProgress(progress, "Hashing the corpus", sum(shard.size for shard in shards.values()))
    for name, path in zip(corpus.shards, corpus.paths, strict=True) if not sentences else ():
        with explained_os_errors(path, "read"):
            sentences += [f"{quoted(name, 300)} has changed."] * (file_digest(path) != shards[name].sha256)
        meter.finish(shards[name].size)
    return sentences


def _listed(source: Path, metadata: Metadata) -> Corpus:
    """Benchmarks that lie in the corpus's folder are no part of it."""
    assert metadata.against is not None
    inner = [source / each.within for each in metadata.against.benchmarks if each.within]
    return list_corpus(source, recorded_options(metadata.imports[0]), inner)


def _shards(metadata: Metadata) -> dict[str, ShardRecord]:
    assert metadata.against is not None
    return {shard.name: shard for shard in metadata.against.shards}


def _other_shards(corpus: Corpus, shards: dict[str, ShardRecord]) -> Iterator[Fault]:
    """What shows without reading a shard. Their digests are compared while they are written."""
    for name, path in zip(corpus.shards, corpus.paths, strict=True):
        if name not in shards:
            yield Fault(quoted(name, 300), "The shard was added.")
        elif not path.exists() or path.stat().st_size != shards[name].size:
            yield Fault(quoted(name, 300), "The shard has changed.")
    yield from (
        Fault(quoted(name, 300), "The shard is missing.") for name in shards if name not in corpus.shards
    )


def _other_files(corpus: Corpus, options: ApplyOptions, source: Path) -> list[str]:
    """Those that are copied beside the shards. One that nothing explains could count or hold documents."""
    files, is_ignored = corpus.inventory.files, glob_test(options.ignore)
    if unknown := [name for name in files.get(FileRole.UNEXPLAINED, ()) if not is_ignored(name)]:
        cause = f"Beside the shards there lie {some_of(unknown, 'file')} that the scan did not read."
        raise refusal(source, cause, f"To copy them as they are, give {option('ignore', 'GLOB')}.")
    return [name for role, names in files.items() if role != FileRole.CONTENT for name in names]


def _dropped_rows(state: SplitState, shards: dict[str, ShardRecord]) -> dict[str, list[int]]:
    split = state.split
    is_own = ~split.is_benchmark
    changed = np.flatnonzero(is_own & (state.partition != split.partition))
    if is_own.sum() != sum(shard.hits for shard in shards.values()):
        cause = "This split has lost or gained documents since the scan, so it does not say which ones go."
        raise refusal("", cause, "Go on from the export of its review, or scan the corpus again.")
    dropped: dict[str, list[int]] = {name: [] for name in shards}
    for name, partition in zip(split.ids_of(changed), state.partition[changed].tolist(), strict=True):
        shard, _, row = name.rpartition("/")
        if partition != EXCLUDED or shard not in dropped or not row.isdecimal():
            cause = f"{quoted(name, 300)} was moved, and a corpus's documents can only stay or be excluded."
            raise refusal("", cause, "Undo that decision, or exclude the document.")
        dropped[shard].append(int(row))
    return dropped


def _written(copies: Sequence[ShardCopy], options: ApplyOptions, meter: ByteProgress) -> Iterator[object]:
    workers = min(options.workers or usable_cores(), len(copies))
    if options.scheduler:
        yield from map_on_cluster(write_shard, copies, options.scheduler, meter.show)
    elif workers > 1:
        with closing(map_batches(write_shard, ([each] for each in copies), workers)) as done:
            yield from done
    else:
        yield from map(write_shard, copies)
