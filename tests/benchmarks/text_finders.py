"""What the text finders find, and how their time grows.

python -m tests.benchmarks.text_finders planted [--count N]    GSM8K questions in chats and pages
python -m tests.benchmarks.text_finders real GSM_HARD    copies that others made; see the manual
python -m tests.benchmarks.text_finders reworded         the meaning finder on rephrased GSM8K
python -m tests.benchmarks.text_finders growth [--count N] [--shape SHAPE]
"""

import argparse
import json
import os
import random
import resource
import string
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import polars as pl

from inspector.evidence.finders.contents import CaseContents
from inspector.evidence.finders.find import find_links
from inspector.evidence.finders.texts.containment import ShortTextIndex
from inspector.evidence.options import FindOptions
from tests.evidence.finders.scanning import linked
from tests.evidence.finders.texts.prose import Writer, chat
from tests.support import real_data

COPY_EVERY = 50  # of made-up cases, each fiftieth holds a changed copy of the one before
PLAIN = str.maketrans(string.ascii_uppercase, string.ascii_lowercase, string.punctuation)


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def gsm8k(name):
    return rows_of(real_data(f"gsm8k/{name}.jsonl"))


def passages():
    articles = json.loads(real_data("xquad/xquad.en.json").read_text())["data"]
    return [paragraph["context"] for article in articles for paragraph in article["paragraphs"]]


def search(table, by=()):
    return find_links(CaseContents(pl.Series(range(len(table))).cast(str), columns=table), FindOptions(by=by))


def crossing(test, train, by=()):
    """The pairs of a test row and a training row that are linked."""
    test, train = pl.DataFrame(test), pl.DataFrame(train)
    pairs = linked(search(pl.concat([test, train], how="diagonal"), by))
    return {(a, b - len(test)) for a, b in pairs if a < len(test) <= b}


def thirteen_grams(questions, documents):
    """The same, by the rule that two texts share 13 words in a row."""

    def grams(text):
        words = text.translate(PLAIN).split()
        return {" ".join(words[at : at + 13]) for at in range(len(words) - 12)}

    holders = defaultdict(set)
    for number, question in enumerate(questions):
        for gram in grams(question):
            holders[gram].add(number)
    return {(a, b) for b, text in enumerate(documents) for gram in grams(text) for a in holders.get(gram, ())}


def own(pairs):
    found = sum(a == b for a, b in pairs)
    return f"{found} found, {len(pairs) - found} other pairs"


def planted(count):
    writer, test, train, wiki = Writer(0), gsm8k("test")[:count], gsm8k("train"), passages()
    questions = [row["question"] for row in test]
    changes = {
        "whole": str,
        "re-spaced capitals": lambda text: text.upper().replace(" ", " \n"),
        "one word changed": writer.with_one_word_changed,
    }
    places = {
        "chat": lambda text, at: chat(
            f"Help me with this. {text} Be brief.", train[at]["answer"], system=wiki[0]
        ),
        "template": lambda text, at: f"{wiki[1]}\n### Input:\n{text}\n### Response:\n{train[at]['answer']}",
        "page": lambda text, at: f"<p>{writer.words(300)}</p><li>{text}</li><p>{writer.words(300)}</p>",
    }
    for place, put in places.items():
        for change, changed in changes.items():
            cells = [put(changed(text), at) for at, text in enumerate(questions)]
            texts = [cell if isinstance(cell, str) else cell[1]["content"] for cell in cells]
            ours = crossing({"question": questions}, {"other": cells})
            print(
                f"{place}, {change}: {own(ours)}; 13 words: {own(thirteen_grams(questions, texts))}",
                flush=True,
            )
    solved = [f"{row['question']} {row['answer']}" for row in train]
    questions = [row["question"] for row in gsm8k("test")]
    index = ShortTextIndex(questions)
    print(
        "Training problems:",
        len(index.search(solved, 0.8)),
        "hits; 13 words:",
        len(thirteen_grams(questions, solved)),
    )
    pages, start = [" ".join(writer.choices(wiki, k=5)) for _ in range(10_000)], time.process_time()
    index.search(pages, 0.8)
    print(f"The index passes {sum(map(len, pages)) / (time.process_time() - start) / 1e6:.0f} MB a second.")


def real(gsm_hard):
    questions, hard = [row["question"] for row in gsm8k("test")], rows_of(gsm_hard)
    # GSM-Hard is not in the order of GSM8K, so the figure is that of its rows which are linked.
    for key in ("input", "code"):
        texts = [row[key] for row in hard]
        results = {by: crossing({"question": questions}, {key: texts}, by) for by in (("exact", "text"), ())}
        for name, pairs in (*results.items(), ("13 words", thirteen_grams(questions, texts))):
            print(key, name or "default", f"{len({b for _, b in pairs})} rows, {len(pairs)} pairs")


def reworded():
    test, rephrased, train = gsm8k("test"), gsm8k("rephrased"), gsm8k("train")
    for columns in (["question"], ["question", "answer"]):
        ours, theirs = (pl.DataFrame(rows).select(columns) for rows in (test, train))
        table = pl.concat([ours, pl.DataFrame(rephrased), theirs], how="diagonal")
        start = time.process_time()
        found, first_training = search(table, ("+meaning",)), len(test) + len(rephrased)
        print(columns, f"{time.process_time() - start:.0f} CPU s")
        for threshold in (0.85, 0.84, 0.83, 0.82, 0.8):
            pairs = {(a, b) for a, b in linked(found.at({"meaning": threshold})) if a < len(test) <= b}
            copies = own({(a, b - len(test)) for a, b in pairs if b < first_training})
            flagged = len({a for a, b in pairs if b >= first_training})
            print(f"{threshold}: {copies}; {flagged} test rows linked to training rows", flush=True)


def sentences(count, words):
    """Each word is one that follows the last somewhere in banking77."""
    rng, following = random.Random(0), defaultdict(set)
    all_words = " ".join(pl.read_csv(real_data("banking77/train.csv"))["text"]).split()
    for word, successor in pairwise([*all_words, all_words[0]]):
        following[word].add(successor)
    following, texts = {word: sorted(each) for word, each in following.items()}, []
    for number in range(count):
        text = [rng.choice(all_words)]
        for _ in range(rng.randint(*words) - 1):
            text.append(rng.choice(following[text[-1]]))
        texts.append(texts[-1] + " ok" if number % COPY_EVERY == 1 else " ".join(text))
    return texts


SHAPES = {
    "short": lambda count, prompt: sentences(count, (8, 16)),
    "chats": lambda count, prompt: [
        json.dumps(chat(each, system=prompt)) for each in sentences(count, (20, 40))
    ],
    "template": lambda count, prompt: [f"{prompt} {each}" for each in sentences(count, (20, 40))],
    "pages": lambda count, prompt: sentences(count // 10, (300, 700)),
}


def growth(count, shapes):
    search(pl.DataFrame({"text": sentences(100, (8, 16))}))  # so that imports are not timed
    for shape in shapes:
        for size in (count // 10, count):
            table = pl.DataFrame({"text": SHAPES[shape](size, passages()[0])})
            start = time.process_time()
            pairs = linked(search(table))
            seconds, peak = (
                time.process_time() - start,
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
            )
            copies = sum(b == a + 1 and b % COPY_EVERY == 1 for a, b in pairs)
            found = f"{copies} of {len(table) // COPY_EVERY} copies, {len(pairs) - copies} other pairs"
            print(f"{shape}, {len(table):,}: {seconds:.2f} CPU s, peak so far {peak} MB, {found}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["planted", "real", "reworded", "growth"])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--shape", choices=SHAPES, action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.setdefault("INSPECTOR_HOME", home)
        jobs = {
            "real": lambda: real(arguments.file),
            "growth": lambda: growth(arguments.count, arguments.shape or SHAPES),
        }
        (jobs | {"planted": lambda: planted(arguments.count), "reworded": reworded})[arguments.job]()
