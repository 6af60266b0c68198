"""The families of learners that only the test pool holds.

They stand for strangers. Give no agent a model of them, and tune nothing on them.
"""

import random
from collections.abc import Callable, Sequence

import numpy as np

from arena.league.draws import between, decay
from arena.league.forecasters import MoveModel, normalised
from arena.league.guessers import Followers, PastGuesser
from arena.league.past import INTERLEAVED, Past
from arena.league.players import GuessingPolicy
from arena.league.samplers import Sampler, SummedTree, sample_move
from policies.policy import Policy
from policies.rules import Rules


class CodingState:
    """A state of the automaton: how often each move left it, and where each move leads."""

    def __init__(self, counts: list[float], successors: list["CodingState"]) -> None:
        self.counts = counts
        self.successors = successors


class DynamicMarkov(MoveModel):
    """Dynamic Markov coding (Cormack and Horspool) over their move, then mine, in each round.

    A state is split once it has had `visits` along one edge, and `other_visits` along the rest.
    Its counts begin at `prior`, and fade by `decay` at each visit.
    """

    def __init__(self, visits: float, other_visits: float, decay: float, prior: float) -> None:
        self.visits = visits
        self.other_visits = other_visits
        self.decay = decay
        self.prior = prior

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._state = CodingState([self.prior] * 3, [])
        self._state.successors = [CodingState([self.prior] * 3, [self._state] * 3)] * 3

    def forecast(self) -> Sequence[float]:
        self._step(self.past.theirs[-1])
        self._step(self.past.mine[-1])
        return normalised(self._state.counts)

    def _step(self, move: int) -> None:
        state = self._state
        state.counts = [count * self.decay for count in state.counts]
        state.counts[move] += 1
        along, target = state.counts[move], state.successors[move]
        total = sum(target.counts)
        if along >= self.visits and total - along >= self.other_visits:
            taken = [count * along / total for count in target.counts]
            target.counts = [count * (1 - along / total) for count in target.counts]
            target = state.successors[move] = CodingState(taken, target.successors.copy())
        self._state = target


class ShiftedGuess(MoveModel):
    """Samples a guess from `first`; a summed tree learns which shift of that guess comes true."""

    def __init__(self, first: MoveModel, second: SummedTree) -> None:
        self.first = first
        self.second = second

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._guesses = past.streams["guess"] = bytearray()
        self._first = self.first.started(past, dice)
        self._second = self.second.replace(anchor="guess").started(past, dice)

    def forecast(self) -> Sequence[float]:
        self._guesses.append(sample_move(self._first.forecast(), self.dice))
        return self._second.forecast()


class QLearner(GuessingPolicy):
    """Q-learning, whose state is the guesses. A share `exploring` of its moves is random."""

    def __init__(
        self, guessers: Sequence[PastGuesser], rate: float, discount: float, exploring: float
    ) -> None:
        self.guessers = guessers
        self.rate = rate
        self.discount = discount
        self.exploring = exploring

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._table: dict[bytes, list[float]] = {}
        self._values = [0.0] * 3

    def decide(self) -> None:
        values = self._table.setdefault(bytes(self.guesses()), [0.0] * 3)
        move, reward = self.past.mine[-1], (0, 1, -1)[self.past.streams["result"][-1]]
        surprise = reward + self.discount * max(values) - self._values[move]
        self._values[move] += self.rate * surprise
        self._values, best = values, max(values)
        greedy = (1 - self.exploring) / values.count(best)
        self.ready = np.array([self.exploring / 3 + greedy * (value == best) for value in values])


def markov_coding(dice: random.Random) -> Policy:
    """Dynamic Markov coding. The original splits after 8 visits, and decays by 0.99."""
    visits, others = dice.randint(6, 10), dice.choice([2, 4, 8])
    return Sampler(DynamicMarkov(visits, others, decay(dice, 50, 200), between(dice, 0.2, 1)))


def shift_model(dice: random.Random) -> Policy:
    """A second tree learns which shift of the first one's guess comes true."""
    stream, depth = dice.choice(INTERLEAVED), dice.choice([8, 9, 9, 12, 16])
    tree = SummedTree(stream, depth, 1.0, between(dice, 0.3, 3))
    return Sampler(ShiftedGuess(tree, tree))


def q_learning(dice: random.Random) -> Policy:
    """Q-learning on history matches. The original: rate 0.9, discount 0.5, 20% random moves."""
    streams = dice.choice([["joint"], ["theirs", "mine"], ["joint", "theirs", "mine"]])
    limit, mirrored = dice.choice([5, 10, 20, 30]), len(streams) < 3
    return QLearner(
        [Followers(stream, [limit], mirrored=mirrored) for stream in streams],
        rate=between(dice, 0.8, 1),
        discount=between(dice, 0.4, 0.6),
        exploring=between(dice, 0.15, 0.27),
    )


UNSEEN_FAMILIES: tuple[Callable[[random.Random], Policy], ...] = (
    markov_coding,
    shift_model,
    q_learning,
)
