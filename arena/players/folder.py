"""A seat's working folder: a private copy of the player's own, made as files are asked for."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from importlib.util import source_from_cache
from pathlib import Path

from arena.errors import ArenaError
from arena.players.containers import MAX_BYTES, data_files, write_files
from arena.players.home import Home, Need
from userland.origins import is_library_file

PREFIX = "rps-bot-"
SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/")


def temporary_folder() -> str:
    """A new folder, for whoever asks to remove."""
    try:
        return os.path.realpath(tempfile.mkdtemp(prefix=PREFIX))
    except OSError as error:
        raise _no_room(error) from error


class PrivateFolder:
    """Mirrors the disk under the folder `top`, so that `..` leads nowhere real either."""

    def __init__(self, home: Home, top: str, note: Callable[[Need], None]) -> None:
        self._home, self.top, self._note = home, top, note
        self._root = os.path.join(top, "disk", "")
        self._temporary = top, os.path.join(tempfile.gettempdir(), PREFIX)
        self._fetched: set[str] = set()
        self._settled: set[str] = set()
        """The files that it carries, has written, or is known to need."""

    @cached_property
    def path(self) -> str:
        """The copy of the player's first folder."""
        path = self.mirror(self._home.folders[0])
        try:
            os.makedirs(path, exist_ok=True)
            write_files(self._home.files, Path(path))
        except OSError as error:
            raise _no_room(error) from error
        self._settled |= {os.path.normpath(os.path.join(path, name)) for name in self._home.files}
        return path

    def is_temporary(self, path: str) -> bool:
        """Whether a path lies in a folder that ends with the match. A followed bot has one too."""
        return path.startswith(self._temporary)

    def holds(self, path: str) -> bool:
        """Whether an absolute path lies in the mirror."""
        return path.startswith(self._root)

    def mirror(self, path: str) -> str:
        """The copy of an absolute path."""
        return path if self.holds(path) else str(Path(self._root, *Path(path).parts[1:]))

    def read(self, path: str) -> None:
        """The player is about to read a file."""
        if path.endswith(".pyc"):
            with suppress(ValueError):
                path = source_from_cache(path)  # Python would not open a source that is cached.
        if path not in self._settled:
            self._fetch(path)
            self._settled.add(path)
            self._need("file", path)

    def read_all_data(self) -> None:
        """The player has loaded compiled code, which may read any file in its folder unseen."""
        room, own = MAX_BYTES, Path(self._home.own_folder)
        for file in data_files(own):
            copy = os.path.join(self.path, file.relative_to(own))
            if copy not in self._settled:
                self._note(Need("file", os.path.relpath(file, self._home.folders[0])))
                self._fetch(copy, room)
                room -= os.path.getsize(copy) if os.path.isfile(copy) else 0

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
        elif path.startswith(SYSTEM_FOLDERS) or self.is_temporary(path) or is_library_file(path):
            return
        elif self._root.startswith(os.path.join(path, "")):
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
        f"cannot write to the temporary folder ({error.strerror}); free some space, or set TMPDIR"
    )
