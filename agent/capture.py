"""Writing out the user's code that a policy needs, and nothing else of theirs.

`userland` says whose code is whose and what each statement mentions, as it does for
the arena's workers. Here the result is source, which any Python can run and a person can read.
"""

import builtins
import importlib
import inspect
import itertools
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from agent.bundle import PACKAGES, defining_modules, module_paths
from agent.definitions import class_source, defined_function, function_source
from agent.errors import ExportError
from agent.origins import LIBRARIES, is_foreign, library_name, not_allowed, our_name, public_name
from agent.scope import MISSING, Scope
from agent.sources import mentions_in, own_methods
from policies.part import to_python
from userland.origins import is_users
from userland.snapshot import modules_along

Key = tuple[Scope, str]
_IMMUTABLE = (bool, int, float, complex, str, bytes, type(None))
_READ_BY_DATACLASSES = ("ClassVar", "InitVar", "KW_ONLY", "typing", "dataclasses")


@dataclass
class Statement:
    """Source that binds one name, and the statements that must run before it."""

    source: str = ""
    after: list[Key] = field(default_factory=list)


class Capture:
    """The expression that builds a policy, and all that must precede it."""

    def __init__(self, policy: Any, qualified: bool = True, public: bool = False) -> None:
        """Unless `qualified`, the expression is for use inside the user's only namespace.

        With `public`, our names are imported from their packages and not from their modules.
        """
        self._qualified, self._our_name = qualified, public_name if public else our_name
        self.imports: dict[tuple[str, str], None] = {}
        """What the expression itself needs, as (module, name)."""
        self.modules: dict[str, None] = {}
        """The modules and packages of ours that the user's code needs."""
        self._scopes: dict[int, Scope] = {}
        self._statements: dict[Key, Statement] = {}
        self._finished: list[Key] = []
        self._first_names: dict[int, Key] = {}
        self._trail: list[str] = []
        self._loose_names = {"__name__": "arguments"}
        try:
            self.expression = to_python(policy, self._spell, other=self._spell)
        except (ExportError, TypeError, RecursionError) as error:
            cause = "it contains itself" if isinstance(error, RecursionError) else error
            *users, culprit = self._trail or [policy.label()]
            used_by = f" (used by {', in '.join(reversed(users))})" if users else ""
            raise ExportError(f"cannot export {culprit}{used_by}: {cause}") from None

    def blocks(self) -> list[tuple[str, str]]:
        """The user's code in an order that runs, as (namespace, source)."""
        waiting, done = list(self._finished), dict[Key, None]()
        while waiting:
            ready = [k for k in waiting if set(self._statements[k].after) - {k} <= done.keys()]
            if not ready:
                names = ", ".join(name for _, name in waiting)
                raise ExportError(
                    f"cannot export {names}: they contain each other; "
                    "build them in the policy's start method"
                )
            # Imports of libraries go first, where a reader expects them.
            key = min(ready, key=lambda key: not _is_import(self._statements[key]))
            waiting.remove(key)
            done[key] = None
        return [
            (scope.name, _spaced([self._statements[key].source for key in keys]))
            for scope, keys in itertools.groupby(done, key=lambda key: key[0])
        ]

    def user_names(self) -> set[str]:
        """The names that the user's code binds, apart from ours under their own names."""
        keys = self._statements
        return {name for scope, name in keys if name not in (our_name(scope.values[name]) or ())}

    def files(self) -> list[str]:
        """The files that the user's code was read from."""
        return [scope.values.get("__file__") or "" for scope in self._scopes.values()]

    def _spell(self, value: Any) -> str:
        if value is np.array:
            self.imports["", "numpy as np"] = None
            return "np.array"
        if ours := self._our_name(value):
            self.imports[ours] = None
            return ours[1]
        scope = self._home(value) or self._scope(self._loose_names)
        name = scope.name_for(value)
        scope.values[name] = value
        self._bind(scope, name)
        return f"{scope.name}.{name}" if self._qualified else name

    def _scope(self, names: dict[str, Any]) -> Scope:
        if id(names) not in self._scopes:
            title = Path(names.get("__file__") or names.get("__name__") or "code").stem
            stem = re.sub(r"\W+", "_", title, flags=re.ASCII)
            name = "user_" + stem.strip("_").removeprefix("user_")
            while name in ["user_code", *(scope.name for scope in self._scopes.values())]:
                name += "_"
            self._scopes[id(names)] = Scope(name, names)
        return self._scopes[id(names)]

    def _home(self, value: Any) -> Scope | None:
        """The namespace that a user's function or class was written in."""
        if our_name(value) or library_name(value):
            return None
        if inspect.isclass(value):
            module = sys.modules.get(value.__module__)
            methods = own_methods(value)
            names = methods[0].__globals__ if methods else vars(module) if module else None
        elif function := defined_function(value):
            names = function.__globals__
        else:
            return None
        if names and is_foreign(str(names.get("__name__"))):
            raise not_allowed(value.__module__)
        return self._scope(self._loose_names if names is None else names)

    def _bind(self, scope: Scope, name: str) -> Key:
        key = (scope, name)
        if key not in self._statements:
            self._trail.append(name)
            statement = self._statements[key] = Statement()
            statement.source = self._source(key, statement)
            self._follow(scope, statement)
            self._finished.append(key)
            self._trail.pop()
        return key

    def _source(self, key: Key, statement: Statement) -> str:
        scope, name = key
        value = scope.values[name]
        if name == "__file__":
            raise ExportError("Kaggle does not define it; read the data into a variable instead")
        if isinstance(value, ModuleType):
            path = self._scope(vars(value)).name if is_users(vars(value)) else value.__name__
            return f"import {path}" + f" as {name}" * (path != name)
        if type(value) in _IMMUTABLE:
            return f"{name} = {scope.construction(value)}"
        if found := self._our_name(value, name) or library_name(value, name):
            return _import_from(*found, name)
        home = self._home(value)
        first = (
            (home, home.name_for(value)) if home else self._first_names.setdefault(id(value), key)
        )
        if first != key:
            first[0].values[first[1]] = value
            statement.after.append(self._bind(*first))
            if first[0] is scope:
                return f"{name} = {first[1]}"
            return _import_from(first[0].name, first[1], name)
        if inspect.isclass(value):
            return class_source(value, name, scope)
        if function := defined_function(value):
            return function_source(value, function, name, scope)
        return f"{name} = {scope.construction(value)}"

    def _follow(self, scope: Scope, statement: Statement) -> None:
        """Bind all that the statement mentions."""
        found = mentions_in(statement.source)
        annotated = [(word,) for word in _READ_BY_DATACLASSES if word in scope.values]
        reads = {path: True for path in annotated if path[0] in statement.source} | found.reads
        for (first, *attributes), now in reads.items():
            if first in found.defined or first in ("__name__", "__annotations__"):
                continue
            if first in scope.values:
                keys = [self._bind(scope, first)]
                if isinstance(module := scope.values[first], ModuleType):
                    keys += self._reach(module, tuple(attributes), statement)
                statement.after += keys * now
            elif not _is_builtin(first) and first not in found.assigned:
                raise ExportError(f"it uses {first}, which is not defined at top level; define it")
        for path, taken in found.imports:
            package = path.partition(".")[0]
            if package in PACKAGES:
                # Whatever a function then takes from the module is among its words.
                module = importlib.import_module(path)
                self.modules[path] = None
                for word in taken:
                    self._reach(module, (word,) if word != "*" else (), statement)
                for word in sorted(found.words & defining_modules().keys() - found.defined):
                    self.modules[defining_modules()[word]] = None
            elif package not in {*LIBRARIES, *(scope.name for scope in self._scopes.values())}:
                raise not_allowed(path)

    def _reach(self, module: ModuleType, path: tuple[str, ...], statement: Statement) -> list[Key]:
        """Provide `module.a.b`, or all of the module if it is used whole."""
        is_own = is_users(vars(module))
        if not is_own and module.__name__.partition(".")[0] not in PACKAGES:
            # Unlike NumPy, most packages load a submodule only when it is imported.
            inner = modules_along(module, path)[-1].__name__
            line = f"__import__({inner!r})\n"
            is_part = inner.startswith(f"{module.__name__}.") and module is not np
            statement.source = line * (is_part and line not in statement.source) + statement.source
            return []
        keys, public = [], [name for name in vars(module) if not name.startswith("_")]
        for name in path[:1] or getattr(module, "__all__", public):
            value = getattr(module, name, MISSING)
            if value is MISSING:
                raise ExportError(f"{module.__name__} has no {name}; correct the name")
            if is_own:
                keys.append(self._bind(self._scope(vars(module)), name))
            elif isinstance(value, ModuleType) and value.__name__.partition(".")[0] in PACKAGES:
                self.modules[value.__name__] = None
            elif name in defining_modules():
                self.modules[defining_modules()[name]] = None
            elif path and module.__name__ in module_paths():
                self.modules[module.__name__] = None
            elif path:
                raise ExportError(f"{module.__name__}.{name} is not part of a submission")
            if path and isinstance(value, ModuleType):
                keys += self._reach(value, path[1:], statement)
        return keys


def _import_from(module: str, name: str, alias: str) -> str:
    return f"from {module} import {name}" + f" as {alias}" * (alias != name)


def _is_import(statement: Statement) -> bool:
    return not statement.after and statement.source.startswith(("import ", "from "))


def _is_builtin(name: str) -> bool:
    # IPython adds these two.
    return hasattr(builtins, name) and name not in ("display", "get_ipython")


def _spaced(sources: list[str]) -> str:
    """The statements, with blank lines around the long ones."""
    text = sources[0]
    for before, source in itertools.pairwise(sources):
        text += ("\n\n\n" if "\n" in before + source else "\n") + source
    return text
