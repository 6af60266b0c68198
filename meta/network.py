"""The trained selector's network. The same code plays with NumPy and trains with JAX."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from meta.pool import shift_index
from meta.track_records import RECORD_SIZE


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


def _layer_product(inputs: Any, matrix: Any, xp: Any) -> Any:
    """`inputs @ matrix`. NumPy gets it in blocks too small for OpenBLAS to use threads.

    On a busy machine those threads wait for each other, and a match takes five times as long.
    """
    if xp is not np:
        return inputs @ matrix
    product = np.empty((len(inputs), matrix.shape[1]), matrix.dtype)
    rows = 2**18 // matrix.size
    for first in range(0, len(inputs), rows):
        np.matmul(inputs[first : first + rows], matrix, out=product[first : first + rows])
    return product


def network_attention(weights: Mapping[str, Any], records: Any, xp: Any = np) -> tuple[Any, Any]:
    """Each head's logit for each shift and row, and a summary of the whole pool.

    Every row passes through the same layers, so the pool may have any size and order.
    """
    evenly = xp.full(len(records), 1 / len(records), "float32")
    hidden = xp.maximum(_layer_product(records, weights["read"], xp) + weights["read_bias"], 0)
    summary = xp.maximum(evenly @ hidden @ weights["summary"] + weights["summary_bias"], 0)
    told = summary @ weights["tell"] + weights["mix_bias"]
    hidden = xp.maximum(_layer_product(hidden, weights["mix"], xp) + told, 0)
    return _layer_product(hidden, weights["attend"], xp).T.reshape(-1, 3 * len(records)), summary


def network_logits(
    weights: Mapping[str, Any], records: Any, votes: Any, last_moves: Any, xp: Any = np
) -> Any:
    """Logits of their next move, from each row's track record and its votes.

    Each head averages the votes that it attends to, and a last small network weighs what
    the heads say. It sees each sign the same way, so no sign is favoured.
    """
    attention, summary = network_attention(weights, records, xp)
    peak = attention.max(axis=1, keepdims=True)
    attention = xp.exp(attention - peak)
    total = attention.sum(axis=1, keepdims=True)
    heads = attention @ votes.T[shift_index(3)].swapaxes(1, 2).reshape(-1, 3) / total
    conviction = (peak + xp.log(total / attention.shape[1]))[:, 0] / 4

    voices = xp.concatenate([heads, last_moves])
    views = voices[:, shift_index(3).T].swapaxes(0, 1).reshape(3, -1)
    mood = xp.concatenate([summary, conviction]) @ weights["mood"] + weights["judge_bias"]
    judged = xp.maximum(views @ weights["judge"] + mood, 0)
    return judged @ weights["verdict"] + (summary @ weights["gain"] + 1) @ heads
