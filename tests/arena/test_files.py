import os
import stat

import pytest
from click.testing import CliRunner

from arena import ArenaError
from arena.cli import main
from arena.files import protecting, write_whole


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(ArenaError, match=r"cannot write .*out\.csv: No space"):
        write_whole(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_link_and_a_mode_are_kept(tmp_path):
    (path := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_whole(link, "né\r\n")
    assert link.is_symlink()
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == ("né\r\n".encode(), 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, "rows")
        assert reader.read() == b"rows"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_file_that_fails_costs_neither_the_answer_nor_the_other_file(tmp_path, play_here):
    line = "match rock paper --games 1 --rounds 5 --jobs 1 --csv /dev/full --html"
    result = CliRunner().invoke(main, [*line.split(), str(tmp_path / "page.html")])
    assert (result.exit_code, "Score" in result.stdout) == (1, True)
    assert "No space left" in result.stderr
    assert (tmp_path / "page.html").is_file()


@pytest.fixture
def rps(tmp_path, monkeypatch):
    """Runs a command line in a folder of bots and games."""
    monkeypatch.chdir(tmp_path)
    bot = "import helper\ndef agent(obs, conf): return int(open('w.txt').read())\n"
    for folder in ("bots", "bots/foo"):
        os.mkdir(folder)
        write_whole(f"{folder}/main.py" if "foo" in folder else "bots/a.py", bot)
        write_whole(f"{folder}/helper.py", "")
        write_whole(f"{folder}/w.txt", "1")
    os.mkdir("games")
    write_whole("games/a.csv", "\ufeffme,you\nR,P\n")
    write_whole("games/1.json", "{}")
    write_whole("games/rendered.html", "<!doctype html><script>")
    write_whole("far.csv", "me,you\nR,P\n")
    os.symlink("../far.csv", "games/near.csv")
    return lambda line: CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    "line",
    [
        "screen games --csv games/a.csv",
        "screen games --csv far.csv",
        "explain games --html games/rendered.html",
        "train --recorded games -o games/1.json",
        "build --counter bots -o bots/foo/main.py",
        "build bots/foo -o bots/foo/main.py",
        "build bots/a.py:agent -o bots/helper.py",
        "match bots/a.py rock --csv bots/w.txt",
        "rank bots --html bots/a.py",
        "tune classic --against bots -o ./bots/../bots/a.py",
        "explain far.csv --played-by 0 bots/a.py --html bots/a.py",
        "match rock paper --store a.db --csv ./a.db",
        "match rock paper --html a --csv a",
    ],
)
def test_no_output_replaces_an_input(rps, tmp_path, line):
    def contents():
        return {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}

    before, result = contents(), rps(line)
    assert (result.exit_code, "would overwrite" in result.stderr) == (1, True)
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "rank bots --against rock --games 1 --rounds 3 --jobs 1 --csv bots/r --plot bots/r.png",
        "tournament bots rock --games 1 --rounds 3 --jobs 1 --csv bots/r --html bots/r.html",
        "build bots/foo -o bots/foo/submission.py",
    ],
)
def test_results_kept_among_the_inputs_can_be_written_again(rps, line, play_here):
    for _ in range(2):
        result = rps(line)
        assert result.exit_code == 0, result.stderr


def test_a_file_that_is_named_late_is_refused_too(rps):
    with protecting(["far.csv"], {}), pytest.raises(ArenaError, match="would overwrite"):
        write_whole("games/near.csv", "")
