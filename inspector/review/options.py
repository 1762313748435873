"""The options of the commands that work on a review of any kind."""

from dataclasses import dataclass, replace
from pathlib import Path

from inspector.base.errors import refusal
from inspector.base.options import Given, all_options, declared, filled, recorded
from inspector.base.spelling import option

DEFAULT_TIME_LIMIT = 60.0


@dataclass(frozen=True)
class ApplyOptions:
    source: Path | None = declared(
        "source", "PATH", "Where the data set is now. Default: where it was imported from."
    )
    link: bool = declared("link", "", "Make hard links in place of copies.", False)
    ignore: tuple[str, ...] = declared(
        "ignore", "GLOB", "Copy these files as they are, even if the correction makes them out of date.", ()
    )
    workers: int | None = declared("workers", "N", "Processes that write a corpus. Default: one a core.")
    scheduler: str | None = declared("scheduler", "ADDRESS", "Write a corpus's shards on this Dask cluster.")


@dataclass(frozen=True)
class ScoreOptions:
    """How to read a model's predictions on a split."""

    id: str | None = declared(
        "id", "COL", "The predictions' column of ids. With none, rows are in the partition's order."
    )
    prediction: str | None = declared(
        "prediction", "COL", "The column of predicted labels. Default: prediction."
    )
    metric: str | None = declared(
        "metric", "COL", "A column of numbers to average, in place of a predicted label."
    )
    partition: str | None = declared(
        "partition", "NAME", "The partition to score. Default: the one that keep-test freezes."
    )
    encoding: str | None = declared("encoding", "NAME", "The predictions' encoding, if it is not Unicode.")


@dataclass(frozen=True)
class PlanOptions:
    """What a reviewer can ask of a repair. A kind refuses the options that it does not know."""

    strategy: str = declared(
        "strategy",
        "S",
        "For a split: keep-test (the default), "
        "fewest-moves (the default for folds), keep-sizes, fewest-drops, "
        "into or none. For picture tasks: reject-warnings (the default) or reject-errors.",
        "",
    )
    tolerance: int = declared("tolerance", "N", "keep-sizes: cases that a size may differ by.", 0)
    balance: bool = declared(
        "balance", "", "keep-sizes: keep each label's count in each partition too.", False
    )
    into: str | None = declared("into", "PARTITION", "into: where mixed components go.")
    protect: tuple[str, ...] = declared("protect", "PARTITION", "None of its cases is moved or excluded.", ())
    freeze: tuple[str, ...] = declared("freeze", "PARTITION", "Nothing leaves it, and nothing enters.", ())
    locked: tuple[str, ...] = ()  # ids that stay as they are, besides those that the review has locked
    time_limit: float = declared(
        "time-limit", "SECONDS", f"How long to search. Default: {DEFAULT_TIME_LIMIT:g}.", DEFAULT_TIME_LIMIT
    )
    dedupe: bool = declared(
        "dedupe", "", "Also exclude duplicates within each partition that is not frozen.", False
    )


@dataclass(frozen=True)
class RepairRequest:
    """A whole repair: its options, and the files that it reads."""

    plan: PlanOptions = PlanOptions()
    lock: Path | None = declared("lock", "FILE", "Ids, one a line, of cases that stay as they are.")
    carry: tuple[Path, ...] = declared(
        "carry", "EXPORT_DIR", "First apply an earlier review's decisions.", ()
    )
    predictions: object = declared(
        "predictions", "FILE", "Add the score with and without leaks to the export."
    )
    scoring: ScoreOptions = ScoreOptions()

    @property
    def paths(self) -> list[Path]:
        return [each for each in (self.lock, *self.carry, self.predictions) if isinstance(each, Path)]

    @property
    def names(self) -> list[str]:
        """The options that were given."""
        files = {"lock": self.lock or self.plan.locked or None, "predictions": self.predictions}
        return [*recorded(self.plan), *(name for name, value in files.items() if value is not None)]


REPAIR_OPTIONS = all_options(PlanOptions, RepairRequest, ScoreOptions)


def repair_request(given: Given) -> RepairRequest:
    """From `REPAIR_OPTIONS`."""
    request = replace(
        filled(RepairRequest, given), plan=filled(PlanOptions, given), scoring=filled(ScoreOptions, given)
    )
    if request.predictions is None and (unused := list(recorded(request.scoring))):
        raise refusal("", f"{option(unused[0])} needs {option('predictions')}.", "Add that, or leave it out.")
    return request
