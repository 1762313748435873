"""Integer programs through scipy's `milp`, and searches that end on time."""

import ctypes
import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from inspector.base.arrays import Floats, Indices
from inspector.base.processes import WorkerEndedError, WorkerProcess

Result = TypeVar("Result")
# Given the moment at which to stop, it yields better and better results.
Search = Callable[[float], Iterator[Result]]

# `milp` looks at the clock only between steps, and on a problem with more entries a step can be long.
_MAX_IN_PROCESS = 30_000
_SHARE_FOR_SEARCH = 0.9
_NOISE = 1e-3
_INFEASIBLE, _OUT_OF_TIME = 2, 1
_STDOUT_LOCK = threading.Lock()


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise `cost @ x` over whole numbers from 0 to `most`, with `low <= matrix @ x <= high`."""

    cost: Indices
    most: Indices
    matrix: "csr_array[np.int64]"
    low: Floats
    high: Floats

    def value(self, x: Indices | None) -> float:
        return math.inf if x is None else int(self.cost @ x)

    def allows(self, x: Indices) -> bool:
        rows = np.asarray(self.matrix @ x)
        return bool((self.low <= rows).all() and (rows <= self.high).all())


@dataclass(frozen=True, eq=False)
class SolverResult:
    x: Indices | None = None
    bound: int = 0
    finished: bool = False  # the time limit did not cut it short
    impossible: bool = False


def solve(
    program: Program, until: float, most_nodes: int | None = None, least: Indices | int = 0
) -> SolverResult:
    """The solver works in floating point, so its answer is checked in whole numbers."""
    if (seconds := until - time.monotonic()) <= 0:
        return SolverResult()
    result = _milp(program, seconds, whole=True, least=least, most_nodes=most_nodes)
    if result.status == _INFEASIBLE:
        return SolverResult(finished=True, impossible=True)
    x = None if result.x is None else np.rint(result.x).astype(np.int64)
    finished = result.status != _OUT_OF_TIME
    if x is None or not program.allows(x):
        return SolverResult(bound=_whole_bound(result.mip_dual_bound), finished=finished)
    return SolverResult(
        x, int(program.cost @ x) if result.success else _whole_bound(result.mip_dual_bound), finished
    )


def relax(program: Program, until: float) -> SolverResult:
    """The best solution in fractions, rounded down (so perhaps no solution), and its bound."""
    if (seconds := until - time.monotonic()) <= 0:
        return SolverResult()
    result = _milp(program, seconds, whole=False)
    if not result.success or result.x is None:
        return SolverResult(impossible=result.status == _INFEASIBLE)
    return SolverResult(np.floor(result.x + _NOISE).astype(np.int64), _whole_bound(result.fun))


def _milp(
    program: Program, seconds: float, *, whole: bool, least: Indices | int = 0, most_nodes: int | None = None
) -> Any:
    from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import, and often not needed

    with _native_stdout_silenced():
        return milp(
            program.cost,
            integrality=np.full(len(program.cost), whole, np.int8),
            bounds=Bounds(least, program.most),
            constraints=LinearConstraint(program.matrix, program.low, program.high),
            options={"mip_rel_gap": 0, "time_limit": seconds, "node_limit": most_nodes or 2**31 - 1},
        )


@contextmanager
def _native_stdout_silenced() -> Iterator[None]:
    """HiGHS prints some debugging lines with printf, whatever its options say."""
    with _STDOUT_LOCK, ExitStack() as restore:
        with suppress(OSError):  # a window that was started from a menu may have no stdout
            kept = os.dup(1)
            restore.callback(os.close, kept)
            restore.callback(os.dup2, kept, 1)
            restore.callback(ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush, None)
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), 1)
        yield


def _whole_bound(bound: float | None) -> int:
    return math.ceil(bound - _NOISE) if bound is not None and math.isfinite(bound) else 0


def best_by(deadline: float, search: Search[Result], entries: int) -> Result | None:
    """The last result that a search yields in time. A large one runs in a process that can be killed."""
    now = time.monotonic()
    if now >= deadline:
        return None
    until = now + (deadline - now) * _SHARE_FOR_SEARCH
    last: deque[Result] = deque(maxlen=1)
    if entries <= _MAX_IN_PROCESS:
        _report_each(search, until, last.append)
    else:
        with WorkerProcess() as process, suppress(WorkerEndedError):
            alarm = threading.Timer(min(deadline - now, threading.TIMEOUT_MAX), process.kill)
            alarm.start()
            try:
                process.call(_report_each, search, until, report=last.append)
            finally:
                alarm.cancel()
    return last[0] if last else None


def _report_each(search: Search[Result], until: float, report: Callable[[Result], object]) -> None:
    for result in search(until):
        report(result)
