"""The streams in which the bank looks for patterns, and the moves that follow them."""

import numpy as np

from meta.pool import shift_index
from policies.rules import Distribution

PLAIN_STREAMS = ("joint", "theirs", "mine")
CHANGE_STREAMS = ("joint change", "their change", "my change", "result")
STREAM_NAMES = PLAIN_STREAMS + CHANGE_STREAMS
_PAIR_STREAMS = ("joint", "joint change")


class Streams:
    """The last round as one symbol in each stream.

    A plain stream is followed by each player's move. A change stream is followed by each
    player's change of move, so its patterns hold whichever sign they start from.
    """

    def __init__(self, signs: int) -> None:
        self.signs = signs
        self.alphabets = [signs**2 if name in _PAIR_STREAMS else signs for name in STREAM_NAMES]
        self.symbols = np.zeros(len(STREAM_NAMES), np.uint8)
        # The last round as moves and as changes, by player and sign. `kinds` picks a stream's.
        self.followers = np.zeros((2, 2, signs), np.float32)
        self.kinds = np.array([name in CHANGE_STREAMS for name in STREAM_NAMES], np.intp)
        self._last = (0, 0)
        self._pure = np.eye(signs, dtype=np.float32)

    def update(self, mine: int, theirs: int) -> None:
        """Take in a round."""
        signs = self.signs
        their_change, my_change = (theirs - self._last[0]) % signs, (mine - self._last[1]) % signs
        result = (mine - theirs) % signs
        joint, joint_change = mine * signs + theirs, result * signs + their_change
        self.symbols[:] = joint, theirs, mine, joint_change, their_change, my_change, result
        followers = self._pure.take((theirs, mine, their_change, my_change), axis=0)
        self.followers = followers.reshape(2, 2, signs)
        self._last = (theirs, mine)

    def changes_to_moves(self, forecasts: Distribution) -> None:
        """Turn forecasts of each player's change into forecasts of their move, in place."""
        for player, last in enumerate(self._last):
            if last:
                forecasts[:, player] = forecasts[:, player].take(shift_index(self.signs)[last], 1)
