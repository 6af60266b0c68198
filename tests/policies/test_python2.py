"""Python 2 on Python 3, against results recorded from a real 2.7."""

import builtins
import copy
import pickle
import traceback
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.hosted.python2.containers import OldDefaultDict, OldDict, OldSet, old_dict_literal
from policies.hosted.python2.syntax import respell_python2
from policies.python2.program import compile_python2, python2_builtins

RECORDED = (Path(__file__).parents[1] / "data" / "python2_programs.txt").read_text("utf-8")
PROGRAMS = [block.split("\n>>> ") for block in RECORDED.strip().split("\n\n")]


def run(text):
    scope = {"__builtins__": python2_builtins(vars(builtins))}
    exec(compile_python2(text, "script"), scope)
    return scope


@pytest.mark.parametrize(("text", "result"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_a_program_gives_the_result_that_it_gave_on_python_2(text, result):
    assert repr(run(text)["result"]) == result


def test_a_long_chain_of_elifs():
    chain = "".join(f"elif n < {n}: result = {n} / 2\n" for n in range(800))
    assert run(f"n = 700\nif 0: pass\n{chain}")["result"] == 350


def test_an_error_cites_the_line_of_the_original():
    with pytest.raises(ZeroDivisionError) as raised:
        run("# credit\nprint 'a', \\\n  'b'\ndef f((a,\n b)):\n\treturn a / b\nf((1, 0))")
    frames = traceback.extract_tb(raised.tb)
    assert [frame.lineno for frame in frames if frame.filename == "script"] == [7, 6]


def test_the_globals_hold_only_the_scripts_own_names():
    names = run("a = [x / 2 for x in range(3) if 0 < x < 2]\nprint {1: 2}.keys()")
    assert names.keys() == {"__builtins__", "a", "x"}


def test_the_real_modules_are_left_alone():
    import math
    import string

    run("import math, string")
    assert type(math.floor(1.5)) is int
    assert not hasattr(string, "maketrans")


@settings(derandomize=True, max_examples=25)
@given(st.lists(st.text("RPS", max_size=3) | st.integers(-40, 40)))
def test_copies_of_containers_keep_their_order(keys):
    plain = dict.fromkeys(keys, 0)
    for made in OldDict(plain), old_dict_literal(plain), OldDefaultDict(int, plain), OldSet(keys):
        assert sorted(made, key=repr) == sorted(plain, key=repr)
        for twin in copy.deepcopy(made), pickle.loads(pickle.dumps(made)):
            assert (type(twin), list(twin)) == (type(made), list(made))
    assert copy.deepcopy(OldDefaultDict(int))["new"] == 0


WORDS = "print exec lambda def for in if raise except ( ) [ ] , : ; ` >> ' \\ \n # x 07 \t é"


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join))
def test_respelling_any_text_keeps_its_lines(text):
    assert respell_python2(text).count("\n") == text.count("\n") + 1
