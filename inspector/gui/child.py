"""A process for long jobs. A thread cannot be stopped, and parsing holds the GIL for seconds."""

import atexit
import importlib
import multiprocessing
import multiprocessing.util
import os
import pickle
import socket
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, BinaryIO

import polars as pl

from inspector.base.errors import InputError, refusal
from inspector.base.progress import Progress

_PROGRESS, _RESULT, _ERROR = range(3)
_PIECE = 100_000


class Child:
    """Calls one function at a time, and stays alive between calls.

    Values are pickled straight to a socket: large arrays and bytes then go in and out without a
    copy, and with the GIL released.
    """

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._stream = self._socket.makefile("rwb")
        # Not a daemon, since some jobs start workers of their own.
        self._process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,))
        self._process.start()
        self.is_alive = True
        theirs.close()
        atexit.register(self.kill)  # runs before multiprocessing's own hook, which would wait for it

    def call(self, function: Callable[..., Any], arguments: tuple[object, ...], progress: Progress) -> Any:
        try:
            _send(self._stream, (function, arguments))
            while (message := pickle.load(self._stream))[0] == _PROGRESS:
                progress(*message[1])
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.kill()
            cause = "The process that did the work ended early, perhaps for lack of memory."
            raise refusal("", cause, "Free some memory, and try again.") from error
        if message[0] == _ERROR:
            raise message[1]
        return message[1]

    def kill(self) -> None:
        """Safe from any thread; a call under way fails at once."""
        self.is_alive = False
        self._process.kill()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        """Returns when the process is gone, and so writes no more."""
        self.kill()
        self._process.join()
        with suppress(OSError):
            self._stream.close()
        self._socket.close()
        atexit.unregister(self.kill)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        # Polars holds the GIL while it packs or unpacks a column, so a long one goes in pieces.
        if isinstance(value, pl.Series) and len(value) > _PIECE:
            return _joined, ([value.slice(start, _PIECE) for start in range(0, len(value), _PIECE)],)
        # Another thread may fill a cached property while the rest is being written.
        if is_dataclass(value) and not isinstance(value, type) and hasattr(value, "__dict__"):
            return object.__new__, (type(value),), vars(value).copy()
        return NotImplemented


def _joined(pieces: list[pl.Series]) -> pl.Series:
    return pl.concat(pieces, rechunk=True)


def _send(stream: BinaryIO | Any, message: object) -> None:
    _Pickler(stream, protocol=5).dump(message)
    stream.flush()


def _serve(connection: socket.socket) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # the window comes first, though a job may use every core
    for module in ("inspector.review.opening", "scipy.sparse.csgraph"):
        importlib.import_module(module)  # while there is nothing to do
    stream = connection.makefile("rwb")
    with suppress(EOFError, OSError, KeyboardInterrupt, pickle.UnpicklingError):
        while True:
            _answer(stream, *pickle.load(stream))
    os._exit(0)


def _answer(stream: Any, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
    def progress(stage: str, fraction: float | None = None, /) -> None:
        _send(stream, (_PROGRESS, (stage, fraction)))

    try:
        message: tuple[int, object] = _RESULT, function(*arguments, progress)
    except (InputError, MemoryError) as error:
        message = _ERROR, error
    except Exception:
        message = _ERROR, RuntimeError(traceback.format_exc())
    _send(stream, message)


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)
