"""Results are kept between openings, and a kept result is never stale."""

import json
import os
import shutil

import pytest
import zstandard

from inspector.base import cache as base_cache
from inspector.base.folders import RESOURCES, cache_folder
from inspector.picture_tasks import check
from inspector.picture_tasks.contract import ROWS_FILE
from inspector.picture_tasks.records import cache
from inspector.picture_tasks.records.dataset import open_dataset
from tests.picture_tasks.tasks import SHARD, make_task, write_dataset
from tests.picture_tasks.trace_exports import export_rows, write_rows


@pytest.fixture
def folder(tmp_path):
    return write_dataset(tmp_path / "set", [make_task(seed=n, fill=(0, 40 * n, 160)) for n in range(2)])


@pytest.fixture
def opening(monkeypatch):
    """Gives the findings, and the indices that had to be checked."""
    checked, real = [], check.check_stored
    monkeypatch.setattr(base_cache, "SETTLING_SECONDS", -1)  # new files are trusted as old ones are
    monkeypatch.setattr(check, "check_stored", lambda *both: checked.append(both[1].index) or real(*both))

    def open_it(path):
        checked.clear()
        found = check.check_dataset(open_dataset(path), workers=1)
        return {(each.index, f.code) for each in found.instances for f in each.findings}, sorted(checked)

    return open_it


def test_only_new_content_is_checked_wherever_it_lies(folder, tmp_path, opening):
    assert opening(folder) == (set(), [0, 1])
    assert opening(folder) == opening(shutil.copytree(folder, tmp_path / "copy")) == (set(), [])


@pytest.mark.slow
def test_a_picture_that_keeps_its_size_and_time_is_seen_to_change(folder, opening):
    picture = folder / "images/000001.png"
    opening(folder)
    before = picture.stat()
    while picture.stat().st_ctime_ns == before.st_ctime_ns:  # until the file system's clock has ticked
        picture.write_bytes(bytes(before.st_size))
        os.utime(picture, ns=(before.st_atime_ns, before.st_mtime_ns))
        if os.name == "nt":
            break
    expected = {(1, "hash-wrong"), (1, "picture-unreadable")}
    assert [opening(folder), opening(folder)] == [(expected, [1]), (expected, [])]


def test_a_picture_that_goes_and_comes_back_is_seen(folder, tmp_path, opening):
    opening(folder)
    (folder / "images/000000.png").rename(tmp_path / "aside")
    assert opening(folder) == ({(0, "picture-missing")}, [0])
    (folder / "images/000000.png").symlink_to(tmp_path / "aside")
    assert opening(folder) == ({(0, "path-outside")}, [0])
    (tmp_path / "aside").replace(folder / "images/000000.png")
    assert opening(folder) == (set(), [])


@pytest.mark.slow
def test_a_changed_row_or_trace_record_is_checked_again(folder, opening):
    opening(folder)
    rows, shard = folder / ROWS_FILE, folder / "traces" / SHARD
    rows.write_bytes(rows.read_bytes().replace(b'"value": 2', b'"value": 3', 1))
    assert opening(folder) == ({(0, "hash-wrong"), (0, "answer-wrong")}, [0])
    first, second = map(json.loads, zstandard.decompress(shard.read_bytes()).splitlines())
    second["execution_trace"]["edge_count"] = 9
    shard.write_bytes(zstandard.compress(f"{json.dumps(first)}\n{json.dumps(second)}\n".encode()))
    found, checked = opening(folder)
    assert ((1, "graph-invalid") in found, checked) == (True, [1])
    shard.unlink()
    assert opening(folder)[0] == {(0, "trace-missing"), (1, "trace-missing")}


@pytest.mark.slow
def test_embedded_pictures_are_unpacked_again_when_either_copy_changes(folder, tmp_path, opening):
    rows = list(export_rows(folder, tmp_path / "train.parquet", "embedded"))
    source = write_rows(tmp_path / "train.parquet", rows)
    opening(source)
    shutil.rmtree(cache_folder() / "pictures")
    assert opening(source) == (set(), [])
    rows[1]["images"][0]["bytes"] = b"broken"
    assert opening(write_rows(source, rows)) == ({(1, "picture-unreadable")}, [1])


@pytest.fixture
def rule(tmp_path, monkeypatch):
    """One more file that the checks depend on."""
    (tmp_path / "rule.py").write_text("LIMIT = 1", "utf-8")
    monkeypatch.setattr(cache, "RULE_FILES", (*cache.RULE_FILES, (tmp_path, "rule.py")))
    cache.checks_version.cache_clear()
    yield tmp_path / "rule.py"
    cache.checks_version.cache_clear()


@pytest.mark.slow
def test_a_change_to_the_rules_drops_every_result(folder, opening, rule):
    opening(folder)
    rule.write_text("LIMIT = 2", "utf-8")
    cache.checks_version.cache_clear()  # as a new process would
    assert opening(folder) == (set(), [0, 1])


def test_the_rules_version_covers_the_rules_the_model_and_the_wordings():
    names = {path.name for place, pattern in cache.RULE_FILES for path in place.rglob(pattern)}
    models = {path.name for path in (RESOURCES / "models").iterdir()}
    assert {"prompts.py", "solvers.py", "pixels.py", "limits.py", "wordings.json", *models} <= names


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_only_costs_time(folder, opening):
    opening(folder)
    (cache_folder() / "picture_tasks.sqlite").write_bytes(b"damaged" * 999)
    assert opening(folder) == (set(), [0, 1])
    shutil.rmtree(cache_folder())
    cache_folder().touch()
    assert opening(folder) == (set(), [0, 1])
