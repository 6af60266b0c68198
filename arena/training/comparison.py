"""The closing comparison of new weights with old."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.measuring.stats.intervals import Interval, bounded_interval, student_interval
from arena.players.player import PolicyPlayer
from arena.running.runner import Fixture, run_fixtures
from arena.showing.progress import progress_bar
from arena.training.data import TrainingData
from arena.training.logs import GameLog
from arena.training.validation import forecast_scores
from arena.training.weights import with_weights
from policies.rules import Rules


class Change(NamedTuple):
    """A mean over the same `games` with old and new weights, and the interval of new less old."""

    old: float
    new: float
    interval: Interval | None
    games: int


def compare_forecasts(old: str, new: str, logs: Sequence[GameLog]) -> dict[str, Change]:
    """Log loss and hit rate over every round of those games."""
    before, after = (forecast_scores(weights, logs).T for weights in (old, new))
    return {"log_loss": _change(before[0], after[0]), "hit_rate": _change(before[1], after[1])}


def compare_play(
    old: str, new: str, data: TrainingData, games: int, jobs: int | None, progress: bool
) -> dict[str, Change]:
    """Match score and margin, with both weights on the same opponents and fresh seeds."""
    trainee, rules = data.trainee, Rules(rounds=data.rounds)
    players = [PolicyPlayer(trainee.name, with_weights(trainee.policy, w)) for w in (old, new)]
    fixtures = [
        Fixture(player, opponent, rules, seed)
        for opponent, seed in data.comparison_games(games)
        for player in players
    ]
    if not fixtures:
        return {}
    scores, margins = np.zeros((2, len(fixtures)))
    bar = progress_bar(progress, len(fixtures), "matches, old weights and new")
    with closing(run_fixtures(fixtures, jobs=jobs)) as running, bar as advance:
        for index, match in running:
            scores[index], margins[index] = match.score, match.margin
            advance()
    interval = bounded_interval((scores[1::2] - scores[::2])[:, None], (-1, 1))
    return {
        "score": _change(scores[::2], scores[1::2])._replace(interval=interval),
        "margin": _change(margins[::2], margins[1::2]),
    }


def _change(old: NDArray[np.float64], new: NDArray[np.float64]) -> Change:
    interval = student_interval((new - old)[:, None])
    return Change(float(old.mean()), float(new.mean()), interval, len(old))
