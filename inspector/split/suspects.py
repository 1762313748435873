"""The suspects of a split under review: the questions to ask, and the edit that answers one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from inspector.base.arrays import Indices
from inspector.base.codes import NONE
from inspector.base.errors import refusal
from inspector.base.holes import Hole
from inspector.base.words import quoted, shown
from inspector.review.kind import Edit
from inspector.split.edits.change import SplitChange, SuspectAnswer
from inspector.split.format.suspects import ACCEPTED, DISMISSED, OPEN, SuspectRecord
from inspector.split.state import SplitState
from inspector.split.verdict.suspects import description, open_suspects, suspect_hole

ANSWER = "answer"  # the action of the edit
_DEEDS = {
    "accepted": "kept together the cases that share {}",
    "dismissed": "allowed the cases that share {} to be apart",
    "reopened": "asked again about the cases that share {}",
}
_KEY_AND_VALUE = re.compile(r'(.+?) has [\d,]+ values?, such as ("[^"]*")')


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


def in_reviewers_words(text: str, suspects: Sequence[SuspectRecord]) -> str:
    """An event's summary or a verdict's basis, with what each suspect's cases share in place of its name.

    Exports keep the names, since options refer to them and `verify` compares the report.
    """
    wordings = {}
    for each in suspects:
        key = shared_key(each)
        wordings[f"the accepted suspect {quoted(each.name)}"] = f"the cases that share {key}"
        for verb, deed in _DEEDS.items():
            stored = f"{verb} the suspect {shown(each.name, 40)}"
            wordings |= {
                stored: deed.format(key),
                f"{stored[0].upper()}{stored[1:]}": deed.capitalize().format(key),
            }
        if each.answer == DISMISSED:
            wordings[quoted(each.name)] = key
    if not wordings:
        return text
    longest_first = sorted(wordings, key=len, reverse=True)  # name-1 is also the start of name-10
    return re.sub("|".join(map(re.escape, longest_first)), lambda found: wordings[found[0]], text)


def shared_key(suspect: SuspectRecord) -> str:
    """Such as: the start of the file names (such as "clip7")."""
    options = dict(suspect.accept)
    if "time" in options:
        return f"a time in {quoted(options['time'])}"
    if "as-group" in options:
        return f"a {shown(suspect.name, 40)}"
    if "group-from" in options and (found := _KEY_AND_VALUE.match(suspect.what)):
        return shown(f"{found[1][0].lower()}{found[1][1:]} (such as {found[2]})", 200)
    return quoted(suspect.name)
