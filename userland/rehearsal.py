"""A few seconds of play against fixed moves, in a process that is then thrown away.

A build rehearses a bot to see which files it uses, and its export to see that it plays the same.
As a script, `rehearsal.py FILE SEED ROUNDS SIGNS` plays an export as if far from this machine.
"""

import errno
import faulthandler
import os
import random
import signal
import site
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

ROUNDS, PLAY_SECONDS = 999, 3
MOVE_SECONDS = 61
"""All that Kaggle would give to one move."""
KEPT_VARIABLES = ("PATH", "PYTHON", "LD_", "DYLD_", "LANG", "LC_", "SYSTEMROOT")
EVENTS_ON_FILES = ("open", "os.listdir", "os.mkdir", "os.scandir", "sqlite3.connect")
SYSTEM_FOLDERS = ("/dev", "/etc", "/lib", "/proc", "/sys", "/usr")

Mover = Callable[[int, int, int, int, float], int]
"""Gives a move from the step, both last moves, its own margin and its overage left."""


class Rehearsal:
    """One process and its empty `folder`. Use it in a `with` block, which ends both."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="rps-", ignore_cleanup_errors=True)
        self.root = Path(self._scratch.name).resolve()
        self.folder = self.root / "desk"
        self.folder.mkdir()
        self._pid = 0
        self._wait: Callable[[], Any] = int

    def start_copy(self, sit: Callable[[str], Mover], rounds: int = ROUNDS) -> None:
        """Play in a fork, so that nothing here changes. Where there is none, no move is made."""
        if not hasattr(os, "fork"):
            return
        # Python and JAX warn of forking beside other threads.
        with warnings.catch_warnings(action="ignore"):
            self._pid = os.fork()
        if self._pid:
            self._wait = lambda: os.waitpid(self._pid, 0)
            return
        try:
            os.setsid()
            sys.stdin = sys.stdout = sys.stderr = nothing = open(os.devnull, "r+")  # noqa: SIM115
            for stream in (0, 1, 2):
                os.dup2(nothing.fileno(), stream)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(MOVE_SECONDS + PLAY_SECONDS)
            _play(lambda: sit(str(self.folder)), rounds, self.root)
        finally:
            os._exit(0)

    def start_file(self, text: str, seed: int, rounds: int, signs: int) -> None:
        """Play an export in a new Python, without this one's variables, files and home."""
        (file := self.root / "main.py").write_text(text, encoding="utf-8")
        variables = {k: v for k, v in os.environ.items() if k.startswith(KEPT_VARIABLES)}
        variables |= dict.fromkeys(("HOME", "TMPDIR"), str(self.folder))
        variables |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONHASHSEED": "random"}
        with (self.root / "stderr").open("wb") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-P", __file__, file, *map(str, (seed, rounds, signs))],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                cwd=self.folder,
                env=variables | {"PYTHONIOENCODING": "utf-8"},
                start_new_session=True,
            )
        self._pid, self._wait = process.pid, process.wait

    def result(self, name: str = "moves") -> bytes:
        """Wait for the end, and give what the process left under that name."""
        self._wait()
        self._wait = int
        return path.read_bytes() if (path := self.root / name).exists() else b""

    def __enter__(self) -> "Rehearsal":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pid:
            # A process that has only just begun leads no group yet.
            for kill in [os.kill] * (self._wait is not int) + [getattr(os, "killpg", os.kill)]:
                with suppress(OSError):
                    kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._wait()
        self._scratch.cleanup()


def _play(sit: Callable[[], Mover], rounds: int, root: Path) -> None:
    """The opponent is random for a while, and then ever easier to read."""
    rng, mine, theirs, margin, deadline = random.Random(0), 0, 0, 0, float("inf")
    with open(root / "moves", "wb", buffering=0) as moves:
        mover = sit()
        for step in range(rounds):
            mine = mover(step, mine, theirs, margin, 60)
            moves.write(bytes([mine]))
            theirs = (theirs + 1) % 3 if rng.random() < step / ROUNDS else rng.randrange(3)
            gap = mine - theirs
            margin += ((gap > 0) - (gap < 0)) * (1 if gap % 2 else -1)
            deadline = min(deadline, time.monotonic() + PLAY_SECONDS)
            if time.monotonic() > deadline:
                break


def _hide_this_machine(root: Path) -> None:
    """Make our packages and the user's files missing, as they will be on Kaggle."""
    sys.modules.update(dict.fromkeys(("agent", "arena", "meta", "policies", "userland")))  # type: ignore[arg-type]
    places = [str(root), sys.prefix, sys.base_prefix, site.getuserbase(), *SYSTEM_FOLDERS]
    places += [path for path in sys.path if path.endswith("-packages")]
    shared = [os.path.join(os.path.realpath(place), "") for place in places]

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in EVENTS_ON_FILES and isinstance(path := arguments[0], str | os.PathLike):
            real = os.path.realpath(path)
            is_made = event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)
            if is_made and os.path.dirname(real) == os.path.realpath("/tmp"):
                shared.append(os.path.join(real, ""))  # Kaggle has that folder too.
            is_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            if not (is_import or os.path.join(real, "").startswith(tuple(shared))):
                raise FileNotFoundError(errno.ENOENT, "Kaggle has no such file", os.fspath(path))

    sys.addaudithook(hook)


def _sit_export(file: Path, seed: int, signs: int) -> Mover:
    names: dict[str, Any] = {}
    exec(compile(file.read_text(encoding="utf-8"), file.name, "exec"), names)

    def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
        last = {"lastOpponentAction": theirs} if step else {}
        return names["agent"]({"step": step, **last}, {"signs": signs, "agentSeed": seed})

    return move


if __name__ == "__main__":
    main, (seed, rounds, signs) = Path(sys.argv[1]), map(int, sys.argv[2:])
    faulthandler.dump_traceback_later(MOVE_SECONDS + PLAY_SECONDS, exit=True)
    _hide_this_machine(main.parent)
    _play(lambda: _sit_export(main, seed, signs), rounds, main.parent)
    sys.stderr.flush()
    main.with_name("finished").write_text("yes")
    os._exit(0)  # Do not wait for threads that it left running.
