"""The stored samples hold the record's versions 1 and 2 in place, so they are never written again."""

import json
import shutil

import polars as pl
import pytest

import inspector
from inspector.split.format.metadata import Coverage
from inspector.split.format.read import read_split
from inspector.split.verdict.assessment import assess
from tests.support import SAMPLES, run

SAMPLE = SAMPLES / "imported-split" / "split.json"
SAMPLE_2 = SAMPLES / "imported-split-2" / "split.json"


def test_stored_sample_opens_whole():
    split = read_split(SAMPLE.read_bytes(), SAMPLE)
    stored, evidence = split.metadata, split.evidence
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


def test_sample_of_version_2_opens_whole_and_exports_its_types(desk):
    split = read_split(SAMPLE_2.read_bytes(), SAMPLE_2)
    assert (split.metadata.version, split.metadata.coverage) == (2, Coverage(("val",), ("train",), ("test",)))
    assert assess(split).hole_texts == ()
    inspector.export(inspector.repair(SAMPLE_2), "export", reviewer="me")
    table, source = (
        pl.read_parquet("export/split.parquet"),
        pl.read_parquet(SAMPLE_2.with_name("cases.parquet")),
    )
    assert (table.drop("component").schema, table.drop("component").rows()) == (source.schema, source.rows())


@pytest.mark.slow
def test_its_sources_still_give_the_sample_of_version_2(desk):
    shutil.copytree(SAMPLE_2.parent, desk.folder, dirs_exist_ok=True)
    options = (
        "--group patient --links similar.csv --score hamming --max-score 4 --drop-unknown --searched test"
    )
    document = desk.imports("cases.parquet", *options.split()).document
    assert document["inspector"]["imports"][0].pop("dataset") == {
        "layout": "table",
        "name": "cases.parquet",
        "is_file": True,
    }
    assert document["inspector"].pop("inventory")["files"]["content"]["count"] == 1
    assert document["inspector"]["version"] == 3
    document["inspector"]["version"] = 2
    assert document["inspector"]["coverage"].pop("scanned") == []
    assert document == json.loads(SAMPLE_2.read_bytes())


def test_scanned_sample_keeps_its_finders_and_its_hole():
    path = SAMPLES / "scanned-split" / "split.json"
    split = read_split(path.read_bytes(), path)
    scan = split.metadata.scan
    assert [(each.name, each.threshold, each.links) for each in scan.finders] == [
        ("exact", None, 0),
        ("text", 0.8, 1),
    ]
    assert [case.id for case in scan.unreadable] == ["train/broken.png"]
    assert run("check", path).exit_code == 3
