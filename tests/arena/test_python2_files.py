"""Which Python a file is read as, and what is said about that."""

import sys
from pathlib import Path

import pytest

from agent import export_source
from arena import evaluate, load_player, load_policy, play_match
from arena.errors import ArenaError
from arena.players.source import read_source
from policies import Rules
from policies.python2.kaggle import kaggle_bot_class, wrapped_python2
from policies.seat import Seat

HALF = "output = 'P' if 1 / 2 else 'S'\n"


def read(text):
    return read_source(text.encode(), "bot.py")


def letters(text, against):
    seat, moves = Seat(read(text).script, Rules(), 0), []
    for _ in range(12):
        moves.append(seat.move())
        seat.update(moves[-1], "rps".index(against[0]))
    return "".join("RPS"[move] for move in moves)


def margin(tmp_path, text, against="rock"):
    (tmp_path / "bot.py").write_text(text)
    match = play_match(tmp_path / "bot.py", against, Rules(rounds=40))
    assert not match.forfeits
    return match.margin


@pytest.mark.parametrize(
    "line",
    [
        "c: dict = {}",
        "def f(x: int): pass",
        "def f(*, x): pass",
        "def f() -> int: pass",
        "x = f'{1}'",
        "a, *b = 1, 2",
        "x = [*'ab']",
        "x = {**{}}",
        "x = max(*[1], *[2])",
        "print(1, end='')",
        "print(*[1])",
        "say = print",
        "x = 1_000",
        "x = ...",
        "é = 1",
        "def f():\n    x = 1\n    def g():\n        nonlocal x",
        "def f(): yield from []",
        "class A:\n    def f(self): super().f()",
        "(x := 1)",
        "import random\nrandom.choices('R')",
        "from itertools import accumulate",
        "import statistics",
        "x = 'RPS'[round(0.6) % 3]",
        "x = max([], default=0)",
        "# python: 3",
        "#!/usr/bin/env python3",
    ],
)
def test_python_3_is_read_as_python_3(line):
    code = read(f"{line}\n{HALF}")
    assert (code.python, code.is_script, code.notes) == (3, True, ())


@pytest.mark.parametrize(
    "line",
    [
        "print 'x'",
        "x = xrange(3)",
        "x = {}.has_key(1)",
        "import cPickle",
        "if 1:\n\tx = 1\n        y = 2",
        "# python: 2",
        "#!/usr/bin/python2.7",
    ],
)
def test_python_2_is_read_as_python_2(line):
    code = read(f"{line}\n{HALF}")
    assert (code.python, code.is_script, code.notes) == (2, True, ())


@pytest.mark.parametrize(
    ("lines", "difference"),
    [
        ("n = len(input) / 2", "division"),
        ("n = 4\nn /= 3", "division"),
        ("n = round(0.5)", "rounding"),
        ("d = {'R': 0, 'P': 0}\nn = max(d, key=d.get)", "order of dicts"),
        ("for n in set('RP'): pass", "order of dicts"),
        ("i = 0\n[i for i in 'ab']\nn = i", "comprehension"),
        ("for i in 'ab':\n    [i for i in 'cd']\n    n = i", "comprehension"),
        ("import random\nrandom.seed(1)", "seeded"),
        ("n = len(input) / 2.0 + float(1) / 3", None),
        ("from __future__ import division\nn = 1 / 2", None),
        ("d = {'R': 0}\nn = d['R'] + sum(d.values()) + len(d)", None),
        ("[i for i in 'ab']\nfor i in 'ab': n = i", None),
        ("import random\nprint(random.choice('RPS'))", None),
    ],
)
def test_a_script_that_fits_both_gets_a_note_if_it_matters(lines, difference):
    code = read(f"{lines}\noutput = 'R'")
    assert code.python == 2
    assert [difference in note and "as Python 2" in note for note in code.notes] == (
        [True] if difference else []
    )


def test_the_choice_decides_the_moves_and_the_player_carries_the_note(tmp_path):
    assert margin(tmp_path, HALF) == -40
    assert "division" in load_player(tmp_path / "bot.py").renamed("other").notes[0]
    assert margin(tmp_path, f"# python: 3\n{HALF}") == 40


def test_a_declaration_that_cannot_be_true_is_refused():
    with pytest.raises(ArenaError, match="has Python 3's syntax"):
        read(f"# python: 2\nx: int = 1\n{HALF}")


def test_a_kaggle_file_is_python_3_unless_it_cannot_be(tmp_path):
    agent = "def agent(obs, conf):\n    return 1 if 1 / 2 else 2\n"
    assert margin(tmp_path, agent) == 40
    assert margin(tmp_path, f"# python: 2\n{agent}") == -40
    assert margin(tmp_path, f"print 'hello'\n{agent}") == -40
    assert "only as Python 2" in load_player(tmp_path / "bot.py").notes[0]
    assert not read(f"print 'hello'\nx: int = 1\n{agent}").tree.body


@pytest.mark.parametrize(
    "text",
    [
        "import math\noutput = 'P' if math.floor(5.5) / 2 == 2.5 else 'S'",
        "exec \"print 1; output = 'RPS'[3 / 2]\"",
        "exec('b3V0cHV0ID0gIlAi'.decode('base64'))",
        "globals()['output'] = 'P'",
        "def pick(o, c): return o if input else c\noutput = pick('P', 'P')",
        "import math\noutput = 'RPS'[len(xrange(math.ceil(0.5)))]",
        "from random import *\nif not input: choices = 'P'\noutput = choice(choices)",
        "if not locals().has_key('n'): n = 1\noutput = 'RPS'[n]",
        "try: output\nexcept NameError: n = 1\noutput = 'RPS'[n]",
    ],
)
def test_scripts_as_they_were_written_play(text):
    assert letters(text, "rock") == "P" * 12


@pytest.mark.parametrize(
    ("name", "against", "moves"),
    [
        ("floor_is_a_float", "rock", "PPPPPPPPPPPP"),
        ("ordinary_names", "rock", "PPPPPPPPPPPP"),
        ("none_compare", "rock", "PPPPPPPPPPPP"),
        ("sort_cmp", "rock", "PPPPPPPPPPPP"),
        ("hash_text", "rock", "PPPPPSSRPPRR"),
        ("really_python3", "scissors", "PRRRRRRRRRRR"),
    ],
)
def test_the_samples_play_the_moves_of_their_own_python(name, against, moves):
    """All but the last were recorded from Python 2.7."""
    path = Path(__file__).parents[1] / "data" / "bots" / "cases" / "python2" / f"{name}.py"
    assert letters(path.read_text(), against) == moves


def moves_when_exported(policy):
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        source = export_source(policy)
        patch.setitem(sys.modules, "policies.python2.program", None)
        exec(source, names)
        return [names["agent"]({"step": step, "lastOpponentAction": 0}, {}) for step in range(9)]


def test_an_export_keeps_the_text_and_the_meaning(tmp_path, capsys):
    text = "# By its author\nd = {'R': 0, 'P': 0, 'S': 0}\nprint d\noutput = d.keys()[1 / 2]\n"
    (tmp_path / "bot.py").write_text(text)
    policy = load_policy(tmp_path / "bot.py")
    assert "# By its author" in export_source(policy)
    assert moves_when_exported(policy) == [1] * 9
    assert capsys.readouterr() == ("", "")


def test_an_agents_module_is_no_script_for_having_a_variable_called_output(tmp_path):
    (tmp_path / "halves.py").write_text("output = 1 if 1 / 2 else 2\n")
    assert margin(tmp_path, "import halves\ndef agent(obs): return halves.output") == 40


def test_an_agent_in_python_2_exports_with_its_modules(capsys):
    main = wrapped_python2("import halves\nprint 1\ndef agent(obs): return halves.move")
    files = {"halves.py": wrapped_python2("import numpy\nmove = 3 / 2")}
    bot = kaggle_bot_class(main)(main, files=files)
    assert bot.imports() == ["numpy"]
    assert moves_when_exported(bot) == [1] * 9
    assert capsys.readouterr() == ("", "")


def test_a_result_says_which_python_was_taken_even_from_a_store(tmp_path):
    (tmp_path / "bot.py").write_text(HALF)
    for _ in "played", "stored":
        result = evaluate("rock", tmp_path / "bot.py", games=1, rounds=5, store=tmp_path / "db")
        assert "it was read as Python 2" in " ".join(repr(result).split())
        assert "division" in result.to_dict()["notes"]["bot"][0]
