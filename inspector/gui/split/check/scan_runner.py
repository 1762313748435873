"""The scan that the Check step is running: what is asked for, and what came of it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.base.errors import InputError
from inspector.gui.worker import Worker
from inspector.split.building.request import ScanRequest
from inspector.split.check_step.scanning import Checked, Refused, Scanner


class ScanRunner(QObject):
    """A change of thresholds waits for the running job, since cancelling would kill the child process, and
    with it the scores that make the next job quick. Any other change starts again at once.
    """

    started = Signal()
    ended = Signal(object)  # Checked or Refused

    def __init__(self, parent: QObject, request: ScanRequest | None) -> None:
        super().__init__(parent)
        self.request, self.worker, self._scanner = request, Worker(self), Scanner()
        self.has_run = False
        self._last: ScanRequest | None = None

    @property
    def is_busy(self) -> bool:
        return not self.worker.is_idle

    def ask(self, request: ScanRequest) -> None:
        self.request = request
        if not (self.is_busy and self._is_refilter(request)):
            self._start(request, self._is_refilter(request))

    def scan_again(self) -> None:
        """Reads the files anew."""
        if self.request is not None:
            self._start(self.request, False)

    def stop(self) -> None:
        self._last = None
        self.worker.cancel_all()

    def _is_refilter(self, request: ScanRequest) -> bool:
        if (last := self._last) is None or request.reading != last.reading:
            return False
        ours, theirs = (vars(replace(each.finding, thresholds={})) for each in (request, last))
        return ours == theirs

    def _start(self, request: ScanRequest, is_refilter: bool) -> None:
        self._last, self.has_run = request, True
        self.worker.run(
            lambda job: job.in_child(self._scanner.check, request, is_refilter),
            partial(self._take, request),
            topic="scan",
            failed=partial(self._fail, request),
        )
        self.started.emit()

    def _take(self, request: ScanRequest, result: Checked | Refused) -> None:
        if isinstance(result, Refused):
            self._last = None
        if self.request is not None and self.request is not request:
            self._start(self.request, True)
        self.ended.emit(result)

    def _fail(self, request: ScanRequest, error: InputError) -> None:
        self._take(request, Refused(error, (), 1))
