"""Forecasts from counts of what followed each context."""

from collections.abc import Sequence

import numpy as np

from meta.bank.streams import Streams
from policies.rules import Distribution


class Counts:
    """Follower counts for contexts, each a stream and an order: its last so many symbols.

    A context's counts decay each time it comes round. At order 0 they are frequencies.
    """

    def __init__(self, streams: Streams, contexts: Sequence[tuple[int, int, float]]) -> None:
        self._streams = streams
        self._stream = np.array([stream for stream, _, _ in contexts])
        self._alphabet = np.array(streams.alphabets)[self._stream]
        self._size = self._alphabet ** np.array([order for _, order, _ in contexts])
        self._first = np.cumsum(self._size) - self._size
        self._table = np.zeros((self._size.sum(), 2, streams.signs), np.float32)
        self._context = np.zeros_like(self._size)
        self._kind = streams.kinds[self._stream]
        self._rows = self._first
        self._counts = self._table[self._rows]
        self._decay = np.ones_like(self._counts)
        self._decay.T[:] = [decay for _, _, decay in contexts]
        # NumPy stores a row several times as fast if it takes it for one item.
        self._row_type = np.dtype((np.void, self._table[0].nbytes))

    def update(self) -> Distribution:
        """Take in the streams' last round. Gives counts by context, player and sign."""
        followers = self._streams.followers.take(self._kind, axis=0)
        counted = (self._counts * self._decay + followers).ravel().view(self._row_type)
        self._table.ravel().view(self._row_type).put(self._rows, counted)
        symbols = self._streams.symbols.take(self._stream)
        self._context = (self._context * self._alphabet + symbols) % self._size
        self._rows = self._first + self._context
        self._counts = self._table.take(self._rows, axis=0)
        return self._counts
