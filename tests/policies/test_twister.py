import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.twister import first_words, legacy_state, python_state


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.lists(st.integers(0, 2**32 - 1), min_size=1, max_size=5))
def test_the_words_are_those_of_the_real_generators(seeds):
    array = np.array(seeds, np.uint32)
    python = [[dice.getrandbits(32) for _ in range(227)] for dice in map(random.Random, seeds)]
    legacy = [np.random.RandomState(s).randint(2**32, size=227, dtype=np.uint32) for s in seeds]
    np.testing.assert_array_equal([*first_words(python_state(array), 227)], np.transpose(python))
    np.testing.assert_array_equal([*first_words(legacy_state(array), 227)], np.transpose(legacy))
