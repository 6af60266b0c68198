import pytest

from arena import evaluate
from bench.layers import seeded_bot
from meta import (
    PRESETS,
    Ensemble,
    Mixer,
    RandomFallback,
    Steer,
    TopRows,
    TrustCounters,
    champion,
    champion_margin,
)
from meta.while_it_fits import WhileItFits
from policies import POLICIES, AntiGeometry, Constant, Geometry, PolicyError, Rules, check_policy
from policies.seat import Seat


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_keeps_the_contract(name):
    check_policy(PRESETS[name].policy)


@pytest.mark.parametrize("name", ["champion", "classic", "lean"])
def test_a_preset_beats_the_contest_bots(name):
    assert (
        evaluate(name, ["dllu1", "bayes14", "anti_geometry"], games=1, rounds=400, jobs=1).score
        == 1
    )


@pytest.mark.parametrize("name", ["champion", "classic"])
def test_a_preset_beats_a_bot_with_a_small_fixed_seed(name):
    assert evaluate(name, seeded_bot, games=1, rounds=200, jobs=1).score == 1


@pytest.mark.parametrize("signs", [3, 4, 5])
@pytest.mark.parametrize("sign", [0, 1, 2])
def test_the_champion_beats_a_constant_in_sixty_rounds(signs, sign, duel):
    payoffs, _ = duel(champion(), Constant(sign), Rules(signs, rounds=60))
    assert payoffs.sum() >= 20


@pytest.mark.parametrize("signs", [4, 5])
def test_the_champion_learns_at_other_signs(signs, duel):
    payoffs, _ = duel(champion(), POLICIES["beat_last"].policy, Rules(signs, rounds=200))
    assert payoffs.sum() >= 20


def test_the_champion_retreats_from_its_best_reply_within_three_points():
    seat, lost = Seat(champion(), Rules(), 0), 0.0
    for _ in range(7):
        theirs = seat.rules.payoff @ seat.policy.predict()
        lost += theirs.max()
        seat.update(seat.move(), int(theirs.argmax()))
    assert seat.policy.explain()["fallback"] == "retreating"
    assert 0 < lost < 3


def test_the_champion_only_leans_in_its_opening():
    seat, boldest = Seat(champion(), Rules(), 0), []
    for _ in range(12):
        boldest.append(seat.policy.predict().max())
        seat.update(seat.move(), 0)
    assert max(boldest[:4]) < 0.41
    assert min(boldest[4:]) > 0.9


def test_the_champion_counters_the_decision_tree(duel):
    payoffs, _ = duel(champion_margin(), POLICIES["decision_tree"].policy, Rules(rounds=120))
    assert payoffs[60:].sum() >= 55


@pytest.mark.parametrize(
    ("change", "gone", "new"),
    [
        ({"fallback": RandomFallback}, "PlayForResult", "RandomFallback("),
        ({"steering": None}, "SteerLearners", "ForecastEnsembles("),
        ({"ensembles": TrustCounters}, "ForecastEnsembles", "SteerLearners(TrustCounters("),
        ({"forecaster": TopRows(0.7)}, "TrainedSelector", "TopRows(0.7)"),
        ({"rows": [Constant(1)]}, "Bank", "[Constant(1)]"),
    ],
)
def test_every_layer_of_the_champion_can_be_swapped(change, gone, new, duel):
    variant = champion(**change)
    assert gone in repr(champion())
    assert gone not in repr(variant)
    assert new in repr(variant)
    assert duel(variant, Constant(0), Rules(rounds=60))[0].sum() >= 20


@pytest.mark.parametrize(
    "changes", [{"weights": "{}", "forecaster": Mixer()}, {"models": [1], "steering": None}]
)
def test_an_argument_for_a_layer_that_is_left_out_is_refused(changes):
    with pytest.raises(PolicyError, match="are for the"):
        champion(**changes)


@pytest.mark.parametrize("layer", ["ensembles", "steering", "fallback"])
def test_a_finished_layer_is_refused_with_the_way_to_give_its_settings(layer):
    with pytest.raises(PolicyError, match="give partial"):
        champion(**{layer: RandomFallback(Constant(0))})


def test_a_slow_bot_is_dropped_once_it_stops_fitting():
    seat, chances = Seat(WhileItFits(Constant(0), patience=2), Rules(), 0), []
    for move in (0, 0, 1, 0, 1, 1, 0):
        seat.update(move, 0)
        chances.append(seat.policy.predict()[0])
    assert chances == pytest.approx([1] * 5 + [1 / 3] * 2)


def squares(mine, theirs):
    return len(mine) ** 2 % 1009 % 3


def beats_squares(mine, theirs):
    return (squares(mine, theirs) + 1) % 3


def test_a_policy_added_to_the_champion_is_used(duel):
    payoffs, _ = duel(champion_margin(pool=[beats_squares]), squares, Rules(rounds=150))
    assert payoffs[50:].sum() >= 70


class BeatsSquares(TopRows):
    played = 0

    def select(self, rows):
        return self.rules.pure[beats_squares([0] * self.played, [])]

    def update(self, rows, mine, theirs):
        self.played += 1


def test_a_selector_added_to_the_champion_is_used(duel):
    payoffs, _ = duel(champion_margin(selectors=[BeatsSquares()]), squares, Rules(rounds=150))
    assert payoffs[50:].sum() >= 70


def test_steering_is_for_geometry_alone(duel):
    ensemble = Ensemble([POLICIES["frequency"].policy], Steer(Mixer(), Geometry(), AntiGeometry()))

    def steered(opponent):
        games = [duel(ensemble, opponent, Rules(), seed)[1] for seed in range(5)]
        return sum(each["selector"] == "Steer" for game in games for each in game) / 4995

    assert steered(Geometry()) > 0.4
    assert steered(Constant(0)) < 0.05
