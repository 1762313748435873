"""A naive resolver that shares nothing with the real one, and seeded rows to try both on."""

import json
import random

import networkx as nx
import numpy as np

from inspector.base.jsonfile import utf8_json
from inspector.chains import edits
from inspector.chains.file import read_chains
from inspector.chains.state import ChainsState

NAMES = ["A", "a", "B", "E1", "E10", "E2", "E1:", " ", "é", "\U0001f600", "\uff5e", "falſe", 'q"\\', "x\ny"]


def state_of(rows):
    return ChainsState.of(read_chains(utf8_json(json.dumps(rows).encode(), "rows.json"), "rows.json"))


def rows_of(state):
    chains = state.chains
    return [[chains.name(a), chains.name(b)] for a, b in zip(chains.source, chains.target, strict=True)]


def literal(target):
    return str(target).lower() if str(target).lower() in ("true", "false") else None


def naive_result(rows):
    targets = dict(rows)
    if len(targets) < len(rows):
        return ["INVALID"]
    result = []
    for name in sorted(targets, key=lambda name: name.encode("utf-16-be", "surrogatepass")):
        at, seen = name, set()
        while not literal(at):
            if at in seen or at not in targets:
                return ["INVALID"]
            seen.add(at)
            at = targets[at]
        result.append(f"{name}:{literal(at)}")
    return result


def naive_causes(rows):
    """{(kind, the names at fault): the evaluations that it blocks}."""
    defined = [name for name, _ in rows]
    graph = nx.DiGraph([(name, literal(target) or target) for name, target in rows])
    knots = [part for part in nx.strongly_connected_components(graph) if graph.subgraph(part).edges]
    faults = [
        *(("CYCLE", part) for part in knots),
        *(("DUPLICATE", {name}) for name in defined if defined.count(name) > 1),
        *(("UNDEFINED", {name}) for name in graph if name not in defined and not literal(name)),
    ]
    return {
        (kind, frozenset(names)): (nx.ancestors(graph, min(names)) | names) & set(defined)
        for kind, names in faults
    }


def random_rows(seed):
    """About a third are valid; the rest mix every kind of cause."""
    chance = random.Random(seed)
    names = chance.sample(NAMES, chance.randint(1, len(NAMES)))
    ends = ["true", "false", "TRUE", "False", True, False]
    rows = [[name, chance.choice(names[:at] * 2 + ends)] for at, name in enumerate(names)]
    if seed % 3:
        for row in chance.sample(rows, chance.randint(0, len(rows))):
            row[1] = chance.choice(NAMES)
        rows += [[chance.choice(names), chance.choice(NAMES + ends)] for _ in range(chance.randint(0, 7))]
    chance.shuffle(rows)
    return rows


def random_edit(chance, state, rows):
    """Makes the same edit to the plain list."""
    at, target = chance.randrange(len(rows)), chance.choice([*NAMES, "TRUE", "false", "new"])
    action = chance.choice(["retarget", "add", "remove"][: 3 if len(rows) > 1 else 2])
    if action == "remove":
        del rows[at]
        return edits.remove(state, np.array([at]))
    if action == "retarget":
        rows[at] = [rows[at][0], literal(target) or target]
        return edits.retarget(state, np.array([at]), target)
    rows.append([chance.choice([*NAMES, "new"]), literal(target) or target])
    return edits.add(state, rows[-1][0], target)


def shape(name, count):
    """The hard shapes, by name."""
    targets = {
        "chain": lambda at: f"E{at + 1}" if at + 1 < count else "true",
        "cycle": lambda at: f"E{(at + 1) % count}",
        "star": lambda at: "E0" if at else "false",
        "tree": lambda at: f"E{(at - 1) // 2}" if at else "true",
        "forest": lambda at: f"E{at - 1}" if at % 5 else ("true", "false")[at % 2],
        "comb": lambda at: f"E{at - 2 + at % 2}" if at else "true",
        "undefined": lambda at: f"missing{at}",
        "loops": lambda at: f"E{at ^ 1}",
    }
    if name == "doubled":
        return shape("chain", count // 2) * 2
    return [[f"E{at}", targets[name](at)] for at in range(count)]


SHAPES = ["chain", "cycle", "star", "tree", "forest", "comb", "undefined", "loops", "doubled"]
