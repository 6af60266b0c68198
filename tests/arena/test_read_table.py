import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import ArenaError
from tests.arena.reading import games_of, read_one, read_table

MOVES = (b"\0\1\2\0\0\1", b"\2\2\1\0\1\0")
CLEAN = "José,Zoë\nR,S\nP,S\nS,P\nR,R\nR,P\nP,R\n"
DIGITS = "0,2\n1,2\n2,1\n0,0\n0,1\n1,0\n"
SPELLINGS = [("0", "1", "2"), ("R", "P", "S"), ("rock", "Paper", "SCISSORS")]
quick = settings(derandomize=True, deadline=None, max_examples=60)
rounds = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=4, max_size=20)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\n,\n\n").encode(),
        CLEAN.replace(",", " , ").replace("\n", ",,\n").encode(),
        CLEAN.replace(",", "   ").encode(),
        f"sep=;\nFriday's games, 2nd try\n\n{CLEAN.replace(',', ';')}".encode(),
        f"Our games,\n,\n{CLEAN}".encode(),
        f"```\n{CLEAN}```".encode(),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (path := tmp_path / "game").write_bytes(data)
    match = read_one(path).match
    assert (match.players, match.moves, match.margin) == (("José", "Zoë"), MOVES, 1)


@quick
@given(rounds, st.sampled_from(SPELLINGS), st.sampled_from(",;\t|"), st.booleans(), st.booleans())
def test_any_game_survives_any_layout(played, signs, separator, header, numbered):
    rows = [[n, signs[a], signs[b]] for n, (a, b) in enumerate(played, 1)]
    text = io.StringIO()
    table = [["no.", "Ann", "Bo"]] * header + rows
    csv.writer(text, delimiter=separator).writerows(row[not numbered :] for row in table)
    assert read_table(text.getvalue()).match.moves == tuple(map(bytes, zip(*played, strict=True)))


@quick
@given(rounds, st.sampled_from(SPELLINGS), st.booleans(), st.data())
def test_a_damaged_cell_is_refused_by_its_line(played, signs, header, data):
    rows = [[signs[a], signs[b]] for a, b in played]
    row, seat = data.draw(st.integers(0, len(rows) - 1)), data.draw(st.integers(0, 1))
    rows[row][seat] = data.draw(st.sampled_from(["rokc", "7", "3", "-1", "?", "1.5"]))
    with pytest.raises(ArenaError, match=rf"line {row + 1 + header}\b"):
        read_table("\n".join(map(",".join, [["Ann", "Bo"]] * header + rows)))


@quick
@given(st.lists(st.sampled_from([*'012345RPSl,,,;\t\n\n\n "-#x', "rock", "round", "1.0"])))
def test_any_text_gives_a_match_or_a_message(pieces):
    try:
        games = games_of("".join(pieces)).values()
    except ArenaError:
        return
    assert all(0 < game.match.rounds == len(game.match.moves[1]) for game in games)


def test_a_round_with_a_missed_move_is_counted_and_left_out():
    recording = read_table("Ann,Bo\n-,P\nR,S\nP,\n-,-\nP,R\n")
    assert (recording.match.rounds, recording.match.margin, recording.missed) == (2, 2, (2, 2))
    assert "left out: 3" in recording.notes[0]


def test_what_pandas_writes():
    frame = pd.DataFrame([[0, 2], [1, None], [2, 1]])
    assert read_table(frame.to_csv()).match.moves == (b"\0\2", b"\2\1")


def test_other_columns_are_left_out_and_said_to_be():
    recording = read_table("round,Ann,Bo,score,winner\n1,R,S,1,Ann\n2,P,P,1,\n3,P,S,0,Bo\n")
    assert recording.match.moves == (b"\0\1\1", b"\2\1\2")
    assert recording.notes == ("The moves are those of columns 2 and 3.",)


@pytest.mark.parametrize("names", [("rock", "paper"), ("R", "S"), ("me", "rock")])
def test_players_may_be_named_after_moves_that_are_spelled_another_way(names):
    match = read_table(f"{','.join(names)}\n{DIGITS}").match
    assert (match.players, match.moves) == (names, MOVES)


def test_five_signs_are_inferred_only_from_clear_evidence():
    assert read_table("Spock,lizard\nrock,lizard\n").match.payoffs.tolist() == [-1, 1]
    assert read_table("0,1\n2,3\n4,4\n").match.rules.signs == 5
    with pytest.raises(ArenaError, match=r"line 2.*--moves 1,2,3.*--signs"):
        read_table("1,2\n3,1\n2,2\n")
    assert read_table("1,2\n3,1\n2,2\n", signs=4).match.rules.signs == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column holds moves"),
        ("a,b\nR,P\nR\nP,S\n", "line 3 has 1 cell"),
        ("a,b\nR,P\nR,P,S\nP,S\n", "line 3 has 3 cells"),
        ("a,b\nR,P\nP,S\nc,d\nR,P\n", "line 4, column 1"),
        ('a,b\nR,P\n"R,P\nP,S\n', "line 3 is no row"),
        ("a,b\n7,9\n0,1\n", "line 2"),
        ("a,b\nrokc,\nrock,paper\n", "line 2"),
        ("rokc,papr\nrock,paper\n", "line 1"),
        ("Ann,Bo\nrokc,scisors\nrock,paper\n", "line 2"),
        ("7,9\n0,1\n", "line 1"),
        ("?,?\nR,P\n", "line 1"),
        ("1,foo,bar\n2,R,P\n3,R,P\n", "line 1"),
        ("rokc,-\nrock,paper\n", "line 1"),
        ("round,a,b\n1,x,y\n2,R,P\n3,R,P\n", "line 2"),
        ("a,b,c\nR,P,S\nP,P,S\n", "3 columns could hold moves.*--columns"),
        ("round,a\n0,1\n1,1\n2,0\n3,2\n4,1\n", "only one column holds moves"),
        ("R," * 99 + "P\n" + "S," * 99 + "P\n", "a row a round"),
    ],
)
def test_nothing_is_silently_misread(text, message):
    with pytest.raises(ArenaError, match=message):
        read_table(text)


def test_a_header_that_could_be_a_round_is_said_to_be_the_header():
    assert "Line 1 is read as the players' names" in read_table("x,y\nR,P\n").notes[0]
    assert not read_table("Rocky,Bo\nrock,paper\n").notes


@pytest.mark.parametrize(
    "second",
    [
        "-,,",
        "-,-,-",
        "---,---,---",
        "int,str,str",
        "NA,NA,NA",
        ",0/1/2,0/1/2",
        "(no.),move,move",
        "Which one,Her move,His move",
    ],
)
@pytest.mark.parametrize("columns", [None, "Ann,Bo"])
def test_a_second_header_row_hides_neither_names_nor_games(second, columns):
    text = f"Our games\ngame,Ann,Bo\n{second}\n4,R,S\n4,P,R\n9,S,R\n9,P,P\n"
    games = games_of(text, columns=columns)
    assert {n: (game.match.players, game.match.margin) for n, game in games.items()} == {
        4: (("Ann", "Bo"), 2),
        9: (("Ann", "Bo"), -1),
    }


@pytest.mark.parametrize("signs", ["1,2,3", "1,3,2", "Stein,Papier,Schere", "K,P,N", "✊,✋,✌"])
def test_a_user_says_how_the_moves_are_spelled(signs):
    spelled = signs.split(",")
    rows = [
        f"{n},{spelled[a]},{spelled[b]}" for n, (a, b) in enumerate(zip(*MOVES, strict=True), 1)
    ]
    game = read_table("\n".join(["nr,Ann,Bo", *rows]), moves=signs)
    assert (game.match.moves, game.match.rules.signs) == (MOVES, 3)


def test_moves_that_may_be_numbered_from_one_are_said_to_be():
    assert "--moves 1,2,3" in read_table("1,2\n2,2\n2,1\n").notes[0]
    assert read_table("1,5\n4,2\n", moves=[1, 2, 3, 4, 5]).match.moves == (b"\0\3", b"\4\1")
    with pytest.raises(ArenaError, match="line 2, column 1: '0' is no move"):
        read_table("1,2\n0,2\n3,1\n", moves="1,2,3")
    for wrong in ("1", "1,2,2", "1,2,3,4,5,6"):
        with pytest.raises(ArenaError, match="--moves takes"):
            read_table(DIGITS, moves=wrong)
