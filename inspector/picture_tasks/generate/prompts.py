"""Words the question. The wording depends on the label, the query and chance, and never on the graph.

Trace's validator wants a prompt recorded as four parts, each one of five wordings, and these slots.
"""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from inspector.picture_tasks import contract
from inspector.picture_tasks.contract import Query

_SCENES = (
    "The picture is of {object_description}.",
    "Here is {object_description}.",
    "Study this drawing of {object_description}.",
    "You are looking at {object_description}.",
    "Consider {object_description}, as drawn here.",
)
_QUESTIONS = {
    "degree": (
        "Give the degree of node {query_label}.",
        "How many edges meet at node {query_label}?",
        "Count the edges attached to node {query_label}.",
        "Find node {query_label} and work out its degree.",
        "Say how many neighbours node {query_label} has.",
    ),
    "in_degree": (
        "Give the in-degree of node {query_label}.",
        "How many arrows end at node {query_label}?",
        "Count the incoming arrows of node {query_label}.",
        "Find node {query_label} and work out its in-degree.",
        "Say how many arrows arrive at node {query_label}.",
    ),
    "out_degree": (
        "Give the out-degree of node {query_label}.",
        "How many arrows start at node {query_label}?",
        "Count the outgoing arrows of node {query_label}.",
        "Find node {query_label} and work out its out-degree.",
        "Say how many arrows lead out of node {query_label}.",
    ),
    "total_degree": (
        "Give the total degree of node {query_label}.",
        "How many arrows touch node {query_label}, in either direction?",
        "Count the incoming and outgoing arrows of node {query_label} together.",
        "Find node {query_label} and work out its total degree.",
        "Say how many arrows meet node {query_label}, whichever way they point.",
    ),
}
_TASKS = (
    "Reply with {}.",
    "Write {}.",
    "Put the result in {}.",
    "Your reply must be {}.",
    "Respond with {}.",
)
_OUTPUTS = ("The format, by example:", "An example:", "A reply looks like this:", "Like so:", "For instance:")
_ENDS = {
    "undirected": "between the centres of its two nodes",
    "directed": "from the centre of its source to the centre of its target",
}
_FIXED_SLOTS = {
    "json_output_contract_answer_only": "one JSON object with a single key",
    "json_output_contract": "one JSON object with two keys",
    "answer_hint": 'Under "answer", give the count as an integer.',
    "json_example_answer_only": '{"answer":2}',
    "json_example": '{"annotation":[[[180,220],[310,180]],[[180,220],[430,260]]],"answer":2}',
}


@dataclass(frozen=True)
class PromptWording:
    """`label` is written as the prompt should show it. The numbers choose each part's wording."""

    query: Query
    label: str
    scene: int
    question: int
    task: int
    output: int

    @classmethod
    def at_random(cls, rng: Random, query: Query, label: str) -> "PromptWording":
        parts = _SCENES, _QUESTIONS[query.mode], _TASKS, _OUTPUTS
        return cls(query, label, *(rng.randrange(len(part)) for part in parts))

    @cached_property
    def slots(self) -> dict[str, str]:
        kind = self.query.directionality
        return _FIXED_SLOTS | {
            "object_description": f"{'a' if self.query.directed else 'an'} {kind} graph with labelled nodes",
            "query_label": self.label,
            "annotation_hint": 'Under "annotation", list one segment [[x0,y0],[x1,y1]] for each edge you '
            f"counted, in pixels, {_ENDS[kind]}. With none, give [].",
        }

    @cached_property
    def prompts(self) -> dict[str, str]:
        return {mode: self.prompt(mode) for mode in contract.PROMPT_MODES}

    def prompt(self, mode: str) -> str:
        slots, ending = self.slots, "_answer_only" if mode == "answer_only" else ""
        question = f"{_SCENES[self.scene]} {_QUESTIONS[self.query.mode][self.question]}".format_map(slots)
        request = [_TASKS[self.task].format(slots[f"json_output_contract{ending}"]), slots["answer_hint"]]
        if not ending:
            request.append(slots["annotation_hint"])
        return "\n".join((question, " ".join(request), _OUTPUTS[self.output], slots[f"json_example{ending}"]))

    def metadata(self, mode: str) -> dict[str, object]:
        query_key = f"named_node_{self.query.mode}_value"
        return {
            "prompt_bundle_id": contract.PROMPT_BUNDLE,
            "prompt_domain": contract.DOMAIN,
            "prompt_scene_id": contract.SCENE,
            "scene_key": contract.SCENE_KEY,
            "task_key": contract.TASK_KEY,
            "query_key": query_key,
            "answer_or_annotation_key": mode,
            "scene_template_index": self.scene,
            "task_template_index": self.task,
            "query_template_index": self.question,
            "answer_or_annotation_query_id_index": self.output,
            "variant_count_by_key": {
                f"scene:{contract.SCENE_KEY}": len(_SCENES),
                f"task:{contract.TASK_KEY}": len(_TASKS),
                f"query:{query_key}": len(_QUESTIONS[self.query.mode]),
                f"answer_or_annotation:{mode}": len(_OUTPUTS),
            },
            "slot_values": self.slots,
        }
