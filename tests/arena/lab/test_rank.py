import sqlite3
from contextlib import closing

import pytest

from arena import ArenaError, evaluate, load_result, play_match, rank
from arena.studying.lab.screening import screen
from meta import TopRows, Variants
from policies import Frequency, Rules

QUICK = {"against": "rock", "rounds": 30, "jobs": 1}


def test_those_behind_play_fewer_matches_on_the_seeds_of_evaluate(play_here):
    candidates = {"loser": "scissors", "one": "paper", "twin": "paper"}
    ranking = rank(candidates, games=40, within=0, **QUICK)
    assert (ranking.verdict, ranking.survivors) == ("inconclusive", ["one", "twin"])
    frame = ranking.to_frame().set_index("name")
    assert frame["matches"].to_dict() == {"one": 40, "twin": 40, "loser": 17}
    assert frame.loc["loser", ["gap", "dropped_by"]].tolist() == [-1, "one"]
    assert frame.loc["loser", "gap_high"] < 0 < frame.loc["twin", "gap_high"]
    seeds = [match.seed for match in evaluate("paper", games=17, **QUICK).matches]
    assert [match.seed for match in ranking.evaluations["loser"].matches] == seeds


def test_an_opponents_forfeits_make_nobody_equivalent(play_here):
    def broken(observation, configuration):
        raise ImportError

    ranking = rank(["rock", "paper"], broken, within=0.5, rounds=30, jobs=1)
    assert (ranking.verdict, ranking.games_needed) == ("inconclusive", None)
    assert ranking.lines[0].matches < 20
    assert "need opponents that play" in repr(ranking)


def test_a_store_resumes_and_opens_as_the_leaders_evaluation(tmp_path):
    def stored():
        with closing(sqlite3.connect(store)) as db:
            return db.execute("SELECT count(*) FROM matches").fetchone()[0]

    store, log = tmp_path / "rank.db", tmp_path / "log"
    bot = tmp_path / "logs.py"
    bot.write_text(
        f"def agent(obs, conf):\n    if not obs.step: open({str(log)!r}, 'a').write('x')\n"
        "    return 2\n"
    )
    evaluate(bot, games=5, store=store, **QUICK)
    first = rank(["paper", bot], games=16, store=store, **QUICK)
    again = rank(["paper", bot], games=16, store=store, **QUICK)
    assert again.to_dict() == first.to_dict()
    assert (stored(), len(log.read_text())) == (32, 16)
    assert load_result(store).player == "paper"


def test_a_cluster_gives_the_same_ranking():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    expected = rank(["random", "frequency"], games=16, **QUICK).to_dict()
    with distributed.LocalCluster(n_workers=1, processes=False, **options) as cluster:
        address = cluster.scheduler_address
        ranking = rank(["random", "frequency"], games=16, scheduler=address, **QUICK)
    assert ranking.to_dict() == expected


def test_it_takes_a_screening_and_a_list_in_a_file(tmp_path, play_here):
    (tmp_path / "many.py").write_text(
        "from policies import *\nall = {'a': Frequency(), 'b': RFind()}\n"
    )
    match = play_match("random", "rock", Rules(rounds=30))
    screening = screen(match, [TopRows(0.5), TopRows(0.9)], [Variants([Frequency()])])
    ranking = rank([screening, f"{tmp_path}/many.py:all", "rock"], games=1, **QUICK)
    assert set(ranking.evaluations) == {"TopRows(0.5)", "TopRows(0.9)", "a", "b", "rock"}


@pytest.mark.parametrize(
    ("candidates", "options", "message"),
    [
        (["rock", "rock"], {}, "at least two"),
        (["rock", "papr"], {}, "did you mean"),
        (["rock", "paper"], {"metric": "wins"}, "metric must be"),
        (["rock", "paper"], {"alpha": 0.9}, "alpha must be"),
        (["rock", "paper"], {"within": -1}, "within must be"),
    ],
)
def test_bad_requests_are_refused(candidates, options, message):
    with pytest.raises(ArenaError, match=message):
        rank(candidates, **options, **QUICK)
