"""The folder in which a training run keeps its work, so that it can be stopped and resumed."""

import hashlib
import io
import json
import os
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.files import made_folder, write_whole
from arena.studying.lab.rows import ROWS_SUFFIX

# It is part of every file's name, so the files of another version are never read.
CHECKPOINT_VERSION = 2


def digest(*values: Any) -> str:
    """A name for the file that these values decide."""
    return hashlib.sha256(repr((CHECKPOINT_VERSION, values)).encode()).hexdigest()[:24]


@dataclass
class RunState:
    """How far a run has come. Weights are kept as their text."""

    stage_weights: list[str]  # Those that each stage starts from.
    best_weights: str
    best_step: int = 0
    losses: list[dict[str, Any]] = field(default_factory=list)

    @property
    def step(self) -> int:
        """The number of steps taken."""
        return self.losses[-1]["step"] if self.losses else 0


class TrainingFolder:
    """Game logs, each run's state and `best.json`. A file is named by what decides it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = made_folder(folder)
        self.best_path = self.folder / "best.json"

    def log_path(self, key: str) -> Path:
        """Where a finished game's log is."""
        return self.folder / f"game-{key}{ROWS_SUFFIX}"

    def draft_path(self, key: str) -> Path:
        """Where this process has a game logged while it is played."""
        return self.folder / f"game-{key}.{os.getpid()}.draft"

    def holds_a_run(self) -> bool:
        """Whether any run has saved its state here."""
        return any(self.folder.glob("run-*.npz"))

    def load(self, key: str) -> tuple[RunState, list[Any]] | None:
        """The saved state of that run and its optimiser's arrays, if there are any."""
        path = self.folder / f"run-{key}.npz"
        if not path.exists():
            return None
        try:
            with path.open("rb") as file, np.load(file) as saved:
                state = RunState(**json.loads(saved["state"].tobytes()))
                return state, [saved[f"arr_{i}"] for i in range(len(saved.files) - 1)]
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise ArenaError(f"{path} is damaged; delete it to fit from the start") from error

    def save(self, key: str, state: RunState, arrays: list[Any]) -> None:
        """Replace that run's state, whole or not at all."""
        text = np.frombuffer(json.dumps(asdict(state)).encode(), np.uint8)
        np.savez(data := io.BytesIO(), *arrays, state=text)
        write_whole(self.folder / f"run-{key}.npz", data.getvalue())
        write_whole(self.best_path, state.best_weights)

    def drop_drafts(self) -> None:
        """Delete what a stopped run left half written."""
        self._delete("game-*.draft")

    def remove(self) -> None:
        """Delete the files of every run, and the folder if that leaves it empty."""
        self._delete(f"*{ROWS_SUFFIX}", "game-*.draft", "run-*.npz", "best.json")
        with suppress(OSError):
            self.folder.rmdir()

    def _delete(self, *patterns: str) -> None:
        for pattern in patterns:
            for path in self.folder.glob(pattern):
                path.unlink(missing_ok=True)
