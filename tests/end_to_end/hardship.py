"""Hardships that a process puts on itself: a full disk, and permissions that bind even root."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import cache

import pytest

resource = pytest.importorskip("resource")
_CAPABILITIES_VERSION = 0x20080522
_OVERRIDE_PERMISSIONS = 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
_MOUNT = 'mount -t tmpfs -o size=4m none "$0" && exec "$@"'


@contextmanager
def bound_by_permissions():
    """Root gives up its right to ignore them, in this thread and in those that it starts."""
    if os.geteuid() != 0:
        yield
        return
    if sys.platform != "linux":
        pytest.skip("root ignores permissions")
    library, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0)
    sets = (ctypes.c_uint32 * 6)()
    assert library.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~_OVERRIDE_PERMISSIONS
    assert library.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        library.capset(header, sets)


@contextmanager
def read_only(folder):
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(0o755 if path.is_dir() else 0o644)


def on_a_small_disk(folder):
    """The start of a command whose process, alone, sees a file system of 4 MiB at `folder`."""
    if not _can_mount(folder):
        pytest.skip("cannot make a file system of our own")
    return ["unshare", "--mount", "sh", "-c", _MOUNT, str(folder)]


@cache
def _can_mount(folder):
    with suppress(OSError):
        command = ["unshare", "--mount", "sh", "-c", _MOUNT, folder, "true"]
        return subprocess.run(command, capture_output=True).returncode == 0
    return False


def leave_room(folder, size):
    """On the small disk by filling it, elsewhere by a limit on this process's files. None gives all back."""
    if os.path.ismount(folder):
        with (folder / "filler").open("wb") as filler:
            if size is not None:
                disk = os.statvfs(folder)
                os.posix_fallocate(filler.fileno(), 0, disk.f_bavail * disk.f_frsize - size)
    else:
        most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        resource.setrlimit(resource.RLIMIT_FSIZE, (most if size is None else size, most))
