"""A new split: `make_split`, and `component_ids` for the splitters of other libraries."""

import getpass
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.api import results
from inspector.api.edge import Data, PathLike, public
from inspector.base.options import all_options, filled
from inspector.base.spelling import AS_KEYWORDS
from inspector.review.export import ExportRequest
from inspector.split.building.request import scan_request
from inspector.split.dealing.draw import doubts, plan_draw
from inspector.split.dealing.options import FINDING_OPTIONS, DrawOptions
from inspector.split.dealing.source import review_of, scan_for_draw
from inspector.split.dealing.writing import DrawOutput, write_draw


@dataclass(frozen=True, eq=False)
class NewSplit:
    """A split that was drawn. Print it for what it reached.

    `cases` has the `id` and the `partition` of each row of the source, in order. A row that a gap in time
    leaves out has no partition. `folder` is where the data set was written, if it was.
    """

    cases: pl.DataFrame
    sizes: Mapping[str, int]
    warnings: tuple[str, ...]
    folder: Path | None
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return "\n".join([self._text, *(f"Warning: {warning}" for warning in self.warnings)])

    def _repr_html_(self) -> str:
        return results.notebook_html(
            self._text.partition("\n")[0], str(self).splitlines(), {"cases": self.cases}
        )


@public([*all_options(DrawOptions), *FINDING_OPTIONS])
def make_split(
    source: Data,
    output: PathLike | None = None,
    *,
    sizes: Mapping[str, float] | str | None = None,
    export: PathLike | None = None,
    reviewer: str | None = None,
    sign: PathLike = "",
    link: bool = False,
    force: bool = False,
    **options: Any,
) -> NewSplit:
    """Draw a split as `inspector split` does with the options of the same names.

    The source is any that `scan` takes. One on disk is written to `output`, if that is given. Raises
    InputError, also while a suspect has no answer.
    """
    if isinstance(sizes, Mapping):
        sizes = ",".join(f"{name}={share}" for name, share in sizes.items())
    wanted, place = filled(DrawOptions, options | {"sizes": sizes}), None
    wanted.shares()
    if output is not None:
        request = (
            None
            if export is None
            else ExportRequest(Path(export), reviewer or getpass.getuser(), str(sign), force)
        )
        place = DrawOutput(Path(output), request, link, force)
        place.check(scan_request(source, options).paths)
    elif export is not None:
        raise TypeError("An export needs an output folder too.")
    scan = scan_for_draw(source, options)
    draw = plan_draw(scan.state, scan.draft.cases, wanted)
    written = place and write_draw(draw, place, None if export is None else review_of(scan))
    return NewSplit(
        pl.DataFrame({"id": draw.cases.ids, "partition": draw.by_row()}),
        dict(zip(draw.names, draw.sizes, strict=True)),
        tuple(map(AS_KEYWORDS, draw.warnings)),
        written.folder if written else None,
        AS_KEYWORDS("\n".join([*draw.lines(), *(written.notes if written else ())])),
    )


@public(FINDING_OPTIONS)
def component_ids(data: Data, **options: Any) -> NDArray[np.int64]:
    """An integer for each row, in order, to pass as `groups=` to scikit-learn's splitters.

    Rows get the same integer if a scan with these options puts them in one component. An open suspect, or
    anything else that the scan could not compare, gives a warning. Raises InputError.
    """
    state = scan_for_draw(data, options).state
    for doubt in doubts(state):
        warnings.warn(AS_KEYWORDS(doubt), stacklevel=3)
    first_row = np.full(len(state.split), len(state.split))
    np.minimum.at(first_row, state.components.lead, state.split.rows)
    by_row = first_row[state.components.lead][np.argsort(state.split.rows)]
    return np.unique(by_row, return_inverse=True)[1].astype(np.int64)
