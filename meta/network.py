"""Version 1 of the trained selector's network. It plays with NumPy and trains with JAX.

Stored weights depend on every line. Other layers are a new version: see `network_versions.py`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from meta.forecaster import softmax_rows
from meta.pool import shift_index
from meta.track_records import RECORD_SIZE
from policies.rules import Distribution

# Takes three sets of votes to their sum, each incremented by its place.
_ADD_SHIFTS = np.eye(3, dtype=np.float32)[shift_index(3)].swapaxes(1, 2).reshape(9, 3)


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


def _layer_product(matrix: Any, inputs: Any, xp: Any) -> Any:
    """`matrix.T @ inputs`. NumPy gets it in blocks too small for OpenBLAS to use threads.

    On a busy machine those threads wait for each other, and a match takes five times as long.
    """
    if xp is not np:
        return matrix.T @ inputs
    product = np.empty((matrix.shape[1], inputs.shape[1]), matrix.dtype)
    width = 2**18 // matrix.size
    for first in range(0, inputs.shape[1], width):
        block = np.s_[:, first : first + width]
        np.matmul(matrix.T, inputs[block], out=product[block])
    return product


def _hidden_layer(matrix: Any, inputs: Any, bias: Any, xp: Any) -> Any:
    hidden = _layer_product(matrix, inputs, xp)
    hidden += bias[:, None]
    zeros = xp.zeros(inputs.shape[1], "float32")  # NumPy is three times as slow with a plain 0.
    return np.maximum(hidden, zeros, out=hidden) if xp is np else xp.maximum(hidden, zeros)


def network_attention(weights: Mapping[str, Any], records: Any, xp: Any = np) -> tuple[Any, Any]:
    """Each head's logit for each shift and row, and the context: the whole pool, mean-pooled.

    Every row passes through the same layers, so the pool may have any size and order.
    """
    count = records.shape[1]
    embedded = _hidden_layer(weights["input"], records, weights["input_bias"], xp)
    mean = embedded.dot(xp.ones(count, "float32")) / count
    context = xp.maximum(mean.dot(weights["context"]) + weights["context_bias"], 0)
    bias = context.dot(weights["context_to_hidden"]) + weights["hidden_bias"]
    hidden = _hidden_layer(weights["hidden"], embedded, bias, xp)
    return _layer_product(weights["attention"], hidden, xp).reshape(-1, 3 * count), context


def network_logits(
    weights: Mapping[str, Any], records: Any, votes: Any, last_moves: Any, xp: Any = np
) -> Any:
    """Logits of their next move, from each row's track record and its votes.

    Each attention head averages the votes. A readout layer and a gated skip connection turn
    those averages into logits. The readout sees each sign the same way, so none is favoured.
    """
    attention, context = network_attention(weights, records, xp)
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


def network_row_shares(weights: Mapping[str, Any], records: Distribution) -> Distribution:
    """Each row's share of the attention, with the heads weighed by their skip connections."""
    logits, context = network_attention(weights, records)
    by_shift = np.abs(context @ weights["skip_gate"] + 1) @ softmax_rows(logits)
    shares = by_shift.reshape(3, -1).sum(axis=0)
    return shares / shares.sum()
