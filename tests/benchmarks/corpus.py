"""`scan --against` on a corpus beside the 13-gram rule, as whole processes on the same cores.

python -m tests.benchmarks.corpus GSM8K SCRIPT FOLDER [MEGABYTES...]

GSM8K is a folder with `test.jsonl` and `train.jsonl`. SCRIPT is the peer: given a benchmark, a field and
shards, it prints how many documents it flags. FOLDER keeps the corpora between runs.

A document is 8 to 40 sentences, drawn from GSM8K's training rows and from the docstrings of the installed
libraries. Every test question is planted once: whole, with other case and spacing, or with one word changed.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

SHARDS = 16
FORMS = ("whole", "re-spaced", "one word changed")


def sentences(gsm8k):
    import scipy

    rows = map(json.loads, (gsm8k / "train.jsonl").read_text().splitlines())
    texts = [text for row in rows for text in row.values()]
    for path in sorted(Path(scipy.__file__).parent.rglob("*.py")):
        texts += re.findall(r'(?s)"""(.*?)"""', path.read_text(errors="replace"))
    found = (each for text in texts for each in re.split(r"(?<=[.?])\s+", " ".join(text.split())))
    return list(dict.fromkeys(each for each in found if 20 < len(each) < 400))


def planted(question, form, draw):
    words = question.split()
    if form == "one word changed":
        words[draw.randrange(len(words))] = "elephant"
    return "\n  ".join(words).upper() if form == "re-spaced" else " ".join(words)


def make_corpus(gsm8k, folder, megabytes):
    """A planted document has the number of its question as `planted`."""
    draw, pool = random.Random(0), sentences(gsm8k)
    questions = [json.loads(line)["question"] for line in (gsm8k / "test.jsonl").read_text().splitlines()]
    folder.mkdir(parents=True)
    for shard in range(SHARDS):
        waiting, size, written = list(range(shard, len(questions), SHARDS)), megabytes * 1e6 / SHARDS, 0
        step = size / len(waiting)
        with (folder / f"part-{shard:02}.jsonl").open("w") as stream:
            while written < size or waiting:
                parts, row = draw.choices(pool, k=draw.randint(8, 40)), {"planted": None}
                if waiting and written >= size - step * len(waiting):
                    number = row["planted"] = waiting.pop()
                    parts.insert(
                        draw.randrange(len(parts)), planted(questions[number], FORMS[number % 3], draw)
                    )
                written += stream.write(json.dumps(row | {"text": " ".join(parts)}) + "\n")
    return questions


def measure(*arguments):
    """The output, the seconds, the seconds of CPU, and the most megabytes that all its processes held."""
    before, start, peak = os.times(), time.perf_counter(), 0
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(True))))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
        output = process.stdout.read()
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return output, time.perf_counter() - start, cpu, peak / 1e6


def compare(gsm8k, script, folder, megabytes):
    corpus, benchmark = folder / f"corpus-{megabytes}", gsm8k / "test.jsonl"
    if not corpus.exists():
        make_corpus(gsm8k, corpus, megabytes)
    os.environ["INSPECTOR_HOME"] = str(folder / "home")
    shutil.rmtree(folder / "home", ignore_errors=True)  # It keeps each shard's result.
    split, shards = folder / f"split-{megabytes}.json", sorted(corpus.iterdir())
    scan = "scan", corpus, "--against", benchmark, "--text", "question", "-o", split, "--force", "--json"
    _, *ours = measure("-m", "inspector", *scan)
    flagged, *theirs = measure(script, benchmark, "question", *shards)
    for name, (seconds, cpu, memory) in (("scan", ours), ("13-gram rule", theirs)):
        print(f"{megabytes} MB, {name}: {seconds:.1f} s, {cpu:.1f} s of CPU, {memory:.0f} MB")
    print(f"  {theirs[0] / ours[0]:.1f} times as fast; {megabytes / ours[1]:.0f} MB for a second of CPU")

    documents, only_planted = {}, folder / "planted.jsonl"
    with only_planted.open("w") as stream:
        for shard in shards:
            for row, line in enumerate(shard.open()):
                if not line.startswith('{"planted": null'):
                    documents[f"{shard.name}/{row}"] = json.loads(line)["planted"]
                    stream.write(line)
    links = {frozenset(link) for link in json.loads(split.read_text())["links"]}
    for form in FORMS:
        own = [(name, number) for name, number in documents.items() if FORMS[number % 3] == form]
        found = sum(frozenset((name, f"{gsm8k.name}/{number}")) in links for name, number in own)
        print(f"  {form}: {found} of {len(own)} found")
    hits = {name for link in links for name in link if name.startswith("part-")}
    theirs_found = int(measure(script, benchmark, "question", only_planted)[0])
    print(f"  Other documents flagged: {len(hits - documents.keys())}")
    print(
        f"  The 13-gram rule: {theirs_found} of {len(documents)} found, "
        f"and {int(flagged) - theirs_found} others"
    )


if __name__ == "__main__":
    for size in map(int, sys.argv[4:] or (100, 1000)):
        compare(*(Path(each).absolute() for each in sys.argv[1:4]), size)
