"""The course of a training run: play, fit, and play again with what was learned."""

import math
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from arena.errors import import_extra
from meta.weights import weights_to_text

GAMES = 1800
STEPS = 64_000
# Each stage's share of the games and of the steps. The first plays with the mixer.
STAGES = ((0.15, 0.08), (0.4, 0.22), (0.45, 0.7))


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
    for module in ("jax", "optax", "pyspiel"):
        import_extra(module, "train")
    with tempfile.TemporaryDirectory(prefix="rps-train-") as folder:
        *_, weights = train_in_stages(Path(folder), games, steps, seed, jobs, progress)
    return weights


def train_in_stages(
    folder: Path, games: int, steps: int, seed: int, jobs: int | None, progress: bool
) -> Iterator[str]:
    """The weights after each stage. Opponents react to us, so each stage plays fresh games."""
    from joblib import Parallel, delayed
    from rich.console import Console
    from rich.progress import Progress

    from arena.training.fit import fit, initial_weights
    from arena.training.games import record_game

    seed %= 2**64
    rng = np.random.default_rng(seed)
    weights, text = initial_weights(rng), None
    paths: list[Path] = []
    shown = progress and sys.stderr.isatty()
    with Progress(console=Console(stderr=True), disable=not shown) as bars:
        for stage, shares in enumerate(STAGES, 1):
            stage_games, stage_steps = math.ceil(shares[0] * games), math.ceil(shares[1] * steps)
            playing = bars.add_task(f"Stage {stage} of {len(STAGES)}: playing", total=stage_games)
            new = [folder / f"{stage}-{game}.npz" for game in range(stage_games)]
            for _ in Parallel(jobs or -1, return_as="generator")(
                delayed(record_game)(path, text, (seed, stage, game))
                for game, path in enumerate(new)
            ):
                bars.advance(playing)
            paths += new
            fitting = bars.add_task(f"Stage {stage} of {len(STAGES)}: fitting", total=stage_steps)
            weights = fit(weights, paths, stage_steps, rng, partial(bars.advance, fitting))
            text = weights_to_text(weights)
            yield text
