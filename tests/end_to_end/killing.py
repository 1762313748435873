"""One kill of a window that is editing and exporting, and what must hold after it."""

import random
import time
from collections import Counter
from contextlib import suppress

from inspector.base.errors import VerificationError
from inspector.review.opening import open_path
from inspector.review.verify import read_export
from tests.end_to_end.remote_window import PATIENCE, RemoteWindow
from tests.support import write_json

# The window exports the first in a thread, and the second in its child process.
SMALL, LARGE = 1_000, 6_000


def leaky_split(folder, count):
    cases = [{"id": f"case-{n}", "partition": ("development", "reserved")[n % 2]} for n in range(count)]
    links = [[f"case-{n}", f"case-{n + 1}"] for n in range(0, count, 2)]
    return write_json(folder / f"split-{count}.json", {"cases": cases, "links": links})


def giant_split(folder):
    """One component, so that each edit is a long event."""
    count = 10_000
    cases = [{"id": f"case-{n}", "partition": ("development", "reserved")[n % 2]} for n in range(count)]
    links = [[f"case-{n - 1}", f"case-{n}"] for n in range(1, count)]
    return write_json(folder / "giant.json", {"cases": cases, "links": links})


def kill_once(path, home, exports, seed):
    """Odd seeds kill during an export. `home` is this process's store too. Returns counts."""
    before = [event.hash for event in open_path(path, None).review.trail.events]
    exports.mkdir()
    with RemoteWindow(home) as window:
        assert window("drop", path)["hashes"] == before
        window.send("keep_busy", seed, exports)
        # The moment is drawn by the work's progress, so that it is spread as well on a slow machine.
        chance = random.Random(seed)
        said = [window.receive() for _ in range(chance.randrange(12))]
        if seed % 2:
            _wait_for_files(exports, chance.randrange(9))
        time.sleep(chance.uniform(0, chance.choice([0.002, 0.02, 0.1])))
        assert window.process.poll() is None
        said += window.kill()

    opened = open_path(path, None)
    stored = [event.hash for event in opened.review.trail.events]
    shown = dict(each["shown"] for each in said if "shown" in each)
    assert not opened.warnings
    assert stored[: len(before)] == before
    assert all(stored[seq] == digest for seq, digest in shown.items())

    announced = [each for each in said if "exported" in each]
    for each in announced:
        assert each["notice"].startswith("Exported to")
        assert read_export(exports / f"export-{each['exported']}").trail.last.hash in stored
    begun = sum("exporting" in each for each in said)
    counts = Counter(kills=1, exports=len(announced), in_export=begun - len(announced), shown=len(shown))
    for folder in exports.iterdir():
        if folder.name.startswith(".unfinished-"):
            counts["leftovers that verify" if _verifies(folder) else "leftovers that verify refuses"] += 1
        else:
            assert _verifies(folder)
    return counts


def _wait_for_files(exports, count):
    """Until an export under way has that many files, or has ended."""
    deadline, staging = time.monotonic() + PATIENCE, None
    with suppress(FileNotFoundError):
        while staging is None or len(list(staging.iterdir())) < count:
            assert time.monotonic() < deadline
            time.sleep(0.001)
            staging = staging or next(exports.glob(".unfinished-*"), None)


def _verifies(folder):
    try:
        read_export(folder)
    except VerificationError:
        return False
    return True
