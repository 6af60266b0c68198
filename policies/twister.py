"""The start of the Mersenne Twister (Matsumoto and Nishimura), for many seeds at once.

A state has 624 words, each an array with a place for each seed. They are made one by one and
mostly dropped, so that the work stays in the processor's cache.
"""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

TwisterWords = NDArray[np.uint32]
TwisterState = Iterable[tuple[int, TwisterWords]]
_TWISTER_SIZE, _TWISTER_MIDDLE = 624, 397


def _scrambled(words: TwisterWords, factor: int) -> TwisterWords:
    return (words ^ (words >> 30)) * np.uint32(factor)


def legacy_state(seeds: TwisterWords) -> TwisterState:
    """Each word's number and value after `np.random.seed(seed)`."""
    for number in range(_TWISTER_SIZE):
        yield number, seeds
        seeds = _scrambled(seeds, 1812433253) + (number + 1)


def python_state(seeds: TwisterWords) -> TwisterState:
    """The same after `random.seed(seed)`, which stirs the seed into a fixed state twice."""
    fixed = [word for _, word in legacy_state(np.array([19650218], np.uint32))]

    def stirred() -> Iterator[TwisterWords]:
        last = fixed[0]
        for word in fixed[1:]:
            yield (last := (word ^ _scrambled(last, 1664525)) + seeds)

    # Each pass ends by going round to word 1, and the second begins after it.
    words = stirred()
    last = first = (next(words) ^ _scrambled(deque(stirred(), 1)[0], 1664525)) + seeds
    for number, word in enumerate(words, 2):
        yield number, (last := (word ^ _scrambled(last, 1566083941)) - number)
    yield 1, (first ^ _scrambled(last, 1566083941)) - 1
    yield 0, np.full_like(seeds, 2**31)


def first_words(state: TwisterState, count: int) -> Iterator[TwisterWords]:
    """The first `count` outputs. At most 227."""
    kept = {number: word for number, word in state if number % _TWISTER_MIDDLE <= count}
    for number in range(count):
        joined = kept[number] & 0x80000000 | kept[number + 1] & 0x7FFFFFFF
        word = kept[number + _TWISTER_MIDDLE] ^ (joined >> 1) ^ (joined & 1) * np.uint32(0x9908B0DF)
        word ^= word >> 11
        word ^= (word << 7) & 0x9D2C5680
        word ^= (word << 15) & 0xEFC60000
        yield word ^ word >> 18
