"""Gradient steps on the log loss of the opponent's next move."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from meta.network import network_logits
from policies.rules import Distribution

Weights = dict[str, Distribution]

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
