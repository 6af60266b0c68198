"""The one way that an output file is written, and the files that bots were read from."""

import errno
import os
import secrets
import shutil
from collections import defaultdict
from pathlib import Path

READ_FROM: defaultdict[str, set[str]] = defaultdict(set)
"""The files behind each bot, by its source. A policy holds no path, since that would travel."""


def replace_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file in one step, so that it is never half written."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or a device cannot be replaced.
        else:
            _replace(Path(os.path.realpath(target)), data)
    except OSError as error:
        # Name the user's file, and not the draft.
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


def _replace(target: Path, data: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    file = draft.open("xb")
    try:
        with file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
