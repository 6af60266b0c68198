"""Which policies would have predicted a player, and which of them the player resembles.

Each policy follows the match from both seats. In a player's own seat its likeliest move is a
forecast of that player, which is the row `Counter(policy)` of an ensemble. In the other seat the
forecast is the sign that it tries to beat. Every shift of those forecasts is tried too.
"""

from dataclasses import dataclass, replace

import numpy as np

from arena.running.match import Match
from arena.studying.explaining.luck import SIGNIFICANCE, chance_of_hits, is_tied
from arena.studying.replaying import check_plays
from policies.policy import Policy, checked_distribution, started
from policies.rules import Distribution
from policies.transforms import strict_rows

MAX_STUDIED = 5_000
# A lookalike must gain this share of what the best predictor gains over chance.
LOOKALIKE_SHARE = 0.8

Plays = dict[str, Distribution]
"""By a policy's name, what it would have played in one seat before each round."""


def row_name(policy: str, counter: bool, shift: int) -> str:
    """The name that an ensemble gives that row."""
    name = f"Counter({policy})" if counter else policy
    return f"{name} +{shift}" if shift else name


@dataclass(frozen=True)
class Predictor:
    """How often a policy's best row foresaw a player's move.

    `p_value` is the chance that any of the rows tried does as well against random play.
    `margin` is what the row would have scored against those moves. `same_as` names the rows
    of other policies that made the very same forecasts.
    """

    policy: str
    counter: bool
    shift: int
    hit_rate: float
    p_value: float
    margin: float = 0.0
    same_as: tuple[str, ...] = ()

    @property
    def row(self) -> str:
        """The row of an ensemble that plays on this forecast."""
        return row_name(self.policy, self.counter, self.shift)

    @property
    def significant(self) -> bool:
        """Whether luck is an unlikely explanation."""
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Predictability:
    """One player's predictors, the best first.

    The best hit rate is flattered by hindsight. `holdout_rate` is not: it is the second half's
    hit rate of the row that was best in the first half, over `holdout_rounds`. `resembles` is the
    policy whose own moves fit best, if any fits; `also_fit` names those that this match cannot
    tell from it.
    """

    predictors: tuple[Predictor, ...]
    rows_tried: int
    chance: float
    holdout_rate: float | None
    resembles: Predictor | None
    also_fit: tuple[str, ...] = ()
    holdout_rounds: int = 0

    @property
    def significant(self) -> bool:
        """Whether the best predictor is beyond luck."""
        return any(best.significant for best in self.predictors[:1])

    @property
    def too_short(self) -> bool:
        """Whether even foreseeing every move was within luck."""
        return any(best.hit_rate == 1 and not best.significant for best in self.predictors[:1])


def follow(policy: Policy, match: Match, seat: int) -> Distribution:
    """What it would have played in that seat before each round."""
    rules = match.rules
    running = started(policy, rules, np.random.default_rng(seat))
    plays = np.empty((min(match.rounds, MAX_STUDIED), rules.signs))
    for play, mine, theirs in zip(plays, match.moves[seat], match.moves[1 - seat], strict=False):
        answer = running.predict()
        is_array = getattr(answer, "shape", None) == play.shape
        play[:] = answer if is_array else checked_distribution(answer, rules, running)
        running.update(mine, theirs)
    check_plays(plays, running)
    return plays


class Forecasts:
    """Each row's forecasts of a seat, from the plays in it and in the `other` seat.

    `chances[policy, counter, round, sign]` are before any shift. By `[policy, shift, counter,
    round]`, `hits` says whether a row foresaw the move, where equal forecasts share a hit, and
    `payoffs` what it would have scored.
    """

    def __init__(self, match: Match, seat: int, own: Plays, other: Plays) -> None:
        self.names, self.rules = list(own), (rules := match.rules)
        self.moves = np.frombuffer(match.moves[seat][:MAX_STUDIED], np.uint8)
        # A policy that was not followed in the other seat has no opinion from there.
        chances = np.ones((len(own), 2, len(self.moves), rules.signs))
        for pair, (name, plays) in zip(chances, own.items(), strict=True):
            pair[1] = plays
            if name in other:
                pair[0] = other[name] @ (rules.payoff > 0)
        self.chances = strict_rows(chances)
        self.hits = self._scored(rules.pure)
        self.payoffs = self._scored(rules.replies @ rules.payoff)

    def _scored(self, worth: Distribution) -> Distribution:
        """The mean of `worth[forecast, move]`."""
        shifted = [np.roll(worth, -k, axis=0).T[self.moves] for k in range(self.rules.signs)]
        return np.stack([np.einsum("pcrs,rs->pcr", self.chances, each) for each in shifted], 1)


def predictability(found: Forecasts, dropped: int = 0) -> Predictability:
    """Rank the forecasts of one player. `dropped` counts suspects that were tried and given up."""
    chance, rounds = float(found.rules.equilibrium.max()), len(found.moves)
    if not (rounds and found.names):
        return Predictability((), 0, chance, None, None)
    hits = found.hits
    totals = hits.sum(axis=-1).round(6)
    tried = totals.size + dropped

    def predictor(policy: int, shift: int, counter: int) -> Predictor:
        total = float(totals[policy, shift, counter])
        # Random moves make the hits binomial. Bonferroni's factor allows for the rows tried.
        p_value = min(1.0, tried * chance_of_hits(total, rounds, chance))
        margin = round(float(found.payoffs[policy, shift, counter].sum()), 6)
        return Predictor(found.names[policy], bool(counter), shift, total / rounds, p_value, margin)

    best_rows = [(n, *divmod(int(rows.argmax()), 2)) for n, rows in enumerate(totals)]
    best_rows.sort(key=lambda row: (-totals[row], row[1], not row[2]))
    distinct: dict[bytes, Predictor] = {}
    for policy, shift, counter in best_rows:
        key = np.roll(found.chances[policy, counter], shift, axis=-1).tobytes()
        this = predictor(policy, shift, counter)
        first = distinct.setdefault(key, this)
        if first is not this:
            distinct[key] = replace(first, same_as=(*first.same_as, this.row))
    ranked = tuple(distinct.values())

    nearest = int(totals[:, 0, 1].argmax())
    lookalike = predictor(nearest, 0, 1)
    close = lookalike.hit_rate - chance >= LOOKALIKE_SHARE * (ranked[0].hit_rate - chance)
    resembles = lookalike if close and lookalike.significant else None
    # Against an easy opponent all strong bots play alike. A paired test finds who is set apart.
    tied = [n for n, own in enumerate(hits[:, 0, 1]) if is_tied(hits[nearest, 0, 1], own)]
    rivals = sorted(tied, key=lambda n: -totals[n, 0, 1]) if resembles else []
    also_fit = tuple(found.names[n] for n in rivals if n != nearest)

    earlier, later = np.split(hits.reshape(-1, rounds), [rounds // 2], axis=1)
    holdout = float(later[earlier.sum(axis=1).argmax()].mean()) if rounds > 1 else None
    held_out = later.shape[1] if rounds > 1 else 0
    return Predictability(ranked, tried, chance, holdout, resembles, also_fit, held_out)
