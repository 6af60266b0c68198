import numpy as np
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.comparison import compare
from arena.measuring.tournament import Tournament
from arena.report import write_report
from arena.running.match import Match
from arena.running.plan import Entrant, Plan
from policies.rules import Rules


def rps(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.parametrize(
    "run", ["evaluate paper --against rock copy", "tournament paper rock copy"]
)
def test_a_store_gives_the_same_page_as_the_run(tmp_path, run):
    store, page = tmp_path / "runs.db", tmp_path / "run.html"
    options = "--games", 2, "--rounds", 30, "--jobs", 1, "--store", store, "--html", page
    assert rps(*run.split(), *options).exit_code == 0
    assert rps("report", store).exit_code == 0
    assert (tmp_path / "runs.html").read_bytes() == page.read_bytes()

    before = store.read_bytes()
    assert "overwrite" in rps("report", store, "--html", store).stderr
    assert store.read_bytes() == before


def test_a_comparison_has_a_report_too(tmp_path):
    result = compare("paper", "scissors", "rock", rounds=30, jobs=1)
    write_report(result, tmp_path / "page.html")
    assert "<h1>paper is better than scissors.</h1>" in (tmp_path / "page.html").read_text("utf-8")
    with pytest.raises(ArenaError, match="cannot write"):
        write_report(result, tmp_path / "absent" / "page.html")


def test_a_large_run_gives_a_small_page_that_says_what_it_left_out(tmp_path):
    rng, rules = np.random.default_rng(0), Rules()
    players = tuple(Entrant(f"bot {n}", str(n)) for n in range(60))
    plan = Plan("tournament", players, (), 2, 0, rules, {})
    matches = [
        Match(
            (a.name, b.name),
            rules,
            seed,
            tuple(map(bytes, rng.integers(3, size=(2, 999), dtype="u1"))),
        )
        for a, b, seed in plan.slots(range(2))
    ]
    write_report(Tournament(plan, matches), path := tmp_path / "page.html")
    assert path.stat().st_size < 1_200_000
    assert "60 of the 3,540 matches" in path.read_text("utf-8")
    assert "the best 50 of 60" in path.read_text("utf-8")


def test_the_ladder_is_on_the_page(tmp_path):
    store, page = tmp_path / "runs.db", tmp_path / "run.html"
    options = "--games", 2, "--rounds", 30, "--jobs", 1, "--store", store, "--html", page
    assert rps("tournament", "paper", "rock", "--ladder", *options).exit_code == 0
    assert "On a simulated ladder, paper finishes first 100%" in page.read_text("utf-8")
    assert rps("report", store, "--ladder").exit_code == 0
    assert (tmp_path / "runs.html").read_bytes() == page.read_bytes()

    assert rps("compare", "paper", "rock", "--against", "rock", *options).exit_code == 0
    assert "<h1>Inconclusive" in page.read_text("utf-8")
    assert "no tournament" in rps("report", store, "--ladder").stderr
