"""Which policies would have predicted a player, and which of them the player resembles."""

from dataclasses import dataclass, replace

import numpy as np

from arena.studying.explaining.forecasts import Forecasts, row_name
from arena.studying.explaining.luck import SIGNIFICANCE, chance_of_hits, is_tied

# A lookalike must gain this share of what the best predictor gains over chance.
LOOKALIKE_SHARE = 0.8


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
    for row in best_rows:
        key, this = found.of_row(*row).tobytes(), predictor(*row)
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
