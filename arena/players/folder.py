"""A seat's working folder: a private copy of the player's own, made as files are asked for."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from importlib.util import source_from_cache
from pathlib import Path

from arena.errors import ArenaError
from arena.players.containers import MAX_BYTES, write_files
from arena.players.home import Home, Need
from policies.userland.origins import is_library_file

SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")


def folder_prefix(process: int) -> str:
    """How a process's temporary folders are named, so that they can be removed after its crash."""
    return f"rps-bot-{process}-"


def is_temporary(path: str) -> bool:
    """Whether a path lies in such a folder of this process. A followed bot has one too."""
    return f"{os.sep}{folder_prefix(os.getpid())}" in path


def temporary_folder(cleanup: ExitStack) -> str:
    """A new folder, which `cleanup` removes."""
    try:
        folder = tempfile.mkdtemp(prefix=folder_prefix(os.getpid()))
    except OSError as error:
        raise _no_room(error) from error
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    return os.path.realpath(folder)


class PrivateFolder:
    """Mirrors the disk under a temporary folder, so that `..` leads nowhere real either."""

    def __init__(self, home: Home, cleanup: ExitStack, note: Callable[[Need], None]) -> None:
        self._home, self._cleanup, self._note = home, cleanup, note
        self._top = ""
        self._fetched: set[str] = set()
        self._settled: set[str] = set()
        """The files that it carries, has written, or is known to need."""

    @cached_property
    def path(self) -> str:
        """The copy of the player's first folder."""
        self._top = temporary_folder(self._cleanup) + os.sep
        path = self.mirror(self._home.folders[0])
        try:
            os.makedirs(path, exist_ok=True)
            write_files(self._home.files, Path(path))
        except OSError as error:
            raise _no_room(error) from error
        self._settled |= {os.path.normpath(os.path.join(path, name)) for name in self._home.files}
        return path

    def holds(self, path: str) -> bool:
        """Whether an absolute path lies in the mirror."""
        return bool(self._top) and path.startswith(self._top)

    def mirror(self, path: str) -> str:
        """The copy of an absolute path."""
        return path if self.holds(path) else str(Path(self._top, *Path(path).parts[1:]))

    def read(self, path: str) -> None:
        """The player is about to read a file."""
        if path.endswith(".pyc"):
            with suppress(ValueError):
                path = source_from_cache(path)  # Python would not open a source that is cached.
        if path not in self._settled:
            self._fetch(path)
            self._settled.add(path)
            self._need("file", path)

    def look(self, path: str) -> None:
        """The player is about to ask whether a file is there."""
        if self.holds(path):
            self.read(path)
        elif path not in self._settled:
            self._need("path", path)

    def write(self, path: str) -> None:
        """The player is about to replace a file, whose old content then plays no part."""
        self._fetch(os.path.dirname(path))
        self._settled.add(path)

    def list(self, path: str) -> None:
        """The player is about to list a folder."""
        self._fetch(path)
        self._need("listing", path)
        if self.holds(path):
            with suppress(OSError):
                for name in os.listdir(self._home.find(os.path.relpath(path, self.path))):
                    self._fetch(os.path.join(path, name), MAX_BYTES)

    def _need(self, kind: str, path: str) -> None:
        if self.holds(path):
            path = os.path.relpath(path, self.path)
        elif path.startswith(SYSTEM_FOLDERS) or is_temporary(path) or is_library_file(path):
            return
        elif self._top.startswith(os.path.join(path, "")):
            return  # A folder around the mirror, met while a path is resolved.
        self._note(Need(kind, path, self._home.state(kind, path)))  # type: ignore[arg-type]

    def _fetch(self, path: str, most: float = float("inf")) -> None:
        if not self.holds(path) or path in self._fetched or path in self._settled:
            return
        self._fetch(os.path.dirname(path))
        source = self._home.find(os.path.relpath(path, self.path))
        try:
            if os.path.isdir(source):
                os.makedirs(path, exist_ok=True)
            elif os.path.isfile(source) and not os.path.exists(path):
                if os.path.getsize(source) > most:
                    return
                shutil.copy(source, path)
        except (PermissionError, FileExistsError, FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise _no_room(error) from error
        self._fetched.add(path)


def _no_room(error: OSError) -> ArenaError:
    return ArenaError(
        f"cannot write a bot's files to the temporary folder ({error.strerror}); "
        "free some space, or set TMPDIR"
    )
