"""Fitting the network to saved games, by the log loss of the opponent's next move."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from arena.training.games import draw_samples
from meta.network import network_logits, network_shapes
from policies.rules import Distribution

Weights = dict[str, Distribution]

BATCH = 32
# Rounds of one game are alike, so each batch is drawn from a shuffled buffer of many games.
BUFFER_GAMES = 80
ROUNDS_A_GAME = 200
# Some batches see only a few rows, so that the network also works on a user's small pool.
SMALL_POOLS = (6, 40)
SMALL_POOL_SHARE = 0.1


def initial_weights(rng: np.random.Generator) -> Weights:
    """Random weights, with the last layers near zero so that the first forecasts are even."""
    weights = {}
    for name, shape in network_shapes().items():
        scale = 0 if name.endswith("bias") else 0.1 if name in ("output", "skip_gate") else 1
        weights[name] = rng.normal(0, scale / shape[0] ** 0.5, shape).astype(np.float32)
    return weights


def log_loss(weights: Any, records: Any, votes: Any, last_moves: Any, theirs: Any) -> Any:
    """The mean log loss over a batch."""
    logits = jax.vmap(partial(network_logits, weights, xp=jnp))
    return optax.softmax_cross_entropy_with_integer_labels(
        logits(records, votes, last_moves), theirs
    ).mean()


def batches(games: Sequence[Path], rng: np.random.Generator) -> Iterator[list[Any]]:
    """Batches without end, passing over the games in a new order each time."""
    while True:
        order = rng.permutation(len(games))
        for some in np.array_split(order, max(len(games) // BUFFER_GAMES, 1)):
            buffer = [s for game in some for s in draw_samples(games[game], ROUNDS_A_GAME, rng)]
            rng.shuffle(buffer)  # type: ignore[arg-type]
            while len(buffer) >= BATCH:
                batch = [np.array(part) for part in zip(*buffer[-BATCH:], strict=True)]
                del buffer[-BATCH:]
                if rng.random() < SMALL_POOL_SHARE:
                    rows = rng.permutation(batch[1].shape[1])[: rng.choice(SMALL_POOLS)]
                    batch[:2] = batch[0][..., rows], batch[1][:, rows]
                yield batch


def fit(
    weights: Weights,
    games: Sequence[Path],
    steps: int,
    rng: np.random.Generator,
    on_step: Callable[[], Any],
    rate: float = 3.5e-3,
) -> Weights:
    """Improve the weights with Muon, the rate warming up and then decaying as a cosine."""
    schedule = optax.warmup_cosine_decay_schedule(0, rate, steps // 50, steps, rate / 100)
    muon = optax.contrib.muon(schedule, weight_decay=0.02, adam_b2=0.99, consistent_rms=0.2)
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), muon)

    @jax.jit
    def step(weights: Any, state: Any, *batch: Any) -> Any:
        updates, state = optimiser.update(jax.grad(log_loss)(weights, *batch), state, weights)
        return optax.apply_updates(weights, updates), state

    state = optimiser.init(weights)
    for batch in islice(batches(games, rng), steps):
        weights, state = jax.block_until_ready(step(weights, state, *batch))
        on_step()
    return {name: np.asarray(array) for name, array in weights.items()}
