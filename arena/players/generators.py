"""A seat's own `random` and `np.random`."""

import random
from typing import Any

import numpy as np

# NumPy seeds a bare `default_rng()` through the name `randbits` in here.
NUMPY_ENTROPY = vars(np.random.bit_generator)
_seed, _getrandbits = random.seed, random.getrandbits


def _reseed(a: Any = None, version: int = 2) -> None:
    """A bare `seed()` would ask the operating system, and the match could not be repeated."""
    _seed(_getrandbits(64) if a is None else a, version)


class Generators:
    """The state of the global generators that a seed gives, to exchange with the process's."""

    def __init__(self, seed: int | None) -> None:
        self._random = random.Random(seed).getstate()
        self._numpy: Any = np.random.MT19937(seed).state
        self._sources: tuple[Any, Any] = _reseed, _getrandbits

    def swap(self) -> None:
        """Put these in force, or give the process its own back."""
        outgoing = random.getstate(), np.random.get_state(legacy=False)
        random.setstate(self._random)
        np.random.set_state(self._numpy)
        self._random, self._numpy = outgoing
        sources = random.seed, NUMPY_ENTROPY["randbits"]
        vars(random)["seed"], NUMPY_ENTROPY["randbits"] = self._sources
        self._sources = sources
