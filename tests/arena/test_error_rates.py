"""Simulated runs with a known truth. docs/evaluating.md quotes what `pytest -s` prints here."""

import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from arena.measuring.stats.intervals import bounded_interval
from arena.measuring.stats.record import OUTCOME, Record
from arena.measuring.stats.sequential import SequentialTest

RUNS = int(os.environ.get("RPS_SIMULATIONS", "400"))
SCORES = np.array([0, 0.5, 1])

# For each opponent, the chances of a loss, a draw and a win.
RANDOM = [0.225, 0.55, 0.225]
MIXED = [[0, 0, 1], [0, 0.02, 0.98], [0.1, 0.3, 0.6], RANDOM, RANDOM, [0.7, 0.2, 0.1], [1, 0, 0]]


def assert_rarer_than(rate, count):
    """Fail if that many errors in RUNS runs is too many to be luck."""
    assert count <= stats.binom.ppf(0.999, RUNS, rate)


def scores(rng, chances, games):
    edges = np.cumsum(chances, axis=1)
    luck = rng.random((games, len(edges)))
    return 0.5 * (luck > edges[:, 0]) + 0.5 * (luck > edges[:, 1])


def margins(rng, games, opponents, rout=0.0):
    """Random play's noise. With the chance `rout`, a match is won by 300 more."""
    return rng.normal(0, 26, (games, opponents)) + 300 * (rng.random((games, opponents)) < rout)


@pytest.mark.parametrize(
    ("case", "chances", "games"),
    [
        ("random play", [RANDOM], 3),
        ("random play", [RANDOM], 100),
        ("wins 90%", [[0.1, 0, 0.9]], 10),
        ("wins 99%", [[0.01, 0, 0.99]] * 7, 10),
        ("wins 26%, else draws", [[0, 0.74, 0.26]], 10),
        ("mixed", MIXED, 1),
        ("mixed", MIXED, 2),
        ("mixed", MIXED, 10),
        ("mixed", MIXED * 6, 20),
    ],
)
def test_score_intervals_cover_the_truth(case, chances, games):
    rng, truth = np.random.default_rng(1), np.mean(chances @ SCORES)
    low, high = np.transpose([bounded_interval(scores(rng, chances, games)) for _ in range(RUNS)])
    print(f"score, {case}, {len(chances)}x{games}: {np.mean((low <= truth) & (truth <= high)):.1%}")
    assert_rarer_than(0.025, np.sum(truth < low))
    assert_rarer_than(0.025, np.sum(truth > high))


def test_score_intervals_are_no_wider_than_they_need_be():
    chances = np.array(MIXED * 6)
    error = np.sqrt(np.mean(chances @ SCORES**2 - (chances @ SCORES) ** 2) / (42 * 50))
    low, high = bounded_interval(scores(np.random.default_rng(2), chances, 50))
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.1)


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (1, 1), (10, 10), (3, 10), (499, 500)])
def test_wins_and_losses_give_the_clopper_pearson_interval(wins, games):
    sample = (np.arange(games) < wins).astype(float)[:, None]
    assert bounded_interval(sample) == pytest.approx(stats.binomtest(wins, games).proportion_ci())


@settings(derandomize=True, deadline=None)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 0.5, 1])))
def test_a_score_interval_holds_its_estimate_and_is_never_a_point(sample):
    low, high = bounded_interval(sample)
    assert 0 <= low <= sample.mean() <= high <= 1
    assert low < high
    assert bounded_interval(1 - sample) == pytest.approx((1 - high, 1 - low))


# For each opponent: the usual margin, the chance of an unusual match, and that match's margin.
MARGIN_POOLS = {
    "normal noise": [(0, 0, 0)],
    "wins by 300 in 5%": [(0, 0.05, 300)],
    "wins by 950 in 10%": [(0, 0.1, 950)],
    "wins by 950, but loses by 950 in 3%": [(950, 0.03, -950)],
    "six sure wins and a toss-up": [(950, 0, 0)] * 6 + [(950, 0.4, -950)],
    "mixed": [
        *[(950, 0, 0), (950, 0.05, -950), (600, 0.2, 0), (0, 0.05, 900)],
        *[(0, 0, 0), (-300, 0.3, 600), (0, 0.5, 950)],
    ],
}


@pytest.mark.parametrize("games", [2, 10, 100])
@pytest.mark.parametrize("case", MARGIN_POOLS)
def test_margin_intervals_cover_the_truth(case, games):
    rng, (usual, chance, unusual) = np.random.default_rng(3), np.transpose(MARGIN_POOLS[case])
    truth, table = (
        np.mean(usual + chance * (unusual - usual)),
        np.zeros((games, len(usual)), OUTCOME),
    )
    table["rounds"] = 999

    def interval():
        centres = np.where(rng.random(table.shape) < chance, unusual, usual)
        table["margin"] = centres + rng.normal(0, 26, table.shape).clip(-49, 49)
        return Record.of(table).margin_interval

    low, high = np.transpose([interval() for _ in range(RUNS)])
    covered = np.sum((low <= truth) & (truth <= high))
    print(f"margin, {case}, {games}: {covered / RUNS:.1%}, width {np.mean(high - low):.0f}")
    assert_rarer_than(0.05, RUNS - covered)


def verdicts(test, differences, truth, case):
    """Run the test RUNS times, and check how often its verdict is false."""
    counts, pairs = Counter(), 0
    for _ in range(RUNS):
        sample = differences()
        for look in test.looks:
            if (verdict := test.verdict(sample[:look])) != "inconclusive":
                break
        counts[verdict] += 1
        pairs += look * test.opponents
    false = {"better": truth <= 0, "worse": truth >= 0, "equivalent": abs(truth) >= test.within}
    errors = sum(counts[verdict] for verdict in false if false[verdict])
    shares = ", ".join(f"{verdict} {count / RUNS:.1%}" for verdict, count in sorted(counts.items()))
    print(f"{test.metric}, {case}, {truth:+}: {shares}; {pairs / RUNS:.0f} pairs")
    assert_rarer_than(test.alpha, errors)
    return counts


@pytest.mark.parametrize(
    ("truth", "expected"),
    [(0, "equivalent"), (0.05, "better"), (-0.05, "worse"), (0.2, "better")],
)
def test_comparing_scores(truth, expected):
    rng, test = np.random.default_rng(4), SequentialTest("score", 0.05, 0.05, 7, 429, 999)
    second = np.array([RANDOM] * 7)
    first = second + np.array([-truth, 0, truth])
    counts = verdicts(
        test, lambda: scores(rng, first, 429) - scores(rng, second, 429), truth, "near random"
    )
    assert_rarer_than(0.05, RUNS - counts[expected])


def test_a_rare_loss_is_not_taken_for_no_difference():
    rng, test = np.random.default_rng(5), SequentialTest("score", 0.05, 0.05, 1, 3000, 999)
    verdicts(test, lambda: scores(rng, [[0.05, 0, 0.95]], 3000) - 1, -0.05, "rare losses")


@pytest.mark.parametrize(("truth", "rout"), [(0, 0), (10, 0), (50, 0), (0, 0.05), (10, 0.05)])
def test_comparing_margins(truth, rout):
    rng, test = np.random.default_rng(6), SequentialTest("margin", 10, 0.05, 7, 429, 999)

    def differences():
        return margins(rng, 429, 7, rout) - margins(rng, 429, 7) - 300 * rout + truth

    counts = verdicts(test, differences, truth, f"routs {rout:.0%}")
    assert_rarer_than(0.05, RUNS - counts["better" if truth else "equivalent"])
