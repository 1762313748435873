"""The sentence that says what a split's verdict rests on."""

from inspector.base.words import counted, listed, quoted, shown
from inspector.split.format.metadata import Coverage, FinderRecord, ScanRecord, SourceRecord
from inspector.split.model import Split
from inspector.split.verdict.holes import Record
from inspector.split.verdict.suspects import accepted_sources, dismissal

_MAX_SOURCES = 5
_THRESHOLDS = {"min-score": "at least", "max-score": "at most"}


def declared_basis(split: Split) -> str:
    """For a split that the user wrote."""
    if not len(split.links):
        return "Nothing was compared: the file declares no link."
    names = [] if split.evidence is None else split.evidence.sources.names.to_list()
    sources = f", from {listed(names, _MAX_SOURCES)}" if names else ""
    return f"It rests on the {counted(len(split.links), 'link')} that the file declares{sources}."


def recorded_basis(record: Record) -> str:
    """For a split that an import or a scan made."""
    stored, partitions, links = record.stored, record.partitions, record.links
    imports, coverage = stored.imports, stored.coverage or Coverage()
    columns = (column for each in imports for column in each.values_of("group"))
    patterns = (pattern for each in imports for pattern in each.values_of("group-from"))
    sources = [
        *([_scan_text(stored.scan)] if stored.scan else []),
        *(f"the groups that {quoted(pattern)} finds in names" for pattern in dict.fromkeys(patterns)),
        *(f"the group column {quoted(column)}" for column in dict.fromkeys(columns)),
        *accepted_sources(stored),
        *dict.fromkeys(map(_described, stored.link_files)),
    ]
    if any(each.same_id_links for each in imports):
        sources.append("cases with the same id")
    if any(each.same_file_links for each in imports):
        sources.append("cases with the same file")
    if any(each.declared_links for each in imports):
        sources.insert(0, "the split's own declaration")
    if not sources and not links and not coverage.searched:
        return "Nothing was compared: the import had no link file and no group column."
    if len(sources) > _MAX_SOURCES:
        sources[_MAX_SOURCES:] = [counted(len(sources) - _MAX_SOURCES, "more source")]
    text = f"It rests on {counted(links, 'link')}"
    if sources:
        text += f" from {' and '.join(sources)}"
    if coverage.searched:
        is_all = set(coverage.searched) >= set(partitions)
        searched = "every partition" if is_all else listed(coverage.searched)
        text += f", and on the statement at import that the search compared {searched} with the rest"
    if stored.against and stored.is_corpus:
        shards = counted(len(stored.against.shards), "shard")
        text += (
            f". The scan searched {counted(stored.against.documents, 'document')} in {shards}, "
            "and those with a hit are the cases"
        )
    elif stored.against:
        text += f". Only pairs with {listed(stored.benchmarks)} count, and none within one source"
    return f"{text}.{_sought(stored.scan) if stored.scan else ''}{dismissal(stored)}"


def _sought(scan: ScanRecord) -> str:
    """The kinds of leak that the scan looked for, and those that it did not. It claims no recall."""
    kinds = [shown(finder.seeks) for finder in scan.finders]
    if not kinds or not all(kinds):
        return ""
    sought = f"{', '.join(kinds[:-1])} and {kinds[-1]}" if kinds[1:] else kinds[0]
    skipped = [f"{shown(seeks)} (the {shown(name)} finder)" for name, seeks in scan.not_run.items()]
    others = f"{', '.join(skipped)} or any other kind" if skipped else "any other kind"
    return f" The scan looked for {sought}. It did not look for {others} of leak."


def _scan_text(scan: ScanRecord) -> str:
    columns = list(dict.fromkeys(name for finder in scan.finders for name in finder.columns))
    of_what = f" of the {'columns' if columns[1:] else 'column'} {listed(columns)}" if columns else ""
    return f"a scan{of_what} ({'; '.join(map(_finder_text, scan.finders))})"


def _finder_text(finder: FinderRecord) -> str:
    return finder.name if finder.threshold is None else f"{finder.name} at {finder.threshold:g}"


def _described(source: SourceRecord) -> str:
    bounds = [
        f"{words} {source.options[flag]}" for flag, words in _THRESHOLDS.items() if flag in source.options
    ]
    if not bounds:
        return quoted(source.name)
    score = (
        f"{source.options.get('score', 'score')} {' and '.join(each.removesuffix('.0') for each in bounds)}"
    )
    return f"{quoted(source.name)} ({shown(score)})"
