"""The score on all, leaked and clean cases, and how far the leaks may have raised it."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from inspector.base.arrays import Flags, Floats, Indices
from inspector.base.codes import NONE
from inspector.base.spelling import option
from inspector.base.words import counted, quoted, shown
from inspector.drawing.palette import Ink
from inspector.split.scoring.predictions import Predictions
from inspector.split.state import SplitState

CAVEAT = "Leaked cases may simply be easier. Only retraining without the leaks measures their true effect."
SCORE_INKS = {"All": Ink.LINK, "Leaked": Ink.WRONG, "Clean": Ink.GOOD}
_RESAMPLES, _SEED = 2000, 0
_MAX_LABELS = 20


class Mean(msgspec.Struct, frozen=True):
    cases: int
    score: float | None  # None where there is no case

    @classmethod
    def of(cls, values: Floats) -> "Mean":
        return cls(len(values), float(values.mean()) if len(values) else None)


class Means(msgspec.Struct, frozen=True):
    all: Mean
    leaked: Mean
    clean: Mean

    @classmethod
    def of(cls, values: Floats, is_leaked: Flags) -> "Means":
        return cls(Mean.of(values), Mean.of(values[is_leaked]), Mean.of(values[~is_leaked]))

    @property
    def inflation(self) -> float | None:
        return (
            None if self.all.score is None or self.clean.score is None else self.all.score - self.clean.score
        )

    def named(self) -> list[tuple[str, Mean]]:
        return [("All", self.all), ("Leaked", self.leaked), ("Clean", self.clean)]


@dataclass(frozen=True, eq=False)
class LeakScore:
    predictions: Predictions
    means: Means
    interval: tuple[float, float] | None  # of the inflation
    by_label: dict[str, Means]  # those with most leaked cases first
    holes: tuple[str, ...]  # in the split's evidence

    @property
    def measure(self) -> str:
        return "Accuracy" if self.predictions.metric is None else f"Mean {shown(self.predictions.metric, 40)}"

    @property
    def title(self) -> str:
        return f"{self.measure} on {quoted(self.predictions.partition)}, from {quoted(self.predictions.name)}"

    def figure(self, mean: Mean) -> str:
        return "–" if mean.score is None else format(mean.score, ".4g" if self.predictions.metric else ".1%")

    def share(self, mean: Mean) -> float:
        """The length of its bar, from 0 to 1. Bars start at zero."""
        return abs(mean.score or 0) / self._longest

    @cached_property
    def _longest(self) -> float:
        every = (each for means in (self.means, *self.by_label.values()) for _, each in means.named())
        return max(1, *(abs(each.score or 0) for each in every))

    @property
    def conclusion(self) -> str:
        inflation = self.means.inflation
        if inflation is None:
            return "Every scored case is leaked, so there is no clean score to compare with."
        if not self.means.leaked.cases:
            return "No scored case is leaked."
        text = f"With the leaked cases, the score differs by {self._gap(inflation)}"
        text += "" if self.predictions.metric else " points"
        if self.interval is None:
            return f"{text}."
        low, high = self.interval
        doubt = ", which includes no difference" if low <= 0 <= high else ""
        return f"{text} (95% interval {self._gap(low)} to {self._gap(high)}{doubt})."

    @property
    def warnings(self) -> list[str]:
        return [
            *self.predictions.faults,
            *(f"Cases that count as clean may not be. {hole}" for hole in self.holes),
        ]

    def lines(self) -> list[str]:
        lines = [f"{self.title}:"]
        lines += [
            f"  {name:<7}{self.figure(mean):>9} on {counted(mean.cases, 'case')}"
            for name, mean in self.means.named()
        ]
        lines += [self.conclusion, CAVEAT]
        if leaked := [(label, means) for label, means in self.by_label.items() if means.leaked.cases]:
            lines.append("By label, those with most leaked cases first:")
            lines += [
                f"  {shown(label)}: "
                + ", ".join(
                    f"{name.lower()} {self.figure(mean)} of {mean.cases:,}" for name, mean in means.named()
                )
                for label, means in leaked[:_MAX_LABELS]
            ]
            lines += [f"  and {len(leaked) - _MAX_LABELS:,} more; {option('json')} lists them all."] * (
                len(leaked) > _MAX_LABELS
            )
        return [*lines, *self.predictions.notes]

    def json(self) -> bytes:
        predictions = self.predictions
        unused = {"unknown": predictions.unknown, "repeated": predictions.repeated}
        return msgspec.json.encode(
            {
                "partition": predictions.partition,
                **msgspec.structs.asdict(self.means),
                "inflation": self.means.inflation,
                "interval": self.interval,
                "by_label": self.by_label,
                "missing": predictions.missing,
                **{key: ids for key, ids in unused.items() if ids},
            }
        )

    def _gap(self, gap: float) -> str:
        return f"{gap:+.3g}" if self.predictions.metric else f"{gap * 100:+.2f}"


def leak_score(state: SplitState, predictions: Predictions) -> LeakScore:
    """The model saw the original partitions, so a review's moves are ignored, and its links count."""
    split, components = state.split, state.in_original_partitions().components
    lead = components.lead
    cases, values = split.cases_of(list(predictions.values)), np.array(list(predictions.values.values()))
    is_leaked = components.mixed[lead[cases]]
    by_label = {}
    if split.labels is not None:
        label = split.labels.codes[cases]
        order = np.argsort(label, kind="stable")
        codes, starts = np.unique(label[order], return_index=True)
        for code, rows in zip(codes.tolist(), np.split(order, starts[1:]), strict=False):
            if code != NONE:
                by_label[split.labels.names[code]] = Means.of(values[rows], is_leaked[rows])
    return LeakScore(
        predictions,
        Means.of(values, is_leaked),
        _interval(lead[cases], values, is_leaked),
        dict(sorted(by_label.items(), key=lambda item: -item[1].leaked.cases)),
        state.assessment.hole_texts,
    )


def _interval(component: Indices, values: Floats, is_leaked: Flags) -> tuple[float, float] | None:
    """A percentile bootstrap over components, since the cases of one are not independent."""
    if is_leaked.all():
        return None
    if not is_leaked.any():
        return 0.0, 0.0
    unit = np.unique(component, return_inverse=True)[1]
    weights = np.ones(len(values)), values, ~is_leaked, values * ~is_leaked
    # Components with equal totals are drawn together, which is the same and far quicker.
    totals, counts = np.unique(
        np.column_stack([np.bincount(unit, each) for each in weights]), axis=0, return_counts=True
    )
    random = np.random.RandomState(_SEED)  # unlike the newer generators, its stream is fixed for good
    sums = np.array(
        [random.multinomial(counts.sum(), counts / counts.sum()) @ totals for _ in range(_RESAMPLES)]
    )
    cases, total, clean_cases, clean_total = sums[sums[:, 2] > 0].T
    low, high = np.quantile(total / cases - clean_total / clean_cases, [0.025, 0.975])
    return float(low), float(high)
