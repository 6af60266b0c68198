"""A worker: a process that runs tasks, and its caller's end of the two pipes to it."""

import faulthandler
import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from subprocess import PIPE
from time import monotonic
from typing import IO, Any, NamedTuple, cast

import psutil

from arena.errors import ArenaError
from arena.players.folder import temporary_folder
from userland.processes import cause_of_death, die_with_parent, kill_group, new_interpreter, silence

IDLE_SECONDS = 300
_answers: IO[bytes] | None = None
"""In a worker, the pipe to its caller."""


class Lost(NamedTuple):
    """The answer to a task whose worker died or hung while it was `working_on` this label."""

    label: str


class Breakdown(NamedTuple):
    """An error that stops the run."""

    message: str
    details: str = ""


class Parcel:
    """A value that is pickled once, and arrives as itself, unpickled once in each worker."""

    def __init__(self, value: Any) -> None:
        self._data = pickle.dumps(value)

    def __reduce__(self) -> Any:
        return _opened, (self._data,)


@lru_cache(maxsize=1024)
def _opened(data: bytes) -> Any:
    return pickle.loads(data)


class Worker:
    """A new interpreter, with a temporary folder of its own."""

    def __init__(self) -> None:
        self._folder = temporary_folder()
        self._process = new_interpreter(serve, self._folder, PIPE, PIPE, PIPE)
        self.cause_of_death = ""

    def run(self, batch: bytes) -> list[Any]:
        """The answers to a batch's first tasks. If it dies meanwhile, there may be none."""
        requests, replies = cast(IO[bytes], self._process.stdin), self._process.stdout
        answers, label = [], None
        try:
            pickle.dump(batch, requests)
            requests.flush()
            while (reply := pickle.load(cast(IO[bytes], replies)))[0] != "done":
                if reply[0] == "label":
                    label = reply[1]
                else:
                    answers.append(reply[1])
        except (EOFError, OSError, pickle.UnpicklingError):
            self.kill()
            # Only a worker that fails to start has written here.
            lines = cast(IO[bytes], self._process.stderr).read().decode(errors="replace")
            self.cause_of_death = cause_of_death(self._process.wait())
            self.cause_of_death += "".join(f": {line}" for line in lines.splitlines()[-1:])
            if label is not None:
                answers.append(Lost(label))
        return answers

    def kill(self) -> None:
        """End it, with its seats and what they have started. Any thread may call this."""
        if self._process.returncode is None:
            _kill_family(self._process.pid)

    def close(self) -> None:
        """End it, and remove what it leaves."""
        self.kill()
        with suppress(OSError), self._process:
            pass
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


def _kill_family(worker: int) -> None:
    with suppress(psutil.Error):
        for seat in psutil.Process(worker).children():
            kill_group(seat.pid)
    kill_group(worker)


@contextmanager
def working_on(label: str, seconds: float) -> Iterator[Callable[[], None]]:
    """Take the blame if the worker dies in here, or goes `seconds` without a sign of life.

    It gives the function that is such a sign. Outside a worker it does nothing.
    """
    wound = monotonic() - 2

    def still_alive() -> None:
        nonlocal wound
        # This timer is a thread of C code, so no loop or `except` of a bot's escapes it.
        if _answers and (now := monotonic()) - wound > 1:
            faulthandler.dump_traceback_later(seconds + 1, exit=True, file=2)
            wound = now

    _reply("label", label)
    still_alive()
    try:
        yield still_alive
    finally:
        if _answers:
            faulthandler.cancel_dump_traceback_later()
        _reply("label", None)


def serve() -> None:
    """Run batches until the caller goes away.

    A batch is a function, each task's arguments, and the seconds after which no task is begun.
    """
    global _answers
    requests, _answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    silence()
    die_with_parent()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # A child that held the pipe open would hide this process's death.
        os.register_at_fork(after_in_child=_drop_pipe)
    tempfile.tempdir = os.getcwd()
    batches: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, batches), daemon=True).start()
    # On a cluster, nobody tells a worker that its run was killed.
    with suppress(queue.Empty):
        while True:
            _run(batches.get(timeout=IDLE_SECONDS))
            _reply("done", None)
    _leave()


def _run(batch: bytes) -> None:
    try:
        work, tasks, seconds = pickle.loads(batch)
        began = monotonic()
        for arguments in tasks:
            _reply("answer", work(*arguments))
            if monotonic() - began > seconds:
                break
    except Exception as error:
        message = str(error) if isinstance(error, ArenaError) else f"a worker failed: {error!r}"
        details = "".join(traceback.format_exception(error.__cause__ or error))
        _reply("answer", Breakdown(message, details))


def _reply(kind: str, value: Any) -> None:
    if _answers:
        _answers.write(pickle.dumps((kind, value)))
        _answers.flush()


def _drop_pipe() -> None:
    global _answers
    if _answers:
        _answers.close()
    _answers = None


def _listen(requests: IO[bytes], batches: "queue.SimpleQueue[bytes]") -> None:
    with suppress(Exception):
        while True:
            batches.put(pickle.load(requests))
    _leave()


def _leave() -> None:
    shutil.rmtree(tempfile.gettempdir(), ignore_errors=True)
    _kill_family(os.getpid())
