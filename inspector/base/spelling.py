"""How a message mentions an option or a command, and how each front end spells that mention.

Code below the front ends writes `f"Give {option('min-score')}."`. The command line then prints
`--min-score`, Python says `min_score`, and the window names its control.

A mention is set off by invisible characters. `words.shown` escapes those in users' text, so such text is
never taken for a mention. For the same reason, spell a message before you pass it to `shown`.
"""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from inspector.base.words import shown

_START, _END = "\u2063", "\u2064"
_MENTION = re.compile(
    f"{_START}(?:inspector (?P<command>[a-z]+)|--(?P<option>[a-z-]+)(?: (?P<value>[^{_END}]*))?){_END}"
)
# Users' text stands in quotes, and is passed over. Release 0.2.0 stored flags without backticks.
_STORED = re.compile(r'"[^"]*"|`(inspector [a-z]+|--[a-z-]+(?: [^`]*)?)`|(?<![\w-])(--[a-z][a-z-]+)')
_CLAUSE, _SENTENCE_END = re.compile(r", or |; |(?<=[.?])\s|\n"), re.compile(r"\.(?=\s|$)")
_PLACEHOLDER = re.compile(r"\b(?:COL|FILE|GLOB|PARTITION|EXPORT|NAME|PATH)\b")
_KEYWORDS = {"from": "from_column", "to": "to_column"}  # `from` is reserved in Python
_FUNCTIONS = {"import": "import_split", "split": "make_split", "check": "evaluate_split"}


def option(name: str, value: object = None) -> str:
    """A mention of an option by its name on the command line, perhaps with a value or a placeholder."""
    return f"{_START}--{name}{'' if value is None else f' {shown(str(value), 300)}'}{_END}"


def command(name: str) -> str:
    """A mention of a command, such as `import`."""
    return f"{_START}inspector {name}{_END}"


@dataclass(frozen=True)
class Mention:
    text: str  # as it stands in the message
    name: str
    value: str | None
    is_command: bool

    @property
    def is_concrete(self) -> bool:
        """Whether it has a value that can be used as it is."""
        return is_concrete(self.value)


def is_concrete(value: str | None) -> bool:
    """False for no value, and for a placeholder such as COL."""
    return value is not None and not _PLACEHOLDER.search(value)


def mentions_in(message: str) -> list[Mention]:
    return [
        Mention(found[0], found["command"] or found["option"], found["value"], bool(found["command"]))
        for found in _MENTION.finditer(message)
    ]


def without_mentions(message: str, mentions: Iterable[Mention]) -> str:
    """Leave out the advice that holds each mention: its clause after ", or" or ";", or else its sentence."""
    for mention in mentions:
        # A full stop inside a mention ends no sentence, so the search is made with the mentions blanked.
        blanked = _MENTION.sub(lambda found: "_" * len(found[0]), message)
        if (at := message.find(mention.text)) < 0:
            continue
        start, separator = max(
            [(0, ""), *((found.start(), found[0]) for found in _CLAUSE.finditer(blanked, 0, at))]
        )
        stop = _SENTENCE_END.search(blanked, at)
        end = len(message) if stop is None else stop.start() if separator in (", or ", "; ") else stop.end()
        message = (message[:start] + message[end:]).strip()
    return message


@dataclass(frozen=True)
class Spelling:
    """One front end's way to write mentions. Call it with a message."""

    option: Callable[[str, str | None], str]
    command: Callable[[str], str]

    def __call__(self, message: str) -> str:
        def spell(found: re.Match[str]) -> str:
            if found["command"]:
                return self.command(found["command"])
            return self.option(found["option"], found["value"])

        return _MENTION.sub(spell, message)


def keyword_of(name: str) -> str:
    """The Python keyword of an option."""
    return _KEYWORDS.get(name, name.replace("-", "_"))


def _flag(name: str, value: str | None) -> str:
    return f"--{name}" if value is None else f"--{name} {shlex.quote(value)}"


def _keyword(name: str, value: str | None) -> str:
    if name == "no-header":
        return "header=False"
    if value is None:
        return keyword_of(name)
    key, equals, item = value.partition("=")
    if equals and name in ("map", "file", "threshold", "vectors", "sizes"):  # these take a mapping
        return f"{name}={ {key: item}!r}"
    return f"{keyword_of(name)}={value if re.fullmatch(r'[0-9.]+|[A-Z]+', value) else repr(value)}"


AS_FLAGS = Spelling(_flag, lambda name: f"`inspector {name}`")
# In a file, a mention stands between backticks, so that whoever reads it back can spell it their way.
AS_STORED = Spelling(lambda name, value: f"`--{name}{f' {value}' if value else ''}`", AS_FLAGS.command)
AS_KEYWORDS = Spelling(
    lambda name, value: f"`{_keyword(name, value)}`", lambda name: f"`inspector.{_FUNCTIONS.get(name, name)}`"
)


def from_stored(text: str, most: int) -> str:
    """A message that was stored in a file, made safe to show, with its mentions marked again."""
    return _STORED.sub(
        lambda found: f"{_START}{found[found.lastindex]}{_END}" if found.lastindex else found[0],
        shown(text, most),
    )
