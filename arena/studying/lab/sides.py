"""Recorded matches as the sides that `screen`, `dataset` and `train` learn from."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import chdir, closing
from typing import Any, NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.running.match import Match
from arena.running.workers import checked_jobs, in_workers
from arena.showing.progress import progress_bar
from arena.showing.text import counted
from arena.studying.readers import Games, read_games, seat_of, skipped_lines


class Sides(NamedTuple):
    """A recorded match, the seats that are ours in it, and where it came from."""

    match: Match
    seats: tuple[int, ...]
    origin: str


def read_sides(
    recorded: Games,
    seat: int | None,
    team: str | None,
    *,
    both: bool = False,
    three_signs_only: bool = False,
    **reading: Any,
) -> tuple[list[Sides], list[str]]:
    """The usable matches, and notes on the others.

    Without a seat or a team, both seats are ours; but only seat 0 in a match that the arena
    played, unless `both`. `reading` goes to `read_games`.
    """
    if seat not in (None, 0, 1):
        raise ArenaError(f"seat must be 0 or 1, not {seat!r}")
    if seat is not None and team is not None:
        raise ArenaError("give a seat or a team, not both")
    games, skipped, _ = read_games(recorded, **reading)
    usable, reasons = [], Counter[str]()
    for game in games:
        ours = seat if team is None else seat_of(game, team)
        if team is not None and ours is None:
            reasons[f"without the team {team!r:.80}"] += 1
        elif not game.match.rounds:
            reasons["without a complete round"] += 1
        elif three_signs_only and game.match.rules.signs != 3:
            reasons["with more than three signs"] += 1
        else:
            by_default = (0, 1) if both or game.match.seed is None else (0,)
            usable.append(Sides(game.match, by_default if ours is None else (ours,), game.origin))
    left_out = [f"{counted(count, 'match')} {why}" for why, count in reasons.items()]
    if not usable:
        raise ArenaError(f"there is no match to use, only {' and '.join(left_out)}; give others")
    return usable, [*(f"Left out: {text}." for text in left_out), *skipped_lines(skipped)]


def each_match(
    work: Callable[[Sides], Any], matches: Sequence[Sides], jobs: int | None, progress: bool
) -> list[Any]:
    """`work` on each match. One job works in this process, where a debugger can."""
    if (jobs := min(checked_jobs(jobs), len(matches))) > 1:
        answers = in_workers(_in_folder, matches, (os.getcwd(), work), jobs=jobs)
    else:
        answers = (work(sides) for sides in matches)
    results = []
    with closing(answers), progress_bar(progress, len(matches), "recorded matches") as advance:
        for answer in answers:
            results.append(answer)
            advance()
    return results


def _in_folder(setup: tuple[str, Callable[[Sides], Any]], sides: Sides) -> Any:
    """A user's code finds its files in a worker as it does here."""
    folder, work = setup
    with chdir(folder):
        return work(sides)


def held_out(
    moves: Sequence[tuple[bytes, bytes]], share: float, rng: np.random.Generator
) -> list[bool]:
    """Marks about that share of the matches with these moves: at least one, but never all.

    A match that is given twice, in either order of seats, stays on one side.
    """
    distinct = list(dict.fromkeys(map(frozenset, moves)))
    count = min(max(round(share * len(distinct)), 1), len(distinct) - 1)
    chosen = {distinct[index] for index in rng.permutation(len(distinct))[:count]}
    return [frozenset(each) in chosen for each in moves]
