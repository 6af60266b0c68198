"""Train on half of a file's games, and forecast the other half beside the shipped weights.

python -m bench.human_games human_games.csv
"""

from pathlib import Path

import click
import numpy as np

from arena.measuring.stats.intervals import student_interval
from arena.showing.display import Table, draw, note
from arena.studying.models.dataset import dataset
from arena.studying.readers import read_games
from arena.training import train
from arena.training.validation import forecast_scores
from meta.shipped_weights import SHIPPED_WEIGHTS


def cell(values: np.ndarray, form: str) -> str:
    """The mean of a value a game, and its interval."""
    interval = student_interval(values[:, None])
    return f"{values.mean():{form}}" + (f" ({interval.text(form)})" if interval else "")


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--jobs", type=int, help="Worker processes.")
def main(path: Path, jobs: int | None) -> None:
    matches = [recording.match for recording in read_games(path).games]
    learned, unseen = matches[0::2], matches[1::2]
    weights = {
        "shipped": SHIPPED_WEIGHTS,
        "trained": train(recorded=learned, weights="shipped", jobs=jobs),
    }
    data = dataset(unseen, jobs=jobs)
    logs = [file for _, file in data.sides]
    # A game's two players react to each other, so the game is the unit of the intervals.
    scores = {
        name: forecast_scores(text, logs).reshape(len(unseen), 2, -1).mean(axis=1).T
        for name, text in weights.items()
    }
    rows = [[name, cell(hits, ".1%"), cell(loss, ".4f")] for name, (loss, hits) in scores.items()]
    loss, hits = scores["trained"] - scores["shipped"]
    rows.append(["change", cell(hits, "+.1%"), cell(loss, "+.4f")])
    moves = sum(log.rounds for log in logs)
    draw(
        [
            Table(("weights", "hit rate", "log loss"), rows),
            note(f"{moves:,} moves in {len(unseen)} unseen games, with 95% intervals."),
        ]
    )


if __name__ == "__main__":
    main()
