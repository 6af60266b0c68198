"""A seat's own files, modules and environment, and the record of what it uses of them."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib.machinery import ModuleSpec
from typing import Any
from urllib.parse import unquote, urlsplit

from arena.players.folder import PrivateFolder, is_temporary
from arena.players.home import ALL_VARIABLES, Home, Need
from arena.players.modules import OwnModules
from arena.players.old_names import old_names_restored
from policies.userland.origins import OUR_PACKAGES, is_installed

plain_chdir = os.chdir
turn: list["Workspace | None"] = [None]
"""The workspace whose player is running, which `watching` tells what the player does."""


class Workspace:
    """One seat's view of the machine, in force between `enter` and `leave`, inside `watching`.

    Args:
        home: The player's surroundings.
        cleanup: Removes the seat's folder when it is closed.
        note: Is told each thing that the player needs, once.
        fresh: Whether to hide the user's modules that this process has already imported.
    """

    def __init__(
        self, home: Home, cleanup: ExitStack, note: Callable[[Need], None], fresh: bool = True
    ) -> None:
        self.home, self._cleanup, self._report = home, cleanup, note
        self._noted: set[Need] = set()
        self._folder = PrivateFolder(home, cleanup, self._note)
        self.modules = OwnModules(home, self._folder, fresh)
        self.path = list(sys.path)
        self.environment: dict[str, str | None] = dict(home.environment)
        """The variables that it has set. During its turns, the values that they had before."""
        self._cwd = ""
        cleanup.callback(setattr, self, "_cwd", "")
        self._imported: set[str] = set()
        self.before_import: Callable[[str], None] = lambda package: None
        self._unopened = set(home.outside)
        cleanup.callback(self._need_unopened)
        # Compiled libraries open files unseen, so what the code names is there from the start.
        if len(home.files) > 1 or home.named:
            self._cwd = self._folder.path
        for name in home.named:
            self._folder.read(os.path.normpath(os.path.join(self._cwd, name)))

    def _need_unopened(self) -> None:
        for path in sorted(self._unopened):
            self._folder.read(path)

    def enter(self) -> None:
        """Begin a turn. Only what the player has used is exchanged, which keeps moves quick."""
        if self._cwd:
            plain_chdir(self._cwd)
        if self.modules.names:
            self.modules.swap()
        if self.environment:
            self._swap_environment()
        self.path, sys.path = sys.path, self.path
        self._module_count = len(sys.modules)
        turn[0] = self

    def leave(self) -> None:
        """End a turn."""
        turn[0] = None
        self.path, sys.path = sys.path, self.path
        if len(sys.modules) > self._module_count:
            self.modules.claim_latest(len(sys.modules) - self._module_count)
        if self.modules.names:
            self.modules.swap()
        if self.environment:
            self._swap_environment()

    def _swap_environment(self) -> None:
        for name, value in self.environment.items():
            self.environment[name] = os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value

    def _note(self, need: Need) -> None:
        if need not in self._noted:
            self._noted.add(need)
            self._report(need)

    def getcwd(self) -> str:
        """Its working folder, as the player is told it."""
        return self._cwd or self._absolute(".")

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
        self._folder.list(self._absolute(path))

    def on_set(self, name: Any, *_: Any) -> None:
        name = os.fsdecode(name)
        self.environment.setdefault(name, os.environ.get(name))

    def on_variable(self, _: Any, name: str = ALL_VARIABLES) -> None:
        if name not in self.environment:
            self._note(Need("variable", name))

    def on_outside(self, *_: Any) -> None:
        self._absolute(".")
        self._note(Need("unknown", "another process or a connection"))

    def chdir(self, path: Any) -> None:
        """Move to the copy of a folder, so that relative paths stay private there too."""
        if path == Workspace.getcwd(self):
            return
        copy = self._absolute(path)
        if self._folder.holds(copy) or not is_temporary(copy):
            self._folder.read(copy := self._folder.mirror(copy))
        elif self.home.is_script:
            return  # The empty folder that it would have inside an ensemble.
        os.chdir(copy)
        self._cwd = copy

    def find_spec(self, name: str, path: Any, asker: object) -> ModuleSpec | None:
        """Find a module for the player."""
        self._expect(name, ())
        entries = self.modules.search_path(name) if path is None else path
        folders = [e if os.path.isabs(e) else os.path.join(self.getcwd(), e) for e in entries]
        return self.modules.find(name, list(map(os.path.normpath, folders)), asker)

    def on_import(self, name: str, taken: tuple[str, ...], finder: object) -> bool:
        """Note an import statement, and say whether it will load part of a library."""
        self._expect(name, taken)
        package = name.partition(".")[0]
        members = getattr(sys.modules.get(name), "__dict__", None)
        if (members and all(each in members for each in taken)) or not is_installed(package):
            return False
        if package not in sys.modules:
            self.find_spec(package, None, finder)
        return package not in self.modules.names

    def _expect(self, name: str, taken: tuple[str, ...]) -> None:
        self.before_import(package := name.partition(".")[0])
        if package in OUR_PACKAGES:
            for module in (name, *(f"{name}.{each}" for each in taken)):
                self._note(Need("module", module))
        elif package not in self._imported:
            self._imported.add(package)
            if package not in sys.stdlib_module_names:
                self._note(Need("module", package))
            if self.home.converted is not None:
                self._cleanup.enter_context(old_names_restored([name]))
