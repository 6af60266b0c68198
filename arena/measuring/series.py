"""The numbers that the plots and the reports both draw."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.measuring.comparison import Comparison
from arena.measuring.evaluation import Evaluation
from arena.measuring.result import Result
from arena.measuring.stats.record import Record
from arena.measuring.tournament import Tournament
from arena.running.match import Match

EXAMPLES = 6


class Curves(NamedTuple):
    """The margin after each of some `rounds`: the mean of all matches, and a few examples."""

    rounds: NDArray[np.int64]
    mean: NDArray[np.float64]
    examples: list[NDArray[np.int64]]


def records(result: Result) -> dict[str, Record]:
    """A result's lines: its players, the best first, or its opponents, the hardest first."""
    if isinstance(result, Tournament):
        return {standing.name: standing.record for standing in result.standings}
    if isinstance(result, Comparison):
        return {each.player: each.record for each in result.evaluations}
    if isinstance(result, Evaluation):
        return dict(sorted(result.opponents.items(), key=lambda o: (o[1].score, o[1].mean_margin)))
    raise ArenaError(f"a {type(result).__name__} has no standings; give a run's result")


def appearances(result: Result) -> Iterator[tuple[str, int, int]]:
    """Each match under each line that it counts for: the name, its index, and whose seat."""
    seats = (0, 1) if isinstance(result, Tournament) else (0,)
    by_opponent = isinstance(result, Evaluation)
    for index, match in enumerate(result.matches):
        for seat in seats:
            yield match.players[1 if by_opponent else seat], index, seat


def margins(match: Match, rounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """Seat 0's margin after each of those rounds. It stands still after a forfeit."""
    return np.concatenate([[0], match.payoffs.cumsum()])[rounds.clip(max=match.rounds)]


def spread(rounds: int, points: int) -> NDArray[np.int64]:
    """Up to that many rounds, evenly from 0 to the last."""
    return np.linspace(0, rounds, min(points, rounds + 1)).round().astype(np.int64)


def curves(result: Result, most: int, points: int) -> dict[str, Curves]:
    """The margin over time for the first `most` lines of a result."""
    rounds = spread(result.plan.rules.rounds, points)
    lines = dict(list(records(result).items())[:most])
    found = {name: Curves(rounds, np.zeros(len(rounds)), []) for name in lines}
    for name, index, seat in appearances(result):
        if name in found:
            curve = margins(result.matches[index], rounds) * (-1 if seat else 1)
            found[name].mean[:] += curve / lines[name].matches
            if len(found[name].examples) < EXAMPLES:
                found[name].examples.append(curve)
    return found
