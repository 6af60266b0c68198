"""Many matches of one team."""

import csv
import json
import threading
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.running.match import Forfeit, Match
from arena.running.referee import play_match
from arena.studying.explaining import explain, survey
from arena.studying.explaining.many import reviewing
from arena.studying.readers import Recording
from arena.studying.readers.recording import Listing
from bench.replays import as_replay
from policies.rules import Rules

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


def reviewed(games, **options):
    return explain(games, predictors=CHEAP, jobs=1, **options)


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
    assert "the best row to add is Counter(copy)" in field.conclusion[2]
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
    assert sum(any(line.beyond_luck for line in review.episodes) for review in reviews) <= 3
    assert "no row would have gained beyond luck" in reviews[0].conclusion[2]


def test_no_row_is_advised_for_what_the_team_already_wins():
    assert not reviewed([game([1] * 150, [0] * 150)] * 4).advice


def test_the_record_is_from_the_teams_seat_and_says_which_losses_are_real():
    def lost_by(margin, opponent, seat):
        return game([0] * 999, [1] * margin + [0] * (999 - margin), opponent, seat)

    games = [lost_by(35, "Lucky", 1), lost_by(200, "Strong", 0), lost_by(5, "Even", 1)]
    games += [lost_by(45, "Steady", seat) for seat in (0, 1, 0)]
    games.append(replace(lost_by(0, "Broken", 1), forfeits=(Forfeit(0, 999, "an error"),)))
    review = explain(games, predictors=["rock"], jobs=1)
    record = review.record
    assert (review.team, record.wins, record.draws, record.losses) == ("Us", 1, 1, 5)
    assert record.score_interval.low < 1.5 / 7 < record.score_interval.high
    assert [line.opponent for line in review.episodes if line.beyond_luck] == ["Strong"]
    assert {rival.name for rival in review.opponents if rival.beyond_luck} == {"Strong", "Steady"}
    assert "without 1 that an opponent forfeited" in review.conclusion[0]
    assert review.conclusion[1].startswith("1 of 5 losses is beyond luck")
    assert (review.own_play.predictable, review.own_play.row) == (True, "Counter(rock)")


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
    assert [each["file"] for each in answer["skipped"]] == ["5.json", "review.csv", "4.json"]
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
    monkeypatch.setattr(reviewing, "ROUNDS_WORTH_WORKERS", 0)
    predictors = ["rock", lambda mine, theirs: 1]
    alone, shared = (explain(folder, predictors=predictors, jobs=jobs) for jobs in (1, 2))
    assert alone.to_dict() == shared.to_dict()
    lock = threading.Lock()
    held_here = explain(folder, predictors=["rock", lambda mine, theirs: lock and 1], jobs=2)
    assert held_here.to_dict() == alone.to_dict()


def test_survey_has_results_and_skips_what_it_cannot_read(folder):
    with pytest.warns(UserWarning, match=r"5\.json: the JSON is damaged"):
        table = survey(folder, predictors=["rock"])
    rows = table[table.file == "2.json"][["name", "opponent", "result", "margin"]]
    assert rows.to_numpy().tolist() == [["Us", "<b>", "loss", -30], ["<b>", "Us", "win", 30]]
    assert [each["file"] for each in table.attrs["skipped"]] == ["5.json"]
