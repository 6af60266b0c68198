"""A player's own files, modules and settings, and the record of what it uses of them."""

import logging
import os
import shutil
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from types import ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from arena.files import protect
from arena.players.folder import PrivateFolder, temporary_folder
from arena.players.generators import Generators
from arena.players.home import ABSENT, ALL_VARIABLES, Home, Need
from arena.players.modules import OwnModules, hide, users_modules
from arena.players.old_names import restore_old_names
from arena.players.watching import is_called_from, plain_chdir, plain_getcwd, watch
from userland.origins import OUR_PACKAGES, is_installed, is_library_file, is_users_module

READ_THROUGH_PYTHON = {"joblib", "kaggle_environments", "numpy", "pandas", "scipy", "sklearn"}
"""Libraries that are known to open no file unseen."""
READ_THROUGH_C = {"ctypes", "dbm", "shelve"}
"""The parts of the standard library that can."""
_one_visit_at_a_time = threading.RLock()


class Workspace:
    """One player's view of the machine.

    Args:
        home: The player's surroundings.
        folder: An empty folder, for its copies of files.
        note: Is told each thing that the player needs, once.
    """

    def __init__(self, home: Home, folder: str, note: Callable[[Need], None]) -> None:
        self.home, self._report = home, note
        self._noted: set[Need] = set()
        self._folder = PrivateFolder(home, folder, self._note)
        self._modules = OwnModules(home, self._folder)
        self.variables = set(home.environment)
        """Those that it has set itself."""
        self.tells_real_folder = False
        """For a file that runs to give a policy, since the paths that it works out outlive it."""
        self._cwd = ""
        self._imported: set[str] = set()
        self._unopened = set(home.outside)

    def enter(self, undo: ExitStack) -> None:
        """Make the process the player's. `undo` removes the hooks, and `visiting` the rest."""
        home, self._undo = self.home, undo
        os.environ.update(home.environment)
        warnings.filters[:0] = home.warning_filters  # type: ignore[index]
        vars(warnings)["_filters_mutated"]()
        if home.numpy_errors:
            np.seterr(**home.numpy_errors)
        hide(self._modules.shadowed(), undo)
        plain_chdir(self._folder.top)
        # Compiled libraries open files unseen, so what the code names is there from the start.
        if len(home.files) > 1 or home.named:
            self._absolute(".")
        for name in home.named:
            self._folder.read(self._absolute(name))
        watch(self, undo)

    def leave(self) -> None:
        """A file that it names, and was not seen to open, may have been read unseen."""
        for path in sorted(self._unopened):
            self._folder.read(path)

    def _note(self, need: Need) -> None:
        if need not in self._noted:
            self._noted.add(need)
            self._report(need)

    def getcwd(self) -> str:
        """Its working folder, as the player is told it."""
        # `logging` asks when it is about to open a relative path.
        if self.tells_real_folder and not is_called_from("logging"):
            return self.home.folders[0]
        return self._absolute(".")

    def _absolute(self, path: Any) -> str:
        path = os.fsdecode("." if path is None else path)
        if not os.path.isabs(path):
            if not self._cwd:
                self._cwd = self._folder.path
                plain_chdir(self._cwd)
            path = os.path.join(self._cwd, path)
        return os.path.normpath(path)

    def on_open(self, path: Any, mode: Any = None, flags: int = 0) -> None:
        self._unopened.discard(path := self._absolute(path))
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._folder.write(path)
        elif self._folder.holds(path) or not flags & os.O_WRONLY:
            self._folder.read(path)

    def on_database(self, path: Any) -> None:
        if (path := os.fsdecode(path)).startswith("file:"):
            path = unquote(urlsplit(path).path)
        self._folder.read(self._absolute(path))

    def on_look(self, path: Any, *_: Any) -> None:
        self._folder.look(self._absolute(path))

    def on_create(self, path: Any, *_: Any) -> None:
        self._folder.write(self._absolute(path))

    def on_rename(self, source: Any, target: Any, *_: Any) -> None:
        self.on_look(source)
        self.on_create(target)

    def on_list(self, path: Any) -> None:
        # Python's own search of `sys.path` for packages does not depend on other files there.
        if not is_called_from("importlib.metadata", "importlib_metadata"):
            self._folder.list(self._absolute(path))

    def on_set(self, name: Any, *_: Any) -> None:
        self.variables.add(os.fsdecode(name))

    def on_variable(self, _: Any, name: str = ALL_VARIABLES) -> None:
        if name not in self.variables:
            self._note(Need("variable", name))

    def on_outside(self, *_: Any) -> None:
        self._absolute(".")
        self._note(Need("unknown", "another process or a connection"))

    def chdir(self, path: Any) -> None:
        """Move to the copy of a folder, so that relative paths stay private there too."""
        if path == self._absolute("."):
            return
        copy = self._absolute(path)
        if self._folder.holds(copy) or not self._folder.is_temporary(copy):
            self._folder.read(copy := self._folder.mirror(copy))
        elif self.home.is_script:
            return  # The empty folder that it would have inside an ensemble.
        os.chdir(copy)
        self._cwd = copy

    def find_spec(self, name: str, path: Any) -> ModuleSpec | None:
        """Find a module for the player."""
        self._expect(name, ())
        entries = self._modules.search_path(name) if path is None else path
        folders = [e if os.path.isabs(e) else os.path.join(self.getcwd(), e) for e in entries]
        spec = self._modules.find(name, list(map(os.path.normpath, folders)))
        is_compiled = spec and isinstance(spec.loader, ExtensionFileLoader)
        if spec and is_compiled and not is_library_file(str(spec.origin)):
            self._expect_unseen_reads()
        return spec

    def on_import(self, name: str, taken: tuple[str, ...]) -> bool:
        """Note an import statement, and say whether it will load part of a library."""
        self._expect(name, taken)
        package = name.partition(".")[0]
        members = getattr(sys.modules.get(name), "__dict__", None)
        is_loaded = members and all(each in members for each in taken)
        if is_loaded or not is_installed(package):
            return False
        if package in sys.modules:
            return not is_users_module(package)
        # A folder that the player has put first on its path can hold a namesake.
        spec = self.find_spec(package, None)
        return not (spec and spec.has_location) or is_library_file(str(spec.origin))

    def _expect(self, name: str, taken: tuple[str, ...]) -> None:
        package = name.partition(".")[0]
        if package in OUR_PACKAGES:
            for module in (name, *(f"{name}.{each}" for each in taken)):
                self._note(Need("module", module))
        elif package not in self._imported:
            self._imported.add(package)
            is_library = package not in sys.stdlib_module_names and is_installed(package)
            if package not in sys.stdlib_module_names:
                self._note(Need("library" if is_library else "module", package))
            if package in READ_THROUGH_C or (is_library and package not in READ_THROUGH_PYTHON):
                self._expect_unseen_reads()
            if self.home.converted is not None:
                restore_old_names(name, self._undo)

    def _expect_unseen_reads(self) -> None:
        if self.home.own_folder:
            self._absolute(".")
            self._folder.read_all_data()


@contextmanager
def visiting(
    home: Home, seed: int | None = None, modules: dict[str, ModuleType] | None = None
) -> Iterator[Workspace]:
    """Run a user's own code in this process for a while, as it would run in a seat.

    `modules` keeps the user's modules that it imports, from one visit to the next.
    """
    modules = {} if modules is None else modules

    def note(need: Need) -> None:
        if need.kind == "file" and need.state not in (None, ABSENT):  # It was seen to be read.
            protect(home.find(need.name))

    with _one_visit_at_a_time, ExitStack() as undo:
        undo.callback(shutil.rmtree, folder := temporary_folder(), ignore_errors=True)
        undo.callback(plain_chdir, plain_getcwd())
        undo.callback(setattr, sys, "path", sys.path)
        sys.path = list(sys.path)
        undo.callback(_set_variables, dict(os.environ))
        undo.enter_context(warnings.catch_warnings())
        undo.enter_context(np.errstate(**np.geterr()))
        root = logging.root
        undo.callback(root.setLevel, root.level)
        undo.callback(setattr, root, "handlers", list(root.handlers))
        (generators := Generators(seed)).swap()
        undo.callback(generators.swap)
        hide(users_modules(), undo)
        sys.modules.update(modules)
        undo.callback(lambda: modules.update({n: sys.modules.pop(n) for n in users_modules()}))
        (workspace := Workspace(home, folder, note)).enter(undo)
        yield workspace


def _set_variables(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)
