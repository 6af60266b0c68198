"""The held-out families. Whoever designs an agent's models does well not to read this."""

import random

import numpy as np
import pytest

from arena.league.guessers import Recent
from arena.league.past import Past
from arena.league.samplers import SummedTree
from arena.league.unseen_families import DynamicMarkov, QLearner, ShiftedGuess
from policies.policy import started
from policies.rules import Rules


def last_forecast(model, their_moves):
    past = Past()
    running = model.started(past, random.Random(0))
    for theirs in their_moves:
        past.record(0, theirs)
        forecast = running.forecast()
    return forecast


def test_markov_coding_learns_a_cycle_only_by_splitting_states():
    cycle = [0, 1, 2] * 100
    assert last_forecast(DynamicMarkov(8, 2, 0.99, 0.5), cycle)[0] > 0.9
    assert last_forecast(DynamicMarkov(1e9, 2, 0.99, 0.5), cycle)[0] < 0.35


def test_the_second_model_corrects_a_guess_that_is_always_one_short():
    # Forgetting at once, a tree of no depth guesses their last move again.
    repeat, shift = SummedTree("theirs", 0, 0, 0), SummedTree("theirs", 0, 1, 0)
    assert last_forecast(repeat, [0, 1, 2] * 5) == (0, 0, 1)
    assert last_forecast(ShiftedGuess(repeat, shift), [0, 1, 2] * 5)[0] > 0.9


def test_q_learning_goes_by_rewards_and_by_what_comes_after():
    learner = started(QLearner([Recent([1])], 0.9, 0.5, 0.3), Rules(), np.random.default_rng(0))
    for _ in range(3):
        learner.update(1, 0)
    assert learner.predict() == pytest.approx([0.1, 0.8, 0.1])
    assert list(learner._table.values()) == [pytest.approx([0, 0.9 + 0.9 * (1 + 0.45 - 0.9), 0])]
