import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.frequency import Frequency
from policies.ngram import NGram
from policies.part import Part, to_python
from policies.policy import Policy, PolicyError, as_policy, checked_distribution, started
from policies.rules import Rules
from policies.seat import Seat, sample_move
from policies.simple import Constant, Copy, Random
from policies.transforms import Counter, Incremented, Strict, strict_rows

quick = settings(derandomize=True, deadline=None, max_examples=30)


class Fixed(Policy):
    def __init__(self, chances):
        self.chances = chances

    def predict(self):
        return np.array(self.chances)


class Box(Part):
    def __init__(self, content=None):
        self.content = content


def running(policy, signs=3):
    return started(policy, Rules(signs), np.random.default_rng(0))


def test_five_signs_follow_the_rhyme():
    rock, paper, scissors, spock, lizard = range(5)
    beaten = {
        rock: {scissors, lizard},
        paper: {rock, spock},
        scissors: {paper, lizard},
        spock: {rock, scissors},
        lizard: {paper, spock},
    }
    payoff = Rules(5).payoff
    assert {sign: set(np.flatnonzero(payoff[sign] > 0)) for sign in range(5)} == beaten


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_rules(signs):
    rules = Rules(signs)
    assert (rules.payoff == Rules(5).payoff[:signs, :signs]).all()
    assert (rules.payoff == -rules.payoff.T).all()
    assert (rules.equilibrium @ rules.payoff).min() > -1e-12
    assert np.diag(rules.replies @ rules.payoff) == pytest.approx(1)
    for shared in (rules.payoff, rules.equilibrium, rules.pure, rules.replies):
        assert not shared.flags.writeable


@pytest.mark.parametrize("setting", [{"signs": 2}, {"signs": 6}, {"rounds": 0}])
def test_impossible_rules_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Rules(**setting)


def test_a_part_is_its_arguments():
    part = NGram(2, decay=0.9)
    assert repr(part) == repr(part.clone()) == repr(pickle.loads(pickle.dumps(part)))
    assert repr(part) == "NGram(2, decay=0.9)"
    assert part.replace(stream="mine").arguments() == {"order": 2, "stream": "mine", "decay": 0.9}
    assert part.stream == "theirs"
    with pytest.raises(TypeError, match="order, stream, decay"):
        part.replace(depth=1)


@quick
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
        max_leaves=12,
    )
)
def test_arguments_survive_being_written_as_python(value):
    assert eval(to_python(Box(value))).content == value


def test_a_value_without_an_expression_is_named():
    with pytest.raises(TypeError, match="object"):
        to_python(Box(object()))


def test_a_function_may_return_a_move_a_distribution_or_nothing():
    policy = running(lambda mine, theirs: [None, np.int64(2), [0.5, 0.5, 0]][len(theirs)])
    assert policy.predict() == pytest.approx([1 / 3] * 3)
    policy.update(0, 0)
    assert policy.predict().tolist() == [0, 0, 1]
    policy.update(0, 0)
    assert policy.predict().tolist() == [0.5, 0.5, 0]


def test_a_function_gets_the_rules_if_it_asks():
    assert running(lambda mine, theirs, rules: rules.signs - 1, signs=5).predict()[4] == 1


def test_what_counts_as_a_policy():
    assert isinstance(as_policy(Copy), Copy)
    with pytest.raises(PolicyError, match="not a policy"):
        as_policy(3)


@pytest.mark.parametrize("answer", [[1, 0], [1, 1, 1], [2, -1, 0], [np.nan, 0, 1], "rock", None])
def test_what_is_no_distribution(answer):
    with pytest.raises(PolicyError, match=r"Copy .* no distribution"):
        checked_distribution(answer, Rules(), Copy())


def test_sampling_follows_the_distribution():
    rng = np.random.default_rng(0)
    moves = [sample_move(np.array([0.2, 0, 0.8]), rng) for _ in range(4000)]
    assert set(moves) == {0, 2}
    assert {type(move) for move in moves} == {int}
    assert moves.count(0) / len(moves) == pytest.approx(0.2, abs=0.03)


def test_a_seat_is_seeded():
    def moves(seed):
        seat = Seat(Random(), Rules(), seed)
        return [seat.move() for _ in range(60)]

    assert moves(1) == moves(1) != moves(2)
    assert moves(None) != moves(None)


def test_seats_do_not_share_a_policy():
    policy = Frequency()
    first, second = Seat(policy, Rules(), 0), Seat(policy, Rules(), 0)
    first.update(0, 0)
    second.update(0, 1)
    assert (first.move(), second.move()) == (1, 2)


def test_strict_and_incremented():
    assert running(Strict(Fixed([0.6, 0.2, 0.2]))).predict().tolist() == [1, 0, 0]
    assert running(Strict(Random())).predict() == pytest.approx([1 / 3] * 3)
    assert running(Incremented(Fixed([0.2, 0.5, 0.3]))).predict().tolist() == [0.3, 0.2, 0.5]
    assert running(Incremented(Constant(0), 2)).predict().tolist() == [0, 0, 1]


@quick
@given(st.lists(st.integers(0, 5), min_size=3, max_size=5).filter(any))
def test_strict_keeps_exactly_the_likeliest_moves(counts):
    strict = strict_rows(np.array(counts) / sum(counts))
    assert strict.sum() == pytest.approx(1)
    assert (strict > 0).tolist() == [count == max(counts) for count in counts]


@pytest.mark.parametrize("signs", [3, 4, 5])
def test_a_counter_wins_every_round_that_its_policy_determines(signs):
    rules = Rules(signs)
    counter, original = Seat(Counter(Copy()), rules, 0), Seat(Copy(), rules, 1)
    for index in range(30):
        mine, theirs = counter.move(), original.move()
        assert index == 0 or rules.payoff[mine, theirs] == 1
        counter.update(mine, theirs)
        original.update(theirs, mine)


def test_a_wrapper_supports_what_its_policy_supports():
    with pytest.raises(PolicyError, match="cannot play with 3 signs"):
        running(Strict(Constant(4)))
