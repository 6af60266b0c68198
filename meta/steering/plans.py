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
# A product with this puts a line's sum in each of its places, sooner than NumPy broadcasts one.
LINE_SUMS = np.ones((3, 3))
BEATING_MOVES = Rules().replies
_GRID_STRIDES = np.outer([0, PLAN_GRID + 1, 1], [3.0] * 3)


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

    The first line is for counts that fade, and the second is what growing ones add to that.
    Each goes by steps left, then grid point, then move.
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
    table[1] -= table[0]
    return table.reshape(2, -1)


def counts_outlook(
    counts: Distribution, decays: Distribution, visits: Distribution
) -> tuple[Distribution, Distribution]:
    """What learners with these counts of our moves play, and what our moves are worth.

    Each samples a guess from its counts and beats it. It multiplies them by its decay whenever
    it adds to them, and will do so about `visits` more times after this round. Those two have a
    line for each learner, and are quickest in the shape of the counts.
    """
    totals = counts.dot(LINE_SUMS)
    shares = counts / totals
    next_totals = decays * totals + 1
    turnovers = np.maximum(np.log1p(visits / next_totals), visits * (1.0 - decays))
    steps = np.floor(np.minimum(turnovers / PLAN_STEP, PLAN_STEPS - 1.0))
    leanings = shares - 1 / 3
    sizes = np.minimum(np.sqrt((leanings * leanings).dot(LINE_SUMS)) + 1e-9, SMALLEST_LEANING)
    points = np.rint(leanings * (PLAN_GRID * SMALLEST_LEANING) / sizes).dot(_GRID_STRIDES)
    places = steps * (3.0 * (PLAN_GRID + 1) ** 2) + points + _grid_centres(len(counts))
    plans = _plan_table().take(places.astype(np.intp), 1).astype(float)
    return shares.dot(BEATING_MOVES), plans[0] + np.maximum(next_totals - totals, 0.0) * plans[1]


@cache
def _grid_centres(learners: int) -> Distribution:
    return np.full((learners, 3), PLAN_GRID / 3).dot(_GRID_STRIDES) + np.arange(3)
