"""What one copy of a bot sees of the process: its own modules, folder, streams and settings."""

import builtins
import io
import logging
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import PurePosixPath
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from policies.hosted.bot_folder import BotFolder, may_use_files
from policies.hosted.chance import Chance
from policies.hosted.kaggle_runner import KAGGLE_SCORING, kaggle_score
from policies.hosted.old_libraries import (
    NUMPY_1_HELPER,
    as_in_numpy_1,
    missing_names,
    old_names_restored,
)


@lru_cache(maxsize=1024)
def compiled_bot(source: str, filename: str) -> CodeType:
    """A user's code, compiled once a process, without the warnings that its author has seen."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, filename, "exec", dont_inherit=True)


class Nowhere(io.StringIO):
    """A stream that forgets what is written, and has nothing to read."""

    def write(self, text: str) -> int:
        return len(text)

    def close(self) -> None:
        pass


class Surroundings:
    """Runs a bot's code as though it had a process to itself.

    This keeps honest bots apart. It is no defence against a hostile one.
    `files` are its other modules and its data, and `imports` all that its text imports.
    `lent` has stand-ins for modules that it may import names from.
    """

    def __init__(
        self, seed: int, source: str, files: Mapping[str, str | bytes], imports: Sequence[str]
    ) -> None:
        self.chance = Chance(seed)
        own = {"__import__": self._import, NUMPY_1_HELPER: as_in_numpy_1}
        self.builtins: dict[str, Any] = vars(builtins) | own
        self.siblings: dict[str, ModuleType] = {}
        # The real package takes seconds to load, for this one function.
        self.lent = {KAGGLE_SCORING: SimpleNamespace(get_score=kaggle_score)}
        self._files, self._imports = files, imports
        self._modules: dict[ModuleType, ModuleType] = {}
        self._has_libraries = not sys.stdlib_module_names.issuperset(imports)
        self._streams = dict.fromkeys(("stdin", "stdout", "stderr"), Nowhere())
        self._path, self._depth = list(sys.path), sys.getrecursionlimit()
        self._warning_filters: list[Any] = [("ignore", None, Warning, None, 0)]
        self._numpy_errors: Any = {"all": "ignore"}
        self.folder = BotFolder(files if may_use_files(source, files, imports) else None)

    def run(self, function: Callable[[], Any]) -> Any:
        """Call a function of the bot's, and put the process back as it was."""
        system, alerts = vars(sys), vars(warnings)
        theirs = {name: system[name] for name in (*self._streams, "path")}
        filters, depth = warnings.filters, sys.getrecursionlimit()
        home = self.folder.path != os.curdir and os.getcwd()
        try:
            if home:
                os.chdir(self.folder.path)
            system.update(self._streams, path=self._path)
            alerts["filters"] = self._warning_filters
            sys.setrecursionlimit(max(self._depth, depth))
            if not self._has_libraries and "logging" not in self._imports:
                return function()
            with ExitStack() as undo:
                self._lend_libraries(undo)
                return function()
        finally:
            alerts["filters"] = filters
            system.update(theirs)
            self._depth = sys.getrecursionlimit()
            sys.setrecursionlimit(depth)
            if home:
                os.chdir(home)

    def _lend_libraries(self, undo: ExitStack) -> None:
        if "pandas" in self._imports:
            undo.enter_context(old_names_restored(["pandas"]))
        if "logging" in self._imports:
            root = vars(logging.root)
            undo.callback(logging.root.setLevel, root["level"])
            undo.callback(root.update, handlers=root["handlers"])
            root["handlers"] = [logging.NullHandler()]
        if self._has_libraries:
            undo.enter_context(np.errstate(**self._numpy_errors))
            undo.callback(lambda: setattr(self, "_numpy_errors", np.geterr()))
            undo.callback(self.chance.return_numpy, *self.chance.lend_numpy())

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level:
            name = f"{globals['__package__'].rsplit('.', level - 1)[0]}.{name}".rstrip(".")
        if name in self.lent and fromlist:
            return self.lent[name]
        top = name.partition(".")[0]
        if self._files and self._is_sibling(top):
            module = self._sibling(name)
            for member in fromlist or ():
                if not hasattr(module, member) and self._place(f"{name}.{member}"):
                    self._sibling(f"{name}.{member}")
            return module if fromlist else self.siblings[top]
        return self._own(builtins.__import__(name, globals, locals, fromlist))

    def _own(self, module: Any) -> Any:
        """The bot's copy of a module, in which it may rebind any name and no other bot is hurt."""
        if not isinstance(module, ModuleType) or module is sys:
            return module
        if module not in self._modules:
            own = self._modules[module] = ModuleType(module.__name__)

            def load(name: str) -> Any:
                return vars(own).setdefault(name, self._own(getattr(module, name)))

            plain = {k: v for k, v in vars(module).items() if type(v) is not ModuleType}
            vars(own).update(plain, __getattr__=load, **self._changes(module.__name__))
        return self._modules[module]

    def _changes(self, module: str) -> dict[str, Any]:
        if module == "importlib":
            return {"import_module": lambda name: self._import(name, fromlist="*")}
        return missing_names(module) | self.chance.names(module)

    def _is_sibling(self, name: str) -> bool:
        # As on Kaggle, a library wins over a file of the same name.
        if name in self.siblings:
            return True
        if name in sys.stdlib_module_names or not self._place(name):
            return False
        libraries = [path for path in self._path if path.endswith(("-packages", "-packages/"))]
        spec = PathFinder.find_spec(name, libraries)
        return name in ("agent", "arena", "meta", "policies") or not (spec and spec.has_location)

    def _place(self, name: str) -> str | None:
        """A module's file, or a bare package's folder. A bot may put any folder on its path."""
        stem = name.replace(".", "/")
        folders = {parent for file in self._files for parent in PurePosixPath(file).parents}
        for folder in sorted(folders, key=lambda folder: (len(folder.parts), folder)):
            for file in (folder / f"{stem}/__init__.py", folder / f"{stem}.py"):
                if str(file) in self._files:
                    return str(file)
            if folder / stem in folders:
                return f"{folder / stem}/"
        return None

    def _sibling(self, name: str) -> ModuleType:
        package, _, member = name.rpartition(".")
        parent = self._sibling(package) if package else None
        if name in self.siblings:
            return self.siblings[name]
        place = self._place(name)
        if place is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = self.siblings[name] = ModuleType(name)
        is_package = place.endswith(("/", "__init__.py"))
        vars(module).update(
            __builtins__=self.builtins,
            __file__=os.path.join(self.folder.path, place),
            __package__=name if is_package else package,
        )
        with ExitStack() as undo:
            if sys.modules.setdefault(name, module) is module:  # Dataclasses look their module up.
                undo.callback(sys.modules.pop, name)
            exec(compiled_bot(self._files.get(place, ""), place), vars(module))
        if parent:
            setattr(parent, member, module)
        return module
