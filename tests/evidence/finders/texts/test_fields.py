"""Texts are compared field by field, and boilerplate links nothing."""

import json
from itertools import combinations

import pytest

from tests.evidence.finders.scanning import linked, scanned, written
from tests.evidence.finders.texts.prose import Writer, chat


@pytest.fixture
def writer():
    return Writer(0)


@pytest.mark.parametrize("by", ["exact", "text", "contained"])
def test_an_equal_field_links_across_columns_whatever_else_the_rows_hold(writer, by):
    questions, answers = writer.texts(30, 12), writer.texts(30, 40)
    columns = {
        "question": [*questions[:29], None],
        "prompt": [None] * 29 + [questions[3]],
        "answer": answers,
    }
    assert linked(scanned(columns=columns, by=(by,))) == {(3, 29)}


def test_a_shared_field_does_not_pass_on_the_links_of_other_fields(writer):
    questions, answers = writer.texts(30, 12), writer.texts(30, 40)
    questions[1], answers[2] = questions[0], f"{answers[1]} too"
    assert linked(scanned(columns={"question": questions, "answer": answers})) == {(0, 1), (1, 2)}


def test_two_alike_fields_of_one_case_are_no_link(writer):
    chosen = writer.texts(20, 30)
    assert not linked(scanned(columns={"chosen": chosen, "rejected": [f"{each} no" for each in chosen]}))


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(("count", "prompts"), [(3, 1), (300, 1), (300, 4), (300, 30)])
def test_system_prompts_link_nothing_and_hide_nothing(writer, count, prompts, as_json):
    systems, questions = writer.texts(prompts, 150), writer.texts(count, 12)
    questions[1] = questions[0]
    chats = [chat(each, writer.words(12), system=systems[at % prompts]) for at, each in enumerate(questions)]
    found = scanned(columns={"messages": list(map(json.dumps, chats)) if as_json else chats})
    assert (linked(found), found.suspects) == ({(0, 1)}, [])
    assert any(system[:30] in found.notes[0] for system in systems)


@pytest.mark.parametrize("count", [12, 300])
def test_a_template_within_a_field_links_nothing_and_hides_nothing(writer, count):
    before, after, questions = writer.words(150), writer.words(20), writer.texts(count, 12)
    texts = [f"{before}\n{question}\n{after}" for question in questions]
    found = scanned(columns={"text": [*texts, questions[5].upper()]})
    assert (linked(found), found.suspects) == ({(5, count)}, [])
    assert before[:30] in found.notes[0]


def test_a_template_in_a_script_without_spaces_is_set_aside(writer):
    def sentence(length):
        return "".join(chr(writer.randrange(0x4E00, 0x9000)) for _ in range(length))

    template, questions = sentence(200), [sentence(15) for _ in range(40)]
    texts = [template + each for each in questions]
    assert linked(scanned(columns={"text": [*texts, questions[2]]})) == {(2, 40)}


@pytest.mark.parametrize(
    "answers",
    [
        lambda writer: writer.choice(["I do not know.", "That is not so.", writer.words(20)]),
        lambda writer: (
            "I am sorry, but I cannot help you with that request, as it is against my rules."
            if writer.random() < 0.04
            else writer.words(20)
        ),
        lambda writer: ", ".join(
            writer.sample(
                [
                    "machine learning",
                    "data science",
                    "open source",
                    "web design",
                    "cloud hosting",
                    "game engines",
                ],
                4,
            )
        ),
        lambda writer: " ".join(writer.sample([f"long-tag-{letter}" for letter in "abcdefgh"], 6)),
        lambda writer: [
            *writer.texts(3, 3),
            writer.choice([f"None of the {count} above" for count in range(99)]),
        ],
    ],
    ids=["stock answer", "rare refusal", "tags", "spaced tags", "choices"],
)
def test_stock_answers_and_tags_link_nothing(writer, answers):
    found = scanned(
        columns={"question": writer.texts(300, 20), "other": [answers(writer) for _ in range(300)]}
    )
    assert (linked(found), found.suspects) == (set(), [])
    assert found.notes


@pytest.mark.parametrize("words", [4, 12])
def test_a_text_that_each_rater_repeats_is_content(writer, words):
    texts = [each for each in writer.texts(30, words) for _ in range(5)]
    found = scanned(columns={"text": texts, "comment": writer.texts(150, 12)})
    assert linked(found) == {(a, b) for a, b in combinations(range(150), 2) if a // 5 == b // 5}


@pytest.mark.parametrize("is_one_field", [False, True])
@pytest.mark.parametrize("questions", [3, 15, 40])
def test_a_shared_passage_is_a_link_or_a_suspect(writer, questions, is_one_field):
    passages = [each for each in writer.texts(4, 100) for _ in range(questions)]
    asked = writer.texts(len(passages), 8)
    joined = {"prompt": [f"{passage} {question}" for passage, question in zip(passages, asked, strict=True)]}
    found = scanned(columns=joined if is_one_field else {"context": passages, "question": asked})
    suspected = {
        pair
        for suspect in found.suspects
        for group in suspect.groups
        for pair in combinations(group.tolist(), 2)
    }
    pairs = combinations(range(len(passages)), 2)
    assert linked(found) | suspected == {(a, b) for a, b in pairs if a // questions == b // questions}


@pytest.mark.parametrize("copies", [5, 24, 30, 40, 90])
def test_many_versions_of_a_text_are_no_template(writer, copies):
    text = writer.words(30)
    versions = [f"{writer.with_one_word_changed(text)} {number}" for number in range(copies)]
    found = scanned(columns={"text": [text, *versions, *writer.texts(200, 30)]})
    assert sum(0 in pair for pair in linked(found)) >= 0.9 * copies


@pytest.mark.parametrize(("pages", "is_linked"), [(30, True), (300, False)])
def test_a_question_in_very_many_pages_is_never_lost(writer, pages, is_linked):
    question = writer.words(20)
    texts = [question, *(f"{writer.words(30)} {question} {writer.words(30)}" for _ in range(pages))]
    found = scanned(columns={"text": [*texts, *writer.texts(100, 30)]})
    if is_linked:
        assert linked(found) == {(0, page + 1) for page in range(pages)}
    else:
        assert [len(group) for group in found.suspects[0].groups] == [pages + 1]


def test_a_question_in_one_system_message_is_found(writer):
    questions = writer.texts(10, 20)
    chats = [chat(each, "Fine.") for each in questions]
    chats.append(chat(writer.words(9), system=f"Here is an example: {questions[4]} Answer like that."))
    assert linked(scanned(columns={"messages": chats})) == {(4, 10)}


def test_line_endings_of_code_do_not_matter_but_operators_and_digits_do(tmp_path):
    program = "def f(a, b):\n    return a + b > 10\n"
    sources = [
        program,
        program.replace("\n", "\r\n"),
        program.replace("+ b >", "* b <"),
        program.replace("10", "7345"),
    ]
    found = scanned(written(tmp_path, [each.encode() for each in sources], ".py"))
    assert linked(found) == {(0, 1)}
    assert [group.tolist() for group in found.finders[0].matches.groups] == [[0, 1]]


def test_long_texts_are_not_alike_for_their_length_alone(writer):
    books = writer.texts(4, 5000)
    found = scanned(columns={"text": [*books, books[2].replace("ba ", "be ")]}, by=("text",))
    assert linked(found) == {(2, 4)}


@pytest.mark.parametrize("length", [200, 1500, 30_000])
@pytest.mark.parametrize(
    "pieces", ["ACGT", [f"{digit}," for digit in range(10)], ["0,"] * 3 + ["1,"]], ids=str
)
def test_files_in_a_small_alphabet_link_only_when_they_are_copies(writer, tmp_path, pieces, length):
    texts = ["".join(writer.choices(pieces, k=length)) for _ in range(8)]
    texts.append(texts[3][2:])
    assert linked(scanned(written(tmp_path, [each.encode() for each in texts], ".txt"))) == {(3, 8)}


@pytest.mark.parametrize("instructions", [1, 15])
def test_fixed_instructions_beside_single_words_link_nothing(writer, instructions):
    texts = writer.texts(instructions, 30) * 25
    found = scanned(columns={"instruction": texts, "input": [f"word{at}" for at in range(len(texts))]})
    assert (linked(found), found.text_columns) == (set(), ())


def test_common_labels_do_not_count_against_a_copy(writer):
    questions = writer.texts(30, 3)
    texts = [f"### Question: {each}\nShort answer:" for each in questions]
    assert linked(scanned(columns={"text": [*texts, questions[7]]})) == {(7, 30)}
