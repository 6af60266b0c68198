"""The stored form of the trained selector's weights: versioned JSON, with no pickle."""

import base64
import json
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from meta.network_versions import NETWORK_VERSIONS
from policies.policy import PolicyError
from policies.rules import Distribution

WEIGHTS_FORMAT = "rps-ensemble weights"
WEIGHTS_VERSION = max(NETWORK_VERSIONS)


class NetworkWeights(dict[str, Distribution]):
    """Arrays by name, and the `version` of the network that they belong to."""

    def __init__(self, arrays: Mapping[str, Distribution], version: int = WEIGHTS_VERSION) -> None:
        super().__init__(arrays)
        self.version = version
        self.network = NETWORK_VERSIONS[version]


def weights_to_text(weights: Mapping[str, Distribution]) -> str:
    """JSON with each array's shape, and its little-endian 16-bit floats in base 64."""
    if not isinstance(weights, NetworkWeights):
        weights = NetworkWeights(weights)
    arrays = {
        weights.network.stored_names.get(name, name): {
            "shape": list(array.shape),
            "data": base64.encodebytes(np.asarray(array, "<f2").tobytes()).decode().split(),
        }
        for name, array in weights.items()
    }
    document = {"format": WEIGHTS_FORMAT, "version": weights.version, "arrays": arrays}
    return json.dumps(document, indent=1) + "\n"


@lru_cache(maxsize=8)
def weights_from_text(text: str) -> NetworkWeights:
    """The arrays in such a text, or a `PolicyError` that says what is wrong with it."""
    try:
        document = json.loads(text.removeprefix("\ufeff"))
        if document["format"] != WEIGHTS_FORMAT:
            raise ValueError("another format")
        version = document["version"]
        weights = None if version > max(NETWORK_VERSIONS) else _decoded(document["arrays"], version)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise PolicyError(
            "these are not the trained selector's weights, or they are damaged; "
            "give the text of a file that `rps train` wrote"
        ) from error
    if weights is None:
        raise PolicyError(
            f"these weights have format version {version}; upgrade rps-ensemble to read them"
        )
    if {name: array.shape for name, array in weights.items()} != weights.network.shapes:
        raise PolicyError("these weights do not fit the network; make others with `rps train`")
    return weights


def _decoded(stored: dict[str, dict], version: int) -> NetworkWeights:
    names = {old: name for name, old in NETWORK_VERSIONS[version].stored_names.items()}
    arrays = {
        names.get(name, name): np.frombuffer(base64.b64decode("".join(array["data"])), "<f2")
        .reshape(array["shape"])
        .astype(np.float32)
        for name, array in stored.items()
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("a weight is not a number")
    return NetworkWeights(arrays, version)
