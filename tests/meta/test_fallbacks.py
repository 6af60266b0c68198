import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meta.fallback import RandomFallback
from meta.odds import chance_of_winning, lead_is_safe
from meta.play_for_result import PlayForResult
from policies.policy import started
from policies.rules import Rules
from policies.simple import Constant, Random

ROCK, PAPER, SCISSORS = range(3)


@settings(derandomize=True, deadline=None)
@given(st.integers(-80, 80), st.integers(0, 1200), st.integers(3, 5), st.integers(0, 40))
def test_the_chance_of_winning_is_exact(margin, left, signs, threshold):
    rules = Rules(signs, threshold=threshold)
    step = [rules.equilibrium @ (rules.payoff[:, PAPER] == result) for result in (-1, 0, 1)]
    chances = np.ones(1)
    for _ in range(left):
        chances = np.convolve(chances, step)
    wins = margin + np.arange(-left, left + 1) >= max(threshold, 1)
    assert chance_of_winning(margin, left, rules) == pytest.approx(chances[wins].sum(), abs=1e-11)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.floats(-4, 4), st.integers(0, 40) | st.integers(0, 3000), st.integers(3, 5))
def test_the_shortcut_for_a_safe_lead_never_changes_the_answer(deviations, left, signs):
    rules = Rules(signs)
    margin = rules.threshold + round(deviations * left**0.5)
    chance = chance_of_winning(margin, left, rules)
    assert lead_is_safe(margin, left, rules, chance)
    assert not lead_is_safe(margin, left, rules, chance + 1e-9)


def reasons(policy, rounds, rules=None):
    """The fallback's reason before each of these rounds, which are forced on it."""
    running = started(policy, rules or Rules(), np.random.default_rng(0))
    seen = []
    for mine, theirs in rounds:
        seen.append(running.explain().get("fallback"))
        if seen[-1]:
            assert running.predict().tolist() == running.rules.equilibrium.tolist()
        running.update(mine, theirs)
    return seen


def test_the_classic_opening_ends_on_time_or_when_form_is_hot():
    fallback = RandomFallback(Constant(PAPER), opening=(0.1, 0.1))
    assert reasons(fallback, [(PAPER, PAPER)] * 200).count("opening") == 99
    assert reasons(fallback, [(ROCK, ROCK)] * 200).count("opening") == 8


def test_the_classic_retreat_ends_on_the_moves_chosen_not_played():
    fallback = RandomFallback(Constant(PAPER), opening=(0, 0), retreat_probability=1)
    seen = reasons(fallback, [(SCISSORS, SCISSORS)] * 30 + [(ROCK, ROCK)] * 30)
    assert set(seen[5:30]) == {"retreating"}
    assert set(seen[40:]) == {None}


@pytest.mark.parametrize(
    "fallback",
    [
        RandomFallback(Constant(SCISSORS), opening=(0, 0), cold_form=-99, protect_probability=1),
        PlayForResult(Random(), safe_chance=0.92),
    ],
)
@pytest.mark.parametrize("rules", [Rules(), Rules(5, 300, 40)])
def test_a_win_is_protected_from_the_exact_chance_on(fallback, rules):
    seen = reasons(fallback, [(PAPER, ROCK)] * 150, rules)
    safe = [chance_of_winning(lead, rules.rounds - lead, rules) >= 0.92 for lead in range(150)]
    assert [reason == "protecting a win" for reason in seen] == safe
    assert any(safe)


def test_the_policy_rests_once_the_win_is_all_but_certain():
    asked = []
    policy = PlayForResult(lambda mine, theirs: asked.append(len(mine)))
    assert reasons(policy, [(PAPER, ROCK)] * 300)[-1] == "protecting a win"
    chances = [chance_of_winning(lead, 999 - lead, Rules()) for lead in asked[-2:]]
    assert chances[0] < 0.99999 <= chances[1]


def test_repeated_bait_costs_less_each_time():
    running = started(PlayForResult(Constant(PAPER)), Rules(), np.random.default_rng(0))
    losses = [0]
    for _ in range(999):
        baiting = "fallback" in running.explain()
        if not baiting:
            losses[-1] += 1
        elif losses[-1]:
            losses.append(0)
        theirs = ROCK if baiting else SCISSORS
        running.update(theirs, theirs)
    assert losses == sorted(losses, reverse=True)
    assert len(losses) > 2
    assert sum(losses) < 35


def test_a_lost_match_is_never_given_up():
    seen = reasons(PlayForResult(Constant(PAPER)), [(PAPER, SCISSORS)] * 150)
    assert (seen[0], seen[30], seen[-1]) == (None, "retreating", None)
