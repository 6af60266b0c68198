"""What releases promise: the public names, the commands' flags and the JSON keys.

After a deliberate change, rewrite the record with `python tests/test_public_surface.py`.
"""

import importlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import click
from click.testing import CliRunner

import arena
from arena.cli import COMMANDS, main
from policies.part import Part

ROOT = Path(__file__).parents[1]
RECORD = ROOT / "tests" / "data" / "public_surface.txt"
FIRST_RELEASE = RECORD.with_name("public_surface_v1.txt")
PACKAGES = ("policies", "meta", "agent", "arena", "arena.adapters", "arena.plots")

IMPORTS = "from meta import *\nfrom policies import *\n"
FILES = {
    "broken.py": "def agent(observation):\n    return 9\n",
    "marked.py": "\ufeff",
    "game.csv": "R,P\n" * 60,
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
    "evaluate": f"evaluate rock --against broken.py {QUICK}",
    "compare": f"compare rock paper --against broken.py --games 2 {QUICK}",
    "compare --ablate": f"compare small.py --ablate --against broken.py --games 1 {QUICK}",
    "tournament --ladder": f"tournament rock broken.py --ladder {QUICK}",
    "check": "check marked.py",
    "tune": f"tune small.py --against rock --trials 1 {QUICK}",
    "tune --list": "tune small.py --list",
    "explain": "explain game.csv --played-by 1 mine.py",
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


def names():
    for package in PACKAGES:
        module = importlib.import_module(package)
        for name in sorted(module.__all__):
            yield f"{package}.{name}{parameters(getattr(module, name))}"


def parameters(value):
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
        return ""
    # On some versions of Python, a part's inherited constructor hides behind `__new__`.
    is_part = inspect.isclass(value) and issubclass(value, Part)
    signature = inspect.signature(partial(value.__init__, None) if is_part else value)
    bare = [
        each.replace(default=each.empty, annotation=each.empty)
        for each in signature.parameters.values()
    ]
    return str(inspect.Signature(bare))


def flags():
    for name in COMMANDS:
        for parameter in main.get_command(click.Context(main), name).params:
            yield f"rps {name} {' '.join(parameter.opts)}"


def json_keys(folder):
    (folder / "games").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    for title, line in RUNS.items():
        with chdir(folder):
            result = CliRunner().invoke(main, f"{line} --json", catch_exceptions=False)
        assert result.stdout, result.stderr
        yield from sorted({f"json of {title}: {path}" for path in paths(json.loads(result.stdout))})


def paths(value, prefix="", named=0):
    if isinstance(value, list) and prefix != "lines":  # A trace's columns depend on the policy.
        for item in value:
            yield from paths(item, f"{prefix}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            path = f"{prefix}.{'*' if named else key}".removeprefix(".")
            yield path
            yield from paths(item, path, named - 1 if named else BY_NAME.get(key, 0))


def surface(folder):
    return [*names(), *flags(), *json_keys(folder)]


def test_the_surface_is_as_recorded(tmp_path):
    assert surface(tmp_path) == RECORD.read_text().splitlines()


def test_what_the_first_release_promised_is_kept():
    now = dict(map(split, RECORD.read_text().splitlines()))
    for name, (positional, keywords) in map(split, FIRST_RELEASE.read_text().splitlines()):
        assert now[name][0][: len(positional)] == positional, name
        assert keywords <= {*now[name][0], *now[name][1]}, name


def split(line):
    """A line's name, and its positional and keyword-only parameters."""
    name, _, listed = line.removesuffix(")").partition("(")
    before, _, after = listed.replace("**options", "").partition("*, ")
    return name, (re.findall(r"\w+", before), set(re.findall(r"\w+", after)))


def test_the_reference_has_all_of_it():
    words = set(re.findall(r"[\w-]+", (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")))
    lines = (line.partition("(")[0] for line in RECORD.read_text().splitlines())
    # The catalogue and the plots have pages of their own.
    listed = (line for line in lines if not line.startswith(("policies.", "arena.plots.")))
    last_words = {re.findall(r"[\w-]+", line)[-1] for line in listed if not is_argument(line)}
    assert not last_words - words


def is_argument(line):
    return line.startswith("rps ") and " -" not in line


def test_no_module_hides_a_public_name():
    folder = Path(arena.__file__).parent
    assert {path.stem for path in folder.iterdir()} & set(arena.__all__) == {"adapters", "plots"}


def test_type_checkers_see_the_same_names():
    source = Path(arena.__file__).read_text().replace("if TYPE_CHECKING:", "if True:")
    exec(source, eager := {})
    assert all(eager[name] is getattr(arena, name) for name in arena.__all__)


def test_importing_arena_imports_nothing_else():
    code = "import sys, arena; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if name.startswith(("arena.", "numpy"))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        RECORD.write_text("\n".join(surface(Path(scratch))) + "\n")
