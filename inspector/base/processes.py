"""The one way to start another process: for work that holds the GIL, cannot be interrupted, or may crash."""

import ctypes
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import is_dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self, TypeVar

from inspector.base.errors import Fault, InputError, refusal

Item = TypeVar("Item")
Result = TypeVar("Result")

WORKER_FLAG = "--worker"  # a bundle has no interpreter to start, so it starts itself with this
_SERVE = f"from {__name__} import serve; serve()"
_REPORT, _RESULT, _ERROR = range(3)
_BATCH, _BATCHES_IN_FLIGHT = 8, 3
_ITEMS_TO_EARN_A_WORKER = 40  # they take about as long as a worker takes to start
_SERIES_PIECE = 100_000
_PR_SET_PDEATHSIG = 1
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # on Windows


class WorkerEndedError(InputError):
    """The process was killed, or crashed."""


class WorkerProcess:
    """Calls one function at a time, stays alive between calls, and ends with the thread that started it.

    Unlike multiprocessing, it does not run the user's script again.
    """

    def __init__(self) -> None:
        entry = [WORKER_FLAG] if getattr(sys, "frozen", False) else ["-P", "-c", _SERVE]
        try:
            self._process = subprocess.Popen(
                [sys.executable, *entry],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                creationflags=_NO_CONSOLE,
            )
        except OSError as error:
            cause = f"A worker process cannot be started: {error.strerror or error}."
            raise refusal("", cause, "Close some programs, and try again.") from error
        self.is_alive = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def call(
        self,
        function: Callable[..., Result],
        *arguments: object,
        report: Callable[..., object] = lambda *values: None,
    ) -> Result:
        """`function(*arguments, report)` in the process. What it reports or raises arrives here."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        try:
            _send(requests, (function, arguments))
            while (answer := pickle.load(answers))[0] == _REPORT:
                report(*answer[1])
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.kill()
            cause = "The process that did the work ended early, perhaps for lack of memory."
            raise WorkerEndedError("", [Fault("", cause, "Free some memory, and try again.")]) from error
        if answer[0] == _ERROR:
            raise answer[1]
        result: Result = answer[1]
        return result

    def kill(self) -> None:
        """Safe from any thread. A call under way fails at once."""
        self.is_alive = False
        self._process.kill()

    def close(self) -> None:
        """Returns when the process is gone, and so writes no more."""
        self.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


def run_program(
    command: Sequence[str | Path], stdin: bytes, seconds: float, **variables: str
) -> tuple[bytes, str | None]:
    """Another program's output and, if it failed, what it said. It has no terminal, and so cannot prompt."""
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            timeout=seconds,
            env=os.environ | variables,
            start_new_session=True,
            creationflags=_NO_CONSOLE,
        )
    except subprocess.TimeoutExpired:
        return b"", f"It gave no answer within {seconds:g} seconds."
    except (OSError, ValueError) as error:
        return b"", f"It cannot be started: {error}."
    return done.stdout, done.stderr.decode(errors="replace") if done.returncode else None


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def workers_for(count: int) -> int:
    """How many processes are worth starting for this many pictures, or things of like cost."""
    return max(1, min(usable_cores(), count // _ITEMS_TO_EARN_A_WORKER))


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Generator[Result]:
    """`map` in bounded memory, over that many processes if it is more than 1."""
    if workers <= 1:
        yield from map(work, items)
        return
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, _BATCH)), [])
    with closing(map_batches(work, batches, workers)) as results:
        for batch in results:
            yield from batch


def map_batches(
    work: Callable[[Item], Result],
    batches: Iterable[list[Item]],
    workers: int,
    if_fatal: Result | None = None,
) -> Generator[list[Result]]:
    """The results of each batch, in order, from that many other processes. Closing it ends them.

    An item that ends its process gets `if_fatal` as its result, and the other items are done again in a new
    process. Without `if_fatal`, that raises WorkerEndedError.
    """
    idle: queue.SimpleQueue[_PoolWorker] = queue.SimpleQueue()
    pending: deque[Future[list[Result]]] = deque()

    def run(batch: list[Item]) -> list[Result]:
        worker = idle.get()
        try:
            return worker.map(work, batch, if_fatal)
        finally:
            idle.put(worker)

    with ExitStack() as cleanup:
        members = [cleanup.enter_context(closing(_PoolWorker())) for _ in range(workers)]
        threads = ThreadPoolExecutor(max(1, workers))
        cleanup.callback(threads.shutdown, cancel_futures=True)  # runs when no process holds it up
        for member in members:
            cleanup.callback(member.stop)
            idle.put(member)
        for batch in batches:
            pending.append(threads.submit(run, batch))
            if len(pending) >= workers * _BATCHES_IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _PoolWorker:
    """A worker process that is replaced when an item ends it."""

    def __init__(self) -> None:
        self._process = WorkerProcess()
        self._is_stopped = False

    def map(self, work: Callable[[Item], Result], batch: list[Item], if_fatal: Result | None) -> list[Result]:
        try:
            return self._process.call(_map, work, batch)
        except WorkerEndedError:
            if self._is_stopped or if_fatal is None:
                raise
        self._process.close()
        self._process = WorkerProcess()
        if len(batch) == 1:
            return [if_fatal]
        return [result for item in batch for result in self.map(work, [item], if_fatal)]

    def stop(self) -> None:
        """Safe from any thread."""
        self._is_stopped = True
        self._process.kill()

    def close(self) -> None:
        self._process.close()


def _map(work: Callable[[Item], Result], batch: list[Item], report: object) -> list[Result]:
    return list(map(work, batch))


def serve() -> None:
    """The worker's side of `WorkerProcess.call`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    if sys.platform == "linux":  # the reading thread cannot see the parent end while a job holds the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if hasattr(os, "nice"):
        os.nice(10)  # the window comes first, though a job may use every core
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read_until_the_parent_ends, args=(requests,), daemon=True).start()
    while True:
        _answer(answers, *requests.get())


def _read_until_the_parent_ends(requests: "queue.SimpleQueue[Any]") -> None:
    try:
        with os.fdopen(os.dup(0), "rb") as pipe:
            while True:
                requests.put(pickle.load(pipe))
    finally:
        os._exit(1)


def _answer(answers: IO[bytes], function: Callable[..., object], arguments: tuple[object, ...]) -> None:
    try:
        answer = _RESULT, function(*arguments, lambda *values: _send(answers, (_REPORT, values)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        answer = _ERROR, error
    _send(answers, answer)


def _send(pipe: IO[bytes], message: object) -> None:
    _Pickler(pipe, protocol=5).dump(message)
    pipe.flush()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # polars holds the GIL while it packs or unpacks a column, so a long one goes in pieces.
        kind = type(value)  # told by name, which spares other workers the import
        is_series = kind.__name__ == "Series" and kind.__module__.startswith("polars.")
        if is_series and len(value) > _SERIES_PIECE:
            return _joined, ([value.slice(at, _SERIES_PIECE) for at in range(0, len(value), _SERIES_PIECE)],)
        # Another thread may fill a cached property while the rest is being written.
        if is_dataclass(value) and not isinstance(value, type) and hasattr(value, "__dict__"):
            return object.__new__, (type(value),), vars(value).copy()
        return NotImplemented


def _joined(pieces: list[Any]) -> Any:
    import polars as pl

    return pl.concat(pieces, rechunk=True)
