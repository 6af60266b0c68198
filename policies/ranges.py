"""The values that a setting may take. A part declares them in its constructor's annotations."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Annotated, Any, get_args, get_origin

import numpy as np


@dataclass(frozen=True)
class Range:
    """Marks a number, as in `Annotated[float, Range(0, 1)]`. On a list, it bounds the length.

    The ends are included, unless they are `open_low` or `open_high`.
    """

    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False

    def __contains__(self, value: Any) -> bool:
        at_an_open_end = (self.open_low and value == self.low) or (
            self.open_high and value == self.high
        )
        return self.low <= value <= self.high and not at_an_open_end

    def __str__(self) -> str:
        low = f" {'above' if self.open_low else 'of at least'} {self.low:g}"
        if self.high == math.inf:
            return low if self.low > -math.inf else ""
        if self.open_low or self.open_high:
            return f"{low} and {'below' if self.open_high else 'at most'} {self.high:g}"
        return f" from {self.low:g} to {self.high:g}"


class OneOf(tuple[Any, ...]):
    """Marks a choice, as in `Annotated[str, OneOf(["latest", "first"])]`."""


Share = Annotated[float, Range(0, 1)]
Positive = Annotated[float, Range(0, open_low=True, open_high=True)]
NonNegative = Annotated[float, Range(0, open_high=True)]
AnyNumber = Annotated[float, Range()]
Count = Annotated[int, Range(1)]
CountFromZero = Annotated[int, Range(0)]
StreamName = Annotated[str, OneOf(["joint", "theirs", "mine"])]
NOT_EMPTY = Range(1)

# What a setting must be, in words, and the test of it.
Demand = tuple[str, Callable[[Any], bool]]


def demand_of(annotation: Any) -> Demand | None:
    """What an annotation asks for, if it has a mark, or names a class that has `wanted_as`."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated and isinstance(mark := inner[1], OneOf):
        return f"one of {', '.join(map(repr, mark))}", lambda value: any(value == m for m in mark)
    if origin is Annotated and isinstance(mark, Range):
        if inner[0] in (int, float):
            name, kind = ("a whole number", Integral) if inner[0] is int else ("a number", Real)
            return f"{name}{mark}", lambda value: isinstance(value, kind) and value in mark
        words, holds = demand_of(inner[0]) or ("a list", _is_list)
        return f"{words} (with a length{mark})", lambda value: holds(value) and len(value) in mark
    if origin is None:
        wanted = vars(annotation).get("wanted_as") if inspect.isclass(annotation) else None
        return (wanted, lambda value: isinstance(value, annotation)) if wanted else None
    demands = [demand for each in inner if (demand := demand_of(each))]
    if not demands:
        return None
    words, holds = demands[0]
    if origin in (Sequence, list) or Ellipsis in inner:
        return f"a list, each {words}", lambda value: _is_list(value) and all(map(holds, value))
    if origin is tuple:
        return (
            f"{len(inner)} values, each {words}",
            lambda value: _is_list(value) and len(value) == len(inner) and all(map(holds, value)),
        )
    if type(None) in inner:
        demands.append(("None", lambda value: value is None))
    if len(demands) < len(inner):
        return None  # A union with a member that takes anything.
    return " or ".join(d[0] for d in demands), lambda value: any(d[1](value) for d in demands)


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)


def declared_range(kind: type, argument: str) -> Range | None:
    """The range of a constructor's argument that is a number, or of each number in it."""
    annotation = inspect.signature(kind.__init__).parameters[argument].annotation  # type: ignore[misc]
    while inner := get_args(annotation):
        if get_origin(annotation) is Annotated and inner[0] in (int, float):
            return inner[1] if isinstance(inner[1], Range) else None
        annotation = inner[0]
    return None
