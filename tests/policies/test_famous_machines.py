"""The famous bots as policies, and the two machines at other settings."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meta.pool import Variants
from policies.famous import contest
from policies.famous.bayes import BayesStream, NaiveBayes
from policies.famous.geometry import AntiGeometry, Geometry
from policies.famous.greenberg import Greenberg
from policies.famous.guessers import CountProduct, DoubleMatches, GappedMatch, Matches, WindowVotes
from policies.famous.horizons import HorizonScores
from policies.famous.iocaine import Iocaine
from policies.famous.matching import HistoryMatcher
from policies.famous.sharing import SharedWork
from policies.famous.suffixes import MATCHED_STREAMS, SuffixMatches
from policies.famous.tables import RecentResults, ScoreBoard, ScoreTable
from policies.policy import PolicyError, checked_distribution, started
from policies.rules import Rules
from policies.seat import Seat
from policies.transforms import Counter

EXACT = [contest.MetaFix, contest.Bayes14, contest.TestingPleaseIgnore]
CONTEST = [*EXACT, contest.Bumblepuppy4, contest.Dllu1, contest.Io2, contest.Lucker]
BOTS = [*CONTEST, Geometry, AntiGeometry, Iocaine, Greenberg]

quick = settings(derandomize=True, deadline=None, max_examples=25)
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
def test_bot_needs_no_settings_and_plays_three_signs(bot):
    assert repr(bot()) == f"{bot.__name__}()"
    assert [signs for signs in (3, 4, 5) if bot().supports(signs)] == [3]


@pytest.mark.parametrize("bot", [bot for bot in BOTS if bot is not AntiGeometry])
def test_bot_beats_a_cycle_throughout_a_long_match(bot):
    least = 550 if bot is contest.Io2 else 1_000  # io2 settles for a draw one time in three
    assert margin(bot, lambda mine, theirs: (0, 0, 1, 2, 1)[len(mine) % 5], 1_200) > least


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
    twin = pickle.loads(pickle.dumps(original))
    for mine, theirs in history[30:]:
        original.update(mine, theirs)
        twin.update(mine, theirs)
        assert twin.predict().tolist() == original.predict().tolist()


@quick
@given(st.lists(moves, max_size=60), lengths)
def test_suffix_matches_agree_with_a_plain_search(symbols, limit):
    matches = SuffixMatches(limit)
    for size, symbol in enumerate(symbols, 1):
        matches.append(symbol)
        text = bytes(symbols[:size])
        starts = {k: text.rfind(text[-k:], 0, -1) for k in range(1, min(limit, size) + 1)}
        assert matches.afters == [start + k for k, start in starts.items() if start >= 0]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (ScoreTable(0.5, 4, 1, -2), [4, 3, -0.5, 0.75]),
        (ScoreTable(0.5, 4, 1, -2, reset="anti"), [4, 3, 0, 1]),
        (ScoreTable(0.5, 4, 1, -2, reset="miss"), [4, 0, 0, 0]),
        (ScoreTable(0.5, 4, 1, -2, reset="other miss"), [4, 0, -2, 0]),
        (RecentResults(3), [1, 1 - 4, 1 - 4 - 9, -1 - 4 - 9]),
    ],
)
def test_scores_after_a_hit_a_tie_an_anti_and_a_tie(table, expected):
    work = SharedWork()
    board = work.machine(ScoreBoard)
    board.guesses.append(b"\0")
    board.add_table(table, seat=0, sources=[0], opening=0)
    for theirs, score in zip([0, 1, 2, 1], expected, strict=True):
        work.advance(0, theirs)
        assert board.scores.item() == score


def test_a_horizon_forgets_what_lies_beyond_it():
    work = SharedWork()
    scores = work.machine(HorizonScores, 1, (2, None))
    slot = scores.add_slot(seat=0)
    for theirs in [0] * 10 + [1, 1]:
        scores.choose(slot, b"\0")
        work.advance(0, theirs)
    assert scores.choose(slot, b"\0") == bytes([2, 1])


class OtherSeat(contest.MetaFix):
    def update(self, mine, theirs):
        super().update(theirs, mine)


@settings(quick, max_examples=10)
@given(few(matchers | st.builds(NaiveBayes, few(bayes_streams))), histories)
def test_bots_that_share_their_work_play_as_they_do_alone(others, history):
    bots, rng = [OtherSeat(), *(bot() for bot in BOTS), *others], np.random.default_rng(0)
    alone = [started(bot, Rules(), rng) for bot in [*bots, *map(Counter, bots)]]
    together = Variants(bots, strict=False, incremented=False)
    together.start(Rules(), np.random.default_rng(0))
    for mine, theirs in history:
        for each in (together, *alone):
            each.update(mine, theirs)
        assert together.predict().tolist() == [each.predict().tolist() for each in alone]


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
        (lambda: Matches([]), "length of at least 1"),
        (lambda: Matches(streams=["ours"]), "'ours'"),
        (lambda: Matches(missing="skip"), "'keep', 'last', 'random'"),
        (lambda: GappedMatch(2.5), "whole number"),
        (lambda: WindowVotes([]), "windows"),
        (lambda: ScoreTable(decay=1.5), "decay"),
        (lambda: HistoryMatcher([Matches()], [], ScoreTable(own=True)), "meta table"),
        (lambda: BayesStream("joint", depth=7), "depth"),
        (lambda: ScoreTable(reset="never"), "reset"),
        (lambda: RecentResults(40), "1 to 10"),
        (lambda: HistoryMatcher([], [], ScoreTable()), "guesser"),
        (lambda: HistoryMatcher([Matches()], [RecentResults()], ScoreTable()), "each a ScoreTable"),
        (lambda: HistoryMatcher([Matches()], [], ScoreTable(), shifts=[3]), "shifts"),
        (lambda: NaiveBayes(["joint"]), "BayesStream"),
        (lambda: BayesStream("joint", step=0), "step"),
        (lambda: Geometry(rate=2), "rate"),
    ],
)
def test_a_bad_setting_is_refused_when_built(build, message):
    with pytest.raises(PolicyError, match=message):
        build()
