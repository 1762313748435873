"""The hits in a corpus as the results of the finders that can stream: `exact` and `contained`."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from inspector.base.holes import Answer, Hole
from inspector.base.spelling import option
from inspector.base.words import counted, quoted
from inspector.evidence.finders import contained, exact
from inspector.evidence.finders.finder import TEXTS
from inspector.evidence.finders.registry import FINDERS, chosen_finders, named_finders
from inspector.evidence.finders.result import FinderResult, Found, Matches, Method
from inspector.evidence.finders.texts.containment import MIN_LETTERS
from inspector.evidence.finders.texts.fields import Fields, field_digest
from inspector.evidence.options import FindOptions
from inspector.evidence.streaming.search import Document

STREAMING = (exact.FINDER, contained.FINDER)
_EQUAL = Method("equal wording of a whole field")
_MATCHES = pl.Schema(
    {"document": pl.Int32(), "long": pl.String(), "wording": pl.Int64(), "score": pl.Float64()}
    | dict.fromkeys(("start", "end"), pl.Int64())
)


def can_stream(options: FindOptions) -> bool:
    """Whether the options ask for nothing that needs all the cases at once."""
    wanted = {*named_finders(options.by), *options.thresholds}
    return not options.vectors and wanted <= {finder.name for finder in STREAMING}


def streamed_threshold(options: FindOptions) -> float | None:
    """That of `contained`, or None if it is not to run."""
    if contained.FINDER not in chosen_finders(options.by):
        return None
    return options.thresholds.get(contained.FINDER.name, contained.THRESHOLD)


def found_in_corpus(
    documents: Sequence[Document],
    fields: Fields,
    columns: tuple[str, ...],
    is_indexed: Sequence[bool],
    threshold: float | None,
    benchmarks: NDArray[np.str_],
) -> Found:
    """The cases are the documents, and then the items whose `fields` were looked for.

    `is_indexed` tells which wordings were looked for inside longer texts, and `benchmarks` names each item's.
    """
    rows = [
        (number, digest, match.text, match.score, match.start, match.end)
        for number, document in enumerate(documents)
        for digest in [field_digest(document.excerpt)]
        for match in document.matches
    ]
    hits = pl.DataFrame(rows, _MATCHES, orient="row")
    wordings = hits["wording"].to_numpy()
    hits = hits.with_columns(
        item=fields.holders.gather(wordings),
        short=pl.Series(
            map(field_digest, fields.texts.gather(fields.plainest_texts()[wordings])), dtype=pl.String
        ),
        is_inside=np.array(is_indexed, bool)[wordings],
    ).explode("item")
    covered = np.concatenate([np.ones(len(documents), bool), fields.covered])
    results, columns = [], tuple(dict.fromkeys(("text", *columns)))
    for finder in STREAMING if threshold else STREAMING[:1]:
        is_inside = finder is contained.FINDER
        own = hits.filter(is_inside=is_inside)
        matches = Matches(
            contained.METHOD if is_inside else _EQUAL,
            covered,
            [],
            own.select(pl.col("item") + len(documents), "document").to_numpy().astype(np.int32),
            own["score"].to_numpy(),
            spans=own.select("short", "long", "start", "end") if is_inside else None,
        )
        results.append(
            FinderResult(
                finder.name, finder.version, finder.seeks, threshold if is_inside else None, matches, columns
            )
        )
    ran = {result.name for result in results}
    return Found(
        tuple(results),
        unreadable={},
        empty=0,
        text_columns=columns,
        equality_only=np.zeros(len(covered), bool),
        holes=_too_short(fields, is_indexed, benchmarks) if threshold else (),
        not_run={
            name: each.seeks for name, each in FINDERS.items() if each.compares is TEXTS and name not in ran
        },
        notes=fields.notes,
    )


def _too_short(fields: Fields, is_indexed: Sequence[bool], benchmarks: NDArray[np.str_]) -> tuple[Hole, ...]:
    """A benchmark whose items are mostly too short to be recognised in a document was hardly searched for."""
    is_sought = np.zeros(len(benchmarks), bool)
    is_sought[fields.holders.filter(is_indexed).explode().drop_nulls().to_numpy()] = True
    answer = Answer("Equal fields are enough", (("by", exact.FINDER.name),))
    return tuple(
        Hole(
            "too-short",
            f"{counted(int((~own).sum()), 'item')} of {quoted(name)} "
            f"have fewer than {MIN_LETTERS} letters, so they "
            f"are found only as a whole field. If that is enough, give {option(*answer.options[0])}.",
            (answer,),
            name,
        )
        for name in dict.fromkeys(benchmarks.tolist())
        if (own := is_sought[benchmarks == name]).mean() < 0.5
    )
