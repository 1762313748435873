"""Asks the solver whether a flaw matters, by answering the question under each misreading that it allows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from inspector.base.words import quoted
from inspector.picture_tasks.checks.legibility import Flaw
from inspector.picture_tasks.findings import Finding, Severity, edge_name, ends_name, node_name
from inspector.picture_tasks.graph import Graph
from inspector.picture_tasks.misreadings import Misreading
from inspector.picture_tasks.records.annotations import Mark, mark_kind, witness_marks
from inspector.picture_tasks.records.instance import Instance, answer_text
from inspector.picture_tasks.solvers import Witness

# Trace's worst pictures allow under a hundred misreadings. Past this many, a flaw is a warning untried.
_MAX_MISREADINGS = 300
# A misread graph can have very many solutions. This is more than there can be different answers.
_MAX_SOLUTIONS = 64


@dataclass(frozen=True)
class _Consequence:
    """What follows from a misreading. A higher rank is worse."""

    rank: int
    severity: Severity
    text: str


_NOTHING = _Consequence(0, "note", "the answer and the annotation stay the same")
_ANNOTATION = _Consequence(1, "note", "the answer stays the same, but the annotation changes")
_SECOND_LOOK = _Consequence(1, "note", "the question has no answer, so a reader would look again")
_NO_ANSWER = _Consequence(2, "warning", "the question has no answer")


def judged_flaws(instance: Instance, flaws: Iterable[Flaw]) -> Iterator[Finding]:
    """A finding for each flaw, with its worst misreading. It is a warning if the answer could change."""
    tried: dict[Misreading, _Consequence] = {}
    for flaw in flaws:
        if not flaw.misreadings:
            message = f"{flaw.message} The answer and the annotation are not in doubt."
            yield Finding(flaw.code, "note", message, flaw.place)
        elif len(tried) >= _MAX_MISREADINGS:
            message = f"{flaw.message} The picture has too many flaws to tell whether this one matters."
            yield Finding(flaw.code, "warning", message, flaw.place)
        else:
            tried |= {each: _consequence(instance, each) for each in flaw.misreadings if each not in tried}
            worst = max(flaw.misreadings, key=lambda each: tried[each].rank)
            message = f"{flaw.message} If {_in_words(instance.graph, worst)}, {tried[worst].text}."
            yield Finding(flaw.code, tried[worst].severity, message, flaw.place, worst)


def _consequence(instance: Instance, misreading: Misreading) -> _Consequence:
    graph, true = misreading.applied_to(instance.graph), instance.witness
    found = _solutions(instance, graph)
    if not found:
        # A second look sets a puzzled reader right, unless what is needed cannot be seen at all.
        return _NO_ANSWER if misreading.extent == "whole" and not misreading.added else _SECOND_LOOK
    if other := next((each for each in found if each.answer != true.answer), None):
        verb = "could be" if any(each.answer == true.answer for each in found) else "is"
        answers = f"{answer_text(other.answer)}, not {answer_text(true.answer)}"
        return _Consequence(3, "warning", f"the answer {verb} {answers}")
    form = instance.question.annotation
    before = {_marks(instance.graph, each, form) for each in _solutions(instance, instance.graph)}
    return _NOTHING if all(_marks(graph, each, form) in before for each in found) else _ANNOTATION


def _solutions(instance: Instance, graph: Graph) -> list[Witness]:
    """There are none if the graph lacks a node that the question names."""
    positions = {node.label: position for position, node in enumerate(graph.nodes)}
    terms = [
        positions.get(instance.graph.nodes[term].label) if isinstance(term, int) else term
        for term in instance.terms
    ]
    if None in terms or not graph.nodes:
        return []
    return list(islice(instance.question.solve(graph, *terms), _MAX_SOLUTIONS))


def _marks(graph: Graph, witness: Witness, form: str) -> frozenset[Mark]:
    """The annotation as it is scored, where the direction of a segment does not count."""
    marks = witness_marks(graph, witness, form)
    return frozenset(
        min(mark, mark[2:] + mark[:2]) if mark_kind(form) == "segment" else mark for mark in marks
    )


def _in_words(graph: Graph, misreading: Misreading) -> str:
    """A clause that follows "If"."""
    if misreading.missed_node is not None:
        return f"node {node_name(graph, misreading.missed_node)} is missed"
    verb = "is" if len(misreading.dropped) == 1 else "are"
    before = " and ".join(edge_name(graph, number) for number in misreading.dropped)
    after = " and ".join(ends_name(graph, edge) for edge in misreading.added)
    if not before:
        return f"an edge {after} is assumed"
    if not after:
        return f"{before} is {'missed' if misreading.at is None else 'not counted there'}"
    if misreading.moves_texts(graph):
        texts = " and ".join(quoted(edge.text.text, 24) for edge in misreading.added if edge.text)
        return f"{texts} {verb} given to {before}"
    return f"{before} {verb} read as {after}"
