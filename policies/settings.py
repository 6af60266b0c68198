"""Checks that refuse a part's bad setting when it is built, rather than in mid-match."""

import numpy as np

from policies.policy import PolicyError


def require_setting(holds: bool, part: object, remedy: str) -> None:
    """A `PolicyError` that names the part and the remedy, unless the condition holds."""
    if not holds:
        raise PolicyError(f"{type(part).__name__}: {remedy}")


def require_stream(stream: str) -> str:
    """The name of a stream, or a `PolicyError`."""
    if stream not in ("joint", "theirs", "mine"):
        raise PolicyError(f"stream must be 'joint', 'theirs' or 'mine', not {stream!r}")
    return stream


def require_whole(name: str, value: int, least: int = 1) -> int:
    """A setting that counts something, or a `PolicyError`."""
    if not isinstance(value, int | np.integer) or value < least:
        raise PolicyError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
