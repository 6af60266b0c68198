"""The layer that recognises known bots."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from agent import make_agent
from bench.generated_bots import GENERATORS, bot_source
from meta import KnownBots, PlayForResult, champion, with_known
from meta.presets import PRESETS
from meta.supervision import Supervision
from policies import Constant, ContestScript, Frequency, KaggleBot, Pi, Random, Rules
from policies.hosted.host import Host
from policies.policy import PolicyError
from policies.seat import Seat

# So long that the clock has no say.
PATIENT = 60


def script(seed, chance="none", strategy="mixer"):
    return ContestScript(bot_source(strategy, chance, GENERATORS[0], "script", seed), f"bot{seed}")


def knowing(bots, policy=None):
    return KnownBots(policy or Random(), bots, move_seconds=PATIENT)


@pytest.mark.parametrize(("chance", "found_by"), [("none", 20), ("opening", 120)])
def test_one_bot_among_its_relatives_is_found_and_beaten(chance, found_by, duel):
    bots = [script(seed, chance) for seed in range(6, 14)]
    payoffs, explanations = duel(knowing(bots), bots[-1], Rules(rounds=found_by + 30))
    assert payoffs[found_by:].min() == 1
    assert explanations[-1] == {"selector": "KnownBots", "row": "Counter(bot13)"}


def test_against_a_stranger_the_moves_are_the_policys_own(duel):
    known = knowing([script(seed) for seed in range(10)], Frequency())
    assert duel(known, Random())[0].tolist() == duel(Frequency(), Random())[0].tolist()


def test_bots_that_do_not_fit_stop_running():
    seat = Seat(knowing([script(seed) for seed in range(5)]), Rules(), 0)
    for theirs in np.random.default_rng(0).integers(3, size=100).tolist():
        seat.update(seat.move(), theirs)
    assert seat.policy.trace_columns()["suspects"] == 0


def test_a_bot_that_changes_its_ways_is_no_longer_countered(duel):
    turncoat = ContestScript("n = n + 1 if input else 0\noutput = 'R' if n < 100 else 'S'")
    payoffs, _ = duel(knowing([ContestScript("output = 'R'")], Constant(0)), turncoat)
    assert payoffs[10:100].min() == payoffs[115:].min() == 1


def test_a_move_waits_long_only_for_a_bot_that_has_proved_itself(duel, monkeypatch):
    waits, receive = [], Host.receive
    monkeypatch.setattr(Host, "receive", lambda host, s: waits.append(s) or receive(host, s))
    duel(knowing([ContestScript("output = 'R'")]), Constant(0), Rules(rounds=12))
    assert waits[1] <= 1.25 * PATIENT < waits[-1]


HANGS, ENDS = "process hung", "process ended"
THREAD = "import threading; threading.Thread(target=lambda: {}, daemon=True).start()"
# What a bot does at step 3, and what the log then says of it, if anything.
FAULTS = {
    "import a_library_that_nobody_has": "ModuleNotFoundError",
    "import os; os._exit(1)": "SystemExit",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "input()": "EOFError",
    "agent(observation)": "RecursionError",
    "while True: pass": "took over",
    "import queue; queue.Queue().get()": HANGS,
    "import itertools; max(itertools.cycle([0]))": HANGS,
    "import subprocess; subprocess.run(['sleep', '99'])": HANGS,
    "import ctypes; ctypes.string_at(0)": ENDS,
    THREAD.format("__import__('signal').raise_signal(9)"): ENDS,
    "import numpy as np; np.ones(10**8)": "over 150 MB",
    "import signal; signal.setitimer(signal.ITIMER_REAL, 0.5)": "",
    "import subprocess; subprocess.Popen(['sleep', '98'], start_new_session=True)": "",
    "import math, numpy as np; math.floor = math.log = np.random.default_rng = None": "",
    "import os; os.write(1, b'out'); os.write(2, b'err')": "",
}
GOOD = ContestScript("import math\nn = n + 1 if input else 0\noutput = 'RRRRRP'[math.floor(n % 6)]")


@pytest.fixture
def no_process_is_left(monkeypatch):
    monkeypatch.setenv("LEFT_BY", mark := f"{os.getpid()}")
    before = psutil.Process().children()
    yield
    assert psutil.Process().children() == before
    sleepers = [each for each in psutil.process_iter(["name"]) if each.info["name"] == "sleep"]
    with suppress(psutil.Error):
        assert not [each for each in sleepers if each.environ().get("LEFT_BY") == mark]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bot_that_fails_costs_only_itself(fault, capfd, monkeypatch, no_process_is_left):
    monkeypatch.setattr("meta.known.HANG_SECONDS", 1 if FAULTS[fault] == HANGS else PATIENT)
    monkeypatch.setattr("policies.hosted.host.IMPORT_SECONDS", 0)
    source = f"def agent(observation):\n if observation.step == 3:\n  {fault}\n return 0"
    seconds = 0.2 if FAULTS[fault] in (HANGS, "took over") else PATIENT
    with Supervision():
        seat = Seat(KnownBots(Random(), [KaggleBot(source, "broken"), GOOD], seconds), Rules(), 0)
    for step in range(40):
        seat.update(seat.move(), int(step % 6 == 5))
        time.sleep(0.6 * (step == 4 and "setitimer" in fault))
    assert seat.policy.explain()["row"] == "Counter(script)"
    out, log = capfd.readouterr()
    assert (out, log.count("\n")) == ("", bool(FAULTS[fault]))
    assert not log or ("benched the known bot broken" in log and FAULTS[fault] in log)


def test_a_bot_that_waits_is_dropped_although_it_fits(duel, capsys, monkeypatch):
    monkeypatch.setattr("meta.lineup.LOADING_SECONDS", 0.1)
    waiter = KaggleBot("import threading\nagent = lambda o: threading.Event().wait(0.3) * 0")
    with Supervision():
        duel(KnownBots(Random(), [waiter], move_seconds=0.05), Constant(0), Rules(rounds=30))
    assert "took over 0.05 s a move" in capsys.readouterr().err


def test_an_agent_on_a_new_thread_for_each_move_wins_and_ends_its_processes(no_process_is_left):
    agent, moves = make_agent(PlayForResult(knowing([ContestScript("output = 'R'")]))), []

    def move(step):
        moves.append(agent({"step": step, "lastOpponentAction": 0}, {"episodeSteps": 201}))

    before = len(psutil.Process().children(recursive=True))
    for step in range(200):
        if step == 9:
            assert len(psutil.Process().children(recursive=True)) == before + 2
        thread = threading.Thread(target=move, args=[step])
        thread.start()
        thread.join()
    assert moves[10:30] == [1] * 20
    assert len(psutil.Process().children(recursive=True)) == before


def test_the_host_ends_with_a_killed_owner(tmp_path):
    program = """
from policies.hosted.host import Host
host = Host(lambda host, spin: spin and sum(range(10**15)) or "ready", 600)
host.send(False), host.receive(60), host.send(True), print(flush=True), input()
"""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen([sys.executable, "-c", program], env=environment, **pipes) as owner:
        owner.stdout.readline()
        _keeper, host = owner.children(recursive=True)
        owner.kill()
    host.wait(60)
    deadline = time.monotonic() + 60
    while list(tmp_path.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("refusal", ["in the agent", "in the keeper", "no such call"])
def test_where_no_process_can_start_the_policy_plays_on(refusal, duel, monkeypatch, capsys):
    fork, agent = os.fork, os.getpid()

    def refusing():
        if refusal == "in the keeper" and os.getpid() == agent:
            return fork()
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(os, "fork", refusing)
    if refusal == "no such call":
        monkeypatch.delattr(os, "fork")
    alone = duel(Frequency(), GOOD)[0].tolist()
    assert duel(knowing([GOOD], Frequency()), GOOD)[0].tolist() == alone
    assert capsys.readouterr().err.count("no process can be started") == 1


def test_bots_for_three_signs_are_left_out_at_five(duel):
    spock = KaggleBot("agent = lambda observation: 3")
    payoffs, _ = duel(knowing([script(0), spock]), spock, Rules(5, 30))
    assert payoffs[10:].min() == 1


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_takes_known_bots_once(name):
    text = repr(with_known(with_known(PRESETS[name].policy, [Constant(0)]), [Constant(1)]))
    assert text.count("KnownBots(") == 1
    assert "[Constant(0), Constant(1)]" in text.replace("move=", "")


def test_the_layer_sits_inside_the_champions_fallback():
    policy = champion(known=[Pi()])
    assert (type(policy), type(policy.policy)) == (PlayForResult, KnownBots)
    assert repr(champion(known=[])) == repr(champion())


@pytest.mark.parametrize("known", ["bots/", ["bot.py"], [lambda observation, configuration: 0]])
def test_what_is_no_policy_is_refused_with_the_remedy(known):
    with pytest.raises(PolicyError, match=r"arena\.load_policies"):
        with_known(Random(), known)
