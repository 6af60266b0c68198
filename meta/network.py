"""The trained selector's network. The same code plays with NumPy and trains with JAX."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from meta.pool import shift_index
from meta.track_records import RECORD_SIZE

# Takes three sets of votes to their sum, each incremented by its place.
_ADD_SHIFTS = np.eye(3, dtype=np.float32)[shift_index(3)].swapaxes(1, 2).reshape(9, 3)


def network_shapes() -> dict[str, tuple[int, ...]]:
    """The shape of each array of weights. Other shapes or layers need a new format version."""
    width, summary, heads, judges = 48, 32, 8, 64
    return {
        "read": (RECORD_SIZE, width),
        "read_bias": (width,),
        "summary": (width, summary),
        "summary_bias": (summary,),
        "mix": (width, width),
        "tell": (summary, width),
        "mix_bias": (width,),
        "attend": (width, 3 * heads),
        "mood": (summary + heads, judges),
        "judge": (3 * (heads + 2), judges),
        "judge_bias": (judges,),
        "verdict": (judges,),
        "gain": (summary, heads),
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
    """Each head's logit for each shift and row, and a summary of the whole pool.

    Every row passes through the same layers, so the pool may have any size and order.
    """
    count = records.shape[1]
    hidden = _hidden_layer(weights["read"], records, weights["read_bias"], xp)
    mean = hidden.dot(xp.ones(count, "float32")) / count
    summary = xp.maximum(mean.dot(weights["summary"]) + weights["summary_bias"], 0)
    told = summary.dot(weights["tell"]) + weights["mix_bias"]
    hidden = _hidden_layer(weights["mix"], hidden, told, xp)
    return _layer_product(weights["attend"], hidden, xp).reshape(-1, 3 * count), summary


def network_logits(
    weights: Mapping[str, Any], records: Any, votes: Any, last_moves: Any, xp: Any = np
) -> Any:
    """Logits of their next move, from each row's track record and its votes.

    Each head averages the votes that it attends to, and a last small network weighs what
    the heads say. It sees each sign the same way, so no sign is favoured.
    """
    attention, summary = network_attention(weights, records, xp)
    peak = attention.max(axis=1)
    attention = xp.exp(attention - peak[:, None])
    total = attention.dot(xp.ones(attention.shape[1], "float32"))
    by_shift = attention.reshape(-1, len(votes)).dot(votes)
    heads = by_shift.reshape(-1, 9).dot(_ADD_SHIFTS) / total[:, None]
    conviction = (peak + xp.log(total / attention.shape[1])) / 4

    voices = xp.concatenate([heads, last_moves])
    views = voices[:, shift_index(3).T].swapaxes(0, 1).reshape(3, -1)
    mood = xp.concatenate([summary, conviction]).dot(weights["mood"]) + weights["judge_bias"]
    judged = xp.maximum(views.dot(weights["judge"]) + mood, 0)
    return judged.dot(weights["verdict"]) + (summary.dot(weights["gain"]) + 1).dot(heads)
