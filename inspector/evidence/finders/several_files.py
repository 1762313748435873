"""Cases of several files, such as a picture before and after. Each file is compared, and links its case."""

from dataclasses import replace

import numpy as np

from inspector.base.arrays import Flags, Indices
from inspector.base.progress import Progress, part_of_job
from inspector.evidence.finders.contents import FinderInput
from inspector.evidence.finders.finder import ANYTHING, PICTURES, Finder
from inspector.evidence.finders.result import Matches


def matches_of(finder: Finder, inputs: FinderInput, threshold: float, progress: Progress) -> Matches:
    """What a finder finds among the cases, however many files they have."""
    if inputs.every_file is None or finder.compares not in (PICTURES, ANYTHING):
        return finder.find(inputs, threshold, progress)
    files, owners = inputs.every_file
    matches = _of_owners(finder.find(files, threshold, part_of_job(progress, 0, 0.9)), owners, inputs.count)
    inputs.late_faults.update({int(owners[file]): fault for file, fault in files.late_faults.items()})
    if finder.compares is PICTURES or inputs.texts is None:
        return matches
    texts = finder.find(
        replace(inputs, sources=(), fingerprints=()), threshold, part_of_job(progress, 0.9, 0.1)
    )
    return replace(
        matches,
        covered=matches.covered | texts.covered,
        shared=[*matches.shared, *texts.groups, *texts.shared],
    )


def _of_owners(matches: Matches, owners: Indices, count: int) -> Matches:
    """Cases with one equal file are not identical, so each group becomes one that shares a part."""
    groups = [*matches.groups, *matches.shared]
    shared, group_of = list[Indices](), np.full(len(owners), -1, np.int32)
    for group in groups:
        if len(cases := np.unique(owners[group])) > 1:
            group_of[group] = len(shared)
            shared.append(cases)
    covered: Flags = np.zeros(count, bool)
    covered[owners[matches.covered]] = True
    pairs = owners[matches.pairs]
    suspects = tuple(
        replace(each, groups=[np.unique(owners[group]) for group in each.groups]) for each in matches.suspects
    )
    linked = replace(
        matches,
        covered=covered,
        groups=[],
        shared=shared,
        pairs=pairs,
        stands_for=group_of[matches.pairs],
        suspects=suspects,
    )
    return linked.where(pairs[:, 0] != pairs[:, 1])
