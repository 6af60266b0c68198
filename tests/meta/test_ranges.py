"""Every public part refuses a setting outside its range, and names the user's objects readably."""

import inspect
import math
import re
from collections.abc import Callable
from functools import partial
from typing import get_args, get_origin

import pytest

import meta
import policies
from meta import Ensemble, FunctionSelector, Mixer, RandomFallback, TopRows
from policies import Copy, FunctionPolicy, Policy, PolicyError, Rules
from policies.part import Part
from policies.ranges import Count, Range, Share, declared_range

PARTS = {
    kind
    for module in (policies, meta)
    for name in module.__all__
    if inspect.isclass(kind := getattr(module, name)) and issubclass(kind, Part)
}


def holds_a_number(annotation):
    if get_origin(annotation) is Callable:
        return False
    return annotation in (int, float) or any(map(holds_a_number, get_args(annotation)))


@pytest.mark.parametrize("kind", sorted(PARTS, key=str), ids=lambda kind: kind.__name__)
def test_every_number_has_a_range_that_is_held(kind):
    for name, parameter in inspect.signature(kind.__init__).parameters.items():
        default = parameter.default
        if type(default) in (int, float) or holds_a_number(parameter.annotation):
            allowed = declared_range(kind, name)
            assert allowed, f"annotate {kind.__name__}'s {name} with a range, such as Share"
            outside = [v for v in (allowed.low - 1, allowed.high + 1) if math.isfinite(v)]
            for value in (math.nan, "1", *outside):
                setting = [value] * len(default) if isinstance(default, tuple) else value
                with pytest.raises(PolicyError, match=re.escape(f"{name} must be")):
                    kind(**{name: setting})


class Mine(TopRows):
    def __init__(self, memory: Count = 1, pair: tuple[Share, Share] | None = None, free: int = 0):
        super().__init__(decay=memory)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: TopRows(2), "TopRows: decay must be a number from 0 to 1, not 2"),
        (lambda: TopRows().replace(drop=-0.1), "drop must be a number from 0 to 1"),
        (lambda: TopRows(weights=[]), "length of at least 1"),
        (lambda: TopRows(weights=[0, 1]), "above 0"),
        (lambda: Mixer(sharpness=math.inf), "sharpness"),
        (lambda: RandomFallback(Copy(), opening=0.1), "2 values, each a number from 0 to 1"),
        (lambda: Mine(1.0), "memory must be a whole number of at least 1"),
        (lambda: Mine(2), "Mine: decay must be"),
        (lambda: Mine(pair=(0, 1, 1)), "or None"),
        (lambda: Rules(threshold=math.nan), "threshold"),
        (lambda: Rules(rounds=2.5), "whole number"),
    ],
)
def test_a_refusal_names_the_setting_and_its_range(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_the_ends_of_a_range_and_unmarked_settings_are_accepted():
    assert Mine(1, (0, 1), free="anything").clone().decay == 1
    assert RandomFallback(Copy(), hot_form=math.inf, opening=[0, 0]).hot_form == math.inf
    assert declared_range(RandomFallback, "opening") == Range(0, 1)
    assert declared_range(Mine, "free") is None


class Learned:
    def __call__(self, *arguments):
        return 0


class Holder(Policy):
    def __init__(self, model):
        self.model = model


def test_a_users_objects_are_named_without_their_address():
    assert Holder(Learned()).label() == "Holder(Learned(...))"
    assert repr(Ensemble([Learned()], TopRows())) == "Ensemble([Learned(...)], TopRows())"
    assert FunctionPolicy(Learned()).label() == "Learned"
    assert FunctionSelector(partial(holds_a_number)).label() == "holds_a_number"
