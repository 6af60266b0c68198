"""The course of a training run: play, fit, and play again with what was learned."""

import math
import tempfile
from pathlib import Path

import numpy as np

from arena.errors import import_extra
from meta.weights import weights_to_text

GAMES = 1000
STEPS = 40_000
# Each stage's share of the games and of the steps. Opponents react to how they are played,
# so each stage plays fresh games: the first with the mixer, the others with the last weights.
STAGES = ((0.25, 0.08), (0.6, 0.17), (0.15, 0.75))


def train(
    *,
    games: int = GAMES,
    steps: int = STEPS,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = True,
) -> str:
    """Train the selector from nothing, and give its weights as text for `TrainedSelector`.

    It plays `games` matches against `roshambo-train` and the league's training seeds, and
    takes `steps` gradient steps. Each game needs 1.1 MB in the temporary folder.
    """
    for module in ("jax", "joblib", "optax", "pyspiel"):
        import_extra(module, "train")
    from joblib import Parallel, delayed

    from arena.progress import progress_bar
    from arena.training.fit import fit, initial_weights
    from arena.training.games import record_game

    seed %= 2**64
    rng = np.random.default_rng(seed)
    weights, text = initial_weights(rng), ""
    paths: list[Path] = []
    with tempfile.TemporaryDirectory(prefix="rps-train-") as folder:
        for stage, shares in enumerate(STAGES, 1):
            stage_games, stage_steps = math.ceil(shares[0] * games), math.ceil(shares[1] * steps)
            new = [Path(folder, f"{stage}-{game}.npz") for game in range(stage_games)]
            plays = (delayed(record_game)(p, text, (seed, stage, i)) for i, p in enumerate(new))
            of_stage = f"of stage {stage} of {len(STAGES)}"
            with progress_bar(progress, stage_games, f"matches {of_stage}") as advance:
                for _ in Parallel(jobs or -1, return_as="generator")(plays):
                    advance()
            paths += new
            with progress_bar(progress, stage_steps, f"steps {of_stage}") as advance:
                weights = fit(weights, paths, stage_steps, rng, advance)
            text = weights_to_text(weights)
    return text
