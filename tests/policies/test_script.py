import random

import pytest

from policies.check import check_policy
from policies.policy import PolicyError
from policies.rules import Rules
from policies.script import ContestScript
from policies.seat import Seat

GAMBLER = "from random import choice\noutput = choice('RPS')"


def test_a_script_keeps_the_contract():
    check_policy(ContestScript(GAMBLER))


def test_a_script_is_told_the_move_really_played():
    seat = Seat(ContestScript("output = output if input else 'R'"), Rules(), 0)
    assert seat.move() == 0
    seat.update(2, 1)
    assert seat.move() == 2


def test_a_script_has_its_own_random_and_prints_nothing(capsys):
    state = random.getstate()
    source = "import random\nrandom.seed(42)\nprint(1)\noutput = 'RPS'[random.randint(0, 2)]"
    assert Seat(ContestScript(source), Rules(), 0).move() == random.Random(42).randint(0, 2)
    assert random.getstate() == state
    assert capsys.readouterr().out == ""


def test_a_script_that_sets_no_move_is_named():
    with pytest.raises(PolicyError, match="mine set output to 1"):
        Seat(ContestScript("output = 1", "mine"), Rules(), 0)
