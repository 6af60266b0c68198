"""docs/reference.md lists just the commands' options, the JSON keys and the names that exist."""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import arena
from arena.cli import COMMANDS, main
from policies.policy import Policy

REFERENCE = (Path(__file__).parents[1] / "docs" / "reference.md").read_text(encoding="utf-8")
IMPORTS = "from meta import *\nfrom policies import *\n"
FILES = {
    "broken.py": "def agent(observation):\n    return 9\n",
    "marked.py": "\ufeff",
    "game.csv": "R,P\n" * 60,
    "saved.csv": "You,agent,rps_format,forfeit\n" + "R,P,3,it hung\n" * 60,
    **{f"games/{name}.csv": f"Us,{name}\n" + "R,P\n" * 60 for name in ("Ann", "Bo")},
    "games/cut.json": "{",
    "small.py": IMPORTS + "policy = Ensemble([Copy()], TopRows())",
    "mine.py": IMPORTS
    + "policy = RandomFallback(Ensemble([Copy(), BeatLast()], SelectorOfSelectors([TopRows()])))",
}
QUICK = "--rounds 20 --jobs 1"
RUNS = {
    "list": "list",
    "match": f"match rock broken.py {QUICK}",
    "evaluate": f"evaluate rock --against broken.py --games 1 {QUICK}",
    "compare": f"compare rock paper --against broken.py --games 2 {QUICK}",
    "compare --ablate": f"compare small.py --ablate --against broken.py --games 1 {QUICK}",
    "tournament": f"tournament rock broken.py --games 1 {QUICK}",
    "tournament --ladder": f"tournament rock broken.py --ladder --games 1 {QUICK}",
    "check": "check marked.py",
    "tune": f"tune small.py --against rock --trials 1 --validation-games 2 {QUICK}",
    "tune --list": "tune small.py --list",
    "explain": "explain saved.csv --played-by 1 mine.py",
    "explain FOLDER": "explain games --jobs 1",
    "counters": f"counters broken.py --games 1 {QUICK}",
    "screen": "screen game.csv --pool small.py --selectors TopRows Mixer --seat 0 --jobs 1",
    "rank": f"rank rock paper --against copy --games 2 {QUICK}",
    "trace": "trace small.py rock --rounds 5",
}
# These are keyed by names of players and parameters, to that depth.
BY_NAME = {"cross_table": 2} | dict.fromkeys(
    ("presets", "policies", "bots", "ensembles", "pools", "values", "original_values", "failed"), 1
)


def table(heading):
    """The cells of each row of the first table under a heading."""
    text = REFERENCE.partition(f"\n## {heading}\n")[2].partition("---|\n")[2].partition("\n\n")[0]
    return [line.split("|")[1:-1] for line in text.splitlines()]


def words(cell):
    return set(re.findall(r"`([^`]+)`", cell))


def listed(heading, name):
    """The words in the row of that name, and in the rows that it names in italics."""
    (cell,) = (b for a, b in table(heading) if name in words(a) or a.strip() == f"*{name}*")
    return words(cell).union(*(listed(heading, row) for row in re.findall(r"\*(\w+)\*", cell)))


def keys(value, named=0):
    if isinstance(value, list):
        return set().union(*map(keys, value))
    found = set()
    for key, item in value.items() if isinstance(value, dict) else ():
        if key != "lines":  # A trace's columns depend on the policy.
            found |= keys(item, named - 1 if named else BY_NAME.get(key, 0))
        found |= set() if named else {key}
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_the_options_are_those_listed(name):
    (usage,) = (w for a, _ in table("Commands") for w in words(a) if w.split()[1] == name)
    params = main.get_command(click.Context(main), name).params
    options = {flag for each in params for flag in each.opts + each.secondary_opts}
    assert {flag for flag in options if flag.startswith("-")} == listed("Commands", usage)


@pytest.mark.parametrize("title", RUNS)
def test_the_json_keys_are_those_listed(title, tmp_path, monkeypatch, play_here):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = CliRunner().invoke(main, f"{RUNS[title]} --json", catch_exceptions=False)
    assert keys(json.loads(result.stdout)) == listed("JSON", title)


def test_the_names_are_those_listed():
    shown = {}
    for package, _, names in table("Python"):
        if package.strip():
            current = shown.setdefault(*words(package), set())
        current |= words(names)
    assert set(shown) == {"policies", "meta", "agent", "arena", "arena.adapters"}
    for package, names in shown.items():
        module = importlib.import_module(package)
        assert names <= set(module.__all__)
        # The catalogue's classes have a page of their own.
        for name in set(module.__all__) - names:
            assert (package, issubclass(getattr(module, name), Policy)) == ("policies", True), name


def test_no_module_hides_a_public_name():
    folder = Path(arena.__file__).parent
    assert {path.stem for path in folder.iterdir()} & set(arena.__all__) == {"adapters", "plots"}


def test_importing_arena_imports_nothing_else():
    code = "import sys, arena; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if name.startswith(("arena.", "numpy"))]
