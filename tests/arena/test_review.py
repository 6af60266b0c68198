"""Many matches of one team."""

import csv
import json
import re
import threading
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.cli import main
from arena.errors import ArenaError
from arena.players import load_policy
from arena.running.match import Forfeit, Match
from arena.running.referee import play_match
from arena.studying.explaining import candidates, explain, survey
from arena.studying.readers import Recording
from arena.studying.readers.recording import Listing
from policies.rules import Rules
from policies.transforms import Incremented
from tests.arena.made_up import as_replay

CHEAP = ["rock", "paper", "copy", "beat_last", "transition_matrix"]


def game(ours, theirs, opponent="Them", seat=0, team="Us"):
    """A match in which the team sits in that seat."""
    order = slice(None, None, -1 if seat else 1)
    moves = bytes(list(ours)), bytes(list(theirs))
    return Match((team, opponent)[order], Rules(rounds=len(ours)), None, moves[order])


def noise(seed, rounds=150):
    return np.random.default_rng(seed).integers(3, size=(2, rounds)).tolist()


def against(bot, seed, seat=0):
    """Random play against a bot."""
    theirs, ours = play_match(bot, "random", Rules(rounds=150), seed=seed).moves
    return game(ours, theirs, f"Team {bot}", seat)


def reviewed(games, predictors=CHEAP, **options):
    return explain(games, predictors=predictors, jobs=1, **options)


def rps(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module")
def field():
    bots = ["copy"] * 6 + ["rock"] * 4 + ["random"] * 10
    return reviewed([against(bot, seed, seed % 3 == 0) for seed, bot in enumerate(bots)])


def test_opponents_are_grouped_by_the_bot_that_they_resemble(field):
    groups = {group.resembles: group for group in field.groups}
    assert {bot: group.share for bot, group in groups.items()} == {
        "copy": 0.3,
        "rock": 0.2,
        None: 0.5,
    }
    assert groups["copy"].opponents == ("Team copy",)
    lost = sum(1 - line.score for line in field.episodes if line.opponent == "Team copy")
    assert groups["copy"].points_lost == lost > 0


def test_each_kind_of_opponent_gets_one_row(field):
    assert [advice.row for advice in field.advice] == ["Counter(copy)", "Counter(rock)"]
    best = field.advice[0]
    # Three of the ten other episodes would have been won by almost all of their 150 rounds.
    assert best.margin_interval.low < 0.3 * 145 < best.margin_interval.high
    assert (best.episodes, best.score_gain) == (10, pytest.approx(0.15, abs=0.1))
    assert "The best row to add is Counter(copy)" in field.conclusion[2]
    assert not field.own_play.predictable


def test_a_row_that_only_one_half_supports_is_not_advised():
    def field_with(first, second):
        sides = [(noise(n)[0], moves) for n, moves in enumerate([first, second])]
        return reviewed([game(*pair) for pair in sides])

    assert field_with([0] * 150, [0] * 150).advice
    assert not field_with([0] * 150, [1] * 150).advice


def test_random_play_is_advised_nothing_and_accused_of_nothing():
    reviews = [
        explain(
            [game(*noise([n, k], 60), f"T{k}") for k in range(10)], predictors=CHEAP[1:4], jobs=1
        )
        for n in range(30)
    ]
    assert not any(review.advice for review in reviews)
    assert sum(review.own_play.predictable for review in reviews) <= 1
    assert sum("is beyond luck" in review.conclusion[1] for review in reviews) <= 3
    assert "No row was shown to gain" in reviews[0].conclusion[2]


def test_no_row_is_advised_for_what_the_team_already_wins():
    assert not reviewed([game([1] * n, [0] * n) for n in range(150, 154)]).advice


def lost_by(margin, opponent, seat=0, seed=0, rounds=300):
    """Two random players, of whom the team ends that far behind."""
    rng = np.random.default_rng([seed, margin + 1000])
    pairs = (rounds - abs(margin)) // 3
    steps = [1, -1] * pairs + [np.sign(margin)] * abs(margin)
    ours = rng.integers(3, size=rounds)
    theirs = (ours + rng.permutation(steps + [0] * (rounds - len(steps)))) % 3
    return game(ours.tolist(), theirs.tolist(), opponent, seat)


def crashing(match, name="Us"):
    forfeit = Forfeit(match.players.index(name), match.rounds, "it raised an error")
    return replace(match, forfeits=(forfeit,))


def test_the_record_is_from_the_teams_seat_and_says_which_losses_are_real():
    games = [lost_by(21, "Lucky", 1), lost_by(175, "Strong"), lost_by(5, "Even", 1)]
    games += [lost_by(25, "Steady", seed % 2, seed) for seed in range(3)]
    games += [lost_by(19, "Nearly", 0, seed) for seed in range(6)]
    review = reviewed([*games, crashing(lost_by(0, "Broken", 1), "Broken")], ["rock"])
    record = review.record
    assert (review.team, record.wins, record.draws, record.losses) == ("Us", 1, 7, 5)
    assert [line.opponent for line in review.episodes if line.beyond_luck] == ["Strong"]
    assert {rival.name for rival in review.opponents if rival.beyond_luck} == {"Strong", "Steady"}
    assert "without 1 that an opponent forfeited" in review.conclusion[0]
    assert review.conclusion[1] == (
        "You lost to Strong (by 175), Steady (3 times, by up to 25) and Lucky (by 21). "
        "Against Strong and Steady that is beyond luck; any other could be luck. "
        "Strong, Steady and Lucky resemble no known bot."
    )


EPISODES = st.tuples(
    st.sampled_from("ABCDE"), st.integers(-60, 60), st.booleans(), st.integers(0, 5)
)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(EPISODES, min_size=1, max_size=10))
def test_whoever_is_named_did_it_and_whoever_did_it_is_named(truth):
    games, winners, crashes = [], set(), 0
    for seed, (letter, margin, seat, fate) in enumerate(truth):
        match = lost_by(margin, name := f"Team{letter}", seat, seed, rounds=90)
        games.append(crashing(match, ["Us", name][fate]) if fate < 2 else match)
        crashes += fate == 0
        winners |= {name} if margin >= 20 and fate >= 2 else set()
    review = reviewed(games, ["rock"], team="Us")
    cause = review.conclusion[1]
    assert set(re.findall(r"Team\w", cause)) == winners
    assert cause.startswith("Your own bot caused") == bool(crashes)
    assert (cause == "No episode was lost.") == (not winners and not crashes)
    starred = {rival.name for rival in review.opponents if rival.beyond_luck}
    assert {line.opponent for line in review.episodes if line.beyond_luck} <= starred <= winners
    assert ("is beyond luck" in cause) == bool(starred)
    assert sum(group.record.losses for group in review.groups) == review.record.losses - crashes


def test_the_winners_come_first_and_then_what_they_resemble():
    # The team wins or draws against the players like beat_last, and loses to a copier.
    games = [against("beat_last", seed) for seed in range(12)]
    games = [match for match in games if match.score][:3]
    ours = [n % 3 for n in range(0, -150, -1)]
    ours[::7] = noise(0)[0][::7]
    games += [game(ours, [0, *ours[:-1]], "Alpha", 1), lost_by(22, "Beta")]
    review = reviewed(games)
    assert re.match(r"You lost to Alpha \(by \d+\) and Beta \(by 22\)\.", review.conclusion[1])
    assert review.conclusion[1].endswith("Alpha plays like copy. Beta resembles no known bot.")
    assert "beat_last" not in review.conclusion[1]
    assert re.search(r"beat_last +Team beat_last", repr(review))


def test_my_crashes_are_the_cause_and_no_group_is_blamed():
    games = [crashing(against("copy", seed, seed % 2)) for seed in range(3)]
    review = reviewed([*games, lost_by(-50, "Weak"), crashing(lost_by(-40, "Weak", 1))])
    ahead = sum(line.forfeit and line.margin > 0 for line in review.episodes)
    assert review.conclusion[1] == (
        f"Your own bot caused all 4 losses by forfeiting, {ahead} of them while ahead "
        "(first in match 1, at step 150: it raised an error)."
    )
    assert [group.points_lost for group in review.groups] == [0]
    tables = repr(review).partition("What to add")[0]
    assert tables.count("step 150: it raised an error") >= 4
    assert "Who beat you" not in tables


def test_bots_that_fit_equally_are_said_to():
    games = [game([0] * 60, [1] * 60, "Alpha"), lost_by(0, "Beta")]
    review = reviewed(games, ["paper", "beat_last", "frequency", "copy"])
    assert "Alpha plays like paper or any of 2 others that fit equally" in review.conclusion[1]
    assert set(review.opponents[0].also_fit) == {"beat_last", "frequency"}


def test_among_many_winners_the_worst_are_named_and_their_kind():
    games = [game([1] * n, [2] * n, f"T{n}") for n in range(40, 48)]
    cause = reviewed(games, ["scissors"]).conclusion[1]
    assert cause.startswith("You lost to T47 (by 47), T46 (by 46),")
    assert "T43 (by 43) and 3 other teams. That is beyond luck." in cause
    assert cause.endswith("Opponents that play like scissors account for 8 of these 8 losses.")


def test_advice_that_changes_no_result_says_so():
    def won(seed):
        return game(
            np.random.default_rng(seed).choice(3, 150, p=[0.2, 0.7, 0.1]).tolist(), [0] * 150
        )

    review = reviewed(list(map(won, range(6))))
    assert (review.record.wins, review.advice[0].score_gain) == (6, 0)
    assert "Counter(rock), would have changed no result" in review.conclusion[2]


def test_the_code_that_adds_a_row_makes_that_row():
    rival = Incremented(load_policy("copy"), 2)
    games = [play_match("random", rival, Rules(rounds=100), seed=seed) for seed in range(2)]
    review = reviewed(games, ["copy"], team="random")
    (code,) = (s.lines for s in review.sections() if getattr(s, "style", "") == "code")
    exec("\n".join(code), names := {})
    assert play_match(eval(review.advice[0].code, names), rival, Rules(rounds=50)).margin > 45
    assert all(f"\n{line}\n" in repr(review) for line in code)


def test_the_team_is_found_or_asked_for():
    def named(*pairs):
        return [game([0], [1], opponent, team=team) for team, opponent in pairs]

    mostly = reviewed(named(("a", "Us"), ("Us", "b"), ("Us", "c"), ("Us", "Us"), ("x", "y")))
    assert [line.seat for line in mostly.episodes] == [1, 0, 0]
    assert [reason for _, reason in mostly.skipped] == [
        "Us plays itself in it",
        "Us does not play in it",
    ]
    assert "plays as often as" in reviewed(named(("a", "b"), ("b", "a"))).notes[0]
    assert "No name recurs" in reviewed(named(("a", "b"), ("c", "d"))).notes[0]
    unclear = named(("a", "b"), ("a", "c"), ("d", "e"), ("d", "f"))
    with pytest.raises(ArenaError, match=r"--team: 'a', 'd'"):
        reviewed(unclear)
    assert reviewed(unclear, team="D").team == "d"
    with pytest.raises(ArenaError, match="no player is called 'z'"):
        reviewed(unclear, team="z")


def test_submission_ids_tell_a_teams_two_seats_apart():
    def listed(opponent, *ids):
        return Recording(game([0], [1], opponent), listings=tuple(map(Listing, ids)))

    games = [listed("a", 1, 7), listed("b", 1, 8), listed("Us", 2, 1)]
    assert [line.seat for line in reviewed(games).episodes] == [0, 0, 1]
    assert [line.seat for line in reviewed(games, team=2).episodes] == [0]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "episodes").mkdir()
    for number, name in enumerate(["=1+1", "<b>", "rock", "rock"], 1):
        match = game([0] * 30, [1] * 30, name, number % 2)
        replay = as_replay(match, list(match.players), number)
        (folder / f"{number}.json").write_text(json.dumps(replay))
    (folder / "4 copy.json").write_text(json.dumps(replay))
    (folder / "5.json").write_text(json.dumps(replay)[:500])
    agents = [{"submissionId": 9, "initialScore": 812.0}, {"index": 1, "submissionId": 3}]
    (folder / "1_info.json").write_text(json.dumps({"agents": agents}))
    return folder


def test_the_command_writes_json_a_table_and_a_page(folder):
    table, page = folder / "review.csv", folder / "review.html"
    for _ in range(2):  # The second run finds the first one's files in the folder.
        answer = json.loads(rps("explain", folder, "--json", "--csv", table, "--html", page).stdout)
        assert (answer["team"], answer["record"]["losses"]) == ("Us", 4)
    skipped = [each["file"] for each in answer["skipped"]]
    assert skipped == ["4.json", "5.json", "review.csv", "review.html"]
    first, *others = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert (first["opponent"], first["opponent_submission"], len(others)) == ("'=1+1", "9", 3)
    assert "<h1>Us won 0, drew 0 and lost 4 of 4 episodes" in page.read_text()
    assert "<td><b>" not in page.read_text()
    assert "&lt;b&gt;" in page.read_text()


def test_the_command_overwrites_no_game(folder):
    before = (folder / "2.json").read_bytes()
    assert "would overwrite" in rps("explain", folder, "--csv", folder / "2.json").stderr
    assert (folder / "2.json").read_bytes() == before
    assert "for one match" in rps("explain", folder, "--played-by", 0, "rock").stderr


def test_workers_give_the_same_review(folder, monkeypatch):
    monkeypatch.setattr(candidates, "ROUNDS_WORTH_WORKERS", 0)
    monkeypatch.setattr(candidates, "in_workers", started := Mock(wraps=candidates.in_workers))
    predictors = ["rock", lambda mine, theirs: 1]
    alone, shared = (explain(folder, predictors=predictors, jobs=jobs) for jobs in (1, 2))
    assert alone.to_dict() == shared.to_dict()
    lock = threading.Lock()
    held_here = explain(folder, predictors=["rock", lambda mine, theirs: lock and 1], jobs=2)
    assert held_here.to_dict() == alone.to_dict()
    assert started.call_count == 1


def test_survey_has_results_and_skips_what_it_cannot_read(folder):
    with pytest.warns(UserWarning, match=r"5\.json: the JSON is damaged"):
        table = survey(folder, predictors=["rock"])
    rows = table[table.file == "2.json"][["name", "opponent", "result", "margin"]]
    assert rows.to_numpy().tolist() == [["Us", "<b>", "loss", -30], ["<b>", "Us", "win", 30]]
    assert [each["file"] for each in table.attrs["skipped"]] == ["4.json", "5.json"]
