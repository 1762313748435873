"""A medium, a layout and a finder are each one module and one registry line. This adds them to a copy."""

import codecs
import json
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

MEDIUM = """
import codecs
from inspector.data.media.medium import Medium

def decode(stream, side):
    return codecs.decode(stream.read().decode(), "rot13")

MEDIUM = Medium("rot13", (".rot",), lambda head: False, decode, gives_picture=False)
"""
LAYOUT = '''
"""Files named NAME@PARTITION.SUFFIX in one folder."""
from dataclasses import replace
import polars as pl
from inspector.data.layouts.listing import DatasetLayout, file_listing, names_origin

def read(source):
    rows = [(name, name.partition("@")[2].partition(".")[0], name) for name in source.files]
    cells = pl.DataFrame(rows, ["id", "partition", "path"], orient="row")
    listing = file_listing(source.path, cells, [names_origin(source.path, source.files)], [])
    return replace(listing, path="path", write=lambda correction, output: None)

LAYOUT = DatasetLayout("tagged", lambda source: "@" in "".join(source.files), read, is_marked=True)
'''
FINDER = """
from inspector.evidence.finders.finder import TEXTS, Finder
from inspector.evidence.finders.result import Matches, Method, identical

def find(inputs, threshold, progress):
    words = inputs.texts.str.split(" ").list.sort().list.join(" ")
    return Matches(Method("sorted words"), words.is_not_null().to_numpy(), identical(words)[1])

FINDER = Finder("shuffled", 1, "shuffled words", TEXTS, find, threshold=1.0, is_default=False)
"""
PARTS = [
    ("data/media", "__init__.py", "MEDIA: list[Medium] = [", "MEDIUM", MEDIUM),
    ("data/layouts", "__init__.py", "LAYOUTS = [", "LAYOUT", LAYOUT),
    ("evidence/finders", "registry.py", "for finder in (", "FINDER", FINDER),
]


@pytest.mark.slow
def test_a_new_medium_layout_and_finder_work_from_scan_to_apply(tmp_path):
    package = shutil.copytree(ROOT / "inspector", tmp_path / "inspector")
    shutil.copytree(ROOT / "resources", package / "resources")
    for folder, registry, start, name, source in PARTS:
        (package / folder / "new.py").write_text(source)
        text = (package / folder / registry).read_text()
        assert text.count(f"{start}\n") == 1
        line = f"__import__('importlib').import_module('inspector.{folder.replace('/', '.')}.new').{name},"
        (package / folder / registry).write_text(text.replace(f"{start}\n", f"{start}\n{line}\n"))
    (tmp_path / "set").mkdir()
    (tmp_path / "set/a@train.rot").write_text(codecs.encode("we do go up to it", "rot13"))
    (tmp_path / "set/b@train.txt").write_text("the lamp arrived broken")
    (tmp_path / "set/c@test.txt").write_text("it to up go do we")

    def run(*arguments):
        command = [sys.executable, "-m", "inspector", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    scan = run("scan", "set", "--by", "+shuffled", "-o", "split.json", "--json")
    assert scan.returncode == 1, scan.stderr
    assert {each["name"]: each["links"] for each in json.loads(scan.stdout)["finders"] if each["links"]} == {
        "shuffled": 1
    }
    assert run("repair", "split.json", "-o", "export", "--reviewer", "me").returncode == 0
    written = run("apply", "export", "-o", "fixed")
    assert written.returncode == 0, written.stderr
    assert sorted(path.name for path in (tmp_path / "fixed").iterdir()) == ["b@train.txt", "c@test.txt"]
