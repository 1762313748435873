"""Small pieces of the sentences that people read."""

import json
from collections.abc import Container, Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 case`, `2,000 cases`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def shown(text: str, most: int = 80) -> str:
    """A user's text on one line of bounded length, with invisible characters spelled out."""
    cut = text if len(text) <= most else text[: most - 1] + "…"
    if cut.isprintable():
        return cut
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in cut)


def quoted(text: str, most: int = 80) -> str:
    return f'"{shown(text, most)}"'


def listed(names: Sequence[str], most: int = 5, total: int = 0) -> str:
    """`"a", "b" and 3 more`. Give `total` when `names` is only the start of the list."""
    first = [quoted(name) for name in names[:most]]
    rest = max(total, len(names)) - len(first)
    return ", ".join(first) + (f" and {rest:,} more" if rest else "")


def free_name(wanted: str, taken: Container[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name


def spelled_out(text: str) -> str:
    """In quotes and whole, so that no two texts look the same."""
    return json.dumps(text, ensure_ascii=False)
