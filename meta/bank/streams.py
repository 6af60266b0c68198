"""The streams in which the bank looks for patterns, and the moves that follow them."""

import numpy as np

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
        self.symbols = np.zeros(len(STREAM_NAMES), np.intp)
        # The last round as moves and as changes, by player and sign. `kinds` picks a stream's.
        self.followers = np.zeros((2, 2, signs), np.float32)
        self.kinds = np.array([name in CHANGE_STREAMS for name in STREAM_NAMES], np.intp)
        self.last = (0, 0)
        self._known: dict[tuple[int, ...], tuple[np.ndarray, np.ndarray]] = {}

    def update(self, mine: int, theirs: int) -> None:
        """Take in a round. `last` is then their move and mine."""
        signs, key = self.signs, (theirs, mine, *self.last)
        if key not in self._known:
            their_change, my_change = (theirs - self.last[0]) % signs, (mine - self.last[1]) % signs
            result = (mine - theirs) % signs
            joint, joint_change = mine * signs + theirs, result * signs + their_change
            symbols = joint, theirs, mine, joint_change, their_change, my_change, result
            followers = np.eye(signs, dtype=np.float32)[[theirs, mine, their_change, my_change]]
            self._known[key] = np.array(symbols), followers.reshape(2, 2, signs)
        self.symbols, self.followers = self._known[key]
        self.last = (theirs, mine)
