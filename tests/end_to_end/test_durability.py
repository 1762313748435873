"""Nothing shown as done is lost, whatever happens to the process, the disk or the original."""

import os
import shutil
import subprocess
import sys

import pytest

from inspector.review import store
from inspector.review.opening import open_path
from inspector.review.verify import read_export
from tests.end_to_end.hardship import bound_by_permissions, on_a_small_disk, read_only
from tests.end_to_end.killing import LARGE, SMALL, giant_split, kill_once, leaky_split
from tests.end_to_end.remote_window import RemoteWindow
from tests.review import pets
from tests.support import ROOT, SAMPLES, run

pytestmark = pytest.mark.slow


def shown_hashes(user):
    return [event.hash for event in user.page.session.review.trail.events]


def resume_latest(user):
    user.click_row(user.window.welcome.recent, 0)


def test_a_killed_window_loses_nothing_and_leaves_no_half_export(tmp_path, home):
    small, large = leaky_split(tmp_path, SMALL), leaky_split(tmp_path, LARGE)
    rounds = [(small, 0), (small, 1), (large, 3), (giant_split(tmp_path), 5)]
    counts = [kill_once(path, home, tmp_path / f"exports-{seed}", seed) for path, seed in rounds]
    assert all(each["shown"] for each in counts)


@pytest.mark.parametrize("disk", ["a small file system", "a limit on the size of files"])
def test_on_a_full_disk_nothing_is_shown_as_done_and_work_goes_on_once_there_is_room(tmp_path, disk):
    path, folder = leaky_split(tmp_path, SMALL), tmp_path / "disk"
    folder.mkdir()
    with RemoteWindow(folder / "home", on_a_small_disk(folder) if "system" in disk else ()) as window:
        hashes = window("drop", path)["hashes"]
        for events in (2, 3):  # the first edit copies the original and makes the journal; the next appends
            window("leave_room", folder, 0)
            refused = window("press", "J", "1")
            assert (refused["hashes"], "be written" in refused["notice"]) == (hashes, True)
            window("leave_room", folder, None)
            hashes = window("press", "J", "1")["hashes"]
            assert len(hashes) == events
        for room in (4_096, 40_960):
            window("leave_room", folder, room)
            refused = window("export", folder / "export")
            assert (refused["hashes"], "cannot be written" in refused["notice"]) == (hashes, True)
            assert set(window("names_in", folder)["names"]) <= {"filler", "home"}
        window("leave_room", folder, 0)
        if "system" in disk:
            assert "The export is whole" in window("export", tmp_path / "elsewhere")["notice"]
        window("leave_room", folder, None)
        window("press", "Ctrl+W")
        assert window("drop", path)["hashes"] == hashes
        window("export", tmp_path / "export")
    assert [event.hash for event in read_export(tmp_path / "export").trail.events[:-1]] == hashes


def test_the_command_leaves_nothing_at_whichever_file_the_disk_fills(tmp_path):
    """Each file is in turn the first that does not fit. A limit on sizes cannot do that."""
    script = """if True:
        import sys
        from pathlib import Path
        from tests.end_to_end.hardship import leave_room
        from tests.support import run

        path, disk = map(Path, sys.argv[1:])
        assert "Name a new folder inside" in run("repair", path, "-o", disk, "--reviewer", "R").stderr
        for room in range(0, 2**20, 4096):
            leave_room(disk, room)
            result = run("repair", path, "-o", disk / "out", "--reviewer", "R", "--strategy", "none")
            if result.exit_code == 0:
                break
            assert result.exit_code == 2 and "No space left" in result.stderr, result.output
            assert [each.name for each in disk.iterdir()] == ["filler"]
        assert room >= 8 * 4096 and run("verify", disk / "out").exit_code == 0
    """
    disk = tmp_path / "disk"
    disk.mkdir()
    command = [*on_a_small_disk(disk), sys.executable, "-c", script, pets.write(tmp_path), disk]
    subprocess.run(command, cwd=ROOT, check=True, timeout=120)


def test_read_only_folders_and_two_windows_on_one_file(tmp_path, home, user):
    data = tmp_path / "data"
    data.mkdir()
    path = leaky_split(data, SMALL)
    with read_only(data), RemoteWindow(home) as other:
        other("drop", path)
        hashes = other("press", "J", "1", "1")["hashes"]
        assert len(hashes) == 3
        assert "Permission denied" in other("export", data / "export")["notice"]
        assert list(data.iterdir()) == [path]

        other("press", "Ctrl+W")
        with read_only(home):
            assert other("drop", path)["hashes"] == hashes
            refused = other("press", "J", "1")
            assert (refused["hashes"], "be written" in refused["notice"]) == (hashes, True)
            assert "The export is whole" in other("export", tmp_path / "rescued")["notice"]
        assert len(read_export(tmp_path / "rescued").trail.standing) == 2
        hashes = other("press", "J", "1")["hashes"]

        user.restart()
        resume_latest(user)
        assert (user.page, user.window.faults is not None) == (None, True)
        user.drop(path)
        assert "Another window has this file's review open" in user.notice
        user.press("J", "2")
        assert not set(shown_hashes(user)) & set(hashes)
        hashes = other("press", "Ctrl+Z")["hashes"]
    user.press("Ctrl+W")
    assert [heading.events for heading in store.recent_reviews()] == [5, 2]
    user.drop(path)  # the killed window's lock is free
    assert shown_hashes(user) == hashes


def test_the_commands_work_on_read_only_input_and_name_a_folder_that_cannot_be_read(tmp_path):
    folder = shutil.copytree(SAMPLES / "split-export", tmp_path / "export")
    (folder / "closed").mkdir()
    with read_only(folder), bound_by_permissions():
        assert run("repair", folder, "-o", tmp_path / "out", "--reviewer", "R").exit_code == 0
        (folder / "closed").chmod(0)
        result = run("verify", folder)
    assert (result.exit_code, "closed: It cannot be read" in result.stderr) == (1, True)


@pytest.mark.parametrize("fate", ["changed", "moved", "deleted"])
def test_a_review_outlives_its_original(tmp_path, user, fate):
    path = pets.write(tmp_path)
    original = path.read_bytes()
    user.drop(path)
    if fate == "changed":
        path.write_bytes(original.replace(b"cat-1", b"cat-0"))
    else:
        path.rename(tmp_path / "moved.json") if fate == "moved" else path.unlink()
    user.press("J", "1", "1")
    hashes = shown_hashes(user)
    user.restart()
    resume_latest(user)
    assert (shown_hashes(user), len(hashes)) == (hashes, 3)
    user.press("Ctrl+Z")
    assert (user.export(tmp_path / "export") / "original.json").read_bytes() == original
    assert len(read_export(tmp_path / "export").trail.standing) == 1
    if fate == "changed":
        user.drop(path)
        assert (shown_hashes(user), "This file has changed since its review" in user.notice) == ([], True)
    elif fate == "moved":
        user.drop(tmp_path / "moved.json")
        assert shown_hashes(user)[:3] == hashes


def test_the_window_says_what_it_recovered_of_a_damaged_journal_and_goes_on(tmp_path, user):
    path = pets.write(tmp_path)
    user.drop(path)
    user.press("V", "O", "J", "1", "1", "1")
    hashes, journal = shown_hashes(user), user.page.session.journal_writer.journal.path
    os.truncate(journal, 100)
    user.drop(path)  # the window still holds every event
    assert (shown_hashes(user), len(hashes)) == (hashes, 4)
    user.restart()
    journal.write_bytes(journal.read_bytes().replace(hashes[3].encode(), b"0" * 64))
    user.drop(path)
    assert (shown_hashes(user), "Recovered: its first 3 events" in user.notice) == (hashes[:3], True)
    user.press("J", "1")
    user.press("Ctrl+W")
    assert len(open_path(path, None).review.trail.standing) == 3
