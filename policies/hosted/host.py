"""A process for code that may hang, crash or swell, and a keeper that ends it when it does."""

import ctypes
import gc
import mmap
import os
import shutil
import signal
import sys
import tempfile
import warnings
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from pathlib import Path
from time import monotonic
from typing import Any

from policies.hosted.surroundings import Nowhere

STEP_MEGABYTES = 150
IMPORT_SECONDS = 10.0
KEEPER_INTERVAL = 0.01
PR_SET_CHILD_SUBREAPER = 36


class HostLost(Exception):
    """The host has ended, for the reason given."""


class HostBoard(ctypes.Structure):
    """Memory that the owner, the keeper and the host share. A `deadline` of 0 is none."""

    _fields_ = (
        ("deadline", ctypes.c_double),
        ("megabytes", ctypes.c_double),
        ("blamed", ctypes.c_int),
        ("reason", ctypes.c_char * 60),
    )


class Host:
    """A fork of this process, which replies to each request with `answer(host, request)`.

    A keeper stands between the two. It kills the host, and all that the host has started, when a
    step takes over `seconds` or `STEP_MEGABYTES`, and when the owner stops it, drops it or dies.
    Raises `OSError` where no process can be started.
    """

    def __init__(self, answer: Callable[["Host", Any], Any], seconds: float) -> None:
        if not hasattr(os, "fork"):
            raise OSError("this system cannot fork")
        self.board = HostBoard.from_buffer(mmap.mmap(-1, ctypes.sizeof(HostBoard)))
        self.board.blamed, self.board.reason = -1, b"the bots' process ended"
        self._seconds = seconds
        # The owner keeps both ends of what it writes to, so that no write can fail.
        self._requests, self._to_host = Pipe(duplex=False)
        self._replies, to_owner = Pipe(duplex=False)
        lifeline = Pipe(duplex=False)
        with to_owner:
            keeper = run_forked(lambda: self._keep(answer, lifeline[0], to_owner))
        self.stop = weakref.finalize(self, _stop_keeper, keeper, lifeline, os.getpid())

    def send(self, request: Any) -> None:
        """Ask, without waiting. The reply must be received before the next request."""
        self.board.deadline = max(self.board.deadline, monotonic() + self._seconds)
        self._to_host.send(request)

    def receive(self, seconds: float) -> Any:
        """The reply, or None if it has not come by then."""
        try:
            return self._replies.recv() if self._replies.poll(max(seconds, 0)) else None
        except Exception:
            self.stop()
            raise HostLost(self.board.reason.decode()) from None

    def begin_step(self, seconds: float = 0.0) -> None:
        """In the host: allow the time and memory of one step from now."""
        self.board.deadline = monotonic() + max(seconds, self._seconds)
        self.board.megabytes = peak_megabytes() + STEP_MEGABYTES

    def find_spec(self, *module: Any) -> None:
        """Python calls this before it loads any module. A library loads in many such steps."""
        self.begin_step(IMPORT_SECONDS)

    def _keep(self, answer: Callable[["Host", Any], Any], lifeline: Any, to_owner: Any) -> None:
        _leave_owner({end.fileno() for end in (lifeline, to_owner, self._requests)})
        with ExitStack() as undo:
            with suppress(OSError):
                tempfile.tempdir = tempfile.mkdtemp(prefix="rps-known-")
                undo.callback(shutil.rmtree, tempfile.tempdir, ignore_errors=True)
            host = run_forked(lambda: self._serve(answer, to_owner))
            undo.callback(_kill_descendants, host)
            while not lifeline.poll(KEEPER_INTERVAL) and self._is_well(host):
                pass

    def _is_well(self, host: int) -> bool:
        if 0 < self.board.deadline < monotonic():
            self.board.reason = b"the bots' process hung"
        elif 0 < self.board.megabytes < _resident_megabytes(host):
            self.board.reason = b"the bots' process grew by over %d MB" % STEP_MEGABYTES
        else:
            return not os.waitpid(host, os.WNOHANG)[0]
        return False

    def _serve(self, answer: Callable[["Host", Any], Any], to_owner: Any) -> None:
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")  # The first to go if memory ends.
        self.begin_step()  # It imports a module, which it could not do from `find_spec`.
        sys.meta_path.insert(0, self)
        while True:
            reply = answer(self, self._requests.recv())
            self.board.deadline = 0
            to_owner.send(reply)


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    import resource

    units = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units


def _resident_megabytes(process: int) -> float:
    with suppress(OSError), open(f"/proc/{process}/statm") as sizes:
        return int(sizes.read().split()[1]) * mmap.PAGESIZE / 2**20
    return 0.0


def run_forked(function: Callable[[], None]) -> int:
    """Call a function in a copy of this process, which leads a session. Gives that copy's id."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of threads: a child that they deadlock is killed.
        child = os.fork()
    if not child:
        try:
            gc.freeze()  # Collecting the parent's objects would copy their pages, or finalize them.
            os.setsid()
            function()
        finally:
            os._exit(0)
    return child


def _leave_owner(kept_files: set[int]) -> None:
    """Let go of the owner's terminal, signals, files and sockets, and adopt all orphans below."""
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    sys.stdout = sys.stderr = Nowhere()
    nothing = os.open(os.devnull, os.O_RDWR)
    # The owner's objects still hold these numbers, so none may come to mean another file.
    for file in {0, 1, 2, *map(int, os.listdir("/dev/fd"))} - kept_files:
        os.dup2(nothing, file)
    with suppress(AttributeError):
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _kill_descendants(host: int) -> None:
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(host, signal.SIGKILL)
    with suppress(ChildProcessError):
        os.waitpid(host, 0)
    # What has left the host's group is now a child of this process.
    with suppress(ChildProcessError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                _kill_children()
                os.wait()


def _kill_children() -> None:
    for process in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if f"\nPPid:\t{os.getpid()}\n".encode() in Path(f"/proc/{process}/status").read_bytes():
                os.kill(int(process), signal.SIGKILL)


def _stop_keeper(keeper: int, lifeline: Any, owner: int) -> None:
    if os.getpid() == owner:  # A fork of the owner must leave its host alone.
        lifeline[1].send(None)
        with suppress(ChildProcessError):
            os.waitpid(keeper, 0)
