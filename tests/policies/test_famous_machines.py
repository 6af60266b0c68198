"""The famous bots as policies, and the two machines at other settings."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.check import check_policy
from policies.famous import contest
from policies.famous.bayes import BayesStream, NaiveBayes
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.famous.guessers import CountProduct, DoubleMatches, GappedMatch, Matches, WindowVotes
from policies.famous.horizons import HorizonContest
from policies.famous.iocaine import Iocaine
from policies.famous.matching import HistoryMatcher
from policies.famous.suffixes import MATCHED_STREAMS, SuffixMatches, smallest_lag
from policies.famous.tables import MetaScores, RecentResults, RecentScores, ScoreTable, TableScores
from policies.policy import PolicyError, checked_distribution, started
from policies.rules import Rules
from policies.seat import Seat
from policies.transforms import Counter

EXACT = [contest.MetaFix, contest.Bayes14, contest.TestingPleaseIgnore]
CONTEST = [*EXACT, contest.Bumblepuppy4, contest.Dllu1, contest.Io2, contest.Lucker]
BOTS = [*CONTEST, Geometry, AntiGeometry, Iocaine, Greenberg]

quick = settings(derandomize=True, deadline=None, max_examples=60)
moves = st.integers(0, 2)
histories = st.lists(st.tuples(moves, moves), min_size=1, max_size=40)
streams = st.sampled_from(MATCHED_STREAMS)
lengths = st.integers(1, 12)
shifts = st.sampled_from([(), (1,), (1, 2), (2, 1)])


def few(elements, least=1):
    return st.lists(elements, min_size=least, max_size=3)


tables = st.builds(
    ScoreTable,
    decay=st.floats(0, 1),
    reset=st.sampled_from([None, "anti", "miss", "other miss"]),
    own=st.booleans(),
)
matchers = st.builds(
    HistoryMatcher,
    few(
        st.builds(Matches, few(lengths), few(streams), st.sampled_from(["keep", "last", "random"]))
        | st.builds(DoubleMatches, few(lengths), few(streams))
        | st.builds(GappedMatch, lengths, st.none() | streams, st.booleans())
        | st.builds(WindowVotes, few(lengths), st.booleans())
        | st.builds(CountProduct)
    ),
    few(tables, least=0),
    st.builds(ScoreTable, decay=st.floats(0, 1), reset=st.sampled_from([None, "anti", "miss"]))
    | st.builds(RecentResults, st.integers(1, 6)),
    shifts=shifts,
    meta_shifts=shifts,
    unsure_below=st.none() | st.floats(-2, 2),
    when_unsure=st.sampled_from(["random", "frequency"]),
    tie_chance=st.floats(0, 1),
    opening=st.tuples(st.integers(0, 5), st.integers(5, 20)),
)
bayes_streams = st.builds(
    BayesStream, streams, lengths, lengths, st.integers(0, 6), *[st.booleans()] * 4
)


def margin(policy, opponent, rounds):
    rules = Rules(rounds=rounds)
    first, second, total = Seat(policy, rules, 1), Seat(opponent, rules, 2), 0
    for _ in range(rounds):
        mine, theirs = first.move(), second.move()
        first.update(mine, theirs)
        second.update(theirs, mine)
        total += rules.payoff[mine, theirs]
    return total


@pytest.mark.parametrize("bot", BOTS)
def test_bot_keeps_the_contract(bot):
    check_policy(bot(), rounds=60)
    assert repr(bot()) == f"{bot.__name__}()"
    assert [signs for signs in (3, 4, 5) if bot().supports(signs)] == [3]


@pytest.mark.parametrize("bot", [bot for bot in BOTS if bot is not AntiGeometry])
def test_bot_beats_a_cycle_throughout_a_long_match(bot):
    least = 5_000 if bot is contest.Io2 else 9_500  # io2 settles for a draw one time in three
    assert margin(bot, lambda mine, theirs: (0, 0, 1, 2, 1)[len(mine) % 5], 10_000) > least


@pytest.mark.parametrize("bot", EXACT)
def test_counter_wins_nearly_every_round(bot):
    assert margin(Counter(bot()), bot, 300) > 280


def test_anti_geometry_beats_geometry():
    assert margin(AntiGeometry, Geometry, 3000) > 150


@quick
@given(matchers | st.builds(NaiveBayes, few(bayes_streams)), histories)
def test_any_setting_plays_and_is_rebuilt_by_its_repr(policy, history):
    rebuilt = eval(repr(policy))
    pair = [started(each, Rules(), np.random.default_rng(0)) for each in (policy, rebuilt)]
    for mine, theirs in history:
        for each in pair:
            each.update(mine, theirs)
        first, second = (checked_distribution(each.predict(), Rules(), each) for each in pair)
        assert first.tolist() == second.tolist()


@pytest.mark.parametrize("bot", BOTS)
def test_bot_pickled_in_mid_match_plays_on_alike(bot):
    history = np.random.default_rng(0).integers(3, size=(150, 2)).tolist()
    original = started(bot, Rules(), np.random.default_rng(0))
    for mine, theirs in history[:30]:
        original.update(mine, theirs)
    copy = pickle.loads(pickle.dumps(original))
    for mine, theirs in history[30:]:
        original.update(mine, theirs)
        copy.update(mine, theirs)
        assert copy.predict().tolist() == original.predict().tolist()


@quick
@given(st.lists(moves, max_size=60), lengths)
def test_suffix_matches_agree_with_a_plain_search(symbols, limit):
    matches = SuffixMatches(limit)
    for size, symbol in enumerate(symbols, 1):
        matches.append(symbol)
        text = bytes(symbols[:size])
        starts = {k: text.rfind(text[-k:], 0, -1) for k in range(1, min(limit, size) + 1)}
        expected = [size - k - start for k, start in starts.items() if start >= 0]
        assert [smallest_lag(lags) for lags in matches.lags] == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (ScoreTable(0.5, 4, 1, -2), [4, 3, -0.5, 0.75]),
        (ScoreTable(0.5, 4, 1, -2, reset="anti"), [4, 3, 0, 1]),
        (ScoreTable(0.5, 4, 1, -2, reset="miss"), [4, 0, 0, 0]),
        (ScoreTable(0.5, 4, 1, -2, reset="other miss"), [4, 0, -2, 0]),
    ],
)
def test_scores_after_a_hit_a_tie_an_anti_and_a_tie(table, expected):
    tables, meta = TableScores([table], 1), MetaScores(table, 1)
    for theirs, score in zip([0, 1, 2, 1], expected, strict=True):
        tables.update(b"\0", 0, theirs)
        meta.update(b"\0", theirs)
        assert tables.scores.item() == score
        assert meta.best(b"\0") == (0, score) or table.reset == "other miss"


def test_recent_results_weigh_the_latest_most():
    scores = RecentScores(RecentResults(3), 1)
    for theirs, score in zip([0, 1, 2, 1], [1, 1 - 4, 1 - 4 - 9, -1 - 4 - 9], strict=True):
        scores.update(b"\0", theirs)
        assert scores.best(b"\0") == (0, score)


@pytest.mark.parametrize(("horizon", "choice"), [(2, 2), (None, 1)])
def test_a_horizon_forgets_what_lies_beyond_it(horizon, choice):
    horizons = HorizonContest(1, [horizon], meta_shifts=())
    choices = [horizons.choose(theirs, b"\0") for theirs in [0] * 10 + [1, 1]]
    assert choices[-1] == choice


def test_a_random_last_step_is_returned_as_a_distribution():
    io2, dllu1 = (
        started(b, Rules(), np.random.default_rng(0)) for b in (contest.Io2, contest.Dllu1)
    )
    for _ in range(21):
        io2.update(1, 0)
        dllu1.update(1, 0)
    assert io2.predict() == pytest.approx([1 / 3, 2 / 3, 0])
    # Half of the integers from 3 to 40 exceed 21.
    assert dllu1.predict() == pytest.approx([1 / 6, 2 / 3, 1 / 6])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Matches([0]), "limit"),
        (lambda: Matches([]), "at least one limit"),
        (lambda: Matches(streams=["ours"]), "'ours'"),
        (lambda: Matches(missing="skip"), "keep, last or random"),
        (lambda: GappedMatch(2.5), "whole number"),
        (lambda: WindowVotes([]), "at least one window"),
        (lambda: ScoreTable(decay=1.5), "decay"),
        (lambda: HistoryMatcher([Matches()], [], ScoreTable(own=True)), "meta table"),
        (lambda: BayesStream("joint", depth=7), "depth"),
        (lambda: ScoreTable(reset="never"), "reset"),
        (lambda: RecentResults(40), "1 to 10"),
        (lambda: HistoryMatcher([], [], ScoreTable()), "guesser"),
        (lambda: HistoryMatcher([Matches()], [RecentResults()], ScoreTable()), "each table"),
        (lambda: HistoryMatcher([Matches()], [], ScoreTable(), shifts=[3]), "shifts"),
        (lambda: NaiveBayes(["joint"]), "BayesStream"),
        (lambda: BayesStream("joint", step=0), "step"),
        (lambda: Geometry(rate=2), "rate"),
    ],
)
def test_a_bad_setting_is_refused_when_built(build, message):
    with pytest.raises(PolicyError, match=message):
        build()
