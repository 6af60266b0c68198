"""A live object with all the user's code and data behind it."""

import builtins
import copyreg
import hashlib
import importlib
import inspect
import io
import marshal
import pickle
import random
import re
import sys
from contextlib import ExitStack, suppress
from functools import cached_property, lru_cache
from operator import attrgetter
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from policies.part import Part
from userland.mentions import mentions
from userland.origins import is_users, is_users_module, version_of

STORED_NAME = "policies.userland.snapshot"
"""This module's name in stores: in fingerprints, and among the needs of version 1."""
HEAP_TYPE = 1 << 9
"""Set on a class written in Python. One made by a bare `exec` claims to be built in."""
FUNCTION_LABELS = ("__name__", "__qualname__", "__module__", "__doc__", "__annotations__")
MODULE_LABELS = ("__name__", "__package__", "__file__", "__home__")
CLASS_BOOKKEEPING = {
    *("__module__", "__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "_abc_impl"),
    *("__dataclass_fields__", "__dataclass_params__"),
}


class Snapshot:
    """An object as it is now. The user's code is held by value, and installed code by name.

    Attributes:
        data: Its pickle.
        digest: A hash that changes when the object or its code does, and is the same in every
            process and folder.
        fault: Why it cannot be copied, or "".
        modules: The name, file and so on of each of the user's modules that take part.
        installed: The modules of the installed code that it holds, base classes included.
        words: The names and strings in the user's code.
    """

    def __init__(self, value: Any) -> None:
        self.digest, self.fault, file = "", "", io.BytesIO()
        with ExitStack() as undo:
            walk = _Walk(file, undo)
            try:
                walk.dump(value)
                walk.dump(importable := walk.importable())
                self.digest = fingerprint((value, importable))
            except Exception as error:
                self.fault = str(error)
        self.modules = [dict(own) for names, own in walk.namespaces.values() if is_users(names)]
        self.installed, self.words = walk.installed, walk.words
        self.data = file.getvalue()

    def thaw(self) -> Any:
        """A copy that shares no state with any other, on any machine."""
        return pickle.loads(self.data)

    def thaw_in_seat(self) -> Any:
        """The same, where a later `import` of one of its modules must find the copy."""
        unpickler = pickle.Unpickler(io.BytesIO(self.data))
        value, modules = unpickler.load(), unpickler.load()
        modules = {name: each for name, each in modules.items() if name not in sys.modules}
        sys.modules.update(modules)
        for name, module in modules.items():
            package, _, inner = name.rpartition(".")
            if package:
                with suppress(ImportError):  # A cluster's machine may lack the package.
                    vars(importlib.import_module(package)).setdefault(inner, module)
        return value


def recipe(value: Any) -> Any:
    """How pickle would build a value: a callable, its arguments, and what to fill it with."""
    reducer = copyreg.dispatch_table.get(type(value))
    return reducer(value) if reducer else value.__reduce_ex__(4)


def modules_along(value: Any, attributes: tuple[str, ...]) -> list[ModuleType]:
    """The modules that `value.a.b` passes through. Most must be imported to be there."""
    if not isinstance(value, ModuleType) or sys.modules.get(value.__name__) is not value:
        return []
    inner = getattr(value, attributes[0], None) if attributes else None
    return [value, *modules_along(inner, attributes[1:])]


class _Walk(cloudpickle.Pickler):
    """The one walk over a user's objects. It follows the globals that their code mentions."""

    def __init__(self, file: io.BytesIO, undo: ExitStack) -> None:
        super().__init__(file)
        self._undo = undo
        self.namespaces: dict[int, tuple[dict[str, Any], _Globals]] = {}
        self.words: set[str] = set()
        self.installed: set[str] = set()
        self._imports: set[str] = set()

    def importable(self) -> dict[str, ModuleType]:
        """The modules met so far that are used whole, or imported again inside a function."""
        met = {names.get("__name__"): names for names, _ in self.namespaces.values()}
        found = {name: sys.modules.get(name) for name in sorted(self._imports & met.keys())}
        return {name: each for name, each in found.items() if each and vars(each) is met[name]}

    def reducer_override(self, value: Any) -> Any:
        if place := _place(value):
            bases = value.__mro__ if inspect.isclass(value) else ()
            self.installed |= {place[0], *(base.__module__ for base in bases)}
            return NotImplemented if place[0] in ("builtins", __name__) else self._installed(*place)
        if isinstance(value, FunctionType):
            names, reads = value.__globals__, _globals_read(value)
            self.words |= mentions(value.__code__).words | {
                r for r in reads.values() if type(r) is str
            }
            for module, taken in mentions(value.__code__).imports:
                self._imports |= {module, *(f"{module}.{name}" for name in taken)}
            keys = "__defaults__", "__kwdefaults__", "__dict__"
            state = reads, {key: getattr(value, key) for key in keys}
            arguments = value.__code__, self._globals(names), value.__closure__
            return _function, arguments, (*state, self._labels(value)), None, None, _fill_function
        if isinstance(value, ModuleType):
            self._imports.add(value.__name__)
            members = {key: item for key, item in vars(value).items() if not key.startswith("__")}
            return _same, (self._globals(vars(value)),), members
        if isinstance(value, CellType):
            with suppress(ValueError):
                return _cell, (), [value.cell_contents], None, None, _fill_cell
            return _cell, ()
        # cloudpickle would send the first by name, and fail on the lock in the second.
        if hasattr(type(value), "cache_info"):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, cached_property):
            return cached_property, (value.func,), {"attrname": value.attrname}
        return self._other(value)

    def _globals(self, names: dict[str, Any]) -> "_Globals":
        """One stand-in a namespace, so that a module and its functions share their copy."""
        labels = _Globals({key: names[key] for key in MODULE_LABELS if key in names})
        if "__path__" in names:
            labels["__path__"] = list(names["__path__"])
        return self.namespaces.setdefault(id(names), (names, labels))[1]

    def _installed(self, module: str, name: str) -> Any:
        return _look_up, (module, name)

    def _labels(self, function: FunctionType) -> Any:
        names, paths = function.__globals__, mentions(function.__code__).reads
        modules = [modules_along(names.get(path[0]), path[1:]) for path in paths]
        return {key: getattr(function, key) for key in FUNCTION_LABELS}, modules

    def _other(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        if not inspect.isclass(value):
            return NotImplemented
        module = sys.modules.get(value.__module__)
        by_value = cloudpickle.list_registry_pickle_by_value()
        if module and is_users(vars(module)) and module.__name__ == value.__module__:
            self._globals(vars(module))
            if module.__name__ not in by_value:
                cloudpickle.register_pickle_by_value(module)
                self._undo.callback(cloudpickle.unregister_pickle_by_value, module)
        reduced = super().reducer_override(value)
        if isinstance(reduced, tuple) and len(reduced) > 2:
            # Without cloudpickle's tracking id, each thawing makes a class of its own. With
            # it, both seats would share one, and thawing here would overwrite the user's.
            build, (*arguments, _tracking_id, extra), *rest = reduced
            return build, (*arguments, None, extra), *rest
        return reduced


class _Digest(_Walk):
    """The same walk, less what differs between processes: paths, line numbers, order, sharing."""

    inside: tuple[int, ...] = ()
    """The sets that are being hashed, which their own members may lead back to."""

    def persistent_id(self, value: Any) -> Any:
        # Each answer is a new object, so that pickle cannot tell which equal ones were shared.
        kind = type(value)
        if kind in (str, bytes):
            value = STORED_NAME if kind is str and value == __name__ else value
            return bytearray(b"b" + value if kind is bytes else b"s" + ascii(value).encode())
        if kind is tuple:
            return list(value)
        if kind in (set, frozenset):
            members = () if id(value) in self.inside else value
            return {0: sorted(fingerprint(each, (*self.inside, id(value))) for each in members)}
        return 0 if kind is _Globals else None

    def _installed(self, module: str, name: str) -> Any:
        return tuple, (module, name, version_of(module))

    def _labels(self, function: FunctionType) -> Any:
        return None

    def _other(self, value: Any) -> Any:
        if isinstance(value, Part):
            parts: Any = type(value), value.arguments()
        elif isinstance(value, np.ndarray):
            data = value.tolist() if value.dtype.hasobject else value.tobytes()
            parts = str(value.dtype), value.shape, data
        elif isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_argcount
            parts = value.co_code, value.co_exceptiontable, value.co_consts, names
        elif inspect.isclass(value):
            members = {k: item for k, item in vars(value).items() if k not in CLASS_BOOKKEEPING}
            parts = value.__name__, value.__bases__, value.__flags__ & HEAP_TYPE and members
        else:
            try:
                return self.dispatch_table.get(type(value), recipe)(value)
            except Exception:
                parts = type(value)  # Locks and their like have no content to compare.
        return tuple, (), parts


def fingerprint(value: Any, inside: tuple[int, ...] = ()) -> str:
    """The `digest` alone. `inside` is for the walk's own use."""
    walk = _Digest(file := io.BytesIO(), ExitStack())
    walk.inside = inside
    walk.dump(value)
    return hashlib.sha256(file.getbuffer()).hexdigest()[:32]


def _globals_read(function: FunctionType) -> dict[str, Any]:
    """The globals that a function mentions, and those that it may look up by a string."""
    names, found = function.__globals__, mentions(function.__code__)
    keys = [path[0] for path in found.reads]
    if {"globals", "eval", "exec"} & set(keys):
        # A notebook's globals hold every cell's output, so there a string must spell the name.
        is_main = names.get("__name__") == "__main__"
        spelled = set(re.findall(r"\w+", " ".join(found.words)))
        keys += [k for k in names if not k.startswith("__") and (k in spelled or not is_main)]
    return {key: names[key] for key in keys if key in names and key != "__name__"}


def _place(value: Any) -> tuple[str, str] | None:
    """The module and name under which installed code can be found again."""
    if isinstance(value, ModuleType):
        return None if is_users(vars(value)) else (value.__name__, "")
    if not inspect.isroutine(value) and not inspect.isclass(value):
        return None
    # Looked up when thawed, `random.choice` is the seat's own, and not a copy of ours.
    for generator in (random, np.random):
        if getattr(value, "__self__", None) is generator.shuffle.__self__:
            return generator.__name__, value.__name__
    with suppress(AttributeError):
        module, name = value.__module__, value.__qualname__
        if not is_users_module(module) and attrgetter(name)(sys.modules[module]) is value:
            return module, name
    return None


class _Globals(dict[str, Any]):
    def __reduce__(self) -> Any:
        return ModuleType, ("",), dict(self)


def _look_up(module: str, name: str) -> Any:
    __import__(module)  # Unlike `import_module`, this is seen by whoever watches the imports.
    found = sys.modules[module]
    return attrgetter(name)(found) if name else found


def _same(value: Any) -> Any:
    return value


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _cell() -> CellType:
    return CellType()


def _fill_cell(cell: CellType, contents: list[Any]) -> None:
    (cell.cell_contents,) = contents


def _function(code: CodeType, module: ModuleType, cells: Any) -> FunctionType:
    vars(module)["__builtins__"] = vars(builtins)  # Compiled libraries import through this.
    return FunctionType(code, vars(module), closure=cells)


def _fill_function(function: FunctionType, state: Any) -> None:
    reads, attributes, (labels, _modules) = state
    function.__globals__.update(reads)
    for key, value in (attributes | labels).items():
        setattr(function, key, value)
