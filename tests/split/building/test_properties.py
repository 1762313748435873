import json
import random

import networkx as nx
import polars as pl
import pytest

from inspector.split.building.import_preview import preview_import
from inspector.split.building.opened_files import add_files
from inspector.split.building.pipeline import CachedPipeline
from inspector.split.format.read import read_split
from tests.support import run


def random_files(rng, ids):
    """The same kind of evidence in each format, with the sets that it should join."""
    names = [*ids, "gone", "lost"]
    pairs = [(rng.choice(names), rng.choice(names), rng.randrange(10)) for _ in range(rng.randrange(15))]
    sets = [rng.sample(names, rng.randint(1, 4)) for _ in range(rng.randrange(5))]
    passing = [[a, b] for a, b, score in pairs if score >= 5]
    threshold = ["--min-score", "5"]
    return [
        (
            "l.csv",
            "from,to,score\n" + "".join(f"{a},{b},{score}\n" for a, b, score in pairs),
            threshold,
            passing,
        ),
        (
            "l.m8",
            "".join(f"{a}\t{b}\t{score}" + "\t1" * 9 + "\n" for a, b, score in pairs),
            threshold,
            passing,
        ),
        (
            "l.json",
            "{" + ",".join(f'"{a}": [["{b}", {score}]]' for a, b, score in pairs) + "}",
            threshold,
            passing,
        ),
        ("sets.json", json.dumps(sets), [], sets),
        (
            "l_cluster.tsv",
            "".join(f"k{n}\t{name}\n" for n, members in enumerate(sets) for name in members),
            [],
            sets,
        ),
        (
            "l.clstr",
            "".join(
                f">Cluster {n}\n" + "".join(f"0\t9aa, >{name}... *\n" for name in members)
                for n, members in enumerate(sets)
            ),
            [],
            sets,
        ),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_every_format_gives_the_components_that_networkx_finds(desk, seed):
    rng = random.Random(seed)
    ids = [f"{number:03}" for number in rng.sample(range(100), 12)]
    desk.save("t.json", {"train": ids[:6], "test": ids[6:]})
    for name, content, options, sets in random_files(rng, ids):
        graph = nx.empty_graph(ids)
        for members in sets:
            nx.add_path(graph, [member for member in members if member in ids])
        expected = sorted(sorted(members) for members in nx.connected_components(graph))
        imported = desk.imports(
            "t.json", "--links", desk.save(name, content), *options, "--drop-unknown", "--allow-no-links"
        )
        assert imported.result["components"] == expected, name
        assert f"largest component has {max(map(len, expected))} case" in imported.stdout


PIECES = [
    *(mark.encode() for mark in "\"',;\t\n\r []{}:#>|.\\-0\0\ufeff"),
    b"\xff",
    b"null",
    b"1e999",
    b"\\ud800",
    b"NaN",
    b"id",
    b"[[",
    b"9" * 30,
]


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 0, 1, 1, 5, 200])] = rng.choice([b"", *PIECES])
    return bytes(data)


def fuzz_targets(desk):
    frame = pl.DataFrame({"id": list("abcd"), "split": list("xxyy"), "g": list("pqpq")})
    frame.write_parquet("t.parquet")
    frame.write_excel("t.xlsx")
    desk.imports("cases.csv", "--links", desk.save("first.csv", "from,to\na,b\n"), output="s.json")
    cases = {name: (desk.folder / name).read_bytes() for name in ("t.parquet", "t.xlsx", "s.json")}
    cases |= {
        "t.csv": frame.write_csv(),
        "q.csv": frame.write_csv(quote_style="always"),
        "t.jsonl": frame.write_ndjson(),
        "t.json": frame.write_json(),
        "lists.json": '{"x": ["a", 1.5], "y": ["c"]}',
    }
    for name, content in cases.items():
        yield name, content, [name]
    for name, content, options, _ in random_files(random.Random(3), list("abcd")):
        yield name, content, ["cases.csv", "--links", name, *options, "--drop-unknown"]
    yield (
        "rows.csv",
        ",near_duplicate_sets\n0,[2 3]\n2,[0]\n",
        ["cases.csv", "--links", "rows.csv", "--match", "row"],
    )
    yield "paths.csv", "from,to\n./a.png,x/c.png\n", ["cases.csv", "--links", "paths.csv", "--match", "stem"]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "rounds"), [(1, 12)])
def test_damaged_file_gives_a_valid_split_or_a_refusal(desk, seed, rounds):
    rng = random.Random(seed)
    for name, content, arguments in fuzz_targets(desk):
        for _ in range(rounds):
            data = damaged(rng, content.encode() if isinstance(content, str) else content)
            desk.save(name, data)
            outcome = run("import", *arguments, "-o", "out.json", "--force")
            if outcome.exit_code == 0:
                split = read_split((desk.folder / "out.json").read_bytes(), data)
                assert len(split) > 1 or run("check", "out.json").exit_code == 3
            else:
                assert (outcome.exit_code, name in outcome.stderr) == (2, True), data


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "rounds"), [(2, 4)])
def test_damaged_file_in_the_dialog_gives_an_outcome_or_a_fault(desk, seed, rounds):
    rng = random.Random(seed)
    for name, content, arguments in fuzz_targets(desk):
        for _ in range(rounds):
            desk.save(name, damaged(rng, content.encode() if isinstance(content, str) else content))
            cached = CachedPipeline()
            preview = preview_import(
                cached, add_files(cached, None, [desk.folder / name, desk.folder / arguments[0]])
            )
            assert (preview.outcome is None) == (preview.cases.error is not None)
