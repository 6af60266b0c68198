import json

import pytest

from arena.errors import ArenaError
from arena.measuring.comparison import compare
from arena.measuring.evaluation import evaluate

pytestmark = pytest.mark.usefixtures("play_here")
QUICK = {"rounds": 30, "jobs": 1}


@pytest.mark.parametrize("metric", ["score", "margin"])
def test_a_clear_difference_stops_early_either_way_round(metric):
    better = compare("paper", "scissors", "rock", metric=metric, **QUICK)
    worse = compare("scissors", "paper", "rock", metric=metric, **QUICK)
    assert (better.verdict, worse.verdict) == ("better", "worse")
    assert better.difference == -worse.difference == {"score": 1, "margin": 60}[metric]
    assert better.games < 20
    assert repr(better).startswith("paper is better than scissors.")


def test_a_player_is_equivalent_to_itself_match_for_match():
    result = compare("random", "random", ["rock", "random"], within=0.2, **QUICK)
    first, second = result.evaluations
    assert result.verdict == "equivalent"
    assert [match.moves for match in first.matches] == [match.moves for match in second.matches]
    assert "No difference beyond 0.2 between random and random#2" in repr(result)


def test_too_few_games_are_inconclusive():
    result = compare("paper", "scissors", "rock", games=2, **QUICK)
    assert result.verdict == "inconclusive"
    assert f"would settle it (--games {result.games_needed})" in result.conclusion
    assert (
        compare("paper", "scissors", "rock", games=result.games_needed, **QUICK).verdict == "better"
    )
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()


def test_it_decides_with_the_luck_out_and_counts_matches_as_played():
    settings = {"against": ["rock", "copy"], "games": 4, "metric": "margin"} | QUICK
    result, plain = (compare("random", "paper", adjusted=on, **settings) for on in (True, False))
    evaluation = evaluate("random", ["rock", "copy"], games=4, **QUICK)
    assert result.evaluations[0].matches == evaluation.matches
    assert result.to_dict()["players"] == plain.to_dict()["players"]
    assert evaluation.record.adjusted_margin == pytest.approx(0)
    assert result.difference == pytest.approx(-result.evaluations[1].record.adjusted_margin)
    assert result.difference != plain.difference == result.plain_difference
    assert ("adjusted margin" in repr(result), "adjusted" in repr(plain)) == (True, False)


@pytest.mark.parametrize("options", [{"metric": "elo"}, {"within": 5}, {"alpha": 0.95}])
def test_a_meaningless_test_is_refused(options):
    with pytest.raises(ArenaError, match=next(iter(options))):
        compare("rock", "paper", "rock", **options)


def test_only_gaps_beyond_luck_are_listed():
    brief = " ".join(repr(compare("paper", "random", ["rock", "copy"], games=1, **QUICK)).split())
    assert "gaps" not in brief
    assert "at most 1 game)" in brief

    def usually_paper(mine, theirs):
        return 2 if theirs and theirs[0] == 0 else 1

    longer = compare("paper", usually_paper, ["rock", "scissors"], games=16, **QUICK)
    table = repr(longer).partition("gaps beyond luck")[2]
    assert ("rock" in table, "scissors" in table) == (True, False)
