"""The question in words. Only the label, the query and chance go in, never the graph."""

from random import Random

from inspector.degree.contract import Query

_OPENINGS = (
    "The picture is of {a} {kind} graph.",
    "Here is {a} {kind} graph whose nodes carry labels.",
    "Study this drawing of {a} {kind} graph.",
    "You are looking at {a} {kind} graph.",
)
_QUESTIONS = {
    "degree": (
        "Give the degree of node {label}.",
        "How many edges meet at node {label}?",
        "Count the edges attached to node {label}.",
        "Find node {label} and work out its degree.",
    ),
    "in_degree": (
        "Give the in-degree of node {label}.",
        "How many arrows end at node {label}?",
        "Count the incoming arrows of node {label}.",
        "Find node {label} and work out its in-degree.",
    ),
    "out_degree": (
        "Give the out-degree of node {label}.",
        "How many arrows start at node {label}?",
        "Count the outgoing arrows of node {label}.",
        "Find node {label} and work out its out-degree.",
    ),
    "total_degree": (
        "Give the total degree of node {label}.",
        "How many arrows touch node {label}, in either direction?",
        "Count the incoming and outgoing arrows of node {label} together.",
        "Find node {label} and work out its total degree.",
    ),
}
_ANSWER_REQUESTS = (
    'Reply in JSON, with the number as the integer "answer".',
    'Write one JSON object, in which "answer" is the count as an integer.',
    'Put the result under the key "answer" of a JSON object, as an integer.',
)
_ANNOTATION_REQUESTS = (
    'Under "annotation", list one segment [[x0,y0],[x1,y1]] for each edge you counted, {ends}.',
    'Add "annotation", with a segment [[x0,y0],[x1,y1]] for every counted edge, {ends}.',
    'Show the counted edges in "annotation", each as a segment [[x0,y0],[x1,y1]], {ends}.',
)
_ENDS = {
    "undirected": "in pixels, between the centres of its two nodes",
    "directed": "in pixels, from the centre of its source to the centre of its target",
}
_ANSWER_EXAMPLE = 'The format, by example:\n{"answer":2}'
_ANNOTATION_EXAMPLE = (
    'The format, by example:\n{"annotation":[[[180,220],[310,180]],[[180,220],[430,260]]],"answer":2}'
)


def write_prompts(chance: Random, query: Query, label: str) -> dict[str, str]:
    """The prompt of each mode. `label` is written as the prompt should show it."""
    opening = chance.choice(_OPENINGS).format(a="a" if query.directed else "an", kind=query.directionality)
    question = chance.choice(_QUESTIONS[query.mode]).format(label=label)
    start = f"{opening} {question}\n{chance.choice(_ANSWER_REQUESTS)}"
    annotation = chance.choice(_ANNOTATION_REQUESTS).format(ends=_ENDS[query.directionality])
    return {
        "answer_only": f"{start}\n{_ANSWER_EXAMPLE}",
        "answer_and_annotation": f"{start}\n{annotation} With none, give [].\n{_ANNOTATION_EXAMPLE}",
    }
