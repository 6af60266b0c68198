"""Screening: compute a pool's rows once over recorded matches, and try many selectors on them."""

import math
import os
import pickle
import tempfile
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from arena.players.player import checked
from arena.studying.lab.entries import (
    STANDARD_SELECTORS,
    dropped_from_host,
    ensemble_in,
    load_host,
    load_selectors,
)
from arena.studying.lab.rows import RowCache, blamed
from arena.studying.lab.running import forecasting_part
from arena.studying.lab.screened import Screening
from arena.studying.lab.sides import Sides, each_match, read_sides
from arena.studying.readers import Columns, Games
from arena.studying.replaying import check_plays
from meta.selector import Selector, started_selector
from policies.policy import checked_distribution
from policies.rules import Distribution
from userland.snapshot import Snapshot

LEAST_CHANCE = 1e-6
"""A forecast counts as giving the move played at least this, so that no loss is infinite."""


def screen(
    recorded: Games,
    selectors: Any = STANDARD_SELECTORS,
    pool: Any = "champion",
    *,
    seat: int | None = None,
    team: str | None = None,
    signs: int | None = None,
    columns: Columns = None,
    moves: Columns = None,
    seed: int = 0,
    jobs: int | None = None,
    cache: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Screening:
    """Run many selectors over recorded matches, computing the pool's rows only once.

    Each selector is told the moves really played, and is scored by what its own play would have
    expected to earn. Recorded opponents cannot react to it, so `rank` the finalists in live play.

    Args:
        recorded: A result, a `Match`, the path of a store, a replay, a CSV or a folder of those,
            or a list of any of these.
        selectors: A list, or a dict by name, of selectors, functions `f(rows, scores)`, texts such
            as "TopRows(decay=0.9)", presets' names for their selectors, and "file.py:name".
        pool: A list of policies and sources, or a policy that holds an ensemble, or its name.
        seat: The seat that the selectors take, 0 or 1. By default it is 0 in matches that the
            arena played, and each in turn in replays and CSVs.
        team: In place of `seat`, the player whose seat they take. Other matches are left out.
        signs: 3, 4 or 5, for a CSV that does not show it.
        columns, moves: A table's columns of moves, and how it writes each sign, as for `explain`.
        seed: The seed of the pool's and the selectors' random draws.
        jobs: The number of worker processes; by default one a core. 1 works in this process.
        cache: A folder that keeps the rows, so that the next screening need not compute them.
        progress: Whether to show a progress bar.

    >>> from arena import play_match
    >>> from meta import MostWins, TopRows, Variants
    >>> from policies import Frequency
    >>> match = play_match("random", "rock")
    >>> screening = screen(match, [TopRows(), MostWins()], [Variants([Frequency()])])
    >>> list(screening.finalists(1))
    ['MostWins']
    """
    host, (named, dropped) = load_host(pool), load_selectors(selectors)
    matches, notes = read_sides(
        recorded, seat, team, signs=signs, columns=columns, moves=moves, progress=progress
    )
    frozen = checked(Snapshot({name: each.clone() for name, each in named.items()}), "a selector")
    rows = RowCache(ensemble_in(host)[1].pool, seed, cache)
    figures = each_match(partial(_try_out, rows, frozen.data), matches, jobs, progress)
    margins, losses = np.moveaxis(np.array(figures, float), 2, 0)
    notes += dropped + dropped_from_host(host)
    origins, rounds = [each.origin for each in matches], max(each.match.rounds for each in matches)
    return Screening(host, named, origins, margins, losses, seed, notes, rounds)


def _try_out(cache: RowCache, frozen: bytes, sides: Sides) -> Distribution:
    """Each pickled selector's expected margin and log loss (or NaN), averaged over our seats."""
    with tempfile.TemporaryDirectory(prefix="rps-rows-") as scratch:
        return np.mean([_from_seat(cache, frozen, sides, s, scratch) for s in sides.seats], axis=0)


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
        check_plays(plays, selector)
        self.margin += float((plays * rules.payoff.T[moves]).sum())
        if self._forecaster:
            check_plays(forecasts, selector)
            chances = forecasts[np.arange(len(moves)), moves]
            self.loss -= float(np.log(np.maximum(chances, LEAST_CHANCE)).sum())
        else:
            self.loss = math.nan
