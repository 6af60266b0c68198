"""The stored form of the trained selector's weights: versioned JSON, with no pickle."""

import base64
import json
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from policies.policy import PolicyError
from policies.rules import Distribution

WEIGHTS_FORMAT = "rps-ensemble weights"
WEIGHTS_VERSION = 1


def weights_to_text(weights: Mapping[str, Distribution]) -> str:
    """JSON with each array's shape, and its little-endian 16-bit floats in base 64."""
    arrays = {
        name: {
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
        if document["format"] != WEIGHTS_FORMAT:
            raise ValueError("another format")
        newer = document["version"] > WEIGHTS_VERSION
        arrays = {} if newer else document["arrays"]
        weights = {
            name: np.frombuffer(base64.b64decode("".join(array["data"])), "<f2")
            .reshape(array["shape"])
            .astype(np.float32)
            for name, array in arrays.items()
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise PolicyError(
            "these are not the trained selector's weights, or they are damaged; "
            "give the text of a file that `rps train` wrote"
        ) from error
    if newer:
        raise PolicyError(
            f"these weights have format version {document['version']}; "
            "upgrade rps-ensemble to read them"
        )
    return weights
