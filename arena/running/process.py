"""Starts a worker process, watches it, and ends it."""

import mmap
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import IO, Any, cast

import psutil

from arena.errors import ArenaError
from arena.players.folder import folder_prefix
from arena.players.limits import MEGABYTE, Limits
from arena.running.scoresheet import NOBODY, Scoresheet
from arena.running.worker import Batch
from policies.userland.origins import OUR_ROOT

WATCH_SECONDS = 0.05
LOADING_SECONDS = 300
BLOAT = 512 * MEGABYTE
THREAD_SETTINGS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")
# The caller's search path comes last, so that a user's `agent.py` or `random.py` hides nothing.
BOOTSTRAP = """
import sys
sheet, root, *paths = sys.argv[1:]
if root not in sys.path:
    sys.path.insert(0, root)
sys.path += [path for path in paths if path not in sys.path]
from arena.running.worker import serve
serve(sheet)
"""


class WorkerProcess:
    """One worker, with a thread that kills it when a seat overruns its time or memory.

    It is a new interpreter on every system: nothing is forked, and the caller's main
    module is never imported again.
    """

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds
        self.known: set[str] = set()
        self.limits: Limits | None = None
        self.verdict: tuple[int, int, str] | None = None
        self._ended = threading.Event()
        self.sheet_path, self.sheet = _shared_sheet(rounds)
        environment = os.environ | {f"{name}_THREADS": "1" for name in THREAD_SETTINGS}
        paths = [str(OUR_ROOT), *(os.path.abspath(path) for path in sys.path)]
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-c", BOOTSTRAP, self.sheet_path, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # A fixed hash seed gives sets of strings the same order in every worker.
            env=environment | {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"},
            start_new_session=True,
        )
        self._process = psutil.Process(self._popen.pid)
        self._first_size = 0

    def wait_until_ready(self) -> None:
        """Return once the worker can play."""
        if self.receive() is None:
            lines = cast(IO[bytes], self._popen.stderr).read().decode(errors="replace").splitlines()
            raise ChildProcessError(lines[-1] if lines else self.cause_of_death())
        with suppress(OSError):
            os.remove(self.sheet_path)
        self._first_size = self._size()
        threading.Thread(target=self._watch, daemon=True).start()

    def send(self, batch: Batch) -> None:
        """Send a batch, without the players that the worker already has."""
        new = {key: data for key, data in batch.pickles.items() if key not in self.known}
        self.known |= new.keys()
        requests = cast(IO[bytes], self._popen.stdin)
        with suppress(OSError):
            pickle.dump(batch._replace(pickles=new), requests)
            requests.flush()

    def receive(self) -> Any:
        """The worker's next message, or `None` if it has died."""
        try:
            return pickle.load(cast(IO[bytes], self._popen.stdout))
        except (EOFError, OSError, pickle.UnpicklingError):
            return None

    def is_bloated(self) -> bool:
        """Whether earlier matches have left much memory behind."""
        return self._size() > self._first_size + BLOAT

    def kill(self) -> None:
        """End the worker and whatever its bots have started. Any thread may call this."""
        if not self._ended.is_set():
            with suppress(OSError):
                if sys.platform == "win32":
                    self._popen.kill()
                else:
                    os.killpg(self._popen.pid, signal.SIGKILL)

    def close(self) -> None:
        """Kill the worker and remove what it leaves."""
        self.kill()
        self._ended.set()
        with suppress(OSError), self._popen:
            pass
        self._popen.wait()
        with suppress(OSError):
            os.remove(self.sheet_path)
        for folder in Path(tempfile.gettempdir()).glob(folder_prefix(self._popen.pid) + "*"):
            shutil.rmtree(folder, ignore_errors=True)

    def was_killed(self) -> bool:
        """Whether it ended by a signal of the kind that comes from outside."""
        return -self._popen.wait() in (1, 2, 9, 15)

    def cause_of_death(self) -> str:
        """What its exit status says."""
        status = self._popen.wait()
        if status >= 0:
            return f"ended the interpreter with status {status}"
        return f"crashed the interpreter ({signal.strsignal(-status)})"

    def _size(self) -> int:
        try:
            return self._process.memory_info().rss
        except psutil.Error:
            return 0

    def _has_exited(self) -> bool:
        try:
            return self._process.status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True

    def _watch(self) -> None:
        sheet = self.sheet
        position, since = None, monotonic()
        while not self._ended.wait(WATCH_SECONDS):
            limits, match, turn = self.limits, sheet.begun[0], sheet.turn[0]
            if limits is None or (match, turn) != position:
                position, since = (match, turn), monotonic()
            if limits is None:
                continue
            waited, seat = monotonic() - since, turn % 2
            reason = None
            if turn == NOBODY:
                reason = "got stuck between matches" if waited > LOADING_SECONDS else None
            elif waited > limits.move_seconds + sheet.overage[seat]:
                reason = limits.out_of_time
            elif self._size() > sheet.memory_ceiling[seat]:
                reason = limits.out_of_memory
            if reason and (sheet.begun[0], sheet.turn[0]) == position:
                self.verdict = match, turn, reason
                self.kill()
                return
            # A bot's child process can hold the pipe open after the worker has gone.
            if waited and self._has_exited():
                self.kill()
                return


def _shared_sheet(rounds: int) -> tuple[str, Scoresheet]:
    try:
        with tempfile.NamedTemporaryFile(prefix="rps-sheet-", delete=False) as file:
            file.write(bytes(Scoresheet.size(rounds)))
            file.flush()
            sheet = Scoresheet(mmap.mmap(file.fileno(), 0))
    except OSError as error:
        raise ArenaError(
            f"cannot write to the temporary folder ({error.strerror}); "
            "free some space, or set TMPDIR"
        ) from error
    sheet.turn[0] = NOBODY
    return file.name, sheet
