"""Which columns are read as moves, and where one game ends and the next begins."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.studying.readers import read_games
from tests.arena.reading import games_of, read_one, read_table

GAMES = Path(__file__).parents[1] / "data" / "games"
WORDS = {"R": "rock", "P": "paper", "S": "scissors", "-": "none"}
side = st.text("RPS", min_size=5, max_size=5)


def signs_of(letters):
    return bytes(map("RPS".index, letters))


@pytest.mark.parametrize(
    ("name", "players", "rounds", "margin"),
    [
        ("row_a_player.csv", ("ann", "bo"), 20, -5),
        ("wide.csv", ("Ann", "Bo"), 8, 1),
        ("steps_only.json", ("seat 0", "seat 1"), 40, 9),
        ("wrapped.json", ("seat 0", "seat 1"), 40, 9),
        ("lines.jsonl", ("move1", "move2"), 10, 10),
    ],
)
def test_files_as_people_have_them(name, players, rounds, margin):
    match = read_one(GAMES / name).match
    assert (match.players, match.rounds, match.margin) == (players, rounds, margin)


def test_a_column_of_results_is_no_player():
    with pytest.raises(ArenaError, match=r"only one column holds moves \('choice'\).*--columns"):
        read_games(GAMES / "move_and_result.csv")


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
    match = read_one(path, columns=columns).match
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
        ("game,a,b\n1,R,P\n#N/A,R,P\n1,S,S\n2,S,R\n", [], "line 3 has the game '#N/A'"),
        ("t,a,b\n" + "".join(f"{t},R,S\n{t},P,P\n" for t in "123"), [], "both round '1'"),
        ("a,b\nRPSRPS,RPSRP\n", [], "6 moves for one player and 5"),
        ("player,opponent,rounds,score,margin\nrock,paper,9,0,-9\n", [], "a table of results"),
        ("round,You,agent,signs,rps_format\n1,rock,paper,5,4\n", [], "newer version"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(text, columns, message):
    with pytest.raises(ArenaError, match=message):
        read_table(text, columns=columns)


def test_a_column_of_signs_is_obeyed():
    text = "round,You,agent,signs,rps_format\n1,rock,paper,4.0,2.0\n2,rock,rock,4,2\n"
    assert read_table(text).match.rules.signs == 4
    assert read_table(text, signs=5).match.rules.signs == 5


@settings(derandomize=True, deadline=None, max_examples=20)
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


def test_the_stacked_files_and_the_one_numbered_from_one():
    def read(name, **options):
        games = read_games(GAMES / name, **options).games
        return [(*game.match.players, game.match.margin) for game in games]

    assert read("stacked.csv") == [("own", "other", margin) for margin in (30, -30, 0)]
    assert read("two_header_rows.csv") == [("Ann", "Bo", -2), ("Ann", "Bo", 2)]
    assert read("from_one.csv", moves="1,2,3") == [("me", "them", 15)]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.lists(st.tuples(*[st.integers(0, 2)] * 2), min_size=5, max_size=8),
        min_size=2,
        max_size=4,
    ),
    st.sampled_from(["RPS", "012"]),
    st.sampled_from(["Runde", "round", "game", "n"]),
    st.integers(0, 2),
)
def test_games_are_parted_whatever_the_headings(games, signs, counter, first):
    rounds = [
        (game, number, signs[a], signs[b])
        for game, pairs in enumerate(games, 1)
        for number, (a, b) in enumerate(pairs, first)
    ]
    tables = [
        [f"{counter},Ann,Bo", *(f"{n},{a},{b}" for _, n, a, b in rounds)],
        [f"Paar,{counter},Ann,Bo", *(f"{g},{n},{a},{b}" for g, n, a, b in rounds)],
        [f",{counter},Ann,Bo", *(f"{i},{n},{a},{b}" for i, (_, n, a, b) in enumerate(rounds))],
        [f"{counter},who,move", *(f"{n},A{g},{a}\n{n},B{g},{b}" for g, n, a, b in rounds)],
        ["t,Ann,Bo", *(f"Runde {n},{a},{b}" for _, n, a, b in rounds)],
        ["Paar,Ann,Bo", *(f"pair {g},{a},{b}" for g, _, a, b in rounds)],
        ["Ann,Bo\n" * (n == first) + f"{a},{b}" for _, n, a, b in rounds],
    ]
    for lines in tables:
        found = [game.match.moves for game in games_of("\n".join(lines)).values()]
        assert found == [tuple(map(bytes, zip(*pairs, strict=True))) for pairs in games]


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Siege", [0] * 6 + [1] * 6),
        ("streak", [1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4, 5]),
        ("side", [1, 2] * 6),
        ("round", [1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13]),
    ],
)
def test_a_tally_or_a_gap_parts_no_game(heading, values):
    text = f"Ann,Bo,{heading}\n" + "".join(f"R,P,{value}\n" for value in values)
    assert read_table(text).match.rounds == 12


def test_rounds_are_put_in_order():
    assert read_table("round,a,b\n3,S,R\n2,P,R\n1,R,R\n").match.moves[0] == b"\0\1\2"
    text = "round,who,move\n1,a,R\n2,a,P\n3,a,S\n1,b,S\n2,b,S\n3,b,S\n"
    assert read_table(text).match.moves == (b"\0\1\2", b"\2\2\2")
    with pytest.raises(ArenaError, match="4 players"):  # Who played whom is anybody's guess.
        read_table(text + text.partition("\n")[2].replace("a", "c").replace("b", "d"))


WON, LOST = ["paper,rock"] * 6, ["rock,paper"] * 7


@pytest.mark.parametrize(
    ("first", "second", "opponents"),
    [
        (["Ann,Bo"], ["Ann,Cy"], ["Bo", "Cy"]),
        (["Game 1", "Ann,Bo"], ["", "Game 2", "Ann,Bo"], ["Bo", "Bo"]),
    ],
)
def test_tables_pasted_below_each_other_keep_their_own_names(first, second, opponents):
    games = games_of("\n".join([*first, *WON, *second, *LOST])).values()
    assert [(g.match.players[1], g.match.margin) for g in games] == [
        *zip(opponents, [6, -7], strict=True)
    ]


def test_a_mistyped_round_is_no_new_table_and_a_blank_line_is_pointed_out():
    with pytest.raises(ArenaError, match=r"line 8.*'rok' is no move"):
        games_of("\n".join(["Ann,Bo", *WON, "rok,papr", *LOST]))
    (note,) = read_table("\n".join(["Ann,Bo", *WON, "", *LOST])).notes
    assert note.startswith("Line 8 is blank")


@pytest.mark.parametrize(
    ("records", "margins"),
    [
        ([{"me": [1, 1, 1, 0], "you": [0, 0, 0, 0]}], [3]),
        ([{"id": n, "me": ["R"] * n, "you": ["P"] * n} for n in (3, 4)], [-3, -4]),
        ([{"rounds": [{"me": "paper", "you": "rock"}] * n} for n in (3, 4)], [3, 4]),
        ([{"me": 1, "you": 0, "chances": [0.2, 0.5, 0.3]}] * 6, [6]),
    ],
)
def test_a_record_may_hold_a_whole_game(tmp_path, records, margins):
    (path := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert [game.match.margin for game in read_games(path).games] == margins
