import itertools
import subprocess
import sys

import polars as pl
import pytest

from inspector.base.processes import map_in_order

PARENT = """
import itertools, time
from inspector.base.processes import map_in_order
for _ in map_in_order(time.sleep, itertools.repeat(0.01), 2):
    print("working", flush=True)
"""


def test_results_keep_their_order_and_items_are_taken_only_as_needed():
    items = itertools.count()
    results = map_in_order(str, items, 2)
    assert list(itertools.islice(results, 100)) == [str(n) for n in range(100)]
    results.close()
    assert next(items) < 200


def test_workers_end_when_their_parent_is_killed():
    parent = subprocess.Popen(
        [sys.executable, "-c", PARENT], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    assert parent.stdout.readline().strip() == b"working"
    parent.kill()
    # The workers hold the pipe too, so it closes only when they are gone.
    parent.communicate(timeout=30)


def test_a_users_script_is_not_run_again(tmp_path):
    script = "from inspector.base.processes import map_in_order\nprint(list(map_in_order(abs, [-1, -2], 2)))"
    (tmp_path / "unguarded.py").write_text(script)
    done = subprocess.run([sys.executable, tmp_path / "unguarded.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[1, 2]\n", "")


@pytest.mark.slow
def test_a_long_column_travels_both_ways():
    column = pl.Series(range(250_000))
    assert next(map_in_order(abs, [-column], 2)).equals(column)
