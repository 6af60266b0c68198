"""The course of a training run: play, fit, validate, save, and play again."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np

from arena.errors import ArenaError
from arena.showing.progress import Cost, progress_bar
from arena.showing.text import printable
from arena.studying.lab.rows import RowCache, RowFile, require_one_pool
from arena.studying.lab.sides import Sides
from arena.training.batches import batches
from arena.training.checkpoint import RunState, TrainingFolder, digest
from arena.training.data import BATCHES, INITIAL, TrainingData, generator
from arena.training.fit import Fit, Weights
from arena.training.games import PlannedGame, logs_of
from arena.training.validation import forecast_scores
from meta.network import network_shapes
from meta.weights import weights_from_text, weights_to_text

# Each stage's share of the games and of the steps, for training from nothing. Opponents react
# to how they are played, so each stage plays fresh games with the weights of the last.
STAGES = ((0.25, 0.08), (0.6, 0.17), (0.15, 0.75))


def initial_weights(rng: np.random.Generator) -> Weights:
    """Random weights, with the last layers near zero so that the first forecasts are even."""
    weights = {}
    for name, shape in network_shapes().items():
        scale = 0 if name.endswith("bias") else 0.1 if name in ("output", "skip_gate") else 1
        weights[name] = rng.normal(0, scale / shape[0] ** 0.5, shape).astype(np.float32)
    return weights


@dataclass
class Course:
    """One run, from the weights `start` or from nothing. `old` play the validation games."""

    data: TrainingData
    start: str | None
    old: str
    steps: int
    learning_rate: float
    checkpoint: TrainingFolder
    rows: RowCache
    cost: Cost
    jobs: int | None
    progress: bool

    def __post_init__(self) -> None:
        self._stages = STAGES if self.start is None and self.data.games else ((1.0, 1.0),)
        lengths = [math.ceil(share * self.steps) for _, share in self._stages]
        self._ends = [0, *(min(end, self.steps) for end in accumulate(lengths))]
        # A leg is the steps between two validations, each of which is followed by a save.
        self._leg = min(max(self.steps // 10, 25), 1000)
        self._validation_rounds = max(16 * self._leg, 4000)

    def run(self) -> RunState:
        """Do what the checkpoint does not hold yet."""
        first = self.start or weights_to_text(initial_weights(generator(self.data.seed, INITIAL)))
        held_out, games = self.data.held_out_games(self.old), self._games(0, first)
        recorded = self.data.recorded
        keys = [game.key for game in (*held_out, *games)]
        for each in (*recorded.validation, *recorded.training):
            keys += [self.rows.key(each.match, seat) for seat in each.seats]
        self._key = digest(keys, first, self.steps, self.learning_rate, self.data.seed)
        saved = self.checkpoint.load(self._key)
        self._state, arrays = saved or (RunState([first], first), [])
        self._fitting = Cost(self.steps - self._state.step, "steps")
        if saved:
            self._say(f"Resuming at step {self._state.step:,} of {self.steps:,}.")
        elif self.checkpoint.holds_a_run():
            self._say(f"{self.checkpoint.folder} holds a run with other settings: fitting anew.")
        self.validation_logs = self._rows(recorded.validation)
        self.validation_logs += self._logs(held_out, "validation games")
        self._require_games(self.validation_logs, "validation")
        self.training_logs = self._rows(recorded.training)
        for stage, weights in enumerate(self._state.stage_weights):  # Each stage adds the next's.
            games = self._games(stage, weights) if stage else games
            of_stage = f" of stage {stage + 1} of {len(self._stages)}" * (len(self._stages) > 1)
            self.training_logs += self._logs(games, f"training games{of_stage}")
            self._require_games(self.training_logs, "training")
            if not self._state.losses:
                self._validate(weights, step=0, training_loss=None)
            if self._state.step < self._ends[stage + 1]:
                self._fit(stage, arrays)
        return self._state

    def _games(self, stage: int, weights: str) -> list[PlannedGame]:
        untrained = self.start is None and not stage
        return self.data.training_games(stage, self._stages[stage][0], weights, untrained)

    def _logs(self, games: list[PlannedGame], unit: str) -> list[RowFile]:
        name = self.data.trainee.name
        return logs_of(games, name, self.checkpoint, unit, self.jobs, self.progress, self.cost)

    def _rows(self, recorded: Sequence[Sides]) -> list[RowFile]:
        return list(chain(*self.rows.of_matches(recorded, self.jobs, self.progress)))

    def _require_games(self, logs: list[RowFile], kind: str) -> None:
        if not logs:
            raise ArenaError(
                f"no {kind} game lasted two rounds; see why with `rps match`, or choose others"
            )
        require_one_pool(logs)

    def _fit(self, stage: int, arrays: list[np.ndarray]) -> None:
        state, (begin, end) = self._state, self._ends[stage : stage + 2]
        start = weights_from_text(state.stage_weights[stage])
        fit = Fit(start, end - begin, self.learning_rate)
        if state.step > begin:
            fit.restore(arrays)
        while (step := state.step) < end:
            count = min(self._leg, end - step)
            rng = generator(self.data.seed, BATCHES, step)
            losses: list[float] = []
            with progress_bar(self.progress, self.steps, "steps", step, self._fitting) as advance:
                for batch in batches(self.training_logs, count, rng):
                    losses.append(fit.step(step + len(losses) - begin, batch))
                    advance()
            if not all(np.abs(array).max() < 6e4 for array in fit.weights().values()):
                raise ArenaError("the weights grew without bound; lower the learning rate")
            weights = weights_to_text(fit.weights())
            if step + count == end < self.steps:
                state.stage_weights.append(weights)
            self._validate(weights, step + count, float(np.mean(losses)), fit)

    def _validate(
        self, weights: str, step: int, training_loss: float | None, fit: Fit | None = None
    ) -> None:
        state = self._state
        loss, hits = forecast_scores(weights, self.validation_logs, self._validation_rounds).mean(0)
        is_best = all(loss < line["validation_loss"] for line in state.losses)
        if is_best:
            state.best_weights, state.best_step = weights, step
        state.losses.append(
            {
                "step": step,
                "training_loss": training_loss,
                "validation_loss": float(loss),
                "validation_hit_rate": float(hits),
            }
        )
        self.checkpoint.save(self._key, state, fit.arrays() if fit else [])
        trained = "     -" if training_loss is None else f"{training_loss:.4f}"
        self._say(
            f"step {step:>{len(f'{self.steps:,}')},}/{self.steps:,}  training loss {trained}  "
            f"validation loss {loss:.4f}{'  best so far' * is_best}"
        )

    def _say(self, line: str) -> None:
        if self.progress:
            print(printable(line), file=sys.stderr, flush=True)
