"""Screening: compute a pool's rows once over recorded matches, and try many selectors on them."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.players.player import checked
from arena.running.executor import default_jobs
from arena.running.match import Match
from arena.showing.progress import progress_bar
from arena.showing.text import counted
from arena.studying.lab.entries import STANDARD_SELECTORS, ensemble_in, load_host, load_selectors
from arena.studying.lab.folders import made_folder
from arena.studying.lab.screenings import Screening
from arena.studying.lab.tryout import Setup, try_out
from arena.studying.readers import Games, Recording, Skipped, recordings, seat_of, skipped_lines
from meta.pool import Pool
from policies.rules import Distribution
from policies.userland.snapshot import Snapshot, fingerprint

Task = tuple[Match, Sequence[int], str]
"""A match, the seats that the selectors take in it, and where it came from."""


def screen(
    recorded: Games,
    selectors: Any = STANDARD_SELECTORS,
    pool: Any = "champion",
    *,
    seat: int | None = None,
    team: str | None = None,
    signs: int | None = None,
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
    if seat not in (None, 0, 1):
        raise ArenaError(f"seat must be 0 or 1, not {seat!r}")
    if seat is not None and team is not None:
        raise ArenaError("give a seat or a team, not both")
    if jobs is not None and jobs < 1:
        raise ArenaError(f"jobs must be at least 1, not {jobs}")
    host, named = load_host(pool), load_selectors(selectors)
    sources = Pool(ensemble_in(host)[1].pool)
    tasks, notes = _tasks(recorded, seat, team, signs)
    snapshot = Snapshot((sources, {name: each.clone() for name, each in named.items()}))
    frozen = checked(snapshot, "a selector").data
    folder = made_folder(cache) if cache else None
    setup = Setup(frozen, fingerprint(sources) if cache else "", seed, folder)
    figures = []
    with progress_bar(progress, len(tasks), "matches") as advance:
        for each in _tried(setup, tasks, min(jobs or default_jobs(), len(tasks))):
            figures.append(each)
            advance()
    margins, losses = np.moveaxis(np.array(figures, float), 2, 0)
    return Screening(host, named, [origin for *_, origin in tasks], margins, losses, seed, notes)


def _tasks(
    recorded: Games, seat: int | None, team: str | None, signs: int | None
) -> tuple[list[Task], list[str]]:
    """The matches to screen on, and notes on those left out."""
    skipped: list[Skipped] = []
    tasks: list[Task] = []
    empty = strangers = 0
    for recording in recordings(recorded, signs=signs, skipped=skipped):
        if not (seats := _seats(recording, seat, team)):
            strangers += 1
        elif not recording.match.rounds:
            empty += 1
        else:
            tasks.append((recording.match, seats, recording.origin or f"match {len(tasks) + 1}"))
    reasons = {"without a complete round": empty, f"without {team!r:.80}": strangers}
    left_out = [f"{counted(count, 'match')} {why}" for why, count in reasons.items() if count]
    if not tasks:
        raise ArenaError(f"there is nothing to screen on, only {' and '.join(left_out)}")
    return tasks, [*(f"Left out: {text}." for text in left_out), *skipped_lines(skipped)]


def _seats(recording: Recording, seat: int | None, team: str | None) -> Sequence[int]:
    if team is not None:
        seat = seat_of(recording, team)
        return () if seat is None else (seat,)
    if seat is not None:
        return (seat,)
    return (0, 1) if recording.match.seed is None else (0,)


def _tried(setup: Setup, tasks: list[Task], jobs: int) -> Iterator[Distribution]:
    from joblib import Parallel, delayed

    try:
        yield from Parallel(jobs, return_as="generator")(
            delayed(try_out)(setup, *task) for task in tasks
        )
    except BrokenExecutor as error:
        raise ArenaError(
            "a worker died, by a crash or for lack of memory; screen with 1 job to see where"
        ) from error
