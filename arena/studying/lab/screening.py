"""Screening: compute a pool's rows once over recorded matches, and try many selectors on them."""

import os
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
from arena.studying.lab.rows import RowCache
from arena.studying.lab.screenings import Screening
from arena.studying.lab.sides import read_sides
from arena.studying.lab.tryout import try_out
from arena.studying.lab.workers import each_done
from arena.studying.readers import Columns, Games
from userland.snapshot import Snapshot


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
    reading: dict[str, Any] = {
        "signs": signs,
        "columns": columns,
        "moves": moves,
        "progress": progress,
    }
    matches, notes = read_sides(recorded, seat, team, **reading)
    frozen = checked(Snapshot({name: each.clone() for name, each in named.items()}), "a selector")
    setup = RowCache(ensemble_in(host)[1].pool, seed, cache), frozen.data
    figures = each_done(try_out, setup, matches, jobs, progress)
    margins, losses = np.moveaxis(np.array(figures, float), 2, 0)
    notes += dropped + dropped_from_host(host)
    origins, rounds = [each.origin for each in matches], max(each.match.rounds for each in matches)
    return Screening(host, named, origins, margins, losses, seed, notes, rounds)
