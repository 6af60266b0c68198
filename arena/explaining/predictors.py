"""Which policies would have predicted each player.

Each policy follows the match from both seats. In a player's own seat its likeliest move is a
forecast of that player, which is the row `Counter(policy)` of an ensemble. In the other seat the
forecast is the sign that it tries to beat. Every shift of those forecasts is tried too.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.matches.match import Match
from policies.policy import Policy, checked_distribution, started
from policies.rules import Distribution
from policies.transforms import strict_rows

SIGNIFICANCE = 0.05
MAX_STUDIED = 5_000
# A lookalike must gain this share of what the best predictor gains over chance.
LOOKALIKE_SHARE = 0.8


@dataclass(frozen=True)
class Predictor:
    """How often a policy's best row foresaw a player's move.

    `p_value` is the chance that any of the rows tried does so well against random play.
    """

    policy: str
    counter: bool
    shift: int
    hit_rate: float
    p_value: float

    @property
    def row(self) -> str:
        """The row of an ensemble that plays on this forecast."""
        name = f"Counter({self.policy})" if self.counter else self.policy
        return f"{name} +{self.shift}" if self.shift else name

    @property
    def significant(self) -> bool:
        """Whether luck is an unlikely explanation."""
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Predictability:
    """One player's predictors, the best first.

    The best hit rate is flattered by hindsight. `holdout_rate` is not: it is the second half's
    hit rate of the row that was best in the first half. `resembles` is the policy whose own
    moves fit best, if any fits; `also_fit` names those that this match cannot tell from it.
    """

    predictors: tuple[Predictor, ...]
    rows_tried: int
    chance: float
    holdout_rate: float | None
    resembles: Predictor | None
    also_fit: tuple[str, ...] = ()


def predictability(match: Match, policies: Mapping[str, Policy]) -> list[Predictability]:
    """Each seat's predictability over the match's first `MAX_STUDIED` rounds."""
    rules = match.rules
    chance = float(rules.equilibrium.max())
    usable = {name: policy for name, policy in policies.items() if policy.supports(rules.signs)}
    if not (match.rounds and usable):
        return [Predictability((), 0, chance, None, None)] * 2

    plays = np.array([[_follow(p, match, seat) for seat in (0, 1)] for p in usable.values()])
    results = []
    for seat in (0, 1):
        targets = plays[:, 1 - seat] @ (rules.payoff > 0)
        forecasts = strict_rows(np.stack([targets, plays[:, seat]], axis=1))
        moves = np.frombuffer(match.moves[seat][:MAX_STUDIED], np.uint8).astype(int)
        rounds = np.arange(len(moves))
        hits = [forecasts[..., rounds, (moves - k) % rules.signs] for k in range(rules.signs)]
        results.append(_judge(list(usable), np.stack(hits, axis=1), chance))
    return results


def _follow(policy: Policy, match: Match, seat: int) -> Distribution:
    """What the policy would have played in that seat, before each round."""
    running = started(policy, match.rules, np.random.default_rng(seat))
    plays = np.empty((min(match.rounds, MAX_STUDIED), match.rules.signs))
    for play, mine, theirs in zip(plays, match.moves[seat], match.moves[1 - seat], strict=False):
        play[:] = checked_distribution(running.predict(), match.rules, running)
        running.update(mine, theirs)
    return plays


def _judge(names: list[str], hits: NDArray[np.float64], chance: float) -> Predictability:
    """Rank `hits[policy, shift, counter, round]`, in which equal forecasts share a hit."""
    from scipy.special import bdtrc

    rounds = hits.shape[-1]
    totals = hits.sum(axis=-1).round(6)

    def predictor(policy: int, shift: int, counter: int) -> Predictor:
        total = float(totals[policy, shift, counter])
        # Random moves make the hits binomial. Bonferroni's factor allows for the rows tried.
        p_value = min(1.0, totals.size * float(bdtrc(int(total) - 1, rounds, chance)))
        return Predictor(names[policy], bool(counter), shift, total / rounds, p_value)

    ranked = [predictor(n, *divmod(int(rows.argmax()), 2)) for n, rows in enumerate(totals)]
    ranked.sort(key=lambda p: (-p.hit_rate, p.shift, not p.counter))

    nearest = int(totals[:, 0, 1].argmax())
    lookalike = predictor(nearest, 0, 1)
    close = lookalike.hit_rate - chance >= LOOKALIKE_SHARE * (ranked[0].hit_rate - chance)
    resembles = lookalike if close and lookalike.significant else None
    # Against an easy opponent all strong bots play alike. A paired test finds who is set apart.
    gaps = hits[nearest, 0, 1] - hits[:, 0, 1]
    tied = np.flatnonzero(gaps.sum(axis=1) <= 2 * np.sqrt((gaps**2).sum(axis=1)))
    also_fit = [
        n for n in sorted(tied, key=lambda n: -totals[n, 0, 1]) if resembles and n != nearest
    ]

    earlier, later = np.split(hits.reshape(-1, rounds), [rounds // 2], axis=1)
    holdout = float(later[earlier.sum(axis=1).argmax()].mean()) if rounds > 1 else None
    return Predictability(
        tuple(ranked), totals.size, chance, holdout, resembles, tuple(names[n] for n in also_fit)
    )
