import os
import stat

import pytest
from click.testing import CliRunner

from arena import ArenaError
from arena.cli import main
from arena.files import write_text


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(ArenaError, match=r"cannot write .*out\.csv: No space"):
        write_text(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_link_and_a_mode_are_kept(tmp_path):
    (path := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_text(link, "né\r\n")
    assert link.is_symlink()
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == ("né\r\n".encode(), 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text(pipe, "rows")
        assert reader.read() == b"rows"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_file_that_fails_costs_neither_the_answer_nor_the_other_file(tmp_path):
    line = "match rock paper --games 1 --rounds 5 --jobs 1 --csv /dev/full --html"
    result = CliRunner().invoke(main, [*line.split(), str(tmp_path / "page.html")])
    assert (result.exit_code, "Score" in result.stdout) == (1, True)
    assert "No space left" in result.stderr
    assert (tmp_path / "page.html").is_file()
