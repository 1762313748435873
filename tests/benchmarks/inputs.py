"""Large splits for the benchmarks. They are kept in the system's temporary folder between runs."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(tempfile.gettempdir()) / "graph-inspector-benchmarks"


def _usual_link(size, rng):
    """Most links fall within blocks of 5 cases. The rest join the first tenth into blocks of 200."""
    block, among = (5, size) if rng.random() < 0.6 else (200, size // 10 or 1)
    case = rng.randrange(among)
    return case, min(case // block * block + rng.randrange(block), size - 1)


# Links by position, for a number of cases.
SHAPES = {
    "usual": lambda size, rng: [_usual_link(size, rng) for _ in range(size)],
    "path": lambda size, rng: [(case - 1, case) for case in range(1, size)],
    "star": lambda size, rng: [(0, case) for case in range(1, size)],
    "dense": lambda size, rng: [(rng.randrange(size // 20), rng.randrange(size // 20)) for _ in range(size)],
    "no links": lambda size, rng: [],
    "giant": lambda size, rng: [(rng.randrange(case), case) for case in range(1, size) for _ in range(2)],
    "pairs": lambda size, rng: [(case - 1, case) for case in range(1, size, 2)],
}


def split_file(shape, size):
    path = FOLDER / f"{shape.replace(' ', '-')}-{size}.json"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".part")
        # In a process of its own, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-m", __name__, shape, str(size), unfinished], check=True)
        unfinished.rename(path)
    return path


def _write(shape, size, path):
    rng = random.Random(1)
    ids = [f"case-{number:012x}" for number in rng.sample(range(1 << 48), size)]
    links = [[ids[first], ids[second]] for first, second in SHAPES[shape](size, rng)]
    cases = [{"id": name, "partition": "reserved" if rng.random() < 0.2 else "development"} for name in ids]
    rng.shuffle(cases)
    rng.shuffle(links)
    document = {"cases": cases, "links": links}
    path.write_text(json.dumps(document, separators=(",", ":")))


if __name__ == "__main__":
    _write(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
