"""The layer that recognises known bots."""

import numpy as np
import pytest

from bench.generated_bots import GENERATORS, bot_source
from meta import KnownBots, PlayForResult, champion, with_known
from meta.presets import PRESETS
from meta.supervision import Supervision
from policies import Constant, ContestScript, Frequency, KaggleBot, Pi, Random, Rules
from policies.policy import PolicyError
from policies.seat import Seat

# So long that the clock has no say.
PATIENT = 60


def script(seed, chance="none", strategy="mixer"):
    return ContestScript(bot_source(strategy, chance, GENERATORS[0], "script", seed), f"bot{seed}")


def knowing(bots, policy=None):
    return KnownBots(policy or Random(), bots, move_seconds=PATIENT)


@pytest.mark.parametrize(("chance", "found_by"), [("none", 20), ("opening", 120)])
def test_one_bot_among_its_relatives_is_found_and_beaten(chance, found_by, duel):
    bots = [script(seed, chance) for seed in range(20)]
    payoffs, explanations = duel(knowing(bots), bots[13], Rules(rounds=found_by + 30))
    assert payoffs[found_by:].min() == 1
    assert explanations[-1] == {"selector": "KnownBots", "row": "Counter(bot13)"}


def test_against_a_stranger_the_moves_are_the_policys_own(duel):
    known = knowing([script(seed) for seed in range(10)], Frequency())
    assert duel(known, Random())[0].tolist() == duel(Frequency(), Random())[0].tolist()


def test_bots_that_do_not_fit_stop_running():
    seat = Seat(knowing([script(seed) for seed in range(20)]), Rules(), 0)
    for theirs in np.random.default_rng(0).integers(3, size=100).tolist():
        seat.update(seat.move(), theirs)
    assert seat.policy.trace_columns()["suspects"] == 0


def test_a_bot_that_changes_its_ways_is_no_longer_countered(duel):
    turncoat = ContestScript("n = n + 1 if input else 0\noutput = 'R' if n < 100 else 'S'")
    payoffs, _ = duel(knowing([ContestScript("output = 'R'")], Constant(0)), turncoat)
    assert payoffs[10:100].min() == payoffs[115:].min() == 1


FAULTS = {
    "ModuleNotFoundError": "import a_library_that_nobody_has",
    "ZeroDivisionError": "1 / 0",
    "SystemExit": "import os; os._exit(1)",
    "EOFError": "input()",
    "RecursionError": "agent(observation)",
    "took over": "while True: pass",
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_bot_that_fails_in_mid_match_costs_only_itself(reason, duel, capsys):
    source = f"def agent(observation):\n if observation.step == 3:\n  {FAULTS[reason]}\n return 0"
    policy = KnownBots(Random(), [KaggleBot(source, "broken"), ContestScript("output = 'R'")])
    with Supervision():
        payoffs, _ = duel(policy, Constant(0), Rules(rounds=40))
    assert payoffs[20:].min() == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "benched broken" in line
    assert reason in line


def test_bots_for_three_signs_are_left_out_at_five(duel):
    spock = KaggleBot("agent = lambda observation: 3")
    payoffs, _ = duel(knowing([script(0), spock]), spock, Rules(5, 30))
    assert payoffs[10:].min() == 1


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_takes_known_bots_once(name):
    text = repr(with_known(with_known(PRESETS[name].policy, [Constant(0)]), [Constant(1)]))
    assert text.count("KnownBots(") == 1
    assert "[Constant(0), Constant(1)]" in text.replace("move=", "")


def test_the_layer_sits_inside_the_champions_fallback():
    policy = champion(known=[Pi()])
    assert (type(policy), type(policy.policy)) == (PlayForResult, KnownBots)
    assert repr(champion(known=[])) == repr(champion())


@pytest.mark.parametrize("known", ["bots/", ["bot.py"], [lambda observation, configuration: 0]])
def test_what_is_no_policy_is_refused_with_the_remedy(known):
    with pytest.raises(PolicyError, match=r"arena\.load_policies"):
        with_known(Random(), known)
