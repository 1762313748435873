"""The checks of records and prompts on a data set that Trace made, and the time of a second opening.

python -m tests.benchmarks.picture_tasks DATASET                  false findings, and seeded corruptions
python -m tests.benchmarks.picture_tasks DATASET --reopen COUNT   the data set repeated, and opened again
"""

import argparse
import json
import os
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from unittest.mock import patch

from msgspec.structs import replace
from PIL import Image

from inspector.picture_tasks import check
from inspector.picture_tasks.checks import run
from inspector.picture_tasks.checks.colours import colour_findings
from inspector.picture_tasks.geometry import GraphGeometry
from inspector.picture_tasks.records.dataset import open_dataset
from inspector.picture_tasks.records.survey import survey_entry
from tests.benchmarks.degree_checks import measure, repeat_dataset
from tests.picture_tasks.tasks import Task

OPPOSITES = "largest smallest, maximum minimum, highest lowest, longest shortest, first last, next previous, "
OPPOSITES += "before after, incoming outgoing, in-degree out-degree, including excluding, nodes edges"
SWAPS = {one: other for pair in OPPOSITES.split(", ") for one, other in (pair.split(), pair.split()[::-1])}


def severities(task):
    """Of the findings on the records, with the hashes made right."""
    with patch.object(run, "_check_drawing", return_value=[]):
        return {severity for severity, _ in task.found()} - {"note"}


def another_answer(task, rng, _):
    answer = task.row["answer_gt"]["value"]
    others = sorted(task.nodes.keys() - {answer}) if isinstance(answer, str) else [answer + 1, answer - 1]
    task.row["answer_gt"]["value"] = task.trace["answer_gt"]["value"] = rng.choice(others)


def another_annotation(task, rng, _):
    form, marks = task.row["annotation_gt"]["type"], task.row["annotation_gt"]["value"]
    if "_" not in form:
        marks = [number + rng.choice([-9, 2]) for number in marks]
    elif marks:
        marks = rng.choice([marks[1:], marks + marks[:1]])
    else:
        points = [node["center_px"] for node in rng.sample(list(task.nodes.values()), 2)]
        marks = [{"point_set": points[0], "segment_set": points}.get(form, [0, 0, 9, 9])]
    task.row["annotation_gt"]["value"] = task.trace["annotation_gt"]["value"] = marks
    task.trace["projected_annotation"] = {}


def question_of(prompt):
    """The first line, after the sentence that sets the scene."""
    return prompt.split("\n")[0].partition(". ")[2]


def reword(task, change):
    before = task.row["prompt"]

    def changed(text):
        return text.replace(question_of(text), change(question_of(text)), 1)

    task.row["prompt"] = changed(before)
    for mode, text in task.row["prompt_variants"].items():
        task.row["prompt_variants"][mode] = changed(text)
        task.trace["query_spec"]["prompt_variants"][mode]["prompt"] = changed(text)
    return task.row["prompt"] != before


def prompt_negated(task, rng, _):
    verb = r"(?<!^What )\b(is|are|would|do|does|can)\b(?!.*\b(?:is|are|would|do|does|can)\b)"
    return reword(task, lambda text: re.sub(verb, r"\1 not", text))


def prompt_with_an_opposite(task, rng, _):
    word = rf"\b(?:{'|'.join(SWAPS)})\b"
    return reword(task, lambda text: re.sub(word, lambda found: SWAPS[found[0]], text, count=1))


def prompt_with_another_node(task, rng, _):
    label = rf'(?<=[ "])(?:{"|".join(map(re.escape, task.nodes))})(?=[ "?.,\'])'
    named = re.findall(label, question_of(task.row["prompt"]))
    if not named or not any(
        "label" in key for key in task.trace["query_spec"]["prompt_variant"]["slot_values"]
    ):
        return False
    other = rng.choice(sorted(task.nodes.keys() - set(named)))
    return reword(task, lambda text: re.sub(label, lambda it: other if it[0] == named[-1] else it[0], text))


def prompt_of_another_task(task, rng, tasks):
    other = rng.choice([each for each in tasks if each.row["task"] != task.row["task"]])
    return reword(task, lambda _: question_of(other.row["prompt"]))


def prompt_with_arithmetic(task, rng, _):
    more = rng.choice(["Then add 1.", "Report twice that.", "Subtract two from it."])
    return reword(task, lambda text: f"{text} {more}")


def prompt_with_a_condition(task, rng, _):
    more = rng.choice(
        ["Skip whatever crosses.", "Pretend that one edge is gone.", "Use the upper part only."]
    )
    return reword(task, lambda text: f"{text} {more}")


def corruptions(path, seed):
    tasks = [Task(json.loads(each.row), json.loads(each.trace), {}) for each in open_dataset(path).records()]
    asked = {(task.row["task"], task.row.get("query_id")) for task in tasks}
    print(f"{len(tasks)} instances of {len({task for task, _ in asked})} tasks and {len(asked)} questions")
    counts, spoilers = defaultdict(Counter), [lambda *_: None, another_answer, another_annotation]
    spoilers += prompt_negated, prompt_with_an_opposite, prompt_with_another_node, prompt_of_another_task
    for spoil in (*spoilers, prompt_with_arithmetic, prompt_with_a_condition):
        name = spoil.__name__.replace("<lambda>", "unchanged")
        for position, original in enumerate(tasks):
            task = original.copy()
            if spoil(task, random.Random(f"{seed} {name} {position}"), tasks) is not False:
                counts[name][min(severities(task), default="passed")] += 1
        found = ", ".join(f"{counts[name][each]} {each}" for each in ("error", "warning", "passed"))
        print(f"{name:<26} of {counts[name].total():>4}: {found}", flush=True)


def colours(path, seed):
    """In each picture with named colours, the record of one node or edge is given another of the set's."""
    dataset, rng, counts = open_dataset(path), random.Random(seed), Counter()
    instances = [survey_entry(each).instance for each in dataset.records() if "color" in each.task]
    for instance, part in product(instances, ("nodes", "edges")):
        members = list(getattr(instance.graph, part))
        if members and members[0].paint:
            paints = {each.paint for other in instances for each in getattr(other.graph, part)}
            at, picture = (
                rng.randrange(len(members)),
                Image.open(dataset.pictures / instance.picture).convert("RGB"),
            )
            members[at] = replace(
                members[at], paint=rng.choice(sorted(paints - {None, members[at].paint}, key=repr))
            )
            changed = replace(instance.graph, **{part: tuple(members)})
            for name, graph in ("unchanged", instance.graph), ("changed", changed):
                counts[name] += any(colour_findings(picture, GraphGeometry(graph)))
    print(f"colour-wrong, in {len(instances)} pictures: {dict(counts)}")


def fill_cache(folder):
    """The first opening. To save an hour, the repeats of an instance take the findings of its first copy."""
    results, check_stored = {}, check.check_stored

    def once(pictures, records):
        if records.id not in results:
            results[records.id] = check_stored(pictures, records)
        return results[records.id]

    time.sleep(2)  # the digest of a file that has just changed is not kept
    with patch.object(check, "check_stored", once):
        check.check_dataset(open_dataset(folder), workers=1)


def reopen(path, count):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INSPECTOR_HOME"] = scratch
        fill_cache(folder := repeat_dataset(Path(scratch) / "set", count, path))
        for _ in range(3):
            wall, cpu, peak = measure("-m", "inspector", "check", folder, "--json")
            print(f"{count:,} instances again: {wall:.2f} s, {cpu:.2f} s of CPU, peak {peak:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--reopen", type=int, metavar="COUNT")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.reopen:
        reopen(options.dataset, options.reopen)
    else:
        colours(options.dataset, options.seed)
        corruptions(options.dataset, options.seed)
