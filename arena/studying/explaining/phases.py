"""Where a match turned: the rounds at which the rate of winning changed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_PHASES = 6
MIN_ROUNDS = 15
# The 99th percentile of the largest gap between a random walk and the line through its ends,
# in standard deviations of the whole walk (Kolmogorov's distribution).
CRITICAL_GAP = 1.628


@dataclass(frozen=True)
class Phase:
    """Rounds `first` to `last`, counted from 1, and what seat 0 gained in them."""

    first: int
    last: int
    margin: int


def phases(payoffs: NDArray[np.int64]) -> tuple[Phase, ...]:
    """Cut the match at its sharpest bend, again and again, until luck explains the rest."""
    spans = [(0, len(payoffs))] if len(payoffs) else []
    while spans and len(spans) < MAX_PHASES:
        (gap, cut), (start, end) = max((_bend(payoffs[a:b]), (a, b)) for a, b in spans)
        if gap < CRITICAL_GAP:
            break
        spans.remove((start, end))
        spans += [(start, start + cut), (start + cut, end)]
    return tuple(Phase(a + 1, b, int(payoffs[a:b].sum())) for a, b in sorted(spans))


def lead_taken(payoffs: NDArray[np.int64]) -> int | None:
    """The round from which the final leader stayed ahead, unless the match ended level."""
    margins = np.concatenate([[0], payoffs.cumsum()])
    if not margins[-1]:
        return None
    return int(np.flatnonzero(margins * margins[-1] <= 0)[-1]) + 1


def _bend(payoffs: NDArray[np.int64]) -> tuple[float, int]:
    """The size of the sharpest bend, and the number of rounds before it."""
    if len(payoffs) < 2 * MIN_ROUNDS or not payoffs.std():
        return 0.0, 0
    before = np.arange(MIN_ROUNDS, len(payoffs) - MIN_ROUNDS + 1)
    gaps = abs((payoffs - payoffs.mean()).cumsum())[before - 1]
    # The plain gap is the test. Weighted, it places a bend near either end better.
    cut = before[(gaps / np.sqrt(before * (len(payoffs) - before))).argmax()]
    return float(gaps.max() / (payoffs.std() * np.sqrt(len(payoffs)))), int(cut)
