"""Supervised workers, on this machine and on a loopback cluster."""

import itertools
import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from arena.errors import ArenaError
from arena.players import load_player
from arena.players.limits import Limits
from arena.running.referee import play_match
from arena.running.runner import Fixture, run_fixtures
from meta.play_for_result import PlayForResult
from policies.rules import Rules

RULES = Rules(rounds=30)
ROCK = load_player("rock")
HEADER = "import ctypes, os, pathlib, random, re, signal, sys, threading, time\nkept = []\n"


@pytest.fixture
def bot(tmp_path):
    """A bot that runs a statement at step 5, and otherwise plays paper."""

    def bot(statement, condition="obs.step == 5"):
        path = tmp_path / "bot.py"
        path.write_text(
            f"{HEADER}def agent(obs):\n    if {condition}:\n        {statement}\n    return 1\n"
        )
        return load_player(path)

    return bot


def run(fixtures, **options):
    results = dict(run_fixtures(fixtures, **options))
    return [results[index] for index in range(len(results))]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def varied_fixtures(bot, games):
    calls = []

    def counting(mine, theirs):
        calls.append(1)
        return len(calls) % 3

    gambler = bot("return 'RPS'.index(random.choice(list({'R', 'P', 'S'})))", "True")
    players = [gambler, *map(load_player, (counting, "random", "roshambo:randbot"))]
    pairs = itertools.product(players, players, range(games))
    return [Fixture(first, second, RULES, seed) for first, second, seed in pairs]


def test_results_are_the_same_at_any_jobs_and_in_this_process(bot):
    fixtures = varied_fixtures(bot, 1)
    matches = run(fixtures, jobs=1)
    assert len(matches) == len(fixtures)
    assert run(fixtures, jobs=2) == matches
    assert matches[-1] == play_match(fixtures[-1].first, fixtures[-1].second, RULES, 0)


def test_the_first_import_of_a_library_does_not_change_a_match(bot):
    gambler = bot("import pandas; return random.randrange(3)", "True")
    first, second = run([Fixture(gambler, ROCK, RULES, 0)] * 2, jobs=1)
    assert first == second


ACCIDENTS = {
    "raise KeyError('x')": "raised KeyError: 'x' (bot.py, line 5)",
    "raise KeyboardInterrupt": "raised KeyboardInterrupt",
    "sys.exit(0)": "exited",
    "input()": "standard input",
    "sys.stdin.read()": "standard input",
    "agent(obs)": "RecursionError",
    "os._exit(3)": "status 3",
    "ctypes.string_at(0)": "crashed the interpreter (Segmentation fault",
    "os.kill(os.getpid(), signal.SIGKILL)": "crashed the interpreter",
    "bytearray(2**60)": "out of memory",
    "while True: kept.append(b'x' * 2**20); time.sleep(0.002)": "out of memory",
}


def test_an_accident_forfeits_that_match_alone(bot, capfd):
    noisy = bot("print('x'); os.write(1, b'y'); os.write(2, b'z'); sys.stdout.close()")
    fixtures = []
    for statement in ACCIDENTS:
        fixtures += [Fixture(ROCK, bot(statement), RULES, 0), Fixture(noisy, ROCK, RULES, 0)]
    matches = run(fixtures, jobs=1, limits=Limits(memory_mb=64))
    for match, reason in zip(matches[0::2], ACCIDENTS.values(), strict=True):
        (forfeit,) = match.forfeits
        assert (forfeit.seat, forfeit.step, match.moves) == (1, 5, (bytes(5), b"\1" * 5))
        assert reason in forfeit.reason
    assert {(match.margin, match.forfeits) for match in matches[1::2]} == {(30, ())}
    assert capfd.readouterr() == ("", "")


def test_a_hang_forfeits_on_time_even_inside_c(bot):
    stuck = bot("re.match('(a+)+b', 'a' * 99)")
    fixtures = [Fixture(stuck, ROCK, RULES, 0), Fixture(bot("1 / 0"), stuck, RULES, 0)]
    alone, both = run(fixtures, jobs=2, limits=Limits(1, 0.5))
    assert [(f.seat, f.step, f.reason[:15]) for f in alone.forfeits] == [(0, 5, "ran out of time")]
    assert [(f.seat, f.step) for f in both.forfeits] == [(0, 5), (1, 5)]


def test_memory_is_charged_to_the_seat_that_takes_it(bot):
    steady = bot("kept.append(b'x' * 50 * 2**20)", "obs.step == 0")
    leaky = bot("kept.append(b'x' * 2**17)", "True")
    fixtures = [Fixture(steady, other, Rules(), 0) for other in (steady, leaky)]
    fair, leaking = run(fixtures, jobs=1, limits=Limits(memory_mb=64))
    assert fair.forfeits == ()
    assert [(f.seat, 400 < f.step < 650) for f in leaking.forfeits] == [(1, True)]


def test_a_worker_killed_from_outside_costs_no_forfeit(bot, tmp_path):
    flag = tmp_path / "killed"
    once = bot(f"os.mkdir('{flag}'); os.kill(os.getpid(), 9)", f"not os.path.exists('{flag}')")
    (match,) = run([Fixture(once, ROCK, RULES, 0)], jobs=1)
    assert flag.exists()
    assert (match.margin, match.forfeits) == (30, ())


@pytest.mark.parametrize(
    ("fault", "reason"),
    [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: 7, "no distribution"), (os.abort, "crashed")],
)
def test_a_fault_in_a_policy_stops_the_run(fault, reason):
    def brittle(mine, theirs):
        return fault() if len(mine) == 4 else 0

    with pytest.raises(ArenaError, match=f"brittle failed at step 4: .*{reason}"):
        run([Fixture(ROCK, load_player(brittle), RULES, 0)], jobs=1)


def test_workers_have_one_blas_thread(bot):
    counter = bot(
        "import threadpoolctl as t; assert {p['num_threads'] for p in t.threadpool_info()} <= {1}"
    )
    assert run([Fixture(counter, ROCK, RULES, 0)], jobs=1)[0].forfeits == ()


def test_fixtures_are_read_lazily_and_closing_ends_the_workers():
    seeds, others = itertools.count(), set(psutil.Process().children())
    with closing(run_fixtures((Fixture(ROCK, ROCK, RULES, s) for s in seeds), jobs=1)) as matches:
        next(matches)
        workers = set(psutil.Process().children()) - others
    assert next(seeds) < 200
    assert [is_gone(worker.pid) for worker in workers] == [True]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_a_script_without_a_main_guard(bot, tmp_path, ending):
    note = tmp_path / "pid"
    bot(f"pathlib.Path('{note}').write_text(str(os.getpid())); re.match('(a+)+b', 'a' * 99)")
    (tmp_path / "agent.py").write_text("raise SystemExit")
    (tmp_path / "script.py").write_text("""
import signal
from arena.players import load_player
from arena.running.runner import Fixture, Rules, run_fixtures
signal.signal(signal.SIGINT, signal.default_int_handler)
list(run_fixtures([Fixture(load_player("bot.py"), load_player("rock"), Rules(), 0)]))
""")
    with subprocess.Popen(
        [sys.executable, "script.py"], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as script:
        try:
            wait_for(lambda: note.exists() and note.read_text())
            script.send_signal(ending)
            script.wait(30)
        finally:
            script.kill()
    wait_for(lambda: is_gone(int(note.read_text())))


def test_bad_jobs_and_addresses_are_refused():
    with pytest.raises(ArenaError, match="jobs must be from 1"):
        run([], jobs=0)
    with pytest.raises(ArenaError, match="no Dask scheduler answers"):
        run([], scheduler="nonsense://127.0.0.1")


def test_a_cluster_gives_the_same_results_also_when_a_worker_is_killed(bot, tmp_path):
    from distributed import LocalCluster

    fixtures = varied_fixtures(bot, 4)
    fixtures.append(Fixture(bot("os._exit(1)"), ROCK, RULES, 0))
    (tmp_path / "bot.py").unlink()
    results = {}
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        pids = [nanny.pid for nanny in cluster.workers.values()]
        for index, match in run_fixtures(fixtures, scheduler=cluster.scheduler_address):
            if not results:
                os.kill(pids[0], signal.SIGKILL)
            results[index] = match
        wait_for(lambda: not psutil.Process(pids[1]).children())
    assert results == dict(run_fixtures(fixtures, jobs=1))


def test_a_run_whose_last_worker_leaves_ends_and_keeps_its_matches(tmp_path, monkeypatch):
    from distributed import LocalCluster

    from arena import evaluate
    from arena.running.store import Store

    monkeypatch.setattr("arena.running.cluster.NEXT_WORKER_SECONDS", 1)
    monkeypatch.setattr("arena.running.cluster.RECOUNT_SECONDS", 0.2)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    store, added, add = tmp_path / "runs.db", [], Store.add
    with LocalCluster(n_workers=1, threads_per_worker=1, **settings) as cluster:

        def add_and_leave(self, *match):
            add(self, *match)
            if not added:
                cluster.scale(0)
            added.append(match)

        monkeypatch.setattr(Store, "add", add_and_leave)
        with pytest.raises(ArenaError, match="has had no worker for 1 s"):
            evaluate("rock", "paper", games=5000, store=store, scheduler=cluster.scheduler_address)
    with Store(store) as kept:
        assert all(kept.find(plan, slot) for plan, slot, *_ in added)
    assert 0 < len(added) < 5000


def test_a_policys_luck_is_measured_and_a_decided_match_can_stop():
    random, paper = load_player("random"), load_player("paper")
    wary = load_player(PlayForResult(paper.policy))
    fixtures = [Fixture(each, ROCK, Rules(), 0, score_only=True) for each in (random, paper, wary)]
    lucky, out_of_reach, rested = run(fixtures, jobs=1)
    assert lucky.luck.margin == pytest.approx(lucky.margin)
    assert (out_of_reach.rounds, out_of_reach.score, out_of_reach.luck.margin) == (510, 1, 0)
    assert (rested.rounds < 510, rested.score) == (True, 1)
