"""Starting and ending the processes in which workers, seats and rehearsals run."""

import ctypes
import importlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import psutil

from policies.hosted.host import run_forked
from userland.origins import OUR_ROOT

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
OPENMP_USERS = ("lightgbm", "sklearn", "torch", "xgboost")
THREAD_SETTINGS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")
# The caller's search path comes last, so that a user's `agent.py` or `random.py` hides nothing.
BOOTSTRAP = """
import importlib, sys
module, function, root, *paths = sys.argv[1:]
if root not in sys.path:
    sys.path.insert(0, root)
sys.path += [path for path in paths if path not in sys.path]
getattr(importlib.import_module(module), function)()
"""
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def new_interpreter(
    function: Callable[[], None], folder: str, stdin: Any, stdout: Any, stderr: Any
) -> subprocess.Popen[bytes]:
    """Call a function of ours in a new Python, which never imports the caller's main module."""
    paths = [str(OUR_ROOT), *map(os.path.abspath, sys.path)]
    environment = os.environ | {f"{name}_THREADS": "1" for name in THREAD_SETTINGS}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", BOOTSTRAP, function.__module__, function.__name__, *paths],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        cwd=folder,
        # A fixed hash seed gives sets of strings the same order in every worker.
        env=environment | {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"},
        start_new_session=True,
    )


class Child:
    """A process that leads a session of its own. `wait` gives its exit status."""

    def __init__(self, pid: int, wait: Callable[[], int]) -> None:
        self.pid, self.wait = pid, cache(wait)
        self.killed_for = ""
        self.ended = threading.Event()

    def kill(self, reason: str = "") -> None:
        """End it, and whatever it has started. Any thread may call this."""
        if not self.ended.is_set():
            self.killed_for = reason
            if not self.wait.cache_info().currsize:
                _kill_descendants(self.pid)
                with suppress(OSError):
                    os.kill(self.pid, KILL)  # It may be too young to lead a session yet.
            kill_group(self.pid)

    def close(self) -> None:
        """Kill it, and wait until it has gone."""
        self.kill()
        self.ended.set()
        self.wait()


def forked(function: Callable[[], None], to_close: list[int]) -> Child:
    """Call a function in a copy of this process, which first closes those descriptors."""
    # Another thread might end long before the child should.
    is_main = threading.current_thread() is threading.main_thread()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()

    def child() -> None:
        if is_main:
            die_with_parent()
        if _prctl:
            _prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # A daemon then stays its descendant.
        for descriptor in to_close:
            os.close(descriptor)
        if os.environ.get("OMP_NUM_THREADS") != "1" and any(map(sys.modules.get, OPENMP_USERS)):
            # OpenMP would wait for ever for threads that only the parent has.
            importlib.import_module("threadpoolctl").threadpool_limits(1, "openmp")
        function()

    pid = run_forked(child)
    return Child(pid, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def silence() -> None:
    """Discard this process's output, that of C code and subprocesses too."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)


def die_with_parent() -> None:
    """Be killed when the thread that started this process ends, even while stuck in C."""
    if _prctl:
        _prctl(PR_SET_PDEATHSIG, KILL)


def kill_group(leader: int) -> None:
    """End a process that leads its own session, and whatever it has started."""
    with suppress(OSError):
        getattr(os, "killpg", os.kill)(leader, KILL)


def end_children() -> None:
    """End all that this process has started, also what has left its session."""
    with suppress(ChildProcessError, AttributeError):
        os.waitpid(-1, os.WNOHANG)  # It raises if there are none, which saves a slow search.
        _kill_descendants(os.getpid())


def _kill_descendants(pid: int) -> None:
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()


def cause_of_death(status: int) -> str:
    """What an exit status says."""
    if status >= 0:
        return f"ended the interpreter with status {status}"
    return f"crashed the interpreter ({signal.strsignal(-status)})"
