"""The trained selector's network. The same code plays with NumPy and trains with JAX."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from meta.pool import shift_index
from meta.track_records import RECORD_SIZE


def network_shapes(
    width: int = 48, summary: int = 32, heads: int = 8, judges: int = 64
) -> dict[str, tuple[int, ...]]:
    """The shape of each array of weights."""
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


def network_logits(
    weights: Mapping[str, Any], records: Any, votes: Any, last_moves: Any, xp: Any = np
) -> Any:
    """Logits of their next move, from each row's track record and its votes.

    Every row passes through the same layers, so the pool may have any size and order.
    Each attention head then picks rows and shifts, and a last small network weighs what
    the heads say. It sees each sign the same way, so no sign is favoured.
    """
    count = len(votes)
    evenly = xp.full(count, 1 / count, "float32")
    hidden = xp.maximum(records @ weights["read"] + weights["read_bias"], 0)
    summary = xp.maximum(evenly @ hidden @ weights["summary"] + weights["summary_bias"], 0)
    hidden = xp.maximum(
        hidden @ weights["mix"] + (summary @ weights["tell"] + weights["mix_bias"]), 0
    )

    attention = (weights["attend"].T @ hidden.T).reshape(-1, 3 * count)
    peak = attention.max(axis=1, keepdims=True)
    attention = xp.exp(attention - peak)
    total = attention.sum(axis=1, keepdims=True)
    shifted = votes.T[shift_index(3)].swapaxes(1, 2).reshape(3 * count, 3)
    heads = attention @ shifted / total
    conviction = (peak + xp.log(total / (3 * count)))[:, 0] / 4

    voices = xp.concatenate([heads, last_moves])
    views = voices[:, shift_index(3).T].swapaxes(0, 1).reshape(3, -1)
    mood = xp.concatenate([summary, conviction]) @ weights["mood"] + weights["judge_bias"]
    judged = xp.maximum(views @ weights["judge"] + mood, 0)
    return judged @ weights["verdict"] + (summary @ weights["gain"] + 1) @ heads
