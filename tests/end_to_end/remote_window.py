"""The window in a process of its own, worked through its keys by commands that come in on stdin."""

import json
import os
import random
import select
import subprocess
import sys
import time
from pathlib import Path

from tests.end_to_end.hardship import bound_by_permissions, leave_room
from tests.support import ROOT

PATIENCE = 120


class RemoteWindow:
    """Each command is a method of the driver or of `_Commands`, and is answered with what is on show."""

    def __init__(self, home, wrapper=()):
        self.process = subprocess.Popen(
            [*wrapper, sys.executable, "-m", __name__],
            cwd=ROOT,
            env=os.environ | {"INSPECTOR_HOME": str(home), "QT_QPA_PLATFORM": "offscreen"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def __call__(self, *command):
        self.send(*command)
        return self.receive()

    def receive(self):
        line = self._line()
        assert line, "the window's process has ended"
        return json.loads(line)

    def send(self, *command):
        self.process.stdin.write(json.dumps(command, default=str).encode() + b"\n")

    def kill(self):
        """Returns what was not yet read. Its end comes only when the window's own children have ended too."""
        if self.process.stdout.closed:
            return []
        self.process.kill()
        with self.process:
            return [json.loads(line) for line in iter(self._line, b"")]

    def _line(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "a process hangs, or lives on"
        return self.process.stdout.readline()


def _say(**facts):
    os.write(1, json.dumps(facts).encode() + b"\n")


def _say_shown(event):
    _say(shown=(event.seq, event.hash))


class _Commands:
    def __init__(self):
        from inspector.gui import settings
        from tests.gui.driver import Driver

        settings.remember("reviewer", "remote reviewer")
        self.user = Driver(self)

    def waitUntil(self, is_true, timeout):
        while not is_true():
            time.sleep(0.001)

    def shown(self):
        user = self.user
        events = user.page.session.review.trail.events if user.page else ()
        return {"hashes": [event.hash for event in events], "notice": user.notice}

    def leave_room(self, folder, size):
        leave_room(Path(folder), size)

    def export(self, folder):
        self.user.press("Ctrl+E")
        dialog = self.user.dialog
        self.user.aim_export(folder)
        self.user.press("Return")
        if not dialog.is_done:
            self.user.window.notice.say(dialog.problem.text() or dialog.failure.message.text())
        self.user.press("Esc")

    def names_in(self, folder):
        return {"names": sorted(path.name for path in Path(folder).iterdir())}

    def keep_busy(self, seed, parent):
        """Edit and export until killed, saying each thing once the window has shown it as done."""
        user, chance = self.user, random.Random(seed)
        session = user.page.session
        session.changed.connect(lambda: (last := session.review.trail.last) and _say_shown(last))
        for number in range(sys.maxsize):
            for _ in range(chance.randrange(1, 4)):
                keys = chance.choices(["1", "2", "1", "2", "Ctrl+Z", "Ctrl+Shift+Z"], k=3)
                user.press("J", *keys, wait=False)
                user.settle()
            _say(exporting=number)
            self.export(f"{parent}/export-{number}")
            _say(exported=number, notice=user.notice)


def _serve():
    from PySide6.QtCore import qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    QApplication(["inspector"])
    qInstallMessageHandler(lambda *message: None)  # the offscreen platform's remarks
    commands = _Commands()
    for name, *arguments in map(json.loads, sys.stdin):
        answer = (getattr(commands, name, None) or getattr(commands.user, name))(*arguments)
        _say(**commands.shown(), **(answer if isinstance(answer, dict) else {}))


if __name__ == "__main__":
    with bound_by_permissions():
        _serve()
