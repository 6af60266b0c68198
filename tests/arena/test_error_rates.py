"""Simulated runs with a known truth. docs/benchmarks.md quotes what `pytest -s` prints here."""

import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from arena.measuring.stats.intervals import Estimate, bounded_interval, shared
from arena.measuring.stats.paired import games_needed, lead_interval, paired
from arena.measuring.stats.record import OUTCOME
from arena.measuring.stats.sequential import SequentialTest

RUNS = int(os.environ.get("RPS_SIMULATIONS", "200"))
SOME = range(RUNS // 4)
"""For tests of many looks, which take longer."""
SCORES = np.array([0, 0.5, 1])

# For each opponent, the chances of a loss, a draw and a win.
RANDOM = [0.225, 0.55, 0.225]
MIXED = [[0, 0, 1], [0, 0.02, 0.98], [0.1, 0.3, 0.6], RANDOM, RANDOM, [0.7, 0.2, 0.1], [1, 0, 0]]


def assert_rarer_than(rate, count, runs=RUNS):
    """Fail if that many errors in those runs is too many to be luck."""
    assert count <= stats.binom.ppf(0.999, runs, rate)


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
    truth = np.mean(usual + chance * (unusual - usual))
    shape = games, len(usual)

    def interval():
        centres = np.where(rng.random(shape) < chance, unusual, usual)
        return Estimate.of(centres + rng.normal(0, 26, shape).clip(-49, 49), 999).interval

    low, high = np.transpose([interval() for _ in range(RUNS)])
    covered = np.sum((low <= truth) & (truth <= high))
    print(f"margin, {case}, {games}: {covered / RUNS:.1%}, width {np.mean(high - low):.0f}")
    assert_rarer_than(0.05, RUNS - covered)


def table(metric, values, gifted=False):
    outcomes = np.zeros(np.shape(values), OUTCOME)
    outcomes[metric], outcomes["rounds"], outcomes["gifted"] = values, 999, gifted
    return outcomes


def adjusted(rng, shape, upset=0.0):
    """Scores with most of their luck out: little noise, and a rare loss that no draw explains."""
    return rng.normal(0, 0.15, shape) - (rng.random(shape) < upset) + upset


NEAR_RANDOM = [RANDOM] * 7
# Each gives differences with a mean of 0, for that many games against 7 opponents.
NOISE = {
    ("score", "near random play"): lambda rng, n: (
        scores(rng, NEAR_RANDOM, n) - scores(rng, NEAR_RANDOM, n)
    ),
    ("score", "adjusted"): lambda rng, n: adjusted(rng, (n, 7)) - adjusted(rng, (n, 7)),
    ("score", "adjusted, A upset in 5%"): lambda rng, n: adjusted(rng, (n, 7), 0.05),
    ("score", "A loses 5%, B never"): lambda rng, n: 0.05 - (rng.random((n, 7)) < 0.05),
    ("margin", "normal noise"): lambda rng, n: margins(rng, n, 7) - margins(rng, n, 7),
    ("margin", "B routs by 300 in 5%"): lambda rng, n: (
        margins(rng, n, 7) - margins(rng, n, 7, 0.05) + 15
    ),
    ("margin", "B routs by 950 in 2%"): lambda rng, n: (
        margins(rng, n, 7) - 950 * (rng.random((n, 7)) < 0.02) + 19
    ),
}


def compared(test, pairs):
    """The verdict, and the pairs that it took."""
    look = next((look for look in test.looks if test.is_over(pairs[:look])), test.most_games)
    return test.verdict(pairs[:look]), look * test.opponents


@pytest.mark.parametrize("withins", [0, -1])
@pytest.mark.parametrize(("metric", "case"), NOISE)
def test_compare_is_seldom_wrong_and_seldom_undecided(metric, case, withins):
    rng, within = np.random.default_rng(4), {"score": 0.05, "margin": 10}[metric]
    test, truth = SequentialTest(metric, within, 0.05, 7, 429, 999), withins * within
    runs = [compared(test, table(metric, NOISE[metric, case](rng, 429) + truth)) for _ in SOME]
    counts = Counter(verdict for verdict, _ in runs)
    wrong = counts["better"] + counts["equivalent" if truth else "worse"]
    pairs = np.mean([pairs for _, pairs in runs])
    print(f"compare, {metric}, {case}, {truth:+}: {wrong / len(SOME):.1%} false, {pairs:.0f} pairs")
    assert_rarer_than(0.05, wrong, len(SOME))
    assert_rarer_than(0.2, counts["inconclusive"], len(SOME))


def test_a_smaller_variance_brings_the_verdict_sooner():
    rng, test = np.random.default_rng(5), SequentialTest("score", 0.05, 0.05, 7, 429, 999)
    plain, quiet = (
        np.mean(
            [compared(test, table("score", NOISE["score", case](rng, 429)))[1] for _ in range(20)]
        )
        for case in ("near random play", "adjusted")
    )
    assert quiet < plain / 3


def test_the_looks_together_use_most_of_alpha_and_no_more():
    test = SequentialTest("score", 0.05, 0.05, 1, 3000, 999)
    looks = np.array(test.looks)
    steps = np.random.default_rng(6).normal(
        0, np.diff(looks, prepend=0) ** 0.5, (50_000, len(looks))
    )
    crossed = abs(steps.cumsum(axis=1)) > stats.norm.isf((1 - test.confidence) / 2) * looks**0.5
    assert 0.04 < crossed.any(axis=1).mean() < 0.05


@pytest.mark.parametrize(("metric", "case"), NOISE)
@pytest.mark.parametrize("games", [1, 5])
def test_one_look_seldom_finds_a_false_gain(metric, case, games):
    """As `tune`, ablation, `train` and `counters` judge."""
    rng = np.random.default_rng(7)
    signs = Counter(
        lead_interval(table(metric, NOISE[metric, case](rng, games)), metric).sign
        for _ in range(RUNS)
    )
    print(f"one look, {metric}, {case}, 7x{games}: {1 - signs[0] / RUNS:.1%} false")
    assert_rarer_than(0.025, max(signs[1], signs[-1]))


def test_intervals_that_share_the_risk_hold_together():
    rng, noise = np.random.default_rng(8), NOISE["score", "near random play"]
    erred = [
        any(
            lead_interval(table("score", noise(rng, 30)), "score", shared(8)).sign for _ in range(8)
        )
        for _ in SOME
    ]
    assert_rarer_than(0.05, sum(erred), len(SOME))


def raced(results, metric, within=0.0, alpha=0.05, gifted=False):
    count, games, opponents = results.shape
    test = SequentialTest(metric, within, alpha, opponents, games, 999, count)
    outcomes = table(metric, results, gifted)
    return test.race(lambda alive, new: [outcomes[each, new] for each in alive])


@pytest.mark.parametrize(("metric", "case"), NOISE)
def test_rank_seldom_drops_an_equal(metric, case):
    rng, runs = np.random.default_rng(9), RUNS // 10
    fields = (np.array([NOISE[metric, case](rng, 20) for _ in range(5)]) for _ in range(runs))
    dropped = sum(bool(raced(field, metric).dropped_by) for field in fields)
    print(f"rank, {metric}, {case}: {dropped / runs:.1%} of {runs} with a false drop")
    assert_rarer_than(0.05, dropped, runs)


def test_rank_finds_the_best_of_sixteen_as_often_as_equal_shares_in_half_the_matches():
    rng, runs = np.random.default_rng(0), []
    for _ in range(RUNS // 10):
        strengths, ease = rng.normal(0, 10, 16), np.linspace(-25, 25, 20)
        played = rng.normal(strengths[:, None, None] + ease, 40, (16, 50, 20))
        results = ((played >= 20) * 1.0 + (played > -20)) / 2
        finish, best = raced(results, "score", within=0.05), strengths.argmax()
        share = sum(each.size for each in finish.results) / results.size
        runs.append((finish.order[0] == best, results.mean(axis=(1, 2)).argmax() == best, share))
    racing, equal, share = np.mean(runs, axis=0)
    print(f"rank finds the best in {racing:.0%}, with {share:.0%} of the matches; all: {equal:.0%}")
    assert racing >= equal - 0.02 > 0.7
    assert share < 0.5


def test_rare_routs_do_not_get_the_best_dropped():
    rng = np.random.default_rng(0)
    for _ in range(20):
        results = rng.normal(0, 5, (2, 300, 1))
        results[0] += np.where(rng.random((300, 1)) < 0.02, 900, -10)
        assert 0 not in raced(results, "margin").dropped_by


def test_rank_stops_when_no_difference_that_matters_is_left():
    finish = raced(np.ones((3, 1000, 1)), "score", within=0.05)
    assert (finish.verdict, len(finish.results[0]) < 250) == ("equivalent", True)


def test_forfeits_neither_hide_a_lead_nor_make_one():
    test, broken = SequentialTest("score", 0.1, 0.05, 20, 50, 999), np.arange(20) > 0
    leads = table(
        "score", np.where(broken, 0, np.random.default_rng(0).choice([-1, 1], (50, 20))), broken
    )
    assert test.verdict(leads) == "inconclusive"
    assert raced(np.ones((2, 50, 20)), "score", within=0.1, gifted=broken).verdict == "inconclusive"
    first = table("score", np.ones((200, 2)), gifted=[True, False])
    pairs = paired(first, table("score", np.tile([0, 1], (200, 1))))
    assert lead_interval(pairs, "score").sign == 0


def test_a_hopeless_question_is_given_up_after_a_few_tries():
    tried = []
    assert (
        games_needed(table("score", np.zeros((2, 7))), lambda _, n: bool(tried.append(n))) is None
    )
    assert 0 < len(tried) < 10


def test_the_games_said_to_be_needed_settle_about_half_of_such_runs():
    rng, noise = np.random.default_rng(10), NOISE["score", "adjusted"]
    seen = noise(rng, 10)
    games = games_needed(
        table("score", seen - seen.mean() + 0.02),
        lambda more, _: lead_interval(more, "score").low > 0,
    )
    samples = (table("score", noise(rng, games) + 0.02) for _ in range(100))
    assert 35 < sum(lead_interval(pairs, "score").sign for pairs in samples) < 85
