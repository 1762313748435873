"""What a reviewer can ask of a repair."""

from dataclasses import dataclass, replace

from inspector.base.options import Recorded, as_arguments
from inspector.base.spelling import option
from inspector.review.options import DEFAULT_TIME_LIMIT, PlanOptions

FEWEST_MOVES, KEEP_SIZES, FEWEST_DROPS = "fewest-moves", "keep-sizes", "fewest-drops"
KEEP_TEST, INTO = "keep-test", "into"


@dataclass(frozen=True)
class RepairOptions(PlanOptions):
    """An empty strategy is the default one, which depends on the data."""

    def for_strategy(self, strategy: str) -> "RepairOptions":
        """The same constraints under another strategy, less the options that mean nothing to it."""
        return replace(
            self,
            strategy=strategy,
            tolerance=self.tolerance if strategy == KEEP_SIZES else 0,
            balance=self.balance and strategy == KEEP_SIZES,
            into=self.into if strategy == INTO else None,
        )

    def recorded(self) -> dict[str, str | list[str]]:
        """For the trail, which holds no fractions. An option that is not in use is left out."""
        options: dict[str, str | list[str]] = {
            "strategy": self.strategy,
            "tolerance": str(self.tolerance) if self.strategy == KEEP_SIZES else "",
            "balance": "true" if self.balance else "",
            "dedupe": "true" if self.dedupe else "",
            "into": self.into or "",
            "protect": list(self.protect),
            "freeze": list(self.freeze),
            "locked": list(self.locked),
            "time_limit": f"{self.time_limit:g}",
        }
        return {name: value for name, value in options.items() if value}

    @property
    def constraints(self) -> tuple[tuple[str, ...], ...]:
        """What the reviewer has protected, frozen and locked."""
        return self.protect, self.freeze, self.locked

    def flags(self) -> list[str]:
        """The arguments of `inspector repair` that ask for this, apart from locks."""
        return as_arguments(self._given())

    def mentions(self) -> str:
        """The same for a message, which each front end spells in its own way."""
        return " ".join(
            option(name, None if item is True else item)
            for name, value in self._given().items()
            for item in (value if isinstance(value, list) else [value])
        )

    def _given(self) -> Recorded:
        given: Recorded = {
            "strategy": self.strategy,
            "tolerance": self.tolerance,
            "balance": self.balance,
            "dedupe": self.dedupe,
            "into": self.into or "",
            "protect": list(self.protect),
            "freeze": list(self.freeze),
            "time-limit": "" if self.time_limit == DEFAULT_TIME_LIMIT else f"{self.time_limit:g}",
        }
        return {name: value for name, value in given.items() if value}
