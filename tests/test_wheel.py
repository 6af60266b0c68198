"""The wheel, installed outside the checkout and without extras. Nothing is downloaded."""

import json
import os
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("agent", "arena", "meta", "policies", "userland")
EXTRAS = ("distributed", "gymnasium", "jax", "kaggle_environments", "optax", "optuna", "pyspiel")
PAPER = "def agent(observation, configuration):\n    return 1\n"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def scripts(wheel):
    """The scripts of a new environment, which borrows this one's libraries but for the extras."""
    home = wheel.with_name("environment")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    install = ["install", "--no-index", "--no-deps", "--no-compile", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--python", home, *install], check=True)
    # A folder added this way has its own .pth files ignored, and so the checkout stays unseen.
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()))
    for module in EXTRAS:
        Path(paths["purelib"], f"{module}.py").write_text("raise ImportError")
    return Path(paths["scripts"])


@pytest.fixture
def run(scripts, tmp_path):
    """Runs one of those scripts, in a folder with a user's own agent.py."""
    (tmp_path / "agent.py").write_text(PAPER)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(script, *arguments, status=0):
        command = [scripts / script, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


def test_every_file_of_the_packages_ships(wheel):
    files = {
        path.relative_to(ROOT).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files
    assert {f"{package}/py.typed" for package in PACKAGES} <= files


def test_the_benchmarks_stay_out(run):
    assert "No module named 'bench'" in run("python", "-c", "import bench", status=1)


def test_build_check_and_match(run, tmp_path):
    run("rps", "build")
    check = json.loads(run("rps", "check", "--rounds", "10", "--json"))
    assert (check["accepted"], check["stderr"], check["environment"]) == (True, [], None)
    line = "match submission.py agent.py --rounds 10 --jobs 1 --json --html match.html"
    assert json.loads(run("rps", *line.split()))["forfeited"] == []
    assert "submission against agent" in (tmp_path / "match.html").read_text(encoding="utf-8")


def test_python_works_where_a_users_agent_hides_ours(run, scripts, tmp_path):
    code = (
        "import arena; print(arena.__file__); "
        "arena.evaluate('agent.py', 'rock', games=1, rounds=5, jobs=1).to_csv('match.csv')"
    )
    assert Path(run("python", "-c", code).strip()).is_relative_to(scripts.parent)
    assert b"agent,rock" in (tmp_path / "match.csv").read_bytes()


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("match rock roshambo:rockbot", "roshambo"),
        ("match rock paper --scheduler inproc://unused", "cluster"),
        ("tune ngram --against rock", "tune"),
        ("train", "train"),
    ],
)
def test_a_missing_extra_is_named_in_one_line(run, line, extra):
    (message,) = run("rps", *line.split(), status=1).splitlines()
    assert f"the extra '{extra}'" in message
    assert ">=" in message.partition("pip install")[2]
    assert "rps-ensemble" not in message


@pytest.mark.parametrize(
    ("name", "extra"), [("RockPaperScissorsEnv", "gymnasium"), ("OpenSpielBot", "openspiel")]
)
def test_an_adapter_names_its_missing_extra(run, name, extra):
    code = f"from arena import *; adapters.{name}"
    message = run("python", "-c", code, status=1).splitlines()[-1]
    assert f"the extra '{extra}'" in message
    assert ">=" in message.partition("pip install")[2]
