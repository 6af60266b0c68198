"""The best play against a learner whose counts we know, by dynamic programming.

A learner's state in one context is the share of each of our moves in its counts: a point in a
triangle. Each move of ours earns something now, and pulls that point towards its own corner.
Time is measured in turnovers of the counts, so one plan serves every rate of forgetting.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from policies.rules import Distribution, Rules

PLAN_GRID = 48
PLAN_STEP = 0.05
PLAN_STEPS = 50
# The grid cannot resolve smaller leanings, so they are planned for as if they were this large.
SMALLEST_LEANING = 0.04


def _interpolation(shares: Distribution) -> tuple[NDArray[np.intp], Distribution]:
    """The three grid points around each point, and their weights."""
    scaled = shares[..., 1:] * (PLAN_GRID - 1e-9)
    whole = scaled.astype(np.intp)
    across, down = np.moveaxis(scaled - whole, -1, 0)
    first = whole[..., 0] * (PLAN_GRID + 1) + whole[..., 1]
    over = np.maximum(across + down - 1, 0)
    corner = np.where(over > 0, first + PLAN_GRID + 2, first)
    points = np.array([corner, first + PLAN_GRID + 1, first + 1])
    return points, np.array([np.abs(1 - across - down), across - over, down - over])


@cache
def _plan_table() -> Distribution:
    """Each move's worth over the rest of the match, less the mean of the three.

    The axes are: whether the counts keep growing; steps left and grid point; move.
    """
    paper, scissors = np.indices((PLAN_GRID + 1, PLAN_GRID + 1)).reshape(2, -1) / PLAN_GRID
    shares = np.stack([np.maximum(1 - paper - scissors, 0), paper, scissors], axis=1)
    shares /= shares.sum(axis=1, keepdims=True)
    points, weights = _interpolation(shares + PLAN_STEP * (np.eye(3)[:, None] - shares))
    now = Rules().payoff @ (shares @ Rules().replies).T
    # Where nothing is forgotten, each turnover takes longer than the last.
    growth = np.array([1, 1 / (1 - PLAN_STEP)])[:, None, None]
    value = np.zeros((2, len(shares)))
    table = np.empty((2, PLAN_STEPS, len(shares), 3), np.float32)
    for step in range(PLAN_STEPS):
        worths = now + growth * (value.take(points, axis=1) * weights).sum(axis=1)
        table[:, step] = (worths - worths.mean(axis=1, keepdims=True)).swapaxes(1, 2)
        value = worths.max(axis=1)
    return table.reshape(2, -1, 3)


def counts_outlook(
    counts: Distribution, decays: Distribution, visits: Distribution
) -> tuple[Distribution, Distribution]:
    """What learners with these counts of our moves play, and what our moves are worth.

    Each samples a guess from its counts and beats it. It multiplies them by its decay whenever
    it adds to them, and will do so about `visits` more times after this round.
    """
    totals = counts.dot(np.ones(3))
    shares = counts / totals[:, None]
    next_totals = decays * totals + 1
    turnovers = np.maximum(np.log1p(visits / next_totals), visits * (1 - decays))
    steps = np.minimum(turnovers / PLAN_STEP, PLAN_STEPS - 1).astype(np.intp)
    fading, growing = _plan_table().take(steps * (PLAN_GRID + 1) ** 2 + _grid_point(shares), axis=1)
    growth = np.maximum(next_totals - totals, 0)[:, None]
    return shares.take((2, 0, 1), axis=1), fading + growth * (growing - fading)


def _grid_point(shares: Distribution) -> NDArray[np.intp]:
    leanings = shares[:, 1:] - 1 / 3
    paper, scissors = leanings.T
    sizes = np.sqrt(2 * (paper * paper + scissors * scissors + paper * scissors))
    leanings *= np.maximum(SMALLEST_LEANING / (sizes + 1e-9), 1)[:, None]
    return np.rint((leanings + 1 / 3) * PLAN_GRID).astype(np.intp).dot((PLAN_GRID + 1, 1))
