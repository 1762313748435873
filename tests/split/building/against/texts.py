"""Made-up prose in which no two texts are alike."""

import json
import random
from pathlib import Path

from tests.support import run

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def prose(seed, words=25):
    draw = random.Random(seed)
    return (
        " ".join("".join(draw.choices(_SYLLABLES, k=draw.randint(1, 4))) for _ in range(words)).capitalize()
        + "."
    )


def question(number):
    return prose(f"question {number}")


def page(seed, *planted):
    return " ".join([prose(f"before {seed}", 60), *planted, prose(f"after {seed}", 60)])


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def benchmark(name="quiz/test.jsonl", numbers=range(10)):
    return save(name, lines({"question": question(number), "answer": str(number)} for number in numbers))


def scan(source, *options, against=("quiz/test.jsonl",)):
    """The exit code, and what --json prints."""
    benchmarks = [word for name in against for word in ("--against", name)]
    result = run(
        "scan", source, *benchmarks, "-o", "split.json", "--force", "--json", "--workers", "1", *options
    )
    assert result.exit_code in (0, 1, 3), result.output
    return result.exit_code, json.loads(result.stdout)


def repair():
    result = run("repair", "split.json", "-o", "export", "--reviewer", "me", "--force")
    assert result.exit_code == 0, result.output
    return result


def apply(*options):
    repair()
    result = run("apply", "export", "-o", "clean", *options)
    assert result.exit_code == 0, result.output
    return result
