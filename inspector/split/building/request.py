"""A whole import or scan as one typed value, made from the options that a front end was given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from inspector.base.errors import refusal
from inspector.base.options import Given, all_options, declared, filled
from inspector.base.spelling import option
from inspector.data.options import CaseOptions, InMemory, Input
from inspector.evidence.options import FilterOptions, FindOptions, LinkOptions, MatchOptions, ReadOptions

ALL = "all"  # in place of a partition that was searched
_Input = TypeVar("_Input", covariant=True)


@dataclass(frozen=True)
class LinkSources:
    """The links that the user brings, and what the user says of the search that found them."""

    files: tuple[object, ...] = declared("links", "FILE", "A file of links.", ())
    searched: tuple[str, ...] = declared(
        "searched", "PARTITION", "State that your finder compared this partition, or all, with the rest.", ()
    )


IMPORT_OPTIONS = all_options(CaseOptions, LinkSources, ReadOptions, FilterOptions, MatchOptions)
SCAN_OPTIONS = [*all_options(FindOptions), *IMPORT_OPTIONS]


@dataclass(frozen=True)
class LinkFile(Generic[_Input]):
    path: _Input
    options: LinkOptions = field(default_factory=LinkOptions)


@dataclass(frozen=True)
class ImportRequest(Generic[_Input]):
    """A whole import. Its inputs are paths or, from Python, data frames."""

    cases: _Input
    options: CaseOptions = field(default_factory=CaseOptions)
    links: tuple[LinkFile[_Input], ...] = ()
    searched: tuple[str, ...] = ()
    more_inputs: tuple[Path, ...] = ()  # such as a scan's vectors, which may lie among the cases

    @property
    def paths(self) -> tuple[Path, ...]:
        """The inputs. Where files are picked by hand, the rest of their folder is none."""
        inputs = None if self.options.files else self.cases, *(file.path for file in self.links)
        return tuple(path for path in (*inputs, *self.more_inputs) if isinstance(path, Path))


@dataclass(frozen=True, eq=False)
class ScanRequest:
    reading: ImportRequest[Input]
    finding: FindOptions = field(default_factory=FindOptions)
    keeps_partitions: bool = True  # false if the scan is for a new split

    @property
    def paths(self) -> list[Path]:
        return [*self.reading.paths, *self.finding.paths]


def import_request(source: Any, given: Given) -> ImportRequest[Input]:
    """From `IMPORT_OPTIONS`. The source is a path, data in memory, or None. Link files share options."""
    options, sources = filled(CaseOptions, given), filled(LinkSources, given)
    link_options = LinkOptions(
        filled(ReadOptions, given), filled(MatchOptions, given), filled(FilterOptions, given)
    )
    link_options.check(has_files=bool(sources.files))
    links = tuple(LinkFile(as_input(each), link_options) for each in sources.files)
    cases = None if source is None else as_input(source)
    if cases is not None and not options.files:
        return ImportRequest(cases, options, links, sources.searched)
    if not options.files or not isinstance(cases, Path | None) or not all(map(all, options.files)):
        hint = f"Name a folder or a table, or use {option('file', 'PARTITION=GLOB')}."
        raise refusal("", "Give either a data set or its files.", hint)
    folder, files = _from_one_folder(cases, options.files)
    is_whole = cases is not None and folder == Path(os.path.normpath(cases.absolute()))
    return ImportRequest(
        folder, replace(options, files=files, is_whole_folder=is_whole), links, sources.searched
    )


def scan_request(source: Any, given: Given) -> ScanRequest:
    """From `SCAN_OPTIONS`."""
    reading, finding = import_request(source, given), filled(FindOptions, given)
    return ScanRequest(replace(reading, more_inputs=tuple(finding.paths)), finding)


def as_input(data: Any) -> Input:
    return Path(data) if isinstance(data, str | os.PathLike) else InMemory(data)


def _from_one_folder(
    given: Path | None, files: Sequence[tuple[str, str]]
) -> tuple[Path, tuple[tuple[str, str], ...]]:
    """The deepest folder that holds the given one and all the files, and their patterns from there."""
    start = given or Path()
    patterns = [Path(os.path.normpath(start.absolute() / os.path.expanduser(text))) for _, text in files]  # noqa: PTH111
    folders = [next((up for up in pattern.parents if up.is_dir()), pattern.parent) for pattern in patterns]
    folders += [Path(os.path.normpath(given.absolute()))] if given else []
    try:
        folder = Path(os.path.commonpath(folders))
    except ValueError as error:
        raise refusal(
            "", f"The files of {option('file')} are on several drives.", "Copy them to one."
        ) from error
    names = (name for name, _ in files)
    return folder, tuple(zip(names, (each.relative_to(folder).as_posix() for each in patterns), strict=True))
