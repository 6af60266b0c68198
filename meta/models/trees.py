"""Decision trees, many at once."""

from typing import Any

import numpy as np

_WALKS_AT_ONCE = 18_000
"""Lines times trees. More would not fit in the processor's cache, and take twice as long."""
_MOST_SIFTED_LEAVES = 256


class SumOfTrees:
    """For each line of `x`, the sum of the `values` of the leaves that it reaches.

    The other arrays have an item for each node. A line goes to the node's left child, or to the
    node after that one if its feature is above the limit. A leaf is its own left child, and its
    limit is infinite.
    """

    _sieve: "_Sieve | None" = None

    def __call__(self, x: Any, roots: Any, *nodes: Any) -> Any:
        *splits, values = nodes
        if len(roots) < len(values) < len(roots) * min(len(x), _MOST_SIFTED_LEAVES):
            self._sieve = self._sieve or _Sieve(roots, *splits)
            return values.take(self._sieve.leaves_reached(x), axis=0).sum(axis=0)
        total, count = 0, max(_WALKS_AT_ONCE // len(x), 1)
        for first in range(0, len(roots), count):
            leaves = _leaves_reached(x, roots[first : first + count], *splits)
            total += values.take(leaves, axis=0).reshape(-1, len(x), values.shape[1]).sum(axis=0)
        return total


class _Sieve:
    """Sends all lines down every branch together, a bit for each. It is faster for small trees."""

    def __init__(self, roots: Any, features: Any, limits: Any, lefts: Any) -> None:
        levels, trees, self._inner = [roots], [np.arange(len(roots))], []
        while len(inner := np.flatnonzero(limits[levels[-1]] < np.inf)):
            self._inner.append(inner)
            levels.append((lefts[levels[-1][inner]] + [[0], [1]]).ravel())
            trees.append(np.tile(trees[-1][inner], 2))
        # From here on nodes are counted level by level.
        nodes, tree_of = np.concatenate(levels), np.concatenate(trees)
        is_leaf = limits[nodes] == np.inf
        splits = np.stack([features[nodes], limits[nodes]], axis=1)[~is_leaf]
        questions, self._asked = np.unique(splits, axis=0, return_inverse=True)
        self._features, firsts = np.unique(questions[:, 0].astype(int), return_index=True)
        self._limits = np.split(questions[:, 1].astype(np.float32), firsts)[1:]
        # A line of leaves for each tree, filled up to a power of two with one that none reaches.
        counts = np.bincount(tree_of[is_leaf])
        self._leaves = np.full((len(roots), 1 << int(counts.max() - 1).bit_length()), len(nodes))
        by_tree = np.flatnonzero(is_leaf)[tree_of[is_leaf].argsort()]
        self._leaves[np.arange(self._leaves.shape[1]) < counts[:, None]] = by_tree
        self._nodes = nodes.take(self._leaves, mode="clip")
        self._bits: Any = ()

    def leaves_reached(self, x: Any) -> Any:
        """A leaf for each tree and line."""
        lines, columns = len(x), x.T.take(self._features, axis=0)
        if len(self._bits) != lines:
            self._bits = np.packbits(np.eye(lines, -(-lines // 64) * 64, dtype=bool), 1).view("u8")
        # For each feature and count, the set of the lines that are so low: what a split sends left.
        lowest = np.zeros((lines + 1, len(columns), self._bits.shape[1]), np.uint64)
        self._bits.take(columns.argsort().T, axis=0).cumsum(axis=0, out=lowest[1:])
        answers = [
            sets.take(rising.searchsorted(limits, "right"), axis=0)
            for sets, rising, limits in zip(
                lowest.swapaxes(0, 1), np.sort(columns), self._limits, strict=True
            )
        ]
        sent_left, first = np.concatenate(answers).take(self._asked.ravel(), axis=0), 0
        reaching = [lowest[-1, :1].repeat(len(self._leaves), axis=0)]
        for inner in self._inner:
            here = reaching[-1].take(inner, axis=0)
            left = here & sent_left[first : (first := first + len(inner))]
            reaching.append(np.concatenate([left, here ^ left]))
        sets = np.concatenate([*reaching, 0 * reaching[0][:1]]).take(self._leaves.T, axis=0)
        # Each halving of a tree's leaves gives one more bit of each line's place among them.
        places = np.zeros((len(self._leaves), lines), np.min_scalar_type(len(sets)))
        while half := len(sets) // 2:
            places += places
            places += np.unpackbits(np.bitwise_or.reduce(sets[half:]).view(np.uint8), 1, lines)
            sets = sets[:half] | sets[half:]
        firsts = np.arange(0, self._nodes.size, self._nodes.shape[1])
        return self._nodes.take(firsts[:, None] + places)


def _leaves_reached(x: Any, roots: Any, features: Any, limits: Any, lefts: Any) -> Any:
    """For each tree in turn, a leaf for each line. "clip" spares NumPy's check of every index."""
    nodes = (lefts[roots, None] + (x.T[features[roots]] > limits[roots, None])).ravel()
    cells, offsets = x.ravel(), np.tile(np.arange(0, x.size, x.shape[1]), len(roots))
    leaves, walking = np.empty_like(nodes), np.arange(len(nodes))
    while len(nodes):
        bounds = limits.take(nodes, mode="clip")
        if 2 * np.count_nonzero(is_inner := bounds < np.inf) < len(nodes):
            leaves[walking], kept = nodes, np.flatnonzero(is_inner)
            nodes, offsets, walking, bounds = (
                each.take(kept, mode="clip") for each in (nodes, offsets, walking, bounds)
            )
        places = features.take(nodes, mode="clip")
        places += offsets
        nodes = lefts.take(nodes, mode="clip")
        nodes += cells.take(places, mode="clip") > bounds
    return leaves
