"""Forecasts from earlier occurrences of each stream's latest symbols."""

from collections.abc import Sequence

import numpy as np

from meta.bank.streams import STREAM_NAMES, Streams
from policies.rules import Distribution


class LatestMatches:
    """For each stream: what followed the latest match at each length limit, and a vote.

    In the vote every earlier round takes part, and a symbol more of match multiplies its
    weight by `vote_base`. One array of match lengths, indexed by age, serves everything.
    """

    def __init__(
        self, streams: Streams, limits: Sequence[int], window: int, vote_base: float = 4.0
    ) -> None:
        count = len(STREAM_NAMES)
        self._streams = streams
        self._window = window
        self._limits = np.array(limits, np.uint8)[:, None].repeat(window, 1)
        self._longest = np.uint8(max(limits))
        self._votes = (vote_base ** np.arange(max(limits) + 1.0)).astype(np.float32)
        self._lengths = np.zeros((count, window), np.uint8)
        # Newest first: `_now` moves left, and jumps back when it reaches the edge.
        self._symbols = np.zeros((count, 2 * window), np.uint8)
        self._followers = np.zeros((2 * window, streams.followers.size), np.float32)
        self._now = 2 * window
        self._rounds = 0

    def update(self) -> tuple[Distribution, Distribution]:
        """Take in the streams' last round. Gives what followed the matches, and the votes.

        They go by stream, and the matches then by limit. Each is laid out as `Streams.followers`.
        """
        if self._now == 0:
            self._now = self._window
            self._symbols[:, self._now :] = self._symbols[:, : self._now]
            self._followers[self._now :] = self._followers[: self._now]
        self._now -= 1
        now, ages = self._now, min(self._rounds, self._window)
        self._rounds += 1
        self._symbols[:, now] = self._streams.symbols
        self._followers[now] = self._streams.followers.ravel()
        if not ages:
            nothing = np.zeros((len(self._lengths), 1, self._followers.shape[1]), np.float32)
            return nothing.repeat(len(self._limits), 1), nothing

        lengths = self._lengths[:, :ages]
        same = self._symbols[:, now + 1 : now + 1 + ages] == self._symbols[:, now, None]
        lengths[:] = grown = (lengths + (lengths < self._longest).view("B")) * same.view("B")
        followers = self._followers[now : now + ages]
        latest = np.minimum(grown[:, None], self._limits[:, :ages]).argmax(axis=2)
        return followers.take(latest, axis=0), self._votes.take(grown).dot(followers)
