"""The strategies by name, and what a reviewer can ask of them. Light enough for `--help`."""

from dataclasses import dataclass, replace

FEWEST_MOVES, KEEP_SIZES, FEWEST_DROPS = "fewest-moves", "keep-sizes", "fewest-drops"
KEEP_TEST, INTO, NO_REPAIR = "keep-test", "into", "none"
DEFAULT_TIME_LIMIT = 60.0


@dataclass(frozen=True)
class Strategy:
    title: str
    purpose: str


STRATEGIES = {
    KEEP_TEST: Strategy("Keep the test set", "Moves nothing, and excludes the training end of each leak."),
    FEWEST_MOVES: Strategy("Fewest moves", "Keeps every case and moves as few as possible."),
    KEEP_SIZES: Strategy("Keep sizes", "Keeps every case and each partition's size, with the fewest moves."),
    FEWEST_DROPS: Strategy("Fewest drops", "Moves nothing and excludes as few cases as possible."),
    INTO: Strategy("Into one partition", "Sends every mixed component to the same partition."),
    NO_REPAIR: Strategy("None", "Changes nothing."),
}


@dataclass(frozen=True)
class RepairOptions:
    strategy: str = ""  # empty for the default, which depends on the data
    tolerance: int = 0
    balance: bool = False
    into: str | None = None
    protect: tuple[str, ...] = ()
    freeze: tuple[str, ...] = ()
    locked: tuple[str, ...] = ()  # ids that stay as they are, besides those that the review has locked
    time_limit: float = DEFAULT_TIME_LIMIT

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
            "into": self.into or "",
            "protect": list(self.protect),
            "freeze": list(self.freeze),
            "locked": list(self.locked),
            "time_limit": f"{self.time_limit:g}",
        }
        return {name: value for name, value in options.items() if value}

    def flags(self) -> list[str]:
        """The arguments of `inspector repair` that ask for this, apart from locks."""
        flags = ["--strategy", self.strategy]
        if self.tolerance:
            flags += ["--tolerance", str(self.tolerance)]
        if self.balance:
            flags.append("--balance")
        if self.into is not None:
            flags += ["--into", self.into]
        for flag, names in (("--protect", self.protect), ("--freeze", self.freeze)):
            flags += [word for name in names for word in (flag, name)]
        if self.time_limit != DEFAULT_TIME_LIMIT:
            flags += ["--time-limit", f"{self.time_limit:g}"]
        return flags
