import itertools
import subprocess
import sys

from inspector.degree.workers import map_in_order

PARENT = """
import itertools, time
from inspector.degree.workers import map_in_order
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
