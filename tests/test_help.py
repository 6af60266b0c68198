"""The examples in `help()` run, and give what they show."""

import doctest
import importlib
import inspect
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("agent", "arena", "meta", "policies", "userland")
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]
MAIN_NAMES = {
    "policies": "Policy Rules check_policy",
    "meta": "Ensemble Selector Forecaster Variants champion with_known",
    "agent": "export make_agent",
    "arena": "compare evaluate explain load_policy play_match rank screen tournament trace "
    "train tune",
}


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(importlib.import_module(module), verbose=False)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("package", MAIN_NAMES)
def test_the_main_names_have_examples(package):
    module = importlib.import_module(package)
    helps = {name: inspect.getdoc(getattr(module, name)) for name in MAIN_NAMES[package].split()}
    assert not [name for name, text in helps.items() if ">>> " not in text]
