"""Python 2's division, rounding and printing of numbers."""

import decimal
import functools
import math
import operator
import sys
from collections.abc import Iterable
from typing import Any

EXACT_ROUNDING = decimal.Context(prec=1000, rounding=decimal.ROUND_HALF_UP)


def _is_whole_kind(value: Any) -> bool:
    return isinstance(value, int) or getattr(getattr(value, "dtype", 0), "kind", "f") in "iub"


def old_divide(a: Any, b: Any) -> Any:
    """`/`, which rounds down between integers."""
    if type(a) is float or type(b) is float:
        return a / b
    if type(a) is type(b) is int or (_is_whole_kind(a) and _is_whole_kind(b)):
        return a // b
    return a / b


def old_divide_in_place(a: Any, b: Any) -> Any:
    """`/=`."""
    return a.__idiv__(b) if hasattr(a, "__idiv__") else old_divide(a, b)


class OldDivisor:
    """The right side of a `/=` whose left side must be evaluated only once."""

    __array_priority__ = 100

    def __init__(self, value: Any) -> None:
        self.value = value

    def __rtruediv__(self, dividend: Any) -> Any:
        return old_divide(dividend, self.value)


def old_power(a: Any, b: Any, modulus: Any = None) -> Any:
    """`**`, which makes no complex number of two real ones."""
    power = pow(a, b, modulus)
    if type(power) is complex and complex not in (type(a), type(b)):
        raise ValueError("negative number cannot be raised to a fractional power")
    return power


def _sum_in_order(numbers: Iterable[Any], start: Any = 0) -> Any:
    return functools.reduce(operator.add, numbers, start)


# Since 3.12, `sum` makes up for the rounding of floats, which breaks ties another way.
old_sum = sum if sys.version_info < (3, 12) else _sum_in_order


def old_gcd(a: Any, b: Any) -> Any:
    """`fractions.gcd`, which has the sign of `b`."""
    while b:
        a, b = b, a % b
    return a


def old_round(number: Any, ndigits: int = 0) -> float:
    """A float, with halves rounded away from zero."""
    number = float(number)
    if not math.isfinite(number):
        return number
    if ndigits == 0:
        fraction, whole = math.modf(number)
        return whole + math.copysign(abs(fraction) >= 0.5, number)
    unit = decimal.Decimal(1).scaleb(-max(-400, min(ndigits, 400)))
    return float(EXACT_ROUNDING.quantize(decimal.Decimal(number), unit))


def old_str(value: Any = "") -> str:
    """Twelve digits of a float, and any number of digits of an integer."""
    if type(value) is float:
        return format(value, ".12")
    try:
        return str(value)
    except ValueError:
        if type(value) is not int:
            raise
        return str(decimal.Decimal(value))


class OldFloat(float):
    """A float on its way into a text."""

    def __str__(self) -> str:
        return old_str(float(self))

    def __index__(self) -> int:
        return int(self)


def _for_text(value: Any) -> Any:
    return OldFloat(value) if type(value) is float else value


def old_interpolate(text: str, values: Any) -> str:
    """`text % values`."""
    return text % (tuple(map(_for_text, values)) if type(values) is tuple else _for_text(values))


def old_format(text: str, /, *values: Any, **named: Any) -> str:
    """`text.format(...)`."""
    return text.format(*map(_for_text, values), **{k: _for_text(v) for k, v in named.items()})
