"""Checks that each prompt asks the record's question.

Only a known wording passes. Any other is an error if it plainly asks something else, and else a warning.
"""

import math
import re
from collections.abc import Iterator, Sequence

from inspector.base.words import quoted, shown
from inspector.picture_tasks import contract
from inspector.picture_tasks.checks.rewording import change_of_meaning, plain_degree_mode
from inspector.picture_tasks.findings import Finding, error
from inspector.picture_tasks.graph import Graph
from inspector.picture_tasks.questions import QUESTIONS
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.schema import Row, Trace
from inspector.picture_tasks.records.wordings import Passage, fingerprint, known_wordings, read_prompt

_LONGEST_PROMPT = 20_000
_SAME_HUE = 0.05  # well above what rounding to whole levels can do
# The questions whose first two terms may change places in an undirected graph, or in any.
_EITHER_ORDER = {"component_size_after_edge_edit", "cross_color_edge_count", "edge_between_nodes_label"}
_ALWAYS_EITHER_ORDER = {"common_related_node_count"}
# An export adds a marker for the picture, and drops a line that only names the keys of the reply.
_EXPORT_CHANGES = re.compile(r"<image>|^.{0,30}JSON object with key.*$", re.MULTILINE)
_CODED_COLOUR = re.compile(r"\b([a-z]{1,20}) \[#([0-9A-Fa-f]{6})\]")


def prompt_findings(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    terms, run = written_terms(instance, trace), trace.execution_trace
    faults = list(_variant_faults(row, trace))
    if instance.question.is_degree and run.query_label_prompt not in (None, terms[0]):
        faults.append(f"query_label_prompt is {shown(run.query_label_prompt or '')}, not {shown(terms[0])}.")
    texts = [("The prompt", row.prompt)] if row.prompt is not None else []
    texts += [("prompt_active", row.prompt_active)] if row.prompt_active is not None else []
    texts += [(f"The prompt {quoted(mode)}", text) for mode, text in row.prompts.items()]
    texts += [(f"The trace's prompt {quoted(mode)}", text) for mode, text in trace.prompts.items()]
    names = {text: name for name, text in reversed(texts)}
    found = [
        Finding(code, "error" if code == "prompt-wrong" else "warning", f"{name} {fault}.", instance.place)
        for text, name in reversed(names.items())
        for code, fault in prompt_faults(text, instance, terms)
    ]
    found += [error("prompt-wrong", fault, instance.place) for fault in faults]
    # The copies of a prompt tend to share one fault, so only the worst is reported.
    yield from sorted(found, key=lambda finding: finding.severity != "error")[:1]


def written_terms(instance: Instance, trace: Trace) -> list[str]:
    """The question's terms as a prompt must write them."""
    written = []
    for key, term in zip(instance.question.terms, instance.terms, strict=True):
        if isinstance(term, int):
            label = instance.graph.nodes[term].label
            label_format = trace.execution_trace.label_variant or contract.format_of_label(label)
            written.append(contract.label_in_prompt(label, label_format))
        else:
            written.append(f'"{term}"' if key == "target_edge_label" else term)
    return written


def _variant_faults(row: Row, trace: Trace) -> Iterator[str]:
    def gist(text: str) -> list[str]:
        return _EXPORT_CHANGES.sub("", text).split() if row.is_exported else [text]

    variants = row.prompts
    if row.trace_ref is not None:
        if row.prompt is None:
            yield "The instance has no prompt."
        yield from (f'There is no prompt "{mode}".' for mode in contract.PROMPT_MODES if mode not in variants)
    for name, copy in ("The prompt", row.prompt), ("prompt_active", row.prompt_active):
        if variants and copy is not None and gist(copy) not in map(gist, variants.values()):
            yield f"{name} is none of the prompt_variants."
    if row.prompt_answer not in (None, row.prompt_answer_only):
        yield "prompt_answer differs from prompt_answer_only."
    for mode, text in trace.prompts.items():
        if gist(variants.get(mode, text)) != gist(text):
            yield f"The prompt {quoted(mode)} differs from the one in the trace."
    for mode, text in (variants or trace.prompts).items():
        if mode in contract.PROMPT_MODES and ('"annotation"' in text) != (mode == "answer_and_annotation"):
            yield f'The prompt "{mode}" asks for the other mode\'s output.'


def prompt_faults(text: str, instance: Instance, terms: list[str]) -> Iterator[tuple[str, str]]:
    """Each fault's code, and the end of a sentence about the prompt."""
    if len(text) > _LONGEST_PROMPT:
        yield "prompt-wrong", f"is longer than {_LONGEST_PROMPT:,} characters"
        return
    passages, scene = read_prompt(text)
    yield from (("prompt-wrong", fault) for fault in _scene_faults(text, scene, instance.graph))
    question, known = instance.question, known_wordings()
    unnamed = [term for term in terms if not any(_names(each, term) for each in passages)]
    is_asked = is_strange = False
    for passage in passages:
        mark = fingerprint(passage.words)
        asks, hints = known.questions.get(mark, {}), known.hints.get(mark, {})
        if question.is_degree and (mode := plain_degree_mode(passage.words, instance.graph.directed)):
            asks = {contract.QUERY_OF_MODE[mode].id: [0]}
        is_asked |= question.name in asks
        if (pattern := (hints | asks).get(question.name)) is not None:
            fault = _mention_fault(passage, pattern, instance, terms)
        elif asks:
            fault = (
                f'asks for "{QUESTIONS[next(iter(asks))].title}", but the trace is about "{question.title}"'
            )
        else:
            is_strange, fault = True, change_of_meaning(passage, instance, terms)
        if fault:
            yield "prompt-wrong", fault
    if unnamed and not is_asked and instance.queried:
        yield "prompt-wrong", f"does not name node {shown(unnamed[0])}"
    elif is_strange:
        yield (
            "prompt-unknown",
            f'has a wording that the checks cannot judge. It should ask for "{question.title}"',
        )
    elif not is_asked:
        yield "prompt-wrong", f'does not ask for "{question.title}"'
    elif unnamed:
        yield "question-ambiguous", f"does not name node {shown(unnamed[0])}, on which the answer depends"


def _scene_faults(text: str, scene: str, graph: Graph) -> Iterator[str]:
    if ("undirected" if graph.directed else "directed") in scene.split():
        yield f"does not describe the graph as {'' if graph.directed else 'un'}directed"
    paints = {paint for paint in (*(n.paint for n in graph.nodes), *(e.paint for e in graph.edges)) if paint}
    for name, code in _CODED_COLOUR.findall(text):
        rgb = tuple(bytes.fromhex(code))
        if any(not _is_shade(p.rgb, rgb) if p.name == name else p.rgb == rgb for p in paints if p.rgb):
            yield f"gives {name} another colour code than the record"


def _is_shade(one: Sequence[int], other: Sequence[int]) -> bool:
    """Whether two colours differ only in brightness. Trace draws an edge darker than its colour's code."""
    hues = ([level / max(*rgb, 1) for level in rgb] for rgb in (one, other))
    return math.dist(*hues) < _SAME_HUE


def _names(passage: Passage, term: str) -> bool:
    return term in passage.mentions or f'"{term}"' in passage.mentions


def _mention_fault(
    passage: Passage, pattern: list[int | str], instance: Instance, terms: list[str]
) -> str | None:
    def misfits(order: list[str]) -> list[tuple[str, str]]:
        wanted = [order[each] if isinstance(each, int) else each for each in pattern]
        pairs = zip(passage.mentions, wanted, strict=True)
        return [(found, true) for found, true in pairs if found not in (true, f'"{true}"')]

    task, wrong = instance.question.task, misfits(terms)
    may_swap = task in _ALWAYS_EITHER_ORDER or (task in _EITHER_ORDER and not instance.graph.directed)
    if not wrong or (may_swap and not misfits([terms[1], terms[0], *terms[2:]])):
        return None
    found, true = wrong[0]
    if f'"{found}"' == true:
        return f"does not put the name {shown(found)} in quotes"
    return f"asks about {shown(found)}, but the trace is about {shown(true)}"
