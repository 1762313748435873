"""Plan a new split of a scanned data set, and say what it reaches."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from inspector.base.arrays import Flags, Floats, Indices, distinct, leads
from inspector.base.codes import NONE, codes_in
from inspector.base.errors import Fault, InputError, refusal
from inspector.base.spelling import option
from inspector.base.words import counted, listed, quoted, shown
from inspector.data.cases import Cases
from inspector.data.names import rank_of
from inspector.data.partitions import ONE_PARTITION
from inspector.evidence.times import TIME_GROUP, case_times
from inspector.split.cautions import few_groups
from inspector.split.dealing.balance import deal
from inspector.split.dealing.options import DrawOptions
from inspector.split.dealing.timeline import cut_by_time
from inspector.split.edits.decisions import EXCLUDED
from inspector.split.format.suspects import ACCEPTED
from inspector.split.model import Categories, Links
from inspector.split.state import SplitState
from inspector.split.suspects import shared_key
from inspector.split.verdict.suspects import SUSPECT

_MAX_CLASSES, _BINS = 50, 10  # a numeric label with more values is balanced by its deciles
_NOTABLE, _HOPELESS = 0.1, 0.5  # a partition that lacks this much of its share is warned of, or refused
_WAYS_OUT = (
    f"Ask for other {option('sizes')} or fewer {option('folds')}, "
    f"or join fewer cases, with a higher {option('threshold')} or a finer group."
)
_MAX_LABEL_LINES = 12


class OpenSuspectError(InputError):
    """No split is drawn while a suspect has no answer. Each fault is the question about one."""


@dataclass(frozen=True, eq=False)
class Draw:
    """A new split that has not been written yet."""

    state: SplitState  # before the draw
    cases: Cases
    options: DrawOptions
    shares: dict[str, float]  # as they were asked for, by partition
    partition: Indices  # for each case of the state: its place in `shares`, or EXCLUDED
    component: Indices  # for each case of the state, without the links of time
    labels: Categories | None  # the classes that are balanced
    time: tuple[str, str] | None  # the column and the gap

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.shares)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.partition + 1, minlength=len(self.shares) + 1)[1:].tolist())

    @property
    def group_counts(self) -> list[int]:
        """How many unrelated groups (components) each partition gets."""
        return [len(distinct(self.component[self.partition == code])) for code in range(len(self.shares))]

    @property
    def left_out(self) -> int:
        """The cases that a split by time loses."""
        return int(np.count_nonzero(self.state.partition != EXCLUDED)) - sum(self.sizes)

    @cached_property
    def label_counts(self) -> Indices:
        """A row for each label and a column for each partition."""
        counts = np.zeros((len(self.labels.names) if self.labels else 0, len(self.shares)), np.int64)
        if self.labels:
            counts_here = (self.labels.codes != NONE) & (self.partition != EXCLUDED)
            np.add.at(counts, (self.labels.codes[counts_here], self.partition[counts_here]), 1)
        return counts

    @property
    def label_error(self) -> float:
        """The most cases by which a label's count in a partition differs from its share."""
        wanted = np.outer(self.label_counts.sum(axis=1), list(self.shares.values()))
        return float(np.abs(self.label_counts - wanted).max(initial=0))

    @property
    def headline(self) -> str:
        total, sizes = sum(self.sizes), np.bincount(self.component[self.partition != EXCLUDED])
        if self.time is not None:
            how = f"in the order of {quoted(self.time[0])}, with {self.left_out:,} more left out at the cuts"
            return f"Split {counted(total, 'case')} {how}."
        components = (
            f"{counted(len(sizes.nonzero()[0]), 'whole component')} (the largest has {sizes.max():,})"
        )
        return f"Split {counted(total, 'case')} in {components}, with seed {self.options.seed}."

    def lines(self) -> list[str]:
        """What it reaches, apart from its warnings."""
        lines = [self.headline]
        for (name, share), size in zip(self.shares.items(), self.sizes, strict=True):
            lines.append(
                f"  {name}: {counted(size, 'case')}, {size / sum(self.sizes):.1%} (asked for {share:.1%})"
            )
        if self.labels:
            error = counted(int(np.ceil(self.label_error - 1e-9)), "case")
            lines.append(f"Each label is within {error} of its share in each partition:")
            commonest = np.argsort(-self.label_counts.sum(axis=1), kind="stable")
            for code in commonest[:_MAX_LABEL_LINES].tolist():
                counts = " / ".join(f"{count:,}" for count in self.label_counts[code])
                lines.append(f"  {shown(self.labels.names[code])}: {counts}")
            lines += [f"  and {len(commonest) - _MAX_LABEL_LINES:,} more"] * (
                len(commonest) > _MAX_LABEL_LINES
            )
        return lines

    @property
    def warnings(self) -> list[str]:
        """Where it falls short of what was asked, and the holes in the evidence that it rests on."""
        warnings = []
        if self.shortfall.max() > _NOTABLE:
            warnings.append(f"The sizes are not as asked. {self.obstacle}")
        warnings += few_groups(self.state.split, self.names, self.partition, self.component)
        wanted = self._labels_among(self.label_counts.sum(axis=1) > 0)
        for code, name in enumerate(self.names):
            if absent := sorted(wanted - self._labels_among(self.label_counts[:, code] > 0)):
                warnings.append(f"No case of {quoted(name)} has the label {listed(absent, 5)}.")
        return warnings + doubts(self.state)

    def _labels_among(self, chosen: Flags) -> set[str]:
        """A picture with boxes has each class of its list."""
        names = self.labels.names.filter(chosen).to_list() if self.labels else []
        return set(names) if self.state.labels else {each for name in names for each in name.split(", ")}

    @property
    def obstacle(self) -> str:
        """Why the sizes cannot be met: the largest component, and the links that hold it together."""
        sizes = np.bincount(self.component[self.state.partition != EXCLUDED])
        members, total = np.flatnonzero(self.component == sizes.argmax()), int(sizes.sum())
        if self.time is not None and len(members) < _NOTABLE * total:
            return f"The times in {quoted(self.time[0])} are too few, or the gap is too long."
        first, count = quoted(self.state.split.short_id(members[0])), np.count_nonzero(sizes)
        joined = f", joined by {sources}" if (sources := _sources(self.state, members)) else ""
        return (
            f"Related cases stay together, and they form {counted(int(count), 'group')}. "
            f"That of {first} has {len(members):,} of the {total:,} cases{joined}."
        )

    @property
    def shortfall(self) -> Floats:
        """For each partition, the part of its share that it lacks. Rounding is no shortfall."""
        wanted = np.array(list(self.shares.values())) * sum(self.sizes)
        shortfall: Floats = (np.floor(wanted) - self.sizes) / np.maximum(wanted, 1)
        return shortfall

    @property
    def is_hopeless(self) -> bool:
        return not all(self.sizes) or bool(self.shortfall.max() > _HOPELESS)

    def by_row(self) -> pl.Series:
        """The partition of each row of the source, or null."""
        names = pl.Series("partition", [*self.names, None])
        return names.gather(self.partition[codes_in(self.cases.ids, self.state.split.ids)])


def plan_draw(state: SplitState, cases: Cases, options: DrawOptions) -> Draw:
    """`cases` are those that the state's split was made from. Cases that a review has excluded stay out.

    Raises OpenSuspectError while a suspect has no answer, and InputError for sizes that cannot be met.
    """
    shares, time = options.shares(), time_of(state)
    if time is not None:
        shares = dict(sorted(shares.items(), key=lambda item: rank_of(item[0])))
    if questions := [hole.text for hole in state.assessment.holes if hole.kind == SUSPECT]:
        raise OpenSuspectError("", [Fault("", text) for text in questions])
    rows, stays = codes_in(state.split.ids, cases.ids), np.flatnonzero(state.partition != EXCLUDED)
    component = leads(len(rows), _lasting_links(state).ends)
    units = np.unique(component[stays], return_inverse=True)[1]
    labels, partition = _labels(state, cases, rows), np.full(len(rows), EXCLUDED, np.int32)
    weights = np.array(list(shares.values()))
    if time is not None:
        times = case_times(cases, time[0])
        partition[stays] = cut_by_time(times.values[rows[stays]], times.gap(time[1]), units, weights)
    elif (count := int(units.max(initial=NONE)) + 1) < len(shares):
        cause = (
            f"The cases form only {counted(count, 'component')}, which cannot fill {len(shares)} partitions."
        )
        raise refusal(cases.table.file, cause, _WAYS_OUT)
    else:
        label = np.full(len(stays), NONE) if labels is None else labels.codes[stays]
        partition[stays] = deal(units, label, weights, options.seed)
    draw = Draw(state, cases, options, shares, partition, component, labels, time)
    if draw.is_hopeless and labels is not None and time is None:
        # With few components, spreading the labels can cost the sizes, which come first.
        partition = partition.copy()
        partition[stays] = deal(units, np.full(len(stays), NONE), weights, options.seed)
        draw = replace(draw, partition=partition)
    if draw.is_hopeless:
        name = draw.names[int(np.argmin(draw.sizes) if not all(draw.sizes) else draw.shortfall.argmax())]
        size, wanted = draw.sizes[draw.names.index(name)], round(shares[name] * sum(draw.sizes))
        cause = (
            f"{quoted(name)} would get {counted(size, 'case')}, "
            f"where its share is {wanted:,}. {draw.obstacle}"
        )
        raise refusal(cases.table.file, cause, _WAYS_OUT)
    return draw


def doubts(state: SplitState) -> list[str]:
    """The holes in the evidence that a new split would have too."""
    return [hole.text for hole in state.assessment.holes if hole.kind != ONE_PARTITION]


def time_of(state: SplitState) -> tuple[str, str] | None:
    """The column of times and the gap, if an option or an accepted suspect gave them."""
    given = [record.options for record in state.split.metadata.imports]
    given[:0] = [dict(each.accept) for each in state.suspects if each.answer == ACCEPTED]
    timed = [options for options in given if "time" in options]
    return (str(timed[-1]["time"]), str(timed[-1].get("gap", 0))) if timed else None


def _lasting_links(state: SplitState, cases: Indices | None = None) -> Links:
    """The links that a draw must keep whole. A split by time cuts the links of time, and leaves a gap."""
    links, evidence = state.links(cases), state.split.evidence
    if evidence is None or time_of(state) is None:
        return links
    return links[~np.append(evidence.groups.names.str.contains(TIME_GROUP).to_numpy(), False)[links.group]]


def _sources(state: SplitState, cases: Indices) -> str:
    """The accepted suspects, finders, columns and files whose links join these cases."""
    if (evidence := state.split.evidence) is None:
        return ""
    accepted = [
        shared_key(each)
        for each in state.suspects
        if each.answer == ACCEPTED
        and each.name in state.index.suspected
        and np.isin(state.index.suspected[each.name].ends, cases).any()
    ]
    origin = _lasting_links(state, cases).origin
    codes = np.unique(evidence.sources.codes[origin[origin != NONE]])
    names = evidence.sources.names.gather(codes[codes != NONE]).to_list()
    return " and ".join([*accepted, *[listed(names)] * bool(names)])


def _labels(state: SplitState, cases: Cases, rows: Indices) -> Categories | None:
    """A picture with boxes counts under its list of classes, and a measurement under its decile."""
    labels = state.labels
    if labels is None and "classes" in cases.table.cells.columns:
        labels = Categories.of(cases.table.column("classes").gather(rows).replace("", None))
    if labels is None or not len(labels.names):
        return None
    numbers = labels.names.cast(pl.Float64, strict=False)
    if len(numbers) <= _MAX_CLASSES or numbers.null_count():
        return labels
    if (numbers % 1 == 0).all() and 2 * len(numbers) <= len(rows):  # numbered classes
        return labels
    values = labels.column().cast(pl.Float64)
    decile = (values.rank("min") - 1) * _BINS // values.count() + 1
    return Categories.of("decile " + decile.cast(pl.String).str.zfill(2))
