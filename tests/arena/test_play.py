import hashlib
import http.client
import json
import random
import signal
import sys
import threading
from functools import partial
from pathlib import Path

import pexpect
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.play import Game
from arena.play.lessons import lessons
from arena.play.lobby import MAX_UNPLAYED, Lobby
from arena.play.server import GameServer
from arena.players.limits import Limits
from arena.players.player import Chair
from arena.running.match import Forfeit, Match
from policies import Random
from policies.catalogue import POLICIES
from policies.rules import SIGN_NAMES, Rules
from tests.arena.reading import read_one, read_table

RPS = ["-c", "from arena.cli import main; main()"]


def test_the_agent_is_bound_to_its_move_before_it_sees_yours():
    answers = set()
    for last in range(3):
        game = Game(POLICIES["greenberg"].policy, Rules(), seed=1)
        for move in [0, 1, 2, 2] * 5 + [last]:
            commitment = game.commitment
            played = game.play(move)
            assert hashlib.sha256(played.proof.encode()).hexdigest() == commitment
            assert played.proof.split()[0] == SIGN_NAMES[played.theirs]
        answers.add(played.theirs)
    assert len(answers) == 1


def after(opponent, moves, rules=None):
    game = Game(opponent, rules or Rules(), seed=1)
    for move in moves:
        game.play(move)
    return game


@pytest.mark.parametrize(
    ("opponent", "moves", "habit", "verdict"),
    [
        ("frequency", [0] * 30, "You always played rock (30 of 30", "frequency is beating you"),
        ("paper", [0] * 30, "You always played rock (30 of 30", "paper is beating you"),
        ("rock", [0, 0, 1, 1, 2, 2] * 5, "cycle rock, rock, paper, paper,", "Nothing shows yet"),
        ("random", [0, 1, 2], "No simple habit of yours stands out in 3", "Nothing shows yet"),
    ],
)
def test_the_lessons_can_be_checked_against_the_moves(opponent, moves, habit, verdict):
    game = after(opponent, moves)
    (won, _, lost), (first, second) = game.tally, game.lessons()
    assert habit in first
    assert second.startswith(verdict)
    assert f"it won {lost} and lost {won} of the last {len(moves)} rounds" in second


def test_rounds_that_the_fallback_played_are_not_credited_to_what_was_learned():
    match = Match(("You", "it"), Rules(), None, (bytes(40), bytes([0] * 10 + [1] * 30)))
    assert lessons(match, [False] * 10 + [True] * 30)[1:] == [
        "Nothing shows yet that it can read you: it won 0 and lost 0 of the last 10 rounds "
        "that it did not play at random.",
        "It chose to play at random in 30 of the last 30 rounds, which gives nothing away.",
    ]

    class Resting(Random):
        def explain(self):
            return {"row": "Counter(rock)+1", "fallback": "resting"}

    assert after(Resting(), [0] * 20).lessons()[1:] == [
        "It chose to play at random in 20 of the last 20 rounds, which gives nothing away."
    ]


def test_a_kaggle_file_plays_apart_from_us_and_from_its_copies(tmp_path, capfd):
    (bot := tmp_path / "echo.py").write_text(
        "import os, random\n"
        "def agent(observation, configuration):\n"
        "    print('hello'); os.write(1, b'hello'); random.seed(0)\n"
        "    return observation.lastOpponentAction if observation.step else 2\n"
    )
    state, games = random.getstate(), [Game(bot, Rules(rounds=3)) for _ in range(2)]
    for move in (0, 1, 2):
        games[0].play(move), games[1].play(1)
    assert [list(game.match.moves[1]) for game in games] == [[2, 0, 1], [2, 1, 1]]
    assert (games[0].name, games[0].over, games[0].forfeit) == ("echo", True, None)
    assert (random.getstate(), capfd.readouterr().out) == (state, "")


def test_a_roshambo_bot_plays_and_keeps_its_seed():
    one, two = (after("roshambo:greenberg", [0] * 30) for _ in range(2))
    assert one.match.moves == two.match.moves
    assert one.match.margin < -20


@pytest.mark.parametrize(
    ("fault", "reason"), [("return 7", "returned 7"), ("os._exit(1)", "ended the interpreter")]
)
def test_a_bot_that_fails_forfeits_and_the_game_is_saved(tmp_path, fault, reason):
    (bot := tmp_path / "bot.py").write_text(
        f"import os\ndef agent(obs, conf):\n    if obs.step == 2: {fault}\n    return 1\n"
    )
    path = tmp_path / "game.csv"
    result = CliRunner().invoke(main, ["play", str(bot), "--save", str(path)], input="rrrr")
    assert f"bot forfeited: {reason}" in result.stdout
    match = read_one(path).match
    assert (match.moves, match.margin, match.score) == ((b"\0\0", b"\1\1"), -2, 1)


def test_a_bot_that_hangs_forfeits(monkeypatch):
    def hangs(observation, configuration):
        while observation.step:
            pass

    limits = Limits(move_seconds=0.1, overage_seconds=1)
    monkeypatch.setattr("arena.play.game.Chair", partial(Chair, limits=limits))
    game = Game(hangs)
    game.play(0)
    assert (game.over, game.match.score) == (True, 1)


def test_a_bot_that_cannot_start_is_refused(tmp_path):
    (bot := tmp_path / "bot.py").write_text("import absent\ndef agent(obs, conf): return 0")
    with pytest.raises(ArenaError, match=r"bot cannot play.*absent"):
        Lobby(str(bot), Rules(), None)


@pytest.mark.parametrize(("version", "signs"), [(1, 3), (2, 5)])
def test_saved_games_keep_their_format_and_their_signs(version, signs):
    path = Path(__file__).parents[1] / "data" / f"game_v{version}.csv"
    game = after("rock", [0, 1, 2, 1], Rules(signs))
    assert game.to_csv() == path.read_text()
    match = read_one(path).match
    assert (match.moves, match.rules.signs) == (game.match.moves, signs)


def test_a_saved_game_keeps_its_forfeit():
    path = Path(__file__).parents[1] / "data" / "game_v3.csv"
    game = after("rock", [2, 2])
    game.forfeit = Forfeit(1, 2, "returned 7, which is no move")
    assert game.to_csv() == path.read_text()
    assert read_one(path).match.forfeits == (game.forfeit,)
    assert read_one(path, columns="3,2").match.score == 0


@pytest.mark.parametrize("name", ["rock", "=1+1", 'a,"b"'])
def test_a_saved_game_reads_back(name):
    game = Game(POLICIES["random"].policy, Rules(5), name=name, seed=0)
    for move in range(5):
        game.play(move)
    match = read_table(game.to_csv()).match
    assert (match.players, match.moves) == (("You", f"agent {name}"), game.match.moves)


@pytest.mark.parametrize("typed", ["ppr", "paper\nPaper\noops\nrock\nquit\nrock", "p x\np\nr q s"])
def test_moves_can_be_piped_in(typed):
    result = CliRunner().invoke(main, ["play", "rock"], input=typed)
    assert result.exit_code == 0
    assert "You won by 2 after 3 rounds." in result.stdout


def test_an_empty_game_leaves_an_earlier_file_alone(tmp_path):
    (path := tmp_path / "game.csv").write_text("earlier")
    result = CliRunner().invoke(main, ["play", "rock", "--save", str(path)], input="")
    assert (result.exit_code, path.read_text()) == (0, "earlier")


@pytest.mark.parametrize("ending", ["q", "\x03", "\x04", "hang up"])
def test_the_game_in_a_real_terminal(tmp_path, ending):
    path = tmp_path / "game.csv"
    arguments = [*RPS, "play", "rock", "--save", str(path)]
    # A test run in the background hands down an ignored Ctrl-C.
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"encoding": "utf-8", "timeout": 120, "preexec_fn": hear}
    with pexpect.spawn(sys.executable, arguments, **options) as terminal:
        terminal.expect("q to stop")
        terminal.send("p")
        terminal.expect_exact("won 1, drawn 0, lost 0 (+1)")
        # F1, F3 and an arrow end in letters, and lizard needs five signs.
        terminal.send("\x1bOP\x1bOR\x1b[Aé7l")
        terminal.expect("That key is no move")
        terminal.send("PS" + "p" * 20)
        terminal.expect_exact("won 22, drawn 0, lost 1 (+21)")
        if ending == "hang up":
            terminal.kill(signal.SIGHUP)
            terminal.expect(pexpect.EOF)
        else:
            terminal.send(ending)
            terminal.expect("What has rock learned")
            assert terminal.getecho()
            terminal.expect("played paper")
            terminal.expect(pexpect.EOF)
            assert terminal.wait() == 0
    match = read_one(path).match
    assert (match.rounds, match.margin) == (23, 21)


@pytest.fixture
def server():
    with GameServer(Lobby("rock", Rules(rounds=2), seed=0)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def ask(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    data = body if body is None or isinstance(body, str) else json.dumps(body)
    headers = {"Content-Type": "application/json"} | headers
    connection.request("GET" if body is None else "POST", path, data, headers)
    with connection.getresponse() as response:
        return response.status, json.load(response)


def test_a_game_over_http_tells_no_move_in_advance_and_ends(server):
    assert server.server_address[0] == "127.0.0.1"
    _, start = ask(server, "/start", {"opponent": "rock", "signs": 3})
    assert "rock" not in json.dumps(start | {"settings": None})
    move = {"game": start["game"], "move": 1}
    assert ask(server, "/move", move | {"move": True})[0] == 400
    assert [ask(server, "/move", move)[1]["over"] for _ in range(2)] == [False, True]
    assert ask(server, "/move", move) == (400, {"error": "the game is over; start a new one"})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "elsewhere.invalid", "Origin": "http://elsewhere.invalid"}, 403),
        ({"Content-Type": "text/plain"}, 400),
        ({}, 200),
    ],
)
def test_other_origins_are_refused(server, headers, status):
    assert ask(server, "/start", {"opponent": "rock", "signs": 3}, **headers)[0] == status


@pytest.mark.parametrize(
    "body",
    [
        {"opponent": "bot.py:policy", "signs": 3},
        {"opponent": ["rock"], "signs": 3},
        {"opponent": "rock", "signs": 4},
        {"opponent": "rock", "signs": 3.0},
        {"opponent": "dllu1", "signs": 5},
        {"opponent": "link_network", "signs": 3, "memory": 10**9},
        {"opponent": "link_network", "signs": 3, "draws_lose": "yes"},
        "[" * 1000,
        "[]",
    ],
)
def test_the_page_can_ask_only_for_what_it_offers(server, body):
    status, answer = ask(server, "/start", body)
    assert (status, list(answer)) == (400, ["error"])


def test_only_the_page_is_served(server):
    assert ask(server, "/../server.py")[0] == ask(server, "/_game", {})[0] == 404


def test_a_taken_port_gets_a_message(server):
    with pytest.raises(ArenaError, match="another --port"):
        GameServer(server.lobby, server.server_port)


def test_the_lobby_keeps_every_game_that_has_a_round():
    lobby, choice = Lobby("rock", Rules(), None), {"opponent": "rock", "signs": 3}
    for _ in range(40):
        lobby.start(choice)
        game = lobby.move(lobby.start(choice) | {"move": 1})
    assert [other["tally"] for other in game["others"]] == [(1, 0, 0)] * 39
    assert len(lobby.options({})["games"]) <= 40 + MAX_UNPLAYED
    oldest = game["others"][-1]
    with pytest.raises(ArenaError, match="played already"):
        lobby.move(oldest | {"move": 0, "round": 1})
    assert lobby.move(oldest | {"move": 0, "round": 2})["played"] == 2
