"""Gradient steps on the log loss of the opponent's next move."""

from collections.abc import Sequence
from functools import partial
from time import perf_counter
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from arena.training.samples import BATCH
from meta.network import network_logits, network_shapes
from meta.track_records import RECORD_SIZE
from policies.rules import Distribution

Weights = dict[str, Distribution]
TIMED_STEPS = 5

# The learning rate is applied outside, so that one compiled step serves every schedule.
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.contrib.muon(1.0, weight_decay=0.02, adam_b2=0.99, consistent_rms=0.2),
)


@jax.jit
def _loss_and_gradient(weights: Any, *batch: Any) -> Any:
    def log_loss(weights: Any) -> Any:
        *inputs, theirs = batch
        forecasts = jax.vmap(partial(network_logits, weights, xp=jnp))(*inputs)
        return optax.softmax_cross_entropy_with_integer_labels(forecasts, theirs).mean()

    return jax.value_and_grad(log_loss)(weights)


@jax.jit
def _descend(weights: Any, state: Any, gradient: Any, rate: float) -> Any:
    updates, state = _OPTIMISER.update(gradient, state, weights)
    return jax.tree.map(lambda weight, update: weight + rate * update, weights, updates), state


class Fit:
    """Weights under Muon for `steps` steps, the rate warming up and then falling as a cosine."""

    def __init__(self, weights: Weights, steps: int, learning_rate: float) -> None:
        self._names = list(weights)
        self._state = dict(weights), _OPTIMISER.init(dict(weights))
        warm_up = np.linspace(0, 1, steps // 50, endpoint=False)
        cosine = 0.505 + 0.495 * np.cos(np.linspace(0, np.pi, steps - len(warm_up), endpoint=False))
        self._rates = learning_rate * np.concatenate([warm_up, cosine])

    def step(self, number: int, batch: Sequence[Any]) -> float:
        """Take the step with that number, from 0. Gives the batch's loss before it."""
        loss, gradient = _loss_and_gradient(self._state[0], *batch)
        self._state = _descend(*self._state, gradient, float(self._rates[number]))
        return float(loss)

    def weights(self) -> Weights:
        """The weights now."""
        return {name: np.asarray(self._state[0][name]) for name in self._names}

    def arrays(self) -> list[Any]:
        """All that changes from step to step, for `restore`."""
        return [np.asarray(leaf) for leaf in jax.tree.leaves(self._state)]

    def restore(self, arrays: Sequence[Any]) -> None:
        """Go on from what `arrays` gave."""
        self._state = jax.tree.unflatten(jax.tree.structure(self._state), arrays)


def initial_weights(rng: np.random.Generator) -> Weights:
    """Random weights, with the last layers near zero so that the first forecasts are even."""
    weights = {}
    for name, shape in network_shapes().items():
        scale = 0 if name.endswith("bias") else 0.1 if name in ("output", "skip_gate") else 1
        weights[name] = rng.normal(0, scale / shape[0] ** 0.5, shape).astype(np.float32)
    return weights


def step_seconds(weights: Weights, rows: int) -> float:
    """The time of one step for a pool of that many rows."""
    shapes = (RECORD_SIZE, rows), (rows, 3), (2, 3)
    batch = [*(np.zeros((BATCH, *shape), np.float32) for shape in shapes), np.zeros(BATCH, int)]
    fit = Fit(weights, 1, 0)
    fit.step(0, batch)  # The first step compiles.
    began = perf_counter()
    for _ in range(TIMED_STEPS):
        fit.step(0, batch)
    return (perf_counter() - began) / TIMED_STEPS
