"""Parts, whose constructor arguments are their whole configuration."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from policies.ranges import demand_of

# `typing.Self` would keep exported files from running on Python 3.10.
_SamePart = TypeVar("_SamePart", bound="Part")


class Part:
    """The base of policies, selectors and every other piece of an ensemble.

    A part remembers how it was constructed, so it can be cloned, varied and written
    out as Python. Change one with `replace`: assigning to an attribute is not recorded.
    It refuses a setting outside what the constructor's annotations declare: see `ranges.py`.

    >>> from policies.ngram import NGram
    >>> NGram(order=2).replace(decay=0.9)
    NGram(order=2, decay=0.9)
    """

    _call: tuple[tuple[Any, ...], dict[str, Any]]
    refusal: type[ValueError] = ValueError

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if inspect.isfunction(vars(cls).get("__init__")):
            cls.__init__ = _checked_constructor(cls.__init__)  # type: ignore[method-assign]

    def __new__(cls: type[_SamePart], *args: Any, **kwargs: Any) -> _SamePart:
        part = super().__new__(cls)
        part._call = (args, kwargs)
        return part

    def __init__(self) -> None:
        """Take no arguments, so that stray ones are an error."""

    def _bound(self) -> inspect.BoundArguments:
        args, kwargs = self._call
        return inspect.signature(self.__init__).bind(*args, **kwargs)  # type: ignore[misc]

    def arguments(self) -> dict[str, Any]:
        """Every constructor argument by name, defaults included."""
        bound = self._bound()
        bound.apply_defaults()
        return dict(bound.arguments)

    def clone(self: _SamePart) -> _SamePart:
        """A new part with the same arguments and no match state."""
        args, kwargs = self._call
        return type(self)(*args, **kwargs)

    def replace(self: _SamePart, **changes: Any) -> _SamePart:
        """A clone with some arguments changed."""
        bound = self._bound()
        bound.apply_defaults()
        for name in changes:
            if name not in bound.arguments:
                known = ", ".join(bound.arguments) or "none"
                raise TypeError(f"{type(self).__name__} has no argument {name!r}; it has: {known}")
        bound.arguments.update(changes)
        parameters = bound.signature.parameters.values()
        if all(p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters):
            defaults = {p.name: p.default for p in parameters}
            return type(self)(**{k: v for k, v in bound.arguments.items() if v is not defaults[k]})
        return type(self)(*bound.args, **bound.kwargs)

    def label(self) -> str:
        """A short name for tables and messages."""
        text = repr(self)
        return text.removesuffix("()") if len(text) <= 48 else type(self).__name__

    def __repr__(self) -> str:
        try:
            return to_python(self, other=readable_name)
        except TypeError:
            return f"{type(self).__name__}(...)"


def _checked_constructor(constructor: Callable[..., None]) -> Callable[..., None]:
    annotations = constructor.__annotations__.items()
    demands = {name: demand for name, each in annotations if (demand := demand_of(each))}
    if not demands:
        return constructor
    code = inspect.unwrap(constructor).__code__
    names = code.co_varnames[1 : code.co_argcount]

    @wraps(constructor)
    def checked(part: Part, /, *args: Any, **kwargs: Any) -> None:
        for name, value in (*zip(names, args, strict=False), *kwargs.items()):
            if name in demands and not demands[name][1](value):
                raise part.refusal(
                    f"{type(part).__name__}: {name} must be {demands[name][0]}, "
                    f"not {' '.join(to_python(value, other=readable_name).split()):.60}"
                )
        constructor(part, *args, **kwargs)

    return checked


def readable_name(value: Any) -> str:
    """A user's object in a word: its own `repr` if that is short and holds no address."""
    text = repr(value)
    is_plain = len(text) <= 48 and " at 0x" not in text and "\n" not in text
    return text if is_plain else f"{type(value).__name__}(...)"


def refuse_value(value: Any) -> str:
    """What `to_python` does by default with a value that it cannot write."""
    raise TypeError(
        f"a {type(value).__name__} cannot be written as Python; give parts only numbers, "
        "text, arrays, lists, dicts, functions and other parts as arguments"
    )


def to_python(
    value: Any,
    name: Callable[[Any], str] = lambda named: named.__name__,
    width: int = 96,
    other: Callable[[Any], str] = refuse_value,
) -> str:
    """Write a part, or an argument of one, as the Python expression that builds it.

    `name` spells each class and function met on the way, and `other` each value that
    has no such expression.
    """

    def enclose(opening: str, items: list[tuple[str, Any]], closing: str) -> str:
        texts = [label + to_python(item, name, width - 4, other) for label, item in items]
        line = opening + ", ".join(texts) + closing
        if len(line) <= width and "\n" not in line:
            return line
        body = "".join("\n    " + text.replace("\n", "\n    ") + "," for text in texts)
        return f"{opening}{body}\n{closing.lstrip(',')}"

    if isinstance(value, Part):
        args, kwargs = value._call
        items = [("", arg) for arg in args] + [(f"{key}=", arg) for key, arg in kwargs.items()]
        if not all(key.isidentifier() for key in kwargs):
            raise TypeError(f"{type(value).__name__} has an argument whose name is not a word")
        return enclose(name(type(value)) + "(", items, ")")
    if isinstance(value, np.generic):
        return to_python(value.item())
    if isinstance(value, np.ndarray):
        return enclose(name(np.array) + "(", [("", value.tolist()), ("", str(value.dtype))], ")")
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if type(value) is str and "\n" in value.strip() and len(value) > width:
        # A literal for each line reads like the text, and no text can break out of it.
        return "(" + "".join(f"\n    {line!r}" for line in value.splitlines(True)) + "\n)"
    if value is None or type(value) in (bool, int, float, complex, str, bytes, range):
        return repr(value)
    if type(value) is list:
        return enclose("[", [("", item) for item in value], "]")
    if type(value) is tuple:
        return enclose("(", [("", item) for item in value], ",)" if len(value) == 1 else ")")
    if type(value) in (set, frozenset):
        return enclose(type(value).__name__ + "(", [("", sorted(value, key=repr))], ")")
    if type(value) is dict:
        return enclose(
            "{", [(to_python(k, name, width, other) + ": ", v) for k, v in value.items()], "}"
        )
    if inspect.isclass(value) or inspect.isfunction(value):
        return name(value)
    return other(value)
