"""Checks of settings that no annotation of a part can express: see `ranges.py`."""

import numpy as np

from policies.policy import PolicyError


def require_setting(holds: bool, part: object, remedy: str) -> None:
    """A `PolicyError` that names the part and the remedy, unless the condition holds."""
    if not holds:
        raise PolicyError(f"{type(part).__name__}: {remedy}")


def require_whole(name: str, value: int, least: int = 1) -> int:
    """A setting that counts something, or a `PolicyError`."""
    if not isinstance(value, int | np.integer) or value < least:
        raise PolicyError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
