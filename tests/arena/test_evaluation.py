import csv
import json

import numpy as np
import pytest

from arena.errors import ArenaError
from arena.measuring.evaluation import Evaluation, evaluate
from arena.running.match import Forfeit, Match
from arena.running.plan import Entrant, Plan
from policies.rules import Rules

QUICK = {"rounds": 40, "jobs": 1}


def evaluation_of(player, margins, rounds=100, forfeits=()):
    """An evaluation of one game against each opponent, with those margins."""
    opponents = tuple(Entrant(name, name) for name in margins)
    plan = Plan("evaluation", (Entrant(player, "p"),), opponents, 1, 0, Rules(rounds=rounds), {})
    moves = [bytes([1 if m > 0 else 2] * abs(m)).ljust(rounds, b"\0") for m in margins.values()]
    matches = [
        Match((player, name), plan.rules, 0, (mine, bytes(rounds)), forfeits)
        for name, mine in zip(margins, moves, strict=True)
    ]
    return Evaluation(plan, matches)


def test_counts_wins_draws_and_losses(play_here):
    result = evaluate("paper", ["rock", "paper", "scissors"], games=2, **QUICK)
    figures = json.loads(json.dumps(result.to_dict()))
    keys = ["wins", "draws", "losses", "score", "mean_margin"]
    assert [figures[key] for key in keys] == [2, 2, 2, 0.5, 0]
    assert [opponent["mean_margin"] for opponent in figures["opponents"]] == [40, 0, -40]
    assert figures == result.to_dict()


def test_the_mean_margin_includes_draws():
    result = evaluation_of("me", {"a": 19, "b": 20, "c": -9})
    assert (result.record.wins, result.record.draws, result.mean_margin) == (1, 2, 10)


def test_roshambo_figures_and_their_caveat():
    result = evaluation_of("me", {"roshambo:a": 90, "roshambo:b": -12, "roshambo:c": 12})
    assert (result.mean_margin, result.exploitability, result.aggregate) == (30, 12, 18)
    assert "(by roshambo:b)" in repr(result)
    assert "inflate exploitability" in repr(result)


def test_the_exploitability_of_random_play_matches_a_simulation():
    result = evaluation_of("me", {str(number): 0 for number in range(43)}, rounds=1000)
    counts = np.random.default_rng(0).multinomial(1000, [1 / 3] * 3, (2000, 43))
    simulated = (counts[..., 0] - counts[..., 1]).max(axis=1).mean()
    assert result.exploitability_of_random == pytest.approx(simulated, rel=0.02)


def test_seeds_depend_on_the_run_the_opponent_and_the_game_alone(play_here):
    def seeds(player, against, **options):
        frame = evaluate(player, against, **QUICK, **options).to_frame()
        return set(zip(frame.opponent, frame.game, frame.seed, strict=True))

    few = seeds("random", ["rock", "paper"], games=2)
    assert few < seeds("scissors", ["copy", "paper", "rock"], games=3)
    assert not few & seeds("random", ["rock", "paper"], games=2, seed=1)
    assert len({seed for *_, seed in few}) == 4


def test_a_seed_gives_the_same_matches_at_any_number_of_jobs():
    one, two = (evaluate("random", "kaggle", games=3, rounds=40, jobs=jobs) for jobs in (1, 2))
    assert one.matches == two.matches
    assert len({match.moves for match in one.matches}) == 21


def test_a_forfeit_is_a_loss_and_is_shown_apart():
    result = evaluation_of("me", {"a": 50}, forfeits=(Forfeit(0, 31, "it raised \x1b[2J"),))
    assert (result.record.losses, result.record.forfeits) == (1, 1)
    assert "me forfeited 1 match at step 31: it raised \\x1b[2J" in repr(result)
    assert result.to_dict()["forfeited"][0]["step"] == 31


def test_a_pool_leaves_out_those_who_cannot_play_with_the_signs(tmp_path, play_here):
    (tmp_path / "script.py").write_text("output = 'R' if input == '' else input")
    (tmp_path / "bot.py").write_text("def agent(observation, configuration):\n    return 4")
    assert list(evaluate("paper", tmp_path, games=1, signs=5, **QUICK).opponents) == ["bot"]


def test_names_stay_text(tmp_path):
    names = ["=1+1", "@sum", "-2", "007", "1e5", "3-4", "TRUE", "1st", '[red]é,"', "<b>:smile:"]
    result = evaluation_of("+me", dict.fromkeys(names, -30))
    result.to_csv(tmp_path / "out.csv")
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["opponent"] for row in rows] == ["'" + name for name in names[:7]] + names[7:]
    assert (rows[0]["player"], rows[0]["margin"]) == ("'+me", "-30")
    assert list(result.to_frame().opponent) == names
    assert all(name in repr(result) for name in names)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_long_names_leave_the_figures_whole_at_80_columns():
    text = repr(evaluation_of("me", {"x" * 150: -30, "y": 30}))
    assert max(map(len, text.splitlines())) <= 80
    assert "0.000 to 0.975" in text
    assert "-30.0" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 0}, "at least 1"),
        ({"games": 2.5}, "whole number"),
        ({"signs": 6}, "3, 4 or 5"),
        ({"jobs": 0}, "jobs"),
        ({"games": 10**12}, "at most 1,000,000;"),
        ({"rounds": 100_001}, "at most 100,000 rounds"),
        ({"games": 100_000, "rounds": 100_000}, "rounds in all"),
    ],
)
def test_bad_sizes_are_refused(options, message):
    with pytest.raises(ArenaError, match=message):
        evaluate("rock", "paper", **options)
