import json
import math
import tracemalloc

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from arena import ArenaError, evaluate, load_policy, play_match
from arena.cli import main
from arena.files import protecting
from arena.measuring.stats.intervals import Estimate
from arena.running.match import Match
from arena.studying.lab.entries import load_selectors
from arena.studying.lab.screening import screen
from arena.studying.lab.tracing import trace
from meta import (
    DirichletSampling,
    Ensemble,
    Forecaster,
    Likeliest,
    Mixer,
    RandomFallback,
    RowLabel,
    Selector,
    Source,
    TopRows,
    TrustCounters,
    Variants,
)
from policies import Frequency, RFind, Rules

POOL = [Variants([Frequency(), RFind()])]


def recorded(mine, theirs, seed=0):
    return Match(("us", "them"), Rules(rounds=len(mine) or 1), seed, (bytes(mine), bytes(theirs)))


def plays_paper(rows, scores):
    return [0, 1, 0]


class ExpectsRock(Forecaster):
    sharpness = 1000.0

    def forecast(self, rows):
        return np.array([0.5, 0.25, 0.25])


class Vandal(Selector):
    def select(self, rows):
        rows[:] = rows[0]
        return rows[0]


class Logged(Source):
    """Many equal rows, and a line in a file for each round computed."""

    def __init__(self, log=None, count=1):
        self.log, self.count = log, count

    def start(self, rules, rng):
        super().start(rules, rng)
        self.labels = [RowLabel(str(row)) for row in range(self.count)]

    def predict(self):
        if self.log:
            with open(self.log, "a") as file:
                file.write("x")
        return self.rules.pure[self.rng.integers(3, size=self.count)]


def test_exact_figures_and_paired_intervals():
    theirs = [[0, 0, 1], [0, 2, 2], [0, 0, 0]]
    matches = [recorded([0] * 3, each) for each in theirs]
    selectors = {"paper": plays_paper, "rock": lambda rows, scores: [1, 0, 0], "f": ExpectsRock}
    screening = screen(matches, selectors, POOL, jobs=1)
    assert screening.margins.round(9).tolist() == [[2, -1, 2], [-1, 2, -1], [3, 0, 3]]
    assert np.isnan(screening.log_losses[:, :2]).all()
    assert screening.log_losses[:, 2] == pytest.approx(np.array([4, 5, 3]) / 3 * math.log(2))
    assert screening.lines[-1].name == "rock"
    assert screening.lines[-1].margin_gap == Estimate.of(np.array([-3.0, 3, -3]), rounds=3)
    assert screening.difference("rock", "paper") == screening.lines[-1].margin_gap
    assert "cannot react" in " ".join(repr(screening).split())


@settings(max_examples=8, deadline=None, derandomize=True)
@given(rounds=st.integers(1, 140), signs=st.integers(3, 5), seed=st.integers(0, 99))
def test_a_selector_screens_on_its_own_match_as_it_played(rounds, signs, seed):
    policy = Ensemble([Variants([Frequency()])], Mixer())
    match = play_match(policy, "copy", Rules(signs, rounds), seed)
    traced = trace(policy, match)
    plays, theirs = traced.rounds.filter(like="play.").to_numpy(), list(match.moves[1])
    screening = screen(match, policy, policy)
    assert screening.margins[0, 0] == pytest.approx(
        (plays * match.rules.payoff.T[theirs]).sum(), abs=1e-3
    )
    chances = traced.forecast.to_numpy()[range(rounds), theirs]
    assert screening.log_losses[0, 0] == pytest.approx(-np.log(chances).mean(), abs=1e-5)


def test_a_figure_depends_on_neither_the_company_nor_the_workers():
    matches = [play_match("random", "rfind_joint", Rules(rounds=80), seed) for seed in range(3)]
    alone = screen(matches, DirichletSampling(), POOL, jobs=1).margins[:, 0]
    crowd = screen(matches[::-1], [Vandal(), DirichletSampling, DirichletSampling], POOL, jobs=2)
    assert crowd.margins[::-1, 2].tolist() == alone.tolist()
    assert list(crowd.selectors)[2] == "DirichletSampling#2"
    assert screen(matches, DirichletSampling(), POOL, jobs=1, seed=1).margins[0, 0] != alone[0]


def test_rows_are_computed_once_and_a_cache_spares_that_too(tmp_path):
    log, cache, match = tmp_path / "log", tmp_path / "cache", recorded([0] * 70, [1] * 70)
    pool, selectors = [Logged(str(log), 2)], [TopRows(0.5), TopRows(0.9)]
    expected = screen(match, selectors, pool).margins.tolist()
    assert len(log.read_text()) == 70
    for _ in range(2):
        assert screen(match, selectors, pool, cache=cache).margins.tolist() == expected
        assert len(log.read_text()) == 140
    (file,) = cache.iterdir()
    file.write_bytes(file.read_bytes()[:-8])
    assert screen(match, selectors, pool, cache=cache).margins.tolist() == expected
    screen(match, selectors, [Logged(str(log), 3)], cache=cache)
    assert len(list(cache.iterdir())) == 2


def test_the_rows_of_a_match_are_never_all_in_memory():
    rows, rounds = 500, 2000
    screen(recorded([0], [0]), TopRows(), [Logged()])
    tracemalloc.start()
    screen(recorded([0] * rounds, [1] * rounds), TopRows(), [Logged(count=rows)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * rounds * 3 * 8 / 4


@pytest.mark.parametrize(
    ("seed", "options", "margin"),
    [(0, {}, 2), (None, {}, 0), (None, {"seat": 0}, 2), (0, {"team": "them"}, -2)],
)
def test_seats(seed, options, margin):
    matches = [recorded([2, 2], [0, 0], seed), recorded([], [])]
    screening = screen(matches, plays_paper, POOL, **options)
    assert screening.margins.tolist() == [[margin]]
    assert screening.notes == ["Left out: 1 match without a complete round."]


def test_a_finalist_is_the_host_with_that_selector():
    host = RandomFallback(Ensemble(POOL, Mixer()), decay=0.5)
    selectors = {"bad": lambda rows, scores: [0, 0, 1], "good": TopRows(0.7)}
    finalists = screen(recorded([0] * 30, [0] * 30), selectors, host).finalists(1)
    assert list(finalists) == ["good"]
    assert finalists["good"].decay == 0.5
    assert finalists["good"].policy.selector.decay == 0.7


def test_copies_of_a_match_count_once():
    screening = screen([recorded([0, 0], [1, 1])] * 10, TopRows(), POOL)
    assert screening.margins.shape == (1, 1)


def test_dropped_wrappers_are_named():
    match, wrapped = recorded([0], [0]), RandomFallback(Ensemble(POOL, Mixer()))
    (note,) = screen(match, {"mine": wrapped, "bare": Ensemble(POOL, Mixer())}, wrapped).notes
    assert note == "Of mine only the selector is screened, which drops RandomFallback."
    (note,) = screen(match, TopRows(), Ensemble(POOL, TrustCounters(Likeliest([Mixer()])))).notes
    assert note.endswith("which drops TrustCounters, Likeliest.")


def test_only_untouched_finalists_are_replaced(tmp_path):
    def save(*decays):
        screening = screen(recorded([0], [0]), [TopRows(decay) for decay in decays], POOL)
        return screening.save_finalists(tmp_path, 5)

    edited, renamed, copied, used, untouched = save(0.1, 0.2, 0.3, 0.4, 0.5)
    edited.write_text(edited.read_text().replace("0.1", "0.15"))
    renamed.rename(tmp_path / "keep.py")
    (tmp_path / "copy.py").write_bytes(copied.read_bytes())
    released = '"""A finalist of `rps screen`. The next screening into this folder removes it."""'
    (tmp_path / "2_Mixer.py").write_text(released)
    theirs = {path: path.read_bytes() for path in {*tmp_path.iterdir()} - {copied, untouched}}
    with protecting([used], {}):
        (new,) = save(0.1)
    assert {path: path.read_bytes() for path in {*tmp_path.iterdir()} - {new}} == theirs
    assert load_policy(str(new)).selector.decay == 0.1
    assert load_policy(str(edited)).selector.decay == 0.15


def test_selectors_from_text():
    found, _ = load_selectors(["Likeliest([Mixer, Mixer(decay=0.9)])", "bandit", "MostWins"])
    assert list(found) == ["Likeliest([Mixer(), Mixer(decay=0.9)])", "bandit", "MostWins"]
    assert isinstance(found["bandit"], DirichletSampling)


class Late(Selector):
    rounds = 0

    def select(self, rows):
        self.rounds += 1
        return rows[0] * self.rounds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selectors": "TopRow"}, "did you mean 'TopRows'"),
        ({"selectors": "TopRows(speed=1)"}, "cannot build the selector"),
        ({"selectors": "TopRows(decay=len('a'))"}, "no selector is named 'len'"),
        ({"selectors": "gone.py:x"}, "there is no file"),
        ({"selectors": []}, "no selector to screen"),
        ({"selectors": LogisticRegression()}, "make one with arena.forecaster_from"),
        ({"selectors": [3]}, "not a selector"),
        ({"selectors": Late()}, "Late failed on .*no distribution"),
        ({"selectors": {"idea": lambda rows, scores: 1 / 0}}, "idea failed on .*ZeroDivision"),
        ({"selectors": lambda mine, theirs: 0}, "is a player, not a selector"),
        ({"selectors": lambda observation, configuration: 0}, "is a player, not a selector"),
        ({"cache": f"{__file__}/rows"}, "choose another folder"),
        ({"pool": "rock"}, "holds no ensemble"),
        ({"pool": [lambda mine, theirs: 1 / 0]}, "the pool failed"),
        ({"team": "nobody"}, "no match to use"),
    ],
)
def test_faults_are_named(options, message):
    with pytest.raises(ArenaError, match=message):
        screen(recorded([0, 0], [1, 1]), **{"selectors": TopRows(), "pool": POOL} | options)


def test_the_commands_go_from_a_store_to_a_ranking(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evaluate("random", ["rock", "paper"], games=1, rounds=40, store="runs.db", jobs=1)
    (tmp_path / "ideas.py").write_text(
        "from meta import *\nfrom policies import *\n"
        "def worst(rows, scores):\n    print('noise')\n    return scores.argmin()\n"
        "selectors = [worst, TopRows(0.5)]\npool = [Variants([Frequency()])]\n"
    )
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    line = "screen runs.db --pool ideas.py:pool --selectors ideas.py --jobs 1 -o out --json"
    done = CliRunner().invoke(main, [*line.split(), "--selectors", "Mixer", "--plot", "s.svg"])
    figures = json.loads(done.stdout)["selectors"]
    assert [each["log_loss"] is None for each in figures if each["name"] != "Mixer"] == [True] * 2
    assert CliRunner().invoke(main, line.split()).exit_code == 0
    files = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert files == ["1_TopRows_0.5.py", "2_worst.py", "notes.txt"]
    assert load_policy("out/1_TopRows_0.5.py").selector.decay == 0.5
    line = "rank out --against rock --games 16 --rounds 40 --jobs 1 --json --plot r.png --csv r.csv"
    answer = json.loads(CliRunner().invoke(main, line.split()).stdout)
    assert (answer["verdict"], answer["leader"]) == ("best", "1_TopRows_0.5")
    assert all((tmp_path / name).stat().st_size for name in ("s.svg", "r.png", "r.csv"))
