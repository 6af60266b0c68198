"""Bots written for the libraries of the competition's time."""

import sys
from itertools import product

import pytest

from arena import play_match
from arena.players.old_names import old_names_restored
from arena.players.source import read_source
from policies import Rules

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
        "d = {}; d['k'] = one; return len(d['k'])",
        "return int('1', 2) * int(f'{int(1.5)}') * isinstance(1, int)",
    ],
)
def test_an_array_of_one_element_is_a_number(tmp_path, line):
    match = played(tmp_path, AGENT.format(line))
    assert (match.forfeits, match.margin) == ((), 40)


def test_a_longer_array_is_still_an_error_on_its_own_line(tmp_path):
    (forfeit,) = played(tmp_path, AGENT.format("return int(np.ones(2))")).forfeits
    assert "(bot.py, line 5)" in forfeit.reason


def test_a_bot_without_libraries_keeps_its_text():
    text = "import math\ndef agent(obs):\n    return int(obs.step)  # as it is\n"
    assert read_source(text.encode(), "bot.py").bot_text == text


def test_a_tree_whose_prediction_is_the_move(tmp_path):
    text = """%%writefile tree.py
import numpy as np
from sklearn.tree import DecisionTreeClassifier
def agent(obs, conf):
    if obs.step < 38:
        return 1
    tree = DecisionTreeClassifier().fit(np.ones((2, 1), np.float), [obs.lastOpponentAction] * 2)
    return int((tree.predict([[1]]) + 1) % 3)
"""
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
    with old_names_restored(["kaggle_environments.envs.rps.utils"]):
        from kaggle_environments.envs.rps.utils import get_score as stand_in

        with pytest.raises(ImportError) as raised:
            from kaggle_environments import make  # noqa: F401
    assert stand_in is not get_score
    assert all(stand_in(a, b) == get_score(a, b) for a, b in product(range(5), repeat=2))
    assert "the extra 'kaggle'" in old_library_hint(raised.value)
    assert "kaggle_environments" not in sys.modules
