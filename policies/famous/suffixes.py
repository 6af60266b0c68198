"""Where the latest rounds of a match have occurred before."""

MATCHED_STREAMS = ("joint", "theirs", "mine")


def smallest_lag(lags: int) -> int:
    """The lowest member of a set of lags, or 0 if it is empty."""
    return (lags & -lags).bit_length()


class SuffixMatches:
    """Every earlier occurrence of a stream's suffixes, up to `limit` symbols long.

    An occurrence at lag `d` ends `d` rounds before the last round, so `moves[-d]` followed
    it. `lags[k]` is the set of lags for the suffix of length `k + 1`, as an integer whose
    bit `d - 1` stands for `d`. The list ends at the longest suffix that has occurred.
    """

    def __init__(self, limit: int) -> None:
        self.lags: list[int] = []
        self.previous_lags: list[int] = []
        self._extended = limit - 1
        self._length = 0
        # For each symbol: the stream's length after its latest occurrence, and its lags then.
        self._seen = [(0, 0)] * 9

    def append(self, symbol: int) -> None:
        """Add a symbol from 0 to 8."""
        length, same = self._seen[symbol]
        same <<= self._length - length
        self._length += 1
        self._seen[symbol] = (self._length, same << 1 | 1)
        self.previous_lags = self.lags
        self.lags = lags = [same] if same else []
        for shorter in self.previous_lags[: self._extended]:
            longer = shorter & same
            if not longer:
                break
            lags.append(longer)


class StreamHistory:
    """The moves so far, with the suffix matches of each stream."""

    def __init__(self, limit: int) -> None:
        self.mine: list[int] = []
        self.theirs: list[int] = []
        self.joint = bytearray()
        self.joint_counts = [0] * 9
        self.their_counts = [0] * 3
        self.matches = {stream: SuffixMatches(limit) for stream in MATCHED_STREAMS}

    def append(self, mine: int, theirs: int) -> None:
        """Add a round. Its joint symbol is `3 * mine + theirs`."""
        joint = 3 * mine + theirs
        self.mine.append(mine)
        self.theirs.append(theirs)
        self.joint.append(joint)
        self.joint_counts[joint] += 1
        self.their_counts[theirs] += 1
        matches = self.matches
        matches["joint"].append(joint)
        matches["theirs"].append(theirs)
        matches["mine"].append(mine)
