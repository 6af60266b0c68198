"""The exact chance of winning a match by random play."""

import math

import numpy as np

from policies.rules import Rules


def _decisive_share(rules: Rules) -> float:
    return 4 / 5 if rules.signs == 5 else 2 / 3


def chance_of_winning(margin: int, rounds_left: int, rules: Rules) -> float:
    """The probability that random play from this margin ends at the threshold or above.

    It holds against any opponent, except that with four signs one who plays rock does worse.

    Args:
        margin: Rounds won less rounds lost, so far.
        rounds_left: The rounds still to play.
        rules: The match's rules, which give the signs and the threshold.

    >>> round(chance_of_winning(40, 600, Rules()), 2)
    0.85
    """
    needed = max(rules.threshold, 1) - margin
    if not -rounds_left < needed <= rounds_left:
        return float(needed <= -rounds_left)
    # Random play wins and loses a round equally often, so the margin is a lazy random
    # walk. Inverting its Fourier transform needs no table; the terms left out are under 1e-14.
    decisive = _decisive_share(rules)
    outcomes = 2 * rounds_left + 1
    terms = min(rounds_left, 8 * math.isqrt(rounds_left) + 8)
    angles = np.arange(1, terms + 1) * (2 * math.pi / outcomes)
    transform = (1 - decisive + decisive * np.cos(angles)) ** rounds_left
    waves = transform.dot(np.sin((needed - 0.5) * angles) / np.sin(angles / 2))
    return min(max(0.5 - (needed - 0.5 + float(waves)) / outcomes, 0.0), 1.0)


def lead_is_safe(margin: int, rounds_left: int, rules: Rules, chance: float) -> bool:
    """Whether `chance_of_winning` reaches `chance`. Only close calls pay for the exact sum."""
    if rounds_left > 0:
        spread = math.sqrt(2 * _decisive_share(rules) * rounds_left)
        roughly = math.erfc((max(rules.threshold, 1) - margin - 0.5) / spread) / 2
        # The normal approximation errs by less than half of this.
        if abs(roughly - chance) > 0.25 / rounds_left:
            return roughly > chance
    return chance_of_winning(margin, rounds_left, rules) >= chance
