"""Confidence intervals for a mean over fixed opponents and fresh seeds.

Samples are tables with a row for each game and a column for each opponent. The opponents are
given, not drawn, so only the spread within a column is noise.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95

Sample = NDArray[np.float64]


class Interval(NamedTuple):
    """The ends of a confidence interval."""

    low: float
    high: float

    def text(self, form: str) -> str:
        """Both ends in that number format."""
        return f"{self.low:{form}} to {self.high:{form}}"


def bounded_interval(
    sample: Sample, bounds: tuple[float, float] = (0, 1), confidence: float = CONFIDENCE
) -> Interval:
    """The interval for the mean of values within `bounds`, such as match scores.

    Each end allows for one more match that goes as badly, or as well, as it can, so an unbroken
    run of wins is not taken for certainty. For wins and losses against one opponent this is the
    Clopper-Pearson interval; draws and differences between opponents narrow it.
    """
    least, span = bounds[0], bounds[1] - bounds[0]
    unit, tail = (sample - least) / span, (1 - confidence) / 2
    return Interval(
        least + span * _lower_end(unit, tail), least + span * (1 - _lower_end(1 - unit, tail))
    )


def _lower_end(sample: Sample, tail: float) -> float:
    """A quantile of the beta distribution with the moments of the sample plus one zero."""
    from scipy.special import betaincinv

    columns, n = _columns(sample), sample.size
    noise = (n - 1) * columns.var(axis=0, ddof=1).mean() if n > 1 else 0.0
    surprise = columns.mean(axis=0).max()  # The zero falls where it is least expected.
    mean = sample.mean() - surprise / (n + 1)
    if mean <= 0:
        return 0.0
    variance = (noise + surprise**2 * n / (n + 1)) / ((n + 1) * (n + 2))
    size = max(mean * (1 - mean) / variance - 1, n + 1)
    return float(betaincinv(mean * size, (1 - mean) * size, tail))


def student_interval(sample: Sample, confidence: float = CONFIDENCE) -> Interval | None:
    """The Welch-Satterthwaite interval for a mean such as the margin. One match gives none."""
    from scipy.special import stdtrit

    if sample.size < 2:
        return None
    columns, mean = _columns(sample), float(sample.mean())
    variances = columns.var(axis=0, ddof=1)
    if not variances.any():
        return Interval(mean, mean)
    freedom = (len(columns) - 1) * variances.sum() ** 2 / (variances**2).sum()
    half = float(stdtrit(freedom, (1 + confidence) / 2)) * math.sqrt(variances.mean() / sample.size)
    return Interval(mean - half, mean + half)


def _columns(sample: Sample) -> Sample:
    """One game each cannot tell noise from the opponents' differences, so both count as noise."""
    return sample if len(sample) > 1 else sample.reshape(-1, 1)
