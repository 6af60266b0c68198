"""A store answers only with matches of the code and data as they are now, and only if whole."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import ArenaError, evaluate, load_result
from arena.players import home
from arena.running import runner

DATA = Path(__file__).parents[1] / "data"
AGENT = "import os, sys\n{top}\ndef agent(obs):\n    return int({move})\n"
POLICY = "import os, sys\n{top}\ndef policy(mine, theirs):\n    return int({move})\n"
BY_PATH = (
    "import importlib.util as u\ns = u.spec_from_file_location('h', FAR + '/h.py')\n"
    "h = u.module_from_spec(s); s.loader.exec_module(h)"
)
# The first lines, the move, and the file that decides it.
WAYS = {
    "relative helper": ("sys.path.append('lib'); import h", "h.M", "work/lib/h.py"),
    "absolute helper": ("sys.path.append(FAR); import h", "h.M", "far/h.py"),
    "PYTHONPATH": ("import h", "h.M", "path/h.py"),
    "late import": ("", "__import__('h' * 1).M", "work/h.py"),
    "helper by path": (BY_PATH, "h.M", "far/h.py"),
    "absolute data": ("", "open(FAR + '/move').read()[-1]", "far/move"),
    "data read at loading": ("M = open(FAR + '/move').read()[-1]", "M", "far/move"),
    "computed name": ("", "open('%s/%s' % ('d', 'move')).read()[-1]", "work/d/move"),
    "data above": ("", "open('../far/move').read()[-1]", "far/move"),
    "listed data": ("import glob", "open(glob.glob('d/*')[0]).read()[-1]", "work/d/move"),
    "unseen by Python": (
        "import ctypes",
        "(lambda c, b: c.read(c.open('FAR/move'.encode(), 0), b, 5) and b.value[-1:])"
        "(ctypes.CDLL(None), ctypes.create_string_buffer(9))",
        "far/move",
    ),
}


@pytest.fixture
def play(tmp_path, monkeypatch):
    """Gives the bot's margin against rock, and whether the store lacked the match."""
    for name in ("work", "path", "far"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.syspath_prepend(tmp_path / "path")
    runs = []

    def without_workers(work, tasks, *_):
        for index, task in enumerate(tasks):
            runs.append(index)
            yield index, work(*pickle.loads(pickle.dumps(task)))

    # Seats see the same here, and starting a worker takes far longer than these matches.
    monkeypatch.setattr(runner, "as_finished", without_workers)

    def play(form=None, top="", move=""):
        if form:
            far = str(tmp_path / "far")
            source = form.format(top=top, move=move).replace("'FAR", f"'{far}")
            Path("bot.py").write_text(source.replace("FAR", repr(far)))
        runs.clear()
        result = evaluate("bot.py", "rock", games=1, rounds=3, jobs=1, store=tmp_path / "runs.db")
        assert not result.record.forfeits
        return result.mean_margin, bool(runs)

    return play


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", [AGENT, POLICY], ids=["agent", "policy"])
def test_an_edit_is_played_again_and_nothing_else_is(play, tmp_path, form, way):
    top, move, file = WAYS[way]
    (file := tmp_path / file).parent.mkdir(exist_ok=True)
    file.write_text("M = 1")
    assert play(form, top, move) == (3, True)
    assert play() == (3, False)
    file.write_text("M = 2\n" if file.suffix else "M = 2")
    assert play() == (-3, True)
    assert play() == (-3, False)
    assert load_result(tmp_path / "runs.db").mean_margin == -3


@pytest.mark.parametrize("form", [AGENT, POLICY], ids=["agent", "policy"])
def test_data_that_only_c_opens_counts_but_a_new_file_does_not(play, form):
    path = "os.path.join('d', chr(109)).encode()"
    read = f"(lambda c, b: c.read(c.open({path}, 0), b, 1) and b.value)"
    move = f"{read}(ctypes.CDLL(None), ctypes.create_string_buffer(9))"
    Path("d").mkdir()
    Path("d/m").write_text("1")
    assert play(form, "import ctypes", move) == (3, True)
    Path("notes.txt").touch()
    assert play() == (3, False)
    Path("d/m").write_text("2")
    assert play() == (-3, True)


def test_a_library_counts_by_its_version_and_not_by_its_files(play, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    top = "import importlib.metadata, psutil\nimportlib.metadata.version('numpy')"
    assert play(AGENT, top, 1) == (3, True)
    Path("notes.txt").touch()
    with closing(sqlite3.connect("../runs.db")) as store:
        kinds = {json.loads(need)[0] for (need,) in store.execute("SELECT need FROM needs")}
    assert ("library" in kinds, "module" in kinds) == (True, False)
    assert play() == (3, False)
    monkeypatch.setattr(home, "_versions", lambda: {"psutil": ["0.1"]})
    assert play() == (3, True)


def test_a_store_inside_a_bots_folder_is_no_part_of_the_bot(play):
    Path("main.py").write_text(AGENT.format(top="", move=1))
    for _ in range(2):
        assert evaluate(".", "rock", games=1, rounds=3, store="runs.db").match_ids == [1]


def test_a_scripts_data_counts(play):
    Path("move").write_text("P")
    assert play("output = open('move').read()") == (3, True)
    Path("move").write_text("S")
    assert play() == (-3, True)


@pytest.mark.parametrize("move", ["os.path.exists(FAR + '/flag')", "len(os.listdir(FAR))"])
def test_a_file_that_comes_or_goes_counts(play, tmp_path, move):
    (flag := tmp_path / "far" / "flag").touch()
    assert play(AGENT, "", move) == (3, True)
    flag.unlink()
    assert play() == (0, True)
    flag.touch()
    assert play() == (3, False)


def test_a_variable_counts_and_the_run_says_so(play, monkeypatch, caplog):
    assert play(AGENT, "", "os.getenv('MY_MOVE', 1)") == (3, True)
    monkeypatch.setenv("MY_MOVE", "2")
    assert play() == (-3, True)
    assert "the variable MY_MOVE, which it used, has changed" in caplog.text


def test_a_new_variable_counts_for_a_bot_that_copies_them_all(play, monkeypatch):
    assert play(AGENT, "", "os.environ.copy().get('MY_MOVE', 1)") == (3, True)
    assert play() == (3, False)
    monkeypatch.setenv("MY_MOVE", "2")
    assert play() == (-3, True)


def test_a_database_counts_also_when_it_is_opened_by_a_uri(play, tmp_path):
    top = "import sqlite3\ndb = sqlite3.connect('file:%s/a%%20b?mode=ro' % FAR, uri=True)"
    for move, margin in ((1, 3), (2, -3)):
        with closing(sqlite3.connect(tmp_path / "far" / "a b")) as database:
            database.execute(f"PRAGMA user_version = {move}")
        assert play(AGENT, top, "db.execute('PRAGMA user_version').fetchone()[0]") == (margin, True)


def test_what_cannot_be_known_is_played_again_and_said(play, caplog):
    assert play(AGENT, "import subprocess", "subprocess.getoutput('echo 1')") == (3, True)
    assert play() == (3, True)
    assert "whose changes cannot be known" in caplog.text


@pytest.mark.parametrize(
    "top",
    [
        "open('log', 'a').write('x')",
        "open('FAR/log', 'a').write('x')",
        "import tempfile; tempfile.TemporaryDirectory().cleanup(); tempfile.TemporaryFile()",
        "import pathlib; pathlib.Path('x').resolve()",
        "import pandas, sklearn.tree",
    ],
)
def test_logs_scratch_files_and_libraries_cost_no_match(play, tmp_path, top):
    (tmp_path / "far" / "log").touch()
    assert play(AGENT, top, 1) == (3, True)
    assert play() == (3, False)


@settings(deadline=None, max_examples=20)
@given(st.sampled_from([1, 10, 4096]) | st.integers(1, (DATA / "store_v1.db").stat().st_size - 1))
def test_a_store_cut_anywhere_is_damaged_and_left_alone(tmp_path_factory, lost):
    store = tmp_path_factory.mktemp("cut") / "runs.db"
    store.write_bytes(data := (DATA / "store_v1.db").read_bytes()[:-lost])
    with pytest.raises(ArenaError, match="damaged"):
        load_result(store)
    with pytest.raises(ArenaError, match="damaged"):
        evaluate("rock", "paper", store=store)
    assert store.read_bytes() == data


def test_a_store_of_version_1_takes_new_runs_and_keeps_its_own(tmp_path):
    store = shutil.copy(DATA / "store_v1.db", tmp_path)
    before = [load_result(store, number).to_dict() for number in (1, 2, 3)]
    bot = tmp_path / "bot.py"
    bot.write_text(AGENT.format(top="import numpy", move=1))
    evaluate(bot, "rock", games=1, rounds=3, jobs=1, store=store)
    assert [load_result(store, number).to_dict() for number in (1, 2, 3)] == before
    assert load_result(store).mean_margin == 3
