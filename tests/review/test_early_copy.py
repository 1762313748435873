"""A large original is copied ahead of the first edit, and that never costs a review its original."""

import errno
import os
import shutil
from contextlib import closing

import pytest

from inspector.review.opening import open_stored, read_review
from inspector.review.store import Keeper
from tests.review import pets
from tests.support import pad


@pytest.fixture
def path(tmp_path):
    return pad(pets.write(tmp_path))


@pytest.fixture
def keeper(path):
    with closing(Keeper(read_review(path))) as keeper:
        yield keeper


def files_in(home):
    return sorted(path for path in home.rglob("*") if path.is_file())


def edit_and_reopen(keeper, path, home):
    """Returns the stored copy."""
    data = path.read_bytes()
    path.unlink()
    keeper.commit(pets.assigned(keeper.review, "cat-2", "train"))
    assert open_stored(keeper.journal, keeper.journal).review.trail == keeper.review.trail
    assert not list(home.rglob(".unfinished-*"))
    copy = keeper.journal.path.with_name("original.json")
    assert copy.read_bytes() == data
    return copy


def test_the_first_edit_takes_the_early_copy_and_writes_no_other(keeper, path, home):
    keeper.expect_edit(lambda: None)
    keeper.expect_edit(lambda: None)
    (spare,) = files_in(home)
    before = spare.stat()
    after = edit_and_reopen(keeper, path, home).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_file_that_is_only_looked_at_leaves_nothing(keeper, home):
    keeper.expect_edit(lambda: None)
    keeper.close()
    assert not any((home / "reviews").iterdir())


def test_a_small_file_is_not_copied_early(tmp_path, home):
    Keeper(read_review(pets.write(tmp_path))).expect_edit(lambda: None)
    assert not any(home.iterdir())


def overwrite_start(path):
    stamp = path.stat().st_mtime_ns + 10**9  # a coarse clock may not have moved yet
    with path.open("r+b") as stream:
        stream.write(b"x")
    os.utime(path, ns=(stamp, stamp))


@pytest.mark.parametrize("was_stored", [False, True])
@pytest.mark.parametrize(
    "damage",
    [os.unlink, overwrite_start, lambda copy: os.truncate(copy, 9), lambda copy: shutil.rmtree(copy.parent)],
)
def test_a_copy_that_was_touched_meanwhile_is_made_again(keeper, path, home, damage, was_stored):
    original = keeper.review.outcome.original
    if was_stored:
        original.write(home / "reviews" / original.sha256)
    keeper.expect_edit(lambda: None)
    (copy,) = files_in(home)
    damage(copy)
    edit_and_reopen(keeper, path, home)


def test_looking_at_a_file_again_leaves_its_earlier_review_whole(keeper, path, home):
    keeper.commit(pets.assigned(keeper.review, "cat-2", "train"))
    before = files_in(home)
    with closing(Keeper(read_review(path))) as second:
        second.expect_edit(lambda: None)
        assert files_in(home) == before
    assert open_stored(keeper.journal, keeper.journal).review.trail == keeper.review.trail


def test_a_cancelled_copy_leaves_nothing(keeper, path, home):
    def cancel_once_begun():
        if any(each.stat().st_size for each in files_in(home)):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        keeper.expect_edit(cancel_once_begun)
    assert not files_in(home)
    edit_and_reopen(keeper, path, home)


def test_a_full_disk_is_no_fault_before_there_is_an_edit(keeper, path, home, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        keeper.expect_edit(lambda: None)
    assert not files_in(home)
    edit_and_reopen(keeper, path, home)
