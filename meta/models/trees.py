"""Decision trees, all walked at once."""

from typing import Any

import numpy as np

_LEVELS_AT_A_TIME = 3


def sum_of_trees(x: Any, roots: Any, features: Any, limits: Any, lefts: Any, values: Any) -> Any:
    """For each line of `x`, the sum of the `values` of the leaves that it reaches.

    The other arrays have an item for each node. A line goes to the node's left child, or to the
    node after that one if its feature is above the limit. A leaf is its own left child, and its
    limit is infinite.
    """
    cells = x.ravel()
    nodes = np.repeat(roots, len(x))
    offsets = np.tile(np.arange(0, x.size, x.shape[1]), len(roots))
    leaves, walking = np.empty_like(nodes), np.arange(len(nodes))
    bounds = limits.take(nodes)
    while len(nodes):
        for _ in range(_LEVELS_AT_A_TIME):
            # "wrap" spares NumPy's check of every index.
            places = features.take(nodes, mode="wrap")
            places += offsets
            nodes = lefts.take(nodes, mode="wrap")
            nodes += cells.take(places, mode="wrap") > bounds
            bounds = limits.take(nodes, mode="wrap")
        inner = bounds < np.inf
        if np.count_nonzero(inner) < 0.7 * len(nodes):
            leaves[walking] = nodes
            kept = np.flatnonzero(inner)
            nodes, offsets, walking, bounds = (
                a.take(kept) for a in (nodes, offsets, walking, bounds)
            )
    reached = values.take(leaves, axis=0).reshape(len(roots), -1)
    return np.ones(len(roots), np.float32).dot(reached).reshape(len(x), -1)
