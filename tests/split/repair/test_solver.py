import os
import time

import pytest

from inspector.split.repair.solver import best_by

pytestmark = pytest.mark.slow

LARGE = 10**9


def overrunning(until):
    yield "first"
    yield os.getpid()
    time.sleep(3600)
    yield "too late"


def own_process(until):
    yield os.getpid()


def failing(until):
    yield 1 // 0


def test_a_search_that_ignores_the_clock_is_ended_and_its_last_result_kept():
    process = best_by(time.monotonic() + 6, overrunning, LARGE)
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_only_a_large_search_pays_for_a_process():
    assert best_by(time.monotonic() + 60, own_process, 10) == os.getpid()
    assert best_by(time.monotonic() + 1e12, own_process, LARGE) not in (None, os.getpid())


def test_a_failing_search_does_not_pass_for_a_slow_one():
    with pytest.raises(ZeroDivisionError):
        best_by(time.monotonic() + 60, failing, LARGE)
