"""A system at its limit of processes gets a message, and the work goes on once there is room."""

import errno
import subprocess
import time

import pytest
from PySide6.QtWidgets import QLabel

from inspector import InputError
from inspector.base.parquet import is_readable
from inspector.base.processes import map_in_order
from inspector.split.repair.solver import best_by
from tests.split.oracle import document_of
from tests.split.repair.test_solver import LARGE, own_process
from tests.support import write_json

MESSAGE = "A worker process cannot be started: no room."


def refuse_processes(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.EAGAIN, "no room")

    monkeypatch.setattr(subprocess, "Popen", refuse)


@pytest.mark.parametrize(
    "work",
    [
        lambda: list(map_in_order(str, range(9), 2)),
        lambda: best_by(time.monotonic() + 60, own_process, LARGE),
        lambda: is_readable(b"", 1),
    ],
)
def test_each_job_that_needs_a_process_says_so(work, monkeypatch):
    refuse_processes(monkeypatch)
    with pytest.raises(InputError, match=MESSAGE):
        work()


@pytest.mark.slow
def test_the_window_says_so_and_opens_the_file_later(user, tmp_path, monkeypatch):
    path = write_json(tmp_path / "long.json", document_of({"x": "A", "y": "B"}, ["A B"], pad=" " * 300_000))
    with monkeypatch.context() as meanwhile:
        refuse_processes(meanwhile)
        user.window.writer.warm_up()
        assert user.drop(path) is None
        assert MESSAGE in [label.text() for label in user.window.faults.findChildren(QLabel)]
    user.click("Try again")
    assert user.page.headline.text().endswith("(100%)")
