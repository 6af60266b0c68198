"""A hash of an object's code and data that is the same in every process.

A pickle will not do: it holds cell numbers, paths and the order of sets.
"""

import copyreg
import dis
import hashlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from arena.players.freezing import global_generator_function
from arena.players.origin import (
    OUR_PACKAGES,
    OUR_ROOT,
    is_library_file,
    is_our_file,
    is_users_module,
)
from policies.part import Part

OUR_IMPORT = re.compile(rf"^\s*(?:from|import) +((?:{'|'.join(OUR_PACKAGES)})\b[\w.]*)", re.M)
BOOKKEEPING = {
    *("__module__", "__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "_abc_impl"),
    *("__dataclass_fields__", "__dataclass_params__"),
}


def fingerprint(value: Any) -> str:
    """Thirty-two hexadecimal digits that change when the value, or code that it uses, does."""
    hasher = _Hasher()
    hasher.add(value)
    return hasher.hash.hexdigest()[:32]


@cache
def _our_module(name: str) -> tuple[bytes, tuple[str, ...]]:
    """The hash of one of our modules with the data beside it, and what it imports of ours."""
    base = OUR_ROOT.joinpath(*name.split("."))
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    if not path.is_file():
        return b"", ()
    source = path.read_text(encoding="utf-8")
    digest = hashlib.sha256(source.encode())
    for file in sorted(path.parent.iterdir()):
        if file.is_file() and file.suffix not in (".py", ".typed", ""):
            digest.update(file.read_bytes())
    return digest.digest(), tuple(OUR_IMPORT.findall(source))


@cache
def our_code(name: str) -> bytes:
    """The hash of one of our modules and all of ours that it imports, directly or not."""
    found, waiting = set(), [name]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _our_module(module)[1]
    return hashlib.sha256(b"".join(_our_module(module)[0] for module in sorted(found))).digest()


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _imported_late(name: str) -> bytes:
    """The source of a module that a function imports only when it is called."""
    top = name.partition(".")[0]
    with suppress(ImportError, ValueError, OSError):
        spec = importlib.util.find_spec(top)
        if spec and spec.origin and is_our_file(spec.origin):
            return our_code(name)
        if spec and spec.origin and spec.has_location and not is_library_file(spec.origin):
            folders = map(Path, spec.submodule_search_locations or ())
            files = sorted(file for folder in folders for file in folder.rglob("*.py"))
            return b"".join(file.read_bytes() for file in files or [Path(spec.origin)])
    return b""


def _installed(module: str) -> Any:
    """What stands for installed code: our own source, or a package's version."""
    if is_our_file(getattr(sys.modules.get(module), "__file__", None) or ""):
        return our_code(module)
    return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))


def _function(function: FunctionType) -> Any:
    cells = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            cells.append(cell.cell_contents)
    if not is_users_module(function.__module__):
        return function.__qualname__, _installed(function.__module__), cells
    used = {
        (i.opname, i.argval) for i in _instructions(function.__code__) if i.opcode in dis.hasname
    }
    names = sorted(
        {name for op, name in used if op.endswith(("_GLOBAL", "LOAD_NAME"))} - {"__name__"}
    )
    known = {name: function.__globals__[name] for name in names if name in function.__globals__}
    late = [_imported_late(name) for op, name in sorted(used) if op == "IMPORT_NAME"]
    defaults = function.__defaults__, function.__kwdefaults__
    return function.__code__, defaults, cells, known, late, vars(function)


def _contents(value: Any) -> Any:
    """Simpler values that together stand for this one."""
    if isinstance(value, Part):
        return type(value), value.arguments()
    if isinstance(value, np.ndarray):
        data = value.tolist() if value.dtype.hasobject else value.tobytes()
        return str(value.dtype), value.shape, data
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars
        return value.co_code, value.co_exceptiontable, value.co_consts, value.co_argcount, names
    if isinstance(value, FunctionType):
        return _function(value)
    if isinstance(value, ModuleType):
        if not is_users_module(value.__name__):
            return value.__name__, _installed(value.__name__)
        return {name: item for name, item in vars(value).items() if not name.startswith("__")}
    if inspect.isclass(value):
        if not is_users_module(value.__module__):
            return value.__module__, value.__qualname__, _installed(value.__module__)
        members = {name: item for name, item in vars(value).items() if name not in BOOKKEEPING}
        return value.__name__, value.__bases__, members
    if isinstance(value, staticmethod | classmethod) or hasattr(type(value), "cache_info"):
        return value.__wrapped__
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return value.func
    return global_generator_function(value) or _reduced(value)


def _reduced(value: Any) -> Any:
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        parts = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        # Locks, open files and their like have no content to compare.
        return type(value)
    if isinstance(parts, str):
        return parts
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


class _Hasher:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        # Holding each object keeps its id from being used again.
        self._seen: dict[int, tuple[int, Any]] = {}

    def add(self, root: Any) -> None:
        waiting = [root]
        while waiting:
            value = waiting.pop()
            kind = type(value)
            if kind in (str, bytes):
                self._write(kind, value.encode(errors="surrogatepass") if kind is str else value)
            elif value is None or kind in (bool, int, float, complex):
                self._write(kind, (hex(value) if kind is int else repr(value)).encode())
            elif kind is tuple:
                self._write(kind, b"%d" % len(value))
                waiting += value
            elif kind in (set, frozenset):
                self._write(kind, "".join(sorted(map(fingerprint, value))).encode())
            elif id(value) in self._seen:
                self._write(object, b"%d" % self._seen[id(value)][0])
            else:
                self._seen[id(value)] = len(self._seen), value
                self._write(kind, b"")
                if kind in (dict, MappingProxyType):
                    waiting.append(tuple(value.items()))
                else:
                    waiting.append(tuple(value) if kind is list else _contents(value))

    def _write(self, kind: type, data: bytes) -> None:
        self.hash.update(b"%b %d %b" % (kind.__name__.encode(), len(data), data))
