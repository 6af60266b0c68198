"""The folders that the laboratory writes to."""

import os
from pathlib import Path

from arena.errors import ArenaError


def made_folder(path: str | os.PathLike[str]) -> Path:
    """That folder's absolute path, once it exists."""
    folder = Path(path).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"cannot make {path}: {error.strerror}; choose another folder") from error
    return folder
