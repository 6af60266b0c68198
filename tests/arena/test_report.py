import html
import re
from itertools import chain

import numpy as np
import pytest
from click.testing import CliRunner

from arena.cli import main
from arena.errors import ArenaError
from arena.measuring.comparison import Comparison
from arena.measuring.evaluation import Evaluation
from arena.measuring.result import Result
from arena.measuring.tournament import Tournament
from arena.running.match import Match
from arena.running.plan import Entrant, Plan
from arena.showing.display import Table, as_text
from arena.showing.page import write_report
from arena.studying.explaining import Explanation, Review, explain
from policies.rules import Rules
from tests.arena.made_up import constant_players


def rps(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_store_gives_the_same_page_as_the_run(tmp_path, play_here):
    store, page = tmp_path / "runs.db", tmp_path / "run.html"
    options = "--games", 2, "--rounds", 30, "--jobs", 1, "--store", store, "--html", page
    assert rps("tournament", "paper", "rock", "--ladder", *options).exit_code == 0
    assert "On a simulated ladder, paper finishes first 100%" in page.read_text("utf-8")
    assert rps("report", store, "--ladder").exit_code == 0
    assert (tmp_path / "runs.html").read_bytes() == page.read_bytes()

    before = store.read_bytes()
    assert "overwrite" in rps("report", store, "--html", store).stderr
    assert store.read_bytes() == before
    assert rps("evaluate", "paper", "--against", "rock", *options).exit_code == 0
    assert "no tournament" in rps("report", store, "--ladder").stderr


@pytest.mark.parametrize("kind", [Evaluation, Comparison, Tournament, Explanation, Review])
def test_a_page_has_every_line_and_cell_that_the_terminal_has(tmp_path, kind):
    run = kind if issubclass(kind, Result) else Evaluation
    result = constant_players(run, {"a": 1, "b": 0, "<c>": 0, "d": 2}, games=30)
    if kind is not run:
        source = result.matches[:6] if kind is Review else result.matches[0]
        result = explain(source, predictors=["rock"], jobs=1)
    write_report(result, path := tmp_path / "page.html")
    page = html.unescape(re.sub("<[^>]*>", "", path.read_text("utf-8").partition("<main>")[2]))
    place = 0
    for section in result.sections():
        table = [section.header, *section.rows] if isinstance(section, Table) else []
        for text in [*getattr(section, "lines", ()), *chain(*table)]:
            place = page.index(text, place)
    assert ("gaps beyond luck" in page) == (kind is Comparison)


def test_a_terminal_cuts_a_long_table_and_says_so():
    table = Table(["n"], [[f"row {n}"] for n in range(14)], long=True)
    assert as_text([table]).endswith("row 11\n\nAnd 2 more, which --html and --json list.")


def test_what_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(ArenaError, match="cannot write"):
        write_report(constant_players(Evaluation, {"a": 0, "b": 1}), tmp_path / "absent" / "p.html")
    with pytest.raises(ArenaError, match="a str has no report"):
        write_report("results.db", tmp_path / "page.html")


def test_a_large_run_gives_a_small_page_that_says_what_it_left_out(tmp_path):
    rng, rules = np.random.default_rng(0), Rules()
    players = tuple(Entrant(f"bot {n}", str(n)) for n in range(52))
    plan = Plan("tournament", players, (), 1, 0, rules, {})
    matches = [
        Match(
            (a.name, b.name),
            rules,
            seed,
            tuple(map(bytes, rng.integers(3, size=(2, 999), dtype="u1"))),
        )
        for a, b, seed in plan.slots(range(1))
    ]
    write_report(Tournament(plan, matches), path := tmp_path / "page.html")
    assert path.stat().st_size < 2_000_000
    assert path.read_text("utf-8").count('href="#match-') == 50 * 49
    assert "the best 50 of 52" in path.read_text("utf-8")
