"""The stored sample holds format version 1 in place, so it is never written again."""

import json
import shutil

from inspector.split.read import read_split
from tests.support import SAMPLES, run

SAMPLE = SAMPLES / "imported-split" / "split.json"


def test_stored_sample_opens_whole():
    split = read_split(SAMPLE.read_bytes(), SAMPLE)
    stored, evidence = split.stored, split.evidence
    assert (split.partitions, stored.version, stored.links_left_out) == (("train", "val", "test"), 1, 1)
    assert [(column.name, column.key) for column in stored.columns] == [
        ("image_id", "id"),
        ("split", "partition"),
        ("dx", "label"),
        ("patient", "patient"),
        ("file", "path"),
        ("label", "original_label"),
    ]
    assert (SAMPLE.parent / stored.base / "notes" / "001.txt").is_file()
    assert sorted(evidence.sources.names) == ["patient", "similar.csv"]
    assert list(evidence.groups.names) == ["patient: p1"]
    assert json.loads(run("check", SAMPLE, "--json").stdout) == {
        "components": [["001", "002", "005"], ["003"], ["004"], ["006"]],
        "mixed": [["001", "002", "005"]],
        "valid": False,
    }


def test_stored_sample_takes_more_links_and_loses_nothing(desk):
    before = json.loads(SAMPLE.read_bytes())
    after = desk.imports(SAMPLE, "--links", desk.save("l.csv", "from,to\n003,004\n")).document
    assert (after["cases"], after["links"]) == (before["cases"], [*before["links"], ["003", "004"]])
    assert after["link_evidence"][:-1] == before["link_evidence"]
    assert after["inspector"]["imports"][:-1] == before["inspector"]["imports"]


def test_its_sources_still_give_the_stored_sample(desk):
    shutil.copytree(SAMPLE.parent, desk.folder, dirs_exist_ok=True)
    options = "--label dx --path file --group patient --links similar.csv --min-score 0.9 --drop-unknown"
    document, before = desk.imports("cases.csv", *options.split()).document, json.loads(SAMPLE.read_bytes())
    assert document | {"inspector": None} == before | {"inspector": None}
