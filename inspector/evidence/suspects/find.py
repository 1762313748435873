"""Which keys are suspects. The manual's page on groups gives the method and what it finds on real data."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from inspector.base.arrays import NO_PAIRS, Flags, Indices, distinct, leads
from inspector.base.codes import NONE
from inspector.base.errors import InputError
from inspector.base.words import counted, listed
from inspector.data.cases import Cases
from inspector.evidence.endpoints.filtering import KeptLinks, links_within_groups
from inspector.evidence.finders.result import Found, SuspectedGroups
from inspector.evidence.groups import captured, column_groups, groups_of_values, names_of
from inspector.evidence.suspects.keys import Key, codes_of, column_keys, id_keys, name_keys, time_keys
from inspector.evidence.suspects.sample import Sample, Trial, View, sampled_rows, views_of
from inspector.evidence.times import close_in_time, times_in

# Of the way from chance to certainty, the most similar case must go this far.
_MIN_LIFT = 0.6
# A column with a few values is a category, whereas pictures may well come from two videos.
_MAX_CHANCE, _MAX_CHANCE_IN_FILE_NAMES = 0.25, 0.7
_MIN_ASKED, _MIN_SURPRISE = 5, 9.0  # luck gives such a result with a probability below e**-9
_FIRST_ASKED, _ALL_ASKED = 40, 250
_MIN_ALTERNATIONS = 10  # of the partitions over time
_MAX_EXAMPLES = 12
_NEARLY_ALL = 0.8  # of a case's group
_ANNOTATIONS = ("classes", "annotation_digest")  # the columns in which layouts describe a case's boxes


@dataclass(frozen=True, eq=False)
class Suspect:
    name: str
    what: str  # sentences on the key and the evidence for it
    accept: tuple[tuple[str, str], ...]  # the options that make groups of it
    links: KeptLinks  # the groups that accepting it gives
    values: int  # how many different ones the key has
    examples: Indices  # pairs of rows that share it


@dataclass(frozen=True, eq=False)
class KnownLinks:
    """The links that the cases have already, as pairs of rows."""

    ends: Indices
    group: Indices  # of each link; NONE for an ordinary one
    is_declared: Flags  # whether it is of a group that the user has named


def find_suspects(cases: Cases, found: Found, known: KnownLinks, is_split: bool) -> list[Suspect]:
    """The suspects, the best first. Unless `is_split`, they are those that a random split would have."""
    partition = cases.partitions.codes
    if not is_split:
        partition = (np.random.RandomState(0).permutation(len(cases)) % 4 == 0).astype(np.int32)
    search = _Search(cases, found, known, partition, is_split)
    return [*search.named(), *search.borne_out(), *search.of_finders()]


@dataclass(eq=False)
class _Search:
    cases: Cases
    found: Found
    known: KnownLinks
    partition: Indices
    is_split: bool

    def __post_init__(self) -> None:
        cases, self.rows = self.cases, sampled_rows(self.partition)
        columns, table = cases.columns, cases.table
        roles = {*columns.roles.values(), *columns.groups, *table.binary, columns.time, *_ANNOTATIONS}
        self.cells = table.cells[self.rows].select(
            pl.nth(at) for at, name in enumerate(table.cells.columns) if name not in roles
        )
        self.keys = list(filter(self._may_be_group, self._all_keys()))
        self.listed: list[Key] = []

    def _all_keys(self) -> Iterator[Key]:
        sources, are_files = (
            [each.gather(self.rows) for each in names_of(self.cases)],
            self.cases.paths is not None,
        )
        yield from column_keys(self.cells, bool(self._views))
        yield from name_keys(sources, "file names" if are_files else "ids", are_files)
        if not sources:
            yield from id_keys(self.cells)

    def _may_be_group(self, key: Key) -> bool:
        """Equal texts are for the finders, and the folder of an old partition is no group."""
        if key.option == "group":
            return key.is_named or key.name not in self.found.text_columns
        if "folder" not in key.name or self.is_split or len(self.cases.partitions.filled) < 2:
            return True
        known = self._labels.astype(np.int64) << 32 | self.cases.partitions.codes[self.rows]
        return not _follows_from(key.codes, np.unique(known, return_inverse=True)[1])

    def named(self) -> Iterator[Suspect]:
        """A key that is named as a person or a source is a suspect as soon as it spans partitions."""
        for key in sorted((key for key in self.keys if key.is_named), key=lambda key: key.codes.max()):
            is_repeat = key.codes.max() + 1 < len(key.codes) and any(
                np.array_equal(key.codes, other.codes) for other in self.listed
            )
            if is_repeat or self._names_the_label(key):
                continue
            links = self._links(key, None)
            if len(examples := self._open_pairs(links)):
                self.listed.append(key)
                yield self._suspect(key, links, examples, "Its name suggests a person or a source.")

    def borne_out(self) -> Iterator[Suspect]:
        """Finer keys go first, so that one that follows from another, as age from patient, is dropped."""
        is_timed = self.cases.columns.time is not None
        times = [] if is_timed or not self._views else list(filter(self._alternates, time_keys(self.cells)))
        usual = [key for key in self.keys if not key.is_named and not key.is_last_resort]
        accepted: list[tuple[Key, Trial]] = []
        for keys in ([*usual, *times], [key for key in self.keys if key.is_last_resort]):
            passed = [(key, trial) for key in keys if (trial := self._passed(key, ()))]
            passed.sort(key=lambda each: (each[0].times is not None, -_information(each[1])))
            for key, first in passed:
                explained = [other for other in self.listed if not _is_finer(key, other)]
                if trial := self._passed(key, explained) if explained else first:
                    self.listed.append(key)
                    accepted.append((key, trial))
                    if key.is_last_resort:
                        break
            if self.listed:
                break
        accepted = [each for each in accepted if not self._gives_way(each[0])]
        accepted.sort(key=lambda each: each[1].reach * (each[1].chance - each[1].observed))
        for key, trial in accepted:
            shares = f"are within {trial.gap} of each other" if trial.gap else "have the same value"
            chance = f"only {trial.chance:.0%}" if trial.chance >= 0.01 else "under 1%"
            evidence = (
                f"Cases that are alike mostly {shares}: {trial.observed:.0%} of the closest pairs across "
                f"partitions, but {chance} of random pairs."
            )
            yield self._suspect(key, self._links(key, trial.gap), self.rows[trial.pairs], evidence, trial.gap)

    def _gives_way(self, key: Key) -> bool:
        """Whether a finer key that is listed asks nearly the same question."""
        finer = (other for other in self.listed if key.times is None and _is_finer(other, key))
        return any(_share_kept(key.codes, other.codes) >= _NEARLY_ALL for other in finer)

    def of_finders(self) -> Iterator[Suspect]:
        for each in self.found.suspects:
            links = _suspected_links(self.cases, each)
            if len(examples := self._open_pairs(links)):
                accept = (("as-group", each.name),)
                yield Suspect(
                    each.name, each.reason, accept, links, len(each.groups), examples[:_MAX_EXAMPLES]
                )

    @cached_property
    def _labels(self) -> Indices:
        """The classes of the sample. A measurement has none; boxes have the list of their classes."""
        table, name = self.cases.table, self.cases.columns.label
        name = name or ("classes" if "classes" in table.cells.columns else None)
        cells = (
            table.column(name).gather(self.rows).fill_null("") if name else pl.Series([""] * len(self.rows))
        )
        if cells.str.contains(r"^-?\d*\.\d*[1-9]").any():
            cells = cells.clear(len(cells)).fill_null("")
        return codes_of(cells)

    @cached_property
    def _sample(self) -> Sample:
        place = np.full(len(self.cases), NONE, np.int32)
        place[self.rows] = np.arange(len(self.rows))
        group = self.known.group
        joint = np.where(group == NONE, np.arange(len(group)) + group.max(initial=0) + 1, group).repeat(2)
        ends = place[self.known.ends].ravel()
        joint, ends = joint[ends != NONE], ends[ends != NONE]
        shape = len(self.rows), int(joint.max(initial=0)) + 1
        joined = csr_array((np.ones(len(ends), np.int64), (ends, joint)), shape=shape)
        return Sample(self.partition[self.rows], self._labels, joined)

    @cached_property
    def _views(self) -> list[View]:
        return [] if self.found.inputs is None else views_of(self.found.inputs, self.rows, self.cells)

    @cached_property
    def _declared_lead(self) -> Indices:
        return leads(len(self.cases), self.known.ends[self.known.is_declared])

    def _passed(self, key: Key, explained: Sequence[Key]) -> Trial | None:
        """A few cases are asked first, which rules out most keys."""
        is_file_name = key.option == "group-from" and self.cases.paths is not None
        most_chance = _MAX_CHANCE_IN_FILE_NAMES if is_file_name else _MAX_CHANCE
        sizes = np.bincount(key.codes + 1)[1:]
        is_category = np.square(sizes / len(key.codes)).sum() > 1.2 * most_chance
        if key.times is None and (is_category or sizes.max(initial=0) < 2):
            return None
        for view in self._views:
            first = self._sample.trial(key, view, _FIRST_ASKED, explained)
            if first and first.asked >= _FIRST_ASKED / 2 and _lift(first) < _MIN_LIFT / 2:
                continue
            trial = self._sample.trial(key, view, _ALL_ASKED, explained)
            if trial and trial.chance <= most_chance and _lift(trial) >= _MIN_LIFT and _is_no_luck(trial):
                return trial
        return None

    def _alternates(self, key: Key) -> bool:
        """Whether the partitions interleave in time."""
        assert key.times is not None
        in_turn = self.partition[self.rows][np.argsort(key.times.values, kind="stable")]
        is_new = np.diff(np.sort(key.times.values)) > 0
        changes = np.diff(in_turn) != 0
        return bool(min(changes.sum(), is_new.sum()) >= _MIN_ALTERNATIONS)

    def _names_the_label(self, key: Key) -> bool:
        labels, codes = (each[key.codes != NONE] for each in (self._labels, key.codes))
        has_classes = 2 * len(distinct(labels)) <= len(labels)
        return bool(codes.any()) and has_classes and _follows_from(codes, labels)

    def _open_pairs(self, links: KeptLinks) -> Indices:
        """Of each group, one link that spans partitions, unless the user's own groups join its ends."""
        first, second = links.ends.T
        is_open = self._declared_lead[first] != self._declared_lead[second]
        if self.is_split:
            is_open &= self.partition[first] != self.partition[second]
        pairs = links.ends[is_open]
        return pairs[np.unique(pairs[:, 0], return_index=True)[1]][:, ::-1] if len(pairs) else NO_PAIRS

    def _links(self, key: Key, gap: str | None) -> KeptLinks:
        """Those that the option gives, or as near as can be if the option would be refused."""
        cases = self.cases
        if key.option == "group-from":
            return groups_of_values(cases, self._values(key))
        cells = cases.table.column(key.argument).fill_null("")
        if gap is not None:
            times = times_in(cells)
            return close_in_time(cases, times.values, times.gap(gap))
        with suppress(InputError):
            return column_groups(cases, key.argument)
        return groups_of_values(cases, self._values(key))

    def _values(self, key: Key) -> pl.Series:
        """The key of every case, or null."""
        if key.option != "group-from":
            return self.cases.table.column(key.argument).replace("", None)
        ids = [self.cases.table.column(key.id_column)] if key.id_column else names_of(self.cases)
        return captured(ids, key.argument)

    def _suspect(
        self, key: Key, links: KeptLinks, examples: Indices, evidence: str, gap: str | None = None
    ) -> Suspect:
        values = self._values(key)
        count = values.drop_nulls().n_unique()
        some = values.gather(examples[:, 0]).drop_nulls().unique(maintain_order=True)[:2].to_list()
        where = f"{key.where[0].upper()}{key.where[1:]}"
        what = f"{where} has {counted(count, 'value')}, such as {listed(some)}."
        if gap is not None:
            what = f"Cases that are close in time by {key.where} are alike."
        options = {key.option: key.argument, "gap": gap, "id": key.id_column}
        accept = tuple((name, value) for name, value in options.items() if value is not None)
        firsts = values.gather(examples[:, 0]).is_first_distinct().to_numpy()
        examples = examples[np.argsort(~firsts, kind="stable")[:_MAX_EXAMPLES]]
        return Suspect(key.name, f"{what} {evidence}", accept, links, count, examples)


def _suspected_links(cases: Cases, suspected: SuspectedGroups) -> KeptLinks:
    """The links of the groups that a finder suspects."""
    sizes = list(map(len, suspected.groups))
    numbers = pl.Series(np.repeat(np.arange(len(sizes)) + 1, sizes)).cast(pl.String)
    members = np.concatenate([np.empty(0), *suspected.groups]).astype(np.int32)
    links = links_within_groups(pl.DataFrame({"group": numbers, "case": members}), cases)
    return replace(links, reached=cases.partitions.of(members))


def _lift(trial: Trial) -> float:
    return (trial.observed - trial.chance) / max(1 - trial.chance, 1e-9)


def _information(trial: Trial) -> float:
    return trial.observed * math.log(trial.observed / max(trial.chance, 1e-6))


def _is_no_luck(trial: Trial) -> bool:
    """By Chernoff's bound on the tail of the binomial distribution."""
    missed = 1 - trial.observed
    divergence = _information(trial) + (missed * math.log(missed / (1 - trial.chance)) if missed else 0)
    return trial.asked >= _MIN_ASKED and trial.asked * divergence >= _MIN_SURPRISE


def _is_finer(key: Key, other: Key) -> bool:
    """Whether each value of the key lies within one of the other's, and it has more of them."""
    has_more = len(distinct(key.codes)) > len(distinct(other.codes))
    return key.times is None and has_more and _follows_from(other.codes, key.codes)


def _share_kept(codes: Indices, finer: Indices) -> float:
    """The share of a case's group that is in its finer group too, on average over the cases."""
    codes, finer = codes[codes != NONE], finer[codes != NONE]
    kept = np.bincount(finer + 1)[finer + 1] * (finer != NONE)
    return float(np.mean(kept / np.bincount(codes)[codes]))


def _follows_from(codes: Indices, others: Indices) -> bool:
    """Whether cases with the same value of `others` always have the same code."""
    return len(distinct((others.astype(np.int64) + 1) << 32 | codes + 1)) == len(distinct(others))
