import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import export_source
from agent.submission import policy_source
from arena import play_match, tune
from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.tuning.parameters import find_parameters
from arena.players import load_policy
from meta import Ensemble, Variants
from meta.presets import PRESETS
from meta.selectors import TopRows
from policies import Frequency
from policies.policy import Policy

QUICK = {"rounds": 60, "jobs": 1, "metric": "margin", "validation_games": 8, "trials": 5}

SOURCE = """\
from policies.policy import Policy

class Keen(Policy):
    def __init__(self, chance=0.2):
        self.chance = chance

    def predict(self):
        return self.chance * self.rules.pure[1] + (1 - self.chance) * self.rules.equilibrium
"""


class Lucky(Policy):
    """Its parameter changes its moves, but not its strength."""

    def __init__(self, luck=0.5):
        self.luck = luck

    def start(self, rules, rng):
        if self.luck > 1:
            raise ValueError("too much luck")
        super().start(rules, rng)
        rng.random(int(1000 * self.luck))

    def predict(self):
        return self.rules.equilibrium


def names(wanted=None):
    return [parameter.name for parameter in find_parameters(PRESETS["classic"].policy, wanted)]


def test_parameters_are_the_layers_numbers_unless_named():
    assert {"TopRows[4].drop", "RandomFallback.hot_form"} <= set(names())
    assert not [name for name in names() if name.startswith(("Geometry", "Variants"))]
    assert names(["TopRows.decay"]) == [f"TopRows[{i}].decay" for i in range(8)]
    assert names(["RandomFallback.opening"]) == [f"RandomFallback.opening[{i}]" for i in "01"]
    assert names(["Geometry.rate"]) == ["Geometry.rate"]
    with pytest.raises(ArenaError, match="did you mean 'hot_form'"):
        names(["hotform"])
    with pytest.raises(ArenaError, match="must rise"):
        names({"hot_form": (3, 1)})


@settings(derandomize=True, deadline=None)
@given(st.integers(-999, 999) | st.floats(-999, 999).map(lambda x: round(x, 5)), st.floats(0, 1))
def test_a_usual_range_holds_the_value_and_every_proposal(value, position):
    for parameter in find_parameters(TopRows(decay=value, drop=0.5, weights=[value]), "*"):
        assert parameter.low <= parameter.value <= parameter.high
        assert parameter.low <= parameter.at(position) <= parameter.high
        if parameter.name == "TopRows.decay" and 0 <= value <= 1:
            assert 0 <= parameter.at(position) <= 1


def test_a_real_gain_is_confirmed_written_resumed_and_built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "keen.py").write_text(SOURCE)
    command = "tune keen.py:Keen --against rock --param chance=0.1:0.99 --rounds 60 --jobs 1 --json"

    def run(trials, store):
        result = CliRunner().invoke(main, f"{command} --metric margin --trials {trials} {store}")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def stored():
        with closing(sqlite3.connect("run.db")) as database:
            return database.execute("select count(*) from matches").fetchone()[0]

    run(2, "--store run.db")
    resumed, matches = run(5, "--store run.db"), stored()
    assert resumed == run(5, "--store run.db") == run(5, "")
    assert stored() == matches
    assert resumed["improved"]
    assert load_policy("tuned.py").chance == resumed["values"]["Keen.chance"] > 0.5
    assert CliRunner().invoke(main, "build tuned.py").exit_code == 0


@pytest.mark.parametrize("sampler", ["tpe", "evolution"])
def test_a_gain_from_luck_is_called_noise(sampler):
    tuning = tune(Lucky(), "rock", sampler=sampler, adjusted=False, **QUICK | {"trials": 12})
    assert max(finalist.training_gain for finalist in tuning.finalists) > 0
    assert tuning.policy.luck == 0.5
    assert "The gain was noise" in repr(tuning)


def test_a_failing_trial_does_not_end_the_search():
    tuning = tune(Lucky(), "rock", parameters={"luck": (0.0, 2.0)}, **QUICK)
    assert "too much luck" in tuning.failures[0]
    assert all(finalist.policy.luck <= 1 for finalist in tuning.finalists)


def test_a_third_of_the_opponents_is_held_out():
    tuning = tune(Lucky(), "kaggle", **QUICK | {"trials": 1, "validation_games": 1})
    assert tuning.held_out
    assert len(tuning.baseline.opponents) == 2


@pytest.mark.parametrize("pool", ["league", "league:2000003", "roshambo", "roshambo-test"])
@pytest.mark.parametrize("role", ["against", "validation"])
def test_test_opponents_are_refused(pool, role):
    with pytest.raises(ArenaError, match="test opponent"):
        tune(Lucky(), **{"against": "rock", role: pool})


@pytest.mark.parametrize("name", ["classic", "champion", "own_code"])
def test_a_file_that_the_first_release_wrote_still_plays_and_exports(name):
    """Never rebuild these files: they stand for those that users have."""
    path = Path(__file__).parents[1] / "data" / "bots" / "tuned_v1" / f"{name}.py"
    assert play_match(path, "rock", rounds=20).margin > 5
    assert "def make_agent" in export_source(load_policy(path))


def test_a_tuned_file_has_public_imports():
    class Mine(Frequency):
        def label(self):
            return "mine"

    source = policy_source(Ensemble([Variants([Mine()])], TopRows()))
    modules = {line.split()[1] for line in source.splitlines() if line.startswith("from ")}
    assert modules == {"__future__", "meta", "policies"}
