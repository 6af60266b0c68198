import numpy as np
import pytest

from policies import Rules, check_policy
from policies.famous.entries import MORE_ENTRIES
from policies.seat import Seat


@pytest.mark.parametrize("entry", MORE_ENTRIES)
def test_an_entry_keeps_the_contract_and_beats_a_cycle(entry):
    check_policy(entry(), rounds=25)
    seat, payoffs = Seat(entry(), Rules(), 0), []
    for theirs in [0, 0, 1, 2] * 25:
        move = seat.move()
        seat.update(move, theirs)
        payoffs.append(Rules().payoff[move, theirs])
    assert np.mean(payoffs[40:]) > 0.9
