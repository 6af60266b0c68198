"""Finding a player's own modules, and keeping the caller's out of its sight."""

import importlib
import linecache
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader, all_suffixes
from importlib.util import decode_source
from types import CodeType

from arena.players.folder import PrivateFolder
from arena.players.home import Home, find_module
from arena.players.source import read_source
from policies.hosted.surroundings import compiled_bot
from userland.origins import OUR_PACKAGES, is_installed, is_library_file, is_users_module

_shared = {"__main__", "__mp_main__", "sitecustomize", "usercustomize"}
"""The names in `sys.modules` that are known to be nobody's own."""


def users_modules() -> list[str]:
    """The names of the user's modules that this process has imported."""
    found = []
    for name in sys.modules.keys() - _shared:
        # Libraries register modules that have no file, such as `cython_runtime`.
        names = getattr(sys.modules[name], "__dict__", {})
        if {"__file__", "__path__"} & names.keys() and is_users_module(name):
            found.append(name)
        else:
            _shared.add(name)
    return found


def hide(names: list[str], undo: ExitStack) -> None:
    """Take those modules out of `sys.modules`, until `undo` is closed."""
    hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    undo.callback(sys.modules.update, hidden)


def import_libraries(names: list[str]) -> None:
    """Import those that can be, and empty the list."""
    while names:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            importlib.import_module(names.pop())


@lru_cache(maxsize=256)
def _converted(data: bytes, name: str) -> str:
    return read_source(data, name).bot_text


class _Loader(SourceFileLoader):
    """Leaves no bytecode in the user's folder, and trusts none that is there."""

    def __init__(self, name: str, path: str, read: Callable[[str], CodeType]) -> None:
        super().__init__(name, path)
        self._read = read

    def get_code(self, fullname: str) -> CodeType:
        return self._read(self.path)


class OwnModules:
    """Finds a player's modules, wherever they are."""

    def __init__(self, home: Home, folder: PrivateFolder) -> None:
        self._home, self._folder = home, folder
        self._base = {entry: os.path.abspath(entry) for entry in sys.path}
        self._carried = {n.partition("/")[0].removesuffix(".py") for n in home.converted or ()}
        self._shadows = self._carried & set(OUR_PACKAGES)

    def shadowed(self) -> list[str]:
        """Our own modules for whose names the player carries others."""
        loaded = sys.modules if self._shadows else ()
        return [name for name in loaded if name.partition(".")[0] in self._shadows]

    def search_path(self, name: str) -> list[str]:
        """Where to look for a top-level module. A library or our own wins over a sibling."""
        if name in self._shadows:
            return [self._folder.path]  # Even without `__init__.py`.
        first = next((i for i, entry in enumerate(sys.path) if entry in self._base), 0)
        is_taken = is_installed(name) or name in OUR_PACKAGES
        own = [self._folder.path if p == "." else p for p in self._home.path if not is_taken]
        entries = [*sys.path[:first], *own, *sys.path[first:]]
        return [self._base.get(entry) or os.fspath(entry) for entry in entries]

    def find(self, name: str, folders: list[str]) -> ModuleSpec | None:
        """Find a module in absolute folders."""
        stem = name.rpartition(".")[2]
        for folder in folders:
            if name in self._carried and self._folder.holds(folder):
                continue  # A namesake from a later folder must not come between.
            if folder not in self._base.values() and not is_library_file(folder):
                sys.path_importer_cache.pop(folder, None)
                for ending in ("", f"{os.sep}__init__.py", ".py", all_suffixes()[2]):
                    self._folder.look(os.path.join(folder, stem + ending))
        spec = find_module(name, folders)
        # Python would remember a relative entry, such as "lib", as one player's folder.
        for entry in list(sys.path_importer_cache):
            if not os.path.isabs(entry) or self._folder.holds(entry):
                del sys.path_importer_cache[entry]
        if spec and spec.has_location and not is_library_file(origin := str(spec.origin)):
            self._folder.read(origin)
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _Loader(name, origin, self._code)
        elif spec and not spec.origin and spec.submodule_search_locations is not None:
            places = spec.submodule_search_locations._path  # type: ignore[attr-defined]
            if not all(map(is_library_file, places)):
                spec.submodule_search_locations = list(places)
        return spec

    def _code(self, path: str) -> CodeType:
        with open(path, "rb") as file:
            data = file.read()
        if self._folder.holds(path):
            path = os.path.relpath(path, self._folder.path).replace(os.sep, "/")
        if self._home.converted is not None:
            is_ready = path in self._home.converted
            return compiled_bot(data.decode() if is_ready else _converted(data, path), path)
        linecache.checkcache(path)
        return compiled_bot(decode_source(data), path)
