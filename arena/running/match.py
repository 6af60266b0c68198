"""The record of one played match."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.running.luck import Luck
from policies.rules import Rules


@dataclass(frozen=True)
class Forfeit:
    """A seat's failure to give a legal move in time."""

    seat: int
    step: int
    reason: str


@dataclass(frozen=True)
class Match:
    """One played match. Its figures are seat 0's.

    Args:
        players: The names in seat 0 and seat 1.
        rules: The signs, the rounds and the margin that wins.
        seed: The seed that plays it again, or `None` for a match played elsewhere.
        moves: Each seat's moves over the rounds completed, a byte each; 0 is rock.
        forfeits: Each seat that failed to move, with the step and the reason.
        luck: What the players' random draws added to its `score` and `margin`, or `None` if
            that was not measured.
    """

    players: tuple[str, str]
    rules: Rules
    seed: int | None
    moves: tuple[bytes, bytes]
    forfeits: tuple[Forfeit, ...] = ()
    luck: Luck | None = field(default=None, compare=False)

    @property
    def rounds(self) -> int:
        """The number of rounds completed."""
        return len(self.moves[0])

    @property
    def payoffs(self) -> NDArray[np.int64]:
        """Each round's result: 1, 0 or -1."""
        first, second = (np.frombuffer(moves, np.uint8) for moves in self.moves)
        return self.rules.payoff[first, second].astype(np.int64)

    @cached_property
    def margin(self) -> int:
        """Rounds won less rounds lost, also in a drawn or forfeited match."""
        return int(self.payoffs.sum())

    @property
    def score(self) -> float:
        """What Kaggle ranks: 1 for a win, 0.5 for a draw, 0 for a loss or a forfeit."""
        if self.forfeits:
            return 0.0 if any(forfeit.seat == 0 for forfeit in self.forfeits) else 1.0
        if abs(self.margin) < max(self.rules.threshold, 1):
            return 0.5
        return float(self.margin > 0)

    @property
    def adjusted_score(self) -> float:
        """The score less its luck. It has the same mean, and varies less."""
        return self.score - (self.luck or Luck()).score

    @property
    def adjusted_margin(self) -> float:
        """The margin less its luck."""
        return self.margin - (self.luck or Luck()).margin
