import nbformat
import pytest
from nbclient import NotebookClient

from arena import compare
from arena.showing import progress

RUN = "_ = evaluate('paper', 'rock', games=3, rounds=5, jobs=1, progress={})"


def test_a_notebook_shows_a_bar_and_clears_it():
    setup = "from arena import evaluate\nimport arena.showing.progress as p\np.REDRAW_SECONDS = 0"
    cells = [nbformat.v4.new_code_cell(c) for c in (setup, RUN.format(True), RUN.format(False))]
    drawn = []

    class Watching(NotebookClient):
        def process_message(self, message, *rest):
            if message["msg_type"].endswith("display_data"):
                drawn.append(message["content"]["data"]["text/plain"])
            return super().process_message(message, *rest)

    Watching(nbformat.v4.new_notebook(cells=cells), timeout=120).execute()
    assert drawn == ["1/3 matches", "2/3 matches", "3/3 matches", ""]


@pytest.fixture
def slow(monkeypatch):
    """A clock by which everything counted takes three seconds."""
    ticks = iter(range(0, 10**6, 3))
    monkeypatch.setattr(progress, "monotonic", lambda: next(ticks))


@pytest.mark.parametrize(
    ("wanted", "total", "said"),
    [
        (True, 205, "This will take about 10 minutes more, for 200 games.\n"),
        (True, 10, ""),
        (False, 205, ""),
    ],
)
def test_long_work_says_once_how_long_it_will_take(slow, capsys, wanted, total, said):
    with progress.progress_bar(wanted, total, "games") as advance:
        for _ in range(total):
            advance()
    assert capsys.readouterr() == ("", said)


def test_a_comparison_says_its_greatest_cost_and_what_that_buys(slow, play_here, capsys):
    compare("paper", "scissors", "rock", rounds=30, jobs=1)
    said = capsys.readouterr().err
    assert "at most about 5.0 hours more, for 5,995 matches" in said
    assert "can show a difference in score of about 0.0" in said
