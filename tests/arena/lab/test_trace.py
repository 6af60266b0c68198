import json
import random

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from arena import ArenaError, evaluate, play_match
from arena.cli import main
from arena.running.match import Match
from arena.studying.lab.tracing import trace
from meta import (
    Ensemble,
    Forecaster,
    Likeliest,
    PlayForResult,
    RandomFallback,
    Selector,
    SelectorOfSelectors,
    TopRows,
    Variants,
)
from policies import Frequency, Policy, Rules, Wrapper


def rock(mine, theirs):
    return 0


def paper(mine, theirs):
    return 1


def recorded(mine, theirs):
    return Match(("us", "them"), Rules(rounds=len(mine)), None, (bytes(mine), bytes(theirs)))


class Expects(Forecaster):
    def __init__(self, rock):
        self.rock = rock

    def forecast(self, rows):
        return np.array([self.rock, 1 - self.rock, 0])


class Tally(Wrapper):
    def start(self, rules, rng):
        super().start(rules, rng)
        self.seen = np.zeros(rules.signs)

    def update(self, mine, theirs):
        super().update(mine, theirs)
        self.seen[theirs] += 1

    def trace_columns(self):
        return {"seen": self.seen, "total": self.seen.sum(), "text": "=1+1"}


def test_a_line_holds_the_state_before_its_move():
    policy = Ensemble([rock, paper], TopRows(decay=0.9, weights=[1]))
    traced = trace(policy, recorded([0, 1, 1], [0, 0, 2]), decay=0.5)
    assert traced.exact
    assert traced.rounds.index.tolist() == [1, 2, 3]
    assert traced.rounds["margin"].tolist() == [0, 1, 0]
    assert traced.rounds["row"].tolist() == ["rock", "paper", "paper"]
    assert traced.rounds["play.paper"].tolist() == [0, 1, 1]
    assert traced.plays["paper"].to_numpy().tolist() == [[0, 1, 0]] * 3
    assert traced.earnings.to_dict("list") == {"rock": [0, 0, 1], "paper": [1, 1, -1]}
    assert traced.scores["paper"].tolist() == [0, 1, 1.5]
    assert traced.selector_scores[policy.selector.label(), "paper"].tolist() == [0, 1, 1.9]
    assert traced.forecast.empty


def test_weights_multiply_down_and_give_the_forecast():
    inner = Likeliest([Expects(0.5), Expects(0.25)], favour=1, switch=0)
    selector = Likeliest([Expects(1.0), inner], favour=3, switch=0)
    traced = trace(Ensemble([rock], selector), recorded([1, 1], [0, 0]))
    assert traced.weights.loc[1].to_dict() == {
        "Likeliest": 1,
        "Expects(1.0)": 0.75,
        "Likeliest#2": 0.25,
        "Expects(0.5)": 0.125,
        "Expects(0.25)": 0.125,
    }
    leaves = traced.weights[["Expects(1.0)", "Expects(0.5)", "Expects(0.25)"]]
    assert traced.forecast["rock"].tolist() == pytest.approx((leaves @ [1, 0.5, 0.25]).tolist())
    assert leaves.loc[2].tolist() == pytest.approx(np.array([24, 2, 1]) / 27)


def test_a_match_from_a_worker_is_traced_exactly_with_a_layers_columns():
    def noisy(mine, theirs):
        return random.randrange(3)

    selector = SelectorOfSelectors([TopRows(0.5), TopRows(0.5)])
    policy = Tally(RandomFallback(Ensemble([Variants([Frequency()]), noisy], selector)))
    result = evaluate(policy, "random", games=2, rounds=60, jobs=2)
    traced = trace(policy, result, match=2)
    assert traced.exact
    assert traced.match == result.matches[1]
    assert traced.rounds["Tally.total"].tolist() == list(range(60))
    assert traced.rounds["Tally.seen.paper"].iloc[-1] == traced.match.moves[1][:-1].count(1)
    assert traced.rounds["fallback"].iloc[0] == "opening"
    assert list(traced.weights)[1:] == ["TopRows(0.5)", "TopRows(0.5)#2"]
    assert "Counter(Frequency) +1" in traced.scores
    assert not trace(Frequency(), result, match=2).exact


def test_a_member_of_the_pool_adds_columns_too():
    traced = trace(Ensemble([Tally(rock)], TopRows()), recorded([0, 0], [1, 1]))
    assert traced.rounds["Tally.seen.paper"].tolist() == [0, 1]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_new_match_is_that_of_play_match_and_goes_on_under_a_resting_fallback(seat):
    policy = PlayForResult(Ensemble([Variants([Frequency()])], SelectorOfSelectors([TopRows()])))
    traced = trace(policy, "rock", seat=seat, rounds=200, seed=3, decay=1)
    pair = [policy, "rock"][:: -1 if seat else 1]
    assert traced.match.moves == play_match(*pair, Rules(rounds=200), 3).moves
    assert traced.exact
    assert traced.rounds["margin"].iloc[-1] > 40
    assert traced.rounds["row"].iloc[-1] == ""
    assert traced.selector_scores.iloc[-1].max() == pytest.approx(1 / 0.07, abs=1e-3)


def test_a_policy_without_an_ensemble_has_only_rounds():
    traced = trace("frequency", recorded([0, 1], [0, 0]))
    assert traced.plays.shape == traced.weights.shape == traced.earnings.shape == (2, 0)
    assert "no ensemble" in repr(traced)


class BadColumn(Policy):
    def __init__(self, columns):
        self.columns = columns

    def predict(self):
        return self.rules.pure[0]

    def trace_columns(self):
        return self.columns


class BadScores(Selector):
    def select(self, rows):
        return rows[0]

    def row_scores(self):
        return [1, 2, 3]


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        (BadColumn([1]), {}, "return a dict"),
        (BadColumn({"table": np.eye(2)}), {}, "BadColumn.table holds"),
        (Ensemble([rock], BadScores()), {}, "one number for each row"),
        ("rock", {"match": 2}, "there is no match 2"),
        ("rock", {"match": 0}, "there is no match 0"),
        ("rock", {"seat": 2}, "seat must be"),
    ],
)
def test_faults_are_named(policy, options, message):
    with pytest.raises(ArenaError, match=message):
        trace(policy, recorded([0], [0]), **options)


def test_several_matches_need_a_choice():
    with pytest.raises(ArenaError, match="--match"):
        trace("rock", [recorded([0], [0]), recorded([0], [1])])


def test_a_table_may_number_its_games_from_zero(tmp_path):
    (path := tmp_path / "games.csv").write_text("game,a,b\n0,PPPPP,RRRRR\n1,RRRRR,RRRRR\n")
    done = CliRunner().invoke(main, ["trace", "paper", str(path), "--match", "0", "--json"])
    assert json.loads(done.stdout)["margin"] == 5


def test_the_command_writes_every_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "moves.csv").write_text("a,b\nrock,paper\npaper,paper\nscissors,paper\n")
    (tmp_path / "mine.py").write_text(
        "from meta import *\nfrom policies import *\n"
        "class Noisy(Wrapper):\n"
        "    def trace_columns(self):\n"
        "        print('noise')\n"
        "        return {'text': '=1+1'}\n"
        "policy = Noisy(Ensemble([Variants([Frequency()])], Mixer()))\n"
    )
    line = "trace mine.py moves.csv --json -o tables --plot trace.png --html trace.html"
    done = CliRunner().invoke(main, line.split())
    lines = json.loads(done.stdout)["lines"]
    assert [line["margin"] for line in lines] == [-1, -1, 0]
    assert lines[0]["forecast.rock"] == pytest.approx(1 / 3)
    assert pd.read_csv("tables/rounds.csv")["Noisy.text"].tolist() == ["'=1+1"] * 3
    assert pd.read_csv("tables/plays.csv").shape == (3, 1 + 12 * 3)
    assert (tmp_path / "trace.png").read_bytes().startswith(b"\x89PNG")
