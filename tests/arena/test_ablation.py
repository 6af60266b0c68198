import json

import numpy as np
import pytest

from arena.errors import ArenaError
from arena.measuring.tuning.ablation import ablate, ablations
from arena.players import load_policy
from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.presets import PRESETS
from meta.selectors import TopRows
from policies.frequency import Frequency, WeightedFrequency
from policies.policy import started
from policies.rules import Rules
from policies.simple import Constant
from policies.transforms import Counter, Wrapper


class MyLayer(Wrapper):
    pass


def always_paper(mine, theirs):
    return 1


def test_each_part_of_a_users_ensemble_is_removed_in_turn():
    pool = [Variants([Frequency(), always_paper], strict=False), Counter(WeightedFrequency())]
    ensemble = Ensemble(pool, TopRows())
    found = ablations(MyLayer(ensemble))
    assert list(found) == [
        "MyLayer",
        "selector (best row alone)",
        "counter rows",
        "incremented rows",
        "frequency policies",
        "always_paper",
    ]
    assert found["MyLayer"] is ensemble
    assert found["counter rows"].policy.pool[0].counter is False
    assert [each.policies for each in found["frequency policies"].policy.pool] == [[always_paper]]


def test_each_of_a_users_bots_is_a_part_of_its_own(tmp_path):
    sources = {
        "first": "def agent(observation, configuration): return 0",
        "second": "def agent(observation, configuration): return 1",
        "script": "output = 'R'",
        "old_script": "print 'hello'\noutput = 'P'",
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    pool = [load_policy(tmp_path / f"{name}.py") for name in sources]
    assert list(ablations(Ensemble(pool, TopRows())))[1:] == list(sources)


@pytest.mark.parametrize("name", PRESETS)
def test_a_presets_ablations_all_differ_and_play(name):
    whole = PRESETS[name].policy
    variants = list(ablations(whole).values())
    assert len({repr(policy) for policy in [whole, *variants]}) == len(variants) + 1 > 2
    for variant in variants:
        running = started(variant, Rules(), np.random.default_rng(0))
        running.update(0, 1)
        assert running.predict().sum() == pytest.approx(1)


def test_the_part_that_wins_gets_the_credit(play_here):
    policy = MyLayer(Ensemble([Constant(0), always_paper], TopRows(weights=(1.0,))))
    result = ablate(policy, "rock", games=16, rounds=40, jobs=1)
    assert next(iter(result.contributions)) == "always_paper"
    assert result.contributions["always_paper"].score == 0.5
    assert result.contributions["always_paper"].score_interval.low > 0
    assert result.contributions["MyLayer"].margin == 0
    assert json.loads(json.dumps(result.to_dict()))["contributions"][0]["margin"] == 39
    opening = " ".join(repr(result).partition("\n\n")[0].split())
    assert "clearly does worse without always_paper" in opening


def test_a_plain_policy_is_refused():
    with pytest.raises(ArenaError, match="no layers"):
        ablate("rock")
