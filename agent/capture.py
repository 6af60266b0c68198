"""Collecting the user's code that a policy needs, and nothing else of theirs.

Like cloudpickle, which carries the same policy to the arena's workers, this starts
from the live objects and follows the globals that they read.
"""

import ast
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
from agent.origins import LIBRARIES, class_origin, library_name, module_origin, our_name
from agent.scope import MISSING, Scope
from agent.sources import dotted_paths, global_names, own_methods
from policies.part import to_python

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

    def __init__(self, policy: Any, qualified: bool = True) -> None:
        """Unless `qualified`, the expression is for use inside the user's only namespace."""
        self._qualified = qualified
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

    def _spell(self, value: Any) -> str:
        if value is np.array:
            self.imports["", "numpy as np"] = None
            return "np.array"
        if ours := our_name(value):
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
            origin = class_origin(value)
        elif function := defined_function(value):
            names = function.__globals__
            origin = module_origin(names)
        else:
            return None
        if origin == "foreign":
            raise _not_allowed(value.__module__)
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
            own = module_origin(vars(value)) == "user"
            path = self._scope(vars(value)).name if own else value.__name__
            return f"import {path}" + f" as {name}" * (path != name)
        if type(value) in _IMMUTABLE:
            return f"{name} = {scope.construction(value)}"
        if found := our_name(value, name) or library_name(value, name):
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
        """Bind all that the statement reads or imports."""
        tree, names = ast.parse(statement.source), global_names(statement.source)
        paths = list(dotted_paths(tree))
        names.now.extend(
            p[0] for p in paths if p[0] in _READ_BY_DATACLASSES and p[0] in scope.values
        )
        for name in dict.fromkeys(names.now + names.later):
            if name in scope.values:
                key = self._bind(scope, name)
                statement.after += [key] * (name in names.now)
            elif not _is_builtin(name) and name not in names.assigned:
                raise ExportError(f"it uses {name}, which is not defined at top level; define it")
        modules = {n: scope.values[n] for n in names.now + names.later if n in scope.values}
        modules |= self._follow_imports(tree)
        for first, *attributes in paths:
            if isinstance(modules.get(first), ModuleType):
                keys = self._reach(modules[first], attributes, statement)
                statement.after += keys * (first in names.now)

    def _follow_imports(self, tree: ast.Module) -> dict[str, ModuleType]:
        """Check the imports, and return the modules of ours that they bind."""
        bound = {}
        for node in ast.walk(tree):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            for alias in node.names:
                path = alias.name
                if isinstance(node, ast.ImportFrom):
                    path = "." * node.level + (node.module or "")
                package = path.partition(".")[0]
                if package in PACKAGES:
                    module = importlib.import_module(path)
                    self.modules[path] = None
                    if isinstance(node, ast.Import):
                        module = module if alias.asname else sys.modules[package]
                        bound[alias.asname or package] = module
                    elif isinstance(getattr(module, alias.name, None), ModuleType):
                        self.modules[f"{path}.{alias.name}"] = None
                        bound[alias.asname or alias.name] = getattr(module, alias.name)
                    else:
                        self._reach(module, [alias.name], Statement())
                elif package not in {*LIBRARIES, *(scope.name for scope in self._scopes.values())}:
                    raise _not_allowed(path)
        return bound

    def _reach(self, module: ModuleType, attributes: list[str], statement: Statement) -> list[Key]:
        """Provide `module.a.b`, or all of the module if it is used whole."""
        origin = module_origin(vars(module))
        if origin == "library":
            inner = getattr(module, attributes[0], None) if attributes else None
            line = f"__import__({getattr(inner, '__name__', '')!r})\n"
            # Unlike NumPy, most packages load a submodule only when it is imported.
            own = isinstance(inner, ModuleType) and inner.__name__.startswith(f"{module.__name__}.")
            if own and module.__name__ != "numpy" and line not in statement.source:
                statement.source = line + statement.source
            return []
        keys, public = [], [name for name in vars(module) if not name.startswith("_")]
        for name in attributes[:1] or getattr(module, "__all__", public):
            value = getattr(module, name, MISSING)
            if value is MISSING:
                raise ExportError(f"{module.__name__} has no {name}; correct the name")
            if origin == "user":
                keys.append(self._bind(self._scope(vars(module)), name))
            elif isinstance(value, ModuleType) and module_origin(vars(value)) == "ours":
                self.modules[value.__name__] = None
            elif name in defining_modules():
                self.modules[defining_modules()[name]] = None
            elif attributes and module.__name__ in module_paths():
                self.modules[module.__name__] = None
            elif attributes:
                raise ExportError(f"{module.__name__}.{name} is not part of a submission")
            if attributes and isinstance(value, ModuleType):
                keys += self._reach(value, attributes[1:], statement)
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


def _not_allowed(module: str) -> ExportError:
    return ExportError(
        f"it needs {module}, and a submission imports only the standard library, NumPy and "
        "scikit-learn; do without it, or if it is your own module, import it at top level"
    )
