"""Playing training games, and cutting them into samples."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.league import LEAGUE_SEEDS
from arena.matches.referee import play_match
from arena.players.named_pools import POOLS
from arena.players.names import LEAGUE_PREFIX
from meta.ensemble import Ensemble
from meta.forecaster import Forecaster
from meta.mixer import Mixer
from meta.pool import RowLabel
from meta.presets import champion_pool
from meta.selector import started_selector
from meta.track_records import TrackRecords
from meta.trained import TrainedSelector
from policies.rules import Distribution, Rules

ROSHAMBO_SHARE = 0.28
# Opponents react to how we play, so the games range from nearly random to always the best reply.
SHARPNESSES = (3.0, 10.0, 30.0, 30.0, 100.0, 100.0)
VOTE_SCALE = 127


class Sample(NamedTuple):
    """The network's inputs before a round, and the move that they then played."""

    records: Distribution
    votes: Distribution
    last_moves: Distribution
    theirs: int


class Recorder(Forecaster):
    """Plays by a forecaster, and writes each round's votes into `log`, a byte a number."""

    def __init__(self, forecaster: Forecaster, sharpness: float, log: dict[str, Any]) -> None:
        self.forecaster = forecaster
        self.sharpness = sharpness
        self.log = log

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        self.log.update(votes=[], counters=[label.counter for label in labels])

    def forecast(self, rows: Distribution) -> Distribution:
        self.log["votes"].append(np.rint(rows @ self.rules.payoff * VOTE_SCALE).astype(np.int8))
        return self._inner.forecast(rows)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._inner.update(rows, mine, theirs)


def training_opponent(rng: np.random.Generator) -> str:
    """The name of a bot from `roshambo-train`, or of one from the league's training seeds."""
    if rng.random() < ROSHAMBO_SHARE:
        return str(rng.choice(POOLS["roshambo-train"].names()))
    seeds = LEAGUE_SEEDS["train"]
    return f"{LEAGUE_PREFIX}{seeds[rng.integers(len(seeds))]}"


def record_game(path: Path, weights: str, seed: Sequence[int]) -> None:
    """Play a training opponent with these weights, or else with the mixer, and save the game."""
    rng = np.random.default_rng(seed)
    opponent = training_opponent(rng)
    log: dict[str, Any] = {}
    forecaster = TrainedSelector(weights) if weights else Mixer()
    player = Ensemble(champion_pool(), Recorder(forecaster, rng.choice(SHARPNESSES), log))
    match = play_match(player, opponent, seed=int(rng.integers(2**48)))
    np.savez(path, moves=[list(moves) for moves in match.moves], **log)


def draw_samples(path: Path, count: int, rng: np.random.Generator) -> list[Sample]:
    """Random rounds of a saved game."""
    with np.load(path) as game:
        votes = game["votes"] / np.float32(VOTE_SCALE)
        moves = game["moves"].T.tolist()
        records = TrackRecords([RowLabel("", counter) for counter in game["counters"]])
    chosen = set(rng.permutation(len(moves))[:count].tolist())
    samples = []
    for index, (mine, theirs) in enumerate(moves):
        if index in chosen:
            now = votes[index].copy()
            samples.append(Sample(records.read(now), now, records.last_moves, theirs))
        records.update(votes[index], mine, theirs)
    return samples
