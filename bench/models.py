"""What a dataset costs, and how long a fitted model takes a move: python -m bench.models"""

import json
import resource
import sys
from dataclasses import replace
from importlib.util import find_spec
from time import process_time
from typing import Any

import numpy as np

from arena import Dataset, dataset, forecaster_from, play_match
from arena.players.pools import load_opponents
from arena.studying.lab.rows import RowFile
from meta import Forecaster, champion_pool, round_features, row_features
from meta.pool import Pool
from policies import Rules

MATCHES, COPIES, TIMED_ROUNDS = 5, 100, 100


def data_cost() -> tuple[Dataset, dict[str, float]]:
    """The CPU time of a dataset over that of its pool, and the peak memory.

    The arrays are drawn from 500 sides, which are 100 copies of each of five, all read from disk.
    """
    matches = [play_match("random", o) for o in load_opponents("league-train")[:MATCHES]]
    # Imports are not timed.
    dataset(play_match("random", "rock", Rules(rounds=50)), progress=False)
    began = process_time()
    for match in matches:
        (pool := Pool(champion_pool())).start(match.rules, np.random.default_rng(0))
        for moves in zip(*match.moves, strict=True):
            pool.predict()
            pool.update(*moves)
    middle = process_time()
    data = dataset(matches, jobs=1, progress=False)
    ratio = (process_time() - middle) / (middle - began)
    replace(data, sides=data.sides * COPIES).flat()
    unit = 1 if sys.platform == "darwin" else 1024
    return data, {
        "dataset_ratio": ratio,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6,
        "disk_megabytes_a_match": sum(f.path.stat().st_size for _, f in data.sides) / MATCHES / 1e6,
    }


def milliseconds(forecaster: Forecaster, file: RowFile) -> float:
    """The CPU time of a move, with its features and its learning, without the pool."""
    rounds = list(file)[:TIMED_ROUNDS]
    forecaster.start(Rules(), np.random.default_rng(0), file.labels)
    began = process_time()
    for rows, mine, theirs in rounds:
        forecaster.select(rows)
        forecaster.update(rows, mine, theirs)
    return round(1000 * (process_time() - began) / len(rounds), 2)


def move_times(data: Dataset, features: Any) -> dict[str, float]:
    """For about 200 trees of each kind, and about 100,000 weights."""
    from lightgbm import LGBMClassifier
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.neural_network import MLPClassifier
    from xgboost import XGBClassifier

    flat = data.flat(features, lines=4000)
    models = {
        "lightgbm": LGBMClassifier(n_estimators=67, n_jobs=1, verbose=-1),
        "xgboost": XGBClassifier(n_estimators=67, n_jobs=1),
        "forest_of_depth_6": ExtraTreesClassifier(200, max_depth=6),
        "forest_of_any_depth": ExtraTreesClassifier(200, min_samples_leaf=5),
        "mlp": MLPClassifier((300, 300), tol=1, n_iter_no_change=1),
    }
    fitted = {name: (model.fit(flat.X, flat.y), flat) for name, model in models.items()}
    if find_spec("torch"):
        from torch import nn

        class Recurrent(nn.Module):
            def __init__(self) -> None:
                super().__init__()
                self.lstm = nn.LSTM(flat.X.shape[1], 140, batch_first=True)
                self.last = nn.Linear(140, 3)

            def forward(self, x: Any) -> Any:
                return self.last(self.lstm(x)[0])

        fitted["lstm"] = Recurrent(), data.sequences(features, lines=1)
    return {
        name: milliseconds(forecaster_from(*pair, learning_rate=0.1), data.sides[0][1])
        for name, pair in fitted.items()
    }


if __name__ == "__main__":
    five, figures = data_cost()
    print(json.dumps(figures | {"rows": len(five.row_names)}), flush=True)
    for function in (row_features, round_features):
        print(json.dumps({function.__name__: move_times(five, function)}), flush=True)
