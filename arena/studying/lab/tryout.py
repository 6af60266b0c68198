"""Running many selectors over the rows of one recorded match. This is a worker's task."""

import math
import pickle
import tempfile
from dataclasses import replace

import numpy as np

from arena.studying.lab.rows import RowCache, blamed
from arena.studying.lab.running import forecasting_part
from arena.studying.lab.sides import Sides
from meta.selector import Selector, started_selector
from policies.policy import checked_distribution
from policies.rules import Distribution

LEAST_CHANCE = 1e-6
"""A forecast counts as giving the move played at least this, so that no loss is infinite."""


def try_out(setup: tuple[RowCache, bytes], sides: Sides) -> Distribution:
    """Each pickled selector's expected margin and log loss (or NaN), averaged over our seats."""
    with tempfile.TemporaryDirectory(prefix="rps-rows-") as scratch:
        return np.mean([_from_seat(*setup, sides, seat, scratch) for seat in sides.seats], axis=0)


def _from_seat(
    cache: RowCache, frozen: bytes, sides: Sides, seat: int, scratch: str
) -> list[tuple[float, float]]:
    file = cache.of_side(sides, seat, scratch)
    rules, labels, entries = replace(sides.match.rules), file.labels, {}
    for name, selector in pickle.loads(frozen).items():
        with blamed(name, sides.origin):
            rng = np.random.default_rng([cache.side_seed(sides.match, seat), 1])
            entries[name] = _Entry(started_selector(selector, rules, rng, labels))
    for chunk, mine, theirs in file.chunks():
        rows = chunk / chunk.sum(axis=2, keepdims=True, dtype=float)
        for name, entry in entries.items():
            with blamed(name, sides.origin):
                # A copy each, since a selector may write into its rows.
                entry.run(rows.copy(), mine, theirs)
    return [(entry.margin, entry.loss / file.rounds) for entry in entries.values()]


class _Entry:
    """A started selector, with its expected margin and its summed log loss so far."""

    def __init__(self, selector: Selector) -> None:
        self.selector = selector
        self.margin = self.loss = 0.0
        self._forecaster: Selector | None = None
        self._new = True

    def run(self, chunk: Distribution, mine: bytes, theirs: bytes) -> None:
        selector, rules = self.selector, self.selector.rules
        plays, forecasts = np.empty((2, len(chunk), rules.signs))
        for step, rows in enumerate(chunk):
            play = selector.select(rows)
            if self._new:
                checked_distribution(play, rules, selector)
                self._forecaster, self._new = forecasting_part(selector), False
            plays[step] = play
            if self._forecaster:
                forecasts[step] = self._forecaster.last_forecast
            selector.update(rows, mine[step], theirs[step])
        moves = np.frombuffer(theirs, np.uint8)
        self._check(plays)
        self.margin += float((plays * rules.payoff.T[moves]).sum())
        if self._forecaster:
            self._check(forecasts)
            chances = forecasts[np.arange(len(moves)), moves]
            self.loss -= float(np.log(np.maximum(chances, LEAST_CHANCE)).sum())
        else:
            self.loss = math.nan

    def _check(self, answers: Distribution) -> None:
        sound = (abs(answers.sum(axis=1) - 1) < 1e-5) & (answers.min(axis=1) > -1e-9)
        for answer in answers[~sound]:
            checked_distribution(answer.tolist(), self.selector.rules, self.selector)
