"""The folder in which one copy of a bot runs. Some bots keep their memory in files."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

FILELESS_MODULES = frozenset(
    {"__future__", "array", "bisect", "cmath", "collections", "copy", "datetime", "decimal"}
    | {"fractions", "functools", "hashlib", "heapq", "itertools", "math", "numpy", "operator"}
    | {"random", "re", "secrets", "statistics", "string", "time", "typing", "zlib"}
)
# Python's own, and then NumPy's ways to write.
WAYS_TO_FILES = re.compile(r"(open|file|exec|eval)\b|__import__|builtins|save|dump|memmap")


@lru_cache(maxsize=2048)
def _names_files(source: str) -> bool:
    return bool(WAYS_TO_FILES.search(source))


def may_use_files(source: str, files: Mapping[str, str | bytes], imports: Iterable[str]) -> bool:
    """False only for code with no data and no way to a file. Most is so, and needs no folder."""
    if any(isinstance(text, bytes) or not name.endswith(".py") for name, text in files.items()):
        return True
    texts = source, *files.values()
    return not FILELESS_MODULES.issuperset(imports) or any(map(_names_files, texts))


class BotFolder:
    """A temporary folder that starts with the bot's `files`, by relative path.

    With None for `files`, no folder is made, and `path` is the current one.
    """

    def __init__(self, files: Mapping[str, str | bytes] | None) -> None:
        self.path = os.curdir
        self._given: dict[str, bytes] = {}
        if files is None:
            return
        # On a server with no room for a folder, the bots that need no files still run.
        with suppress(OSError):
            self.path = tempfile.mkdtemp(prefix=f"rps-bot-{os.getpid()}-")
            weakref.finalize(self, _remove_bot_folder, self.path, os.getpid())
            for name, data in files.items():
                path = str(Path(self.path, name))
                self._given[path] = data.encode() if isinstance(data, str) else data
                self._give(path)

    def written(self) -> dict[str, bytes]:
        """What the bot has written so far."""
        return {path: Path(path).read_bytes() for path in self._changed(self.path)}

    def put_back(self, written: Mapping[str, bytes]) -> None:
        """Undo the writing since `written` gave this."""
        for path in set(self._changed(self.path)) - written.keys():
            if path in self._given:
                self._give(path)
            else:
                os.remove(path)
        for path, data in written.items():
            _write_bot_file(path, data)

    def _give(self, path: str) -> None:
        _write_bot_file(path, self._given[path])
        os.utime(path, (0, 0))  # Any other date means that the bot has written to it.

    def _changed(self, folder: str) -> Iterator[str]:
        if folder == os.curdir:
            return
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                yield from self._changed(entry.path)
            elif entry.is_file(follow_symlinks=False) and entry.stat().st_mtime:
                yield entry.path


def _write_bot_file(path: str, data: bytes) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)


def _remove_bot_folder(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked worker must leave its parent's folders alone.
        shutil.rmtree(path, ignore_errors=True)
