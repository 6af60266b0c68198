import nbformat
from nbclient import NotebookClient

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
