"""From a notebook to a submission, in a real Jupyter kernel."""

import json

import nbformat
from nbclient import NotebookClient

from arena.check import check_submission

CELLS = [
    """\
from collections import Counter
from dataclasses import dataclass
import numpy as np
from agent import ExportError, export
from arena.measuring.evaluation import evaluate
from meta.ensemble import Ensemble
from meta.pool import Variants
from meta.selector import Selector
from policies.policy import Policy
from policies.transforms import Wrapper
WINDOW = 5""",
    """\
%xmode Plain
@dataclass
class Settings:
    patience: int = 3

def commonest(moves):
    return Counter(moves[-WINDOW:]).most_common(1)[0][0]""",
    """\
class Recent(Policy):
    def predict(self):
        raise NotImplementedError("a first draft")""",
    """\
%%time
def beat_commonest(mine, theirs):
    return (commonest(theirs) + 1) % 3 if theirs else None""",
    """\
class Recent(Policy):
    def start(self, rules, rng):
        super().start(rules, rng)
        self.seen = [0]

    def predict(self):
        return self.rules.replies[commonest(self.seen)]  # the final draft

    def update(self, mine, theirs):
        self.seen.append(theirs)""",
    """\
class Greedy(Selector):
    def start(self, rules, rng, labels):
        from meta.scoring import DecayedScores
        super().start(rules, rng, labels)
        self.scores = DecayedScores(len(labels), rules, rng, 0.9)

    def select(self, rows):
        return rows[np.argmax(self.scores.totals)]

    def update(self, rows, mine, theirs):
        self.scores.update(rows, theirs)

class Shy(Wrapper):
    def __init__(self, policy, settings):
        super().__init__(policy)
        self.settings, self.round = settings, 0

    def predict(self):
        shy = self.round < self.settings.patience
        return self.rules.equilibrium if shy else self.inner.predict()

    def update(self, mine, theirs):
        self.round += 1
        super().update(mine, theirs)""",
    """\
pool = [Variants([Recent(), beat_commonest]), lambda mine, theirs: len(mine) % 3]
mine = Shy(Ensemble(pool, Greedy()), Settings(4))
assert evaluate(mine, ["rock", "paper"], games=2, rounds=60, jobs=2).score == 1
export(mine, "submission.py")""",
    """\
import json
from policies.rules import Rules
from policies.seat import Seat
seat, moves = Seat(mine, Rules(3, 40), seed=7), []
for step in range(40):
    moves.append(seat.move())
    seat.update(moves[-1], (step * step + step // 3) % 3)
import pandas as pd
table = pd.Series([0, 1])
try:
    export(lambda mine, theirs: table[0], "submission.py")
except ExportError as error:
    print(json.dumps([moves, str(error)]))""",
]


def test_from_cells_to_a_file_that_kaggle_accepts(tmp_path, exported_moves):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in CELLS])
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    moves, refusal = json.loads(notebook.cells[-1].outputs[-1].text)
    assert "table" in refusal
    assert "pandas" in refusal

    path = tmp_path / "submission.py"
    assert exported_moves(path) == moves
    assert "# the final draft" in path.read_text()
    assert "a first draft" not in path.read_text()
    check = check_submission(path, rounds=40)
    assert {"numpy", "copyreg"} <= set(check.imports)
    assert (check.accepted, check.stderr, check.warnings) == (True, [], [])
