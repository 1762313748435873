"""The suspects of a split under review: the questions to ask, and the edit that answers one."""

from dataclasses import dataclass

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.base.words import quoted
from inspector.review.kind import Edit
from inspector.split.edits.change import SplitChange, SuspectAnswer
from inspector.split.format.suspects import ACCEPTED, DISMISSED, OPEN
from inspector.split.state import SplitState
from inspector.split.verdict.suspects import description, open_suspects, suspect_hole

ANSWER = "answer"  # the action of the edit


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    question: str
    text: str  # the key and the evidence, with no mention of an option
    hole: Hole  # its two answers have the labels for accepting and dismissing, and the options for a new scan
    examples: Indices  # pairs of cases that share the key, to show side by side


def questions(state: SplitState) -> list[Question]:
    """One for each open suspect, the best first and three at most."""
    asked = []
    for each in open_suspects(state.suspects):
        pairs = state.split.cases_of([name for pair in each.examples for name in pair]).reshape(-1, 2)
        question = "Are these of one patient, video or the like?"
        if any(name == "as-group" for name, _ in each.accept):  # a finder suspects them, and no key
            question = "Do these belong together?"
        elif each.is_time:
            question = "Must the model work on other times than it was trained on?"
        examples = pairs[(pairs != NONE).all(axis=1)]
        asked.append(Question(each.name, question, description(each), suspect_hole(each), examples))
    return asked


def answer(state: SplitState, name: str, accept: bool, reason: str = "") -> Edit[SplitChange]:
    """Accepting makes groups of the key. Either answer closes the hole, and one undo opens it again."""
    if not any(each.name == name and each.answer == OPEN for each in state.suspects):
        raise refusal("", f"{quoted(name)} is not an open suspect.")
    change = SplitChange(answers=[SuspectAnswer(name, OPEN, ACCEPTED if accept else DISMISSED)])
    return Edit(ANSWER, change, reason)
