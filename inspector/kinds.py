"""The registry of the kinds of graph.

A kind lives in `inspector.PACKAGE`, with `kind.KIND` for reviews and `check.check` for the command, and in
`inspector.gui.PACKAGE`, with `page.PAGE` and `illustration` for the window. Each is imported only when it is
needed, which keeps start-up light.
"""

import importlib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class KindEntry:
    """How to tell a kind's files, and how to introduce it."""

    name: str  # as trails and journals store it
    package: str
    title: str
    purpose: str
    example: str  # in resources/examples
    keys: tuple[str, ...]  # any of these at the top of a JSON object
    is_array: bool = False  # a JSON array is one too
    suffix: str = ""  # and so is a file with this ending
    column: str = ""  # and a Parquet file with this column
    marker: str = ""  # and a folder with this file
    error_result: bytes = b""  # what `check --json` prints for input that cannot be used


SPLIT = KindEntry(
    "split",
    "split",
    "Splits",
    "Find near-duplicates that leak between partitions, and fix them.",
    "split/split.json",
    keys=("cases",),
    error_result=b'{"error":"split-input"}',
)
CHAINS = KindEntry(
    "chains",
    "chains",
    "Chains",
    "See the cycles and gaps that keep evaluations from a value.",
    "chains.json",
    keys=("links",),
    is_array=True,
    error_result=b'["INVALID"]',
)
PICTURE_TASKS = KindEntry(
    "degree",
    "picture_tasks",
    "Picture tasks",
    "Hold graph questions against their own pictures.",
    "degree-tasks",
    keys=("scene_ir", "answer_gt"),
    suffix=".zst",
    column="answer_gt",
    marker="train_instances.jsonl",
)
# The first that fits a file is its kind. Chains come last, since a split has "links" too.
KINDS = {entry.name: entry for entry in (SPLIT, PICTURE_TASKS, CHAINS)}


def part_of(module: str, name: str) -> Any:
    """Such as `part_of("split.check", "check")`."""
    return getattr(importlib.import_module(f"inspector.{module}"), name)
