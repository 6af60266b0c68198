"""One measured figure, and the runs that strength figures come from."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena import Evaluation, load_player
from arena.measuring.evaluation import played
from arena.measuring.stats.intervals import Sample, student_interval
from arena.players.pools import load_opponents
from arena.running.options import DEFAULTS_AND_HELP
from arena.running.run import Run

STORE = Path(".bench/matches.db")
# Keep this seed for reporting: train and tune on others.
SEED = 20_270_101


class Figure(NamedTuple):
    """A value with its 95% interval and sample size, and the target that it is held to."""

    measure: str
    value: float
    form: str
    interval: tuple[float, float] | None = None
    matches: int | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        """Whether the value is on the wrong side of its target."""
        too_low = self.at_least is not None and self.value < self.at_least
        too_high = self.at_most is not None and self.value > self.at_most
        return bool(too_low or too_high)  # NumPy's floats give NumPy's booleans.


def run(
    player: Any, against: Any, games: int, scale: float, score_only: bool = False, **options: Any
) -> Evaluation:
    """Evaluate on the benchmark's seeds, playing only what the store lacks.

    With `score_only`, a match ends once it is decided, so its margin means nothing.
    """
    STORE.parent.mkdir(exist_ok=True)
    games = max(round(games * scale), 1)
    defaults = {name: default for name, (default, _) in DEFAULTS_AND_HELP.items()}
    settings: Any = defaults | {"seed": SEED, "store": STORE} | options
    players, opponents = [load_player(player)], load_opponents(against, settings["signs"])
    return played(Run("evaluation", players, opponents, games, settings, score_only=score_only))


def score_of(measure: str, result: Evaluation, at_least: float | None = None) -> Figure:
    """An evaluation's match score, with the luck out."""
    score, interval = min(result.adjusted_score, 1), result.record.adjusted_score_interval
    return Figure(measure, score, ".3f", interval, len(result.matches), at_least)


def margins(result: Evaluation) -> Sample:
    """An evaluation's margins with the luck out: a row for each game."""
    return np.reshape([match.adjusted_margin for match in result.matches], (result.games, -1))


def margin_of(measure: str, result: Evaluation, at_least: float | None = None) -> Figure:
    """Their mean, with Student's interval. That of `evaluate` is safer, but far wider."""
    sample = margins(result)
    return Figure(measure, sample.mean(), "z.1f", student_interval(sample), sample.size, at_least)
