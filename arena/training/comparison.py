"""The closing comparison of new weights with old."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from arena.measuring.stats.intervals import Estimate, Interval
from arena.measuring.stats.paired import METRICS, Difference, judged
from arena.players.player import PolicyPlayer
from arena.running.runner import Fixture, run_fixtures
from arena.showing.progress import Cost, progress_bar
from arena.studying.lab.rows import RowFile
from arena.training.data import TrainingData
from arena.training.validation import forecast_scores
from arena.training.weights import with_weights
from policies.rules import Rules


class Change(NamedTuple):
    """A mean over the same `games` with old and new weights.

    The `interval` and the standard `error` are those of new less old.
    """

    old: float
    new: float
    interval: Interval | None
    games: int
    error: float | None


def compare_forecasts(old: str, new: str, logs: Sequence[RowFile]) -> dict[str, Change]:
    """Log loss and hit rate over every round of those games."""
    scores = (forecast_scores(weights, logs).T for weights in (old, new))
    changes = {}
    for metric, before, after in zip(("log_loss", "hit_rate"), *scores, strict=True):
        _, error, interval = Estimate.of(after - before, None)
        changes[metric] = Change(
            float(before.mean()), float(after.mean()), interval, len(logs), error
        )
    return changes


def compare_play(
    old: str, new: str, data: TrainingData, games: int, jobs: int | None, progress: bool, cost: Cost
) -> dict[str, Change]:
    """Match score and margin with the luck taken out, on the same opponents and fresh seeds."""
    trainee, rules = data.trainee, Rules(rounds=data.rounds)
    players = [PolicyPlayer(trainee.name, with_weights(trainee.policy, w)) for w in (old, new)]
    fixtures = [
        Fixture(player, opponent, rules, seed)
        for opponent, seed in data.comparison_games(games)
        for player in players
    ]
    if not fixtures:
        return {}
    played = {}
    bar = progress_bar(progress, len(fixtures), "matches, old weights and new", cost=cost)
    with closing(run_fixtures(fixtures, jobs=jobs)) as running, bar as advance:
        for index, match in running:
            played[index] = match
            advance()
    before, after = ([played[i] for i in range(first, len(played), 2)] for first in (0, 1))
    gain = Difference.between(after, before)._asdict()
    changes = {}
    for metric in METRICS:
        was, now = (float(judged(matches, 1)[metric].mean()) for matches in (before, after))
        interval, error = gain[f"{metric}_interval"], gain[f"{metric}_error"]
        changes[metric] = Change(was, now, interval, len(after), error)
    return changes
