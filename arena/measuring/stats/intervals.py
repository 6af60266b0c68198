"""Confidence intervals for a mean over fixed opponents and fresh seeds.

Samples are tables with a row for each game and a column for each opponent. The opponents are
given, not drawn, so only the spread within a column is noise.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arena.running.plan import MAX_MATCHES

CONFIDENCE = 0.95

Sample = NDArray[np.float64]


class Interval(NamedTuple):
    """The ends of a confidence interval."""

    low: float
    high: float

    def text(self, form: str) -> str:
        """Both ends in that number format."""
        return f"{self.low:{form}} to {self.high:{form}}"

    @property
    def sign(self) -> int:
        """1 if it lies above zero, -1 if below, else 0."""
        return int(self.low > 0) - int(self.high < 0)


class Estimate(NamedTuple):
    """A mean, with its standard error and its interval. One value gives neither."""

    mean: float
    error: float | None
    interval: Interval | None

    @classmethod
    def of(cls, sample: Sample, rounds: int | None, confidence: float = CONFIDENCE) -> Self:
        """From margins over that many rounds, or from their paired differences.

        `rounds` is None for a figure without rare extremes, such as a log loss.
        """
        table = sample.reshape(len(sample), -1)
        if (error := standard_error(table)) is None:
            interval = None
        elif rounds is None:
            interval = student_interval(table, confidence)
        else:
            interval = margin_interval(table, rounds, confidence)
        return cls(float(table.mean()), error, interval)


def shared(intervals: int) -> float:
    """The confidence that each of several intervals needs, for all to hold together at 95%."""
    return 1 - (1 - CONFIDENCE) / max(intervals, 1)


def standard_error(sample: Sample) -> float | None:
    """The noise in the sample's mean, as far as the sample shows it. One value gives none."""
    if sample.size < 2:
        return None
    return math.sqrt(_columns(sample).var(axis=0, ddof=1).mean() / sample.size)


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


def margin_interval(sample: Sample, rounds: int, confidence: float = CONFIDENCE) -> Interval:
    """The interval for a mean of margins, or of differences in margin, over that many rounds.

    Each end allows for one rout that the sample has not met. Student's interval does not, and
    misses the truth far more often than it claims when a player has rare routs.
    """
    rout = max(rounds, float(abs(sample).max()), 1)
    return bounded_interval(sample, (-rout, rout), confidence)


def half_width(spread: float, size: int, upset: int, confidence: float = CONFIDENCE) -> float:
    """How far the interval of that many differences would reach, given their standard deviation."""
    sample = np.tile([[-spread], [spread]], (math.ceil(min(size, MAX_MATCHES) / 2), 1))
    return margin_interval(sample, upset, confidence).high


def _lower_end(sample: Sample, tail: float) -> float:
    """A quantile of the Bayesian bootstrap of the sample's noise and one unlucky match.

    The values are first reduced to two with the same mean, variance and skew. The bootstrap of
    two values is a beta distribution, so nothing needs to be drawn.
    """
    from scipy.special import betaincinv

    columns = _columns(sample)
    games, means = len(columns), columns.mean(axis=0)
    # Each column's own mean hides some of its noise; the pooled mean would hide less.
    noise = (columns - means) * math.sqrt((games - 1 / len(means)) / max(games - 1, 1))
    values = np.append(noise, -means.max())  # A zero, where it is least expected.
    centre, spread = values.mean(), values.std()
    if spread == 0:
        return 0.0
    skew = (((values - centre) / spread) ** 3).mean()
    upper = (1 - skew / math.sqrt(skew**2 + 4)) / 2  # The higher value's share.
    share = betaincinv(upper * values.size, (1 - upper) * values.size, tail)
    shift = centre + spread * (share - upper) / math.sqrt(upper * (1 - upper))
    return max(0.0, float(means.mean() + shift))


def student_interval(sample: Sample, confidence: float = CONFIDENCE) -> Interval | None:
    """The Welch-Satterthwaite interval for a mean with no rare extremes. One value gives none."""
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
