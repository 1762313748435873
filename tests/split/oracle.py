"""Seeded random splits, and a slow, plain model of a review built on networkx."""

import json
from itertools import combinations

import networkx as nx

from inspector.split.format.read import read_split
from inspector.split.state import SplitState

ALPHABET = [
    "a",
    "B",
    "é",
    "\uff5e",
    "\U0001f600",
    "\ue000",
    "\U0010ffff",
    "0",
    '"',
    "\\",
    "\x00",
    "[",
    "\x1c",
]


def utf16(text):
    return text.encode("utf-16-be")


def state_of(document):
    return SplitState.of(read_split(json.dumps(document).encode(), "split.json"))


def document_of(partitions, links=(), **more):
    """`document_of({"train": "A B", "test": "C"}, ["A B", "B C"])`"""
    cases = [{"id": i, "partition": name} for name, ids in partitions.items() for i in ids.split()]
    return {"partitions": list(partitions), "cases": cases, "links": [link.split() for link in links], **more}


def random_document(rng, most_cases=14, most_partitions=4):
    ids = sorted(
        {"".join(rng.choices(ALPHABET, k=rng.randint(1, 3))) for _ in range(rng.randint(2, most_cases))}
    )
    rng.shuffle(ids)
    names = [f"p{number}" for number in range(rng.randint(2, most_partitions))]
    links = [(rng.choices(ids, k=2), None) for _ in range(rng.randint(0, len(ids)))]
    links = [(pair, {"score": rng.randint(0, 10) / 10} if rng.random() < 0.7 else None) for pair, _ in links]
    for number in range(rng.randint(0, 2)):
        centre, *rest = rng.sample(ids, rng.randint(1, min(4, len(ids))))
        links += [([centre, member], {"group": f"g{number}", "source": "s"}) for member in rest]
    rng.shuffle(links)
    return {
        "partitions": names,
        "cases": [{"id": i, "partition": rng.choice(names), "label": rng.choice("xy")} for i in ids],
        "links": [pair for pair, _ in links],
        "link_evidence": [evidence for _, evidence in links],
    }


class PlainReview:
    """Sets and dicts, with every group as a clique."""

    def __init__(self, document):
        self.partition = {case["id"]: case["partition"] for case in document["cases"]}
        self.pairs, self.groups = set(), {}
        evidence = document.get("link_evidence") or [None] * len(document["links"])
        for link, item in zip(document["links"], evidence, strict=True):
            if item and "group" in item:
                self.groups.setdefault(item["group"], set()).update(link)
            else:
                self.pairs.add(frozenset(link))

    def graph(self):
        graph = nx.Graph()
        graph.add_nodes_from(self.partition)
        for members in [*self.pairs, *self.groups.values()]:
            graph.add_edges_from(combinations(members, 2))
        return graph.subgraph(i for i, name in self.partition.items() if name is not None)

    def result(self):
        components = [sorted(members, key=utf16) for members in nx.connected_components(self.graph())]
        components.sort(key=lambda members: utf16(members[0]))
        mixed = [members for members in components if len({self.partition[i] for i in members}) > 1]
        return {"components": components, "mixed": mixed, "valid": not mixed}
