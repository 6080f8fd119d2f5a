"""Run work on a video in a child process, so that a decoder which crashes or hangs costs that file alone.

Children are started as programs of their own. multiprocessing would run the caller's script again in each, and
can't be used inside a Dask worker.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread, current_thread
from typing import IO, Any, TypeVar

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.progress import Listener, Progress

STALL_SECONDS = 60.0  # without a packet read or a picture embedded
IDLE_SECONDS = 60  # after which a child ends, and frees its model
HUNG = 1  # the exit code of faulthandler's watchdog
THREAD_LIMITS = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS OPENCV_FOR_THREADS_NUM"
# For glibc, which would else keep a long file's table of frames three times over, from one unit to the next.
MALLOC = {"MALLOC_MMAP_THRESHOLD_": "4000000", "MALLOC_TRIM_THRESHOLD_": "32000000"}

Result = TypeVar("Result")
Child = subprocess.Popen[bytes]

_idle: list[Child] = []
_busy: dict[Thread, Child] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def isolated(path: Path, function: Callable[..., Result], *arguments: Any, listener: Listener | None = None) -> Result:
    """`function(*arguments)`, which reads the video at `path`. A `listener` is given to it by keyword."""
    for fresh in (False, True):
        child, began = _start() if fresh else _take(), time.monotonic()
        _busy[current_thread()] = child
        try:
            kind, value = _converse(child, (function, arguments, listener is not None, STALL_SECONDS), listener)
        except BaseException:
            _end(child)
            raise
        finally:
            dismissed = _busy.pop(current_thread(), None) is None
        if kind == "died" or dismissed:
            code = _end(child)
            if dismissed:
                raise CancelledError
            if code == HUNG and time.monotonic() - began >= STALL_SECONDS:
                raise FileError(path, f"its decoder made no progress for {STALL_SECONDS:g} s, and was stopped")
            continue  # perhaps not for this file's sake
        _idle.append(child)
        if kind == "raised":
            raise value
        result: Result = value
        return result
    raise FileError(path, "its decoder crashed, or ran out of memory")


def start_early(count: int, *modules: str) -> None:
    """Let so many children load those modules while the caller goes on."""
    _idle.extend(_start(*modules) for _ in range(count - len(_idle)))


def dismiss(prefix: str) -> None:
    """End the work of the threads whose names begin so."""
    for thread in list(_busy):
        if thread.name.startswith(prefix) and (child := _busy.pop(thread, None)):
            child.kill()


def _take() -> Child:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
    return _start()


def _start(*modules: str) -> Child:
    # -P: a folder of footage may hold Python files, which must not be imported.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *modules]
    settings = dict.fromkeys(THREAD_LIMITS.split(), "1") | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe, environment = subprocess.PIPE, MALLOC | os.environ | settings
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)


def _end(child: Child) -> int:
    """A child ends as soon as its input does."""
    child.communicate()
    return child.returncode


def _converse(child: Child, task: object, listener: Listener | None) -> tuple[str, Any]:
    assert child.stdin
    assert child.stdout
    with suppress(OSError):
        _send(child.stdin, task)
    while True:
        try:
            kind, value = pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError):
            return "died", None
        if kind != "progress" or not listener:
            return kind, value
        listener(value)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class Watchdog:
    """Ends a child whose decoder has stalled, even with the interpreter locked. Elsewhere it does nothing."""

    seconds = 0.0
    _fed = 0.0

    def feed(self) -> None:
        if self.seconds and (now := time.monotonic()) > self._fed + self.seconds / 60:
            self._fed = now
            faulthandler.dump_traceback_later(self.seconds, file=sys.stdout, exit=True)

    def rest(self) -> None:
        if self.seconds:
            self._fed = 0.0
            faulthandler.cancel_dump_traceback_later()


watchdog = Watchdog()


def serve() -> None:
    """A child's life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What libraries print must not be taken for a reply, and on Windows one that loads waits for a read of stdin.
    for standard in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    tasks: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(orders))
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)
        except Exception as error:  # such as a library that doesn't load
            reply(("raised", SkimreelError(f"A worker process can't start: {error}")))
            os._exit(0)

    def reply(message: object) -> None:
        try:
            _send(replies, message)
        except OSError:
            os._exit(0)

    def tell(progress: Progress) -> None:
        watchdog.feed()
        reply(("progress", progress))

    for module in sys.argv[1:]:
        with suppress(ImportError):  # the first task reports it
            import_module(module)
    Thread(target=listen, daemon=True).start()
    while True:
        try:
            function, arguments, listening, watchdog.seconds = tasks.get(timeout=IDLE_SECONDS)
        except Empty:
            os._exit(0)
        try:
            message: object = "returned", function(*arguments, **({"listener": tell} if listening else {}))
        except Exception as error:
            error.add_note(traceback.format_exc())
            message = "raised", error
        watchdog.rest()
        reply(message)
