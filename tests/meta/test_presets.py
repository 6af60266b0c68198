import pytest

from arena import evaluate
from bench.adversaries import BestReply
from bench.layers import seeded_bot
from meta import PRESETS, Ensemble, Mixer, Steer, champion
from policies import POLICIES, AntiGeometry, Constant, Geometry, Rules, check_policy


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


def test_the_champion_retreats_from_its_best_reply(duel):
    _, explanations = duel(champion(), BestReply(champion()), Rules(rounds=300))
    assert sum(each.get("fallback") == "retreating" for each in explanations) > 150


def test_steering_is_for_geometry_alone(duel):
    ensemble = Ensemble([POLICIES["frequency"].policy], Steer(Mixer(), Geometry(), AntiGeometry()))

    def steered(opponent):
        games = [duel(ensemble, opponent, Rules(), seed)[1] for seed in range(5)]
        return sum(each["selector"] == "Steer" for game in games for each in game) / 4995

    assert steered(Geometry()) > 0.4
    assert steered(Constant(0)) < 0.05
