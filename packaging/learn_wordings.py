"""Add to resources/wordings.json, the fingerprints of the wordings that the checks know.

    python packaging/learn_wordings.py [TEMPLATES DATASET]

It adds the generator's wordings, and Trace's if they are given. None is dropped, as stored sets still use it.
TEMPLATES is Trace's folder `resources/prompts/graph/node_link`. DATASET was made by Trace, and has several
instances of every query: they show which templates a query uses, and what goes into them.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import msgspec

from inspector.picture_tasks import contract
from inspector.picture_tasks.checks.prompts import written_terms
from inspector.picture_tasks.generate.prompts import PromptWording
from inspector.picture_tasks.records.dataset import open_dataset
from inspector.picture_tasks.records.instance import read_instance
from inspector.picture_tasks.records.schema import Row, Trace, decode
from inspector.picture_tasks.records.wordings import WORDINGS_FILE, fingerprint, known_wordings, read_prompt


def prompts_of_trace(templates: Path, dataset: Path) -> Iterator[tuple[str, list[str], str]]:
    """Each prompt with its question's name and terms."""
    for records in open_dataset(dataset).records():
        row, trace = decode(records.row, Row, "instance"), decode(records.trace, Trace, "trace record")
        instance = read_instance(row, trace)
        terms = written_terms(instance, trace)
        if len(set(terms)) < len(terms):  # it would not show which term goes where
            continue
        used = json.loads(records.trace)["query_spec"]["prompt_variant"]
        bundle = json.loads((templates / f"{used['prompt_bundle_id']}.json").read_bytes())
        for template, prompt in product(bundle["query_templates"][used["query_key"]], row.prompts.values()):
            yield (
                instance.query,
                terms,
                "\n".join([template.format_map(used["slot_values"]), *prompt.splitlines()[1:]]),
            )


def prompts_of_the_generator() -> Iterator[tuple[str, list[str], str]]:
    for query, choice, mode in product(contract.QUERIES.values(), range(5), contract.PROMPT_MODES):
        yield query.id, ["B"], PromptWording(query, "B", choice, choice, choice, choice).prompt(mode)


def learn(prompts: Iterable[tuple[str, list[str], str]]) -> None:
    known = known_wordings()
    for name, terms, prompt in prompts:
        for number, passage in enumerate(read_prompt(prompt)[0]):
            pattern = [terms.index(each) if each in terms else each for each in passage.mentions]
            (known.hints if number else known.questions).setdefault(fingerprint(passage.words), {})[name] = (
                pattern
            )
    WORDINGS_FILE.write_bytes(msgspec.json.encode(known, order="sorted").replace(b"]},", b"]},\n") + b"\n")


if __name__ == "__main__":
    learn(prompts_of_the_generator())
    if sys.argv[1:]:
        learn(prompts_of_trace(*map(Path, sys.argv[1:3])))
