import sys

from arena.players.named_pools import POOLS, is_test_opponent, list_pools
from arena.players.pools import load_opponents

TEST_POOLS = ("league", "medalists", "learners", "learners-unseen", "roshambo-test")


def test_the_pools():
    names = list_pools()
    assert list(names) == list(POOLS)
    sizes = {"kaggle": 7, "contest": 8, "league": 100, "league-train": 200, "roshambo": 43}
    assert {name: len(names[name]) for name in sizes} == sizes
    assert names["roshambo-train"] == sorted(names["roshambo"])[0::2]
    assert names["roshambo-test"] == sorted(names["roshambo"])[1::2]
    assert names["ensembles"] == ["medal_22nd", "medal_hydra", "medal_bronze", "classic"]
    assert {"greenberg", "classic"} <= set(names["rivals"])
    for name in POOLS:
        opponents = load_opponents(name)
        assert [player.name for player in opponents] == names[name]
        if name != "roshambo":
            assert set(map(is_test_opponent, opponents)) == {name in TEST_POOLS}


def test_the_list_leaves_out_the_pools_of_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    assert set(POOLS) - set(list_pools()) == {"roshambo", "roshambo-train", "roshambo-test"}
