"""Times are read as people write them, and their links are those of all pairs closer than the gap."""

import json
import random
from datetime import UTC, datetime

import networkx as nx
import polars as pl
import pytest

import inspector
from inspector.evidence.times import times_in
from tests.support import run

NOON = datetime(2024, 3, 31, 12, 5, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-31 12:05:00", "2024-03-31T12:05:00.000Z", "2024-03-31T14:05:00+02:00", " 2024/3/31 12:05"),
        *("31/03/2024 12:05", "3/31/2024 12:05:00 PM", "31.03.2024 12:05", "2024:03:31 12:05:00"),
        *("20240331T120500", "20240331120500", f"{NOON:.0f}", f"{NOON * 1000:.0f}"),
    ],
)
def test_a_moment_is_the_same_however_it_is_written(text):
    times = times_in(pl.Series([text]))
    assert (times.values[0] / times.per_second, times.gap("2m") / times.per_second) == (NOON, 120)


def series(seed):
    rng = random.Random(seed)
    times = sorted(rng.choices(range(150), k=60))
    names = ["train", "val", "test"][seed % 2 :]
    parts = [names[(time // rng.choice([4, 25]) if seed % 3 else time // 25) % len(names)] for time in times]
    return pl.DataFrame({"id": [f"c{at}" for at in range(60)], "t": times, "split": parts}), rng.randint(0, 6)


def close_pairs(rows, gap):
    return [(a, b) for a in rows for b in rows if a[0] < b[0] and (abs(a[1] - b[1]) < gap or a[1] == b[1])]


@pytest.mark.parametrize("seed", range(6))
def test_components_are_those_of_all_close_pairs_and_no_repair_leaves_one(tmp_path, seed):
    frame, gap = series(seed)
    frame.write_csv(tmp_path / "cases.csv")
    path = tmp_path / "split.json"
    run("import", tmp_path / "cases.csv", "-o", path, "--time", "t", "--gap", gap)
    graph = nx.Graph((a[0], b[0]) for a, b in close_pairs(frame.rows(), gap))
    found = json.loads(run("check", path, "--json").stdout)["components"]
    assert {frozenset(each) for each in found if each[1:]} == set(
        map(frozenset, nx.connected_components(graph))
    )
    for strategy in ("keep-test", "fewest-drops"):
        run("repair", path, "-o", tmp_path / strategy, "--reviewer", "R", "--strategy", strategy)
        kept = {case["id"] for case in json.loads((tmp_path / strategy / "split.json").read_bytes())["cases"]}
        rows = [row for row in frame.rows() if row[0] in kept]
        assert all(a[2] == b[2] for a, b in close_pairs(rows, gap))


def test_keep_test_clears_exactly_the_margin_with_few_links():
    times = range(3000)
    frame = pl.DataFrame(
        {"t": times, "split": ["test" if 1000 <= time < 1500 else "train" for time in times]}
    )
    scanned = inspector.scan(frame, time="t", gap=100)
    assert inspector.repair(scanned).excluded == 2 * 99
    assert scanned.report["links"] < 1.2 * len(frame)


@pytest.mark.parametrize(
    ("cells", "flags", "named"),
    [
        (["2024-01-01", "soon"], ["--gap", "1d"], "row 3"),
        (["1", ""], ["--gap", "1"], "row 3"),
        (["01/02/2024", "03/04/2024"], ["--gap", "1d"], '"when"'),
        (["2024-01-01", "2024-01-02"], ["--gap", "10"], "--gap"),
        (["1", "2"], ["--gap", "10m"], "--gap"),
        (["1", "2"], ["--gap", "-1"], "--gap"),
        (["1", "2"], [], "--gap"),
    ],
)
def test_a_time_or_a_gap_that_could_be_misread_is_refused(tmp_path, cells, flags, named):
    (tmp_path / "cases.csv").write_text(f"when,split\n{cells[0]},train\n{cells[1]},test\n")
    result = run("scan", tmp_path / "cases.csv", "-o", tmp_path / "s.json", "--time", "when", *flags)
    assert (result.exit_code, named in result.stderr, (tmp_path / "s.json").exists()) == (2, True, False)
