import itertools

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from arena import play_match
from arena.running.luck import Luck, measure_luck
from policies import Rules


@settings(derandomize=True, deadline=None, max_examples=8, phases=[Phase.generate])
@given(st.integers(0, 2**32), st.sampled_from([(3, 3), (4, 2), (5, 2)]), st.integers(0, 2))
def test_luck_has_a_mean_of_exactly_zero(seed, size, silent_seat):
    """Over every possible match between two players whose chances hang on all that came before."""
    rules, total = Rules(*size, threshold=1), np.zeros(2)

    def chances(past):
        return np.random.default_rng([seed, len(past), *past]).dirichlet([0.5] * rules.signs, 2)

    for moves in itertools.product(range(rules.signs), repeat=2 * rules.rounds):
        stated = np.array([chances(moves[: 2 * step]) for step in range(rules.rounds)])
        likelihood = stated.reshape(len(moves), -1)[range(len(moves)), moves].prod()
        known = [None if seat == silent_seat else stated[:, seat] for seat in (0, 1)]
        luck = measure_luck(rules, (bytes(moves[0::2]), bytes(moves[1::2])), known)
        total += likelihood * np.array(luck)
    assert total == pytest.approx(0, abs=1e-12)


def simulated(rng, edge):
    """The score and luck of a match against rock, in which the lead decides the edge."""
    rules, lead, moves, stated = Rules(), 0, [], []
    for draw in rng.random(rules.rounds):
        win, loss = 1 / 3 + edge(lead) / 2, 1 / 3 - edge(lead) / 2
        stated.append([1 / 3, win, loss])
        moves.append(1 if draw < win else 2 if draw < win + loss else 0)
        lead += (0, 1, -1)[moves[-1]]
    luck = measure_luck(rules, (bytes(moves), bytes(rules.rounds)), [stated, None])
    return ((lead >= 20) + (lead > -20)) / 2, luck.score


@pytest.mark.parametrize(
    ("case", "edge", "least_gain"),
    [
        ("random play", lambda lead: 0, 5),
        ("a small edge", lambda lead: 0.03, 4),
        ("routs from a lead of 15", lambda lead: 0.5 if lead > 15 else 0, 1.5),
    ],
)
def test_the_adjusted_score_has_the_same_mean_and_less_variance(case, edge, least_gain):
    rng = np.random.default_rng(0)
    scores, luck = np.transpose([simulated(rng, edge) for _ in range(150)])
    error, gain = luck.std() / len(luck) ** 0.5, scores.var() / (scores - luck).var()
    print(f"{case}: luck {luck.mean():+.3f} ± {error:.3f}, variance divided by {gain:.1f}")
    assert abs(luck.mean()) < 3 * error
    assert gain > least_gain


def test_a_sure_win_gains_little_noise():
    rng = np.random.default_rng(0)
    assert np.std([simulated(rng, lambda lead: 0.3)[1] for _ in range(30)]) < 0.05


def test_players_who_never_draw_have_no_luck_and_random_play_has_nothing_else():
    assert play_match("paper", "rock", rounds=30).luck == Luck(0, 0)
    match = play_match("random", "rock", rounds=30)
    assert match.margin == pytest.approx(match.luck.margin) != 0
