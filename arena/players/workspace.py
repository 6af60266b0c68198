"""A bot's own folder and modules, fresh for each seat of each match."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from arena.errors import ArenaError
from arena.players.bundle import Bundle
from arena.players.containers import write_files
from arena.players.origin import is_installed

Result = TypeVar("Result")


def folder_prefix(process: int) -> str:
    """How a process's workspaces are named, so that they can be removed after its crash."""
    return f"rps-bot-{process}-"


class Workspace:
    """Writes a bot's files to a new folder, and shows that folder only during its turns."""

    def __init__(self, bundle: Bundle, cleanup: ExitStack) -> None:
        try:
            folder = cleanup.enter_context(
                tempfile.TemporaryDirectory(
                    prefix=folder_prefix(os.getpid()), ignore_cleanup_errors=True
                )
            )
            self._folder = os.path.realpath(folder)
            write_files(bundle.files | {bundle.main: bundle.source.encode()}, Path(self._folder))
        except OSError as error:
            raise ArenaError(
                f"cannot write a bot's files to the temporary folder ({error.strerror}); "
                "free some space, or set TMPDIR"
            ) from error
        cleanup.callback(_forget_finders, lambda entry: entry.startswith(self._folder))
        tops = {
            name.partition("/")[0].removesuffix(".py")
            for name in bundle.files
            if name.endswith(".py")
        }
        self._siblings = {name for name in tops if not is_installed(name)}
        # The names under which the bot sees other modules than we do, such as `agent`.
        self._names = {name for name in sys.modules if name.partition(".")[0] in self._siblings}
        self._modules: dict[str, ModuleType] = {}
        self._path = [*sys.path, self._folder]

    def inside(self, function: Callable[..., Result]) -> Callable[..., Result]:
        """The function, run in the bot's folder and with the bot's modules."""

        def run(*arguments: Any) -> Result:
            home, path, ours = os.getcwd(), sys.path, self._swap_modules(self._modules)
            os.chdir(self._folder)
            sys.path = self._path
            sys.meta_path.insert(0, self)
            try:
                return function(*arguments)
            finally:
                sys.meta_path.remove(self)
                self._modules, self._path, sys.path = self._swap_modules(ours), sys.path, path
                os.chdir(home)

        return run

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Find a sibling, and note every module that comes from the bot's folder."""
        # A relative entry of the path, such as "./lib", is another folder for each seat.
        _forget_finders(lambda entry: not os.path.isabs(entry))
        spec = PathFinder.find_spec(name, [self._folder] if name in self._siblings else path)
        places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
        if not any(os.path.abspath(p).startswith(self._folder) for p in places if p):
            return None
        # A file named after a library that it imports gets the library.
        if path is None and is_installed(name):
            return None
        self._names.add(name)
        return spec

    def _swap_modules(self, incoming: dict[str, ModuleType]) -> dict[str, ModuleType]:
        outgoing = {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
        sys.modules.update(incoming)
        return outgoing


def _forget_finders(unwanted: Callable[[str], bool]) -> None:
    for entry in list(filter(unwanted, sys.path_importer_cache)):
        del sys.path_importer_cache[entry]
