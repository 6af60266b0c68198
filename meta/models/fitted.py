"""A fitted model as a forecaster."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from meta.forecaster import Forecaster, softmax_rows
from meta.models.features import FeatureFunction, FeatureReader, row_features, row_outcomes
from meta.models.graph import graph_from_text
from meta.pool import RowLabel
from policies.policy import PolicyError
from policies.ranges import NonNegative, Share
from policies.rules import Distribution, Rules

_LEAST_MODEL_CHANCE = 1e-6


class ModelRun:
    """A model in one match. It is given each round's lines, and keeps those that it needs."""

    def __init__(self, model: Any) -> None:
        self._layout, self._run = model.layout, model.started()
        self._recent: deque[Distribution] = deque(maxlen=self._layout.rounds)

    def answer(self, lines: Distribution) -> tuple[Distribution, Distribution]:
        """For each line, the model's answer and what its last layer read."""
        x = lines
        if self._layout.rounds:
            if self._layout.padded and not self._recent:
                self._recent.extend([np.zeros_like(lines)] * self._layout.rounds)
            self._recent.append(lines)
            x = np.stack(self._recent, axis=1)
        answers, hidden = self._run(np.ascontiguousarray(x))
        if self._layout.rounds and not self._layout.padded:
            answers = answers[:, -1]
        if hidden.ndim == 3 and hidden.shape[:2] == x.shape[:2]:
            hidden = hidden[:, -1]
        is_by_line = hidden.ndim == 2 and len(hidden) == len(lines)
        return answers.reshape(len(lines), -1), hidden if is_by_line else lines


class FittedModel(Forecaster):
    """Forecasts their move with a model that was fitted offline. It plays three signs only.

    `arena.forecaster_from` makes one. A model that scores each row gives a forecast for each,
    and those are averaged, the surest counting most.

    Args:
        model: The model's stored text.
        features: The function whose features it was fitted on.
        learning_rate: Above 0, its last layer goes on learning during each match.
        focus: A row whose forecast promises 0.01 more has `exp(focus / 100)` times
            the say.
        sharpness: How closely it keeps to the best reply; see `Forecaster`.
    """

    three_signs_only = True

    def __init__(
        self,
        model: Any,
        features: FeatureFunction = row_features,
        learning_rate: Share = 0.0,
        focus: NonNegative = 30.0,
        sharpness: NonNegative = 150.0,
    ) -> None:
        if not isinstance(model, str) and not hasattr(model, "layout"):
            raise PolicyError("make a FittedModel with arena.forecaster_from(model, examples)")
        self.model = model
        self.features = features
        self.learning_rate = learning_rate
        self.focus = focus
        self.sharpness = sharpness
        self._model = graph_from_text(model) if isinstance(model, str) else model

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._reader = FeatureReader(self.features, labels)
        self._run = ModelRun(self._model)
        # What this match has added to the last layer's weights, and to its bias.
        self._learned: Any = None
        self._learned_bias = np.zeros(3)

    def forecast(self, rows: Distribution) -> Distribution:
        self._rows = rows.astype(np.float32)
        lines = self._reader.read(self._rows)
        self._scores_rows = lines.ndim == 2
        answers, self._hidden = self._run.answer(np.atleast_2d(lines))
        logits = np.log(np.maximum(self._chances_in(answers.astype(float)), _LEAST_MODEL_CHANCE))
        if self._learned is not None:
            logits += self._hidden.dot(self._learned) + self._learned_bias
        self._chances = softmax_rows(logits)
        if not self._scores_rows:
            self._says: Distribution = np.ones(1)
            return self._chances[0]
        outcomes = row_outcomes(self._rows, np.arange(3)[:, None])
        forecasts = self._chances[np.arange(len(rows)), outcomes]
        self._says = softmax_rows(self.focus * self.rules.payoff.dot(forecasts).max(axis=0))
        self.leader = int(self._says.argmax())
        return forecasts.dot(self._says)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        if self.learning_rate:
            self._learn(row_outcomes(self._rows, theirs) if self._scores_rows else theirs)
        self._reader.update(self._rows, mine, theirs)

    def row_scores(self) -> Distribution | None:
        """The payoff that it expects of each row's likeliest move, if it scores rows."""
        return self._chances[:, 1] - self._chances[:, 2] if self._scores_rows else None

    def label(self) -> str:
        settings = [f"{k}={v}" for k, v in self._call[1].items() if isinstance(v, int | float)]
        return f"{type(self).__name__}({', '.join([self._model.layout.name, *settings])})"

    def __repr__(self) -> str:
        return f"<{self.label()}>"

    def _chances_in(self, answers: Distribution) -> Distribution:
        """The chances of the three classes: their moves, or a row's tie, win and loss."""
        layout = self._model.layout
        if layout.answers == "payoff":
            return 1 / 3 + answers * [0, 0.5, -0.5]
        chances = softmax_rows(answers) if layout.answers == "logits" else answers
        if self._scores_rows and layout.classes == [0, 1]:  # Fitted on whether the row wins.
            return chances.dot(np.array([[0.5, 0, 0.5], [0, 1, 0]]))
        return chances.dot(self.rules.pure[layout.classes])

    def _learn(self, classes: Any) -> None:
        """A gradient step on the log loss, scaled so that one rate suits layers of any size."""
        errors = self._says[:, None] * (self.rules.pure[classes] - self._chances)
        errors *= self.learning_rate / (1 + self._says.dot(np.square(self._hidden).sum(axis=1)))
        step = self._hidden.T.dot(errors)
        self._learned = step if self._learned is None else self._learned + step
        self._learned_bias += errors.sum(axis=0)
