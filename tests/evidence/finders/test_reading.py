"""Bad files, the cache, workers and clusters."""

import os
import random
import socket
import struct
import sys
import zlib

import pytest

from inspector.base import limits, processes
from inspector.base.errors import InputError
from inspector.base.folders import cache_folder
from inspector.evidence.finders import cache, reading, workers
from inspector.evidence.finders.fingerprint import fingerprint
from inspector.evidence.finders.links import as_links
from tests.evidence.finders.changes import encoded, scene
from tests.evidence.finders.scanning import linked, scanned, written

pytestmark = pytest.mark.slow


@pytest.fixture
def files(tmp_path):
    """Twelve pictures, a poorer copy of each, and the first once more with a comment."""
    copies = [encoded(scene(seed), "JPEG", quality=quality) for quality in (90, 50) for seed in range(12)]
    return written(tmp_path, [*copies, encoded(scene(0), "JPEG", quality=90, comment="again")], ".jpg")


@pytest.fixture
def decoded(monkeypatch):
    """What the workers were given. New files count as settled, so that they are cached."""
    sources = []

    def spy(batches, *rest):
        sources.extend(source for batch in batches for source in batch)
        return workers.on_this_machine(batches, *rest)

    monkeypatch.setattr(reading, "on_this_machine", spy)
    monkeypatch.setattr("inspector.base.cache.SETTLING_SECONDS", -1)
    return sources


def png_that_claims(side):
    data = encoded(scene(0))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_every_unreadable_file_is_named_with_its_cause(tmp_path):
    jpeg, png = encoded(scene(0), "JPEG"), encoded(scene(0))
    contents = [
        jpeg[:2000],
        png[:2000],
        b"<html>",
        png_that_claims(9000),
        png_that_claims(90_000),
        b"",
        png,
        jpeg,
    ]
    paths = written(tmp_path, contents)
    os.truncate(paths[5], limits.MAX_BYTES + 1)
    found = scanned([*paths, tmp_path / "absent.png", tmp_path, None, png[:99], "nul\0.png"])
    causes = ["truncated", "truncated", "not a JPEG", "pixels", "pixels", "2 GiB"]
    causes += ["cannot be read", "regular file", "no file", "truncated", "cannot be read"]
    assert list(found.unreadable) == [*range(6), *range(8, 13)]
    assert [
        cause for cause, given in zip(causes, found.unreadable.values(), strict=True) if cause not in given
    ] == []
    assert linked(found) == {(6, 7)}


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF"])
def test_a_damaged_picture_gives_a_thumbnail_or_a_cause(form, tmp_path):
    rng, whole = random.Random(0), encoded(scene(0, (40, 30)), form)
    for _ in range(40):
        at = rng.randrange(200)
        damaged = whole[:at] + rng.randbytes(2) + whole[at + 2 : rng.choice([None, 400])]
        result = fingerprint(str(written(tmp_path, [damaged])[0]))
        assert bool(result.thumbnail) != bool(result.fault)


def crash_on_the_third(source, decode_fully):
    if source.endswith(f"{os.sep}2.jpg"):
        os._exit(1)
    return fingerprint(source, decode_fully)


def test_a_file_that_kills_its_decoder_costs_only_itself(files, monkeypatch):
    expected = linked(scanned(files)) - {(2, 14)}
    monkeypatch.setenv("INSPECTOR_HOME", str(files[0].parent / "another home"))
    monkeypatch.setattr(workers, "fingerprint", crash_on_the_third)
    found = scanned(files, workers=1)
    assert (list(found.unreadable), linked(found)) == ([2], expected)


def test_any_number_of_workers_gives_the_same_links(files, monkeypatch):
    monkeypatch.setattr(reading, "LOCAL_BATCH", 4)
    monkeypatch.setattr("inspector.base.cache.SETTLING_SECONDS", 1e9)
    one, three = (as_links(scanned(files, workers=count)).rows() for count in (1, 3))
    assert one == three != []


def test_a_cancel_ends_the_workers_and_keeps_what_was_read(files, decoded, monkeypatch):
    def cancel(stage, fraction):
        if fraction:
            raise KeyboardInterrupt

    started, start = [], processes.WorkerProcess
    monkeypatch.setattr(processes, "WorkerProcess", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr(reading, "LOCAL_BATCH", 4)
    with pytest.raises(KeyboardInterrupt):
        scanned(files, progress=cancel, workers=2)
    assert [process.is_alive for process in started] == [False, False]
    decoded.clear()
    fractions = []
    scanned(files, progress=lambda stage, fraction: fractions.append(fraction))
    assert decoded[0] == str(files[4])
    assert fractions == sorted(fractions)


def test_a_second_scan_reads_only_what_changed(files, decoded):
    first = as_links(scanned(files)).rows()
    decoded.clear()
    assert (as_links(scanned(files)).rows(), decoded) == (first, [])
    files[5].write_bytes(files[6].read_bytes())
    assert (5, 6) in linked(scanned(files))
    assert decoded == [str(files[5])]


def test_a_change_that_keeps_size_and_time_is_seen(tmp_path, decoded):
    paths = written(tmp_path, [encoded(scene(seed), "BMP") for seed in range(2)], ".bmp")
    assert linked(scanned(paths)) == set()
    before = paths[1].stat()
    paths[1].write_bytes(paths[0].read_bytes())
    os.utime(paths[1], ns=(before.st_atime_ns, before.st_mtime_ns))
    assert linked(scanned(paths)) == {(0, 1)}


def test_a_file_that_was_just_written_is_not_cached(tmp_path):
    assert cache.cache_key(str(written(tmp_path, [b"new"])[0]), False) is None


@pytest.mark.parametrize("harm", ["deleted", "garbage", "cut", "flipped", "blocked"])
def test_a_damaged_cache_changes_nothing(files, decoded, harm):
    expected = as_links(scanned(files)).rows()
    file = cache_folder() / "fingerprints.sqlite"
    data = file.read_bytes()
    file.unlink()
    thumbnail = fingerprint(str(files[3])).thumbnail
    harmed = {
        "garbage": b"junk" * 999,
        "cut": data[: len(data) // 2],
        "flipped": data.replace(thumbnail, bytes(len(thumbnail))),
    }
    if harm in harmed:
        file.write_bytes(harmed[harm])
    elif harm == "blocked":
        file.mkdir()
    decoded.clear()
    assert as_links(scanned(files)).rows() == expected
    assert str(files[3]) in decoded


def test_a_cluster_that_loses_a_worker_gives_the_same_links(files, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("inspector.base.cache.SETTLING_SECONDS", 1e9)
    monkeypatch.setattr(reading, "CLUSTER_BATCH", 2)
    expected, killed = as_links(scanned(files)).rows(), []
    monkeypatch.setattr(reading, "on_this_machine", None)
    layout = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**layout) as cluster:

        def kill_a_busy_worker(stage, fraction):
            busy = [each.name for each in list(cluster.scheduler.workers.values()) if each.processing]
            if fraction and busy and not killed:
                killed.append(cluster.workers[busy[0]].pid)
                os.kill(killed[0], 9)

        found = scanned(files, scheduler=cluster.scheduler_address, progress=kill_a_busy_worker)
    assert killed
    assert (as_links(found).rows(), found.unreadable) == (expected, {})


def test_a_cluster_without_workers_is_refused(files, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("inspector.base.cluster.CLUSTER_PATIENCE", 2)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        pytest.raises(InputError, match="no workers"),
    ):
        scanned(files, scheduler=cluster.scheduler_address)


def test_a_scheduler_that_is_absent_is_refused(files, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("inspector.base.cluster.CLUSTER_PATIENCE", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler"):
            scanned(files, scheduler=address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(InputError, match=r"graph-inspector\[cluster\]"):
            scanned(files, scheduler=address)


def test_a_cluster_that_ends_midway_is_refused(files, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("inspector.base.cluster.CLUSTER_PATIENCE", 2)
    layout = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**layout) as cluster:
        reports = []

        def end_it(stage, fraction):
            reports.append(stage)
            if len(reports) == 2:  # the first comes before the connection
                cluster.close()

        with pytest.raises(InputError, match="The cluster failed"):
            scanned(files, scheduler=cluster.scheduler_address, progress=end_it)
