"""The stored form of the trained selector's weights: versioned JSON, with no pickle."""

import base64
import json
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from meta.network import network_shapes
from policies.policy import PolicyError
from policies.rules import Distribution

WEIGHTS_FORMAT = "rps-ensemble weights"
WEIGHTS_VERSION = 1
# What a file calls each array.
_STORED_NAMES = {
    "input": "read",
    "input_bias": "read_bias",
    "context": "summary",
    "context_bias": "summary_bias",
    "hidden": "mix",
    "context_to_hidden": "tell",
    "hidden_bias": "mix_bias",
    "attention": "attend",
    "context_to_readout": "mood",
    "readout": "judge",
    "readout_bias": "judge_bias",
    "output": "verdict",
    "skip_gate": "gain",
}


def weights_to_text(weights: Mapping[str, Distribution]) -> str:
    """JSON with each array's shape, and its little-endian 16-bit floats in base 64."""
    arrays = {
        _STORED_NAMES.get(name, name): {
            "shape": list(array.shape),
            "data": base64.encodebytes(np.asarray(array, "<f2").tobytes()).decode().split(),
        }
        for name, array in weights.items()
    }
    document = {"format": WEIGHTS_FORMAT, "version": WEIGHTS_VERSION, "arrays": arrays}
    return json.dumps(document, indent=1) + "\n"


@lru_cache(maxsize=8)
def weights_from_text(text: str) -> dict[str, Distribution]:
    """The arrays in such a text, or a `PolicyError` that says what is wrong with it."""
    try:
        document = json.loads(text.removeprefix("\ufeff"))
        version = document["version"]
        if document["format"] != WEIGHTS_FORMAT or version < 1:
            raise ValueError("another format")
        weights = None if version > WEIGHTS_VERSION else _decoded(document["arrays"])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise PolicyError(
            "these are not the trained selector's weights, or they are damaged; "
            "give the text of a file that `rps train` wrote"
        ) from error
    if weights is None:
        raise PolicyError(
            f"these weights have format version {version}; upgrade rps-ensemble to read them"
        )
    if {name: array.shape for name, array in weights.items()} != network_shapes():
        raise PolicyError("these weights do not fit the network; make others with `rps train`")
    return weights


def _decoded(stored: dict[str, dict]) -> dict[str, Distribution]:
    names = {old: name for name, old in _STORED_NAMES.items()}
    arrays = {
        names.get(name, name): np.frombuffer(base64.b64decode("".join(array["data"])), "<f2")
        .reshape(array["shape"])
        .astype(np.float32)
        for name, array in stored.items()
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("a weight is not a number")
    return arrays
