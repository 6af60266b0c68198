"""The start of the Mersenne Twister (Matsumoto and Nishimura), for many seeds at once.

A state has a line for each of the generator's 624 words and a column for each seed.
"""

import numpy as np
from numpy.typing import NDArray

TwisterWords = NDArray[np.uint32]
_TWISTER_SIZE, _TWISTER_MIDDLE = 624, 397


def _scrambled(words: TwisterWords, factor: int) -> TwisterWords:
    return (words ^ (words >> 30)) * np.uint32(factor)


def legacy_states(seeds: TwisterWords) -> TwisterWords:
    """The states after `np.random.seed(seed)`."""
    states = np.empty((_TWISTER_SIZE, len(seeds)), np.uint32)
    states[0] = seeds
    for word in range(1, _TWISTER_SIZE):
        states[word] = _scrambled(states[word - 1], 1812433253) + word
    return states


def python_states(seeds: TwisterWords) -> TwisterWords:
    """The states after `random.seed(seed)`, which stirs the seed into a fixed state twice."""
    states = legacy_states(np.array([19650218], np.uint32)).repeat(len(seeds), axis=1)
    last = states[0]
    for word in [*range(1, _TWISTER_SIZE), 1]:
        last = states[word] = (states[word] ^ _scrambled(last, 1664525)) + seeds
    for word in [*range(2, _TWISTER_SIZE), 1]:
        last = states[word] = (states[word] ^ _scrambled(last, 1566083941)) - word
    states[0] = 2**31
    return states


def first_words(states: TwisterWords, count: int) -> TwisterWords:
    """A line for each seed, with its first `count` outputs. At most 227."""
    joined = states[:count] & 0x80000000 | states[1 : count + 1] & 0x7FFFFFFF
    words = states[_TWISTER_MIDDLE:][:count] ^ (joined >> 1) ^ (joined & 1) * np.uint32(0x9908B0DF)
    words ^= words >> 11
    words ^= (words << 7) & 0x9D2C5680
    words ^= (words << 15) & 0xEFC60000
    words ^= words >> 18
    return words.T
