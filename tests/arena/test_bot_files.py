"""Bots as people save them, and files that are no bots."""

import gzip
import io
import json
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.players import load_player, load_policy
from arena.players.containers import MAX_BYTES, MAX_FILES
from arena.players.source import MAX_SOURCE_BYTES
from arena.running.referee import play_match
from policies.rules import Rules

BOTS = Path(__file__).parents[1] / "data" / "bots"
PAPER = "def agent(obs, conf):\n    return 1\n"
WITH_HELPER = {
    "main.py": "import helper\ndef agent(obs, conf):\n    return helper.move()\n",
    "helper.py": "calls = []\ndef move():\n    calls.append(1)\n    return len(calls) % 3\n",
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files))


def packed(files, **fields):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            for field, value in fields.items():
                setattr(member, field, value)
            archive.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(buffer.getvalue(), mtime=0)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4})


def moves(bot, rounds=3):
    match = play_match(bot, "rock", Rules(rounds=rounds))
    assert not match.forfeits
    return list(match.moves[0])


@pytest.mark.parametrize("name", ["writefile_magic", "old_numpy", "contest_python2"])
def test_the_sample_bots_win_silently(name, capfd):
    match = play_match(BOTS / f"{name}.py", "rock")
    assert (match.players[0], match.margin) == (name, 999)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "step", "reason"),
    [("helper_last", 0, "`answer`, not `agent`"), ("numpy_move", 31, "numpy.int64")],
)
def test_the_faulty_samples_forfeit_with_the_reason(name, step, reason):
    (forfeit,) = play_match(BOTS / f"{name}.py", "rock").forfeits
    assert forfeit.step == step
    assert reason in forfeit.reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(tmp_path, encoding, line_end):
    source = (
        "%%writefile a.py\n# “naïve”\ndef agent(obs):\n    é = 'é'\n    return int(ord(é) == 233)\n"
    )
    data = source.replace("\n", line_end).encode(encoding)
    assert moves(write(tmp_path, {"bot.py": data})) == [1, 1, 1]


@pytest.mark.parametrize(
    "name",
    ["my bot (1).py", "agent.py", "random.py", "numpy.py", "a:b.py", "-x.PY", "ボット", "b.py.txt"],
)
def test_odd_file_names(tmp_path, name):
    source = "import random, numpy\nlog = 'log.txt'\ndef agent(o):\n    return random.choice([1])\n"
    assert moves(str(write(tmp_path, {name: source}))) == [1, 1, 1]


@pytest.mark.parametrize(
    "files",
    [
        WITH_HELPER,
        {"bot.tar.gz": packed(WITH_HELPER)},
        {"bot.tgz": packed({f"./bot/{name}": text for name, text in WITH_HELPER.items()})},
        {
            "bot.ipynb": notebook(
                "!pip install things",
                *(f"%%writefile /kaggle/working/{n}\n{text}" for n, text in WITH_HELPER.items()),
                "%%writefile rock.py\ndef agent(obs):\n    return 0",
            )
        },
    ],
    ids=["file", "archive", "archived folder", "notebook"],
)
def test_every_seat_of_every_match_has_fresh_siblings(tmp_path, files):
    bot, ours = load_player(write(tmp_path, files)), sys.modules.get("helper")
    for _ in range(2):
        assert play_match(bot, bot, Rules(rounds=3)).moves == (b"\1\2\0", b"\1\2\0")
    assert sys.modules.get("helper") is ours


@pytest.mark.parametrize("pack", [packed, zipped])
def test_an_archive_keeps_its_dotfiles(tmp_path, pack):
    main = "def agent(obs):\n    return int(open('.weights').read())"
    files = {"bot/main.py": main, "bot/.weights": "2", "__MACOSX/bot/._main.py": ""}
    assert moves(write(tmp_path, {"bot.zip": pack(files)})) == [2, 2, 2]


def test_a_notebook_appends_and_lets_one_choose_the_file(tmp_path):
    cells = "%%writefile a.py\nMOVE = 2\n", "%%writefile -a a.py\ndef agent(obs):\n    return MOVE"
    path = write(tmp_path, {"n.ipynb": notebook(*cells, "%%writefile b.py\n" + PAPER)})
    assert (moves(path), moves(f"{path}:a.py")) == ([1, 1, 1], [2, 2, 2])


@pytest.mark.parametrize("sibling", ["agent", "meta", "policies.rules", "utils"])
def test_each_bot_gets_its_own_sibling(tmp_path, sibling):
    ours = sys.modules.get(sibling)
    main = f"def play(obs):\n    from {sibling} import MOVE\n    return MOVE\n"
    module = sibling.replace(".", "/") + ".py"
    bots = [write(tmp_path / str(m), {"bot.py": main, module: f"MOVE = {m}"}) for m in (1, 2)]
    assert play_match(*bots, Rules(rounds=2)).moves == (b"\1\1", b"\2\2")
    assert sys.modules.get(sibling) is ours


def test_a_folder_finds_its_data_where_the_server_puts_it(tmp_path):
    main = """import sys
sys.path.append("/kaggle_simulations/agent/lib")
from inner import MOVE
def agent(obs):
    return MOVE + int(open("/kaggle_simulations/agent/data/" + "move").read())
"""
    for move in (0, 1):
        write(
            tmp_path / str(move),
            {"main.py": main, "lib/inner.py": f"MOVE = {move}", "data/move": "1"},
        )
    assert play_match(tmp_path / "0", tmp_path / "1", Rules(rounds=1)).moves == (b"\1", b"\2")


def test_what_a_bot_writes_is_gone_by_the_next_match(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "def agent(obs):\n    with open('n.txt', 'a') as f:\n        f.write('x')\n"
    bot = write(tmp_path, {"bot.py": source + "        return f.tell() % 3\n"})
    assert moves(bot, 2) == moves(bot, 2) == [1, 2]
    assert list(tmp_path.iterdir()) == [bot]


def test_names_that_libraries_have_dropped(tmp_path):
    source = """from collections import Iterable
import numpy as np, pandas as pd
rows = pd.DataFrame(columns=["step", "other"])
def agent(obs):
    global rows
    rows = rows.append({"step": np.int(obs.step), "other": np.NaN}, ignore_index=True)
    return int(rows.step.sum()) % 3
"""
    assert moves(write(tmp_path, {"bot.py": source})) == [0, 1, 0]


@pytest.mark.parametrize(
    "lines",
    [
        "n = 3 / 2",
        "n = -1 / 2 + 2",
        "n = int(3 / 2.0 * 2) - 2",
        "a = [7]\na[0] /= 4\nn = a[0]",
        "from __future__ import division\nn = int(1 / 2 * 2)",
        "n = int(round(0.5))",
        "n = cmp(2, 1)",
        "n = ({1: 0}.keys() + range(2) + map(abs, [1]))[0]",
        "n = int({1: 0}.has_key(1) and 1 <> 2)",
        "n = reduce(lambda a, b: a * b, xrange(1, 2L))",
        "try:\n\tprint 'x',\n        1 / 0\nexcept ZeroDivisionError, e:\n\tn = 1",
        "import string\nn = int('a'.translate(string.maketrans('a', '1')))",
        "n = int(f'{1 / 2}' == '0.5')",
        "def choose():\n    global n\n    n = 1\nchoose()",
    ],
)
def test_scripts_keep_the_meaning_that_they_had(tmp_path, lines):
    script = write(tmp_path, {"script.py": lines + "\noutput = 'RPS'[n]"})
    assert load_player(script).policy is not None
    assert moves(script) == [1, 1, 1]


def test_a_kaggle_file_that_wraps_a_script_is_a_kaggle_file(tmp_path):
    source = "input = output = ''\ndef run(a, b):\n    global output\n    output = input\n"
    path = write(tmp_path, {"bot.py": source + "    return a.get('lastOpponentAction', 2)\n"})
    assert moves(path) == [2, 0, 0]
    assert type(load_policy(path)).__name__ == "KaggleBot"


def test_a_faulty_script_forfeits(tmp_path):
    script = write(tmp_path, {"s.py": "n = n + 1 if input else 0\noutput = 'RRRX'[n]"})
    (forfeit,) = play_match("rock", script).forfeits
    assert (forfeit.seat, forfeit.step) == (1, 3)
    assert "'X'" in forfeit.reason


def sparse_file(path):
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)


REFUSED = {
    "bomb": (lambda: gzip.compress(bytes(2**20)) * 10_000, "limit for a bot"),
    "many files": (
        lambda: packed({f"{n}": "" for n in range(MAX_FILES + 1)}),
        "limit for a bot",
    ),
    "escape": (lambda: packed({"../main.py": PAPER}), "no regular file inside"),
    "zip escape": (lambda: zipped({"..\\main.py": PAPER}), "no regular file inside"),
    "zip cut short": (lambda: zipped(WITH_HELPER)[:-30], "damaged archive"),
    "absolute": (lambda: packed({"/main.py": PAPER}), "no regular file inside"),
    "deep path": (lambda: packed({"a/" * 50_000 + "main.py": PAPER}), "no regular file inside"),
    "link": (
        lambda: packed({"main.py": ""}, type=tarfile.SYMTYPE, linkname="x"),
        "no regular file",
    ),
    "clash": (lambda: packed({"main.py": PAPER, "main.py/x": ""}), "both a file and a folder"),
    "no main": (lambda: packed({"bot.py": PAPER}), "has no main.py"),
    "cut short": (lambda: packed(WITH_HELPER)[:-30], "damaged archive"),
    "archive in archive": (lambda: gzip.compress(packed(WITH_HELPER)), "damaged archive"),
    "empty": (bytes, "is empty"),
    "binary": (lambda: bytes(range(256)), "not text"),
    "long source": (lambda: b"#" * (MAX_SOURCE_BYTES + 1), "20 MB of code"),
    "long script": (lambda: b"output = 'R'\n" * 300, "tokens for an RPSContest script"),
    "long f-string": (lambda: b"f'" + b"{a}" * 100_000 + b"'", "1,000,000 tokens"),
    "no cell": (lambda: notebook("print(1)").encode(), "%%writefile"),
    "nested notebook": (lambda: b'{"nbformat": 4, "cells": ' + b"[" * 100_000, "not a readable"),
    "wide notebook": (lambda: b'{"nbformat": 4, "cells": [' + b"[]," * 3_000_000, "too much data"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_files_that_are_refused(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("arena.players.source.MAX_PYTHON2_TOKENS", 1000)
    content, message = REFUSED[kind]
    with pytest.raises(ArenaError, match=message):
        load_player(write(tmp_path, {"bot": content()}))


def test_oversized_files_and_folders_are_refused_unread(tmp_path):
    write(tmp_path, {"main.py": PAPER})
    sparse_file(tmp_path / "weights")
    for path in (tmp_path, tmp_path / "weights"):
        with pytest.raises(ArenaError, match="limit for a bot, 100 MB"):
            load_player(path)


@pytest.mark.parametrize(
    "source", ["x = " + "(" * 9999, "x = " + "-" * 9999 + "1", "x = 1" + "/1" * 9999]
)
def test_deeply_nested_code_forfeits(tmp_path, source):
    assert play_match(write(tmp_path, {"bot.py": PAPER + source}), "rock").forfeits[0].step == 0


SAMPLES = [
    *(path.read_bytes() for path in sorted(BOTS.glob("*.py"))),
    gzip.decompress(packed(WITH_HELPER))[:2048],
    packed(WITH_HELPER),
    zipped(WITH_HELPER),
    notebook("%%writefile -a 'a b.py'\n" + PAPER).encode(),
]
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4)), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(data=st.sampled_from(SAMPLES) | st.binary(max_size=40), edits=EDITS)
def test_any_bytes_give_a_player_or_one_clear_line(tmp_path_factory, data, edits):
    for where, length, replacement in edits:
        start = int(where * len(data))
        data = data[:start] + replacement + data[start + length :]
    path = write(tmp_path_factory.getbasetemp(), {"fuzzed": data})
    try:
        outcome = load_player(path).name
    except ArenaError as error:
        outcome = str(error)
    assert "fuzzed" in outcome
    assert "\n" not in outcome
