"""`train`: its arguments, their defaults, and the run that they ask for."""

import math
import os
import sys
import tempfile
from numbers import Integral, Real
from typing import Any, Literal, overload

from arena.errors import ArenaError, import_extra
from arena.players import PlayerSpec, load_player, load_policy
from arena.running.limits import make_rules
from arena.studying.lab.rows import RowCache
from arena.studying.readers import Columns, Games
from arena.training.checkpoint import TrainingFolder
from arena.training.games import RECORDED, LiveGames, generator
from arena.training.opponents import (
    DEFAULT_VALIDATION,
    Opponents,
    RecordedGames,
    opponent_groups,
    read_recorded,
)
from arena.training.result import Training
from arena.training.trainee import Trainee
from arena.training.weights import WeightsSpec, weights_text

MAX_GAMES = 100_000
MAX_STEPS = 10_000_000


@overload
def train(policy: PlayerSpec = ..., *, full_result: Literal[True], **options: Any) -> Training: ...
@overload
def train(policy: PlayerSpec = ..., **options: Any) -> str: ...
def train(  # type: ignore[misc]
    policy: PlayerSpec = "champion",
    *,
    games: int = 1000,
    steps: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = True,
    against: Opponents | None = None,
    recorded: "Games | None" = None,
    team: str | None = None,
    columns: Columns = None,
    moves: Columns = None,
    cache: str | os.PathLike[str] | None = None,
    weights: WeightsSpec | None = None,
    validation: Opponents | None = None,
    validation_games: int | None = None,
    comparison_games: int | None = None,
    explore: float = 0.5,
    learning_rate: float | None = None,
    rounds: int = 999,
    checkpoint: str | os.PathLike[str] | None = None,
    full_result: bool = False,
) -> str | Training:
    """Train the selector's network, and give the best weights as text for `TrainedSelector`.

    Args:
        policy: Whose pool to train on, and who plays the games. For an ensemble without a
            `TrainedSelector`, its pool plays under one.
        games: Matches to play for training. With `recorded` and no `against`, none are played.
        steps: Gradient steps. By default 40 a game, or 10 a game from `weights`, and at
            least 500.
        seed: The same seed gives the same weights.
        jobs: Worker processes; by default one a core.
        progress: Whether to show the bars, the losses and the closing comparison.
        against: Pools, folders and players. Each one given has an equal share of the games.
            By default, the training pools. Test opponents are refused.
        recorded: Matches to learn from: a result, a store, replays, CSVs or a folder of them.
            A fifth are held out for validation.
        team: Your name in those. Only your opponents are then learned, rather than both sides.
        columns, moves: A table's columns of moves, and how it writes each sign, as for `explain`.
        cache: A folder that keeps the recorded matches' rows, shared with `screen` and `dataset`.
        weights: Weights to start from: a file, its text, or `"shipped"`. By default, nothing.
        validation: Opponents to validate on. By default `against`, on other seeds, or without
            that the validation pools.
        validation_games: Matches to play against them; by default a tenth of `games`.
        comparison_games: Fresh matches that the old and the new weights each play at the end;
            by default as many again. 0 skips them.
        explore: The share of the training games that the trained selector plays alone, at a
            random sharpness. The policy itself plays the others.
        learning_rate: The peak rate. By default 0.0035, or 0.0005 from `weights`.
        rounds: Rounds in a match.
        checkpoint: A folder for the games and the state of the fit. The same call resumes from
            it. By default a temporary one.
        full_result: Whether to give a `Training`, with the losses and the comparison.

    Example:
        >>> from arena import with_weights
        >>> from meta import Ensemble, TrainedSelector
        >>> from policies import Copy
        >>> mine = Ensemble([Copy()], TrainedSelector())
        >>> tiny = {"games": 2, "rounds": 30, "steps": 2, "jobs": 1, "progress": False}
        >>> text = train(mine, against="beat_last", weights="shipped", **tiny)
        >>> with_weights(mine, text).selector.weights == text
        True
    """
    _check_whole("games", games, 1, MAX_GAMES)
    _check_whole("steps", steps, 1, MAX_STEPS)
    _check_whole("validation_games", validation_games, 1, MAX_GAMES)
    _check_whole("comparison_games", comparison_games, 0, MAX_GAMES)
    _check_whole("rounds", rounds, 2, math.inf)
    _check_whole("seed", seed, -math.inf, math.inf)
    rules = make_rules(3, rounds)
    if not isinstance(explore, Real) or not 0 <= explore <= 1:
        raise ArenaError(f"explore must be a share from 0 to 1, not {explore!r}")
    if learning_rate is None:
        learning_rate = 3.5e-3 if weights is None else 5e-4
    if not isinstance(learning_rate, Real) or not 0 < learning_rate <= 1:
        raise ArenaError(f"the learning rate must be above 0 and at most 1, not {learning_rate!r}")
    validation_games = validation_games or math.ceil(games / 10)
    comparison_games = validation_games if comparison_games is None else comparison_games
    if team is not None and recorded is None:
        raise ArenaError("a team is a name in recorded matches; give those too")

    player = load_player(policy)
    trainee = Trainee(player.name, load_policy(player))
    start = None if weights is None else weights_text(weights)
    old = start or weights_text(trainee.weights or "shipped")
    groups = [] if against is None else opponent_groups(against)
    if against is None and recorded is None:
        import_extra("pyspiel", "train")
        validation = DEFAULT_VALIDATION if validation is None else validation
    matches = RecordedGames()
    if recorded is not None:
        reading = {"columns": columns, "moves": moves, "progress": progress}
        matches = read_recorded(recorded, team, generator(seed, RECORDED), **reading)
    validating = groups if validation is None else opponent_groups(validation)
    if not validating and not matches.validation:
        raise ArenaError(
            "one recorded match leaves none to validate on; give two or more, or opponents to play"
        )
    games = games if groups or recorded is None else 0
    if steps is None:
        sides = sum(len(each.seats) for each in matches.training)
        steps = max((10 if start else 40) * (games + sides), 500)
    for module in ("jax", "optax"):
        import_extra(module, "train")
    from arena.training.course import Course

    with tempfile.TemporaryDirectory(prefix="rps-train-") as scratch:
        folder = TrainingFolder(checkpoint or scratch)
        folder.drop_drafts()
        sizes = games, validation_games, comparison_games
        live = LiveGames(
            trainee, groups, validating, *sizes, explore, rules, seed, jobs, progress, folder
        )
        rows = RowCache(trainee.pool, seed, cache or folder.folder)
        try:
            result = Course(live, matches, rows, start, old, steps, learning_rate).run()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(_how_to_resume(folder if checkpoint else None))
            raise
    if full_result:
        return result
    if progress:
        print(result, file=sys.stderr)
    return result.weights


def _check_whole(name: str, value: Any, least: float, most: float) -> None:
    if value is None and name not in ("games", "rounds", "seed"):
        return
    if not isinstance(value, Integral):
        raise ArenaError(f"{name} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        upper = "up" if most == math.inf else f"to {most:,}"
        raise ArenaError(f"{name} must be from {least} {upper}, not {value:,}")


def _how_to_resume(checkpoint: TrainingFolder | None) -> str:
    if checkpoint is None:
        return "checkpoint=FOLDER keeps a run"
    best = f" (the best weights so far are in {checkpoint.best_path})"
    return "run the same command to go on" + best * checkpoint.best_path.exists()
