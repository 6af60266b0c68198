"""Everything that a bot remembers, saved so that a step can be taken back."""

import array
import copy
import functools
import gc
import io
import logging
import math
import random
import sys
import types
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from time import process_time
from typing import Any

import numpy as np

CONSTANT_TYPES = frozenset(
    {bool, bytes, complex, float, int, range, str, type(None), *np.sctypeDict.values()}
)
# What the whole process shares is no part of a bot's memory.
SHARED_TYPES = (types.ModuleType, types.CodeType, io.IOBase, logging.Filterer, logging.Formatter)
HOLDER_TYPES = (
    types.MethodType,
    types.BuiltinMethodType,
    functools.partial,
    staticmethod,
    classmethod,
    property,
)


class TooMuchState(Exception):
    """A bot remembers more than can be saved within a move."""


class Checkpoint:
    """The contents of every object that can be reached from `roots`, except through `skipped`.

    `restore` puts them back into the same objects. So closures, class attributes and objects
    with two names need no special care, and nothing that cannot change is copied. A function
    leads to its globals only if its built-in names are among `skipped`, as a bot's own are.

    `generators` are the random generators among them. `complete` is false if there is
    an iterator among them, whose place cannot be saved. Saving gives up after `seconds`.
    """

    def __init__(
        self, roots: Iterable[Any], skipped: Iterable[Any] = (), seconds: float = math.inf
    ) -> None:
        self.generators: list[Any] = []
        self.complete = True
        self._lists: list[tuple[Any, Any]] = []
        self._dicts: list[tuple[Any, Any]] = []
        self._others: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []
        self._skipped = {id(each): each for each in skipped}
        self._walk(list(roots), dict(self._skipped), process_time() + seconds)

    def restore(self) -> None:
        """Put everything back. This can be done any number of times."""
        for target, items in self._lists:
            target[:] = items
        for target, items in self._dicts:
            dict.clear(target)
            dict.update(target, items)
        for put_back, arguments in self._others:
            put_back(*arguments)

    def _walk(self, waiting: list[Any], seen: dict[int, Any], deadline: float) -> None:
        all_constant, dict_kinds = CONSTANT_TYPES.issuperset, {dict}
        while waiting:
            value = waiting.pop()
            kind = type(value)
            if kind in CONSTANT_TYPES or id(value) in seen:
                continue
            seen[id(value)] = value
            if kind is list:
                self._lists.append((value, value[:]))
                inside = value
            elif kind is dict:
                self._dicts.append((value, value.copy()))
                inside = value.values()
            elif kind in dict_kinds:
                # A script may hold thousands of one subclass of dict: take a short cut.
                self._dicts.append((value, dict(dict.items(value))))
                inside = [vars(value), *dict.values(value)]
            else:
                inside = value if kind is tuple else self._save(value)
                if kind.__bases__ == (dict,) and kind.__dictoffset__ and not _library_of(kind):
                    dict_kinds.add(kind)
            if not all_constant(map(type, inside)):
                waiting += inside
            if not len(seen) % 1024 and process_time() > deadline:
                raise TooMuchState

    def _later(self, put_back: Callable[..., Any], *arguments: Any) -> None:
        self._others.append((put_back, arguments))

    def _save(self, value: Any) -> list[Any]:
        """Save an object that is no plain list or dict, and give what it holds."""
        kind = type(value)
        if issubclass(kind, SHARED_TYPES):
            return []
        if kind is types.FunctionType:
            inside = [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
            is_own = id(value.__builtins__) in self._skipped
            return [*inside, value.__globals__] if is_own else inside
        if kind is types.CellType:
            contents = gc.get_referents(value)
            if contents:
                self._later(setattr, value, "cell_contents", *contents)
            return contents
        if issubclass(kind, HOLDER_TYPES):
            return gc.get_referents(value)
        if issubclass(kind, type):
            return self._save_class(value)
        for base in (OrderedDict, dict, list, set, deque):
            if issubclass(kind, base):
                return self._save_container(value, base) + self._save_attributes(value)
        if issubclass(kind, np.ndarray):
            if value.flags.writeable:
                self._later(np.copyto, value, value.copy())
            return value.ravel().tolist() if value.dtype == object else []
        if issubclass(kind, random.Random):
            self.generators.append(value)
            self._later(random.Random.setstate, value, random.Random.getstate(value))
            return []
        if issubclass(kind, np.random.BitGenerator):
            self.generators.append(value)
            self._later(setattr, value, "state", value.state)
            return []
        if issubclass(kind, np.random.Generator):
            return [value.bit_generator]
        if issubclass(kind, np.random.RandomState):
            self._later(value.set_state, value.get_state(legacy=False))
            return [value._bit_generator]
        if issubclass(kind, bytearray | array.array):
            self._lists.append((value, value[:]))
            return []
        return self._save_instance(value)

    def _save_class(self, cls: type) -> list[Any]:
        if _library_of(cls):
            return []
        self._later(_restore_class, cls, dict(vars(cls)))
        return [*vars(cls).values(), *cls.__bases__]

    def _save_container(self, value: Any, base: Any) -> list[Any]:
        # The base's methods go round a subclass's, which may count or reorder.
        is_mapping = issubclass(base, dict)
        items = dict(base.items(value)) if is_mapping else list(base.__iter__(value))
        fill = base.extend if base in (list, deque) else base.update
        self._later(base.clear, value)
        self._later(fill, value, items)
        factory = value.default_factory if issubclass(type(value), defaultdict) else None
        return [factory, *(items.values() if isinstance(items, dict) else items)]

    def _save_instance(self, value: Any) -> list[Any]:
        library = _library_of(type(value))
        if library and isinstance(value, Iterator):
            self.complete &= getattr(value, "gi_frame", True) is None
            return []
        if library and library not in sys.stdlib_module_names:
            # A data frame or a model keeps its state in compiled code, which can copy itself.
            with suppress(Exception):
                self._later(_restore_copy, vars(value), copy.deepcopy(vars(value)))
            return []
        return [*(value if isinstance(value, tuple) else ()), *self._save_attributes(value)]

    def _save_attributes(self, value: Any) -> list[Any]:
        inside: list[Any] = [type(value)]
        if type(value).__dictoffset__:
            inside.append(vars(value))
        for slot in _slots_of(type(value)):
            with suppress(AttributeError):
                inside.append(slot.__get__(value))
                self._later(slot.__set__, value, inside[-1])
        return inside


def _library_of(cls: type) -> str:
    """The package that a class can be imported from, or "" for a bot's class or one of ours."""
    module = sys.modules.get(cls.__module__)
    package = cls.__module__.partition(".")[0]
    is_compiled = cls.__flags__ & 0x100  # Py_TPFLAGS_IMMUTABLETYPE
    is_found = getattr(module, "__dict__", {}).get(cls.__name__) is cls
    is_ours = package in ("policies", "meta", "agent") or cls.__module__ == __name__
    return package if is_compiled or (is_found and not is_ours) else ""


def _slots_of(cls: type) -> list[Any]:
    return [
        slot
        for base in cls.__mro__
        if "__slots__" in vars(base)
        for slot in vars(base).values()
        if type(slot) is types.MemberDescriptorType
    ]


def _restore_class(cls: type, attributes: dict[str, Any]) -> None:
    for name in vars(cls).keys() - attributes.keys():
        delattr(cls, name)
    for name, value in attributes.items():
        if vars(cls).get(name, cls) is not value:
            setattr(cls, name, value)


def _restore_copy(attributes: dict[str, Any], saved: dict[str, Any]) -> None:
    attributes.clear()
    attributes.update(copy.deepcopy(saved))
