"""Runs a user's code in namespaces of its own, so that its names collide with none of ours."""

import builtins
import linecache
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any


class BundledModule:
    """Stands in for a module of rps-ensemble, whose names are now all in one file."""

    def __init__(self, path: str, names: dict[str, Any], paths: Sequence[str]) -> None:
        self._path, self._names, self._paths = path, names, paths

    def __getattr__(self, name: str) -> Any:
        path = f"{self._path}.{name}"
        if path in self._paths:
            return BundledModule(path, self._names, self._paths)
        if name in self._names:
            return self._names[name]
        raise AttributeError(f"{path} is not part of this file")


class UserCode:
    """The user's modules. Importing one of the `bundled` modules there reads `names`."""

    def __init__(self, names: dict[str, Any], bundled: Sequence[str] = ()) -> None:
        self._names, self._bundled = names, bundled
        self._modules: dict[str, ModuleType] = {}

    def run(self, name: str, source: str) -> Any:
        """Run the source in the module of that name, and return the module."""
        module = self._module(name)
        # Annotations stay text, so that the names in them need no export.
        source = "from __future__ import annotations" + source
        filename = f"<{name} {hash(source):x}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        sys.modules[name] = module  # Dataclasses look their module up.
        try:
            exec(compile(source, filename, "exec"), vars(module))
        finally:
            del sys.modules[name]
        return module

    def _module(self, name: str) -> ModuleType:
        if name not in self._modules:
            self._modules[name] = ModuleType(name)
            own_builtins = vars(builtins) | {"__import__": self._import}
            vars(self._modules[name])["__builtins__"] = own_builtins
        return self._modules[name]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if name.startswith("user_"):
            return self._module(name)
        if name in self._bundled:
            path = name if fromlist else name.partition(".")[0]
            return BundledModule(path, self._names, self._bundled)
        return __import__(name, globals, locals, fromlist, level)


def restored(blank: Any, state: Any, items: Sequence[Any], pairs: Sequence[Any]) -> Any:
    """Fill an object as `pickle` would."""
    if state and hasattr(blank, "__setstate__"):
        blank.__setstate__(state)
    elif state:
        for attributes in state if isinstance(state, tuple) else [state]:
            for name, value in (attributes or {}).items():
                object.__setattr__(blank, name, value)
    for item in items:
        blank.append(item)
    for key, value in pairs:
        blank[key] = value
    return blank
