"""How often the picture checks err on sound pictures, and how many seeded corruptions they catch.

python -m tests.benchmarks.picture_checks FOLDER... [--every N] [--only NAME] [--list]

Each folder is a set that Trace or `inspector generate` made, and is taken to be sound.
"""

import argparse
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path

from PIL import Image

from inspector.picture_tasks.checks import labels
from inspector.picture_tasks.checks.recognition import Reading
from inspector.picture_tasks.records.dataset import open_dataset
from inspector.picture_tasks.records.instance import read_instance
from inspector.picture_tasks.records.pictures import decode_picture, picture_bytes
from inspector.picture_tasks.records.schema import Row, Trace, decode
from tests.picture_tasks.drawings import SPOILERS, Drawing, spoiled


def drawings(folder):
    dataset = open_dataset(folder)
    for records in dataset.records():
        instance = read_instance(decode(records.row, Row, "instance"), decode(records.trace, Trace, "trace"))
        picture = decode_picture(picture_bytes(dataset.pictures, instance.picture))
        yield Drawing(picture, instance.graph, instance.decorations)


@lru_cache(maxsize=256)
def read_once(size, pixels):
    """A corruption leaves most labels as they were, and reading them again would take most of the time."""
    return Reading(Image.frombytes("RGB", size, pixels))


def measure(folder, options):
    """Counts by name: the pictures tried, and those with the error."""
    tried, hit, seconds = Counter(), Counter(), 0
    for index, drawing in enumerate(drawings(folder)):
        read_once.cache_clear()
        start = time.process_time()
        findings = drawing.findings()
        seconds += time.process_time() - start
        for severity in ("error", "warning"):
            tried[f"sound, with {severity}s"] += 1
            hit[f"sound, with {severity}s"] += any(finding.severity == severity for finding in findings)
        if options.list:
            for finding in findings:
                print(f"{folder.name} {index}: {finding.severity} {finding.code}: {finding.message}")
        # A false error would pass for a catch.
        if index % options.every or any(finding.severity == "error" for finding in findings):
            continue
        for spoil, code in SPOILERS.items():
            if options.only in spoil.__name__ and (changed := spoiled(drawing, spoil, index)):
                errors = changed.errors()
                tried[spoil.__name__] += 1
                hit[spoil.__name__] += code in errors
                if options.list and code not in errors:
                    print(f"{folder.name} {index}: missed {spoil.__name__}", *errors)
    print(
        f"{folder.name}: {1000 * seconds / tried['sound, with errors']:.0f} ms of CPU a picture", flush=True
    )
    return tried, hit


def report(title, tried, hit):
    print(title)
    for name in ("sound, with errors", "sound, with warnings", *(spoil.__name__ for spoil in SPOILERS)):
        if tried[name]:
            print(f"  {name:<28} {hit[name]:>5} of {tried[name]:<5} {hit[name] / tried[name]:>6.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="corrupt every Nth picture")
    parser.add_argument("--only", default="", help="try only the corruptions with this in their names")
    parser.add_argument("--list", action="store_true", help="name each finding and each miss")
    options = parser.parse_args()
    labels.Reading = lambda strip: read_once(strip.size, strip.tobytes())
    all_tried, all_hit = Counter(), Counter()
    for folder in options.folders:
        tried, hit = measure(folder, options)
        report(folder.name, tried, hit)
        all_tried.update(tried)
        all_hit.update(hit)
    if len(options.folders) > 1:
        report("All", all_tried, all_hit)


if __name__ == "__main__":
    main()
