"""The games of one training run: which are played, by whom, and which are held out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from arena.errors import ArenaError
from arena.players import Player
from arena.training.games import PlannedGame, planned
from arena.training.opponents import default_opponents, in_turn
from arena.training.recorded import RecordedGames
from arena.training.trainee import Trainee

# Opponents react to how we play, so exploring games range from nearly random to the best reply.
SHARPNESSES = (3.0, 10.0, 30.0, 30.0, 100.0, 100.0)
# What a generator is for, which keeps the draws apart.
TRAINING, VALIDATION, COMPARISON, RECORDED, BATCHES, INITIAL = range(6)


def generator(seed: int, purpose: int, *numbers: int) -> np.random.Generator:
    """The random numbers for one purpose. They owe nothing to what was drawn before."""
    return np.random.default_rng([purpose, *numbers, seed % 2**64])


@dataclass(frozen=True)
class TrainingData:
    """Plans the games. Without `against`, the `games` are against the default opponents."""

    trainee: Trainee
    against: Sequence[Sequence[Player]]
    validation: Sequence[Sequence[Player]]
    recorded: RecordedGames
    games: int
    validation_games: int
    explore: float
    rounds: int
    seed: int

    def __post_init__(self) -> None:
        if not self.validation and not self.recorded.validation:
            raise ArenaError(
                "one recorded match leaves none to validate on; "
                "give two or more, or opponents to play"
            )

    def training_games(
        self, stage: int, share: float, weights: str, untrained: bool
    ) -> list[PlannedGame]:
        """A stage's share of the games, played with those weights."""
        rng = generator(self.seed, TRAINING, stage)
        opponents = in_turn(self.against, rng) if self.against else default_opponents(rng)
        playing = self.trainee.playing(weights)
        games = []
        for opponent in islice(opponents, math.ceil(share * self.games)):
            sharpness = float(rng.choice(SHARPNESSES))
            exploring = self.trainee.exploring(None if untrained else weights, sharpness)
            player = exploring if rng.random() < self.explore else playing
            games.append(planned(player, opponent, self.rounds, int(rng.integers(2**48))))
        return games

    def held_out_games(self, weights: str) -> list[PlannedGame]:
        """The games to validate on. The policy itself plays them, with those weights."""
        rng = generator(self.seed, VALIDATION)
        playing = self.trainee.playing(weights)
        return [
            planned(playing, opponent, self.rounds, int(rng.integers(2**48)))
            for opponent in self._validation_opponents(self.validation_games, rng)
        ]

    def comparison_games(self, count: int) -> Iterator[tuple[Player, int]]:
        """The opponents and fresh seeds on which new weights are compared with old."""
        rng = generator(self.seed, COMPARISON)
        for opponent in self._validation_opponents(count, rng):
            yield opponent, int(rng.integers(2**48))

    def _validation_opponents(self, count: int, rng: np.random.Generator) -> Iterable[Player]:
        return islice(in_turn(self.validation, rng), count) if self.validation else ()
