"""`read_games`: folders, archives and stores, copies, and what is passed over."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.measuring.evaluation import evaluate
from arena.studying.readers import read_games, seat_of, skipped_lines
from tests.arena.reading import read_one

GAMES = Path(__file__).parents[1] / "data" / "games"


def replay(episode):
    steps = [[{"action": 1}, {"action": 0}]] * 4
    return json.dumps({"configuration": {}, "info": {"EpisodeId": episode}, "steps": steps})


def test_games_come_from_anything_that_holds_them(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    result = evaluate("paper", "rock", games=2, rounds=7, jobs=1, store=inner / "runs.db")
    (tmp_path / "many.csv").write_text("game,a,b\n1,RRRRR,PPPPP\n2,RRRRR,SSSSSS\n3,RRRRR,SSSSS\n")
    games, skipped, is_single = read_games(tmp_path)
    assert [(game.origin, game.match.margin) for game in games] == [
        ("inner/runs.db, match 1", 7),
        ("inner/runs.db, match 2", 7),
        ("many.csv, game 1", -5),
        ("many.csv, game 3", 5),
    ]
    assert ([each.file for each in skipped], is_single) == (["many.csv, game 2"], False)
    games, skipped, _ = read_games([inner / "runs.db", result, result.matches[0]])
    assert (len(games), len(skipped)) == (2, 3)
    assert read_games(result.matches[0]).is_single
    assert read_games(inner / "runs.db", match=2).is_single
    assert read_one(tmp_path / "many.csv", match=3).match.margin == 5
    with pytest.raises(ArenaError, match=r"3 games, numbered from 1 to 3.*--match"):
        read_games(tmp_path / "many.csv", match=4)


def test_every_file_of_a_folder_is_read_or_listed(tmp_path):
    (tmp_path / "6").write_text(replay(6))
    (tmp_path / "7.txt").write_text(replay(7))
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        for name, text in {"a/8.json": replay(8), "6.json": replay(6), "b.txt": "Hello"}.items():
            archive.writestr(name, text)
    with zipfile.ZipFile(tmp_path / "sheet.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<a/>")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git" / "9.json").write_text(replay(9))
    (tmp_path / "bot.py").write_text('"""A bot."""\ndef agent(obs, conf):\n    return 0\n')
    (tmp_path / "cut.json").write_text(replay(10)[:50])
    (tmp_path / "lone_info.json").write_text('{"agents": []}')
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "nowhere").symlink_to(tmp_path / "absent")
    os.mkfifo(tmp_path / "pipe")
    games, skipped, _ = read_games(tmp_path)
    assert [game.origin for game in games] == ["6", "7.txt", "more.zip/a/8.json"]
    listed = ".git bot.py cut.json lone_info.json loop more.zip/6.json more.zip/b.txt nowhere pipe"
    assert [each.file for each in skipped] == [*listed.split(), "sheet.xlsx"]
    assert [each.file for each in skipped if "damaged" in each.reason] == ["cut.json"]
    assert all(each.file in "".join(skipped_lines(skipped * 3)) for each in skipped)


def test_copies_count_once_but_alike_games_of_one_table_do_not(tmp_path):
    for number in range(10):
        (tmp_path / f"{number}.json").write_text(replay(1))
        (tmp_path / f"{number}.csv").write_text("game,a,b\n1,RRRRR,PPPPP\n2,RRRRR,PPPPP\n")
    (tmp_path / "swapped.csv").write_text("b,a\nPPPPP,RRRRR\n")
    games, skipped, _ = read_games(tmp_path)
    assert [game.origin for game in games] == ["0.csv, game 1", "0.csv, game 2", "0.json"]
    assert (len(skipped), skipped[2]) == (28, ("1.json", "it is the same episode as 0.json"))


@pytest.mark.parametrize(
    "text",
    [
        '{"n": 1, "a": "paper", "b": "rock"}\n\n{"b": "paper", "a": "scissors", "n": 2}\n',
        '[{"a": 1, "b": 0, "winner": "a"}, {"a": 2, "b": 1, "winner": null}]',
        '{"date": "today", "rounds": [{"a": {"move": "P"}, "b": {"move": "R"}}, '
        '{"a": {"move": "S"}, "b": {"move": "P"}}]}',
        '{"event": "start"}\n{"a": "P", "b": "R"}\n{"a": "S", "b": "P"}',
        '["paper", "rock"]\n["scissors", "paper"]',
        "[[1, 0], [2, 1]]",
    ],
)
def test_records_in_json_are_a_table(tmp_path, text):
    (path := tmp_path / "game").write_text(text)
    assert read_one(path).match.moves == (b"\1\2", b"\0\1")


def test_a_named_file_must_read_and_a_source_must_hold_a_game(tmp_path):
    with pytest.raises(ArenaError, match=r"absent\.csv: No such file"):
        read_games([GAMES / "wide.csv", tmp_path / "absent.csv"])
    for empty in (tmp_path, [tmp_path]):
        with pytest.raises(ArenaError, match=rf"there is no game in \S+{tmp_path.name};"):
            read_games(empty)
    (tmp_path / "0.json").write_text('[[{"duration": 0.1, "stdout": ""}]]')
    with pytest.raises(ArenaError, match=r"no game could be read; 0\.json: .*not its logs"):
        read_games(tmp_path)


def test_a_sidecar_gives_names_ids_and_ratings(tmp_path):
    shutil.copy(GAMES / "wrapped.json", tmp_path / "7.json")
    agents = [
        {"index": 1, "submissionId": 22, "initialScore": 901.5},
        {"submissionId": 11, "submission": {"teamId": 5, "teamName": "Us"}},
    ]
    (sidecar := tmp_path / "7_info.json").write_text(json.dumps({"agents": agents}))
    (game,), skipped, _ = read_games(tmp_path)
    assert (game.match.players, game.listings[1].rating) == (("Us", "submission 22"), 901.5)
    assert [seat_of(game, team) for team in (" us", "5", 22, 3)] == [0, 0, 1, None]
    assert not skipped
    sidecar.write_text('{"agents": [')
    assert "7_info.json does not describe two agents" in read_one(tmp_path).notes[0]
