"""Checks that the prompts name the trace's node and ask for its kind of degree.

The wording is free, so this reads ordinary English for direction, and only in lines that name a node.
"""

import re
from collections.abc import Iterator

from inspector.base.words import quoted, shown
from inspector.degree import contract
from inspector.degree.findings import Finding, error
from inspector.degree.graph import Graph
from inspector.degree.instance import Instance
from inspector.degree.records import Row, Trace

_LONGEST_PROMPT = 20_000
_NODE = "\0"  # stands in for each mention of a node
_MENTION = re.compile(r'\b(?i:node|vertex) (?:(?:labell?ed|named|called) )?("[^"\n]{1,80}"|\w+)')
_THE_NODE = rf"(?: or \w+(?: \w+)?| and \w+(?: \w+)?)? (?:the )?{_NODE}"
_NAMED_MODES = {
    "in_degree": re.compile(r"\bin[- ]?degree"),
    "out_degree": re.compile(r"\bout[- ]?degree"),
    "total_degree": re.compile(r"\btotal degree"),
}
_INWARD = re.compile(
    r"\b(?:incoming|inbound|inward|receives?)\b|"
    rf"\b(?:into|enter\w*|reach\w*|(?:end|arriv|terminat|finish|land)\w* (?:at|in|on)|"
    rf"from [\w ]{{1,40}} to|(?:point|lead|go|com|run)\w* (?:in )?(?:at|to|towards?)){_THE_NODE}"
)
_OUTWARD = re.compile(
    rf"\b(?:outgoing|outbound|outward|sends?)\b|{_NODE} points? (?:to|at)\b|"
    rf"\b(?:leav\w*|exit\w*|from|out of|(?:start|begin|originat)\w* (?:at|in)){_THE_NODE}"
)
_EITHER_WAY = re.compile(
    r"\b(?:touch\w*|incident|connect\w*|adjacent|neighbou?rs?|degree|meets?|attached|join\w*)\b"
)
_BOTH_WAYS = re.compile(r"\b(?:(?:either|any|both) (?:direction|way)|in (?:and|or|plus) out\b|whichever way)")
_EXCLUDED = re.compile(r"\b(?:ignor\w+|exclud\w+|not|without)\b[^.;?)]*")
_APPEARANCE = re.compile(
    r"\b(?:red|green|blue|yellow|orange|purple|magenta|cyan|brown|maroon|pink|gr[ae]y|black|white|colou?r\w*|"
    r"(?:left|right|top|bottom)(?:most)?|upper|lower|middle|central|corner|"
    r"circle|circular|round|square|hexagon\w*|shaped?)\b"
)


def prompt_findings(instance: Instance, row: Row, trace: Trace) -> Iterator[Finding]:
    if not instance.question.is_degree:
        return
    graph, mode = instance.graph, instance.question.mode
    label, run = graph.nodes[instance.queried[0]].label, trace.execution_trace
    written = contract.label_in_prompt(label, run.label_variant or contract.format_of_label(label))
    faults = list(_variant_faults(row, trace))
    if run.query_label_prompt not in (None, written):
        faults.insert(
            0, f"query_label_prompt is {shown(run.query_label_prompt or '')}, not {shown(written)}."
        )
    texts = [("The prompt", row.prompt)] if row.prompt is not None else []
    texts += [(f"The prompt {quoted(mode)}", text) for mode, text in row.prompt_variants.items()]
    texts += [(f"The trace's prompt {quoted(mode)}", text) for mode, text in trace.prompts.items()]
    names = {text: name for name, text in reversed(texts)}
    misread = [
        f"{name} {fault}." for text, name in names.items() if (fault := _fault(text, graph, mode, written))
    ]
    # The copies of a prompt tend to share one fault, so only one is reported.
    for message in (misread[-1:] + faults)[:1]:
        yield error("prompt-wrong", message, instance.place)


def _variant_faults(row: Row, trace: Trace) -> Iterator[str]:
    variants = row.prompt_variants
    if row.trace_ref is not None:
        if row.prompt is None:
            yield "The instance has no prompt."
        yield from (f'There is no prompt "{mode}".' for mode in contract.PROMPT_MODES if mode not in variants)
    if variants and row.prompt is not None and row.prompt not in variants.values():
        yield "The prompt is none of the prompt_variants."
    for mode, text in trace.prompts.items():
        if variants.get(mode, text) != text:
            yield f"The prompt {quoted(mode)} differs from the one in the trace."
    for mode, text in (variants or trace.prompts).items():
        if mode in contract.PROMPT_MODES and ('"annotation"' in text) != (mode == "answer_and_annotation"):
            yield f'The prompt "{mode}" asks for the other mode\'s output.'


def _fault(text: str, graph: Graph, mode: str, written: str) -> str | None:
    if len(text) > _LONGEST_PROMPT:
        return f"is longer than {_LONGEST_PROMPT:,} characters"
    label, labels = written.strip('"'), {node.label for node in graph.nodes}
    mentions: list[str] = []

    def mark(found: re.Match[str]) -> str:
        word = found[1]
        if word[0].islower() and word not in labels:  # as in "node centre"
            return found[0]
        mentions.append(word)
        return _NODE

    marked = _MENTION.sub(mark, text).lower()
    if not mentions:
        return f"does not name node {shown(written)}"
    if wrong := next((word for word in mentions if word not in (written, f'"{label}"')), None):
        if wrong == label:
            return f"does not put the name {shown(label)} in quotes"
        return f"asks about node {shown(wrong)}, but the trace is about node {shown(written)}"
    return _mode_fault(marked, graph, mode) or _appearance_fault(marked)


def _mode_fault(marked: str, graph: Graph, true_mode: str) -> str | None:
    wanted = contract.QUERY_OF_MODE[true_mode]
    asked = [mode for line in marked.splitlines() if _NODE in line and (mode := _mode_asked(line))]
    for mode in asked:
        if mode != true_mode and not (mode == "degree" and true_mode == "total_degree"):
            other = contract.QUERY_OF_MODE[mode]
            return f"asks for the {other.title}, but the trace is about the {wanted.title}"
    if not asked and (true_mode in ("in_degree", "out_degree") or not re.search("edge|arrow|line", marked)):
        return f"does not ask for the {wanted.title}"
    if re.search(r"\bundirected\b" if graph.directed else r"\bdirected\b|\barrows\b", marked):
        return f"does not describe the graph as {wanted.directionality}"
    return None


def _mode_asked(line: str) -> str | None:
    line = _EXCLUDED.sub("", line)
    named = [mode for mode, words in _NAMED_MODES.items() if words.search(line)]
    if named:
        return named[0] if len(named) == 1 else "total_degree"
    inward, outward = _INWARD.search(line), _OUTWARD.search(line)
    if (inward and outward) or _BOTH_WAYS.search(line):
        return "total_degree"
    if inward or outward:
        return "in_degree" if inward else "out_degree"
    return "degree" if _EITHER_WAY.search(line) else None


def _appearance_fault(marked: str) -> str | None:
    for sentence in re.split(r"[.?!\n]", marked):
        about_output = "pixel" in sentence or "segment" in sentence or "annotation" in sentence
        if _NODE in sentence and not about_output and (word := _APPEARANCE.search(sentence)):
            return f'refers to position, colour or shape ("{word[0]}")'
    return None
