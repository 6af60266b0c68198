import json

import numpy as np
import pytest

from arena.errors import ArenaError
from arena.measuring.stats.ladder import simulate_ladder
from arena.measuring.tournament import Tournament, tournament
from arena.running.match import Forfeit, Match
from arena.running.plan import Entrant, Plan
from policies.rules import Rules

pytestmark = pytest.mark.usefixtures("play_here")
QUICK = {"games": 3, "rounds": 60, "jobs": 1}


def tournament_of(names, forfeits=()):
    players = tuple(Entrant(name, name) for name in names)
    plan = Plan("tournament", players, (), 1, 0, Rules(), {})
    pairs = [(a.name, b.name) for a, b in plan.pairings]
    return Tournament(plan, [Match(pair, plan.rules, 0, (b"", b""), forfeits) for pair in pairs])


def test_standings_and_cross_table():
    result = tournament(["rock", "paper", "scissors", "beat_last"], **QUICK)
    first, *rest = result.standings
    assert (first.name, first.record.wins, first.record.losses) == ("beat_last", 9, 0)
    assert [standing.rank for standing in rest] == [2, 2, 2]
    assert first.rating == pytest.approx(400 * np.log10(7))
    assert 0 < first.rating_interval.low < first.rating
    assert result.cross_table["paper"]["rock"].wins == 3
    assert result.cross_table["rock"]["paper"].mean_margin == -60
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()


def test_the_order_of_the_players_does_not_matter():
    players = ["random", "frequency", "copy"]
    forward, backward = tournament(players, **QUICK), tournament(players[::-1], **QUICK)
    assert forward.to_dict() == backward.to_dict()


def test_a_double_forfeit_is_a_loss_for_both():
    result = tournament_of("ab", (Forfeit(0, 0, "no"), Forfeit(1, 0, "no")))
    assert [(s.record.losses, s.record.forfeits) for s in result.standings] == [(1, 1), (1, 1)]


def test_a_wide_cross_table_is_cut_to_fit_and_keeps_every_cell():
    text = repr(tournament_of([f"player_{number}" for number in range(20)]))
    assert max(map(len, text.splitlines())) <= 80
    assert text.count("0-1-0") == 20 * 19


def test_one_player_is_no_tournament():
    with pytest.raises(ArenaError, match="two players"):
        tournament(["rock"])


def test_the_ladder_finds_a_clear_winner_and_says_it_approximates():
    result = tournament(["rock", "paper", "beat_last"], **QUICK)
    ladder = result.ladder(seasons=3, episodes=20)
    assert [(rung.name, rung.rank_range) for rung in ladder.rungs] == [
        ("beat_last", (1, 1)),
        ("paper", (2, 2)),
        ("rock", (3, 3)),
    ]
    assert "approximation" in repr(ladder)
    assert ladder == result.ladder(seasons=3, episodes=20)


@pytest.mark.parametrize("results", [[0, 1], [0.5]])
def test_among_equals_a_rank_is_luck_and_resubmitting_pays(results):
    results = np.array(results, float)
    scores = {a: {b: results if a < b else 1 - results for b in "abc" if b != a} for a in "abc"}
    for rung in simulate_ladder(scores, seasons=40, episodes=10, submissions=4, seed=0).rungs:
        assert rung.rank_range == (1, 3)
        assert rung.first_place == pytest.approx(1 / 3, abs=0.12)
        # The best of four draws beats two others' single draws four times in six.
        assert rung.resubmitted_first_place == pytest.approx(4 / 6, abs=0.15)
