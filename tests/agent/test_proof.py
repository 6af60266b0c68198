"""A build proves its file, packs only what is used, and refuses credentials."""

import runpy
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import ExportError, export, export_source
from agent.credentials import refuse_credentials
from arena import load_policy, play_match
from arena.cli import main

PAPER = "def agent(obs, conf):\n    return 1\n"
HERE = "/kaggle_simulations/agent"


@pytest.fixture(autouse=True)
def short_proof(monkeypatch):
    monkeypatch.setattr("agent.proof.ROUNDS", 50)


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Writes files beside an old submission, and runs `rps build` there."""
    monkeypatch.chdir(tmp_path)

    def build(line, files):
        for name, text in ({"submission.py": "old"} | files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text.replace("FOLDER", str(tmp_path)))
        return CliRunner().invoke(main, ["build", *line.split()], catch_exceptions=False)

    return build


def policy(move, before=""):
    return f"import os, random\n{before}\ndef policy(mine, theirs):\n    return {move}\n"


BROKEN = {
    "opens a file": (policy("int(open('w.txt').read())"), "w.txt"),
    "by its whole path": (policy("int(open('FOLDER/w.txt').read())"), "Kaggle has no such file"),
    "writes by a whole path": (policy("open('FOLDER/log', 'w').write('1')"), "no such file"),
    "does without it": (policy("int(os.path.exists('w.txt'))"), "plays 0 at step 0 where"),
    "reads a variable": (policy("int(os.environ.get('MOVE', 0))"), "plays 0 at step 0 where"),
    "a global by its name": (policy("globals()['K']", "K = 1"), "KeyError"),
    "fails late": (policy("0 // (len(mine) - 40)"), "at step 40, ZeroDivisionError"),
    "ends the process": (policy("os._exit(0)"), "stops at step 0"),
    "needs the main thread": (policy("signal.signal(14, 0) and 0", "import signal"), "new thread"),
    "needs one thread": (
        "import threading\nL = threading.local()\nL.x = 1\ndef agent(obs, conf): return L.x",
        "new thread",
    ),
    "a member": (
        "from meta import Ensemble, TopRows\ndef odd(mine, theirs): return 0 // (9 - len(mine))\n"
        "policy = Ensemble([odd], TopRows())",
        "odd fails in the export",
    ),
    "an agent looks for a file": (
        "import os\ndef agent(obs, conf): return int(os.path.exists('FOLDER/w.txt'))",
        "plays 0 at step 0 where",
    ),
    "a far module": ("import sys\nsys.path.append('FOLDER/far')\nimport h\n" + PAPER, "beside the"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_a_file_that_would_play_otherwise_is_refused(build, monkeypatch, case):
    monkeypatch.setenv("MOVE", "1")
    monkeypatch.setattr("agent.proof.REPEATS", 1)
    files = {"mine/bot.py": BROKEN[case][0], "mine/w.txt": "1", "w.txt": "1", "far/h.py": ""}
    result = build("mine/bot.py", files)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert BROKEN[case][1] in result.stderr
    assert Path("submission.py").read_text() == "old"


@pytest.mark.parametrize(
    "source",
    [
        policy("random.randrange(3)"),
        policy("hash(str(len(mine))) % 3"),
        "import random\ndef agent(obs, conf): return random.randrange(3)",
        "import random\nrandom.seed(4)\ndef agent(obs, conf): return random.randrange(3)",
    ],
)
def test_chance_is_no_fault(build, source):
    assert build("bot.py", {"bot.py": source}).exit_code == 0


def test_export_proves_too_and_changes_nothing_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("agent.proof.REPEATS", 1)
    Path("log").write_text("mine")
    calls = []

    def logs(mine, theirs):
        calls.append(1)
        with open("log", "w") as file:
            return file.write("1")

    export(logs)
    assert (calls, Path("log").read_text()) == ([], "mine")
    with pytest.raises(ExportError, match="where its source plays 1"):
        export(lambda mine, theirs: int(Path("log").exists()), "other.py")
    assert not Path("other.py").exists()


@pytest.mark.parametrize("source", [PAPER, "%%writefile bot.py\n" + PAPER, policy("1")])
def test_export_does_not_replace_its_source(tmp_path, source):
    (path := tmp_path / "bot.py").write_text(source)
    with pytest.raises(ExportError, match="overwrite its source"):
        export(load_policy(path), path)


@pytest.mark.parametrize("line", ["from h import M", "M = int(open('far/h' + '.py').read()[-1])"])
def test_a_build_does_not_replace_what_a_policys_file_read(build, monkeypatch, tmp_path, line):
    monkeypatch.syspath_prepend(tmp_path / "far")
    result = build("bot.py -o far/h.py", {"bot.py": policy("M", line), "far/h.py": "M = 1"})
    assert "would overwrite far/h.py" in result.stderr
    assert Path("far/h.py").read_text() == "M = 1"


def test_a_file_that_compiled_code_merely_might_read_is_no_input(build):
    result = build("bot.py -o out", {"bot.py": policy("1", "import ctypes"), "out": "old"})
    assert result.exit_code == 0


def test_a_policy_that_names_its_own_export_is_built_again(build):
    old = export_source(load_policy("rock"))
    files = {"bot.py": policy("1", "OUT = 'submission.py'"), "submission.py": old}
    assert build("bot.py", files).exit_code == 0


STRAYS = {"kaggle.json": '{"key": "PRIVATE"}', "notes.txt": "PRIVATE", "draft.py": "PRIVATE = 1"}
FINDS = {
    "books/one.txt": f"len(glob.glob('{HERE}/books/*.txt'))",
    "books/a": f"len(os.listdir('{HERE}/books'))",
    "w_1.txt": "int(open(f'w_{len(conf) // len(conf)}.txt').read())",
    "rare/7.bin": "int(open(os.path.join('rare', str(obs.step))).read()) if obs.step < 0 else 1",
    "deep/er/x": "int(open('/'.join(['deep', 'er', chr(120)])).read())",
    "w": "__import__('ctypes') and int(open('w').read())",
    "size1": "os.path.getsize('size' + str(1))",
    ".weights": "int(open('.weights').read())",
}


@pytest.mark.parametrize("used", FINDS)
def test_only_what_a_bot_uses_or_names_is_packed(tmp_path, used):
    source = f"import glob, os\ndef agent(obs, conf):\n    return {FINDS[used]}\n"
    for name, text in (STRAYS | {"main.py": source, used: "1"}).items():
        (tmp_path / "bot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bot" / name).write_text(text)
    with tarfile.open(tmp_path / "bot.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "bot", ".")
    # A lone file is rehearsed only if it calls something that is known to read files.
    for spec in ("bot", "bot.tar.gz", "bot/main.py")[: 2 if used == "size1" else 3]:
        assert list(load_policy(tmp_path / spec).files) == [used], spec


def test_the_build_lists_what_it_packed_and_left_out(build):
    source = "import glob\ndef agent(obs, conf): return len(glob.glob('books/*'))"
    files = STRAYS | {"main.py": source, "books/one": ""}
    files = {f"bot/{name}": text for name, text in files.items()}
    said = build("bot", files).stdout
    assert "of them compared with its source" in said
    assert "Packed with bot: books/one\n" in said
    assert "as unused: draft.py, kaggle.json, notes.txt\n" in said
    assert "PRIVATE" not in Path("submission.py").read_text()
    assert play_match("submission.py", "rock", rounds=30).margin == 30


def test_a_known_bot_that_fails_is_only_lost_and_scikit_learn_is_warned_of(build, monkeypatch):
    monkeypatch.setenv("MOVE", "1")
    fails = f"import os\nif not os.environ['MOVE']:\n    import sklearn\n{PAPER}"
    result = build("rock --counter bot.py", {"bot.py": fails})
    assert result.exit_code == 0
    assert "The export loses the known bot bot" in result.stdout
    assert "sklearn: bot\nBy its build files" in result.stdout


TAKES_A_TOKEN = """from policies import Policy
class Mine(Policy):
    def __init__(self, token): self.token = token
    def predict(self): return self.rules.pure[1]
policy = Mine('PRIVATE9')"""


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"main.py": PAPER + "open('kaggle.json')", "kaggle.json": "{}"}, "kaggle.json of bot"),
        ({"main.py": PAPER + "open('a.ini')", "a.ini": "db_password = PRIVATE9"}, "db_password"),
        ({"main.py": "import os\nos.environ['KAGGLE_KEY'] = 'PRIVATE9'\n" + PAPER}, "KAGGLE_KEY"),
        ({"main.py": "import a\n" + PAPER, "a.py": "apiToken: str = 'PRIVATE9'"}, "apiToken"),
        ({"main.py": policy("len(TOKEN) % 3", "TOKEN = 'PRIVATE' + '9'")}, "TOKEN"),
        ({"main.py": policy("len(ME)", "ME = {'username': 'a', 'key': 'PRIVATE9'}")}, "ME"),
        ({"main.py": policy("len(X) % 3", "X = 'ghp_' + 'PRIVATE9' * 5")}, "X in your code"),
        ({"main.py": policy("len(K) % 3", "K = os.environ['MY_TOKEN']")}, "variable MY_TOKEN"),
        ({"main.py": "DB_PASSWORD = 'my PRIVATE words'\n" + PAPER}, "DB_PASSWORD"),
        ({"main.py": TAKES_A_TOKEN}, "token in the policy's arguments"),
    ],
)
def test_a_credential_is_refused_by_name_and_never_shown(build, monkeypatch, files, name):
    monkeypatch.setenv("MY_TOKEN", "PRIVATE-and-made-up")
    result = build("bot", {f"bot/{file}": text for file, text in files.items()})
    assert result.exit_code == 1
    assert name in result.stderr
    assert "PRIVATE" not in result.output


@pytest.mark.parametrize(
    "line",
    [
        "API_KEYS = ['KEYLIKE']",
        "TOKEN_2 = 'KEYLIKE'",
        "os.environ.setdefault('KAGGLE_KEY', 'KEYLIKE')",
        "headers = {'Authorization': 'Bearer KEYLIKE'}",
        "# my token: KEYLIKE",
        "password = (r'''PRIVATE''')",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_credential_is_seen_however_it_is_written(line, encoding):
    with pytest.raises(ExportError, match="looks like a credential"):
        refuse_credentials(line.replace("KEYLIKE", "a8f7" * 5).encode(encoding), "it")


def test_an_agent_that_is_an_object_exports(tmp_path):
    source = "class Wall:\n    def __call__(self, obs): return self.m\nwall = Wall()\nwall.m = 2"
    (path := tmp_path / "bot.py").write_text(source)
    export(load_policy(runpy.run_path(str(path))["wall"]), tmp_path / "out.py")
    assert play_match(tmp_path / "out.py", "paper", rounds=9).margin == 9


@settings(derandomize=True, max_examples=30)
@given(st.sampled_from(["token", "SECRET", "key"]), st.text("RPS012"))
def test_moves_are_no_credential(name, moves):
    refuse_credentials(f"{name} = {moves!r}\nif token == 'a_long_word': pass", "it")


def test_our_own_weights_are_no_credential():
    assert "def make_agent" in export_source(load_policy("champion"))
