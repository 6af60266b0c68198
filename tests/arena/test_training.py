import json
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from arena import ArenaError, Match, evaluate, play_match, train, with_weights
from arena.cli import main
from arena.players.named_pools import is_test_opponent
from arena.players.pools import load_opponents
from arena.running.match import Forfeit
from arena.training.checkpoint import TrainingFolder
from arena.training.opponents import in_turn, opponent_groups, read_recorded, training_opponents
from arena.training.weights import trained_selectors
from meta import Ensemble, Likeliest, Mixer, TrainedSelector, Variants, champion
from meta.shipped_weights import SHIPPED_WEIGHTS
from policies import Copy, Rules

VERSION_1 = Path(__file__).parents[1] / "data" / "weights_v1.json"
# Six rows, like the smallest of the reduced batches, so that JAX compiles one step for all tests.
SMALL = Ensemble([Variants([Copy()], strict=False)], TrainedSelector())
SMALL_FILE = """\
from meta import Ensemble, Mixer, Variants
from policies import Copy
mine = Ensemble([Variants([Copy()], strict=False)], Mixer())
"""
QUICK = {"games": 3, "rounds": 60, "jobs": 1, "progress": False, "full_result": True}


def game(mine, theirs, players=("a", "b"), signs=3):
    return Match(players, Rules(signs), None, (bytes(mine), bytes(theirs)))


def random_games(count, rounds=40):
    return [
        game(*moves)
        for moves in np.random.default_rng(0).integers(3, size=(count, 2, rounds)).tolist()
    ]


def test_training_never_meets_a_held_out_opponent():
    opponents = list(islice(training_opponents(np.random.default_rng(0)), 400))
    names = {each.name for each in opponents}
    pools = ["league", "league-validation", "learners", "learners-validation", "roshambo-test"]
    assert sum(name.startswith("roshambo:") for name in names) > 15
    assert sum(name.startswith("learner:") for name in names) > 40
    assert not any(map(is_test_opponent, opponents))
    assert not names & {each.name for each in load_opponents(pools)}


@pytest.mark.parametrize("role", ["against", "validation"])
@pytest.mark.parametrize("pool", ["league", "learners", "roshambo-test", "roshambo"])
def test_test_pools_are_refused(role, pool):
    with pytest.raises(ArenaError, match="is a test opponent"):
        train(SMALL, **{"against": "rock", role: pool}, **QUICK)


@pytest.mark.parametrize("pool", ["league", "learners", "roshambo-test"])
def test_recordings_of_test_opponents_are_refused(pool):
    match = game([0, 1], [1, 1], ("mine", load_opponents(pool)[0].name))
    with pytest.raises(ArenaError, match="is a test opponent"):
        train(SMALL, recorded=[*random_games(3), match], **QUICK)


def test_each_group_of_opponents_has_an_equal_share():
    opponents = in_turn(opponent_groups(["kaggle", "beat_last"]), np.random.default_rng(0))
    names = [player.name for player in islice(opponents, 14)]
    assert names.count("beat_last") == 7
    assert len(set(names)) == 8


def test_no_recorded_match_is_both_learned_and_validated_on():
    games = random_games(10)
    again = [game(*each.moves[::-1]) for each in games]
    unusable = [game([4], [0], signs=5), game([], [])]
    split = read_recorded([*games, *again, *unusable], None, np.random.default_rng(0))
    assert (len(split.training), len(split.validation)) == (16, 4)
    learned, held = ({moves for each in part for moves in each.match.moves} for part in split[:2])
    assert not learned & held
    assert len(split.notes) == 2


def test_a_team_learns_only_its_opponents():
    games = [game([0], [1], ("me", "x")), game([2, 2], [0, 0], ("y", "me")), game([1], [1])]
    split = read_recorded(games, "me", np.random.default_rng(0))
    sides = [(m.match, seat) for m in split.training + split.validation for seat in m.seats]
    assert {match.moves[1 - seat] for match, seat in sides} == {b"\1", b"\2\2"}


@pytest.fixture(scope="module")
def from_nothing():
    return train(SMALL, against="beat_last", steps=120, comparison_games=2, **QUICK)


def test_training_from_nothing_learns_to_beat_its_opponent(from_nothing):
    losses = from_nothing.losses
    assert losses.index[[0, -1]].tolist() == [0, 120]
    assert losses.validation_loss[0] > 1 > 0.5 > losses.validation_loss.min()
    assert from_nothing.best_step == losses.validation_loss.idxmin()
    assert from_nothing.comparison["margin"].games == 2
    assert evaluate(from_nothing.policy, "beat_last", games=2, rounds=100, jobs=1).mean_margin > 70


def test_a_stopped_run_resumes_to_the_same_weights(from_nothing, tmp_path, monkeypatch, capsys):
    save = TrainingFolder.save

    def save_and_stop(self, key, state, arrays):
        save(self, key, state, arrays)
        if state.step == 56:  # Within the last stage, where the optimiser has a state.
            raise KeyboardInterrupt

    options = QUICK | {"against": "beat_last", "steps": 120, "comparison_games": 0}
    monkeypatch.setattr(TrainingFolder, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt) as stopped:
        train(SMALL, checkpoint=tmp_path, **options)
    assert "best.json" in stopped.value.__notes__[0]
    with_weights(SMALL, tmp_path / "best.json")

    monkeypatch.setattr("arena.training.games.run_fixtures", None)  # No game is played again.
    text = train(SMALL, checkpoint=tmp_path, **options | {"progress": True, "full_result": False})
    assert type(text) is str
    assert text == from_nothing.weights
    said = capsys.readouterr().err
    assert "Resuming at step 56" in said
    assert "training loss" in said
    assert "hit rate" in said


def test_the_starting_weights_are_kept_when_no_step_is_better():
    options = QUICK | {"weights": "shipped", "steps": 50, "learning_rate": 0.02}
    result = train(SMALL, against="random", validation="beat_last", **options)
    assert result.losses.validation_loss[50] > result.losses.validation_loss[0] + 0.1
    assert (result.best_step, result.weights) == (0, SHIPPED_WEIGHTS)
    assert "No step lowered" in " ".join(repr(result).split())


def test_the_command_learns_a_habit_from_a_csv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SMALL_FILE)
    lines = ["game,me,them"]
    for number, moves in enumerate(np.random.default_rng(0).integers(3, size=(10, 20))):
        mine = "".join("RPS"[move] for move in moves)
        lines.append(f"{number},{mine},R{mine[:-1]}")
    Path("games.csv").write_text("\n".join(lines))
    words = "train mine.py:mine --recorded games.csv --team me --weights shipped --steps 75"
    run = CliRunner().invoke(main, [*words.split(), "--jobs", "1", "--json", "--plot", "l.svg"])
    assert run.exit_code == 0, run.output
    report = json.loads(run.stdout)
    assert report["comparison"]["log_loss"]["new"] < report["comparison"]["log_loss"]["old"] - 0.02
    assert report["training_games"] == 8
    assert "holds no TrainedSelector" in report["notes"][0]
    assert "validation loss" in run.stderr
    assert "validation" in Path("l.svg").read_text()
    assert not Path("weights.json.checkpoint").exists()

    written = Path("weights.json").read_text()
    run = CliRunner().invoke(main, ["train", "--weights", "weights.json"])
    assert "would overwrite" in run.stderr
    assert Path("weights.json").read_text() == written


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"policy": "rock"}, "no pool"),
        ({"games": 0}, "games must be from 1"),
        ({"steps": 1.5}, "whole number"),
        ({"explore": 2}, "share"),
        ({"learning_rate": 0}, "learning rate"),
        ({"weights": "missing.json"}, "cannot read missing.json"),
        ({"weights": __file__}, "not the trained selector's weights"),
        ({"against": []}, "name an opponent"),
        ({"team": "me"}, "recorded matches"),
        ({"recorded": random_games(1)}, "two or more"),
        ({"recorded": random_games(2), "team": "nobody"}, "the team 'nobody'"),
        ({"against": lambda observation: 7}, "no validation game"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ArenaError, match=message):
        train(**{"policy": SMALL} | QUICK | options)


def test_a_forfeit_is_blamed_on_the_seat_that_made_it(monkeypatch, caplog):
    def too_slow(fixtures, jobs):
        for index, _ in enumerate(fixtures):
            yield index, replace(game([], [], ("mine", "rock")), forfeits=(Forfeit(0, 0, "slow"),))

    monkeypatch.setattr("arena.training.games.run_fixtures", too_slow)
    with pytest.raises(ArenaError, match="no validation game"):
        train(SMALL, against="rock", **QUICK)
    assert caplog.messages == ["mine forfeited at step 0: slow"]


def test_weights_reach_every_trained_selector(tmp_path):
    text = VERSION_1.read_text()
    inner = Ensemble([Copy()], TrainedSelector)
    nested = Ensemble([inner], Likeliest([TrainedSelector(sharpness=9), Mixer()]))
    (tmp_path / "w.json").write_text(text.replace("\n", "\r\n"), encoding="utf-16", newline="")
    selectors = trained_selectors(with_weights(nested, tmp_path / "w.json")).values()
    assert [(each.weights, each.sharpness) for each in selectors] == [(text, 150), (text, 9)]
    with pytest.raises(ArenaError, match="classic holds no TrainedSelector"):
        with_weights("classic", text)


def test_the_champion_with_weights_plays_as_if_built_with_them(from_nothing):
    text = from_nothing.weights
    players = with_weights("champion", text), champion(text), champion()
    put_in, built, shipped = (play_match(p, "beat_last", Rules(rounds=30)).moves for p in players)
    assert put_in == built != shipped
