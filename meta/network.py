"""Version 1 of the trained selector's network. It trains with JAX and plays with NumPy.

Stored weights depend on every line. Other layers need a new version of their format.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from meta.pool import shift_index
from meta.track_records import RECORD_SIZE
from policies.rules import Distribution

# Takes three sets of votes to their sum, each incremented by its place.
_ADD_SHIFTS = np.eye(3, dtype=np.float32)[shift_index(3)].swapaxes(1, 2).reshape(9, 3)
_NO_SIGNAL = np.zeros(1, np.float32)  # NumPy is slower with a plain 0.


def network_shapes() -> dict[str, tuple[int, ...]]:
    """The shape of each array of weights, from the input to the output."""
    width, context, heads, readout = 48, 32, 8, 64
    return {
        "input": (RECORD_SIZE, width),
        "input_bias": (width,),
        "context": (width, context),
        "context_bias": (context,),
        "hidden": (width, width),
        "context_to_hidden": (context, width),
        "hidden_bias": (width,),
        "attention": (width, 3 * heads),
        "context_to_readout": (context + heads, readout),
        "readout": (3 * (heads + 2), readout),
        "readout_bias": (readout,),
        "output": (readout,),
        "skip_gate": (context, heads),
    }


def network_logits(
    weights: Mapping[str, Any], records: Any, votes: Any, last_moves: Any, xp: Any = np
) -> Any:
    """Logits of their next move, from each row's track record and its votes.

    Every row passes through the same layers, so the pool may have any size and order. The context
    is the whole pool, mean-pooled. Each attention head averages the votes. A readout layer and a
    gated skip connection turn those averages into logits. The readout sees each sign the same
    way, so none is favoured.
    """
    embedded = xp.maximum(weights["input"].T @ records + weights["input_bias"][:, None], 0)
    context = xp.maximum(embedded.mean(axis=1) @ weights["context"] + weights["context_bias"], 0)
    bias = context @ weights["context_to_hidden"] + weights["hidden_bias"]
    hidden = xp.maximum(weights["hidden"].T @ embedded + bias[:, None], 0)
    attention = (weights["attention"].T @ hidden).reshape(-1, 3 * len(votes))
    peak = attention.max(axis=1)
    attention = xp.exp(attention - peak[:, None])
    total = attention.dot(xp.ones(attention.shape[1], "float32"))
    by_shift = attention.reshape(-1, len(votes)).dot(votes)
    heads = by_shift.reshape(-1, 9).dot(_ADD_SHIFTS) / total[:, None]
    log_mean_exp = (peak + xp.log(total / attention.shape[1])) / 4

    inputs = xp.concatenate([heads, last_moves])
    by_sign = inputs[:, shift_index(3).T].swapaxes(0, 1).reshape(3, -1)
    bias = xp.concatenate([context, log_mean_exp]).dot(weights["context_to_readout"])
    readout = xp.maximum(by_sign.dot(weights["readout"]) + (bias + weights["readout_bias"]), 0)
    return readout.dot(weights["output"]) + (context.dot(weights["skip_gate"]) + 1).dot(heads)


class RunningNetwork:
    """`network_logits` for one pool, in half the time.

    Each layer's input ends in a line of ones, so that its bias is part of its matrix. The rows
    are multiplied in blocks too small for OpenBLAS to use threads: on a busy machine those wait
    for each other, and a match takes five times as long.
    """

    def __init__(self, weights: Mapping[str, Any], rows: int) -> None:
        def biased(name: str) -> Distribution:
            return np.vstack([weights[name], weights[f"{name}_bias"]])

        self._input, self._hidden = biased("input").T.copy(), biased("hidden").T.copy()
        self._attention, self._context = weights["attention"].T.copy(), biased("context")
        self._weights, heads = weights, weights["skip_gate"].shape[1]
        blocks = -(-rows // (2**18 // self._hidden.size))
        padded = -(-rows // blocks) * blocks
        sizes = RECORD_SIZE + 1, len(self._input) + 1, len(self._hidden), 3 * heads
        self._layers = [np.ones((size, padded), np.float32) for size in sizes]
        self._blocks = [each.reshape(len(each), blocks, -1).swapaxes(0, 1) for each in self._layers]
        self._zeros = np.zeros_like(self._layers[2])
        # A row's votes, and a 1 to add up its attention by. The padding has neither.
        self._votes = np.zeros((padded, 4), np.float32)
        self._votes[:rows, 3] = 1
        self._mean = self._votes[:, 3] / rows
        add_shifts = np.zeros((3, 4, 4), np.float32)
        add_shifts[:, :3, :3], add_shifts[:, 3, 3] = _ADD_SHIFTS.reshape(3, 3, 3), 1
        self._add_shifts = add_shifts.reshape(12, 4)
        self._firsts = 3 * padded * np.arange(heads)
        # The readouts of all three signs, from: heads, last moves, context and log mean exp.
        readout = weights["readout"].reshape(heads + 2, 3, -1)[:, shift_index(3)]
        rest = np.tile(weights["context_to_readout"], 3)
        rest[-heads:] /= 4
        self._readout = np.vstack([readout.reshape(3 * (heads + 2), -1), rest])
        self._readout_bias = np.tile(weights["readout_bias"], 3)
        self._readout_bias -= np.float32(np.log(3 * rows)) * rest[-heads:].sum(axis=0)

    def logits(self, records: Distribution, votes: Distribution, last_moves: Distribution) -> Any:
        """As `network_logits`."""
        weights, zeros, rows = self._weights, self._zeros, len(votes)
        (inputs, embedded, hidden, attention), blocks = self._layers, self._blocks
        inputs[:-1, :rows], inputs[:-1, rows:] = records, records[:, :1]
        self._votes[:rows, :3] = votes
        np.matmul(self._input, blocks[0], blocks[1][:, :-1])
        np.maximum(embedded[:-1], zeros, out=embedded[:-1])
        context = np.maximum(embedded.dot(self._mean).dot(self._context), _NO_SIGNAL)
        self._hidden[:, -1] = context.dot(weights["context_to_hidden"]) + weights["hidden_bias"]
        np.matmul(self._hidden, blocks[1], blocks[2])
        np.maximum(hidden, zeros, out=hidden)
        np.matmul(self._attention, blocks[2], blocks[3])

        by_head = attention.reshape(len(self._firsts), -1)
        peak = by_head.take(by_head.argmax(1) + self._firsts)
        by_head -= peak[:, None]
        sums = np.exp(attention, attention).dot(self._votes).reshape(-1, 12).dot(self._add_shifts)
        heads, self._totals = sums[:, :3] / sums[:, 3:], sums[:, 3]
        seen = heads.ravel(), last_moves.ravel(), context, peak + np.log(self._totals)
        readout = np.concatenate(seen).dot(self._readout) + self._readout_bias
        self._gates = context.dot(weights["skip_gate"]) + np.float32(1)
        logits = np.maximum(readout, _NO_SIGNAL).reshape(3, -1).dot(weights["output"])
        return logits + self._gates.dot(heads)

    def row_shares(self) -> Distribution:
        """Each row's share of the last attention, the heads weighed by their skip connections."""
        shares = (np.abs(self._gates) / self._totals).repeat(3).dot(self._layers[-1])
        shares = shares[self._mean > 0]
        return shares / shares.sum()
