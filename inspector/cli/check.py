"""`inspector check`. Each kind is imported only when it is met, to keep start-up light."""

from collections.abc import Iterator
from pathlib import Path

import click

from inspector.base.errors import InputError
from inspector.base.progress import Progress
from inspector.base.verdict import Status
from inspector.cli.terminal import PATH, print_json, progress_bar
from inspector.review.source import CHAINS, DEGREE, ERROR_RESULTS, SPLIT, Source, read_source

_Result = tuple[Status, bytes | Iterator[bytes] | list[str]]  # JSON, or lines of text


@click.command("check")
@click.argument("path", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("--kind", type=click.Choice([SPLIT, CHAINS, DEGREE]), help="By default, the content tells.")
def command(path: Path, as_json: bool, kind: str | None) -> None:
    """Solve a split, chains or degree tasks, and report.

    Exits with 0 when there is no finding, 1 when there is one, 2 when the input cannot be used, and 3 when
    a split shows no leak but its evidence has a hole.
    """
    try:
        with progress_bar() as progress:
            progress("Reading the file", 0.0)
            source = read_source(path, kind)
            kind = source.kind
            status, result = _CHECKS[kind](source, as_json, progress)
    except InputError:
        if as_json and kind in ERROR_RESULTS:
            print_json(ERROR_RESULTS[kind])
        raise
    if isinstance(result, list):
        click.echo("\n".join(result))
    else:
        print_json(result)
    raise click.exceptions.Exit(int(status))


def _split(source: Source, as_json: bool, progress: Progress) -> _Result:
    from inspector.split.audit import audit
    from inspector.split.coverage import grounds_of
    from inspector.split.read import split_from_members

    split = split_from_members(source.members(), source.path, progress)
    progress("Finding components", 0.7)
    if as_json:
        result = audit(split)
        return grounds_of(split).status(not result.valid), result.json_pieces()

    from inspector.split.state import SplitState
    from inspector.split.verdict import text_lines

    state = SplitState.of(split)
    return state.index.grounds.status(not state.valid), text_lines(state)


def _chains(source: Source, as_json: bool, progress: Progress) -> _Result:
    from inspector.chains.causes import text_lines
    from inspector.chains.read import read_chains
    from inspector.chains.state import ChainsState

    state = ChainsState.of(read_chains(source.text(), source.path, progress))
    return Status.of(state.valid), state.resolution.to_json() if as_json else list(text_lines(state))


def _degree(source: Source, as_json: bool, progress: Progress) -> _Result:
    from inspector.degree.audit import check_dataset
    from inspector.degree.dataset import open_dataset

    audit = check_dataset(open_dataset(source.path), progress)
    return Status.of(not audit.has_findings), audit.json() if as_json else audit.lines()


_CHECKS = {SPLIT: _split, CHAINS: _chains, DEGREE: _degree}
