"""Python 2's order among all values: `None`, then numbers, then the rest by their type's name.

Each function tries Python 3's way first, which agrees wherever it has an answer.
"""

import functools
import operator
from collections.abc import Callable, Iterable
from numbers import Number
from typing import Any

OLD_TYPE_NAMES = ((dict, "dict"), (set, "set"), (range, "xrange"), (Number, " "), (type(None), ""))


def _old_type_name(value: Any) -> str:
    names = (name for kind, name in OLD_TYPE_NAMES if isinstance(value, kind))
    return next(names, type(value).__name__)


def old_cmp(a: Any, b: Any) -> int:
    """-1, 0 or 1. Objects that Python 2 ordered by their addresses are equal here."""
    try:
        return 1 if a > b else -1 if a < b else 0
    except TypeError:
        pass
    if any(isinstance(a, kind) and isinstance(b, kind) for kind in (list, tuple)):
        differences = (old_cmp(x, y) for x, y in zip(a, b, strict=False) if x != y)
        return next(differences, old_cmp(len(a), len(b)))
    if isinstance(a, dict) and isinstance(b, dict):
        return old_cmp(len(a), len(b)) or old_cmp(_least_difference(a, b), _least_difference(b, a))
    return old_cmp(_old_type_name(a), _old_type_name(b))


def _least_difference(a: dict[Any, Any], b: dict[Any, Any]) -> Any:
    differences = [(key, a[key]) for key in a if key not in b or a[key] != b[key]]
    return min(differences, key=OLD_ORDER, default=None)


OLD_ORDER = functools.cmp_to_key(old_cmp)


def _old_comparison(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(a: Any, b: Any) -> Any:
        try:
            return holds(a, b)
        except TypeError:
            return holds(old_cmp(a, b), 0)

    return compare


OLD_COMPARISONS = {
    name: _old_comparison(getattr(operator, name)) for name in ("lt", "le", "gt", "ge")
}


def _in_old_order(key: Callable[[Any], Any] | None) -> Callable[[Any], Any]:
    return OLD_ORDER if key is None else lambda item: OLD_ORDER(key(item))


def old_extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
    """`max` or `min`."""

    def extreme(*arguments: Any, key: Any = None) -> Any:
        items = arguments[0] if len(arguments) == 1 else arguments
        if type(items) is not list:
            items = tuple(items)
        try:
            return pick(items) if key is None else pick(items, key=key)
        except TypeError:
            return pick(items, key=_in_old_order(key))

    return extreme


def old_sorted(
    iterable: Iterable[Any], cmp: Any = None, key: Any = None, reverse: Any = False
) -> list[Any]:
    items = list(iterable)
    if cmp is not None:
        by_cmp = functools.cmp_to_key(cmp)
        order = by_cmp if key is None else lambda item: by_cmp(key(item))
        return sorted(items, key=order, reverse=reverse)
    try:
        return sorted(items, key=key, reverse=reverse)
    except TypeError:
        return sorted(items, key=_in_old_order(key), reverse=reverse)


def old_sort(items: list[Any], cmp: Any = None, key: Any = None, reverse: Any = False) -> None:
    items[:] = old_sorted(items, cmp, key, reverse)


def old_class(kind: type) -> type:
    """Give a class the special methods that its old ones stand for."""
    own = vars(kind)
    added: dict[str, Any] = {}
    if "__cmp__" in own:
        for name in ("lt", "le", "gt", "ge", "eq", "ne"):
            added[f"__{name}__"] = _by_old_cmp(getattr(operator, name))
    renamed = {"__nonzero__": "__bool__", "__div__": "__truediv__", "__rdiv__": "__rtruediv__"}
    added |= {new: own[old] for old, new in renamed.items() if old in own}
    if "__bool__" in added:
        added["__bool__"] = lambda self: bool(self.__nonzero__())
    if callable(own.get("next")):
        added["__next__"] = own["next"]
    if "__long__" in own:
        added["__int__"] = own["__long__"]
    for name in added.keys() - own.keys():
        setattr(kind, name, added[name])
    if "__eq__" in own and own.get("__hash__", True) is None:
        kind.__hash__ = kind.__mro__[1].__hash__  # type: ignore[method-assign]
    return kind


def _by_old_cmp(holds: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        result = self.__cmp__(other)
        return result if result is NotImplemented else holds(result, 0)

    return compare
