import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meta import CountingLearner, Ensemble, Forecaster, LearnerModel, SteerLearners
from meta.steering.blend import LearnerBlend
from meta.steering.counting import CommonLearners
from meta.steering.flattening import FlatteningLearners
from meta.steering.habits import plays_by_habit
from meta.steering.plans import counts_outlook
from meta.steering.tables import CountTable, CountTables
from meta.steering.trees import TREE_TABLES, ContextTrees
from policies import POLICIES, Constant, Geometry, PolicyError, Rules, check_policy
from policies.seat import Seat

games = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=40)


class Clueless(Forecaster):
    def forecast(self, rows):
        return self.rules.equilibrium


class ExpectsRock(Forecaster):
    def forecast(self, rows):
        return np.array([0.9, 0.05, 0.05])


def steering(forecaster=None, **settings):
    return Ensemble([Constant(0)], SteerLearners(forecaster or Clueless(), **settings))


def expected_margin(policy, opponent, rounds=999, seed=0):
    """The sum of each round's expected payoff, which is far less noisy than the margin."""
    rules = Rules(rounds=rounds)
    first, second = Seat(policy, rules, 2 * seed), Seat(opponent, rules, 2 * seed + 1)
    total = 0.0
    for _ in range(rounds):
        total += first.policy.predict() @ rules.payoff @ second.policy.predict()
        mine, theirs = first.move(), second.move()
        first.update(mine, theirs)
        second.update(theirs, mine)
    return total, first.policy


@pytest.mark.parametrize(
    ("table", "counts"),
    [
        (CountTable(prior=0), [2, 3, 0]),
        (CountTable(decay=0.5, prior=0), [0.3125, 1.625, 0]),
        (CountTable(("my move",), prior=0), [1, 1, 0]),
        (CountTable(("their move",), prior=0), [0, 2, 0]),
        # Our steps were 0, 1, 2, 1, 0, and are now taken from paper.
        (CountTable(origin="my last move", prior=0), [1, 2, 2]),
    ],
)
def test_a_table_counts_our_moves_in_its_context(table, counts):
    tables = CountTables([CountTable(("the result",)), table], rounds=10)
    for mine, theirs in zip([0, 1, 0, 1, 1], [2, 1, 2, 1, 2], strict=True):
        tables.update(mine, theirs)
    assert tables.counts[1] == pytest.approx(counts)


@given(games)
def test_every_model_gives_a_distribution_and_a_plan_for_each_learner(game):
    for model in (CommonLearners(), FlatteningLearners()):
        model.start(Rules(rounds=40))
        for mine, theirs in game:
            plays, worth = model.outlook()
            model.update(mine, theirs)
            assert plays.shape == worth.shape == (len(model.priors), 3)
            assert plays.min() >= 0
            assert plays.sum(axis=1) == pytest.approx(1)
            assert np.isfinite(worth).all()


def test_the_model_of_geometry_comes_to_play_as_geometry_does():
    model, seat = CommonLearners(), Seat(Geometry(), Rules(), 0)
    model.start(Rules())
    line = list(model.priors).index("counts my steps from my move after the longest match at 0.99")
    modelled, real = [], []
    for mine in np.random.default_rng(0).integers(3, size=600).tolist():
        modelled.append(model.outlook()[0][line])
        real.append(seat.policy.predict())
        theirs = seat.move()
        model.update(mine, theirs)
        seat.update(theirs, mine)
    assert np.corrcoef(np.ravel(modelled[300:]), np.ravel(real[300:]))[0, 1] > 0.95


def test_the_plan_is_the_best_reply_at_the_end_and_teaches_before():
    counts, decay = np.array([[12.0, 9, 9]]), np.ones(1)
    plays, last = counts_outlook(counts, decay, visits=np.zeros(1))
    _, early = counts_outlook(counts, decay, visits=np.array([900]))
    assert plays[0] == pytest.approx([0.3, 0.4, 0.3])
    assert last[0] == pytest.approx([-0.1, 0, 0.1], abs=0.03)
    # Rock loses now, but deepens the belief that scissors will cash in.
    assert early[0, 0] > early[0, 1] + 0.1


def test_the_best_reply_to_three_samples_is_sharper_than_one_sample():
    always, half, three = plays_by_habit(np.array([[0.0, 1, 0], [0.2, 0.6, 0.2]]))
    assert half[0] == pytest.approx([1 / 6, 2 / 3, 1 / 6])
    assert three[0] == pytest.approx([0, 1, 0])
    assert three[1].sum() == pytest.approx(1)
    assert three[1, 1] > always[1, 1]


def test_a_tree_trusts_the_depth_that_foresaw_the_move():
    tables = CountTables(TREE_TABLES, rounds=10)
    trees, plays = ContextTrees(tables), np.full((len(TREE_TABLES), 3), 0.2)
    assert trees.weights()[1, :3].tolist() == [0.5, 0.25, 0.125]
    plays[2, 1] = 0.8
    trees.update(plays, mine=0)
    assert trees.weights()[1, :3] == pytest.approx(np.array([0.1, 0.05, 0.1]) / 0.275)


def test_a_blend_settles_on_a_mixture_and_not_on_one_learner():
    blend, forecasts = LearnerBlend(np.ones(3)), []
    for theirs in [0, 1] * 100:
        forecasts.append(blend.outlook(np.eye(3), np.eye(3))[0])
        blend.update(theirs)
    assert np.mean(forecasts[100:], axis=0) == pytest.approx([0.5, 0.5, 0], abs=0.01)


# A best reply with the exact model earns about 7, 6, 16 and 39.
@pytest.mark.parametrize(
    ("name", "least"),
    [("geometry", 20), ("frequency", 30), ("transition_matrix", 35), ("transition_tensor", 55)],
)
def test_steering_earns_more_than_the_best_reply(name, least):
    margins = [expected_margin(steering(), POLICIES[name].policy, seed=s)[0] for s in range(2)]
    assert np.mean(margins) > least


def test_the_forecaster_takes_over_where_it_explains_more(duel):
    payoffs, _ = duel(steering(ExpectsRock()), Constant(0), Rules(rounds=999))
    assert payoffs.sum() > 980


def is_asleep(seat):
    return seat.policy.anticipated is None


def test_steering_sleeps_while_the_forecaster_is_right_and_wakes_for_a_learner():
    seat = Seat(steering(ExpectsRock()), Rules(), 0)
    learner, asleep = Seat(POLICIES["transition_tensor"].policy, Rules(), 1), []
    for number in range(600):
        mine, theirs = seat.move(), 0 if number < 100 else learner.move()
        asleep.append(is_asleep(seat))
        seat.update(mine, theirs)
        learner.update(theirs, mine)
    assert all(asleep[30:100])
    assert not any(asleep[200:])
    assert seat.policy.explain()["selector"] == "SteerLearners"


@pytest.mark.parametrize(("give_up", "sleepers"), [(0.2, range(4, 7)), (0, [0])])
def test_steering_gives_up_on_those_who_cannot_be_steered(give_up, sleepers):
    seats = [Seat(steering(give_up=give_up), Rules(), seed) for seed in range(6)]
    for seed, seat in enumerate(seats):
        for theirs in np.random.default_rng(seed).integers(3, size=350).tolist():
            seat.update(seat.move(), theirs)
    assert sum(map(is_asleep, seats)) in sleepers


def three_rounds_ago(mine, theirs):
    return tuple(mine[-3:-2])


def learns_from_three_rounds_ago(mine, theirs):
    followers = [now for then, now in zip(theirs, theirs[3:], strict=False) if then == theirs[-3]]
    return np.roll(np.bincount(followers, minlength=3) + 0.3, 1) / (len(followers) + 0.9)


def test_a_users_model_is_found_and_steered():
    policy = steering(models=[CountingLearner(three_rounds_ago)])
    ours, running = expected_margin(policy, learns_from_three_rounds_ago)
    assert "three_rounds_ago" in running.explain()["row"]
    assert ours > expected_margin(steering(), learns_from_three_rounds_ago)[0] + 15


def test_steering_keeps_the_contract():
    check_policy(steering(models=[CountingLearner(three_rounds_ago, decay=0.9)]))


@pytest.mark.parametrize(
    ("model", "remedy"), [(three_rounds_ago, "give CountingLearner"), (LearnerModel(), "priors")]
)
def test_a_wrong_model_is_refused_with_the_remedy(model, remedy):
    with pytest.raises(PolicyError, match=remedy):
        Seat(steering(models=[model]), Rules(), 0)
