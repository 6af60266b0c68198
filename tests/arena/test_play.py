import hashlib
import http.client
import json
import signal
import sys
import threading

import pexpect
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.play import Game
from arena.play.lobby import MAX_GAMES, Lobby
from arena.play.server import GameServer
from arena.readers import read_recording
from arena.readers.table import read_table
from meta.presets import PRESETS
from policies.catalogue import POLICIES
from policies.rules import SIGN_NAMES, Rules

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


def test_the_lessons_name_a_habit_and_the_row_that_led():
    game = Game(PRESETS["bandit"].policy, Rules(), name="bandit", seed=0)
    for move in [0, 1, 2] * 12:
        game.play(move)
    habit, prediction, row = game.lessons()
    assert habit.startswith("You always played what beats your own last move")
    assert prediction.startswith("Predictable")
    assert row.startswith("bandit trusted")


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
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=120) as terminal:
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
            terminal.expect("What rock learned about you")
            assert terminal.getecho()
            terminal.expect("You played paper 96% of the time")
            terminal.expect(pexpect.EOF)
            assert terminal.wait() == 0
    match = read_recording(path).match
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
    assert "rock" not in json.dumps(start)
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


def test_the_lobby_forgets_idle_games_first():
    lobby, choice = Lobby("rock", Rules(), None), {"opponent": "rock", "signs": 3}
    busy, idle = lobby.start(choice), lobby.start(choice)
    for _ in range(MAX_GAMES):
        lobby.start(choice)
        lobby.move(busy | {"move": 0})
    with pytest.raises(ArenaError, match="gone"):
        lobby.save(idle)
