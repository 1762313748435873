"""Cuts a prompt into passages, and recognises those that Trace and the generator write.

A known passage is kept as a fingerprint of its words, with its labels, colours and numbers left out.
`packaging/learn_wordings.py` writes the list.
"""

import re
from dataclasses import dataclass
from functools import cache

import msgspec
from blake3 import blake3

from inspector.base.folders import RESOURCES

WORDINGS_FILE = RESOURCES / "wordings.json"
TERM = "§"  # stands in for each label, colour and number
_EXAMPLE = re.compile(r'<image>|\{"(?:answer|annotation)":(?:[\d\s,.:\[\]-]|"\w{1,24}")*\}')
_KEY = re.compile(r'"(answer|annotation)"')
_MENTION = re.compile(
    rf'{TERM}|"[^"\n]{{1,80}}"|\b[a-z]{{1,20}} \[#\w{{6}}\]|\b\d+\b|'
    r"(?<=\b[Nn]ode )[A-Z]\w*|(?<=\bvertex )[A-Z]\w*|"
    r"\b[B-Z]\b|(?<=[^.?!:] )A\b"  # at the start of a sentence, "A" is the article
)
_WORD = re.compile(r"\w+|[^\w\s.,;:?!()\[\]'’\"-]")
# A sentence of these words alone sets the scene, or the form of the reply. It asks nothing.
_SCENE = """
    a acyclic an are arrows as at boxed colored coloured connected consider contains cycle cycles diagram
    directed drawing drawn edges exactly figure graph hamiltonian here image is its labeled labelled labels
    looking nodes of on one picture several shows study text that the this undirected visible visual
    weighted with you
"""
_FORMAT = """
    a an and annotation answer as be brief by count example field final for format give in instance integer
    json key keys like looks must object order please put reply required respond result set single so step
    that the think this to under use valid with write your
"""
_SCENE_WORDS, _FORMAT_WORDS = frozenset(_SCENE.split()), frozenset(_FORMAT.split())
_NUMBERED_FORMAT = re.compile(r"\bone(?= json object)|\btwo(?= keys)")


@dataclass(frozen=True)
class Passage:
    """A line, without its sentences on the scene and the reply's form. `words` are in lower case."""

    words: str
    mentions: tuple[str, ...]


class KnownWordings(msgspec.Struct, frozen=True):
    """By fingerprint, then by question: the passage's mentions, each the number of a term or a fixed text."""

    questions: dict[str, dict[str, list[int | str]]]
    hints: dict[str, dict[str, list[int | str]]]


@cache
def known_wordings() -> KnownWordings:
    return msgspec.json.decode(WORDINGS_FILE.read_bytes(), type=KnownWordings)


def fingerprint(words: str) -> str:
    return blake3(words.encode(errors="replace")).hexdigest(8)


def read_prompt(prompt: str) -> tuple[list[Passage], str]:
    """The passages, and the words that set the scene. A colour is mentioned by its name alone."""
    passages, scene = [], []
    for line in _KEY.sub(r"\1", _EXAMPLE.sub("", prompt)).splitlines():
        mentions = tuple(each.partition(" [#")[0] for each in _MENTION.findall(line))
        kept = []
        for sentence in re.split(r"(?<=[.?!:])\s", _MENTION.sub(TERM, line).lower()):
            words = _WORD.findall(re.sub(r"n['’]t\b|(?<=\bcan)not\b", " not", sentence))
            if "graph" in words and _SCENE_WORDS.issuperset(words):
                scene += words
            elif not _FORMAT_WORDS.issuperset(_NUMBERED_FORMAT.sub("", " ".join(words)).split()):
                kept += words
        if kept:
            passages.append(Passage(" ".join(kept), mentions))
    return passages, " ".join(scene)
