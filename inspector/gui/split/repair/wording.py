"""A compared plan in words: its name, its row of the table, and its description."""

from inspector.base.errors import InputError
from inspector.base.words import listed, quoted, shown
from inspector.drawing.palette import Ink
from inspector.gui.split.repair.comparison import Entry
from inspector.gui.table import Cell, Column
from inspector.gui.theme import icon
from inspector.split.cautions import NOTABLE_PERCENT
from inspector.split.repair.advice import Recommendation
from inspector.split.repair.options import KEEP_SIZES, RepairOptions
from inspector.split.repair.plan import NoPlan, Plan
from inspector.split.repair.planner import STRATEGIES

COLUMNS = [
    Column("Strategy", 164),
    Column("Moved", 68, numeric=True),
    Column("Excluded", 72, numeric=True),
    Column("Largest loss"),
    Column("Sizes after", 140),
    Column("Label shift", 80, numeric=True),
    Column("Proof", 104),
    Column("Warnings", 72),
]
STATUS_COLUMN, LABELS_COLUMN = 3, 5
_MAX_SIZES = 3


def title(entry: Entry) -> str:
    """A nearest plan stands beside its strategy's own row, so it has another name."""
    options = entry.options
    name = STRATEGIES[options.strategy].title if options.into is None else f"Into {shown(options.into, 30)}"
    if not entry.is_nearest:
        return name
    is_wider = options.strategy == KEEP_SIZES and options.tolerance > entry.asked.tolerance
    return "Closest sizes" if is_wider else f"{name}, eased"


def concession(asked: RepairOptions, eased: RepairOptions) -> str:
    """What the nearest plan gives up."""
    kept = {*eased.protect, *eased.freeze}
    lifted = [name for name in (*asked.protect, *asked.freeze) if name not in kept]
    parts = [
        STRATEGIES[eased.strategy].title.lower() * (eased.strategy != asked.strategy),
        f"sizes within {eased.tolerance:,}" * (eased.tolerance > asked.tolerance),
        f"{listed(lifted, 2)} unprotected" * bool(lifted),
    ]
    return ", ".join(filter(None, parts)) or "the best found"


def cells(entry: Entry, is_recommended: bool) -> list[Cell | str]:
    """The entry's row. Without a plan, its status goes in one cell that spans the later columns."""
    outcome = entry.outcome
    name = Cell(title(entry), icon=icon("arrow-right-bottom") if entry.is_nearest else None)
    if is_recommended:
        name = Cell(name.text, icon=icon("star", Ink.PRIMARY), tip=f"{name.text} is recommended.")
    if isinstance(outcome, Plan):
        counts = [Cell(f"{n:,}", None if n else Ink.MUTED) for n in (outcome.moved, outcome.excluded)]
        others = (cell(outcome) for cell in (_sizes, _labels, _proof, _warnings))
        return [name, *counts, _loss(outcome), *others]
    if outcome is None:
        status = Cell("Planning…", Ink.MUTED, icon("timer-sand"))
    elif isinstance(outcome, NoPlan):
        more = _way_out(outcome) if outcome.nearest else outcome.reason
        status = Cell(f"{outcome.headline}. {more}", Ink.MUTED, icon("cancel", Ink.WRONG))
    else:
        status = Cell(str(outcome), Ink.WRONG, icon("alert-circle", Ink.WRONG))
    return [name._replace(colour=Ink.MUTED), "", "", status, "", "", "", ""]


def account(entry: Entry) -> tuple[str, str]:
    """A heading and a few sentences."""
    outcome, purpose = entry.outcome, STRATEGIES[entry.options.strategy].purpose
    if outcome is None:
        return f"{title(entry)}: planning…", purpose
    if isinstance(outcome, InputError):
        return f"{title(entry)}: planning failed", str(outcome)
    if isinstance(outcome, NoPlan):
        return f"{title(entry)}: {outcome.headline.lower()}", f"{outcome.reason} {_way_out(outcome)}"
    if entry.is_nearest:
        purpose = f"The nearest to what you asked for: {concession(entry.asked, outcome.options)}."
    heading = ", and ".join(filter(None, [f"{title(entry)}: {outcome.headline}", outcome.largest_loss]))
    shift = f"The label that shifts most: {outcome.label_shift}." if outcome.label_shift else ""
    test_set = outcome.frozen_lines or outcome.evaluation_lines[:2]
    return heading, " ".join([purpose, *test_set, outcome.proof, outcome.label_loss or shift]).strip()


def second_thought(found: Recommendation, can_redraw: bool) -> str:
    """What speaks against the recommended plan, and the other way to go."""
    if found.catch:
        return found.catch + " A new split lets you choose larger shares." * can_redraw
    if found.lossless:
        name = STRATEGIES[found.lossless.options.strategy].title
        return f"If the test set may change, {name} loses no case: it {found.lossless.headline}."
    return ""


def _way_out(outcome: NoPlan) -> str:
    if outcome.nearest is None:
        return outcome.remedy
    return f"Nearest: {concession(outcome.options, outcome.nearest.options)}."


def is_notable(plan: Plan, partition: int) -> bool:
    """Whether the partition ends up much smaller. Cases that are swapped for others are no loss."""
    before = plan.sizes_before[partition]
    return (before - plan.sizes[partition]) * 100 > before * NOTABLE_PERCENT


def _loss(plan: Plan) -> Cell:
    hit = plan.hardest_hit
    if hit is None:
        return Cell("none", Ink.MUTED)
    lost, size, name = plan.lost(hit), plan.sizes_before[hit], plan.partitions[hit]
    if plan.swaps(hit):
        tip = f"{lost:,} leave {quoted(name)}, and {plan.gained(hit):,} enter."
        return Cell(f"swaps {lost:,} of {size:,} in {name}", tip=tip)
    cell = Cell(
        f"{lost:,} of {size:,} in {name}", tip=f"{quoted(name)} loses {lost / size:.2%} of its cases."
    )
    return cell._replace(colour=Ink.WARN, icon=icon("alert", Ink.WARN)) if is_notable(plan, hit) else cell


def _sizes(plan: Plan) -> Cell:
    rows = list(zip(plan.partitions, plan.sizes_before, plan.sizes, strict=True))
    tip = "\n".join(f"{shown(name, 40)}: {before:,} → {after:,}" for name, before, after in rows)
    if plan.sizes == plan.sizes_before:
        return Cell("unchanged", Ink.MUTED, tip=tip)
    if len(rows) > _MAX_SIZES:
        return Cell(f"{min(plan.sizes):,} to {max(plan.sizes):,}", tip=tip)
    return Cell(" / ".join(f"{size:,}" for size in plan.sizes), tip=tip)


def _labels(plan: Plan) -> Cell:
    shift = plan.label_shift
    if shift is None:
        return Cell("none", Ink.MUTED, tip="Every label keeps its share of every partition.")
    points = f"{shift.points:.1f}" if shift.points >= 0.05 else "<0.1"
    return Cell(f"{points} pts", tip=f"The largest change in a label's share: {shift}.")


def _proof(plan: Plan) -> Cell:
    if plan.optimal:
        return Cell("optimal", Ink.GOOD, icon("check-decagram", Ink.GOOD), plan.proof)
    if plan.gap is None:
        return Cell("no search", Ink.MUTED, tip=plan.proof)
    return Cell(
        f"gap {plan.gap:,}" if plan.gap else "fewest",
        Ink.WARN,
        icon("timer-alert-outline", Ink.WARN),
        plan.proof,
    )


def _warnings(plan: Plan) -> Cell:
    if not plan.warnings:
        return Cell("none", Ink.MUTED)
    return Cell(f"{len(plan.warnings)}", Ink.WARN, icon("alert", Ink.WARN), "\n".join(plan.warnings))
