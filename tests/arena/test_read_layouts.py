"""Which columns are read as moves, and files and folders that hold many games."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.evaluation import evaluate
from arena.running.referee import play_match
from arena.studying.readers import read_recording, recordings, seat_of
from arena.studying.readers.table import Sheet, read_table
from policies.rules import Rules

GAMES = Path(__file__).parents[1] / "data" / "games"
WORDS = {"R": "rock", "P": "paper", "S": "scissors", "-": "none"}
side = st.text("RPS", min_size=5, max_size=5)


def games_of(text, **options):
    sheet = Sheet(text, **options)
    return {number: sheet.game(number) for number in sheet.numbers}


def signs_of(letters):
    return bytes(map("RPS".index, letters))


@pytest.mark.parametrize(
    ("name", "players", "rounds", "margin"),
    [
        ("row_a_player.csv", ("ann", "bo"), 20, -5),
        ("wide.csv", ("Ann", "Bo"), 8, 1),
        ("steps_only.json", ("seat 0", "seat 1"), 40, 9),
        ("wrapped.json", ("seat 0", "seat 1"), 40, 9),
    ],
)
def test_files_as_people_have_them(name, players, rounds, margin):
    match = read_recording(GAMES / name).match
    assert (match.players, match.rounds, match.margin) == (players, rounds, margin)


def test_a_column_of_results_is_no_player():
    result = CliRunner().invoke(main, ["explain", str(GAMES / "move_and_result.csv")])
    assert result.exit_code
    assert "only one column holds moves ('choice')" in result.stderr
    assert "--columns" in result.stderr


@pytest.mark.parametrize(
    "header", ["choice,result", "Ann,outcome", "move,feedback", "Ann,is_bot", "Ann,roundIndex"]
)
def test_digits_are_not_moves_under_a_heading_that_says_otherwise(header):
    text = f"{header}\n0,1\n2,0\n1,1\n2,2\n0,1\n"
    with pytest.raises(ArenaError, match="only one column holds moves"):
        read_table(text)
    assert read_table(text, columns=header.split(",")).match.moves == (b"\0\2\1\2\0", b"\1\0\1\2\1")


@pytest.mark.parametrize("header", ["level,my_move,theirMove", "result,Ann,Bo"])
def test_headings_pick_two_of_three_columns_of_digits(header):
    match = read_table(f"{header}\n2,0,1\n2,2,0\n0,1,1\n").match
    assert match.moves == (b"\0\2\1", b"\1\0\1")


@pytest.mark.parametrize("columns", ["cy, ANN", ["Cy", "Ann"], [3, 1], "3,Ann"])
def test_a_user_names_the_columns(tmp_path, columns):
    (path := tmp_path / "game.csv").write_text("Friday\nAnn,Bo,Cy\nR,R,P\nS,P,R\n")
    match = read_recording(path, columns=columns).match
    assert (match.players, match.margin) == (("Cy", "Ann"), 2)


@pytest.mark.parametrize("columns", [["who", "resp"], ["move=resp", "player=who", "round=n"]])
def test_a_user_names_the_columns_of_a_row_a_player(columns):
    text = "n,who,resp,guess\n1,Ann,R,P\n1,Bo,S,P\n2,Bo,R,P\n2,Ann,P,S\n"
    match = read_table(text, columns=columns).match
    assert (match.players, match.margin) == (("Ann", "Bo"), 2)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("Ann,Bo\nR,P\n", ["Ann", "Cy"], "no column 'Cy'; give one of its headings"),
        ("Ann,Bo\nR,P\n", ["1", "3"], "a number from 1 to 2"),
        ("Ann,Bo\nR,P\n", ["1", "Ann"], "one column twice"),
        ("Ann,Ann,Bo\nR,P,S\n", ["Ann", "Bo"], "more than one column 'Ann'"),
        ("Ann,Bo\n", ["Ann", "Bo"], "no moves below"),
        ("player,move\na,R\nb,P\nc,S\n", [], r"3 players, not two \('a', 'b', 'c'\)"),
        ("round,player,move\n1,a,oops\n1,b,P\n2,a,S\n2,b,S\n", [], "line 2: 'oops' is no move"),
        ("player,move\na,R\nb,P\na,S\n", [], "2 rows and the other 1"),
        ("round,player,move\n1,a,R\n1,b,P\n1,a,S\n", [], "lines 2 and 4 are both round '1'"),
        ("round,player,move\n1,a,R\n2,b,P\n", [], "no round has a row for both"),
        ("round,player,move\n1,a,R\n1,b,P\n#REF!,a,S\n2,b,S\n", [], "line 4 has the round '#REF!'"),
        ("round,id,mine,theirs\n1,a,R,P\n1,b,P,R\n", [], "lines 2 and 3 are both round '1'"),
        ("a,b\nRPSRPS,RPSRP\n", [], "6 moves for one player and 5"),
        ("player,opponent,rounds,score,margin\nrock,paper,9,0,-9\n", [], "a table of results"),
        ("round,You,agent,signs,rps_format\n1,rock,paper,5,3\n", [], "newer version"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(text, columns, message):
    with pytest.raises(ArenaError, match=message):
        read_table(text, columns=columns)


def test_a_column_of_signs_is_obeyed():
    text = "round,You,agent,signs,rps_format\n1,rock,paper,4.0,2.0\n2,rock,rock,4,2\n"
    assert read_table(text).match.rules.signs == 4
    assert read_table(text, signs=5).match.rules.signs == 5


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(side, side), min_size=1, max_size=3), st.randoms())
def test_the_same_games_in_every_layout(games, random):
    rounds = [
        (game, number, pair)
        for game, sides in enumerate(games, 7)
        for number, pair in enumerate(zip(*sides, strict=True), 8)
    ]
    a_game = ["game,rounds,Ann,Bo", *(f"{n},5,{a},{b}" for n, (a, b) in enumerate(games, 7))]
    a_round = ["Game,Round,Ann,Bo", *(f"{g},{n},{a},{b}" for g, n, (a, b) in rounds)]
    a_player = [
        f"{g},{n},{name},{seat},{WORDS[pair[seat]]},win"
        for seat, name in enumerate(["Ann", "Bo"])
        for g, n, pair in random.sample(rounds, len(rounds))
    ]
    a_player.insert(0, "game_id,round_index,player_id,is_bot,player_move,player_outcome")
    for lines in (a_game, a_round, a_player):
        found = games_of("\n".join(lines))
        assert {n: (r.match.players, r.match.moves) for n, r in found.items()} == {
            n: (("Ann", "Bo"), (signs_of(a), signs_of(b))) for n, (a, b) in enumerate(games, 7)
        }


def test_missed_moves_in_the_other_layouts():
    (game,) = games_of("game,a,b\n0,R-PSR,SSS-S\n").values()
    assert (game.match.moves, game.missed) == ((b"\0\1\0", b"\2\2\2"), (1, 1))
    text = "round,player,move\n1,a,rock\n1,b,none\n2,b,rock\n3,a,paper\n3,b,rock\n"
    (game,) = games_of(text).values()
    assert (game.match.margin, game.missed) == (1, (1, 1))


def test_each_round_may_be_called_a_game():
    assert list(games_of("game,Ann,Bo\n1,R,P\n2,P,S\n3,R,R\n")) == [1]


def test_one_game_of_many_is_chosen_by_its_number(tmp_path):
    (path := tmp_path / "games.csv").write_text("game,a,b\n0,RRRRR,PPPPP\n1,RRRRR,SSSSS\n")
    assert [read_recording(path, match=n).match.margin for n in (0, 1)] == [-5, 5]
    with pytest.raises(ArenaError, match=r"2 games, numbered from 0 to 1.*--match"):
        read_recording(path, match=2)


def test_games_come_from_anything_that_holds_them(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    result = evaluate("paper", "rock", games=2, rounds=7, jobs=1, store=inner / "runs.db")
    (tmp_path / "many.csv").write_text("game,a,b\n1,RRRRR,PPPPP\n2,RRRRR,SSSSSS\n3,RRRRR,SSSSS\n")
    (tmp_path / "cut.json").write_text('{"steps": [[')
    (tmp_path / "._many.csv").write_bytes(b"\0")
    (tmp_path / "notes.md").write_text("R,P\n")
    match, skipped = play_match("rock", "rock", Rules(rounds=3)), []
    found = [
        (r.origin, r.match.margin) for r in recordings([tmp_path, result, match], skipped=skipped)
    ]
    assert found == [
        ("inner/runs.db, match 1", 7),
        ("inner/runs.db, match 2", 7),
        ("many.csv, game 1", -5),
        ("many.csv, game 3", 5),
        *[("", 7), ("", 7), ("", 0)],
    ]
    assert [each.file for each in skipped] == ["cut.json", "many.csv, game 2"]


def test_games_are_read_lazily_and_a_named_file_must_read(tmp_path):
    games = recordings([GAMES / "wide.csv", tmp_path / "absent.csv"])
    assert next(games).match.rounds == 8
    with pytest.raises(ArenaError, match=r"absent\.csv: No such file"):
        next(games)
    for empty in (tmp_path, [tmp_path]):
        with pytest.raises(ArenaError, match=rf"there is no game in \S+{tmp_path.name};"):
            list(recordings(empty))
    (tmp_path / "0.json").write_text('[[{"duration": 0.1, "stdout": ""}]]')
    with pytest.raises(ArenaError, match=r"no game could be read; 0\.json: .*not its logs"):
        list(recordings(tmp_path))


def test_a_sidecar_gives_names_ids_and_ratings(tmp_path):
    shutil.copy(GAMES / "wrapped.json", tmp_path / "7.json")
    agents = [
        {"index": 1, "submissionId": 22, "initialScore": 901.5},
        {"submissionId": 11, "submission": {"teamId": 5, "teamName": "Us"}},
    ]
    (sidecar := tmp_path / "7_info.json").write_text(json.dumps({"agents": agents}))
    skipped = []
    (game,) = recordings(tmp_path, skipped=skipped)
    assert (game.match.players, game.listings[1].rating) == (("Us", "submission 22"), 901.5)
    assert [seat_of(game, team) for team in ("us", "5", "22", "Them")] == [0, 0, 1, None]
    sidecar.write_text('{"agents": [')
    (game,) = recordings(tmp_path, skipped=skipped)
    assert "7_info.json does not describe two agents" in game.notes[0]
    assert not skipped
