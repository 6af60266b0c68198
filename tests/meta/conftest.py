import numpy as np
import pytest

from policies.rules import Rules
from policies.seat import Seat


@pytest.fixture
def duel():
    """Plays two policies. Gives the first one's payoffs, and its explanation of each move."""

    def play(policy, opponent, rules=None, seed=0):
        rules = rules or Rules(rounds=200)
        first, second = Seat(policy, rules, 2 * seed), Seat(opponent, rules, 2 * seed + 1)
        payoffs, explanations = [], []
        for _ in range(rules.rounds):
            explanations.append(first.policy.explain())
            mine, theirs = first.move(), second.move()
            payoffs.append(rules.payoff[mine, theirs])
            first.update(mine, theirs)
            second.update(theirs, mine)
        return np.array(payoffs), explanations

    return play
