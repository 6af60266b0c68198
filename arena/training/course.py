"""The course of a training run: play, fit, validate, save, and play again."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np

from arena.errors import ArenaError
from arena.measuring.cost import resolution
from arena.showing.progress import Cost, progress_bar
from arena.showing.text import counted, printable
from arena.studying.lab.rows import RowCache, RowFile, blamed, require_one_pool
from arena.studying.lab.sides import Sides
from arena.training.checkpoint import RunState, digest
from arena.training.comparison import compare_forecasts, compare_play, forecast_scores
from arena.training.fit import Fit, initial_weights, step_seconds
from arena.training.games import BATCHES, INITIAL, LiveGames, Planned, generator
from arena.training.opponents import RecordedGames
from arena.training.result import Training
from arena.training.samples import batches
from arena.training.weights import with_weights
from meta.pool import Pool
from meta.weights import weights_from_text, weights_to_text
from policies.rules import Rules

# Each stage's share of the games and of the steps, for training from nothing. Opponents react
# to how they are played, so each stage plays fresh games with the weights of the last.
STAGES = ((0.25, 0.08), (0.6, 0.17), (0.15, 0.75))
WITH_READING = 2.0
"""A step's time with the reading of its batch and its share of validation, over its time alone."""


@dataclass
class Course:
    """One run, from the weights `start` or from nothing. `old` play the validation games."""

    games: LiveGames
    recorded: RecordedGames
    rows: RowCache
    start: str | None
    old: str
    steps: int
    learning_rate: float

    def __post_init__(self) -> None:
        self._stages = STAGES if self.start is None and self.games.training_games else ((1, 1),)
        lengths = [math.ceil(share * self.steps) for _, share in self._stages]
        self._ends = [0, *(min(end, self.steps) for end in accumulate(lengths))]
        # A leg is the steps between two validations, each of which is followed by a save.
        self._leg = min(max(self.steps // 10, 25), 1000)
        self._validation_rounds = max(16 * self._leg, 4000)

    def run(self) -> Training:
        """Do what the checkpoint does not hold yet, and compare the best weights with the old."""
        games, trainee = self.games, self.games.trainee
        if games.progress and games.cost.left:
            games.cost.buys = self._outlook()
        self._learn()
        state, new = self._state, self._state.best_weights
        comparison = compare_forecasts(self.old, new, self._validation_logs)
        if new != self.old and games.comparison_games:
            comparison |= compare_play(*games.closing_matches(self.old, new))
        return Training(
            new,
            with_weights(trainee.policy, new),
            state.best_step,
            state.losses,
            comparison,
            len(self._training_logs),
            [*trainee.notes, *self.recorded.notes],
        )

    def _outlook(self) -> str:
        """What the run adds to its matches. The steps come late, so a few are timed now."""
        with blamed("the pool", "a new match"):
            (pool := Pool(self.games.trainee.pool)).start(Rules(), np.random.default_rng(0))
        each = WITH_READING * step_seconds(weights_from_text(self.old), len(pool.labels))
        minutes = max(round(self.steps * each / 60), 1)
        said = f"Its {self.steps:,} steps add about {counted(minutes, 'minute')}."
        if pairs := self.games.comparison_games:
            shown = resolution("score", pairs, self.games.rules.rounds)
            said += f" The closing comparison has {counted(pairs, 'pair')}. {shown}"
        return said

    def _learn(self) -> None:
        games, recorded, checkpoint = self.games, self.recorded, self.games.checkpoint
        first = self.start or weights_to_text(initial_weights(generator(games.seed, INITIAL)))
        held_out, planned = games.for_validation(self.old), self._planned(0, first)
        keys = [*held_out, *planned]
        for each in (*recorded.validation, *recorded.training):
            keys += [self.rows.key(each.match, seat) for seat in each.seats]
        self._key = digest(keys, first, self.steps, self.learning_rate, games.seed)
        saved = checkpoint.load(self._key)
        self._state, arrays = saved or (RunState([first], first), [])
        self._fitting = Cost(self.steps - self._state.step, "steps")
        if saved:
            self._say(f"Resuming at step {self._state.step:,} of {self.steps:,}.")
        elif checkpoint.holds_a_run():
            self._say(f"{checkpoint.folder} holds a run with other settings: fitting anew.")
        self._validation_logs = self._rows(recorded.validation)
        self._validation_logs += games.logs(held_out, "validation games")
        self._require_games(self._validation_logs, "validation")
        self._training_logs = self._rows(recorded.training)
        for stage, weights in enumerate(self._state.stage_weights):  # Each stage adds the next's.
            planned = self._planned(stage, weights) if stage else planned
            of_stage = f" of stage {stage + 1} of {len(self._stages)}" * (len(self._stages) > 1)
            self._training_logs += games.logs(planned, f"training games{of_stage}")
            self._require_games(self._training_logs, "training")
            if not self._state.losses:
                self._validate(weights, step=0, training_loss=None)
            if self._state.step < self._ends[stage + 1]:
                self._fit(stage, arrays)

    def _planned(self, stage: int, weights: str) -> Planned:
        untrained = self.start is None and not stage
        return self.games.for_training(stage, self._stages[stage][0], weights, untrained)

    def _rows(self, recorded: Sequence[Sides]) -> list[RowFile]:
        return list(chain(*self.rows.of_matches(recorded, self.games.jobs, self.games.progress)))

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
            rng = generator(self.games.seed, BATCHES, step)
            losses: list[float] = []
            bar = progress_bar(self.games.progress, self.steps, "steps", step, self._fitting)
            with bar as advance:
                for batch in batches(self._training_logs, count, rng):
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
        state, logs = self._state, self._validation_logs
        loss, hits = forecast_scores(weights, logs, self._validation_rounds).mean(0)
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
        self.games.checkpoint.save(self._key, state, fit.arrays() if fit else [])
        trained = "     -" if training_loss is None else f"{training_loss:.4f}"
        self._say(
            f"step {step:>{len(f'{self.steps:,}')},}/{self.steps:,}  training loss {trained}  "
            f"validation loss {loss:.4f}{'  best so far' * is_best}"
        )

    def _say(self, line: str) -> None:
        if self.games.progress:
            print(printable(line), file=sys.stderr, flush=True)
