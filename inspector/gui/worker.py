"""A thread that runs jobs in order, and hands their results to the window's thread."""

import importlib
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from inspector.base.errors import InputError, refusal
from inspector.base.processes import WorkerProcess

T = TypeVar("T")


class _CancelledError(Exception):
    pass


class Job:
    """Given to the work, which runs in the worker's thread and must not touch a widget."""

    def __init__(self, worker: "Worker", title: str, topic: str) -> None:
        self.title, self.topic, self.is_cancelled = title, topic, False
        self._worker = worker

    def progress(self, stage: str, fraction: float | None = None, /) -> None:
        """A `Progress`, and the point where a cancelled job in the thread stops."""
        self.check()
        self.post(partial(self._worker.progressed.emit, stage, fraction))

    def check(self) -> None:
        """Where a cancelled job stops."""
        if self.is_cancelled:
            raise _CancelledError

    def post(self, show: Callable[[], object]) -> None:
        """Call `show` in the window's thread, unless the job is cancelled by then."""
        self._worker.post(lambda: self.is_cancelled or show())

    def in_child(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments, progress)` in the worker's child process, which Cancel kills."""
        result: T = self._worker.call_child(self, function, arguments)
        return result

    def call(self, function: Callable[..., T], *arguments: object, long: bool) -> T:
        """A long job runs in the child process, and a short one in this thread."""
        return self.in_child(function, *arguments) if long else function(*arguments, self.progress)


class Worker(QObject):
    progressed = Signal(str, object)  # stage, fraction or None
    busy_changed = Signal(str)  # the title of the job that is waited for; empty when there is none
    idle_changed = Signal(bool)
    failed = Signal(object)  # an InputError that its job has no handler for
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._queue: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._jobs: list[Job] = []
        self._guard = threading.Lock()
        self._child: WorkerProcess | None = None
        self._child_job: Job | None = None
        self.is_closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def run(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        *,
        title: str = "",
        topic: str = "",
        failed: Callable[[InputError], object] | None = None,
    ) -> Job:
        """A job with a `title` is shown as busy, and can be cancelled by the user.

        A job cancels the earlier ones of its `topic`, whose results are then never shown.
        """
        self.cancel_topic(topic)
        job = Job(self, title, topic)
        if not self.is_closed:
            self._jobs.append(job)
            self._queue.put(partial(self._work, job, work, done, failed or self.failed.emit))
            self._announce(job)
        return job

    def cancel(self, job: Job) -> None:
        with self._guard:
            job.is_cancelled = True
            if self._child_job is job and self._child is not None:
                self._child.kill()
        self._finish(job)

    def cancel_topic(self, topic: str) -> None:
        for job in [job for job in self._jobs if topic and job.topic == topic]:
            self.cancel(job)

    def cancel_all(self) -> None:
        """Cancel every job that has a title or a topic. The others are edits, which are never dropped."""
        for job in [job for job in self._jobs if job.title or job.topic]:
            self.cancel(job)

    def warm_up(self, *modules: str) -> None:
        """Start the child process, and have it load its libraries, ahead of its first job."""

        def start() -> None:
            with suppress(InputError):  # that job tries again, and reports
                self.call_child(Job(self, "", ""), _load, (modules,))

        self._queue.put(start)

    def close(self, patience: float = 0.0) -> None:
        """Call it before the worker's owner goes away. It waits for edits, and this long for the rest."""
        if self.is_closed:
            return
        self.cancel_all()
        with self._guard:
            self.is_closed = True
        self._queue.put(None)
        self._thread.join(None if self._jobs else patience)

    def post(self, show: Callable[[], object]) -> None:
        with self._guard:  # or the worker could be closed and deleted between these two lines
            if not self.is_closed:
                self._posted.emit(show)

    def call_child(self, job: Job, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        self._ensure_child()
        with self._guard:
            job.check()
            self._child_job, child = job, self._child
        assert child is not None
        try:
            return child.call(function, *arguments, report=job.progress)
        finally:
            with self._guard:
                self._child_job = None
            if not child.is_alive:
                child.close()

    def _ensure_child(self) -> None:
        if self._child is None or not self._child.is_alive:
            self._child = WorkerProcess()

    def _serve(self) -> None:
        while (step := self._queue.get()) is not None:
            step()
            del step  # or it would keep a review alive while the queue is empty
        if self._child is not None:
            self._child.close()

    def _work(
        self,
        job: Job,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[InputError], object],
    ) -> None:
        outcome: Callable[[], object]
        try:
            job.check()
            outcome = partial(done, work(job))
        except InputError as error:
            outcome = partial(failed, error)
        except MemoryError:
            outcome = partial(failed, refusal("", "There is not enough memory.", "Free some, and try again."))
        except Exception as error:
            outcome = partial(_raise, error)
        job.post(partial(self._conclude, job, outcome))

    def _conclude(self, job: Job, outcome: Callable[[], object]) -> None:
        self._finish(job)
        outcome()

    def _deliver(self, show: Callable[[], object]) -> None:
        if not self.is_closed:
            show()

    def _finish(self, job: Job) -> None:
        if job in self._jobs:
            self._jobs.remove(job)
            self._announce(job)

    def _announce(self, changed: Job) -> None:
        self.idle_changed.emit(self.is_idle)
        if changed.title:
            self.busy_changed.emit(next((job.title for job in self._jobs if job.title), ""))


def _load(modules: tuple[str, ...], progress: object) -> None:
    for module in modules:
        importlib.import_module(module)


def _raise(error: Exception) -> None:
    raise error
