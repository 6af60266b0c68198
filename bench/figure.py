"""One measured figure, and the runs that strength figures come from."""

from pathlib import Path
from typing import Any, NamedTuple

from arena import Evaluation, evaluate

STORE = Path(".bench/matches.db")
# Keep this seed for reporting: train and tune on others.
SEED = 20_261_226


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


def run(player: Any, against: Any, games: int, scale: float, **options: Any) -> Evaluation:
    """Evaluate on the benchmark's seeds, playing only what the store lacks."""
    STORE.parent.mkdir(exist_ok=True)
    games = max(round(games * scale), 1)
    return evaluate(player, against, games=games, seed=SEED, store=STORE, **options)


def score_of(measure: str, result: Evaluation, at_least: float | None = None) -> Figure:
    """An evaluation's match score."""
    interval = result.record.score_interval
    return Figure(measure, result.score, ".3f", interval, len(result.matches), at_least)


def margin_of(measure: str, result: Evaluation, at_least: float | None = None) -> Figure:
    """An evaluation's mean margin."""
    interval = result.record.margin_interval
    return Figure(measure, result.mean_margin, "z.1f", interval, len(result.matches), at_least)
