"""The parts of learners: opponents that sample a guess from what they have counted."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from arena.league.forecasters import UNIFORM, ContextCounts, ContextTree, MoveModel, normalised
from arena.league.guessers import PastGuesser
from arena.league.past import Past
from arena.league.players import ModelPolicy
from policies.famous.contest import Dllu1
from policies.famous.guessers import CountProduct, GappedMatch, Matches
from policies.famous.matching import HistoryMatcher
from policies.famous.tables import ScoreTable
from policies.policy import SPARE_DRAWS, spare_generator
from policies.rules import Distribution, Rules


def sample_move(chances: Sequence[float], dice: random.Random) -> int:
    """A move drawn from three chances."""
    draw = dice.random()
    return (draw >= chances[0]) + (draw >= chances[0] + chances[1])


class Transitions(MoveModel):
    """Counts their move after the last symbol of a stream, or their change of move if `changes`.

    Every count stands on a `prior`, and all fade by `decay` each round.
    """

    def __init__(self, stream: str, decay: float, prior: float, changes: bool = False) -> None:
        self.stream = stream
        self.decay = decay
        self.prior = prior
        self.changes = changes

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._counts = [[0.0] * 3 for _ in range(9)]
        self._last_seen = [0] * 9

    def forecast(self) -> Sequence[float]:
        symbols, theirs = self.past.streams[self.stream], self.past.theirs
        if len(symbols) > 1:
            self._faded(symbols[-2])[(theirs[-1] - self.changes * theirs[-2]) % 3] += 1
        counts, origin = self._faded(symbols[-1]), self.changes * theirs[-1]
        return normalised([counts[move - origin] + self.prior for move in range(3)])

    def _faded(self, symbol: int) -> list[float]:
        """A symbol's counts, which catch up on their fading only when they are needed."""
        counts, now = self._counts[symbol], len(self.past.theirs)
        factor = self.decay ** (now - self._last_seen[symbol])
        counts[:] = [count * factor for count in counts]
        self._last_seen[symbol] = now
        return counts


class SummedTree(ContextCounts):
    """Adds up the counts of every depth, on top of a `prior` for each move."""

    def __init__(
        self, stream: str, depth: int, decay: float, prior: float, anchor: str | None = None
    ) -> None:
        super().__init__(stream, range(depth + 1), decay, anchor)
        self.prior = prior

    def combine(self) -> Sequence[float]:
        rock = paper = scissors = self.prior
        for r, p, s, _ in self.active:
            rock, paper, scissors = rock + r, paper + p, scissors + s
        return normalised((rock, paper, scissors))


class WildcardTree(MoveModel):
    """A summed tree over a stream of moves, whose contexts may ignore up to `wildcards` places.

    A context is a number in base 4: a leading 1, then its moves, with 3 for a wildcard.
    """

    def __init__(self, stream: str, depth: int, wildcards: int, prior: float) -> None:
        self.stream = stream
        self.depth = depth
        self.wildcards = wildcards
        self.prior = prior

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        shapes = [
            (4**depth - 1, 4**depth + sum(3 * 4**place for place in ignored))
            for depth in range(self.depth + 1)
            for count in range(self.wildcards + 1)
            for ignored in itertools.combinations(range(depth), count)
        ]
        self._kept, self._marks = np.array(shapes).T.copy()
        self._counts = np.zeros((3, 2 * 4**self.depth), np.int32)
        self._active = self._marks[:0]

    def forecast(self) -> Sequence[float]:
        self._counts[self.past.theirs[-1]][self._active] += 1
        recent = 0
        for move in self.past.streams[self.stream][-self.depth :]:
            recent = 4 * recent + move
        self._active = recent & self._kept | self._marks
        return normalised((self._counts.take(self._active, 1).sum(1) + self.prior).tolist())


class SwitchingTree(ContextTree):
    """Context-tree switching: at round `n`, a node passes `1 / n` of each weight to the other."""

    def learn(self, move: int) -> None:
        share = 1 / (len(self.past.theirs) + 1)
        for node, own, deeper in self._estimates:
            odds = math.exp(node[3]) * own[move] / deeper[move]
            node[3] = math.log(((1 - share) * odds + share) / (1 - share + share * odds))
        ContextCounts.learn(self, move)


class SampledGuess(PastGuesser):
    """A move sampled from a forecaster, and their reply to one sampled from it run on me."""

    def __init__(self, forecaster: MoveModel) -> None:
        self.forecaster = forecaster

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._running = [self.forecaster.started(seat, dice) for seat in (past, past.mirror)]

    def guess(self) -> list[int]:
        theirs, mine = (model.forecast() for model in self._running)
        self.drawn_from = theirs, (mine[2], mine[0], mine[1])
        return [sample_move(theirs, self.dice), (sample_move(mine, self.dice) + 1) % 3]


class Sampler(ModelPolicy):
    """Samples a guess of their move from a forecaster, and plays what beats it."""

    def decide(self) -> None:
        self.ready = np.array(self.answer(*self.model.forecast()))

    def answer(self, rock: float, paper: float, scissors: float) -> Sequence[float]:
        """The chances of my moves, from those of theirs."""
        return scissors, rock, paper


class BestOfThree(Sampler):
    """Samples three guesses, and plays the best reply to them. Ties are broken at random."""

    def answer(self, rock: float, paper: float, scissors: float) -> Sequence[float]:
        # A move is best against three of its prey, or two and itself. It ties against two of
        # its prey and its predator, two of itself and its prey, or one of each.
        return [
            prey**3
            + 3 * prey * prey * same
            + 1.5 * prey * (prey * predator + same * same)
            + 2 * prey * same * predator
            for prey, same, predator in (
                (scissors, rock, paper),
                (rock, paper, scissors),
                (paper, scissors, rock),
            )
        ]


class HedgedSampler(Sampler):
    """A bandit chooses between the sampler and random play, by what each earned when played.

    It goes by Thompson sampling or, if `optimistic`, by upper confidence bounds.
    The results fade by `decay` a round.
    """

    def __init__(self, forecaster: MoveModel, decay: float, optimistic: bool) -> None:
        super().__init__(forecaster)
        self.decay = decay
        self.optimistic = optimistic

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._records = [[0.0, 0.0], [0.0, 0.0]]  # Points won and lost, by arm.
        self._trusts = False

    def answer(self, rock: float, paper: float, scissors: float) -> Sequence[float]:
        self._records = [[won * self.decay, lost * self.decay] for won, lost in self._records]
        point = (0.5, 1.0, 0.0)[self.past.streams["result"][-1]]
        self._records[self._trusts][0] += point
        self._records[self._trusts][1] += 1 - point
        random_play, model = (self._promise(won + 1, lost + 1) for won, lost in self._records)
        self._trusts = model > random_play
        return super().answer(rock, paper, scissors) if self._trusts else UNIFORM

    def _promise(self, won: float, lost: float) -> float:
        if not self.optimistic:
            return self.dice.betavariate(won, lost)
        plays = won + lost
        return won / plays + math.sqrt(2 * math.log(sum(map(sum, self._records)) + 4) / plays)


class Leveller(ModelPolicy):
    """Tony Robinson's flattening: it keeps its own counts after each joint round level.

    A move's weight is `(offset + 1) max - offset min - count`. Counts halve in `half_life` rounds.
    """

    models_itself = True

    def __init__(self, offset: float, half_life: float) -> None:
        super().__init__(Transitions("joint", 0.5 ** (1 / half_life), 0))
        self.offset = offset

    def decide(self) -> None:
        shares = self.model.forecast()
        most = max(shares)
        spread = self.offset * (most - min(shares))
        self.ready = np.array(normalised([spread + (most - share) for share in shares]))


class DefensiveMatcher(HistoryMatcher):
    """`dllu1` with `noise` on its meta scores, playing at random unless one reaches `threshold`.

    Its matches are of up to `limit` rounds, and its meta scores fade by `decay`.
    """

    def __init__(self, limit: int, decay: float, noise: float, threshold: float) -> None:
        original = Dllu1()
        super().__init__(
            guessers=[Matches([limit], missing="last"), GappedMatch(limit), CountProduct()],
            tables=original.tables,
            meta=ScoreTable(decay, start=[5, 2, 5, 2, 4, 2]),
            unsure_below=threshold,
            opening=original.opening,
        )
        self.noise = noise

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._dice = random.Random(int(rng.integers(2**63)))
        self._line = self._board.line(self._meta)
        self._spare_rng = spare_generator(rng)

    def decide(self) -> None:
        scores = self._board.scores[self._line]
        self._before_noise = scores.copy()
        scores += [self.noise * (2 * self._dice.random() - 1) for _ in range(len(scores))]
        self._board.best[self._meta] = self._line.start + int(scores.argmax())
        super().decide()

    def predict_before_draws(self) -> Distribution:
        if not self.rounds:
            return self.ready
        shape = SPARE_DRAWS, len(self._before_noise)
        others = self._before_noise + self._spare_rng.uniform(-self.noise, self.noise, shape)
        cells = (self._line.start + others.argmax(1)).tolist()
        plays = map(self._answer, cells, others.max(1).tolist())
        return sum(plays, self.ready) / (SPARE_DRAWS + 1)
