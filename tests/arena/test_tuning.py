import json
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import export_source
from agent.submission import policy_source
from arena import evaluate, load_result, play_match, tune
from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.tuning.parameters import find_parameters, with_values
from arena.players import load_policy
from meta import Ensemble, SteerLearners, Variants, champion
from meta.presets import PRESETS
from meta.selectors import TopRows
from policies import Frequency, Rules
from policies.policy import Policy
from policies.seat import Seat
from tests.arena.reading import read_one

pytestmark = pytest.mark.usefixtures("play_here")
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


class Numbers(Policy):
    def __init__(self, decay, weights):
        self.decay, self.weights = decay, weights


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
    with pytest.raises(ArenaError, match=r"TopRows\[0\].decay must be a number from 0 to 1"):
        names({"TopRows.decay": (0.5, 2)})


@pytest.mark.parametrize("name", PRESETS)
def test_every_usual_range_is_one_that_the_constructor_takes(name):
    policy = PRESETS[name].policy
    for each in find_parameters(policy, "*"):
        assert each.low in each.allowed
        assert each.high in each.allowed


@pytest.mark.parametrize(
    ("signs", "kept", "left_out"),
    [(3, "SteerLearners.doubt", "Mixer.decay"), (5, "Mixer.decay", "SteerLearners.doubt")],
)
def test_just_the_champions_parameters_without_effect_are_left_out(
    signs, kept, left_out, monkeypatch
):
    sleepy = partial(SteerLearners, patience=8, give_up=0.5)
    policy = champion(rows=[Variants([Frequency()])], steering=sleepy, fallback=None)
    searched = {each.name for each in find_parameters(policy, signs=signs)}
    assert [each.name for each in find_parameters(policy, [kept, left_out], signs)] == [kept]
    with pytest.raises(ArenaError, match=f"{left_out} would have no effect"):
        find_parameters(policy, [left_out], signs)

    def chances(*changed):
        seat = Seat(with_values(policy, [(each, each.low) for each in changed]), Rules(signs), 0)
        for move in [0, 1, 1, 2, 1] * 5:
            yield from seat.policy.predict().tolist()
            seat.update(seat.move(), move)

    monkeypatch.setattr("arena.measuring.tuning.parameters._without_effect", lambda *_: [])
    unchanged = list(chances())
    assert {p.name for p in find_parameters(policy) if list(chances(p)) != unchanged} == searched


@settings(derandomize=True, deadline=None)
@given(st.integers(-999, 999) | st.floats(-999, 999).map(lambda x: round(x, 5)), st.floats(0, 1))
def test_a_usual_range_holds_the_value_and_every_proposal(value, position):
    for parameter in find_parameters(Numbers(decay=value, weights=[value]), "*"):
        assert parameter.low <= parameter.value <= parameter.high
        assert parameter.low <= parameter.at(position) <= parameter.high
        if parameter.name == "Numbers.decay" and 0 <= value <= 1:
            assert 0 <= parameter.at(position) <= 1


def test_a_real_gain_is_confirmed_written_resumed_and_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "keen.py").write_text(SOURCE)
    command = "tune keen.py:Keen --against rock --param chance=0.7:0.99 --rounds 60 --jobs 1 --json"
    command += " --finalists 1 --validation-games 16"

    def run(trials, store):
        result = CliRunner().invoke(main, f"{command} --trials {trials} {store}")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def stored():
        with closing(sqlite3.connect("run.db")) as database:
            return database.execute("select count(*) from matches").fetchone()[0]

    run(1, "--store run.db")
    resumed, matches = run(2, "--store run.db"), stored()
    assert resumed == run(2, "--store run.db")
    assert stored() == matches
    # The search stops each match that is won, and such a match is no use to `evaluate`.
    stopped = load_result("run.db", 2)
    assert stopped.matches[0].rounds < 60
    assert "stopped once they were decided" in repr(stopped)
    assert "stops after" in read_one("run.db", match=stopped.match_ids[0]).notes[0]
    whole = evaluate("tuned.py", "rock", games=1, rounds=60, jobs=1, store="run.db")
    assert whole.matches[0].rounds == 60
    assert resumed["improved"]
    assert load_policy("tuned.py").chance == resumed["values"]["Keen.chance"] > 0.5
    assert "class Keen" in export_source(load_policy("tuned.py"))


def test_a_gain_from_luck_is_called_noise_and_a_failing_trial_is_skipped():
    options = {"parameters": {"luck": (0.0, 2.0)}, "adjusted": False, "finalists": 2}
    tuning = tune(Lucky(), "rock", sampler="evolution", **QUICK | options)
    assert "too much luck" in tuning.failures[0]
    assert max(finalist.training_gain for finalist in tuning.finalists) > 0
    assert tuning.policy.luck == 0.5
    assert "The gain was noise" in repr(tuning)


def test_a_gain_too_small_to_show_says_what_would_show_it(tmp_path):
    (tmp_path / "keen.py").write_text(SOURCE)
    options = {"parameters": {"chance": (0.7, 0.99)}, "trials": 1, "validation_games": 3}
    tuning = tune(f"{tmp_path}/keen.py:Keen", "rock", **QUICK | options)
    assert (tuning.winner, 3 < tuning.games_needed < 30) == (None, True)
    assert f"--validation-games {tuning.games_needed})" in " ".join(repr(tuning).split())


def test_a_third_of_the_opponents_is_held_out():
    tuning = tune(Lucky(), "kaggle", **QUICK | {"trials": 1, "validation_games": 1})
    assert tuning.held_out
    assert tuning.finalists[0].training_gain == pytest.approx(0, abs=1e-9)  # The luck is out.
    assert len(tuning.baseline.opponents) == 2


@pytest.mark.parametrize("pool", ["league", "league:2000003", "roshambo", "roshambo-test"])
@pytest.mark.parametrize("role", ["against", "validation"])
def test_test_opponents_are_refused(pool, role):
    with pytest.raises(ArenaError, match="test opponent"):
        tune(Lucky(), **{"against": "rock", role: pool})


def test_an_empty_list_of_opponents_is_refused():
    with pytest.raises(ArenaError, match="name an opponent"):
        tune(Lucky(), [])


@pytest.mark.parametrize("name", ["classic", "champion", "own_code"])
def test_a_file_that_a_release_wrote_still_plays_and_exports(name):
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
