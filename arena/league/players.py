"""League policies built from guessers, layers and forecasters."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from arena.league.forecasters import MoveModel, normalised
from arena.league.guessers import PastGuesser
from arena.league.layers import ROTATIONS, Layer
from arena.league.past import PastPolicy
from policies.rules import Distribution, Rules

THIRDS = [cmath.exp(2j * math.pi * move / 3) for move in range(3)]


class GuessingPolicy(PastPolicy):
    """The base of policies that choose among the guesses of their `guessers`."""

    guessers: Sequence[PastGuesser]

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._guessers = [guesser.started(self.past, self.dice) for guesser in self.guessers]

    def guesses(self) -> list[int]:
        """Every guess of their next move. Call it once a round."""
        self._made = [guesser.guess() for guesser in self._guessers]
        return [guess for guesses in self._made for guess in guesses]


class MetaPredictor(GuessingPolicy):
    """The Iocaine Powder design: each layer picks among the last one's picks, rotated.

    It beats the last layer's first pick, or plays at random while no score there reaches
    `least_score`. With probability `hedge` it plays the pick itself.
    """

    def __init__(
        self,
        guessers: Sequence[PastGuesser],
        layers: Sequence[Layer],
        least_score: float = 0.0,
        hedge: float = 0.0,
    ) -> None:
        self.guessers = guessers
        self.layers = layers
        self.least_score = least_score
        self.hedge = hedge

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._layers = [layer.started(self.past, self.dice) for layer in self.layers]
        self._answers = (1 - self.hedge) * rules.replies + self.hedge * rules.pure

    def decide(self) -> None:
        picks = self._layers[0].picks(self.guesses())
        for layer in self._layers[1:]:
            picks = layer.picks(picks)
        if self.least_score and self._layers[-1].scores.max() < self.least_score:
            self.ready = self.rules.equilibrium
        else:
            self.ready = self._answers[picks[0]]

    def predict_before_draws(self) -> Distribution:
        if self.ready is self.rules.equilibrium or any(layer.power for layer in self._layers):
            return self.ready
        # Without votes, the guess to follow is settled before any is drawn.
        place = shift = 0
        for layer in reversed(self._layers):
            shift += layer.shifts[place]
            place, rotation = divmod(layer.best[place], 3)
            shift += rotation
        for guesser, guesses in zip(self._guessers, self._made, strict=True):
            if 0 <= place < len(guesses) and guesser.drawn_from:
                return np.dot(guesser.drawn_from[place], self._answers[ROTATIONS[shift % 3]])
            place -= len(guesses)
        return self.ready


class Geometric(GuessingPolicy):
    """Geometry's idea over any guesses: learn each one's rotation as a complex number.

    Its play leaves random only as far as the guesses have been right, times `boldness`.
    """

    def __init__(self, guessers: Sequence[PastGuesser], rate: float, boldness: float) -> None:
        self.guessers = guessers
        self.rate = rate
        self.boldness = boldness

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._guesses: list[int] = []
        self._rotations: list[complex] = []

    def decide(self) -> None:
        winner = self.past.theirs[-1] + 1
        rotations = [
            rotation + self.rate * (THIRDS[(winner - guess) % 3] - rotation)
            for rotation, guess in zip(self._rotations, self._guesses, strict=True)
        ]
        self._guesses = self.guesses()
        self._rotations = rotations or [0j] * len(self._guesses)
        point = sum(r * THIRDS[g] for r, g in zip(self._rotations, self._guesses, strict=True))
        point *= self.boldness / math.sqrt(len(self._guesses))
        weights = [1 + 2 * (point / third).real for third in THIRDS]
        lowest = min(0, *weights)
        self.ready = np.array(normalised([weight - lowest for weight in weights]))


class ModelPolicy(PastPolicy):
    """The base of policies that run a `model` of their moves or, if `models_itself`, of its own."""

    models_itself = False

    def __init__(self, forecaster: MoveModel) -> None:
        self.forecaster = forecaster

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        past = self.past.mirror if self.models_itself else self.past
        self.model = self.forecaster.started(past, self.dice)


class Responder(ModelPolicy):
    """Plays a softmax of each move's worth: its expected payoff against a forecast."""

    def __init__(self, forecaster: MoveModel, sharpness: float) -> None:
        super().__init__(forecaster)
        self.sharpness = sharpness

    def decide(self) -> None:
        values = self.worth(*self.model.forecast())
        best = max(values)
        self.ready = np.array(normalised([math.exp(self.sharpness * (v - best)) for v in values]))

    def worth(self, rock: float, paper: float, scissors: float) -> Sequence[float]:
        """What each of my moves is worth, given the forecast."""
        return scissors - paper, rock - scissors, paper - rock


class Flattener(Responder):
    """Forecasts its own moves, and prefers the unlikely ones to keep its statistics flat."""

    models_itself = True

    def worth(self, rock: float, paper: float, scissors: float) -> Sequence[float]:
        return -rock, -paper, -scissors


class MoveTable(PastPolicy):
    """Looks its move up in a fixed table, by the last `order` symbols of a stream."""

    def __init__(self, stream: str, order: int, table: Sequence[int]) -> None:
        self.stream = stream
        self.order = order
        self.table = table

    def decide(self) -> None:
        index = 0
        for symbol in self.past.streams[self.stream][-self.order :]:
            index = 9 * index + symbol
        self.ready = self.rules.pure[self.table[index]]


class Cycle(PastPolicy):
    """Repeats a list of moves, after a random first round."""

    def __init__(self, moves: Sequence[int]) -> None:
        self.moves = moves

    def decide(self) -> None:
        self.ready = self.rules.pure[self.moves[len(self.past.mine) % len(self.moves)]]
