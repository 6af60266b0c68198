"""What results say first, above all when somebody forfeits."""

import numpy as np
import pytest
from scipy import stats

from arena.measuring.comparison import Comparison, compare
from arena.measuring.evaluation import Evaluation
from arena.measuring.tournament import Tournament
from arena.running.match import Forfeit, Match
from arena.running.plan import Entrant, Plan
from arena.showing.page import write_report
from policies.rules import Rules

RULES = Rules(rounds=30)
WIN, DRAW, LOSS, GIFT, FOUL = "W", "D", "L", "G", "F"


def played(plan, letters):
    """The plan's matches, in its order. G is a forfeit by seat 1, and F one by seat 0."""
    for (a, b, seed), letter in zip(plan.slots(range(plan.games)), letters, strict=True):
        if letter in (GIFT, FOUL):
            forfeit = Forfeit(int(letter == GIFT), 0, "it broke")
            yield Match((a.name, b.name), RULES, seed, (b"", b""), (forfeit,))
        else:
            moves = bytes([(DRAW, WIN, LOSS).index(letter)] * 30), bytes(30)
            yield Match((a.name, b.name), RULES, seed, moves)


def entrants(names):
    return tuple(Entrant(name, name) for name in names)


def evaluation(*games):
    """Each game has a letter for each of the opponents a, b and c."""
    plan = Plan(
        "evaluation", entrants(["me"]), entrants("abc"[: len(games[0])]), len(games), 0, RULES, {}
    )
    return Evaluation(plan, list(played(plan, "".join(games))))


def round_robin(*games, names="abc"):
    """Each game has a letter for a v b, a v c and b v c."""
    plan = Plan("tournament", entrants(names), (), len(games), 0, RULES, {})
    return Tournament(plan, list(played(plan, "".join(games))))


def opens_with(result, tmp_path, *phrases):
    """The text, the JSON and the page all have the phrases before their first figure."""
    write_report(result, path := tmp_path / "page.html")
    page = path.read_text("utf-8").partition("<main>")[2].partition("<section>")[0]
    text = " ".join(" ".join(repr(result).split("\n\n")[:2]).split())
    for opening in (text, page, next(iter(result.to_dict().values()))):
        assert [phrase for phrase in phrases if phrase not in opening] == []


@pytest.mark.parametrize(
    ("games", "phrase"),
    [
        ("W" * 10, "above an even 0.5 by more than luck"),
        ("L" * 10, "below an even 0.5 by more than luck"),
        ("WLDD", "within luck of an even 0.5"),
        ("W", "margin of +30 is beyond the luck of random play, but it takes more games"),
        (["WL"] * 3, "It did worst against b, with a score of 0.000"),
        ("WF", "me forfeited 1 of the 2 matches, and a forfeit is a loss"),
        ("GG", "a forfeited every match, so this says nothing of how well me plays"),
        (["GL", "GW"], "a forfeited 2 of the 4 matches; without those the score is 0.500"),
        (["GL", "WL"], "but 1 win came by forfeit"),
    ],
)
def test_an_evaluation_opens_with_its_conclusion(tmp_path, games, phrase):
    opens_with(evaluation(*games), tmp_path, phrase)


def test_the_score_without_forfeits_stands_beside_each_score():
    result = evaluation("GLW", "GGW", "GWD")
    figures = result.to_dict()
    assert (figures["score"], figures["score_without_opponent_forfeits"]) == (7.5 / 9, 0.7)
    assert [o["score_without_opponent_forfeits"] for o in figures["opponents"]] == [
        None,
        0.5,
        2.5 / 3,
    ]
    low, high = figures["score_interval_without_opponent_forfeits"]
    assert low < figures["score_interval"][0] < 0.7 < high
    assert "b 2 0 1 0.667 0.500" in " ".join(repr(result).split())


def test_without_forfeits_nothing_speaks_of_them():
    result = evaluation("WL", "WD")
    assert "forfeit" not in repr(result)
    assert result.record.score_without_opponent_forfeits == result.score


def test_a_comparison_says_what_is_left_without_forfeits(tmp_path):
    options = {"metric": "score", "within": 0.05, "alpha": 0.05}
    plan = Plan("comparison", entrants("xy"), entrants("ab"), 2, 0, RULES, {}, options)
    result = Comparison(plan, list(played(plan, "GWGL" * 2)))
    assert (result.difference, result.difference_without_opponent_forfeits) == (0.5, 1)
    opens_with(result, tmp_path, "a forfeited 4 of the 8", "x scores 1.000 and y 0.000")


def test_a_broken_opponent_does_not_make_two_players_equivalent(play_here):
    def broken(observation, configuration):
        raise ImportError

    result = compare("paper", "scissors", broken, within=0.5, rounds=30, jobs=1)
    assert (result.verdict, result.games < 100) == ("inconclusive", True)
    assert "broken forfeited every match" in result.conclusion


@pytest.mark.parametrize(
    ("games", "level", "phrases"),
    [
        (["WWD"] * 10, [], ["a is first of 3 players", "It is really ahead"]),
        (["DWW"] * 9 + ["WWW"], ["b"], ["not clearly ahead: its lead over b could be luck"]),
        (["WWW"], ["b", "c"], ["lead over b and c could be luck"]),
        (["DWW"] * 10, ["b"], ["a and b share first place", "Nobody is really ahead"]),
        (["GGD"] * 10, ["b", "c"], ["but only by forfeits"]),
        (
            ["GDD"] * 10 + ["LDW"],
            ["c", "b"],
            ["b forfeited 10 of the 33", "a scores 0.458, behind"],
        ),
    ],
)
def test_a_tournament_says_whether_first_place_is_really_ahead(tmp_path, games, level, phrases):
    result = round_robin(*games)
    assert result.level_with_first == level
    opens_with(result, tmp_path, *phrases)
    assert "a draw counts half" in " ".join(repr(result).split())


@pytest.mark.parametrize(("names", "games"), [("ab", 30), ("abc", 10)])
def test_among_equals_first_place_is_rarely_called_ahead(names, games):
    rng, pairs = np.random.default_rng(0), len(names) * (len(names) - 1) // 2
    runs = (rng.choice([WIN, LOSS], (games, pairs)) for _ in range(100))
    ahead = sum(not round_robin(*map("".join, run), names=names).level_with_first for run in runs)
    assert ahead <= stats.binom.ppf(0.99, 100, 0.05)


def test_a_result_says_how_doubtful_files_were_read(tmp_path):
    notes = {name: ["was read as Python 2"] for name in "abcde"} | {"me": ["is <odd>"]}
    sides = entrants(["me"]), entrants("abcde")
    plan = Plan("evaluation", *sides, 1, 0, RULES, {}, {"notes": notes})
    result = Evaluation(plan, list(played(plan, "WWWWW")))
    assert "Each of a, b and 3 others was read as Python 2.\nme is <odd>." in repr(result)
    assert result.to_dict()["notes"] == notes
    write_report(result, path := tmp_path / "page.html")
    assert "me is &lt;odd&gt;." in path.read_text("utf-8")
