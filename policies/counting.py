"""What the counting policies share: streams, and answers to counts."""

from collections.abc import Sequence

import numpy as np

from policies.rules import Distribution, Rules


def answer_counts(counts: Sequence[float] | None, rules: Rules) -> Distribution:
    """The answer to their moves in these proportions. Without evidence, random play."""
    if not counts or not (total := sum(counts)):
        return rules.equilibrium
    return np.array([count / total for count in counts]).dot(rules.replies)


def stream_symbol(stream: str, mine: int, theirs: int, signs: int) -> int:
    """One round as a symbol of a stream, below `signs ** 2`."""
    if stream == "joint":
        return mine * signs + theirs
    return theirs if stream == "theirs" else mine
