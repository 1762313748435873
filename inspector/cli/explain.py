"""`inspector explain`: how one case reaches another."""

from pathlib import Path

import click
import msgspec

from inspector.base.files import read_bytes
from inspector.base.words import quoted
from inspector.cli.terminal import PATH, print_json, progress_bar, say


@click.command("explain")
@click.argument("file", metavar="SPLIT", type=PATH)
@click.argument("start", metavar="A")
@click.argument("end", metavar="B")
@click.option("--json", "as_json", is_flag=True, help='Print only {"path": [...]}, or {"path": null}.')
def command(file: Path, start: str, end: str, as_json: bool) -> None:
    """Show a shortest path of links from case A to case B.

    Exits with 1 when there is none. Put -- before ids that start with a dash.
    """
    # These are slow to load, and --help needs none of it.
    import numpy as np

    from inspector.split.component_list import named_cases
    from inspector.split.explain.paths import shortest_path
    from inspector.split.format.read import read_split
    from inspector.split.model import LIMITS_OF_THE_CHECK
    from inspector.split.state import SplitState

    with progress_bar() as progress:
        state = SplitState.of(read_split(read_bytes(file), file, progress))
    path = shortest_path(state, *named_cases(state.split, [start, end], file).tolist())
    if as_json:
        ids = None if path is None else state.split.ids_of(np.array(path.cases))
        print_json(msgspec.json.encode({"path": ids}))
    elif path is None:
        say(f"No path of links leads from {quoted(start)} to {quoted(end)}.\n{LIMITS_OF_THE_CHECK}")
    else:
        say("\n".join(path.lines(state)))
    if path is None:
        raise click.exceptions.Exit(1)
