"""What the counting policies share: streams, answers to counts, and checks of settings."""

from collections.abc import Sequence

import numpy as np

from policies.policy import PolicyError
from policies.rules import Distribution, Rules


def answer_counts(counts: Sequence[float] | None, rules: Rules) -> Distribution:
    """The answer to their moves in these proportions. Without evidence, random play."""
    if not counts or not (total := sum(counts)):
        return rules.equilibrium
    return np.dot([count / total for count in counts], rules.replies)


def stream_symbol(stream: str, mine: int, theirs: int, signs: int) -> int:
    """One round as a symbol of a stream, below `signs ** 2`."""
    if stream == "joint":
        return mine * signs + theirs
    return theirs if stream == "theirs" else mine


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
