"""Running many selectors over the rows of one recorded match. This is a worker's task."""

import hashlib
import math
import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.running.match import Match
from arena.running.referee import describe
from arena.studying.lab.rows import cache_file, cached_rows, computed_rows
from arena.studying.lab.running import forecasting_part
from meta.pool import Pool
from meta.selector import Selector, started_selector
from policies.policy import checked_distribution
from policies.rules import Distribution

LEAST_CHANCE = 1e-6
"""A forecast counts as giving the move played at least this, so that no loss is infinite."""


class Setup(NamedTuple):
    """What is the same for every match. `frozen` holds the pool and the named selectors."""

    frozen: bytes
    pool_fingerprint: str
    seed: int
    cache: Path | None


def try_out(setup: Setup, match: Match, seats: Sequence[int], origin: str) -> Distribution:
    """Each selector's expected margin and log loss (or NaN), averaged over those seats."""
    # A selector's prints must not spoil the JSON.
    with redirect_stdout(sys.stderr):
        return np.mean([_from_seat(setup, match, seat, origin) for seat in seats], axis=0)


def _from_seat(setup: Setup, match: Match, seat: int, origin: str) -> list[tuple[float, float]]:
    pool: Pool
    pool, selectors = pickle.loads(setup.frozen)
    rules, mine, theirs = replace(match.rules), match.moves[seat], match.moves[1 - seat]
    # Seeded by the moves, so that no figure depends on what else is screened, or in what order.
    digest = hashlib.sha256(f"{setup.seed} {rules} ".encode() + mine + theirs).digest()
    seed = int.from_bytes(digest[:8])
    with _blamed("the pool", origin):
        pool.start(rules, np.random.default_rng([seed, 0]))
    entries = {}
    for name, selector in selectors.items():
        with _blamed(name, origin):
            rng = np.random.default_rng([seed, 1])
            entries[name] = _Entry(started_selector(selector, rules, rng, pool.labels))
    if setup.cache:
        key = hashlib.sha256(setup.pool_fingerprint.encode() + digest).hexdigest()[:32]
        chunks = cached_rows(pool, mine, theirs, cache_file(setup.cache, key))
    else:
        chunks = computed_rows(pool, mine, theirs)
    done = 0
    with _blamed("the pool", origin):
        for chunk in chunks:
            rounds = slice(done, done := done + len(chunk))
            for name, entry in entries.items():
                with _blamed(name, origin):
                    # A copy each, since a selector may write into its rows.
                    entry.run(chunk.copy(), mine[rounds], theirs[rounds])
    return [(entry.margin, entry.loss / done) for entry in entries.values()]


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


@contextmanager
def _blamed(name: str, origin: str) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        raise ArenaError(f"{name} failed on {origin}: {describe(error)}") from error
