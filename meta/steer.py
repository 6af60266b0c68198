"""Beating a bot that no forecast can beat, by leading it astray."""

import math
from collections.abc import Sequence

import numpy as np

from meta.forecaster import Forecaster, noted_forecast
from meta.pool import RowLabel
from meta.selector import Selector, started_selector
from policies.policy import Policy, started
from policies.ranges import AnyNumber, Share
from policies.rules import Distribution, Rules


class Steer(Selector):
    """Follows a forecaster, but plays the policy `answer` while the opponent looks like `suspect`.

    Geometry slips back to random play under a best reply. Anti-geometry earns less each
    round but keeps it off balance, which no score of a single round can show.

    Args:
        forecaster: What to follow otherwise.
        suspect: The policy that the opponent may be running.
        answer: What to play against it.
        evidence: The log likelihood by which the suspect must explain the opponent's moves
            better than random play does.
        doubt: The log likelihood by which the forecaster may still do better than the suspect.
        decay: The share of both that is kept each round.
    """

    def __init__(
        self,
        forecaster: Forecaster,
        suspect: Policy,
        answer: Policy,
        evidence: AnyNumber = 0.3,
        doubt: AnyNumber = 1.0,
        decay: Share = 0.997,
    ) -> None:
        self.forecaster = forecaster
        self.suspect = suspect
        self.answer = answer
        self.evidence = evidence
        self.doubt = doubt
        self.decay = decay

    def supports(self, signs: int) -> bool:
        return self.forecaster.supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        self._watching = self.suspect.supports(rules.signs) and self.answer.supports(rules.signs)
        if self._watching:
            self._suspect = started(self.suspect, rules, rng)
            self._answer = started(self.answer, rules, rng)
        self._suspect_fit = self._forecast_fit = 0.0
        self._steering = False

    def select(self, rows: Distribution) -> Distribution:
        self._forecast = self.last_forecast = noted_forecast(self._inner, rows)
        return self._answer.predict() if self._steering else self._inner.reply(self._forecast)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._inner.update(rows, mine, theirs)
        if not self._watching:
            return
        self._suspect_fit = self._refit(self._suspect_fit, self._suspect.predict()[theirs])
        self._forecast_fit = self._refit(self._forecast_fit, self._forecast[theirs])
        self._steering = self._suspect_fit > max(self.evidence, self._forecast_fit - self.doubt)
        self._suspect.update(theirs, mine)
        self._answer.update(mine, theirs)

    def explain(self) -> dict[str, str]:
        if self._steering:
            return {"selector": "Steer", "row": self.answer.label()}
        return self._inner.explain()

    def _refit(self, fit: float, chance: float) -> float:
        return self.decay * fit + math.log(self.rules.signs * chance + 1e-6)
