import json
import subprocess
import sys

import pexpect
import pytest
from click.testing import CliRunner

from arena.cli import COMMANDS, main
from arena.players.named_pools import POOLS
from meta.presets import PRESETS
from policies.catalogue import POLICIES

QUICK = "--rounds 30 --jobs 1"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rps(line):
    return CliRunner().invoke(main, line, catch_exceptions=False)


def test_help_imports_nothing_heavy():
    code = "import sys, arena.cli; arena.cli.main(['-h'], standalone_mode=False)"
    code += "; print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(COMMANDS) <= set(words)
    assert not {"numpy", "scipy", "pandas", "rich", "matplotlib", "sklearn"} & set(words)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert rps(f"{command} --help").stdout.startswith("Usage:")


def test_help_groups_the_commands_by_the_users_jobs():
    text = rps("--help").stdout
    words = "Submit:", "  build ", "Evaluate:", "  match ", "Experiment:", "  train "
    assert sorted(words, key=text.index) == list(words)


def test_help_gives_the_defaults():
    assert "Matches against each opponent. [default: 10]" in " ".join(
        rps("evaluate -h").stdout.split()
    )


def test_version():
    assert rps("--version").stdout.startswith("rps, version ")


def test_list_names_everything():
    first_words = {line.split()[0] for line in rps("list").stdout.splitlines() if line.strip()}
    assert {*POLICIES, *PRESETS, *POOLS, *POOLS["kaggle"].names()} <= first_words
    assert list(json.loads(rps("list --json").stdout)["pools"]) == list(POOLS)


def test_match_leads_with_what_kaggle_ranks(play_here):
    lines = rps(f"match paper rock --games 10 {QUICK}").stdout.splitlines()
    assert lines[0] == "paper against rock: 10 wins, 0 draws, 0 losses"
    assert lines[2] == "Its score of 1.000 is above an even 0.5 by more than luck."
    assert lines[4].split() == ["Score", "1.000", "(95%", "interval", "0.692", "to", "1.000)"]
    assert lines[5].startswith("Mean margin  +30.0")


@pytest.mark.parametrize(
    "line",
    [
        "paper --against rock scissors",
        "paper --against=rock scissors",
        "--against rock --against scissors --games 10 paper",
    ],
)
def test_against_takes_several(line, play_here):
    figures = json.loads(rps(f"evaluate {line} --json {QUICK}").stdout)
    assert [opponent["name"] for opponent in figures["opponents"]] == ["rock", "scissors"]


def test_tournament_writes_its_files(tmp_path, play_here):
    result = rps(f"tournament rock paper --ladder --json --csv a.csv --html a.html {QUICK}")
    assert json.loads(result.stdout)["ladder"]["players"][0]["name"] == "paper"
    assert len((tmp_path / "a.csv").read_bytes().splitlines()) == 11
    assert "paper" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_compare(play_here):
    result = rps(f"compare paper scissors --against rock --json {QUICK}")
    assert json.loads(result.stdout)["verdict"] == "better"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evalute rock", "did you mean 'evaluate'"),
        ("--nope", "--nope"),
        ("match rock papr", "paper"),
        ("match rock missing.py", "missing.py"),
        ("match rock", "Missing argument"),
        ("match rock paper --games 0", "--games"),
        ("match rock paper --games many", "whole number"),
        ("match rock paper --signs 6", "3, 4 or 5"),
        ("match rock paper --move-seconds nan", "not a number"),
        ("match rock paper --games 2000000", "at most"),
        ("match rock paper --csv nowhere/a.csv", "no folder nowhere"),
        ("match rock paper --html .", "directory"),
        ("match rock paper --store nowhere/a.db", "folder"),
        ("match rock dllu1 --signs 5", "signs"),
        ("compare rock", "two players"),
        ("compare rock paper --ablate", "two players"),
        ("compare classic --ablate --alpha 0.1", "--alpha"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(line, message, tmp_path):
    result = rps(line)
    assert result.exit_code != 0
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_progress_shows_on_a_terminal_only():
    line = f"match paper rock --games 12 {QUICK}"
    arguments = ["-c", "from arena.cli import main; main()", *line.split()]
    with pexpect.spawn(sys.executable, arguments, env={"TERM": "xterm"}, timeout=60) as terminal:
        terminal.expect("12/12")
        terminal.expect("12 wins")
    assert rps(line).stderr == ""
