"""Forecasters in the manner of machine learning: trees, a linear model, nearest neighbours."""

import math
import random
from collections.abc import Sequence

import numpy as np

from arena.league.forecasters import UNIFORM, MoveModel, normalised
from arena.league.past import Past


class Forest(MoveModel):
    """Gini trees on the last `lags` symbols of some streams, over the last `window` rounds.

    One tree sees every round and feature. Of several, each sees a random half of the rounds
    and four features. Only the branch that leads to the present round is grown, and sets of
    rounds are the bits of integers, so it can afford to refit every round.
    """

    def __init__(
        self, streams: Sequence[str], lags: int, window: int, depth: int, trees: int = 1
    ) -> None:
        self.streams = streams
        self.lags = lags
        self.window = window
        self.depth = depth
        self.trees = trees

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        # Bit k of [stream][symbol] says that the stream had that symbol k rounds before the last.
        self._rounds = {stream: [0] * 9 for stream in ("theirs", *self.streams)}

    def forecast(self) -> Sequence[float]:
        window = (1 << self.window) - 1
        for stream, rounds in self._rounds.items():
            rounds[:] = [bits << 1 & window for bits in rounds]
            rounds[self.past.streams[stream][-1]] |= 1
        features = [
            self._rounds[stream][symbol] >> lag
            for stream in self.streams
            for lag, symbol in enumerate(self.past.streams[stream][: -self.lags - 1 : -1], 1)
        ]
        if self.trees == 1:
            return self._leaf(window, features)
        leaves = [
            self._leaf(self.dice.getrandbits(self.window), self.dice.choices(features, k=4))
            for _ in range(self.trees)
        ]
        return normalised([sum(chances) for chances in zip(*leaves, strict=True)])

    def _leaf(self, sample: int, features: list[int]) -> Sequence[float]:
        """Their moves in the leaf. A feature is the set of rounds that agree with this one."""
        rock, paper, scissors = (bits & sample for bits in self._rounds["theirs"][:3])
        counts = rock.bit_count(), paper.bit_count(), scissors.bit_count()
        for _ in range(self.depth):
            (all_r, all_p, all_s), total = counts, sum(counts)
            best, split = 0.0, 0
            for feature in features:
                r = (rock & feature).bit_count()
                p = (paper & feature).bit_count()
                s = (scissors & feature).bit_count()
                if 2 <= (size := r + p + s) < total:
                    rest = (all_r - r) ** 2 + (all_p - p) ** 2 + (all_s - s) ** 2
                    purity = (r * r + p * p + s * s) / size + rest / (total - size)
                    if purity > best:
                        best, split, counts = purity, feature, (r, p, s)
            if not split or max(counts) == sum(counts):
                break
            rock, paper, scissors = rock & split, paper & split, scissors & split
        return normalised(counts)


class Logistic(MoveModel):
    """Online logistic regression on the last `lags` symbols of some streams."""

    def __init__(self, streams: Sequence[str], lags: int, rate: float, decay: float) -> None:
        self.streams = streams
        self.lags = lags
        self.rate = rate
        self.decay = decay

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._weights = {
            stream: [[[0.0] * 3 for _ in range(9)] for _ in range(self.lags)]
            for stream in self.streams
        }
        self._active: list[list[float]] = []
        self._chances: Sequence[float] = UNIFORM

    def forecast(self) -> Sequence[float]:
        steps = [-self.rate * chance for chance in self._chances]
        steps[self.past.theirs[-1]] += self.rate
        for row in self._active:
            for move in range(3):
                row[move] = self.decay * row[move] + steps[move]
        self._active = [
            lag[symbol]
            for stream, lags in self._weights.items()
            for lag, symbol in zip(lags, reversed(self.past.streams[stream]), strict=False)
        ]
        logits = [sum(column) for column in zip(*self._active, strict=True)]
        self._chances = normalised([math.exp(logit - max(logits)) for logit in logits])
        return self._chances


class Neighbours(MoveModel):
    """Fuzzy history matching: the last `window` rounds vote by how alike their pasts were.

    Likeness counts equal moves of either player, fading by `fade` for each round further back.
    """

    def __init__(self, window: int, fade: float, sharpness: float, my_weight: float) -> None:
        self.window = window
        self.fade = fade
        self.sharpness = sharpness
        self.my_weight = my_weight

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        mine, theirs = np.divmod(np.arange(9), 3)
        self._alike = (theirs == theirs[:, None]) + self.my_weight * (mine == mine[:, None])
        self._likeness = np.zeros(self.window)

    def forecast(self) -> Sequence[float]:
        joint = np.frombuffer(self.past.streams["joint"][: -self.window - 2 : -1], np.uint8)
        likeness = self._likeness[: len(joint) - 1]
        likeness *= self.fade
        likeness += self._alike[joint[0]].take(joint[1:])
        votes = np.bincount(joint[:-1] % 3, np.exp(self.sharpness * likeness), minlength=3)
        return normalised(votes.tolist())
