"""What each policy would have foreseen of a player's moves.

Each policy follows the match from both seats. In a player's own seat its likeliest move is a
forecast of that player, which is the row `Counter(policy)` of an ensemble. In the other seat the
forecast is the sign that it tries to beat. Every shift of those forecasts is tried too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.running.match import Match
from policies.policy import Policy, checked_distribution, started
from policies.rules import Distribution, Rules
from policies.transforms import strict_rows

MAX_STUDIED = 5_000

Plays = dict[str, Distribution]
"""By a policy's name, what it would have played in one seat before each round."""


def row_name(policy: str, counter: bool, shift: int) -> str:
    """The name that an ensemble gives that row."""
    name = f"Counter({policy})" if counter else policy
    return f"{name} +{shift}" if shift else name


@dataclass(frozen=True)
class Forecasts:
    """`chances[policy, counter, round, sign]` of a player's `moves`, before any shift.

    The tables that it gives are indexed by `[policy, shift, counter, round]`.
    """

    names: Sequence[str]
    chances: Distribution
    moves: NDArray[np.uint8]
    rules: Rules

    @cached_property
    def hits(self) -> NDArray[np.float64]:
        """Whether each row foresaw each move. Equal forecasts share a hit."""
        return self._scored(self.rules.pure)

    @cached_property
    def payoffs(self) -> NDArray[np.float64]:
        """What each row would have scored in each round, by playing what beats its forecast."""
        return self._scored(self.rules.replies @ self.rules.payoff)

    def of_row(self, policy: int, shift: int, counter: int) -> Distribution:
        """One row's forecasts."""
        return np.roll(self.chances[policy, counter], shift, axis=-1)

    def _scored(self, worth: Distribution) -> NDArray[np.float64]:
        """The mean of `worth[forecast, move]`."""
        shifted = [np.roll(worth, -k, axis=0).T[self.moves] for k in range(self.rules.signs)]
        return np.stack([np.einsum("pcrs,rs->pcr", self.chances, each) for each in shifted], 1)


def follow_all(policies: Mapping[str, Policy], match: Match, seat: int) -> Plays:
    """The plays in that seat of each policy that has the match's number of signs."""
    return {
        name: _follow(policy, match, seat)
        for name, policy in policies.items()
        if policy.supports(match.rules.signs)
    }


def forecasts(match: Match, seat: int, own: Plays, other: Plays) -> Forecasts:
    """The forecasts of a seat, from the plays in it and in the other seat.

    A policy that was not followed in the other seat has no opinion from there.
    """
    rules = match.rules
    moves = np.frombuffer(match.moves[seat][:MAX_STUDIED], np.uint8)
    chances = np.ones((len(own), 2, len(moves), rules.signs))
    for pair, (name, plays) in zip(chances, own.items(), strict=True):
        pair[1] = plays
        if name in other:
            pair[0] = other[name] @ (rules.payoff > 0)
    return Forecasts(list(own), strict_rows(chances), moves, rules)


def _follow(policy: Policy, match: Match, seat: int) -> Distribution:
    rules = match.rules
    running = started(policy, rules, np.random.default_rng(seat))
    plays = np.empty((min(match.rounds, MAX_STUDIED), rules.signs))
    shape = plays.shape[1:]
    for play, mine, theirs in zip(plays, match.moves[seat], match.moves[1 - seat], strict=False):
        answer = running.predict()
        # Checking every answer apart would cost more than most policies do.
        is_array = getattr(answer, "shape", None) == shape
        play[:] = answer if is_array else checked_distribution(answer, rules, running)
        running.update(mine, theirs)
    for play in plays[~((abs(plays.sum(axis=1) - 1) < 1e-5) & (plays.min(axis=1) > -1e-9))]:
        checked_distribution(play, rules, running)
    return plays
