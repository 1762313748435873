"""Leaks among pictures, from a folder to the verdict."""

import shutil
from pathlib import Path

import pytest

import inspector
from inspector.evidence.finders.altered.search import MAX_WITHOUT_MODEL
from tests.evidence.finders.changes import scene, with_object
from tests.support import run

SAMPLES = Path(__file__).parents[1] / "samples"

pytestmark = pytest.mark.slow


def data_set(folder, train, test):
    for partition, pictures in {"train": train, "test": test}.items():
        (folder / partition).mkdir(parents=True)
        for name, picture in zip("abcdefghijklmnopqrstuvwxyz", pictures, strict=False):
            picture.save(folder / partition / f"{name}.jpg", quality=90)
    return folder


def test_every_watermarked_copy_is_linked_to_every_other():
    source = SAMPLES / "finding-cases" / "many-watermarks" / "set"
    scan = inspector.scan(source)
    assert scan.report["leaked"] == {"train": 14, "test": 1}
    assert (scan.report["links"], scan.report["holes"]) == (15 * 14 // 2, [])


def test_a_fixed_camera_is_no_pass_until_the_user_has_answered(tmp_path):
    scenes = [with_object(scene(0), seed) for seed in range(4)]
    source = data_set(tmp_path / "set", [*scenes[:3], scene(1)], [scenes[3], scene(2)])
    answers = [], ["--as-group", "backdrop"], ["--not-group", "backdrop"]
    assert [run("scan", source, *answer).exit_code for answer in answers] == [3, 1, 0]


def test_a_scan_without_the_model_is_no_pass_unless_the_finders_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECTOR_MODELS", str(tmp_path))
    pictures = [scene(seed, (48, 36)) for seed in range(MAX_WITHOUT_MODEL + 1)]
    source = data_set(tmp_path / "set", pictures[3:], pictures[:3])
    assert [hole["kind"] for hole in inspector.scan(source).report["holes"]] == ["model"]
    choices = [], ["--by", "exact"], ["--by", "altered"]
    assert [run("scan", source, *choice).exit_code for choice in choices] == [3, 0, 2]


def test_a_split_with_links_of_the_former_pictures_finder_opens_and_is_scanned_again(tmp_path):
    path = shutil.copytree(SAMPLES / "scanned-pictures", tmp_path / "old") / "split.json"
    assert run("check", path).exit_code == 1
    assert inspector.scan(path).report["leaked"] == {"train": 1, "test": 2}
