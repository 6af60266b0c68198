"""Where the latest rounds of a match have occurred before."""

MATCHED_STREAMS = ("joint", "theirs", "mine")


class SuffixMatches:
    """Every earlier occurrence of a stream's suffixes, up to `limit` symbols long.

    `afters[k]` is the round that followed the latest occurrence of the suffix of length `k + 1`.
    `ends[k]` has a bit for each round in which an occurrence ends. Both lists stop at the
    longest suffix that has occurred.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.ends: list[int] = []
        self.afters: list[int] = []
        self.previous_afters: list[int] = []
        self._round = 1
        self._rounds_with = [0] * 9

    def append(self, symbol: int) -> None:
        """Add a symbol from 0 to 8."""
        same = self._rounds_with[symbol]
        self._rounds_with[symbol] = same | self._round
        self._round <<= 1
        ends = [same] if same else []
        for shorter in self.ends[: self.limit - 1]:
            if not (longer := shorter << 1 & same):
                break
            ends.append(longer)
        self.ends, self.previous_afters = ends, self.afters
        self.afters = [*map(int.bit_length, ends)]


class StreamHistory:
    """The moves so far from one seat, with the suffix matches of each stream.

    A round's joint symbol is `3 * mine + theirs`. The suffix matches serve both seats.
    """

    def __init__(self, matches: dict[str, SuffixMatches]) -> None:
        self.mine: list[int] = []
        self.theirs: list[int] = []
        self.joint = bytearray()
        self.joint_counts = [0] * 9
        self.their_counts = [0] * 3
        self.matches = matches

    def append(self, mine: int, theirs: int) -> None:
        """Add a round, but not to the suffix matches."""
        joint = 3 * mine + theirs
        self.mine.append(mine)
        self.theirs.append(theirs)
        self.joint.append(joint)
        self.joint_counts[joint] += 1
        self.their_counts[theirs] += 1
