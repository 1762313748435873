"""From a data set to a verdict. `steps` lists the steps; this is their Python API."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from inspector.base.progress import silent
from inspector.evidence.finders.registry import FindOptions
from inspector.split.building.scan import Scan, ScanRequest, scan_to
from inspector.split.importing import Data, request_of, several
from inspector.split.verdict.grounds import VERDICT_WORDS


class Scanned(dict[str, Any]):
    """The split as its file holds it, which `evaluate_split` takes. Print it for the summary.

    `verdict` is "Leaks", "No leak found" or "Inconclusive", `report` is what `scan --json` prints, and
    `path` is where the split was saved, if it was.
    """

    def __init__(self, made: Scan, path: Path | None) -> None:
        super().__init__(json.loads(made.data))
        self.path, self.verdict, self.report = path, VERDICT_WORDS[made.status], made.report()
        self._text = "\n".join(made.lines())

    def __str__(self) -> str:
        return self._text


def scan(
    source: Data,
    output: str | os.PathLike[str] | None = None,
    *,
    by: str | Sequence[str] = (),
    threshold: Mapping[str, float] | None = None,
    text: str | Sequence[str] = (),
    vectors: Data = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    **options: Any,
) -> Scanned:
    """Find links as `inspector scan` does with the options of the same names. Raises InputError.

    The source and the other options are those of `import_split`. `vectors` is a path, an array or a frame.
    """
    finding = FindOptions(several(by), dict(threshold or {}), several(text), workers, scheduler)
    given = Path(vectors) if isinstance(vectors, str | os.PathLike) else vectors
    request = ScanRequest(request_of(source, options), finding, given)
    path = None if output is None else Path(output)
    return Scanned(scan_to(request, path, silent, force=force), path)
