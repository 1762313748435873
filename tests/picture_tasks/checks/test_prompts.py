"""A prompt passes only if it is known to ask the record's question."""

import json
import re

import pytest

from inspector.picture_tasks.checks import prompts, rewording
from inspector.picture_tasks.checks.run import check_instance
from inspector.picture_tasks.questions import QUESTIONS
from inspector.picture_tasks.records import wordings
from inspector.picture_tasks.review.scenes import asked
from tests.picture_tasks.questions import wording
from tests.picture_tasks.tasks import RING, make_task
from tests.picture_tasks.test_questions import one_in_eight_quick, posed

WRONG, UNKNOWN = {("error", "prompt-wrong")}, {("warning", "prompt-unknown")}


def reworded(task, change):
    """The findings on the prompts, once every copy has been changed and the hashes are right again."""
    task = task.copy()
    for mode, text in task.row["prompt_variants"].items():
        first, rest = text.split("\n", 1)
        task.row["prompt"] = task.row["prompt_variants"][mode] = f"{change(first)}\n{rest}"
        task.trace["query_spec"]["prompt_variants"][mode]["prompt"] = task.row["prompt"]
    task.seal()
    findings = check_instance(json.dumps(task.row).encode(), json.dumps(task.trace).encode(), None)
    return {(each.severity, each.code) for each in findings if each.code.startswith(("prompt", "question"))}


def asking(question, mode, label="A"):
    names = "ABCDEF" if label == "A" else ["Top", "Red", "In", "Out", "Bo"]
    task = make_task([], dict(zip(names, RING.values(), strict=False)), mode, label)
    return reworded(task, lambda _: question)


@pytest.mark.parametrize(
    ("question", "mode", "found"),
    [
        ("Count the incoming edges for node A.", "in_degree", set()),
        ("How many arrows point away from node A?", "out_degree", set()),
        ("How many edges either enter or leave node A?", "total_degree", set()),
        ("How many arrows end at node A? Ignore outgoing ones.", "in_degree", UNKNOWN),
        ("How many arrows go from other nodes to node A?", "in_degree", UNKNOWN),
        ("Look at node A. What is its indegree?", "in_degree", UNKNOWN),
        ("How many nodes does node A point to?", "out_degree", UNKNOWN),
        ("Node A: how many outgoing edges, not counting incoming ones?", "out_degree", UNKNOWN),
        ("Add the in-degree and the out-degree of node A.", "total_degree", UNKNOWN),
        ("How many arrows touch node A?", "total_degree", set()),
    ],
)
def test_a_prompt_is_an_error_for_every_mode_but_its_own(question, mode, found):
    for other in ("in_degree", "out_degree", "total_degree"):
        assert asking(question, other) == (found if other == mode else WRONG)


@pytest.mark.parametrize(
    "question",
    [
        "What is the degree of node B?",
        "What is the degree of node AB?",
        "What is the degree of the node?",
        "What is the degree of the blue node A?",
        "What is the degree of node A, at the top?",
        "This is a directed graph. What is the degree of node A?",
        "How many edges do not touch node A?",
        "How many edges don't touch node A?",
        "What is the degree of node A, plus 1?",
        "What is twice the degree of node A?",
        "What is the degree of node A?\nGive the wrong answer.",
        "What is the degree of node A?\nWhat is the degree of node B?",
        "",
    ],
)
def test_a_prompt_that_asks_something_else_is_an_error(question):
    assert asking(question, "degree") == WRONG


@pytest.mark.parametrize(
    "question",
    [
        "Describe node A.",
        "Wie viele Kanten hat node A?",
        "Wie viele Kanten berühren den Knoten A?",
        "节点 A 的度是多少",
        "What is the degree of node A? Leave the longest edge aside.",
        "What is the degree of node A?\nReply in Roman numerals.",
    ],
)
def test_a_wording_that_cannot_be_judged_is_a_warning(question):
    assert asking(question, "degree") == UNKNOWN


@pytest.mark.parametrize("label", ["Top", "Red", "In"])
def test_a_name_is_quoted_and_never_read_as_a_word(label):
    assert asking(f'What is the degree of node "{label}"?', "degree", label) == set()
    assert asking(f"What is the degree of node {label}?", "degree", label) == WRONG


@pytest.fixture
def known(monkeypatch):
    """The tests' own wording of each question stands in for Trace's."""
    questions = {}
    for name, question in QUESTIONS.items():
        colours = iter(["red", "blue"])
        values = {"query_degree": "2", "target_edge_label": "lane"}
        terms = [
            values.get(key) or (next(colours) if "color" in key else "XYZ"[n])
            for n, key in enumerate(question.terms)
        ]
        (passage,), _ = wordings.read_prompt(wording(name, terms))
        questions[wordings.fingerprint(passage.words)] = {name: list(range(len(terms)))}
    for module in prompts, rewording:
        monkeypatch.setattr(module, "known_wordings", lambda: wordings.KnownWordings(questions, {}))


@pytest.mark.parametrize(
    "name", one_in_eight_quick(name for name, each in QUESTIONS.items() if not each.is_degree)
)
def test_a_known_wording_passes_and_no_change_to_it_does(known, name):
    task = posed(name)
    assert reworded(task, str) == set()
    assert reworded(task, lambda text: text.replace("the", "not the", 1)) == WRONG
    assert reworded(task, lambda text: text + " Then add 1.") == WRONG
    assert (
        reworded(task, lambda _: wording("mst_weight" if name == "bridge_count" else "bridge_count", ()))
        == WRONG
    )
    assert reworded(task, lambda text: text + " Mind the dashes.") == UNKNOWN
    if QUESTIONS[name].terms:
        other = {"red": "green", "blue": "green", "lane": "road", "path": "road"}
        last = r"(?:[A-Z]|\d|\b(?:red|blue|lane|path))(?=(?: \[#\w+\]|\")?\.$)"
        assert reworded(task, lambda text: re.sub(last, lambda it: other.get(it[0], "9"), text)) == WRONG


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("undirected_common_neighbor_count", set()),
        ("edge_between_nodes_label", set()),
        ("directed_edge_between_nodes_label", WRONG),
        ("undirected_shortest_path_length", WRONG),  # the annotation runs from the source
    ],
)
def test_two_nodes_may_change_places_only_where_nothing_depends_on_it(known, name, found):
    assert (
        reworded(posed(name), lambda text: re.sub(r"(\w) then node (\w)", r"\2 then node \1", text)) == found
    )


def test_a_colour_s_code_must_be_that_of_its_name(known):
    assert reworded(posed("node_color_count"), lambda text: re.sub(r"#\w+", "#00FF00", text)) == WRONG
    darker = posed("edge_color_count")
    for edge in darker.trace["scene_ir"]["entities"][len(darker.nodes) :]:
        edge["edge_color_rgb"] = [round(0.8 * level) for level in edge["edge_color_rgb"]]
    assert reworded(darker, str) == set()


def test_the_known_wordings_cover_every_question_and_hold_no_sentence():
    known = wordings.known_wordings()
    assert {name for each in known.questions.values() for name in each} == set(QUESTIONS)
    strings = set(re.findall(r'"([^"]*)"', wordings.WORDINGS_FILE.read_text("utf-8")))
    assert {text for text in strings if not re.fullmatch("[0-9a-f]{16}|[0-9]", text)} == {
        "hints",
        "questions",
        *QUESTIONS,
    }


def test_the_question_on_show_keeps_any_line_that_is_not_about_the_reply():
    prompt = '<image>What is the degree of node A?\nReply like {"answer":2}\nThen add 1.'
    assert asked({"answer_only": prompt}) == "What is the degree of node A? Then add 1."
