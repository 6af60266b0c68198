"""Decision trees, many walked at once."""

from typing import Any

import numpy as np

_WALKS_AT_ONCE = 18_000
"""Lines times trees. More would not fit in the processor's cache, and take twice as long."""


def sum_of_trees(x: Any, roots: Any, features: Any, limits: Any, lefts: Any, values: Any) -> Any:
    """For each line of `x`, the sum of the `values` of the leaves that it reaches.

    The other arrays have an item for each node. A line goes to the node's left child, or to the
    node after that one if its feature is above the limit. A leaf is its own left child, and its
    limit is infinite.
    """
    total, count = 0, max(_WALKS_AT_ONCE // len(x), 1)
    for first in range(0, len(roots), count):
        leaves = _leaves_reached(x, roots[first : first + count], features, limits, lefts)
        total += values.take(leaves, axis=0).reshape(-1, len(x), values.shape[1]).sum(axis=0)
    return total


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
