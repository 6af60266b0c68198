"""Rules that hold across the code: one class to a name, and help that explains each parameter."""

import ast
import importlib
import inspect
import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest

from policies.part import Part

ROOT = Path(__file__).parents[1]
FILES = [
    path
    for package in ("agent", "arena", "bench", "meta", "policies", "userland")
    for path in sorted((ROOT / package).rglob("*.py"))
]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(
        importlib.import_module,
        ("policies", "meta", "agent", "arena", "arena.adapters", "arena.plots"),
    )
    for name in module.__all__
    if callable(getattr(module, name))
}


def shared_names(files):
    homes = defaultdict(list)
    for path in files:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(path))
    return {name: paths for name, paths in homes.items() if len(paths) > 1}


def unexplained(value):
    """The parameters that have no line `name: ...` or `name, other: ...` in the help."""
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    # On some versions of Python, a part's inherited constructor hides behind `__new__`.
    is_part = inspect.isclass(value) and issubclass(value, Part)
    signature = inspect.signature(partial(value.__init__, None) if is_part else value)
    headings = re.findall(r"^ +(\w+(?:, \w+)*): \S", inspect.getdoc(value) or "", re.MULTILINE)
    explained = {name for heading in headings for name in heading.split(", ")}
    return [name for name in signature.parameters if name not in explained]


def test_no_name_names_two_classes():
    assert not shared_names(FILES)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_help_explains_each_parameter(name):
    assert PUBLIC[name].__doc__
    assert not unexplained(PUBLIC[name])


def test_breaches_are_caught(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"class Same: ...\nclass Only_{name}: ...\n")
    assert list(shared_names(tmp_path.iterdir())) == ["Same"]

    def function(first, second, third):
        """Mentions `third` in passing.

        Args:
            first, second: Explained.
        """

    assert unexplained(function) == ["third"]
