"""Reading the text of users' files, and writing ours."""

import os
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from arena.errors import ArenaError


def decode(data: bytes, refusal: str) -> str:
    """The text of a file in any usual encoding, with plain line ends. Refuses what is no text."""
    from charset_normalizer import from_bytes

    # Code is too odd a language to judge by its look, so the first encoding that fits wins.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
    fits = from_bytes(data, cp_isolation=encodings, threshold=float("inf"), steps=1)
    best = min(
        fits, key=lambda fit: (not fit.bom, "utf_8" not in fit.could_be_from_charset), default=None
    )
    if best is None or "\0" in (text := str(best)):
        raise ArenaError(refusal)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a file whole, or leave it as it was and raise `ArenaError`."""
    try:
        _agent_files().write_whole(path, text)
    except OSError as error:
        raise ArenaError(f"cannot write {path}: {error.strerror}; choose another file") from error


@cache
def _agent_files() -> ModuleType:
    """`agent.files`, found by its path: many notebooks have an `agent.py` that hides ours."""
    module = ModuleType("agent.files")
    path = Path(__file__).resolve().parents[1] / "agent" / "files.py"
    SourceFileLoader(module.__name__, str(path)).exec_module(module)
    return module
