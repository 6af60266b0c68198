"""Bots written for the libraries of the competition's time."""

import ast
import sys
from contextlib import ExitStack
from itertools import product
from textwrap import dedent

import pytest

from arena import play_match
from arena.players.old_names import restore_old_names, with_arrays_as_numbers
from arena.players.source import read_source
from policies import KaggleBot, Rules
from policies.seat import Seat

AGENT = "import math\nimport numpy as np\ndef agent(obs):\n    one = np.array([1])\n    {}\n"


def played(tmp_path, text):
    (tmp_path / "bot.py").write_text(text)
    return play_match(tmp_path / "bot.py", "rock", Rules(rounds=40))


@pytest.mark.parametrize(
    "line",
    [
        "return int((one + 3) % 3)",
        "return np.int(one)",
        "é = 'é'; return int(float(one.reshape(1, 1)))",
        "return int(math.sqrt(\n        one) + math.fsum(one - 1))",
        "a = np.zeros(2); a[0] = one; a[1] += one; return int(a[0] * a[1])",
        "a = np.zeros(2); a[0], a[1] = one, one; return [int(x) for x in [a[:1]]][0]",
        "d = {}; d['k'] = one; return len(d['k'])",
        "return int('1', 2) * int(f'{int(1.5)}') * isinstance(1, int)",
    ],
)
def test_an_array_of_one_element_is_a_number(line):
    text = read_source(AGENT.format(line).encode(), "bot.py").bot_text
    assert Seat(KaggleBot(text), Rules()).move() == 1


UNCHANGED = {
    "a dict with attributes": """
        class Settings(dict):
            __getattr__ = dict.__getitem__
        kept = {}
        kept["settings"] = Settings(move=1)
        result = kept["settings"].move""",
    "its own int": "int = lambda x: x.shape\nresult = int(one)",
    "its own math": "class math:\n    log = repr\nresult = math.log(one)",
    "a row's type": "a = np.ones((1, 1), 'int8')\na[0] += one * 300\nresult = a.tolist()",
    "an array of objects": "a = np.empty(1, object)\na[0] = one\nresult = repr(a)",
    "a property": """
        class Tally:
            reads = []
            @property
            def table(self):
                return self.reads.append(1) or {}
        Tally().table[0] = one
        result = Tally.reads""",
    "a caught error": """
        def number(x):
            return int(x)
        try:
            result = number(one)
        except TypeError:
            result = "caught\"""",
    "a suppressed error": """
        import contextlib
        result = np.zeros(1)
        with contextlib.suppress(ValueError):
            result[0] = one
        result = result.tolist()""",
}


@pytest.mark.parametrize("case", UNCHANGED)
def test_the_rewriting_changes_no_code_that_works_without_it(case):
    text = f"import numpy as np\none = np.array([1])\n{dedent(UNCHANGED[case])}"
    rewritten, scopes = with_arrays_as_numbers(text, ast.parse(text)), ({}, {})
    exec(text, scopes[0])
    exec(rewritten, scopes[1])
    assert rewritten != text
    assert scopes[0]["result"] == scopes[1]["result"]
    assert list(scopes[0]) == list(scopes[1])


def test_a_longer_array_is_still_an_error_on_its_own_line(tmp_path):
    (forfeit,) = played(tmp_path, AGENT.format("return int(np.ones(2))")).forfeits
    assert "(bot.py, line 5)" in forfeit.reason


def test_a_bot_without_libraries_keeps_its_text():
    text = "import math\ndef agent(obs):\n    return int(obs.step)  # as it is\n"
    assert read_source(text.encode(), "bot.py").bot_text == text


def test_a_file_with_old_names_and_arrays_for_numbers_plays(tmp_path):
    text = "%%writefile bot.py\n" + AGENT.format("return int(np.ones(1, np.float))")
    assert played(tmp_path, text).margin == 40


@pytest.mark.parametrize("line", ["one.sum() + 4 ** obs.step", "np.int8(1) + 10 * obs.step"])
def test_what_only_numpy_1_allowed_is_named_with_its_remedy(tmp_path, line):
    (forfeit,) = played(tmp_path, AGENT.format(f"{line}; return 1")).forfeits
    assert "NumPy 1 widened such integers; wrap the large one in float()" in forfeit.reason


def test_get_score_is_there_without_the_extra(monkeypatch):
    from kaggle_environments.envs.rps.utils import get_score

    from policies.hosted.old_libraries import old_library_hint

    for name in [name for name in sys.modules if name.startswith("kaggle_environments")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if "site-packages" not in path])
    with ExitStack() as undo:
        restore_old_names("kaggle_environments.envs.rps.utils", undo)
        from kaggle_environments.envs.rps.utils import get_score as stand_in

        with pytest.raises(ImportError) as raised:
            from kaggle_environments import make  # noqa: F401
    assert stand_in is not get_score
    assert all(stand_in(a, b) == get_score(a, b) for a, b in product(range(5), repeat=2))
    assert "the extra 'kaggle'" in old_library_hint(raised.value)
    assert "kaggle_environments" not in sys.modules
