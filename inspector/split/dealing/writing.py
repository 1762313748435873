"""Write a new split as a data set and, if asked, as an export whose trail holds the draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from inspector.base.arrays import Indices
from inspector.base.errors import refusal
from inspector.base.jsonfile import top_level, unmasked, utf8_json
from inspector.base.options import recorded
from inspector.base.output import check_free_folder, staged_folder
from inspector.base.progress import Progress, part_of_job, silent
from inspector.base.spelling import option
from inspector.base.words import quoted
from inspector.evidence.times import MARGIN_GROUP
from inspector.review.export import ExportRequest, Written, export
from inspector.review.kind import Edit
from inspector.review.review import AnyReview, new_review
from inspector.review.source import ORIGINAL_FILE, Source
from inspector.split.applying.decisions import row_decisions
from inspector.split.applying.writing import WriteRequest, copied_folder, write_dataset
from inspector.split.dealing.draw import Draw
from inspector.split.edits import actions
from inspector.split.edits.change import SplitChange
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.format.metadata import METADATA_KEY, DrawRecord
from inspector.split.model import Split

DRAW = "draw"  # the action of the edit


@dataclass(frozen=True)
class DrawOutput:
    """Where a new split goes."""

    folder: Path
    export: ExportRequest | None = None
    link: bool = False  # make hard links in place of copies
    force: bool = False

    def check(self, inputs: Sequence[Path]) -> None:
        """Refuse places that cannot be written, before any long work."""
        check_free_folder(self.folder, inputs, force=self.force)
        if self.export is not None:
            check_free_folder(self.export.folder, inputs, force=self.force)
            first, second = (each.resolve() for each in (self.folder, self.export.folder))
            if first.is_relative_to(second) or second.is_relative_to(first):
                cause = "The data set and the export cannot lie in one another."
                raise refusal(self.export.folder, cause, f"Give {option('export')} a folder of its own.")


@dataclass(frozen=True)
class WrittenDraw:
    folder: Path
    notes: tuple[str, ...]
    export: Written | None


def write_draw(
    draw: Draw, output: DrawOutput, review: AnyReview | None = None, progress: Progress = silent
) -> WrittenDraw:
    """An export needs the `review` whose state was drawn from. After an InputError, nothing is written."""
    listing = draw.cases.listing
    if listing.write is None or listing.location is None:
        raise refusal(draw.cases.table.file, "This is no data set on disk.", "Give the data set itself.")
    # As the user gave it, since that is how the layout spells the paths of its files.
    source = listing.files.folder / ("" if listing.location.is_dir() else listing.location.name)
    picked = draw.cases.columns.files
    inputs = [] if picked else [copied_folder(source, listing.layout) or source]
    output.check(inputs)
    split, partition = _drawn(draw)
    state = replace(draw.state, split=split, decisions=replace(draw.state.decisions, partition=partition))
    decisions, written = row_decisions(draw.cases, state), None
    request = WriteRequest(source, output.folder, output.link, draw.cases.columns.ignore)
    with staged_folder(output.folder, inputs, force=output.force) as staging:
        dataset = write_dataset(decisions, request, staging, part_of_job(progress, 0, 0.8))
        if output.export is not None:
            assert review is not None
            drawn = drawn_review(draw, review, output.export.reviewer)
            written = export(drawn, output.export, part_of_job(progress, 0.8, 0.2))
    notes = [*dataset.notes, *decisions.notes()]
    if decisions.new_column and (old := draw.cases.columns.partition):
        notes.append(
            f"The new partitions are in {quoted(decisions.new_column)}. {quoted(old)} still has the old ones."
        )
    notes += [
        f"{quoted(old, 200)} is now {quoted(new, 200)}, since its name was taken."
        for old, new in dataset.renamed[:5]
    ]
    if len(dataset.renamed) > 5:
        notes.append(f"In all, {len(dataset.renamed):,} files got a number for that reason.")
    return WrittenDraw(output.folder, tuple(dict.fromkeys(notes)), written)


def drawn_review(draw: Draw, review: AnyReview, reviewer: str) -> AnyReview:
    """A new review whose original also lists the new partitions. It has the edits so far, then the draw."""
    split, partition = _drawn(draw)
    members = dict(
        top_level(utf8_json(review.outcome.original.files[ORIGINAL_FILE], ORIGINAL_FILE), ORIGINAL_FILE)
    )
    record = msgspec.json.decode(members[METADATA_KEY], type=dict[str, msgspec.Raw])
    document = {
        **members,
        "partitions": split.partitions,
        METADATA_KEY: {**record, "draw": split.metadata.draw},
    }
    drawn = new_review(Source(review.path, review.kind.name, unmasked(msgspec.json.encode(document))))
    drawn = replace(drawn, name=review.name, outcome=replace(drawn.outcome, assets=review.outcome.assets))
    for seq in review.trail.standing:
        event = review.trail.events[seq]
        drawn = drawn.edited(Edit(event.action, review.change_of(seq), event.reason), reviewer)
    state = drawn.state
    if len(locked := np.flatnonzero(state.decisions.locked)):
        drawn = drawn.edited(Edit("unlock", actions.unlock(state, locked)), reviewer)
    change = actions.together(
        actions.assign(drawn.state, np.arange(len(split)), partition), _old_margins(draw)
    )
    options = {name: str(value) for name, value in recorded(draw.options).items()}
    return drawn.edited(Edit(DRAW, change, draw.headline, {"seed": "0", **options}), reviewer)


def _drawn(draw: Draw) -> tuple[Split, Indices]:
    """The split with the new partitions after its own, and each case's partition among all of them."""
    split, listing = draw.state.split, draw.cases.listing
    is_table = listing.can_add_column or draw.cases.columns.partition not in (None, listing.partition)
    is_folds = draw.options.folds is not None
    names = tuple(name.removeprefix("fold_") for name in draw.names) if is_folds and is_table else draw.names
    partitions = tuple(dict.fromkeys([*split.partitions, *names]))
    before = tuple(split.partitions_of(np.arange(len(split))))
    metadata = msgspec.structs.replace(
        split.metadata, draw=DrawRecord(names, before, "fold" if is_folds else "split")
    )
    codes = np.array([*map(partitions.index, names), EXCLUDED], np.int32)
    return replace(split, partitions=partitions, metadata=metadata), codes[draw.partition]


def _old_margins(draw: Draw) -> SplitChange:
    """Dissolve the groups that times made for the margins of the partitions that are replaced."""
    state = draw.state
    if draw.time is None or state.split.evidence is None:
        return SplitChange()
    is_margin = state.split.evidence.groups.names.str.contains(MARGIN_GROUP).to_numpy()
    keys = state.index.memberships[is_margin[state.index.memberships >> 32]]
    return actions.leave_groups(state, keys >> 32, keys & 0xFFFFFFFF)
