"""Python 2's division, rounding and printing of numbers."""

import decimal
import math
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


class OldDivisor:
    """The right side of a `/=` whose left side must be evaluated only once."""

    __array_priority__ = 100

    def __init__(self, value: Any) -> None:
        self.value = value

    def __rtruediv__(self, dividend: Any) -> Any:
        return old_divide(dividend, self.value)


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
