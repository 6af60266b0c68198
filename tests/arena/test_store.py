import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.measuring.comparison import compare
from arena.measuring.evaluation import evaluate
from arena.measuring.stored import load_match, load_result
from arena.measuring.tournament import tournament
from arena.players.limits import Limits

QUICK = {"rounds": 30, "jobs": 1}
VERSION_1 = Path(__file__).parents[1] / "data" / "store_v1.db"
VERSION_2 = VERSION_1.with_name("store_v2.db")
BOT = """\
import posix, random, time

def agent(observation, configuration):
    if observation.step == 0:
        with open({log!r}, "a") as log:
            log.write("x")
        if posix.access({slow!r}[:-1], 0):  # A look that the store does not see.
            time.sleep(0.1)
    return random.randrange(3)
"""


@pytest.fixture
def store(tmp_path):
    return tmp_path / "runs ?#%.db"


class Bot:
    """A bot's file, which counts the matches it plays."""

    def __init__(self, folder):
        self.path, self.log, self.slow = folder / "bot.py", folder / "log", folder / "slow"
        self.path.write_text(BOT.format(log=str(self.log), slow=f"{self.slow} "))
        self.log.touch()

    def played(self):
        """Matches since the last call."""
        count = len(self.log.read_text())
        self.log.write_text("")
        return count


@pytest.fixture
def bot(tmp_path):
    return Bot(tmp_path)


def sql(store, statement):
    with closing(sqlite3.connect(store, timeout=60)) as db, db:
        return db.execute(statement).fetchall()


def start(bot, store, games, rounds=30, **options):
    """`rps match` in a process group of its own."""
    command = [
        sys.executable,
        "-c",
        "from arena.cli import main; main()",
        "match",
        bot.path,
        "rock",
    ]
    command += f"--json --jobs 1 --games {games} --rounds {rounds} --store".split()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, store], start_new_session=True, **pipes, **options)


def test_only_what_is_missing_is_played(bot, store):
    first = evaluate(bot.path, "rock", games=3, store=store, **QUICK)
    assert bot.played() == 3
    assert evaluate(bot.path, "rock", games=3, store=store, **QUICK) == first
    assert bot.played() == 0
    more = evaluate(bot.path, ["paper", "rock"], games=4, store=store, **QUICK)
    assert bot.played() == 5
    assert more.matches == evaluate(bot.path, ["paper", "rock"], games=4, **QUICK).matches


def test_an_edit_or_other_settings_reuse_nothing(bot, store):
    evaluate(bot.path, "rock", games=1, store=store, **QUICK)
    for change in ({"rounds": 31}, {"signs": 5}, {"seed": 1}, {"limits": Limits(0.9)}):
        evaluate(bot.path, "rock", games=1, store=store, **QUICK | change)
    bot.path.write_text(bot.path.read_text().replace("random.randrange(3)", "1"))
    assert evaluate(bot.path, "rock", games=1, store=store, **QUICK).mean_margin == 30
    assert bot.played() == 6


def test_every_kind_of_result_is_rebuilt(store, tmp_path):
    broken = tmp_path / "broken.py"
    broken.write_text("def agent(observation):\n    return 1 // (5 - observation.step)\n")
    results = [
        # These leave more games in the store than the comparison needs.
        evaluate("paper", ["rock", broken], games=14, store=store, **QUICK),
        evaluate("scissors", "rock", games=14, store=store, **QUICK),
        compare("paper", "scissors", "rock", store=store, **QUICK),
        tournament(["random", "copy", "rock"], games=2, store=store, **QUICK),
    ]
    assert [load_result(store, run) for run in (1, 2, 3, 4)] == results
    assert load_result(store).to_dict() == results[-1].to_dict()
    assert all(match.luck is not None for match in load_result(store).matches)
    forfeited = load_match(store, results[0].to_frame().match_id[1])
    assert forfeited == results[0].matches[1]
    assert forfeited.forfeits[0].step == 5


def test_a_run_cut_short_gives_its_complete_games(store):
    whole = evaluate("random", ["rock", "paper"], games=3, store=store, **QUICK)
    sql(store, f"DELETE FROM matches WHERE id = {whole.match_ids[-1]}")
    assert load_result(store).matches == whole.matches[:4]


@pytest.mark.parametrize("interrupt", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_to_the_same_results(bot, store, interrupt):
    bot.slow.touch()
    with start(
        bot, store, 60, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        try:
            while run.poll() is None:
                with suppress(sqlite3.OperationalError):
                    if store.exists() and sql(store, "SELECT id FROM matches"):
                        break
                time.sleep(0.05)
        finally:
            os.killpg(run.pid, interrupt)
        _, message = run.communicate(timeout=60)
    if interrupt == signal.SIGINT:
        assert (run.returncode, message.count("\n")) == (130, 1)
        assert "run the same command" in message
    kept = len(sql(store, "SELECT id FROM matches"))
    bot.slow.unlink()
    bot.played()
    resumed = evaluate(bot.path, "rock", games=60, store=store, **QUICK)
    assert 0 < kept < 60
    assert bot.played() == 60 - kept
    assert resumed.matches == evaluate(bot.path, "rock", games=60, **QUICK).matches


def test_a_full_disk_is_one_line_and_loses_nothing(bot, store):
    evaluate(bot.path, "rock", games=2, rounds=999, jobs=1, store=store)
    room = store.stat().st_size + 20_000

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with start(bot, store, 24, rounds=999, preexec_fn=fill_disk) as run:
        _, message = run.communicate(timeout=120)
    assert (run.returncode, message.count("\n")) == (1, 1)
    assert "run the same command" in message
    assert len(sql(store, "SELECT id FROM matches")) >= 2
    resumed = evaluate(bot.path, "rock", games=24, jobs=1, store=store)
    assert load_result(store).matches == resumed.matches


def test_two_runs_share_a_new_store(bot, store):
    with start(bot, store, 20) as one, start(bot, store, 20) as two:
        first, second = (json.loads(run.communicate(timeout=120)[0]) for run in (one, two))
    assert first == second == load_result(store).to_dict()
    assert sql(store, "SELECT count(*) FROM matches") == [(20,)]


def test_a_read_only_store_answers_what_it_holds_and_refuses_more_at_once(bot, store):
    result = evaluate(bot.path, "rock", games=2, store=store, **QUICK)
    # Permissions do not stop root. This byte of SQLite's header stops everyone.
    with store.open("r+b") as file:
        file.seek(18)
        file.write(b"\3")
    bot.played()
    assert evaluate(bot.path, "rock", games=2, store=store, **QUICK) == load_result(store) == result
    with pytest.raises(ArenaError, match="read-only"):
        evaluate(bot.path, "rock", games=3, store=store, **QUICK)
    assert bot.played() == 0


def other_database(store):
    sql(store, "PRAGMA journal_mode = WAL")
    sql(store, "CREATE TABLE matches (id)")


def newer_store(store):
    shutil.copy(VERSION_1, store)
    sql(store, "PRAGMA user_version = 3")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda store: store.write_text("notes"), "not an rps store"),
        (other_database, "not an rps store"),
        (newer_store, "version 3"),
        (lambda store: store.write_bytes(VERSION_1.read_bytes()[:20_000]), "damaged"),
    ],
)
def test_other_files_are_refused_untouched(store, make, message):
    make(store)
    before = store.read_bytes()
    with pytest.raises(ArenaError, match=message):
        evaluate("rock", "paper", store=store, **QUICK)
    with pytest.raises(ArenaError, match=message):
        load_result(store)
    assert store.read_bytes() == before
    assert list(store.parent.iterdir()) == [store]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE runs SET plan = '[' || id",
        "UPDATE runs SET plan = json_set(plan, '$.kind', 'duel')",
        "UPDATE runs SET plan = json_set(plan, '$.players', json('[]'))",
        "UPDATE matches SET first_moves = x'07', second_moves = x'00'",
        "UPDATE matches SET forfeits = '[3]'",
        "DROP TABLE matches",
    ],
)
def test_damage_is_named(store, damage):
    shutil.copy(VERSION_1, store)
    sql(store, damage)
    with pytest.raises(ArenaError, match="damaged"):
        load_result(store)


def test_asking_for_what_is_not_there(store):
    with pytest.raises(ArenaError, match="no store"):
        load_result(store)
    assert not store.exists()
    with pytest.raises(ArenaError, match="no run 9"):
        load_result(VERSION_1, 9)
    with pytest.raises(ArenaError, match="ids run from 1"):
        load_match(VERSION_1, 10**30)


def test_a_store_of_version_1_opens():
    """Never rebuild this file: it stands for the stores that users have."""
    evaluation, comparison, round_robin = (load_result(VERSION_1, run) for run in (1, 2, 3))
    assert (evaluation.record.wins, evaluation.record.opponent_forfeits) == (4, 2)
    assert comparison.verdict == "better"
    assert [standing.name for standing in round_robin.standings] == ["beat_last", "paper", "rock"]
    assert load_match(VERSION_1, 1).moves == (b"\1" * 30, b"\0" * 30)


def test_a_store_of_version_2_opens():
    """Never rebuild this file either."""
    comparison = load_result(VERSION_2)
    assert (comparison.verdict, comparison.adjusted) == ("better", True)
    assert comparison.evaluations[1].record.adjusted_margin == pytest.approx(0)
    assert comparison.evaluations[1].mean_margin != 0


def test_version_1_is_upgraded_only_by_a_new_match_and_its_matches_are_reused(bot, store):
    old = evaluate(bot.path, "random", games=2, store=store, **QUICK)
    for column in ("score_luck", "margin_luck"):
        sql(store, f"ALTER TABLE matches DROP COLUMN {column}")
    sql(store, "PRAGMA user_version = 1")
    need = json.dumps(["module", "policies.userland.snapshot", "as it was then"])
    sql(store, f"INSERT INTO needs SELECT DISTINCT second_fingerprint, '{need}' FROM matches")
    assert evaluate(bot.path, "random", games=2, store=store, **QUICK) == old
    assert (bot.played(), sql(store, "PRAGMA user_version")) == (2, [(1,)])
    more = evaluate(bot.path, "random", games=3, store=store, **QUICK)
    assert (bot.played(), sql(store, "PRAGMA user_version")) == (1, [(2,)])
    assert [match.luck is None for match in more.matches] == [True, True, False]


def test_an_upgraded_store_keeps_its_results(store):
    shutil.copy(VERSION_1, store)
    evaluate("random", "rock", games=1, store=store, **QUICK)
    for run in (1, 2, 3):
        assert load_result(store, run).to_dict() == load_result(VERSION_1, run).to_dict()
