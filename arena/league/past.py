"""The record that a league opponent keeps, and the parts that read it."""

import random
from typing import Self

import numpy as np

from policies.part import Part
from policies.rules import Rules
from policies.simple import Prepared

STREAMS = ("joint", "theirs", "mine", "result", "their_change", "both_changes")
INTERLEAVED = ("mine_then_theirs", "theirs_then_mine")


class Past:
    """A match so far from one seat, as streams of bytes. `mirror` is the other seat's.

    `STREAMS` have a symbol a round, and the `INTERLEAVED` ones have both moves.
    """

    def __init__(self, mirror: "Past | None" = None) -> None:
        self.streams = {name: bytearray() for name in STREAMS + INTERLEAVED}
        self.mine, self.theirs = self.streams["mine"], self.streams["theirs"]
        self.mirror: Past = mirror or Past(self)

    def record(self, mine: int, theirs: int) -> None:
        """Add a round, to the mirror too."""
        self._append(mine, theirs)
        self.mirror._append(theirs, mine)

    def _append(self, mine: int, theirs: int) -> None:
        streams = self.streams
        my_change = (mine - self.mine[-1]) % 3 if self.mine else 0
        their_change = (theirs - self.theirs[-1]) % 3 if self.theirs else 0
        self.mine.append(mine)
        self.theirs.append(theirs)
        streams["joint"].append(3 * mine + theirs)
        streams["result"].append((mine - theirs) % 3)
        streams["their_change"].append(their_change)
        streams["both_changes"].append(3 * my_change + their_change)
        streams["mine_then_theirs"].extend((mine, theirs))
        streams["theirs_then_mine"].extend((theirs, mine))


class Reader(Part):
    """The base of guessers and forecasters, which are asked once after every round."""

    def start(self, past: Past, dice: random.Random) -> None:
        """Begin a match. Overrides call this first, then reset their own state."""
        self.past = past
        self.dice = dice

    def started(self, past: Past, dice: random.Random) -> Self:
        """A clone, ready for the first round."""
        running = self.clone()
        running.start(past, dice)
        return running


class PastPolicy(Prepared):
    """The base of three-sign policies that keep a `Past` and `decide` after each round."""

    three_signs_only = True

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.past = Past()
        # For single draws this is several times as fast as NumPy's generator.
        self.dice = random.Random(int(rng.integers(2**63)))

    def update(self, mine: int, theirs: int) -> None:
        self.past.record(mine, theirs)
        self.decide()

    def decide(self) -> None:
        """Set `self.ready` for the next round."""
        raise NotImplementedError
