"""report.html: one page for whoever signs off, with no script and no network."""

import base64
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

import jinja2
from markupsafe import Markup

from inspector.base import VERSION
from inspector.base.folders import RESOURCES
from inspector.base.spelling import AS_FLAGS
from inspector.base.words import shown
from inspector.drawing.palette import LIGHT, Ink
from inspector.drawing.svg import scene_svg
from inspector.review.events import Event
from inspector.review.kind import Bar, Figure
from inspector.review.review import AnyReview

_MAX_EVENTS, _MAX_ORIGINS = 300, 50


def report_html(review: AnyReview, reviewer: str, guarded_cells: int, *, is_signed: bool) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "shown": shown,
        "svg": _svg,
        "base64": lambda data: base64.b64encode(data).decode(),
    }
    environment.tests["bar"] = lambda cell: isinstance(cell, Bar)
    template = environment.from_string((RESOURCES / "report.html").read_text(encoding="utf-8"))
    trail = review.trail
    page = template.render(
        review=review,
        verdict=review.verdict,
        reviewers=list(dict.fromkeys([*trail.reviewers, reviewer.strip()])),
        sections=review.kind.report(review.outcome),
        deciders=_deciders(review),
        events=_listed(trail.events),
        is_signed=is_signed,
        max_origins=_MAX_ORIGINS,
        standing=set(trail.standing),
        guarded_cells=guarded_cells,
        ink={ink.value: LIGHT[ink] for ink in Ink},
        palette=LIGHT,
        now=datetime.now(UTC),
        version=VERSION,
    )
    return AS_FLAGS(page)


def _deciders(review: AnyReview) -> list[tuple[str, str]]:
    """Each person, with what their standing decisions changed. A carried one counts for its first author."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    has_verbs = review.kind.change_columns[0] == "change"
    for event, row, author in review.standing_decisions():
        counts[author.reviewer][str(row[0]) if has_verbs else event.action] += 1
    return [
        (name, ", ".join(f"{what}: {count:,}" for what, count in done.most_common()))
        for name, done in counts.items()
    ]


def _listed(events: Sequence[Event]) -> Sequence[Event]:
    """The events to list. Where there are too many, those with a reason and the latest are kept."""
    chosen = sorted(events, key=lambda event: (bool(event.reason), event.seq))[-_MAX_EVENTS:]
    return sorted(chosen, key=lambda event: event.seq)


def _svg(figure: Figure) -> Markup:
    return Markup(scene_svg(figure.scene, *((860, 480) if figure.wide else (420, 300))))
