"""The request behind a check, changed one option at a time by the controls and by the answers to holes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from inspector.base.options import Option, options_of
from inspector.data.options import CaseOptions
from inspector.evidence.finders.finder import VECTORS
from inspector.evidence.finders.registry import FINDERS, chosen_finders
from inspector.evidence.options import FindOptions
from inspector.review.review import AnyReview
from inspector.split.applying.source import recorded_options
from inspector.split.building.request import ImportRequest, LinkSources, ScanRequest
from inspector.split.format.metadata import Metadata
from inspector.split.judging.viewing import has_contents

_READING, _FINDING = (
    {each.name: each for each in options_of(record)} for record in (CaseOptions, FindOptions)
)
_SEARCHED = {each.name: each for each in options_of(LinkSources) if each.name == "searched"}
OPTIONS: Mapping[str, Option] = _READING | _FINDING | _SEARCHED


def value_of(request: ScanRequest, name: str) -> Any:
    """The value of the option that has this name on the command line."""
    holder = request.reading.options if name in _READING else request.finding
    return getattr(request.reading if name in _SEARCHED else holder, OPTIONS[name].field)


def with_value(request: ScanRequest, name: str, given: object) -> ScanRequest:
    """None gives the default. Raises InputError for a value that the option does not take."""
    change, reading = {OPTIONS[name].field: OPTIONS[name].value(given)}, request.reading
    if name in _READING:
        return replace(request, reading=replace(reading, options=replace(reading.options, **change)))
    if name in _SEARCHED:
        return replace(request, reading=replace(reading, **change))
    finding = replace(request.finding, **change)
    chosen = [each.name for each in chosen_finders(finding.by)]
    thresholds = {
        finder: threshold
        for finder, threshold in finding.thresholds.items()
        if finder in chosen and threshold != FINDERS[finder].threshold
    }
    finding = replace(finding, thresholds=thresholds)
    return replace(request, reading=replace(reading, more_inputs=tuple(finding.paths)), finding=finding)


def with_options(request: ScanRequest, options: Iterable[tuple[str, str]]) -> ScanRequest:
    """As if they were added to the command line: a repeatable option keeps the values that it has."""
    for name, text in options:
        before = value_of(request, name)
        before = list(before.items()) if isinstance(before, Mapping) else before
        is_added = OPTIONS[name].repeats
        request = with_value(request, name, list(dict.fromkeys([*before, text])) if is_added else text)
    return request


def with_finders(request: ScanRequest, wanted: Iterable[str], unwanted: Iterable[str]) -> ScanRequest:
    """Choose among the finders that suit the cases. All are named only if a default one is left out."""
    if any(FINDERS[name].is_default for name in unwanted):
        return with_value(request, "by", list(wanted))
    return with_value(request, "by", [f"+{name}" for name in wanted if not FINDERS[name].is_default])


def request_behind(review: AnyReview) -> ScanRequest | None:
    """The scan that would give the review's split again, or None where its cases hold nothing to compare.

    A split does not say where its link files, vectors and benchmarks are. With any, it is scanned itself.
    """
    split = review.outcome.first.split
    stored: Metadata = split.metadata
    finders = [each for each in (stored.scan.finders if stored.scan else ()) if each.name in FINDERS]
    source = review.kind.find_dataset(review.outcome, review.path)
    is_repeatable = all(FINDERS[each.name].compares is not VECTORS for each in finders)
    is_repeatable = is_repeatable and stored.against is None
    if source is not None and len(stored.imports) == 1 and not stored.link_files and is_repeatable:
        request = ScanRequest(ImportRequest(source, recorded_options(stored.imports[0])))
    elif has_contents(split) and not stored.is_corpus and review.path.is_file():
        request = ScanRequest(ImportRequest(review.path))
    else:
        return None
    names = [each.name for each in finders if FINDERS[each.name].compares is not VECTORS]
    not_run = [name for name in (stored.scan.not_run if stored.scan else ()) if name in FINDERS]
    thresholds = {each.name: each.threshold for each in finders if each.threshold and each.name in names}
    return with_value(with_finders(request, names, not_run), "threshold", thresholds)
