"""Reads ordinary English for the ways in which an unknown wording asks another question than the record."""

import re
from collections.abc import Iterator

from inspector.base.words import quoted, shown
from inspector.picture_tasks.contract import QUERY_OF_MODE
from inspector.picture_tasks.records.instance import Instance
from inspector.picture_tasks.records.wordings import TERM, Passage, fingerprint, known_wordings

_NODE = rf"(?:the )?(?:node|vertex) (?:labell?ed |named |called )?{TERM}"
_VALUE = r"(?:what is|give|find|state|compute|work out) the"
_COUNT = r"(?:(?:say )?how many|count(?: all)?(?: the)?|(?:what is|give|find) the number of)"
_EDGES = r"(?:directed )?(?:edges|arrows|lines)"
# For each mode: its name, its edges' adjective, and what those edges do to the node.
_DEGREE_WORDS = {
    "in_degree": ("in ?degree", "incoming", "(?:point|lead|go) (?:in)?to|end at|arrive at|enter"),
    "out_degree": ("out ?degree", "outgoing", "(?:point|lead|go) (?:away from|out of)|start at|leave"),
    "total_degree": (
        "(?:total )?degree",
        "incoming and outgoing",
        "touch|meet(?: at)?|(?:are )?(?:attached|incident|connected) to|(?:either )?enter or leave",
    ),
}
_PLAIN_DEGREE_QUESTIONS = {
    mode: re.compile(
        rf"{_VALUE} {name} of {_NODE}|{_COUNT} {adjective} {_EDGES} (?:of|for|at|does) {_NODE}(?: have)?|"
        rf"{_COUNT} {_EDGES} (?:that )?(?:{verbs}) {_NODE}"
    )
    for mode, (name, adjective, verbs) in _DEGREE_WORDS.items()
}
_ANY_NODE = rf"(?: or \w+(?: \w+)?| and \w+(?: \w+)?)? (?:{_NODE}|{TERM})"
_INWARD = re.compile(
    r"\b(?:in ?degree|incoming|inbound|inward|receives?|predecessors?)\b|"
    rf"\b(?:into|enter\w*|(?:end|arriv|terminat|finish|land)\w* (?:at|in|on)|"
    rf"from [\w ]{{1,40}} to|(?:point|lead|go|com|run)\w* (?:in )?(?:at|to|towards?)){_ANY_NODE}"
)
_OUTWARD = re.compile(
    rf"\b(?:out ?degree|outgoing|outbound|outward|sends?|successors?)\b|{TERM} points? (?:to|at)\b|"
    rf"\b(?:leav\w*|exit\w*|from|out of|(?:start|begin|originat)\w* (?:at|in)){_ANY_NODE}"
)
_BOTH_WAYS = re.compile(r"\b(?:total degree|(?:either|any|both) (?:direction|way)|in (?:and|or|plus) out\b)")
_ASIDE = re.compile(r"\b(?:ignor\w+|exclud\w+|(?:not|without) (?:count|includ)\w*)(?: \w+){1,3}")
_ABOUT_THE_GRAPH = r"(?:nodes?|vertex|vertices|edges?|arrows?|degree|neighbou?rs?|paths?|cycles?|bridges?)"
_NEGATION = re.compile(r"\b(?:(?:do|does|did) )?(?:not|never|non|neither|except|other than)\b")
# Such a question is rightly put with a "not".
_NEGATIVE_TITLE = re.compile("not|chordless|isolated|spanning|after")
_AMOUNT = rf"(?:{TERM}|one|two|three|four|five|ten)"
_ALTERATION = re.compile(
    rf"(?:\b(?:plus|minus|add|subtract|times|(?:multipl|divid|increas|decreas)\w+ [\w ]{{0,20}}by|modulo|"
    rf"(?:more|fewer|less) than|at (?:least|most))|[+*×/]) {_AMOUNT}(?!\w| (?:edge|arrow|node))|"
    r"\b(?:twice|doubled?|half|squared|wrong|incorrect|opposite|"
    r"second (?:large|long|short|high|low|small)est)\b"
)
_APPEARANCE = re.compile(
    r"\b(?:red|green|blue|yellow|orange|purple|magenta|cyan|brown|maroon|pink|gr[ae]y|black|white|colou?r\w*|"
    r"(?:left|right|top|bottom)(?:most)?|upper|lower|middle|central|corner|curved|straight|"
    r"circle|circular|round|square|hexagon\w*|shaped?)\b"
)
_PAIRS = """
    highest/lowest maximum/minimum largest/smallest greatest/least longest/shortest first/last first/final
    start/end next/previous before/after follows/precedes including/excluding in/out incoming/outgoing
    successor/predecessor successors/predecessors nodes/edges node/edge both/either same/different
    added/removed adding/removing add/remove from/to reachable/unreachable connected/disconnected
    connected/unconnected isolated/connected
"""
_OPPOSITES = [pair.split("/") for pair in _PAIRS.split()]


def plain_degree_mode(words: str, directed: bool) -> str | None:
    """The mode that a passage asks for, if the whole of it is a plain question about one node's degree."""
    mode = next((mode for mode, form in _PLAIN_DEGREE_QUESTIONS.items() if form.fullmatch(words)), None)
    if directed:
        return mode
    return "degree" if mode == "total_degree" and not re.search("arrows|directed|incoming", words) else None


def change_of_meaning(passage: Passage, instance: Instance, terms: list[str]) -> str | None:
    """The end of a sentence about the prompt, or None if nothing shows that it asks another question."""
    words, question, known = passage.words, instance.question, known_wordings()
    for restored, change in _one_change_undone(words):
        mark = fingerprint(restored)
        if question.name in known.questions.get(mark, {}) | known.hints.get(mark, {}):
            return f"changes the question with {quoted(change)}"
    if fault := _stranger(passage, instance, terms):
        return fault
    plain = _ASIDE.sub("", words)
    may_negate = _NEGATIVE_TITLE.search(question.title)
    for negation in () if may_negate else _NEGATION.finditer(plain):
        if TERM in plain[negation.end() :] or re.search(rf"\b{_ABOUT_THE_GRAPH}\b", plain[negation.end() :]):
            return f"negates the question with {quoted(negation[0])}"
    if alteration := _ALTERATION.search(words):
        return f"changes the question with {quoted(alteration[0].replace(TERM, '…'))}"
    if question.mode and (mode := _mode_asked(plain)) not in (None, question.mode):
        true = QUERY_OF_MODE[question.mode].title
        if instance.graph.directed or mode != "total_degree":
            return f"is about the {QUERY_OF_MODE[mode].title}, but the trace is about the {true}"
    is_about_the_node = TERM in words and not re.search("pixel|segment|annotation", words)
    if question.is_degree and is_about_the_node and (word := _APPEARANCE.search(words)):
        return f'refers to position, colour or shape ("{word[0]}")'
    return None


def _one_change_undone(words: str) -> Iterator[tuple[str, str]]:
    """The passage without one negation, or with one word turned into its opposite; and that word."""
    for found in _NEGATION.finditer(words):
        for rest in (words[: found.start()], words[: found.end()].removesuffix("not")):
            yield " ".join((rest + words[found.end() :]).split()), found[0]
    each = words.split()
    for at, word in enumerate(each[:200]):
        for other in (pair[1 - pair.index(word)] for pair in _OPPOSITES if word in pair):
            yield " ".join([*each[:at], other, *each[at + 1 :]]), word
            yield " ".join(other if one == word else one for one in each), word


def _stranger(passage: Passage, instance: Instance, terms: list[str]) -> str | None:
    """A node that the passage names, and that the record's question does not."""
    before = passage.words.split(TERM)
    for lead, mention in zip(before, passage.mentions, strict=False):
        if mention in terms or mention.strip('"') in terms or not re.search(r"\b(?:node|vertex) $", lead):
            continue
        if f'"{mention}"' in terms:
            return f"does not put the name {shown(mention)} in quotes"
        return f'names node {shown(mention)}, which is no part of the question "{instance.question.title}"'
    return None


def _mode_asked(words: str) -> str | None:
    inward, outward = _INWARD.search(words), _OUTWARD.search(words)
    if (inward and outward) or _BOTH_WAYS.search(words):
        return "total_degree"
    return "in_degree" if inward else "out_degree" if outward else None
