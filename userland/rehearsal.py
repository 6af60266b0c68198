"""Play in a process that is then thrown away.

A check tries a file there. A build rehearses a bot to see which files it uses, and its export to
see that it plays the same.
"""

import json
import os
import signal
import site
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from userland import trial
from userland.origins import LIBRARY_FOLDERS, LOOSE_LIBRARIES
from userland.processes import Child, end_children, forked, silence

HANG_SECONDS = 61
"""All that Kaggle would give to one move."""
KEPT_VARIABLES = ("PATH", "PYTHON", "LD_", "DYLD_", "LANG", "LC_", "SYSTEMROOT", "OMP_", "OPENBLAS")

Mover = Callable[[int, int, int, int, float], int]
"""Gives a legal move from the step, both last moves, its own margin and its overage left."""


class Rehearsal:
    """One process and its empty `folder`. Use it in a `with` block, which ends both."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="rps-", ignore_cleanup_errors=True)
        self.root = Path(self._scratch.name).resolve()
        self.folder = self.root / "desk"
        self.folder.mkdir()
        self._child: Child | None = None

    def start_copy(self, sit: Callable[[str], Mover], rounds: int = trial.ROUNDS) -> None:
        """Play in a fork, so that nothing here changes. Where there is none, no move is made."""

        def play() -> None:
            silence()
            sys.stdin = sys.stdout = sys.stderr = open(os.devnull, "r+")  # noqa: SIM115
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(HANG_SECONDS + trial.REHEARSAL_SECONDS)
            trial.rehearse(_as_agent(sit(str(self.folder))), {}, rounds, self.root)
            end_children()

        if hasattr(os, "fork"):
            self._child = forked(play, [])

    def start_trial(self, main: Path, **settings: Any) -> None:
        """Play a file under `root` in a new Python, without this one's variables and home."""
        variables = {k: v for k, v in os.environ.items() if k.startswith(KEPT_VARIABLES)}
        variables |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(self.folder))
        variables |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONHASHSEED": "random"}
        # kaggle-environments imports LiteLLM, which would otherwise go online for a price list.
        variables["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        libraries = {*LIBRARY_FOLDERS, *(path.parent for path in LOOSE_LIBRARIES)}
        settings["libraries"] = list(map(str, libraries))
        process = subprocess.Popen(
            [sys.executable, "-P", trial.__file__, self.root, main, json.dumps(settings)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self.folder,
            env=variables,
            start_new_session=True,
        )
        self._child = Child(process.pid, process.wait)

    def result(self, name: str = "moves") -> bytes:
        """Wait for the end, and give what the process left under that name."""
        if self._child:
            self._child.wait()
        return path.read_bytes() if (path := self.root / name).exists() else b""

    def report(self) -> trial.Report | None:
        """What a trial found, with paths as they would be on Kaggle. None if it broke down."""
        text = self.result("report").decode().replace(json.dumps(self.root.as_posix())[1:-1], "")
        return trial.Report(**json.loads(text)) if text else None

    def __enter__(self) -> "Rehearsal":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._child:
            self._child.close()
        self._scratch.cleanup()


def _as_agent(mover: Mover) -> trial.Agent:
    mine = 0

    def agent(seen: Any, configuration: Any) -> int:
        nonlocal mine
        mine = mover(seen.step, mine, seen.get("lastOpponentAction", 0), seen.reward, 60)
        return mine

    return agent
