"""Python 2's built-in names, and the methods of its built-in types."""

import collections
import functools
import itertools
import sys
from collections.abc import Callable
from types import FrameType, MethodType
from typing import Any

from policies.hosted.python2.arithmetic import (
    OldDivisor,
    old_divide,
    old_divide_in_place,
    old_format,
    old_interpolate,
    old_power,
    old_round,
    old_str,
    old_sum,
)
from policies.hosted.python2.containers import (
    OldDict,
    OldFrozenSet,
    OldSet,
    old_dict_literal,
    old_dict_of_keywords,
    old_hash,
    old_merged_keywords,
)
from policies.hosted.python2.ordering import (
    OLD_COMPARISONS,
    OLD_ORDER,
    old_class,
    old_cmp,
    old_extreme,
    old_sort,
    old_sorted,
)
from policies.hosted.python2.text import old_bytearray, old_decode, old_encode, old_translate

CHANGED_METHODS: dict[int, Callable[..., Any]] = {
    id(list.sort): old_sort,
    id(str.encode): old_encode,
    id(str.format): old_format,
    id(str.translate): old_translate,
    **{
        id(view): lambda mapping, view=view: list(view(mapping))
        for kind in (dict, collections.OrderedDict)
        for view in (kind.keys, kind.values, kind.items)
    },
}
"""By the identity of the method that each replaces, so that a script's own `sort` is left alone."""
REMOVED_ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "__cmp__": lambda value: MethodType(old_cmp, value),
    "__div__": lambda number: MethodType(old_divide, +number),
    "decode": lambda text: MethodType(old_decode, str.__str__(text)),
    "fromstring": lambda array: lambda text: array.frombytes(text.encode("latin-1")),
    "func_closure": lambda function: function.__closure__,
    "func_code": lambda function: function.__code__,
    "func_defaults": lambda function: function.__defaults__,
    "func_dict": lambda function: function.__dict__,
    "func_globals": lambda function: function.__globals__,
    "func_name": lambda function: function.__name__,
    "has_key": lambda mapping: mapping.__contains__,
    "im_func": lambda method: method.__func__,
    "im_self": lambda method: method.__self__,
    "iteritems": lambda mapping: mapping.items().__iter__,
    "iterkeys": lambda mapping: mapping.keys().__iter__,
    "itervalues": lambda mapping: mapping.values().__iter__,
    "message": lambda error: error.args[0] if error.args else "",
    "next": lambda iterator: iterator.__next__,
    "tostring": lambda array: (
        array.tounicode if array.typecode == "u" else lambda: array.tobytes().decode("latin-1")
    ),
}
OLD_ATTRIBUTES = {*REMOVED_ATTRIBUTES, "sort", "keys", "values", "items"}
OLD_ATTRIBUTES |= {"encode", "format", "translate"}


def _old_attribute(owner: Any, name: str) -> Any:
    if changed := CHANGED_METHODS.get(id(getattr(type(owner), name, None))):
        return MethodType(changed, owner)
    if owner is list and name == "sort":
        return old_sort
    try:
        return getattr(owner, name)
    except AttributeError as missing:
        try:
            return REMOVED_ATTRIBUTES[name](owner)
        except (AttributeError, KeyError, TypeError):
            raise missing from None


def _old_xrange(*bounds: Any) -> range:
    try:
        return range(*bounds)
    except TypeError:
        # Python 2.5 and 2.6, which some scripts were written for, took floats.
        return range(*(int(bound) if isinstance(bound, float) else bound for bound in bounds))


def _old_map(function: Any, *iterables: Any) -> list[Any]:
    if len(iterables) == 1:
        function = old_str if function is str else function
        return list(iterables[0] if function is None else map(function, iterables[0]))
    rows = itertools.zip_longest(*iterables)
    return list(rows if function is None else itertools.starmap(function, rows))


def _old_filter(function: Any, iterable: Any) -> Any:
    kept = filter(function, iterable)
    if isinstance(iterable, str):
        return "".join(kept)
    return tuple(kept) if isinstance(iterable, tuple) else list(kept)


def _plain_types(kind: Any) -> Any:
    if isinstance(kind, tuple):
        return tuple(map(_plain_types, kind))
    if kind is _old_xrange:
        return range
    return kind.__base__ if kind is OldDict else kind


def _old_print(file: Any, *values: Any) -> None:
    """The print statement, which is silent but for a file of the script's own."""
    if file is not None and file is not sys.stdout and file is not sys.stderr:
        file.write(" ".join(map(old_str, values)) + "\n")


def _old_exception(kind: Any, value: Any = None, traceback: Any = None) -> Any:
    """What `raise kind, value` raises."""
    if isinstance(value, kind):
        return value
    return kind(*value) if isinstance(value, tuple) else kind(value)


def old_locals(frame: FrameType | None = None) -> Any:
    """`locals()`, to which a list comprehension was no scope of its own."""
    frame = frame or sys._getframe(1)
    if frame.f_code.co_name == "<listcomp>" and frame.f_back:
        return collections.ChainMap(frame.f_locals, old_locals(frame.f_back))
    if frame.f_code.co_name == "<module>" and type(frame.f_locals).__name__ == "FrameLocalsProxy":
        # Since 3.13, that is all there is to see of a comprehension at the top level.
        return collections.ChainMap(frame.f_locals, frame.f_globals)
    return frame.f_locals


class OldLocals(dict[str, Any]):
    """The variables of a function that uses `exec`, which may add to them and change them."""

    def __init__(self) -> None:
        frame = sys._getframe(1)
        super().__init__(frame.f_locals)
        self._outer = collections.ChainMap(frame.f_globals, frame.f_builtins)

    def __missing__(self, name: str) -> Any:
        if name not in self._outer:
            raise NameError(f"name {name!r} is not defined")
        return self._outer[name]


OLD_BUILTINS: dict[str, Any] = {
    "StandardError": Exception,
    "__name__": "__builtin__",
    "apply": lambda function, args=(), kwargs=None: function(*args, **(kwargs or {})),
    "basestring": str,
    "buffer": lambda text, offset=0, size=None: text[offset:][:size],
    "bytearray": old_bytearray,
    "bytes": str,
    "cmp": old_cmp,
    "dict": OldDict,
    "file": open,
    "filter": _old_filter,
    "frozenset": OldFrozenSet,
    "hash": old_hash,
    "intern": sys.intern,
    "isinstance": lambda value, kind: isinstance(value, _plain_types(kind)),
    "long": int,
    "map": _old_map,
    "max": old_extreme(max),
    "min": old_extreme(min),
    "oct": lambda number: oct(number).replace("o", "") if number else "0",
    "pow": old_power,
    "range": lambda *bounds: list(_old_xrange(*bounds)),
    "raw_input": input,
    "reduce": functools.reduce,
    "reload": lambda module: module,
    "round": old_round,
    "set": OldSet,
    "sorted": old_sorted,
    "sum": old_sum,
    "unichr": chr,
    "unicode": str,
    "xrange": _old_xrange,
    "zip": lambda *iterables: list(zip(*iterables, strict=False)),
    # What the rewritten code calls, under names that no script has taken for its own.
    **{f"_py2_{name}": compare for name, compare in OLD_COMPARISONS.items()},
    "_py2_attribute": _old_attribute,
    "_py2_class": old_class,
    "_py2_dict": OldDict,
    "_py2_dict_literal": old_dict_literal,
    "_py2_dict_of_keywords": old_dict_of_keywords,
    "_py2_divide": old_divide,
    "_py2_divide_in_place": old_divide_in_place,
    "_py2_divisor": OldDivisor,
    "_py2_exception": _old_exception,
    "_py2_globals": globals,
    "_py2_interpolate": old_interpolate,
    "_py2_locals_around": old_locals,
    "_py2_merged_keywords": old_merged_keywords,
    "_py2_new_locals": OldLocals,
    "_py2_ordered": OLD_ORDER,
    "_py2_power": old_power,
    "_py2_print": _old_print,
    "_py2_range": _old_xrange,
    "_py2_set": OldSet,
    "_py2_str": old_str,
}
