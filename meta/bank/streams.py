"""The streams in which the bank looks for patterns, and the moves that follow them."""

import numpy as np

from meta.pool import shift_index
from policies.rules import Distribution

PLAYER_NAMES = ("theirs", "mine")
PLAIN_STREAMS = ("joint", "theirs", "mine")
CHANGE_STREAMS = ("joint change", "their change", "my change", "result")
STREAM_NAMES = PLAIN_STREAMS + CHANGE_STREAMS


class Streams:
    """The last round as one symbol in each stream.

    A plain stream is followed by each player's move. A change stream is followed by each
    player's change of move, so its patterns hold whichever sign they start from.
    """

    def __init__(self, signs: int) -> None:
        self.signs = signs
        self.alphabets = [signs**2 if "joint" in name else signs for name in STREAM_NAMES]
        self.symbols = np.zeros(len(STREAM_NAMES), np.uint8)
        # A stream, a player, a sign.
        self.followers = np.zeros((len(STREAM_NAMES), 2, signs), np.float32)
        self._last = (0, 0)
        self._pure = np.eye(signs, dtype=np.float32)

    def update(self, mine: int, theirs: int) -> None:
        """Take in a round."""
        signs = self.signs
        their_change, my_change = (theirs - self._last[0]) % signs, (mine - self._last[1]) % signs
        result = (mine - theirs) % signs
        joint, joint_change = mine * signs + theirs, result * signs + their_change
        self.symbols[:] = joint, theirs, mine, joint_change, their_change, my_change, result
        self.followers[: len(PLAIN_STREAMS)] = self._pure.take((theirs, mine), axis=0)
        self.followers[len(PLAIN_STREAMS) :] = self._pure.take((their_change, my_change), axis=0)
        self._last = (theirs, mine)

    def changes_to_moves(self, forecasts: Distribution) -> None:
        """Turn forecasts of each player's change into forecasts of their move, in place."""
        for player, last in enumerate(self._last):
            if last:
                forecasts[:, player] = forecasts[:, player].take(shift_index(self.signs)[last], 1)
