"""The help of every public name explains each parameter."""

import importlib
import inspect
import re
from functools import partial

import pytest

from arena.measuring.result import Result
from policies.part import Part

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(
        importlib.import_module,
        ("policies", "meta", "agent", "arena", "arena.adapters", "arena.plots"),
    )
    for name in module.__all__
    if callable(getattr(module, name))
}


def unexplained(value):
    """The parameters that have no line `name: ...` or `name, other: ...` in the help."""
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    # On some versions of Python, a part's inherited constructor hides behind `__new__`.
    is_part = inspect.isclass(value) and issubclass(value, Part)
    signature = inspect.signature(partial(value.__init__, None) if is_part else value)
    # A result is made by our functions, and its base class explains what it holds.
    is_result = inspect.isclass(value) and issubclass(value, Result)
    text = inspect.getdoc(Result if is_result else value) or ""
    headings = re.findall(r"^ +(\w+(?:, \w+)*): \S", text, re.MULTILINE)
    explained = {name for heading in headings for name in heading.split(", ")}
    return [name for name in signature.parameters if name not in explained]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_help_explains_each_parameter(name):
    assert PUBLIC[name].__doc__
    assert not unexplained(PUBLIC[name])


def test_a_parameter_without_its_line_is_caught():
    def function(first, second, third):
        """Mentions `third` in passing.

        Args:
            first, second: Explained.
        """

    assert unexplained(function) == ["third"]
